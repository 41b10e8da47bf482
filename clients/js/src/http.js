/** @import { WatchSessionResponse } from "../types/schema.js" */
/** @import { Attempt, Call } from "./transport.js" */
import { notBoonbane, refusal, truncated, unreachable } from "./errors.js";
import { parameters, parse } from "./json.js";
import { routes } from "./routes.js";

/**
 * @typedef {object} HttpRequest
 * @property {string} method
 * @property {string} path After /v1.
 * @property {object} [query]
 * @property {Record<string, string>} [headers]
 * @property {string | Blob | Uint8Array | ReadableStream<Uint8Array>} [body]
 * @property {RequestCache} [cache]
 * @property {AbortSignal} [signal]
 */

const MAX_REDIRECTS = 5;
/** A browser caches a CORS preflight by URL, so the parameters that differ for each command are sent as headers. */
const COMMAND_HEADERS = {
  requestId: "Idempotency-Key",
  expectedRevision: "Boonbane-Expected-Revision",
  seenRevision: "Boonbane-Seen-Revision",
};

/**
 * Maps a call to its route.
 * @param {Call} call
 * @returns {HttpRequest}
 */
export function requestFor({ rpc, params, body, minimal, signal }) {
  const [method, template] = routes[rpc];
  const query = { ...params };
  /** @param {string} name */
  const take = (name) => (delete query[name], params[name]);
  const path = template.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(take(name)));
  /** @type {Record<string, string>} */
  const headers = minimal ? { Prefer: "return=minimal" } : {};
  for (const [name, header] of params.requestId ? Object.entries(COMMAND_HEADERS) : []) {
    // A header would lose spaces at its ends, and cannot hold all of Unicode.
    if (/^[!-~]+$/.test(params[name] ?? "")) headers[header] = String(take(name));
  }
  return { method, path, query, headers, body, signal };
}

/**
 * Makes one request, and yields the response's bytes as they come. Only time spent waiting for the server counts
 * toward the timeout, so a slow reader or a long response does not trip it.
 * @param {string} base
 * @param {HttpRequest} request
 * @param {Attempt} attempt
 * @returns {AsyncGenerator<Uint8Array<ArrayBuffer>, void, void>}
 */
export async function* stream(base, { method, path, query = {}, headers, body, cache, signal }, { identity, timeout }) {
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

  const url = `${base}${path}?${new URLSearchParams(flatten(query))}`.replace(/\?$/, "");
  const init = /** @type {RequestInit} */ ({ method, body, headers, cache, duplex: "half", signal: connection.signal });
  signal?.addEventListener("abort", disconnect);
  let finished = false;
  try {
    const response = await withTimeout(send(url, init, identity.headers));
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

/**
 * Follows only redirects that keep the request's method. `fetch` would turn a POST into a GET, whose response would
 * look like a success.
 * @param {string | URL} url
 * @param {RequestInit} init
 * @param {Record<string, string>} credentials Headers for this origin alone.
 * @returns {Promise<Response>}
 */
async function send(url, init, credentials, redirects = 0) {
  const headers = { ...init.headers, ...credentials };
  if (init.method === "GET") return fetch(url, { ...init, headers });
  const response = await fetch(url, { ...init, headers, redirect: "manual" });
  const location = response.headers.get("Location");
  const keepsMethod = (init.method === "POST" ? [307, 308] : [301, 302, 307, 308]).includes(response.status);
  if (!location || !keepsMethod || redirects === MAX_REDIRECTS || init.body instanceof ReadableStream) return response;
  await response.body?.cancel();
  const next = new URL(location, url);
  return send(next, init, next.origin === new URL(url).origin ? credentials : {}, redirects + 1);
}

/**
 * Flattens a nested query into dotted parameters: `houseRules.tiesFail=true`.
 * @param {object} query
 * @returns {string[][]}
 */
function flatten(query, prefix = "") {
  return Object.entries(parameters(query)).flatMap(([name, value]) =>
    typeof value === "object" ? flatten(value, `${prefix}${name}.`) : [[prefix + name, String(value)]],
  );
}

/**
 * Parses a watch's JSON lines. A last line with no newline was truncated, and is dropped.
 * @param {AsyncIterable<Uint8Array>} chunks
 * @returns {AsyncGenerator<WatchSessionResponse>}
 */
export async function* readMessages(chunks) {
  const decoder = new TextDecoder();
  let unfinished = "";
  for await (const chunk of chunks) {
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines.filter((text) => text.trim())) {
      const message = parse(line);
      if (message?.error) throw refusal(message.error);
      if (!message?.result) throw notBoonbane();
      yield message.result;
    }
  }
}

// A proxy can end a truncated response cleanly, so each reader below checks that its response is whole.

/** @param {Blob} response */
export async function readJSON(response) {
  const text = await response.text();
  return parse(text) ?? Promise.reject(/^(\{|$)/.test(text) ? truncated() : notBoonbane());
}

/** @param {Blob} response */
export async function readExport(response) {
  const header = '{"format":"boonbane-export",';
  if (!header.startsWith(await response.slice(0, header.length).text())) throw notBoonbane();
  if (!/\n\{"sha256":"\w{64}","crc32":"\w{8}"\}\n$/.test(await response.slice(-128).text())) throw truncated();
  return response;
}

/** @param {Blob} response */
export async function readStory(response) {
  const text = await response.text();
  if (!"# ".startsWith(text.slice(0, 2))) throw notBoonbane();
  if (!text.endsWith("\n")) throw truncated();
  return text;
}
