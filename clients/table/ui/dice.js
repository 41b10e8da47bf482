/** @import { Die, Roll } from "../../js/types/schema.js" */
import { DICE, sidesOf, verdict } from "../data/format.js";
import { h } from "./dom.js";

/**
 * Each die's outline, its inner edges, and the height of its number, on a square of 40.
 * @type {Record<number, [string, string, number]>}
 */
const SHAPES = {
  4: ["M20 3 38.5 36h-37z", "", 25.5],
  6: [
    "M9 4.5h22a4.5 4.5 0 0 1 4.5 4.5v22a4.5 4.5 0 0 1-4.5 4.5H9a4.5 4.5 0 0 1-4.5-4.5V9A4.5 4.5 0 0 1 9 4.5z",
    "",
    20.5,
  ],
  8: ["M20 1.5 36.5 11v18L20 38.5 3.5 29V11z", "M20 1.5 36.5 29h-33z", 20.5],
  10: [
    "M20 1.5 38.5 18v7L20 38.5 1.5 25v-7z",
    "M20 1.5 32 24.5 20 32 8 24.5zM1.5 25 8 24.5M38.5 25 32 24.5M20 32v6.5",
    21,
  ],
  12: [
    "M20 1.5l10.9 3.5 6.7 9.3v11.4L30.9 35 20 38.5 9.1 35l-6.7-9.3V14.3L9.1 5z",
    "M20 6.5l12.8 9.3-4.9 15.1H12.1L7.2 15.8zM20 1.5v5M37.6 14.3l-4.8 1.5M30.9 35l-3-4.1M9.1 35l3-4.1M2.4 14.3l4.8 1.5",
    20.5,
  ],
};

/**
 * Draws a die showing a face or, with none, its size.
 * @param {Die} size
 * @param {{ face?: number, class?: string }} [options]
 */
export function die(size, { face, class: kind } = {}) {
  const sides = sidesOf(size);
  if (!SHAPES[sides]) return undefined;
  const [outline, edges, y] = SHAPES[sides];
  const label = face ? `${face} on a d${sides}` : `d${sides}`;
  return h(
    "svg.die",
    { class: [kind, face && "rolled"], viewBox: "0 0 40 40", role: "img", "aria-label": label },
    h("path.outline", { d: outline }),
    edges && h("path.edges", { d: edges }),
    h("text", { x: 20, y }, face ?? sides),
  );
}

/**
 * The dice, as choices.
 * @param {number} [least] The sides of the smallest.
 */
export function diceChoices(least = 0) {
  return DICE.filter((size) => sidesOf(size) >= least).map((value) => ({ value, label: die(value), class: "bare" }));
}

/**
 * The dice of a roll, and what came of them.
 * @param {Roll} roll
 */
export function rolled(roll) {
  if (roll.abilityRolls.length === 0) return undefined;
  const kept = roll.abilityRolls.indexOf(roll.margin + roll.difficultyRoll);
  return h(
    "div.roll",
    { class: roll.outcome === "OUTCOME_SUCCESS" ? "boon" : "bane" },
    roll.abilityRolls.map((face, index) => die(roll.abilityDie, { face, class: index === kept ? "" : "dropped" })),
    h("span.versus", {}, "vs"),
    die(roll.difficultyDie, { face: roll.difficultyRoll, class: "against" }),
    h("strong.verdict", {}, verdict(roll), roll.entered && h("small", {}, " entered by hand")),
  );
}
