// Every way out of a game comes through here, so that none loses typed work without asking.

/** @import { Child } from "../ui/dom.js" */
/** @import { Game } from "./game.js" */
import { nameOf } from "../data/format.js";
import { withUnsentIntention } from "./intentions.js";
import { messageOf } from "./message.js";

/**
 * The warning about what is typed outside any dialog. It is empty if nothing is.
 * @param {Game} game
 */
export function unsentWarning(game) {
  if (messageOf(game).draft.text.trim()) return "What you have typed at the table has not been sent.";
  const character = withUnsentIntention(game);
  return character ? `What you have typed for ${nameOf(character)} has not been sent.` : "";
}

/**
 * What leaving now would lose. It is empty if nothing would be.
 * @param {Game} game
 */
export function warningFor(game) {
  return game.dialogs.leaving ? "" : game.dialogs.warning || unsentWarning(game);
}

/**
 * Resolves to whether the game may be left, after asking if that would lose work.
 * @param {Game} game
 * @param {Child} [why] What is taking the user away, unless they have just asked to go.
 */
export async function mayLeave(game, why) {
  const warning = warningFor(game);
  if (!warning) return true;
  const question = { title: "Leave this table?", text: [why, why && " ", warning], stay: "Stay", go: "Leave anyway" };
  // The question also closes when the form under it is saved.
  return (await game.dialogs.ask(question)) || !warningFor(game);
}

/**
 * What Leave and Back do, if the page has anywhere to go.
 * @param {Game} game
 */
export function leaveAction(game) {
  const leave = game.ended ? () => game.leave() : game.page.leave;
  return leave && (async () => (await mayLeave(game)) && leave());
}
