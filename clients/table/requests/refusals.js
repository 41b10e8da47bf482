import { BoonbaneError } from "../../js/src/index.js";

/** The reasons that mean that the caller's seat, or its whole session, no longer exists. */
export const GONE = ["UNAUTHENTICATED", "SESSION_NOT_FOUND"];

/**
 * Whether the server itself said no, so that asking again would not help.
 * @param {unknown} error
 * @returns {error is BoonbaneError}
 */
export function isRefusal(error) {
  return error instanceof BoonbaneError && error.details.length > 0 && error.status < 429;
}

/**
 * @param {string[]} reasons
 * @param {unknown} error
 */
export function refusedFor(reasons, error) {
  return error instanceof BoonbaneError && reasons.includes(error.reason);
}

/**
 * Awaits a call, and returns undefined if it is refused for one of these reasons.
 * @template T
 * @param {string[]} reasons
 * @param {Promise<T>} answer
 */
export async function ignoring(reasons, answer) {
  try {
    return await answer;
  } catch (error) {
    if (refusedFor(reasons, error)) return undefined;
    throw error;
  }
}

/**
 * Whether a request got no answer, so that it may or may not have been applied.
 * @param {unknown} error
 */
export function isUnanswered(error) {
  return refusedFor(["UNREACHABLE", "STORE_UNAVAILABLE", "SHUTTING_DOWN"], error);
}
