/** @import { TokenSource } from "./credentials.js" */
import { backoff, pause } from "./backoff.js";
import { Credentials } from "./credentials.js";
import { BoonbaneError, truncated, isTransient, refusal, unreachable } from "./errors.js";

/**
 * @typedef {object} ServerOptions
 * @property {string | URL} url The server's HTTP address, such as `http://127.0.0.1:8080`.
 * @property {string | TokenSource} [token] A key or a token, or a function that gives one that expires. A server with
 *   no keys needs none.
 * @property {string} [tenant] The tenant whose issuer signed the token. `default` by default.
 * @property {string} [user] The person whom a relay key speaks for.
 * @property {number} [retryFor] For how many milliseconds a call is retried. 30,000 by default; 0 never retries.
 * @property {number} [timeout] After how many milliseconds of silence one try is given up. 10,000 by default.
 */

/**
 * @typedef {object} CallOptions
 * @property {AbortSignal} [signal] Aborts the call. A command that was already sent may still apply.
 */

/**
 * @typedef {object} CommandOptions
 * @property {AbortSignal} [signal] Aborts the call. A command that was already sent may still apply.
 * @property {string} [requestId] The idempotency key: of commands with the same id, only the first is applied. Random
 * by default.
 * @property {number} [expectedRevision] Refuses the command unless the session is at this revision.
 * @property {number} [seenRevision] Refuses it if a turn, phase or scene has begun or ended since this revision.
 * @property {boolean} [minimal] For a client that watches: the answer's `change` has only its `revision` and `cursor`.
 */

/**
 * A message as a caller gives it: any field, at any depth, may be left out.
 * @template T
 * @typedef {T extends (infer E)[] ? Input<E>[] : T extends object ? { [K in keyof T]?: Input<T[K]> } : T} Input
 */

/**
 * @typedef {object} Call
 * @property {string} method
 * @property {string} path
 * @property {object} [query]
 * @property {Record<string, string>} [headers]
 * @property {string | Blob | Uint8Array | ReadableStream<Uint8Array>} [body]
 * @property {AbortSignal} [signal]
 * @property {boolean} [once] It is not idempotent, so it is retried only if the server rejected it unapplied.
 * @property {number} [timeout]
 * @property {boolean} [refresh] The server refused the last token.
 * @property {boolean} [anonymous] It is sent with no token.
 */

/** The minimum timeout of a retry. A shorter one would time out and hide the error that earlier attempts got. */
const MIN_ATTEMPT_MS = 1000;
const MAX_REDIRECTS = 5;
/** These reasons are given only before a call is applied. */
const NOT_APPLIED = ["RATE_LIMITED", "OVERLOADED", "IDENTITY_UNAVAILABLE"];

/** Sends requests, and retries them when that is safe and may help. */
export class Transport {
  #base;
  #retryFor;
  #timeout;

  /** @param {ServerOptions} options */
  constructor({ url, token, tenant, user, retryFor = 30_000, timeout = 10_000 }) {
    if (!/^https?:\/\//i.test(String(url).trim())) {
      throw new TypeError(`The url must begin with http:// or https://, and "${url}" does not.`);
    }
    const { origin, pathname } = new URL(url);
    this.#base = origin + pathname.replace(/\/+$/, "") + "/v1";
    /** @readonly */
    this.credentials = new Credentials({ token, tenant, user });
    this.#retryFor = retryFor;
    this.#timeout = timeout;
  }

  /**
   * Sends a command or an edit under one request id, however many tries it takes.
   * @param {string} method
   * @param {string} path
   * @param {object | undefined} body
   * @param {CommandOptions} [options]
   */
  async command(method, path, body, { requestId, expectedRevision, seenRevision, minimal, signal } = {}) {
    requestId ||= hex(crypto.getRandomValues(new Uint8Array(16)));
    try {
      const query = { requestId, expectedRevision, seenRevision };
      const headers = minimal ? { Prefer: "return=minimal" } : undefined;
      return await this.json({ method, path, query, headers, body: JSON.stringify(body), signal });
    } catch (error) {
      if (error instanceof BoonbaneError) error.requestId = requestId;
      throw error;
    }
  }

  /**
   * Sends a write that has no request id.
   * @param {string} method
   * @param {string} path
   * @param {object | undefined} body
   * @param {CallOptions} [options]
   */
  once(method, path, body, { signal } = {}) {
    return this.json({ method, path, body: JSON.stringify(body), signal, once: true });
  }

  /**
   * @param {Call} call
   * @returns {Promise<any>}
   */
  json(call) {
    return this.#fetchWhole(call, readJSON);
  }

  /** @param {Call} call */
  exported(call) {
    return this.#fetchWhole(call, readExport);
  }

  /** @param {Call} call */
  story(call) {
    return this.#fetchWhole(call, readStory);
  }

  /**
   * Reads a whole response, with retries. A proxy can end a truncated response cleanly, so `read` must check that it is
   * complete.
   * @template T
   * @param {Call} call
   * @param {(answer: Blob) => Promise<T>} read
   */
  async #fetchWhole(call, read) {
    const deadline = performance.now() + this.#retryFor;
    let timeout = call.timeout ?? this.#timeout;
    let refresh = false;
    for (let failures = 0; ; failures++) {
      try {
        const chunks = [];
        for await (const chunk of this.stream({ ...call, timeout, refresh })) chunks.push(chunk);
        return await read(new Blob(chunks));
      } catch (error) {
        if (call.body instanceof ReadableStream) throw error; // a stream cannot be sent twice
        if (!refresh && this.credentials.canRefresh(error)) {
          refresh = true;
          continue;
        }
        if (!isTransient(error) || (call.once && !NOT_APPLIED.includes(error.reason))) throw error;
        const wait = error.retryAfter + backoff(failures);
        const left = deadline - performance.now() - wait;
        if (left <= 0) throw error;
        if (!call.once) timeout = Math.min(timeout, Math.max(left, MIN_ATTEMPT_MS));
        await pause(wait, call.signal);
      }
    }
  }

  /**
   * Makes one try, and yields the answer's bytes as they come. Only time spent waiting for the server counts
   * toward the timeout, so a slow reader or a long answer does not trip it.
   * @param {Call} call
   */
  async *stream({ method, path, query = {}, body, signal, timeout = this.#timeout, refresh = false, ...call }) {
    const headers = { ...call.headers, ...(call.anonymous ? {} : await this.credentials.headers(refresh)) };
    signal?.throwIfAborted();
    const connection = new AbortController();
    const disconnect = () => connection.abort();

    /** @type {<T>(promise: Promise<T>) => Promise<T>} */
    const withTimeout = async (promise) => {
      const timer = timeout < Infinity ? setTimeout(disconnect, timeout) : undefined;
      try {
        return await promise;
      } catch (cause) {
        signal?.throwIfAborted();
        throw unreachable(cause);
      } finally {
        clearTimeout(timer);
      }
    };

    const url = `${this.#base}${path}?${new URLSearchParams(flatten(query))}`.replace(/\?$/, "");
    // A browser's cache would make a second tab's stream queue behind the first.
    const init = /** @type {RequestInit} */ ({
      method,
      body,
      headers,
      cache: "no-store",
      duplex: "half",
    });
    signal?.addEventListener("abort", disconnect);
    let finished = false;
    try {
      const response = await withTimeout(send(url, { ...init, signal: connection.signal }));
      if (!response.ok) {
        const status = parse(await withTimeout(response.text()));
        throw refusal(status?.error ?? status, response);
      }
      const reader = response.body?.getReader();
      while (reader) {
        const { done, value } = await withTimeout(reader.read());
        finished = done;
        if (done) return;
        yield value;
      }
    } finally {
      signal?.removeEventListener("abort", disconnect);
      if (!finished) disconnect();
    }
  }
}

/**
 * Follows only redirects that keep the request's method. `fetch` would turn a POST into a GET, whose response would
 * look like a success.
 * @param {string | URL} url
 * @param {RequestInit} init
 * @returns {Promise<Response>}
 */
async function send(url, init, redirects = 0) {
  if (init.method === "GET") return fetch(url, init);
  const response = await fetch(url, { ...init, redirect: "manual" });
  const location = response.headers.get("Location");
  const keepsMethod = (init.method === "POST" ? [307, 308] : [301, 302, 307, 308]).includes(response.status);
  if (!location || !keepsMethod || redirects === MAX_REDIRECTS || init.body instanceof ReadableStream) return response;
  await response.body?.cancel();
  const next = new URL(location, url);
  const headers = next.origin === new URL(url).origin ? init.headers : {}; // the token is for this server alone
  return send(next, { ...init, headers }, redirects + 1);
}

/** @param {Blob} answer */
async function readJSON(answer) {
  const text = await answer.text();
  return parse(text) ?? Promise.reject(/^(\{|$)/.test(text) ? truncated() : notBoonbane());
}

/** @param {Blob} answer */
async function readExport(answer) {
  const header = '{"format":"boonbane-export",';
  if (!header.startsWith(await answer.slice(0, header.length).text())) throw notBoonbane();
  if (!/\n\{"sha256":"\w{64}","crc32":"\w{8}"\}\n$/.test(await answer.slice(-128).text())) throw truncated();
  return answer;
}

/** @param {Blob} answer */
async function readStory(answer) {
  const text = await answer.text();
  if (!"# ".startsWith(text.slice(0, 2))) throw notBoonbane();
  if (!text.endsWith("\n")) throw truncated();
  return text;
}

/**
 * Validates an id for use as a path segment, where one such as ".." would select another route.
 * @param {string} id
 */
export function segment(id) {
  if (typeof id === "string" && /^[\w-]{1,64}$/.test(id)) return id;
  throw new BoonbaneError("INVALID_REQUEST", `An id is 1 to 64 letters, digits, _ or -, and "${id}" is not.`);
}

/**
 * Yields the entries of every page of a list.
 * @template {{ nextPageToken: string }} Page
 * @template Entry
 * @param {(pageToken: string) => Promise<Page>} list
 * @param {(page: Page) => Entry[]} entriesOf
 * @returns {AsyncGenerator<Entry, void, void>}
 */
export async function* everyPage(list, entriesOf) {
  let pageToken = "";
  do {
    const page = await list(pageToken);
    yield* entriesOf(page);
    pageToken = page.nextPageToken;
  } while (pageToken);
}

/** @param {Uint8Array} bytes */
export function hex(bytes) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * @param {string} text
 * @returns {any} Undefined if the text is not JSON.
 */
export function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function notBoonbane() {
  return new BoonbaneError("UNEXPECTED_ANSWER", "The answer is not JSON. Check that the url is a Boonbane server's.");
}

/**
 * Flattens a nested query into dotted parameters: `houseRules.tiesFail=true`.
 * @param {object} query
 * @returns {string[][]}
 */
function flatten(query, prefix = "") {
  return Object.entries(query).flatMap(([name, value]) => {
    if (value === undefined || value === null || value === "") return [];
    // toJSON is null for an invalid date, which the server then refuses.
    if (value instanceof Date) return [[prefix + name, value.toJSON() ?? String(value)]];
    return typeof value === "object" ? flatten(value, `${prefix}${name}.`) : [[prefix + name, String(value)]];
  });
}
