// The panel beside Roll, for an action or a defence: the odds, and every choice in force.

/** @import { Input } from "../../js/src/transport.js" */
/** @import { CalledRoll, Character, PreviewActionRequest, PreviewActionResponse } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { RollDraft } from "./ability.js" */
import { isUneven, sidesOf } from "../data/format.js";
import { Query } from "../requests/query.js";
import { chart } from "../ui/chart.js";
import { h } from "../ui/dom.js";
import { explain } from "../ui/errors.js";
import { badge } from "../ui/meters.js";
import { abilityOf, diceOf } from "./ability.js";
import { timesPaid } from "./boost.js";
import { ratingOf } from "./terms.js";

/**
 * Previews a roll. The query's subject includes the state that the odds depend on, so stale odds are never shown.
 * @param {Game} game
 * @param {Character} actor
 * @param {Input<PreviewActionRequest>} request
 */
export function oddsOf(game, actor, request) {
  /** @type {Query<PreviewActionResponse>} */
  const query = game.memo(`preview ${actor.id}`, () => new Query());
  const targetIds = request.action?.called ? actor.play.calledRoll?.targetIds : request.action?.targetIds;
  const inputs = [actor.play, actor.skillSets, ratingOf(game, targetIds ?? []), game.session.houseRules];
  const afterRunup = timesPaid(request.boost, "COST_RUNUP") > 0;
  const preview = () => game.table.previewAction({ ...request, afterRunup });
  const answer = query.get([request, inputs], game.version, preview);
  const gritLeft = actor.grit - timesPaid(request.boost ?? request.defence?.boost, "COST_GRIT");
  return { chart: chart(answer, gritLeft > 0), closed: answer.refusal && explain(answer.refusal) };
}

/**
 * Whether the ability die is rolled twice. Hindrance cancels advantage, and is otherwise a disadvantage.
 * @param {Input<CalledRoll>} terms
 */
export function rollsTwice({ position, hinderingConditions = [] }) {
  return hinderingConditions.length > 0 ? position !== "POSITION_ADVANTAGE" : isUneven(position);
}

/**
 * @param {RollDraft} roll
 * @param {boolean} twoDice
 */
export function rollBadges(roll, twoDice) {
  const { ability, abilityDie } = abilityOf(roll);
  const dice = diceOf(roll, twoDice);
  const face = (/** @type {number} */ shown) => shown || "?";
  return [
    badge(abilityDie ? `Untrained, d${sidesOf(abilityDie)}` : (ability ?? "No ability"), "boon"),
    dice && badge(`By hand: ${dice.ability.map(face).join(" and ")} against ${face(dice.difficulty)}`, "turn"),
  ];
}

/**
 * @param {Game} game
 * @param {{ helperId: string, succeeded: boolean }[]} assists
 */
export function helpBadges(game, assists) {
  return assists.map(({ helperId, succeeded }) =>
    succeeded ? badge(`Helped by ${game.nameOf(helperId)}`, "boon") : badge(`${game.nameOf(helperId)} failed to help`),
  );
}

/** @param {...Child} badges */
export function inForce(...badges) {
  return h("p.badges.in-force", { role: "group", "aria-label": "In force" }, ...badges);
}
