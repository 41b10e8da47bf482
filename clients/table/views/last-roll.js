/** @import { Character, Event } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Options } from "../game/options.js" */
/** @import { Child } from "../ui/dom.js" */
import { isCommon } from "../data/format.js";
import { freshConditions, rerollDialog, rerollMove, soakDialog, soakMove } from "../dialogs/grit.js";
import { rollOf } from "../game/log.js";
import { button, command } from "../ui/buttons.js";
import { rolled } from "../ui/dice.js";
import { h } from "../ui/dom.js";
import { entersDice } from "./ability.js";

/**
 * A character's latest roll of this turn, with Reroll, Soak and End my turn. Reroll is placed under the roll that it
 * would repeat.
 * @param {Game} game
 * @param {Character} character
 * @param {Options} options
 */
export function lastRollCard(game, character, options) {
  const { sender, dialogs, session } = game;
  const characterId = character.id;
  const rolls = game.log
    .thisTurn()
    .filter(({ event }) => event.subject?.id === characterId && rollOf(event)?.abilityRolls.length);
  const latest = rolls.at(0);
  const action = rolls.find(({ event }) => event.actionResolved);
  // A move that the character merely cannot pay for is shown with that reason.
  const offered = (/** @type {string} */ verb) =>
    !isCommon(character) && [undefined, "CANNOT_AFFORD"].includes(options.reason(verb));

  const first = action?.event.actionResolved;
  const owes = Boolean(character.play.defence);
  const rerollNote = `Spend 1 grit to roll again${owes ? ", before you defend" : ""}`;
  const rerollOptions = { class: "move", closed: options.closed("rerollAction"), note: rerollNote };
  const reroll =
    first?.roll &&
    !first.reroll &&
    offered("rerollAction") &&
    (first.roll.entered && entersDice(game)
      ? button("Reroll", () => dialogs.open(rerollDialog(game, character, first.roll)), rerollOptions)
      : command(sender, "Reroll", () => rerollMove(game, character)("rerollAction", { characterId }), rerollOptions));

  const soakOptions = { class: "move", closed: options.closed("soakHarm"), note: "Spend 1 grit to lessen fresh harm" };
  const soak =
    offered("soakHarm") &&
    (freshConditions(game, character).length > 1
      ? button("Soak", () => dialogs.open(soakDialog(game, character)), soakOptions)
      : command(sender, "Soak", () => soakMove(game, character)("soakHarm", { characterId }), soakOptions));

  // Beside a defence that is owed, an earlier roll shows only while it can be rerolled, and does not take the focus.
  if (owes) return [action && reroll && result("Earlier roll", action, reroll), soak];

  const mayEnd =
    !game.directing && session.houseRules.playersEndTurns && session.scene.activeCharacterId === characterId;
  const endOptions = { class: character.play.actionUsed ? "primary" : "", closed: options.closed("endTurn") };
  return [
    latest && result("Last roll", latest, latest === action && reroll),
    action && latest !== action && reroll && result("Earlier action", action, reroll),
    soak,
    mayEnd && command(sender, "End my turn", () => game.move("endTurn", { characterId }), endOptions),
  ];
}

/**
 * @param {string} label
 * @param {{ revision: number, event: Event }} entry
 * @param {Child} reroll
 */
function result(label, { revision, event }, reroll) {
  const roll = rollOf(event);
  // Scroll to the roll only if focus is in this sheet. If the Roll button was removed, focus is on the sheet itself, so
  // move it here.
  const created = (/** @type {HTMLElement} */ box) => {
    const sheet = box.closest("section:focus-within");
    if (!sheet || label !== "Last roll" || document.activeElement?.matches("input")) return;
    if (sheet === document.activeElement) box.focus({ preventScroll: true });
    box.scrollIntoView({ block: "nearest" });
  };
  return h(
    "div.stack.last-roll",
    { key: `${label} ${revision}`, role: "group", "aria-label": label, tabindex: -1, created },
    h(
      "h3",
      { class: event.quickActionResolved?.secret && "secret" },
      label !== "Last roll" && "Earlier: ",
      kindOf(event),
    ),
    roll && rolled(roll),
    reroll,
  );
}

/** @param {Event} event */
function kindOf({ actionResolved: action, quickActionResolved: quick, actionAssisted: help }) {
  const kinds = {
    "Secret quick action": quick?.secret,
    "Quick action": quick,
    Help: help,
    Reroll: action?.reroll,
    Defence: action?.defence,
    Action: action,
  };
  const [kind] = Object.entries(kinds).find(([, is]) => is) ?? [];
  return `${kind} · ${(action ?? quick ?? help)?.ability || "Untrained"}`;
}
