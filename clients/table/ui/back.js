// The browser's Back steps out of a dialog or a table, and leaves the site only from the lobby.

import { redraw } from "./dom.js";

const INSIDE = "inside";

/** A frame shares its history with the host page, so Back is left alone there. */
const framed = window !== window.top;

/** @type {(() => unknown) | undefined} */
let stepOut;

/**
 * Says what Back should do now, if anything.
 * @param {(() => unknown) | undefined} step
 */
export function onBack(step) {
  stepOut = step;
  if (step && !framed && history.state !== INSIDE && !location.hash) history.pushState(INSIDE, "");
}

addEventListener("popstate", ({ state }) => {
  if (framed || state === INSIDE || location.hash) return;
  if (stepOut) stepOut();
  else history.back(); // the entry was left over from something that has since closed
  redraw();
});
