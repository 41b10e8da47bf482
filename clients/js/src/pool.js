/** @import { Credentials } from "./credentials.js" */
/** @import { WebSocketClass } from "./socket.js" */
import { Socket } from "./socket.js";

/** For how long calls go over HTTP after a socket could not be opened. */
const REFUSED_MS = 60_000;
/** Each person needs a socket of their own. Past this many, a relay's calls share HTTP connections instead. */
const MAX_RELAYED_SOCKETS = 32;

/** @type {WeakMap<WebSocketClass, Map<string, SocketPool>>} */
const pools = new WeakMap();

/** The open sockets to one server. Clients with the same credentials share one. */
export class SocketPool {
  #connect;
  /** @type {Map<unknown, Socket>} */
  #sockets = new Map();
  #refusedUntil = 0;

  /**
   * @param {WebSocketClass} WebSocket
   * @param {string} url
   * @returns {SocketPool}
   */
  static for(WebSocket, url) {
    const byUrl = pools.get(WebSocket) ?? new Map();
    if (!byUrl.has(url)) pools.set(WebSocket, byUrl.set(url, new SocketPool(() => new WebSocket(url))));
    return byUrl.get(url);
  }

  /** @param {() => InstanceType<WebSocketClass>} connect */
  constructor(connect) {
    this.#connect = connect;
  }

  /**
   * Returns the socket for some credentials, opening it if need be, or nothing if HTTP is to be used.
   * @param {Credentials} credentials
   * @param {boolean} forWatch
   */
  get({ key, relayed }, forWatch) {
    const open = this.#sockets.get(key);
    if (open) return open;
    if (performance.now() < this.#refusedUntil) return undefined;
    if (relayed && !forWatch && this.#sockets.size >= MAX_RELAYED_SOCKETS) return undefined;
    const onRetired = (/** @type {boolean} */ refused) => {
      this.#sockets.delete(key);
      if (refused) this.#refusedUntil = performance.now() + REFUSED_MS;
    };
    try {
      this.#sockets.set(key, new Socket(this.#connect(), onRetired));
    } catch {
      onRetired(true); // A browser throws if the page's policy forbids the socket.
    }
    return this.#sockets.get(key);
  }

  /** @param {Credentials} credentials */
  isReady({ key }) {
    return Boolean(this.#sockets.get(key)?.ready);
  }

  /** Call it when HTTP fails too: the server was down, and no proxy has refused the upgrade. */
  forgetRefusal() {
    this.#refusedUntil = 0;
  }
}
