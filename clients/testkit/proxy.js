import { once } from "node:events";
import { createServer, request } from "node:http";
import { pipeline } from "node:stream";
import { relaySocket } from "./socket-proxy.js";

/** Serves a handler on a free port. */
export async function listen(handler, onUpgrade) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  // closeAllConnections would miss the upgraded ones.
  const connections = new Set();
  server.on("connection", (each) => connections.add(each.on("close", () => connections.delete(each))));
  if (onUpgrade) server.on("upgrade", onUpgrade);
  await once(server, "listening");
  const cut = () => connections.forEach((each) => each.destroy());
  return { url: `http://127.0.0.1:${server.address().port}`, cut, stop: () => (server.close(), cut()) };
}

/**
 * A fault-injecting proxy. Each request, or call on a socket, takes the next of `faults`, or else what `rule` returns
 * for it, or else is forwarded. A fault is called with the response, and a function that forwards the request. That
 * passes the server's response on, unless it is given a function to take it. `onUpgrade`, if set, takes the
 * connection of each request for a socket.
 */
export async function startProxy(target) {
  const proxy = { requests: [], sockets: [], faults: [], rule: () => undefined, onUpgrade: undefined };
  const exchange = (call, response, forward) => {
    proxy.requests.push({ ...call, url: new URL(call.url, target) });
    (proxy.faults.shift() ?? proxy.rule(call) ?? pass)(response, forward);
  };
  const onRequest = (incoming, response) => {
    const { method, url, headers } = incoming;
    const relay = (answer) => pipeline(answer, response.writeHead(answer.statusCode, answer.headers), () => {});
    exchange({ method, url, requestId: headers["idempotency-key"], overSocket: false }, response, (then = relay) => {
      const outgoing = request(target + url, { method, headers, agent: false }, then);
      outgoing.on("error", () => response.destroy());
      response.on("close", () => outgoing.destroy());
      incoming.pipe(outgoing);
    });
  };
  const onUpgrade = (incoming, connection) => {
    connection.on("error", () => {});
    if (proxy.onUpgrade) proxy.onUpgrade(connection);
    else proxy.sockets.push(relaySocket(target, incoming, connection, exchange));
  };
  return Object.assign(proxy, await listen(onRequest, onUpgrade));
}

export function refuseUpgrade(connection) {
  connection.end("HTTP/1.1 400 Bad Request\r\nContent-Length: 0\r\n\r\n");
}

export function pass(_, forward) {
  forward();
}

/** Forwards the request, and drops the connection before the response. */
export function loseAnswer(response, forward) {
  forward(() => response.destroy());
}

/** Forwards the request, and never responds. */
export function swallowAnswer(_, forward) {
  forward((answer) => answer.on("error", () => {}).resume());
}

/** Responds without forwarding. */
export function answer(status, body, headers) {
  return (response) => response.writeHead(status, headers).end(body);
}

/** Passes each line of a stream through `edit`, which may drop it by giving "". */
export function editLines(edit) {
  return (response, forward) =>
    forward((stream) => {
      let unfinished = "";
      stream.on("error", () => {}).setEncoding("utf8");
      stream.on("data", (text) => {
        const lines = (unfinished + text).split("\n");
        unfinished = lines.pop();
        for (const line of lines) response.write(edit(`${line}\n`, response));
      });
    });
}
