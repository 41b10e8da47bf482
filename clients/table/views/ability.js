// What every kind of roll asks for: an ability, and perhaps dice that were rolled by hand.

/** @import { Character, Die } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
import { diceChoices, die } from "../ui/dice.js";
import { check, chips, number, row } from "../ui/fields.js";

/** @typedef {ReturnType<typeof blankRoll>} RollDraft */

const UNTRAINED = "";

export function blankRoll() {
  return {
    /** @type {string | undefined} */
    ability: undefined,
    bareDie: /** @type {Die} */ ("DIE_D4"),
    byHand: false,
    /** @type {{ ability: (number | undefined)[], difficulty?: number }} */
    dice: { ability: [] },
  };
}

/**
 * The names on the sheet, each once.
 * @param {Character} character
 */
export function abilitiesOf({ skillSets }) {
  const main = skillSets.flatMap((set) => [...set.specializations, set]);
  const listed = new Map(
    main.map(({ name, die: size }) => [name, { value: name, label: [die(size), name], class: "" }]),
  );
  for (const name of skillSets.flatMap((set) => set.signatureSkills)) {
    if (!listed.has(name)) listed.set(name, { value: name, label: [name], class: "minor" });
  }
  return [...listed.values()];
}

/**
 * A bare die is one of the choices, so that it and an ability are never both picked.
 * @param {Game} game
 * @param {Character} character
 * @param {RollDraft} draft
 */
export function abilityFields(game, character, draft) {
  const abilities = abilitiesOf(character);
  if (game.directing) abilities.push({ value: UNTRAINED, label: ["Untrained"], class: "minor" });
  if (!abilities.some(({ value }) => value === draft.ability)) draft.ability = abilities[0]?.value;
  return [
    chips("Ability", draft, "ability", abilities),
    draft.ability === UNTRAINED && chips("Bare die", draft, "bareDie", diceChoices()),
  ];
}

/** @param {RollDraft} draft */
export function abilityOf({ ability, bareDie }) {
  return ability === UNTRAINED ? { abilityDie: bareDie } : { ability };
}

/** @param {Game} game */
export function entersDice(game) {
  return game.directing || game.session.houseRules.playersEnterDice;
}

/**
 * @param {Game} game
 * @param {RollDraft} draft
 * @param {boolean} [twoDice] The ability die is rolled twice.
 */
export function diceFields(game, draft, twoDice) {
  const { dice } = draft;
  if (!entersDice(game)) draft.byHand = false;
  return (
    entersDice(game) && [
      check("Enter dice rolled by hand", draft, "byHand"),
      draft.byHand &&
        row(
          number("Ability face", dice.ability, "0"),
          twoDice && number("Second face", dice.ability, "1"),
          number("Difficulty face", dice, "difficulty"),
        ),
    ]
  );
}

/**
 * @param {RollDraft} draft
 * @param {boolean} [twoDice]
 */
export function diceOf({ byHand, dice: { ability, difficulty } }, twoDice) {
  const [first = 0, second = 0] = ability;
  return byHand ? { ability: twoDice ? [first, second] : [first], difficulty: difficulty ?? 0 } : undefined;
}
