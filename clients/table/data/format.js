// Formats the server's values for display, and tells the kinds of character apart.

/** @import { Boost, Die, Effect, Outcome } from "../../js/types/schema.js" */

const collator = new Intl.Collator(undefined, { numeric: true });
const listFormat = new Intl.ListFormat("en-GB");

/** @type {Die[]} */
export const DICE = ["DIE_D4", "DIE_D6", "DIE_D8", "DIE_D10", "DIE_D12"];

export const POSITIONS = ["POSITION_DISADVANTAGE", "POSITION_NEUTRAL", "POSITION_ADVANTAGE"];

/** @type {Record<string, string>} */
export const KINDS = {
  CHARACTER_KIND_PLAYER: "Player character",
  CHARACTER_KIND_COMPLEX: "Complex adversary",
  CHARACTER_KIND_COMMON: "Common adversary",
};

/** @type {Record<string, string>} */
export const BENEFIT_KINDS = {
  BENEFIT_KIND_SHIFT_ODDS: "Shifts the odds",
  BENEFIT_KIND_RAISE_EFFECT: "Raises the effect",
  BENEFIT_KIND_NARRATIVE: "Bends a rule",
};

/**
 * Labels an enum value by its last word, which also works for values that a later release adds.
 * @param {string} value
 */
export function enumLabel(value) {
  return capitalized(value.slice(value.lastIndexOf("_") + 1).toLowerCase());
}

/** @param {string} die */
export function sidesOf(die) {
  return Number(die.replace("DIE_D", "")) || 0;
}

/** @param {{ outcome: Outcome, effect: Effect }} roll */
export function verdict({ outcome, effect }) {
  return effect === "EFFECT_UNSPECIFIED"
    ? enumLabel(outcome)
    : `${enumLabel(effect)} ${enumLabel(outcome).toLowerCase()}`;
}

/**
 * Formats a probability. It gives 0% or 100% only if that is exact.
 * @param {number} probability
 */
export function percent(probability) {
  const rounded = Math.round(probability * 100);
  if (rounded === 0 && probability > 0) return "<1%";
  return rounded === 100 && probability < 1 ? ">99%" : `${rounded}%`;
}

/** @param {{ name: string }} thing A character, an obstacle, a counter or a game. */
export function nameOf(thing) {
  const noun =
    "kind" in thing ? "character" : "size" in thing ? "counter" : "difficulty" in thing ? "obstacle" : "game";
  return thing.name.trim() || `Unnamed ${noun}`;
}

/**
 * Compares names as the reader's language does, with numbers in order: Goblin 2 comes before Goblin 10.
 * @param {{ name: string }} a
 * @param {{ name: string }} b
 */
export function byName(a, b) {
  return collator.compare(nameOf(a), nameOf(b));
}

/**
 * Joins words as "a, b and c".
 * @param {string[]} words
 */
export function listed(words) {
  return listFormat.format(words);
}

/** @param {string} words */
export function capitalized(words) {
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/**
 * Turns `maxStress` into "maximum stress".
 * @param {string} field
 */
export function unCamel(field) {
  return field.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(/^max /, "maximum ");
}

/**
 * Names a field for the user, who sees things and not their ids: `targetIds` is "targets".
 * @param {string} field
 */
export function fieldLabel(field) {
  return unCamel(field.replace(/Id(s?)$/, "$1"));
}

/** @param {number} shifts Net, for whoever rolls. */
export function shiftsLabel(shifts) {
  return `${counted(Math.abs(shifts), "shift")} ${shifts > 0 ? "in favour" : "against"}`;
}

/** @param {Boost} boost */
export function cooldownOf({ cooldownRounds }) {
  return cooldownRounds ? counted(cooldownRounds, "round") : "the scene";
}

/** @param {{ kind: string, ally: boolean, members: number }} character */
export function kindLabel({ kind, ally, members }) {
  if (members > 0) return ally ? "Allied mob" : "Mob";
  return ally ? `${enumLabel(kind)} ally` : KINDS[kind];
}

/** @param {{ kind: string }} character */
export function isHero({ kind }) {
  return kind === "CHARACTER_KIND_PLAYER";
}

/**
 * Whether a character is on the players' side: a player character or an ally, hidden or not.
 * @param {{ kind: string, ally: boolean }} character
 */
export function isFriendly(character) {
  return isHero(character) || character.ally;
}

/**
 * Whether a player's seat that holds the character plays it. A hidden ally is the director's to play.
 * @param {{ kind: string, ally: boolean, hidden: boolean }} character
 */
export function isPlayable(character) {
  return isFriendly(character) && !character.hidden;
}

/** @param {{ kind: string }} character */
export function isCommon({ kind }) {
  return kind === "CHARACTER_KIND_COMMON";
}

/** @param {string | undefined} position */
export function isUneven(position) {
  return position === "POSITION_ADVANTAGE" || position === "POSITION_DISADVANTAGE";
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export const choices = {
  /** @param {{ id: string, name: string, hidden?: boolean }[]} things */
  byId: (things) =>
    things.map((thing) => ({ value: thing.id, label: nameOf(thing) + (thing.hidden ? " (hidden)" : "") })),
  /** @param {{ name: string }[]} things */
  byName: (things) => things.map(({ name }) => ({ value: name, label: name })),
  /** @param {string[]} texts */
  of: (texts) => texts.map((value) => ({ value, label: value })),
  /** @param {Record<string, string>} labels */
  labelled: (labels) => Object.entries(labels).map(([value, label]) => ({ value, label })),
  /** @param {string[]} values */
  enums: (values) => values.map((value) => ({ value, label: enumLabel(value) })),
  /** @param {string[]} dice */
  dice: (dice) => dice.map((value) => ({ value, label: `d${sidesOf(value)}` })),
  ratings: () => [{ value: "DIE_UNSPECIFIED", label: "Unrated" }, ...choices.dice(DICE)],
};
