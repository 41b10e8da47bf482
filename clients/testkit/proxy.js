import { once } from "node:events";
import { createServer, request } from "node:http";
import { pipeline } from "node:stream";

/** Serves a handler on a free port. */
export async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    cut: () => server.closeAllConnections(),
    stop: () => server.close().closeAllConnections(),
  };
}

/**
 * A fault-injecting proxy. Each request takes the next of `faults`, or else what `rule` returns for it, or else is
 * forwarded. A fault is called with the response, and a function that forwards the request.
 */
export async function startProxy(target) {
  const proxy = { requests: [], faults: [], rule: () => undefined };
  const listener = await listen((incoming, response) => {
    proxy.requests.push({ method: incoming.method, url: new URL(incoming.url, target) });
    const forward = (then) => {
      const { method, headers } = incoming;
      const outgoing = request(target + incoming.url, { method, headers, agent: false }, then);
      outgoing.on("error", () => response.destroy());
      response.on("close", () => outgoing.destroy());
      incoming.pipe(outgoing);
    };
    (proxy.faults.shift() ?? proxy.rule(incoming) ?? pass)(response, forward);
  });
  return Object.assign(proxy, listener);
}

export function pass(response, forward) {
  forward((answer) => pipeline(answer, response.writeHead(answer.statusCode, answer.headers), () => {}));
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
