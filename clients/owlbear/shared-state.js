// State shared by the background page and the popover. Storage may be denied, and a token must never pass through
// Owlbear, so the frames sync it with postMessage, restricted to our own origin.

import OBR from "@owlbear-rodeo/sdk";
import { ifAllowed } from "../table/storage.js";
import { redraw } from "../table/ui/dom.js";
import { namespaced } from "./config.js";

/**
 * @typedef {object} SharedState
 * @property {{ userId: string, token: string }} [guest] Who this browser is, once the server has confirmed it.
 * @property {import("../table/ui/dom.js").Child} [problem] Why there is no guest.
 * @property {string} [chosenId] The game that a game master chose for this room.
 * @property {MenuAction} [menuAction] A choice from the context menu, until the popover handles it.
 * @property {{ tokenId?: string, count: number }} [selection] The one selected token, and how often that has changed.
 * @property {import("./popover/saved-view.js").SavedView} [view] What the popover last showed.
 */

/** @typedef {{ task: "link" | "adversary", tokenIds: string[] }} MenuAction */

const CHANNEL = namespaced("memory");
const CHOSEN = namespaced(`room/${OBR.room.id}`);

/** @type {SharedState} */
export const shared = { chosenId: ifAllowed(() => localStorage.getItem(CHOSEN)) || undefined };

/** @param {SharedState} update */
export function updateShared(update) {
  if ("chosenId" in update) ifAllowed(() => localStorage.setItem(CHOSEN, update.chosenId ?? ""));
  publishShared(update);
  redraw();
}

/**
 * Updates the state without redrawing this page.
 * @param {SharedState} update
 */
export function publishShared(update) {
  Object.assign(shared, update);
  post({ update });
}

/** Asks the other frame to send its state. */
export function requestShared() {
  post({ requesting: true });
}

/** @param {{ update?: SharedState, requesting?: boolean }} message */
function post(message) {
  // Browsers log an error for each message to a frame of another origin, such as another extension's.
  const isOurs = (/** @type {Window} */ frame) => frame !== window && ifAllowed(() => frame.origin) === location.origin;
  const frames = Array.from({ length: parent.length }, (_, index) => parent[index]);
  for (const frame of frames.filter(isOurs)) frame.postMessage({ channel: CHANNEL, ...message }, location.origin);
}

addEventListener("message", ({ origin, data }) => {
  if (origin !== location.origin || data?.channel !== CHANNEL) return;
  if (data.requesting) return post({ update: shared });
  Object.assign(shared, data.update);
  redraw();
});
