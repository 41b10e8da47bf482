/** @import { Change, WatchSessionResponse } from "../types/schema.js" */
/** @import { Attempt, Call } from "./transport.js" */
import { socketRefusal, unreachable } from "./errors.js";
import { clone, parse } from "./json.js";
import { routes } from "./routes.js";

/**
 * The standard `WebSocket` class, or one like it, such as the `ws` package's.
 * @typedef {new (url: string) => {
 *   send(text: string): void, close(code?: number): void, terminate?(): void,
 *   addEventListener(type: any, listener: (event: any) => void): void }} WebSocketClass
 */

/**
 * An open call or watch.
 * @typedef {object} Exchange
 * @property {number} id
 * @property {Call} call
 * @property {Attempt} attempt
 * @property {string} members Its frame, without the id.
 * @property {(response: any) => void} receive
 * @property {(error?: unknown) => void} end With no error, it can be started again at once.
 * @property {Change[] | undefined} own For a watch, the changes in this socket's responses that it has yet to reach.
 * @property {"waiting" | "sent" | "answered"} state
 * @property {number} heardAt When it was sent, or last answered.
 * @property {any} timer
 * @property {(() => void) | undefined} onAbort
 */

/** Yielded by a watch's stream that has not failed, but must be opened again from its cursor. */
export const REOPEN = Symbol("reopen");

/** A call that has waited this long for the socket goes over HTTP. */
const CONNECT_MS = 5000;
/** An idle socket is closed after this long. One keeps Node running, and the standard class has no `unref`. */
const IDLE_MS = /** @type {any} */ (globalThis).process?.versions?.node ? 500 : 10_000;
/** A socket has no backpressure, so a watch whose reader is this far behind is cancelled, and reopened later. */
const MAX_UNREAD = 256;

/** One WebSocket connection, which carries many calls and watches. It does not retry or reconnect. */
export class Socket {
  #webSocket;
  #onRetired;
  #retired = false;
  #lastId = 0;
  #heardAt = 0;
  /** @type {Map<number, Exchange>} */
  #exchanges = new Map();
  /** @type {Set<Exchange>} Those that wait for the server to accept their hello, in order. */
  #waiting = new Set();
  /** @type {Set<Exchange>} */
  #watches = new Set();
  #opened = false;
  /** The hello that the server last accepted, and any that it has yet to answer. */
  #accepted = "";
  #offered = "";
  /** @type {any} */
  #idleTimer;

  /**
   * @param {InstanceType<WebSocketClass>} webSocket
   * @param {(refused: boolean) => void} onRetired Called once, when it can take no more calls. `refused` is true if
   *   Boonbane never answered on it.
   */
  constructor(webSocket, onRetired) {
    this.#webSocket = webSocket;
    this.#onRetired = onRetired;
    webSocket.addEventListener("open", () => {
      this.#opened = true;
      this.#sendWaiting();
    });
    webSocket.addEventListener("message", ({ data }) => this.#receive(parse(data)));
    webSocket.addEventListener("error", ({ error }) => this.#fail(error));
    webSocket.addEventListener("close", () => this.#fail());
  }

  /** Whether the server has accepted a hello. */
  get ready() {
    return this.#accepted !== "";
  }

  /**
   * @param {Call} call
   * @param {string} members
   * @param {Attempt} attempt
   * @returns {Promise<any>} The response, or nothing if the call was never sent.
   */
  call(call, members, attempt) {
    return new Promise((resolve, reject) => {
      this.#open(call, members, attempt, resolve, (error) => (error === undefined ? resolve(error) : reject(error)));
    });
  }

  /**
   * @param {Call} call
   * @param {string} members
   * @param {Attempt} attempt
   * @returns {AsyncGenerator<WatchSessionResponse | typeof REOPEN>}
   */
  async *watch(call, members, attempt) {
    /** @type {WatchSessionResponse[]} */
    const unread = [];
    /** @type {{ error: unknown } | undefined} */
    let ended;
    let wake = () => {};
    /** @param {WatchSessionResponse} message */
    const receive = (message) => {
      if (unread.push(message) >= MAX_UNREAD) this.#end(exchange);
      wake();
    };
    /** @param {unknown} error */
    const end = (error) => {
      ended = { error };
      wake();
    };
    const exchange = this.#open(call, `${members},"skipOwn":true`, attempt, receive, end, []);
    try {
      while (unread.length > 0 || !ended) {
        const message = unread.shift();
        if (message) yield message;
        else await new Promise((resolve) => (wake = () => resolve(undefined)));
      }
      if (ended.error !== undefined) throw ended.error;
      yield REOPEN;
    } finally {
      this.#end(exchange);
    }
  }

  /**
   * @param {Call} call
   * @param {string} members
   * @param {Attempt} attempt
   * @param {Exchange["receive"]} receive
   * @param {Exchange["end"]} end
   * @param {Change[]} [own]
   */
  #open(call, members, attempt, receive, end, own) {
    const { signal } = call;
    const id = ++this.#lastId;
    const onAbort = signal && (() => this.#end(exchange, signal.reason));
    /** @type {Exchange} */
    const exchange = { id, call, attempt, members, receive, end, own, state: "waiting", heardAt: 0, timer: 0, onAbort };
    this.#exchanges.set(id, exchange);
    if (own) this.#watches.add(exchange);
    if (onAbort) signal.addEventListener("abort", onAbort);
    clearTimeout(this.#idleTimer);

    if (this.#retired) {
      this.#end(exchange);
    } else if (!this.#offered && attempt.identity.hello === this.#accepted) {
      this.#send(exchange);
    } else {
      exchange.timer = setTimeout(() => this.#retire(), Math.min(attempt.timeout, CONNECT_MS));
      this.#waiting.add(exchange);
      this.#sendWaiting();
    }
    return exchange;
  }

  /** A call is sent only once its hello is accepted. If the socket fails before that, the call has surely not applied. */
  #sendWaiting() {
    for (const exchange of this.#waiting) {
      if (!this.#opened || this.#offered) return;
      const { hello } = exchange.attempt.identity;
      if (hello !== this.#accepted) return this.#webSocket.send((this.#offered = hello));
      this.#waiting.delete(exchange);
      clearTimeout(exchange.timer);
      this.#send(exchange);
    }
  }

  /** @param {Exchange} exchange */
  #send(exchange) {
    exchange.state = "sent";
    exchange.heardAt = performance.now();
    this.#checkAfter(exchange.attempt.timeout, exchange);
    this.#webSocket.send(`{"id":${exchange.id},${exchange.members}}`);
  }

  /**
   * Times an exchange out once it has been silent for too long.
   * @param {number} ms
   * @param {Exchange} exchange
   */
  #checkAfter(ms, exchange) {
    if (ms === Infinity) return;
    exchange.timer = setTimeout(() => {
      const left = exchange.heardAt + exchange.attempt.timeout - performance.now();
      if (left > 0) return this.#checkAfter(left, exchange);
      // A frame shows no progress until it is whole, so on a slow network a long response needs HTTP.
      if (exchange.state === "sent") exchange.call.overHttp = true;
      if (this.#heardAt <= exchange.heardAt) this.#retire();
      this.#end(exchange, unreachable());
    }, ms);
  }

  /** @param {{ id?: number, response?: any, error?: any, ready?: object } | undefined} frame */
  #receive(frame) {
    if (!frame) return this.#fail();
    this.#heardAt = performance.now();
    if (frame.id !== undefined) {
      const exchange = this.#exchanges.get(frame.id);
      if (!exchange) return;
      exchange.state = "answered";
      exchange.heardAt = this.#heardAt;
      if (frame.error) this.#end(exchange, socketRefusal(frame.error, routes[exchange.call.rpc][2]));
      else if (exchange.own) this.#receiveOnWatch(exchange, exchange.own, frame.response);
      else this.#receiveResponse(exchange, frame.response);
    } else if (frame.ready) {
      [this.#accepted, this.#offered] = [this.#offered, ""];
      this.#sendWaiting();
    } else if (frame.error) {
      // The server has refused a hello, and will close the socket once the calls sent before it have ended.
      for (const exchange of this.#waiting) {
        if (exchange.attempt.identity.hello === this.#offered) this.#end(exchange, socketRefusal(frame.error));
      }
      this.#retire(false);
    }
  }

  /**
   * @param {Exchange} exchange
   * @param {{ change?: Change }} response
   */
  #receiveResponse(exchange, response) {
    const { params, minimal } = exchange.call;
    if (response.change && !minimal) {
      for (const watch of this.#watches) {
        if (watch.call.params.sessionId === params.sessionId) watch.own?.push(clone(response.change));
      }
    }
    this.#remove(exchange);
    exchange.receive(response);
  }

  /**
   * With `skipOwn`, a change that was in a response comes as only its revision and cursor.
   * @param {Exchange} watch
   * @param {Change[]} own
   * @param {WatchSessionResponse} message
   */
  #receiveOnWatch(watch, own, message) {
    const { change } = message;
    if (change) {
      message.change = change.events ? change : own.find(({ cursor }) => cursor === change.cursor);
      watch.own = own.filter(({ revision }) => revision > change.revision);
      if (!message.change) return this.#end(watch); // Its call was aborted or timed out before the response came.
    }
    watch.receive(message);
  }

  /**
   * @param {Exchange} exchange
   * @param {unknown} [error]
   */
  #end(exchange, error) {
    if (!this.#exchanges.has(exchange.id)) return;
    if (exchange.own && exchange.state !== "waiting" && this.#opened) {
      this.#webSocket.send(`{"id":${exchange.id},"cancel":true}`);
    }
    this.#waiting.delete(exchange);
    this.#watches.delete(exchange);
    this.#remove(exchange);
    exchange.end(error);
  }

  /** @param {Exchange} exchange */
  #remove({ id, timer, call, onAbort }) {
    this.#exchanges.delete(id);
    clearTimeout(timer);
    if (onAbort) call.signal?.removeEventListener("abort", onAbort);
    if (this.#exchanges.size > 0) return;
    if (this.#retired) return this.#disconnect();
    this.#idleTimer = setTimeout(() => {
      this.#retired = true;
      this.#onRetired(false);
      this.#webSocket.close(1000);
    }, IDLE_MS);
  }

  /** Takes no more calls, and ends the watches. Calls that were sent can still be answered. */
  #retire(refused = !this.ready) {
    if (this.#retired) return;
    this.#retired = true;
    this.#onRetired(refused);
    clearTimeout(this.#idleTimer);
    if (this.#exchanges.size === 0) this.#disconnect();
    for (const exchange of this.#waiting) this.#end(exchange);
    for (const watch of this.#watches) this.#end(watch, unreachable());
  }

  /** @param {unknown} [cause] */
  #fail(cause) {
    this.#opened = false;
    this.#retire();
    for (const exchange of this.#exchanges.values()) this.#end(exchange, unreachable(cause));
  }

  /** `close` waits for the server's reply, which a dead connection never brings. */
  #disconnect() {
    if (this.#webSocket.terminate) this.#webSocket.terminate();
    else this.#webSocket.close();
  }
}
