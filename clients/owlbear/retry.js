// Retries for calls to Owlbear, which has an unpublished rate limit.

import { pause } from "../js/src/backoff.js";

const TRIES = 8;

/** @param {number} failures */
export function backOff(failures) {
  return pause(Math.min(200 * 2 ** failures, 10_000));
}

/**
 * The name of an Owlbear error. The SDK rejects with Owlbear's plain message, and not with an Error.
 * @param {any} refusal
 * @returns {string | undefined}
 */
export function errorNameOf(refusal) {
  return refusal?.error?.name;
}

/**
 * Makes a call, and retries it with backoff while Owlbear answers RateLimitHit.
 * @template T
 * @param {() => Promise<T>} call
 */
export async function withRetry(call) {
  for (let failures = 0; ; failures++) {
    try {
      return await call();
    } catch (error) {
      if (errorNameOf(error) !== "RateLimitHit" || failures === TRIES) throw error;
      await backOff(failures);
    }
  }
}

/**
 * Returns a setter that sends its latest value to Owlbear, retrying until that succeeds. It skips superseded values,
 * and a value equal to the last one sent.
 * @template T
 * @param {(value: T) => Promise<unknown>} send
 * @returns {(value: T) => void}
 */
export function syncLatest(send) {
  /** @type {{ value: T, key: string }} */
  let wanted;
  let sentKey = "";
  let sending = false;

  async function catchUp() {
    sending = true;
    for (let failures = 0; wanted.key !== sentKey;) {
      const { value, key } = wanted;
      try {
        await send(value);
        [sentKey, failures] = [key, 0];
      } catch {
        sentKey = ""; // it may have been partly applied, so the remote value is unknown
        await backOff(failures++);
      }
    }
    sending = false;
  }

  return (value) => {
    wanted = { value, key: JSON.stringify([value]) };
    if (!sending) catchUp();
  };
}
