// Dialogs for a character's moves other than its action and defence.

/** @import { Activity, Character, Die } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
import { choices, nameOf } from "../data/format.js";
import { optionsOf } from "../game/options.js";
import { diceChoices } from "../ui/dice.js";
import { h } from "../ui/dom.js";
import { check, chips, required, text } from "../ui/fields.js";
import { abilityFields, abilityOf, blankRoll, diceFields, diceOf } from "../views/ability.js";
import { copyOfDraft } from "../views/action-draft.js";
import { moveWithBoost, pickBoost } from "../views/boost.js";

/** @typedef {(game: Game, character: Character) => Dialog} CharacterDialog */

/**
 * What a quick action and an assist share.
 * @param {Game} game
 * @param {Character} character
 */
export function quickRoll(game, character) {
  const draft = { ...blankRoll(), difficulty: /** @type {Die} */ ("DIE_D6") };
  const fields = (leastSides = 0) => [
    abilityFields(game, character, draft),
    chips("Difficulty", draft, "difficulty", diceChoices(leastSides)),
    diceFields(game, draft),
  ];
  const command = () => ({
    characterId: character.id,
    ...abilityOf(draft),
    difficulty: draft.difficulty,
    dice: diceOf(draft),
  });
  return { draft, fields, command };
}

/** @type {CharacterDialog} */
export const quickActionDialog = (game, character) => {
  const { draft, fields, command } = quickRoll(game, character);
  const audience = { secret: false };
  return {
    title: `A quick action by ${nameOf(character)}`,
    body: () => [fields(), game.directing && check("Secret from the players", audience, "secret")],
    draft,
    get confirm() {
      return audience.secret ? "Roll in secret" : "Roll";
    },
    run: () => game.move("resolveQuickAction", { ...command(), ...audience }),
  };
};

/** @type {CharacterDialog} */
export const holdDialog = (game, character) => {
  const { intention, boost } = copyOfDraft(game, character);
  const draft = { characterId: character.id, trigger: "", intention };
  const closed = () => optionsOf(game, character).closed("holdAction");
  // While Hold is closed so is every boost, and the picker would forget the one that was picked.
  const picked = () =>
    closed()
      ? undefined
      : pickBoost(game.character(character.id) ?? character, boost, optionsOf(game, character), "hold");
  return {
    title: `${nameOf(character)} holds`,
    body: () => [
      text("Wait until", draft, "trigger", required),
      text("And then", draft, "intention"),
      picked()?.fields,
    ],
    draft,
    closed: () => closed() ?? picked()?.closed,
    confirm: "Hold",
    run: () => moveWithBoost(game, "holdAction", draft, picked()?.boost),
  };
};

/** @type {CharacterDialog} */
export const intentionDialog = (game, character) => {
  const draft = { characterId: character.id, intention: character.play.intention };
  return {
    title: `What does ${nameOf(character)} mean to do?`,
    body: () => text("Intention", draft, "intention"),
    draft,
    confirm: "Declare",
    run: () => game.move("declareIntention", draft),
  };
};

/** @type {CharacterDialog} */
export const activityDialog = (game, character) => {
  const { activitiesUsed } = character.play;
  const labels = { ACTIVITY_MOVEMENT: "Move", ACTIVITY_OBJECT: "Use an object", ACTIVITY_SOCIAL: "Speak or gesture" };
  const activities = choices.labelled(labels).map(({ value, label }) => {
    const activity = /** @type {Activity} */ (value);
    return { value: activity, label, closed: activitiesUsed.includes(activity) ? "Used in this turn" : "" };
  });
  const { value } = activities.find(({ closed }) => !closed) ?? activities[0];
  const draft = { characterId: character.id, activity: value, description: "" };
  return {
    title: `An activity of ${nameOf(character)}`,
    body: () => [chips("Activity", draft, "activity", activities), text("Description", draft, "description")],
    draft,
    confirm: "Do it",
    run: () => game.move("takeActivity", draft),
  };
};

/** @type {CharacterDialog} */
export const breatherDialog = (game, character) => {
  const draft = { condition: "" };
  const mild = character.conditions.filter(({ severity }) => severity === 1);
  const conditions = [{ value: "", label: "Nothing" }, ...choices.byName(mild)];
  const resting = () => ({ characterId: character.id, treatments: draft.condition ? [draft] : [] });
  return {
    title: `${nameOf(character)} rests a moment`,
    body: () => chips("Shake off", draft, "condition", conditions),
    confirm: "Rest",
    run: () => game.move("applyRest", { kind: "REST_KIND_MOMENTARY", characters: [resting()] }),
  };
};

/** @type {CharacterDialog} */
export const concedeDialog = (game, character) => ({
  title: `${nameOf(character)} concedes`,
  body: () => h("p", {}, "They leave the action, by their own choice."),
  confirm: "Concede",
  run: () => game.move("concede", { characterId: character.id }),
});
