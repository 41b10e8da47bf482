// Spending grit: rerolls and soaks.

/** @import { Character, Roll } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
/** @import { CharacterDialog } from "./moves.js" */
import { choices, isUneven, nameOf } from "../data/format.js";
import { guardedMove } from "../game/stale.js";
import { chips } from "../ui/fields.js";
import { blankRoll, diceFields, diceOf } from "../views/ability.js";

/**
 * A move that fails if the character has rolled since, and so never rerolls a roll that the user has not seen.
 * @param {Game} game
 * @param {Character} character
 */
export function rerollMove(game, character) {
  return guardedMove(game, () => game.scopes.roll(character));
}

/**
 * A move that fails if the character's harm has changed since.
 * @param {Game} game
 * @param {Character} character
 */
export function soakMove(game, { id }) {
  return guardedMove(game, () => [game.character(id)?.stress, game.character(id)?.conditions]);
}

/**
 * A reroll of dice that were entered by hand.
 * @param {Game} game
 * @param {Character} character
 * @param {Roll} [first]
 * @returns {Dialog}
 */
export function rerollDialog(game, character, first) {
  const draft = { ...blankRoll(), byHand: true };
  const twoDice = isUneven(first?.position);
  const move = rerollMove(game, character);
  const roll = () => String(game.scopes.roll(character));
  const shown = roll();
  return {
    title: `${nameOf(character)} rolls again`,
    body: () => diceFields(game, draft, twoDice),
    draft,
    closed: () => (roll() === shown ? undefined : "Play has moved on from that roll."),
    confirm: "Reroll",
    run: () => move("rerollAction", { characterId: character.id, dice: diceOf(draft, twoDice) }),
  };
}

/**
 * The conditions that were dealt in this turn. No other can be soaked (D5).
 * @param {Game} game
 * @param {Character} character
 */
export function freshConditions(game, { id, conditions }) {
  const dealt = game.log.thisTurn().map(({ event }) => event.subject?.id === id && event.harmed?.condition);
  return conditions.filter(({ name }) => dealt.includes(name));
}

/** @type {CharacterDialog} */
export const soakDialog = (game, character) => {
  const draft = { characterId: character.id, condition: "" };
  const move = soakMove(game, character);
  const fresh = () => choices.byName(freshConditions(game, game.character(character.id) ?? character));
  return {
    title: `${nameOf(character)} soaks harm`,
    body: () => chips("Lessen", draft, "condition", [{ value: "", label: "The latest harm" }, ...fresh()]),
    confirm: "Soak",
    run: () => move("soakHarm", draft),
  };
};
