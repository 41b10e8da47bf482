// Both pages are served from /owlbear/TENANT/.

import { Boonbane } from "../js/src/index.js";

export const serverUrl = new URL("../..", location.href);
export const tenant = location.pathname.split("/").at(-2) ?? "";

/** @param {string} [token] */
export function serverAs(token) {
  return new Boonbane({ url: serverUrl, token });
}

/**
 * Namespaces an id or key, since all extensions share one namespace. It has the host and tenant, since a room can
 * install Boonbane twice.
 * @param {string} thing
 */
export function namespaced(thing) {
  return `boonbane/${location.host}/${tenant}/${thing}`;
}

/**
 * A link that opens a seat in the full table.
 * @param {string} token
 */
export function linkFor(token) {
  return `${serverUrl}?tenant=${tenant}#invite=${encodeURIComponent(token)}`;
}
