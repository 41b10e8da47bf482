/** @import { Character } from "../../js/types/schema.js" */
/** @import { CharacterDialog } from "../dialogs/moves.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Options } from "../game/options.js" */
/** @import { Child } from "../ui/dom.js" */
import { isCommon, isHero, nameOf } from "../data/format.js";
import { VisibleNames } from "../data/visible-names.js";
import { assistDialog, rollsToHelp } from "../dialogs/assist.js";
import { attackDialog } from "../dialogs/attack.js";
import { characterDialog, editsSheets } from "../dialogs/character.js";
import { callDialog, gritDialog, harmDialog } from "../dialogs/directing.js";
import { spendMilestoneDialog } from "../dialogs/milestones.js";
import * as dialogs from "../dialogs/moves.js";
import { inRunup } from "../game/waits.js";
import { button, command } from "../ui/buttons.js";
import { h } from "../ui/dom.js";
import { folded } from "../ui/fields.js";
import { advance } from "./tracker.js";

/**
 * The moves other than the action. Unavailable ones are collapsed, each with the server's reason.
 * @param {Game} game
 * @param {Character} character
 * @param {Options} options
 */
export function movesCard(game, character, options) {
  const defence = rollsToHelp(game, character).find((roll) => roll.defence);
  const cost = game.session.scene.freePlay ? "" : " (costs a turn)";
  const help = (defence ? `Help ${nameOf(defence.actor)} defend` : "Help with another’s action") + cost;
  const cannotRest = whyNoBreather(game, character);
  /** @type {[string, string, Child, CharacterDialog][]} */
  const moves = [
    ["Assist", help, options.closed("assistAction"), assistDialog],
    ["Hold", "Save the action for a trigger", options.closed("holdAction"), dialogs.holdDialog],
    ["Quick action", "Just success or failure", options.closed("resolveQuickAction"), dialogs.quickActionDialog],
    ["Declare", "Say what you mean to do", options.closed("declareIntention"), dialogs.intentionDialog],
    ["Activity", "Move, use an object, or speak", options.closed("takeActivity"), dialogs.activityDialog],
    ["Catch your breath", "A momentary rest", options.closed("applyRest") ?? cannotRest, dialogs.breatherDialog],
    ["Concede", "Bow out of the scene", options.closed("concede"), dialogs.concedeDialog],
  ];
  const views = (/** @type {boolean} */ open) =>
    moves
      .filter(([, , closed, dialog]) => !closed === open && !(isCommon(character) && dialog === dialogs.breatherDialog))
      .map(([label, note, closed, dialog]) =>
        button(label, () => game.dialogs.open(dialog(game, character)), { class: "move", key: label, note, closed }),
      );
  const cancel = () => game.move("cancelBoost", { characterId: character.id });
  const unavailable = views(false);
  return h(
    "div.card.stack",
    {},
    h("h3", {}, "Other moves"),
    h(
      "div.moves",
      {},
      views(true),
      character.play.waitingBoost &&
        command(game.sender, "Cancel boost", cancel, { class: "move", note: "Give it up" }),
    ),
    unavailable.length > 0 && folded(`Not now (${unavailable.length})`, h("div.moves", {}, unavailable)),
  );
}

/**
 * For a director `applyRest` is also open for long rests, so this checks that a momentary one is possible (H1, G8).
 * @param {Game} game
 * @param {Character} character
 */
function whyNoBreather(game, character) {
  const { freePlay, activeCharacterId, conflict } = game.session.scene;
  const { rested, actionUsed, boostUsed, activitiesUsed } = character.play;
  if (inRunup(character) || (character.takenOut && (conflict || !freePlay))) return "They cannot rest now.";
  if (freePlay) return rested ? "They have rested in this round." : undefined;
  const started = actionUsed || boostUsed || activitiesUsed.length > 0;
  return activeCharacterId !== character.id || started ? "It takes a whole turn of their own." : undefined;
}

/**
 * What can be done to a sheet, as opposed to by its character. What would be refused is left out.
 * @param {Game} game
 * @param {Character} character
 * @param {Options} options
 */
export function sheetButtons(game, character, options) {
  const { sender, session, directing } = game;
  const { id: characterId, hidden, takenOut, play, minorMilestones, majorMilestones } = character;
  const { turnOrder, activeCharacterId, conflict } = session.scene;
  /** @type {(label: string, dialog: CharacterDialog, kind?: string) => Child} */
  const opens = (label, dialog, kind) =>
    button(label, () => game.dialogs.open(dialog(game, character)), { class: kind });
  const up = activeCharacterId === characterId && !play.actionUsed;
  const hasGone = play.hadTurn && session.scene.phase !== "PHASE_EVENTS";
  const mayGoNext =
    turnOrder.includes(characterId) && !hasGone && !takenOut && !play.turnForfeited && game.defenders.length === 0;
  const toggleHidden = () => (hidden ? reveal(game, character) : game.move("hide", { characterId }));
  const buttons = [
    directing && !takenOut && !isHero(character) && opens("Attack", attackDialog, up ? "primary" : ""),
    directing && !takenOut && opens("Call for a roll", callDialog),
    directing && mayGoNext && command(sender, "Give the turn", () => advance(game, { nextCharacterId: characterId })),
    directing && !(takenOut && isCommon(character)) && opens("Harm", harmDialog),
    directing && !isCommon(character) && opens("Award grit", gritDialog),
    directing &&
      takenOut &&
      !options.closed("bringBack") &&
      command(sender, "Bring back", () => game.move("bringBack", { characterId })),
    directing && !isHero(character) && command(sender, hidden ? "Reveal" : "Hide", toggleHidden),
    !conflict && minorMilestones + majorMilestones > 0 && opens("Spend a milestone", spendMilestoneDialog),
    editsSheets(game) && (directing || (isHero(character) && !conflict)) && opens("Edit", characterDialog),
  ];
  return (
    buttons.some(Boolean) && h("div.buttons.directing", { role: "group", "aria-label": "This character" }, buttons)
  );
}

/**
 * Reveals a character, with a number if players can already see a namesake.
 * @param {Game} game
 * @param {Character} character
 */
function reveal(game, character) {
  const characterId = character.id;
  const name = new VisibleNames(game.session.characters).take(nameOf(character));
  const renaming = name === nameOf(character) ? [] : [{ updateCharacter: { characterId, character: { name } } }];
  return game.move("batch", { commands: [...renaming, { reveal: { characterId } }] });
}
