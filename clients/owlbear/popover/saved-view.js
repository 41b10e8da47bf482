// Owlbear may unload the popover when it closes, so the background page keeps its forms, its place and what it has
// saved in the tab, such as the request id of an unanswered move.

/** @import { Game } from "../../table/game/game.js" */
import { waitKey } from "../../table/game/waits.js";
import { tabMemory } from "../../table/storage.js";
import { publishShared, shared } from "../shared-state.js";
import { defenderOf } from "./selection.js";

/** After this many changes the saved forms are dropped, rather than checked against the log. */
const MAX_MISSED = 200;

/** @typedef {ReturnType<typeof viewOf>} SavedView */

/** @param {Game} game */
export function saveView(game) {
  publishShared({ view: viewOf(game) });
}

/**
 * Restores the forms. The changes made since are replayed through the scopes, so that a form whose turn or roll has
 * passed is discarded, as it would have been with the popover open.
 * @param {Game} game One that is not yet following its session.
 */
export async function restoreView(game) {
  const { table, session, scopes } = game;
  const { view } = shared;
  for (const [key, text] of view?.tabMemory ?? []) tabMemory.set(key, text);
  const missed = session.revision - (view?.revision ?? 0);
  if (view?.seatId === game.seat.id && missed >= 0 && missed <= MAX_MISSED) {
    game.drafts = view.drafts;
    scopes.began = view.began;
    for await (const change of missed > 0 ? table.changes({ afterRevision: view.revision }) : []) {
      if (change.revision > session.revision) break;
      scopes.update({ ...session, revision: change.revision }, change);
    }
    if (view.waits === waitsKey(game)) Object.assign(game, { selectedId: view.selectedId, tab: view.tab });
  }
  const defender = defenderOf(game);
  if (defender) game.select(defender.id);
}

/** @param {Game} game */
function viewOf(game) {
  const { seat, session, drafts, scopes, selectedId, tab } = game;
  const waits = waitsKey(game);
  return {
    seatId: seat.id,
    revision: session.revision,
    drafts,
    began: scopes.began,
    selectedId,
    tab,
    waits,
    tabMemory,
  };
}

/**
 * A key that changes when the game needs something new from the seat, which then comes before the sheet that was open.
 * @param {Game} game
 */
function waitsKey(game) {
  return JSON.stringify([game.scopes.turn, game.mine.map((each) => waitKey(game, each))]);
}
