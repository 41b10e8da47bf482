// Recovery from failed calls to Owlbear. Any call can be refused, as by Owlbear's unpublished rate limit, or pass the
// SDK's timeout of 5 seconds. A call that timed out may have been applied, may yet be, or may never be.

import { backoff, pause } from "../js/src/backoff.js";

const MAX_TRIES = 8;

/** How long after a timeout a value is sent again, in case the call that timed out has overwritten it since. */
const RESEND_AFTER_MS = [1000, 4000, 15_000, 60_000];

/** @param {unknown} error */
function isTimeout(error) {
  return error instanceof Error && /^Message \w+ took longer than/.test(error.message);
}

/**
 * Whether a call failed in Owlbear, and not by a bug here. The SDK rejects with Owlbear's plain message, which is not
 * an Error.
 * @param {unknown} error
 */
export function isCallFailure(error) {
  return isTimeout(error) || !(error instanceof Error);
}

/**
 * Makes a call, with backoff between tries, until it succeeds or `again` says to stop.
 * @template T
 * @param {() => Promise<T>} call
 * @param {(tries: number, error: unknown) => boolean} again
 * @returns {Promise<T | undefined>}
 */
async function retry(call, again) {
  for (let failures = 0; ; failures++) {
    try {
      return await call();
    } catch (error) {
      if (!isCallFailure(error)) throw error;
      await pause(backoff(failures));
      if (!again(failures + 1, error)) return undefined;
    }
  }
}

/**
 * Repeats a call until it succeeds, or is no longer needed. The call must be safe to make twice.
 * @template T
 * @param {() => Promise<T>} call
 * @param {() => boolean} [needed]
 */
export function retryWhileNeeded(call, needed = () => true) {
  return retry(call, needed);
}

/**
 * Tries a call a few times, and then gives up. The call must be safe to make twice.
 * @param {() => Promise<unknown>} call
 * @param {() => boolean} [needed]
 */
export function bestEffort(call, needed = () => true) {
  return retry(call, (tries) => tries < MAX_TRIES && needed());
}

/**
 * Tries a call that must not be applied twice. It is repeated after a refusal, but never after a timeout.
 * @param {() => Promise<unknown>} call
 */
export function retryIfRefused(call) {
  return retry(call, (tries, error) => tries < MAX_TRIES && !isTimeout(error));
}

/**
 * A value that is kept up to date in Owlbear. Superseded values are skipped, as is one equal to the last that was sent.
 * @template T
 */
export class Synced {
  #send;
  /** @type {{ value: T, key: string } | undefined} */
  #wanted;
  /** The key of the value that Owlbear has, or empty if that is unknown. */
  #sentKey = "";
  #sending = false;
  /** @type {ReturnType<typeof setTimeout>[]} */
  #resends = [];

  /** @param {(value: T) => Promise<unknown>} send It must be safe to call twice. */
  constructor(send) {
    this.#send = send;
  }

  /** @param {T} value */
  set(value) {
    this.#wanted = { value, key: JSON.stringify([value]) };
    this.#flush();
  }

  /** Sends the latest value again, several times over the next minute. */
  resendLater() {
    const resend = () => {
      this.#sentKey = "";
      this.#flush();
    };
    this.#resends.forEach(clearTimeout);
    this.#resends = RESEND_AFTER_MS.map((ms) => setTimeout(resend, ms));
  }

  async #flush() {
    if (this.#sending) return;
    this.#sending = true;
    try {
      while (this.#wanted && this.#wanted.key !== this.#sentKey) await retryWhileNeeded(() => this.#sendLatest());
    } finally {
      this.#sending = false;
    }
  }

  async #sendLatest() {
    if (!this.#wanted) return;
    this.#sentKey = this.#wanted.key; // set first, so that a resend that falls due meanwhile is not lost
    try {
      await this.#send(this.#wanted.value);
    } catch (error) {
      if (isTimeout(error)) this.resendLater();
      throw error;
    }
  }
}
