// Makes the writes that add nothing to a game's log safe to repeat. `Outbox` does that for commands and edits.

import { backoff, pause } from "../../js/src/backoff.js";
import { isTransient } from "../../js/src/errors.js";
import { newRequestId } from "../../js/src/transport.js";
import { isRefusal } from "./refusals.js";

const RETRY_FOR_MS = 30_000;

/** The request id of each write whose outcome is unknown. @type {Map<string, string>} */
const unanswered = new Map();

/**
 * Repeats an idempotent write until the server answers. The library does not, since the write has no request id. A
 * removal must treat "not found" as success: an earlier try may have been applied.
 * @template T
 * @param {() => Promise<T>} write
 */
export async function untilAnswered(write) {
  // The wall clock, since performance.now stops while a device sleeps, and a write must not be sent again on waking.
  const deadline = Date.now() + RETRY_FOR_MS;
  for (let failures = 0; ; failures++) {
    try {
      return await write();
    } catch (error) {
      if (!isTransient(error)) throw error;
      await pause(error.retryAfter + backoff(failures));
      if (Date.now() > deadline) throw error;
    }
  }
}

/**
 * Runs a write with a request id that is kept until it is answered, so that pressing the button again cannot do it
 * twice.
 * @template T
 * @param {unknown} request Equal for writes that are the same.
 * @param {(options: { requestId: string }) => Promise<T>} write
 */
export async function atMostOnce(request, write) {
  const key = JSON.stringify(request);
  const requestId = unanswered.get(key) ?? newRequestId();
  unanswered.set(key, requestId);
  try {
    const result = await write({ requestId });
    unanswered.delete(key);
    return result;
  } catch (error) {
    if (isRefusal(error)) unanswered.delete(key);
    throw error;
  }
}
