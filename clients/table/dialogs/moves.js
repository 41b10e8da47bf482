// Dialogs for a character's moves other than its action and defence.

/** @import { Activity, Character, Die, Roll } from "../../js/types/schema.js" */
/** @import { Game } from "../game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
import { choices, isUneven, nameOf, sidesOf } from "../format.js";
import { diceChoices } from "../ui/dice.js";
import { h } from "../ui/dom.js";
import { chips, required, select, text } from "../ui/fields.js";
import { abilityFields, abilityOf, blankRoll, diceFields, diceOf } from "../views/ability.js";
import { ratingOf } from "../views/terms.js";

/** @typedef {(game: Game, character: Character) => Dialog} CharacterDialog */

/**
 * What a quick action and an assist share.
 * @param {Game} game
 * @param {Character} character
 */
function quickRoll(game, character) {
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
  return {
    title: `A quick action by ${nameOf(character)}`,
    body: fields,
    draft,
    confirm: "Roll",
    run: () => game.move("resolveQuickAction", command()),
  };
};

/**
 * Those who owe a defence that a character could help with.
 * @param {Game} game
 * @param {Character} helper
 */
export function defendersBeside({ defenders }, helper) {
  return defenders.filter(({ id, play }) => id !== helper.id && play.defence?.attackerId !== helper.id);
}

/** @type {CharacterDialog} */
export const assistDialog = (game, character) => {
  const { draft, fields, command } = quickRoll(game, character);
  const { characters, scene } = game.session;
  const acting = characters
    .filter(({ id, takenOut }) => id !== character.id && !takenOut)
    .filter(({ id, play }) => scene.freePlay || id === scene.activeCharacterId || play.heldAction)
    .sort((a, b) => Number(b.kind === character.kind) - Number(a.kind === character.kind));
  const causes = [
    ...defendersBeside(game, character).map((actor) => ({
      actor,
      owed: actor.play.defence,
      label: `${nameOf(actor)}, defending`,
    })),
    ...acting.map((actor) => ({ actor, owed: undefined, label: nameOf(actor) })),
  ];
  const whom = { cause: "0" };
  const cause = () => causes.at(Number(whom.cause));
  // The difficulty defaults to that of the roll being helped, if the director has set one.
  const sides = () => {
    const { owed, actor } = cause() ?? {};
    const call = actor?.play.calledRoll;
    return sidesOf((owed ?? call)?.difficulty ?? "") || ratingOf(game, call?.targetIds ?? []);
  };
  const binding = () => !game.directing && (cause()?.owed || game.session.houseRules.directorSetsTerms);
  const match = () => (draft.difficulty = /** @type {Die} */ (`DIE_D${sides() || 6}`));
  match();
  const offered = causes.map(({ label }, index) => ({ value: String(index), label }));
  return {
    title: `${nameOf(character)} helps`,
    body: () => [select("Help whom", whom, "cause", offered, match), fields(binding() ? sides() : 0)],
    draft,
    confirm: "Roll to help",
    run: () => game.move("assistAction", { ...command(), actorId: cause()?.actor.id, defence: Boolean(cause()?.owed) }),
  };
};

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
  return {
    title: `${nameOf(character)} rolls again`,
    body: () => diceFields(game, draft, twoDice),
    draft,
    confirm: "Reroll",
    run: () => game.move("rerollAction", { characterId: character.id, dice: diceOf(draft, twoDice) }),
  };
}

/** @type {CharacterDialog} */
export const holdDialog = (game, character) => {
  const draft = { characterId: character.id, trigger: "", intention: "" };
  return {
    title: `${nameOf(character)} holds`,
    body: () => [text("Wait until", draft, "trigger", required), text("And then", draft, "intention")],
    draft,
    confirm: "Hold",
    run: () => game.move("holdAction", draft),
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
    return { value: activity, label, note: activitiesUsed.includes(activity) ? "Used in this turn" : "" };
  });
  const { value } = activities.find(({ note }) => !note) ?? activities[0];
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
export const soakDialog = (game, character) => {
  const draft = { characterId: character.id, condition: "" };
  const conditions = [{ value: "", label: "The latest harm" }, ...choices.byName(character.conditions)];
  return {
    title: `${nameOf(character)} soaks harm`,
    body: () => chips("Lessen", draft, "condition", conditions),
    confirm: "Soak",
    run: () => game.move("soakHarm", draft),
  };
};

/** @type {CharacterDialog} */
export const concedeDialog = (game, character) => ({
  title: `${nameOf(character)} concedes`,
  body: () => h("p", {}, "They leave the action, by their own choice."),
  confirm: "Concede",
  run: () => game.move("concede", { characterId: character.id }),
});
