/** @import { Input } from "../../js/src/transport.js" */
/** @import { Boost, Character, Command, Cost, InvokeBoost } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Options } from "../game/options.js" */
import { BENEFIT_KINDS, choices, cooldownOf } from "../data/format.js";
import { h } from "../ui/dom.js";
import { check, chips, select, text } from "../ui/fields.js";

/** @typedef {ReturnType<typeof blankBoostDraft>} BoostDraft */

export function blankBoostDraft() {
  return {
    name: "",
    conditionMet: false,
    /** One name for a boost with a condition, and a list for one with costs. @type {string | string[]} */
    benefits: [],
    /** @type {Map<string, { cost: Cost, drawback: string }>} */
    prices: new Map(),
  };
}

/**
 * What each cost comes to.
 * @param {Boost} boost
 * @returns {Record<string, string>}
 */
function costsOf(boost) {
  return {
    COST_STRESS: "2 stress",
    COST_DRAWBACK: "1 stress and a mild condition",
    COST_GRIT: "1 grit",
    COST_RESOURCE: `1 ${boost.resource}`,
    COST_DIFFICULTY: "1 shift against",
    COST_COOLDOWN: `Cooldown for ${cooldownOf(boost)}`,
    COST_RUNUP: "1 turn of runup",
  };
}

/**
 * Returns the boost picker's `fields`, the chosen `boost` as a request, its `labels`, and why it is `closed`, if it
 * cannot be bought as picked. A boost that has become unavailable is deselected.
 * @param {Character} character
 * @param {BoostDraft} draft
 * @param {Options} options
 * @param {"action" | "defend" | "attack" | "hold"} use
 */
export function pickBoost(character, draft, options, use) {
  const verb = use === "defend" ? use : "invokeBoost";
  const offered = choices
    .byName(character.boosts)
    .map((each) => ({ ...each, closed: options.closed(verb, each.value) }));
  const named = () => character.boosts.find(({ name }) => name === draft.name && !options.closed(verb, name));
  const begin = () => {
    const first = named()?.benefits[0].name ?? "";
    Object.assign(draft, blankBoostDraft(), { name: draft.name, benefits: named()?.condition ? first : [first] });
  };
  const boost = named();
  if (!boost) draft.name = "";
  const picker =
    offered.some(({ closed }) => !closed) &&
    chips("Boost", draft, "name", [{ value: "", label: "None" }, ...offered], begin);
  if (!boost) return { fields: [picker] };

  const benefits = boost.benefits.map(({ name }) => name).filter((name) => [draft.benefits].flat().includes(name));
  const costs = costChoices(boost, options, verb).flatMap((cost) => {
    if (use === "action" || cost.value !== "COST_RUNUP") return cost;
    // A runup takes the place of an attack or a hold. It is listed only if it was picked before the dialog opened.
    const isPicked = benefits.some((benefit) => draft.prices.get(benefit)?.cost === cost.value);
    return isPicked ? { ...cost, closed: `A runup leaves no action to ${use} with. Pick another cost.` } : [];
  });
  const cheapest = /** @type {Cost} */ (costs.find(({ closed }) => !closed)?.value);
  const bill = benefits.map((benefit) => {
    const price = draft.prices.get(benefit) ?? { cost: cheapest, drawback: "" };
    draft.prices.set(benefit, price);
    return { benefit, price };
  });

  const details = h(
    "div.inset.stack",
    { key: boost.name },
    chips("Benefits", draft, "benefits", benefitChoices(boost)),
    boost.condition
      ? check(`It applies: ${boost.condition}`, draft, "conditionMet")
      : bill.map(({ benefit, price }) =>
          h(
            "div.row",
            { key: benefit },
            select(`Cost of ${benefit}`, price, "cost", costs),
            price.cost === "COST_DRAWBACK" &&
              text(`Drawback of ${benefit}`, price, "drawback", { placeholder: "Drawback" }),
          ),
        ),
  );
  const fields = [picker, details];
  if (benefits.length === 0) return { fields, closed: "Pick a benefit of the boost, or no boost." };

  const chosen = bill.map(({ benefit, price: { cost, drawback } }) =>
    boost.condition ? { benefit } : { benefit, cost, drawback: cost === "COST_DRAWBACK" ? drawback.trim() : "" },
  );
  const unpayable = costs.find(({ value, closed }) => closed && chosen.some(({ cost }) => cost === value));
  const unmet = boost.condition && !draft.conditionMet ? "Tick that the boost applies, or pick no boost." : undefined;
  return {
    fields,
    closed: unmet ?? unpayable?.closed,
    boost: { boost: boost.name, conditionMet: Boolean(boost.condition) && draft.conditionMet, benefits: chosen },
    labels: chosen.map(({ benefit, cost }) => (cost ? `${benefit}: ${costsOf(boost)[cost]}` : benefit)),
  };
}

/**
 * @param {Boost} boost
 * @param {Options} options
 * @param {string} verb
 */
function costChoices(boost, options, verb) {
  return choices
    .labelled(costsOf(boost))
    .filter(({ value }) => options.reason(verb, boost.name, value) !== "COST_NOT_ALLOWED")
    .map((cost) => ({ ...cost, closed: options.closed(verb, boost.name, cost.value) }));
}

/**
 * Makes a move, and pays for any boost in the same change, so that a refusal of either costs nothing.
 * @template {"resolveAction" | "attack" | "holdAction"} Verb
 * @param {Game} game
 * @param {Verb} verb
 * @param {NonNullable<Input<Command>[Verb]>} body
 * @param {Input<InvokeBoost>} [boost]
 */
export function moveWithBoost(game, verb, body, boost) {
  if (!boost) return game.move(verb, /** @type {any} */ (body));
  return game.move("batch", {
    commands: [{ invokeBoost: { ...boost, characterId: body.characterId } }, { [verb]: body }],
  });
}

/**
 * How many of a boost's benefits are paid for in one way.
 * @param {{ benefits?: { cost?: Cost }[] } | undefined} boost
 * @param {Cost} way
 */
export function timesPaid(boost, way) {
  return boost?.benefits?.filter(({ cost }) => cost === way).length ?? 0;
}

/** @param {Boost} boost */
function benefitChoices(boost) {
  return boost.benefits.map(({ name, kind }) => ({ value: name, label: name, note: BENEFIT_KINDS[kind] }));
}
