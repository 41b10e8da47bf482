// Shows each call on a socket as the HTTP exchange that it stands for, so that one fault serves both transports.
import { PassThrough, Writable } from "node:stream";
import { WebSocket, WebSocketServer } from "ws";
import { requestFor } from "../js/src/http.js";
import { parse } from "../js/src/json.js";
import { routes } from "../js/src/routes.js";

const acceptor = new WebSocketServer({ noServer: true });
/** The `google.rpc.Code` of an HTTP status. Any other is UNAVAILABLE. */
const CODES = { 404: 5, 429: 8, 501: 12 };

/**
 * Relays an upgrade to `target`. Each call goes to `onCall(request, response, forward)`. It returns the `frames` that
 * either side sends, and `freeze`, which stops them without closing anything.
 */
export function relaySocket(target, incoming, connection, onCall) {
  const { host, origin } = incoming.headers;
  const upstream = new WebSocket(target.replace("http", "ws") + incoming.url, { origin, headers: { host } });
  const record = { frames: [], freeze: () => (connection.pause(), upstream.pause()) };
  connection.on("close", () => upstream.terminate());
  upstream.on("error", () => connection.destroy());
  upstream.on("open", () =>
    acceptor.handleUpgrade(incoming, connection, Buffer.alloc(0), (client) => relay(client, upstream, record, onCall)),
  );
  return record;
}

function relay(client, upstream, { frames }, onCall) {
  const responses = new Map();
  const receivers = new Map();
  client.on("error", () => {});
  client.on("close", () => responses.forEach((response) => response.destroy()));
  upstream.on("close", () => client.close());
  upstream.on("message", (data) => {
    const frame = JSON.parse(data);
    frames.push(frame);
    if (receivers.has(frame.id)) receivers.get(frame.id)(frame);
    else client.send(String(data));
  });
  client.on("message", (data) => {
    const frame = JSON.parse(data);
    frames.push(frame);
    if (frame.cancel) responses.get(frame.id).cancel();
    if (!frame.method) return upstream.send(String(data));

    const response = new FrameResponse(client, frame.id);
    responses.set(frame.id, response);
    onCall(describe(frame), response, (then) => {
      if (response.destroyed) return;
      if (then) receivers.set(frame.id, asLines(then));
      upstream.send(String(data));
    });
  });
}

function describe({ method: rpc, request }) {
  const params = Object.fromEntries(Object.entries(request).filter(([name]) => name !== routes[rpc][2]));
  const { method, path, query } = requestFor({ rpc, params });
  const url = `/v1${path}?${new URLSearchParams(query)}`.replace(/\?$/, "");
  return { method, url, requestId: request.requestId, overSocket: true };
}

/** Returns a receiver of a call's frames, which gives them to `then` as a stream of lines like a watch's. */
function asLines(then) {
  let lines;
  return ({ response: result, error }) => {
    if (!lines) then((lines = new PassThrough()));
    lines.write(`${JSON.stringify({ result, error })}\n`);
  };
}

/** Sends each line that is written to it as a frame. Ending or destroying it drops the connection. */
class FrameResponse extends Writable {
  #client;
  #id;
  #unfinished = Buffer.alloc(0);
  #cancelled = false;

  constructor(client, id) {
    super();
    this.#client = client;
    this.#id = id;
  }

  /** Responds with an error frame: the body if that is a status, or else the nearest to the HTTP status. */
  writeHead(status, headers) {
    const details = headers?.["Retry-After"] ? [{ retryDelay: `${headers["Retry-After"]}s` }] : [];
    return { end: (body) => this.#send({ error: parse(body) ?? { code: CODES[status] ?? 14, details } }) };
  }

  cancel() {
    this.#cancelled = true;
    this.destroy();
  }

  _write(chunk, _, done) {
    this.#unfinished = Buffer.concat([this.#unfinished, chunk]);
    if (chunk.at(-1) === "\n".charCodeAt(0)) {
      const { result, error } = JSON.parse(this.#unfinished);
      this.#unfinished = Buffer.alloc(0);
      this.#send({ response: result, error });
    }
    done();
  }

  _destroy(_, done) {
    if (!this.#cancelled) this.#client.terminate();
    done();
  }

  #send(frame) {
    this.#client.send(JSON.stringify({ id: this.#id, ...frame }));
  }
}
