/** @import { Odds, PreviewActionResponse } from "../../js/types/schema.js" */
/** @import { QueryResult } from "../requests/query.js" */
import { enumLabel, isUneven, percent, shiftsLabel, verdict } from "../data/format.js";
import { die } from "./dice.js";
import { h } from "./dom.js";

const LEVELS = ["Critical", "Complete", "Marginal", "Marginal", "Complete", "Critical"];

/**
 * The six bands of a previewed action. With no odds it keeps its size, so that nothing below it jumps.
 * @param {QueryResult<PreviewActionResponse>} answer
 * @param {boolean} mayReroll
 */
export function chart(answer, mayReroll) {
  const preview = answer.value;
  const bands = preview?.odds?.bands ?? [];
  const tallest = Math.max(0.4, ...bands.map((band) => band.probability));
  const column = (/** @type {string} */ level, /** @type {number} */ index) => {
    const band = bands[index];
    return h(
      "li",
      { class: [index < 3 ? "bane" : "boon", level.toLowerCase()] },
      h("span.unseen", {}, band && `${verdict(band)}: `),
      h("span.share", {}, band ? percent(band.probability) : "–"),
      h("span.column", { style: { "--height": (band?.probability ?? 0) / tallest } }),
      h("span.level", { "aria-hidden": true }, level),
    );
  };
  return h(
    "figure.chart",
    { "aria-label": "Odds" },
    h(
      "div.pool",
      { "aria-live": "polite", "aria-atomic": true },
      preview?.odds ? pool(preview, preview.odds, mayReroll) : h("span.hint", {}, whyNoOdds(answer)),
    ),
    h("ol.bands", { "aria-hidden": bands.length === 0 }, LEVELS.map(column)),
    h("div.sides", { "aria-hidden": true }, h("span.bane", {}, "Failure · bane"), h("span.boon", {}, "Success · boon")),
  );
}

/** @param {QueryResult<PreviewActionResponse>} answer */
function whyNoOdds({ value, refusal, failed }) {
  if (value) return "It succeeds with no roll.";
  if (refusal) return "The odds show here while the roll is open.";
  return failed ? "The odds did not arrive. You can still roll." : "Working out the odds…";
}

/**
 * @param {PreviewActionResponse} preview
 * @param {Odds} odds
 * @param {boolean} mayReroll
 */
function pool(preview, odds, mayReroll) {
  const { position, shifts, shiftsLost } = preview;
  const uneven = isUneven(position);
  const notes = [
    uneven && enumLabel(position),
    shifts !== 0 && shiftsLabel(shifts),
    shiftsLost > 0 && `${shiftsLost} lost`,
  ];
  return [
    die(preview.abilityDie),
    uneven && die(preview.abilityDie),
    h("span.versus", {}, "vs"),
    die(preview.difficultyDie, { class: "against" }),
    h("span.hint", {}, notes.filter(Boolean).join(", ")),
    h(
      "p.chance",
      {},
      h("strong", {}, percent(odds.successProbability)),
      " to succeed ",
      mayReroll && h("small", {}, `${percent(preview.successWithReroll)} with a reroll`),
    ),
  ];
}
