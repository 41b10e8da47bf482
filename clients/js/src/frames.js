/** @import { Call } from "./transport.js" */
import { isObject } from "./json.js";
import { routes } from "./routes.js";

/**
 * A longer request goes over HTTP. Past its limit, which is 16 KiB at the least, the server would close the socket
 * rather than refuse the one call.
 */
const MAX_REQUEST_BYTES = 16_000;
/** An edit merges these messages field by field, and replaces any other whole. */
const MERGED = ["houseRules", "identity", "quotas"];

/**
 * Returns the members of a call's frame other than its id, as JSON text, or nothing if it is too long for the socket.
 * @param {Call} call
 */
export function frameMembers(call) {
  const request = requestText(call);
  if (request.length > MAX_REQUEST_BYTES / 3 && new Blob([request]).size > MAX_REQUEST_BYTES) return undefined;
  return `"method":"${call.rpc}","request":${request}${call.minimal ? ',"minimal":true' : ""}`;
}

/**
 * Builds the RPC's request message, as the server does from an HTTP request.
 * @param {Call} call
 */
function requestText({ rpc, params, body }) {
  const [method, , field] = routes[rpc];
  if (!field || body === undefined) return JSON.stringify(params);
  if (field === "*") return JSON.stringify({ ...JSON.parse(body), ...params });
  if (method === "PATCH") {
    const fields = JSON.parse(body);
    const updateMask = maskPaths(fields).join(",");
    // With no mask, the server would apply every field that is set.
    if (!updateMask && isObject(fields)) return JSON.stringify(params);
    params = { ...params, updateMask };
  }
  const others = JSON.stringify(params).slice(1);
  return `{"${field}":${body}${others === "}" ? "" : ","}${others}`;
}

/**
 * Lists the fields that an edit gives, other than null ones.
 * @param {unknown} fields
 * @returns {string[]}
 */
function maskPaths(fields) {
  return Object.entries(isObject(fields) ? fields : {}).flatMap(([key, value]) => {
    const name = key.replace(/_([a-z])/g, (_, letter) => letter.toUpperCase());
    if (value === null) return [];
    return MERGED.includes(name) && isObject(value) ? maskPaths(value).map((leaf) => `${name}.${leaf}`) : [name];
  });
}
