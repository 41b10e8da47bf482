/** @import { BoonbaneError } from "../../js/src/index.js" */
import { redraw } from "../ui/dom.js";
import { isRefusal } from "./refusals.js";
import { trackSlow } from "./slow-requests.js";

const RETRY_MS = 2000;

/**
 * A query's result: a value or a refusal. With neither it is still loading, or `failed` is set and it will be retried.
 * @template T
 * @typedef {{ value?: T, refusal?: BoonbaneError, failed?: boolean }} QueryResult
 */

/**
 * A cached server read for a view, with stale-while-revalidate. At most one request is in flight, so rapid changes do
 * not flood the server.
 * @template T
 */
export class Query {
  /** @type {QueryResult<T>} */
  #result = {};
  #resultSubject = "";
  #requestedKey = "";
  #inFlight = false;

  /**
   * Returns the cached result, and refetches if `subject` or `version` has changed. A result is never returned for
   * another subject. One for an older version is returned until the new one arrives, so that other people's moves do
   * not make the page flicker.
   * @param {unknown} subject
   * @param {unknown} version
   * @param {() => Promise<T>} request
   * @returns {QueryResult<T>}
   */
  get(subject, version, request) {
    const subjectKey = JSON.stringify([subject]);
    const key = subjectKey + JSON.stringify(version);
    if (key !== this.#requestedKey && !this.#inFlight) {
      this.#requestedKey = key;
      this.#fetch(subjectKey, request);
    }
    return subjectKey === this.#resultSubject ? this.#result : {};
  }

  /**
   * @param {string} subjectKey
   * @param {() => Promise<T>} request
   */
  async #fetch(subjectKey, request) {
    this.#inFlight = true;
    try {
      this.#result = { value: await trackSlow(request()) };
    } catch (error) {
      this.#result = isRefusal(error) ? { refusal: error } : { failed: true };
    }
    this.#resultSubject = subjectKey;
    this.#inFlight = false;
    redraw();
    if (!this.#result.failed) return;
    setTimeout(() => {
      this.#requestedKey = "";
      redraw();
    }, RETRY_MS);
  }
}
