const FIRST_MS = 100;
const LONGEST_MS = 3000;

/**
 * Exponential backoff for this many consecutive failures. The jitter keeps browsers from reconnecting all at once.
 * @param {number} failures
 */
export function backoff(failures) {
  return Math.min(FIRST_MS * 2 ** failures, LONGEST_MS) * (0.5 + Math.random() / 2);
}

/**
 * Waits, but no longer than until the signal is aborted.
 * @param {number} ms
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
export function pause(ms, signal) {
  return new Promise((resolve) => {
    const finish = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", finish);
      resolve();
    };
    const timer = setTimeout(finish, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", finish);
  });
}
