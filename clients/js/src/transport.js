/** @import { WatchSessionResponse } from "../types/schema.js" */
/** @import { Identity, TokenSource } from "./credentials.js" */
/** @import { HttpRequest } from "./http.js" */
/** @import { WebSocketClass } from "./socket.js" */
import { backoff, pause } from "./backoff.js";
import { Credentials } from "./credentials.js";
import { BoonbaneError, isTransient } from "./errors.js";
import { frameMembers } from "./frames.js";
import { readJSON, readMessages, requestFor, stream } from "./http.js";
import { parameters } from "./json.js";
import { SocketPool } from "./pool.js";
import { REOPEN } from "./socket.js";

/**
 * @typedef {object} ServerOptions
 * @property {string | URL} url The server's HTTP address, such as `http://127.0.0.1:8080`.
 * @property {string | TokenSource} [token] A key or a token, or a function that gives one that expires. A server with
 *   no keys needs none.
 * @property {string} [tenant] The tenant whose issuer signed the token. `default` by default.
 * @property {string} [user] The person whom a relay key speaks for.
 * @property {string} [language] The language of summaries and refusals, such as `fr` or `de-CH, fr;q=0.8`. English by
 *   default.
 * @property {number} [retryFor] For how many milliseconds a call is retried. 30,000 by default; 0 never retries.
 * @property {number} [timeout] After how many milliseconds of silence one try is given up. 10,000 by default.
 * @property {WebSocketClass | null} [WebSocket] The class that opens the socket. The global one by default, which
 *   Node 20 lacks. With none, every call goes over HTTP.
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
 * A call of an RPC, which either the socket or HTTP can carry.
 * @typedef {object} Call
 * @property {string} rpc A key of `routes`.
 * @property {Record<string, any>} params The request's fields other than the body.
 * @property {string} [body] JSON text, so that a retry sends the same though the caller has altered its object.
 * @property {boolean} [minimal]
 * @property {boolean} [overHttp] It must not use the socket.
 * @property {AbortSignal} [signal]
 */

/**
 * @typedef {object} RetryOptions
 * @property {AbortSignal} [signal]
 * @property {boolean} [once] It is not idempotent, so it is retried only if the server rejected it unapplied.
 * @property {boolean} [anonymous] It is sent with no token, and so over HTTP.
 * @property {number} [timeout]
 */

/**
 * One try at a call.
 * @typedef {object} Attempt
 * @property {Identity} identity
 * @property {number} timeout
 */

/** The minimum timeout of a retry. A shorter one would time out and hide the error that earlier attempts got. */
const MIN_ATTEMPT_MS = 1000;
/** These reasons are given only before a call is applied. */
const NOT_APPLIED = ["RATE_LIMITED", "OVERLOADED", "IDENTITY_UNAVAILABLE"];

/** Sends each call over the socket or else over HTTP, and retries it when that is safe and may help. */
export class Transport {
  #options;
  #base;
  #sockets;
  #retryFor;
  #timeout;

  /** @param {ServerOptions} options */
  constructor(options) {
    const { url, retryFor = 30_000, timeout = 10_000, WebSocket = globalThis.WebSocket, ...caller } = options;
    if (!/^https?:\/\//i.test(String(url).trim())) {
      throw new TypeError(`The url must begin with http:// or https://, and "${url}" does not.`);
    }
    const { origin, pathname } = new URL(url);
    this.#base = origin + pathname.replace(/\/+$/, "") + "/v1";
    this.#sockets = WebSocket && SocketPool.for(WebSocket, `${this.#base.replace("http", "ws")}/socket`);
    /** @readonly */
    this.credentials = new Credentials(caller);
    this.#retryFor = retryFor;
    this.#timeout = timeout;
    this.#options = { ...options };
  }

  /**
   * @param {string} language
   * @returns {Transport}
   */
  withLanguage(language) {
    return new Transport({ ...this.#options, language });
  }

  /**
   * Makes a call that is safe to repeat.
   * @param {string} rpc
   * @param {object} [params]
   * @param {object} [body]
   * @param {CallOptions} [options]
   */
  call(rpc, params, body, { signal } = {}) {
    return this.#call(rpc, params, body, { signal });
  }

  /**
   * Makes a call with no credentials.
   * @param {string} rpc
   * @param {object | undefined} body
   * @param {CallOptions} [options]
   */
  anonymous(rpc, body, { signal } = {}) {
    return this.#call(rpc, {}, body, { signal, anonymous: true });
  }

  /**
   * Sends a write that has no request id.
   * @param {string} rpc
   * @param {object} params
   * @param {object | undefined} body
   * @param {CallOptions} [options]
   */
  once(rpc, params, body, { signal } = {}) {
    return this.#call(rpc, params, body, { signal, once: true });
  }

  /**
   * Sends a command or an edit under one request id, however many tries it takes.
   * @param {string} rpc
   * @param {object} params
   * @param {object | undefined} body
   * @param {CommandOptions} [options]
   */
  async command(rpc, params, body, { requestId, expectedRevision, seenRevision, minimal, signal } = {}) {
    requestId ||= newRequestId();
    try {
      return await this.#call(rpc, { requestId, expectedRevision, seenRevision, ...params }, body, { minimal, signal });
    } catch (error) {
      if (error instanceof BoonbaneError) error.requestId = requestId;
      throw error;
    }
  }

  /**
   * Uploads or downloads a file over HTTP, with retries.
   * @template T
   * @param {HttpRequest & RetryOptions} request
   * @param {(response: Blob) => Promise<T>} read
   */
  transfer(request, read) {
    const repeatable = !(request.body instanceof ReadableStream);
    return this.#withRetries(request, (attempt) => this.#fetchWhole(request, attempt, read), repeatable);
  }

  /**
   * Makes one try at a download, and yields its bytes as they come.
   * @param {HttpRequest} request
   * @param {number} timeout
   */
  async *download(request, timeout) {
    yield* stream(this.#base, request, { identity: await this.credentials.identity(false), timeout });
  }

  /**
   * Makes one try at a watch.
   * @param {Call} call
   * @param {Attempt} attempt
   * @returns {AsyncIterable<WatchSessionResponse | typeof REOPEN>}
   */
  watch(call, attempt) {
    const members = !call.overHttp && frameMembers(call);
    const socket = members && this.#sockets?.get(this.credentials, true);
    return socket ? socket.watch(call, members, attempt) : this.#watchOverHttp(call, attempt);
  }

  /**
   * Moves to the socket once another call has opened it, since a browser has only six HTTP connections to a server.
   * @param {Call} call
   * @param {Attempt} attempt
   * @returns {AsyncGenerator<WatchSessionResponse | typeof REOPEN>}
   */
  async *#watchOverHttp(call, attempt) {
    call.overHttp = false;
    // A browser's cache would make a second tab's stream queue behind the first.
    const chunks = stream(this.#base, { ...requestFor(call), cache: "no-store" }, attempt);
    try {
      for await (const message of readMessages(chunks)) {
        yield message;
        if (this.#sockets?.isReady(this.credentials)) yield REOPEN;
      }
    } catch (error) {
      throw this.#httpFailed(error);
    }
  }

  /**
   * @param {string} rpc
   * @param {object | undefined} params
   * @param {object | undefined} body
   * @param {RetryOptions & { minimal?: boolean }} options
   * @returns {Promise<any>}
   */
  #call(rpc, params = {}, body, options) {
    const { minimal, signal, anonymous } = options;
    /** @type {Call} */
    const call = { rpc, params: parameters(params), body: JSON.stringify(body), minimal, signal, overHttp: anonymous };
    const members = this.#sockets && frameMembers(call);
    return this.#withRetries(options, async (attempt) => {
      const socket = members && !call.overHttp && this.#sockets?.get(this.credentials, false);
      const response = socket && (await socket.call(call, members, attempt));
      return response || this.#fetchWhole(requestFor(call), attempt, readJSON);
    });
  }

  /**
   * @template T
   * @param {RetryOptions} options
   * @param {(attempt: Attempt) => Promise<T>} send
   */
  async #withRetries({ signal, once, anonymous, timeout = this.#timeout }, send, repeatable = true) {
    // The wall clock, since performance.now stops while a device sleeps, and it must not resend a command on waking.
    const deadline = Date.now() + this.#retryFor;
    let refresh = false;
    for (let failures = 0; ; failures++) {
      try {
        const identity = anonymous ? this.credentials.anonymous : await this.credentials.identity(refresh);
        signal?.throwIfAborted();
        return await send({ identity, timeout });
      } catch (error) {
        if (!repeatable) throw error;
        if (!refresh && this.credentials.canRefresh(error)) {
          refresh = true;
          continue;
        }
        if (!isTransient(error) || (once && !NOT_APPLIED.includes(error.reason))) throw error;
        const wait = error.retryAfter + backoff(failures);
        const left = deadline - Date.now() - wait;
        if (left <= 0) throw error;
        if (!once) timeout = Math.min(timeout, Math.max(left, MIN_ATTEMPT_MS));
        await pause(wait, signal);
        if (Date.now() > deadline) throw error;
      }
    }
  }

  /**
   * @template T
   * @param {HttpRequest} request
   * @param {Attempt} attempt
   * @param {(response: Blob) => Promise<T>} read
   */
  async #fetchWhole(request, attempt, read) {
    const chunks = [];
    try {
      for await (const chunk of stream(this.#base, request, attempt)) chunks.push(chunk);
    } catch (error) {
      throw this.#httpFailed(error);
    }
    return read(new Blob(chunks));
  }

  /** @param {unknown} error */
  #httpFailed(error) {
    if (isTransient(error) && ["UNREACHABLE", "SHUTTING_DOWN"].includes(error.reason)) this.#sockets?.forgetRefusal();
    return error;
  }
}

export function newRequestId() {
  // randomUUID is the faster, but a page on plain HTTP lacks it.
  return crypto.randomUUID?.() ?? hex(crypto.getRandomValues(new Uint8Array(16)));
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
