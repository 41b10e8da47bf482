// Decides which sheet is open when the user has picked none, and when a change opens another.

/** @import { Change } from "../../js/types/schema.js" */
/** @import { Game } from "./game.js" */
import { isHero } from "../data/format.js";
import { waitKey } from "./waits.js";

/** @param {Game} game */
export function defaultSheet(game) {
  const { mine, session } = game;
  const standing = mine.filter(({ takenOut }) => !takenOut);
  return (
    mine.find((each) => game.waitsOn(each)) ??
    mine.find(({ id }) => id === session.scene.activeCharacterId) ??
    standing.find(isHero) ??
    standing.at(0) ??
    mine.at(0)
  );
}

/**
 * Records what `sheetToOpen` compares with. Call it before the change is applied.
 * @param {Game} game
 */
export function snapshot(game) {
  return {
    activeId: game.session.scene.activeCharacterId,
    turn: String(game.scopes.turn),
    wasOut: Boolean(game.selected?.takenOut),
    waits: new Map(game.mine.map((each) => [each.id, waitKey(game, each)])),
  };
}

/**
 * A director's page follows the turn, if the last active character's sheet was open. A player's goes to a character
 * that the game has begun to wait on, or else away from one that is out.
 * @param {Game} game
 * @param {ReturnType<typeof snapshot>} before
 * @param {Change} [change]
 */
export function sheetToOpen(game, before, change) {
  const { mine, selected, selectedId, session } = game;
  if (game.directing) {
    return selectedId === before.activeId ? game.character(session.scene.activeCharacterId) : undefined;
  }
  const awaited = mine.find((each) => game.waitsOn(each) && waitKey(game, each) !== before.waits.get(each.id));
  if (awaited || !selected?.takenOut || !game.controls(selected)) return awaited;
  // A roll that takes its own character out stays on the screen, with Reroll, until the turn ends.
  const ownRoll = change?.events.some(({ subject, actionResolved }) => actionResolved && subject?.id === selected.id);
  const leaves = (!before.wasOut && !ownRoll) || String(game.scopes.turn) !== before.turn;
  return leaves ? mine.find(({ takenOut }) => !takenOut) : undefined;
}
