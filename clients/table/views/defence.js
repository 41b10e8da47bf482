/** @import { Character, Defence } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Options } from "../game/options.js" */
import { choices, counted, nameOf, shiftsLabel } from "../data/format.js";
import { defenceIntention } from "../game/intentions.js";
import { command } from "../ui/buttons.js";
import { h } from "../ui/dom.js";
import { chips, folded, text } from "../ui/fields.js";
import { badge } from "../ui/meters.js";
import { abilityFields, abilityOf, blankRoll, diceFields, diceOf } from "./ability.js";
import { blankBoostDraft, pickBoost } from "./boost.js";
import { lastRollCard } from "./last-roll.js";
import { helpBadges, inForce, oddsOf, rollBadges, rollsTwice } from "./odds.js";
import { trackVisibility } from "./prompts.js";
import { stillHindering, termsBadges } from "./terms.js";

function blankDefence() {
  return { hinderingConditions: /** @type {string[]} */ ([]), ...blankRoll(), boost: blankBoostDraft() };
}

/**
 * The roll that answers an attack or a hazard. It takes the place of the action until it is made.
 * @param {Game} game
 * @param {Character} defender
 * @param {Defence} defence
 * @param {Options} options
 */
export function defenceCard(game, defender, defence, options) {
  const characterId = defender.id;
  const draft = game.draft(`defence ${characterId}`, blankDefence, game.scopes.roll(defender));
  const words = defenceIntention(game, defender);
  const hinderingConditions = stillHindering(defender, draft.hinderingConditions);
  const { attackerId, narration, difficulty, position, condition, shifts, effectBonus, assists } = defence;
  const terms = { difficulty, position, hinderingConditions, stakes: { onFailure: { condition } } };
  const twoDice = rollsTwice(terms);

  const abilities = abilityFields(game, defender, draft);
  const picked = pickBoost(defender, draft.boost, options, "defend");
  const more = [
    chips("Hindered by", draft, "hinderingConditions", choices.byName(defender.conditions)),
    diceFields(game, draft, twoDice),
  ];
  const request = { characterId, ...abilityOf(draft), hinderingConditions, boost: picked.boost };
  const odds = oddsOf(game, defender, { defence: request });
  const defend = () => game.move("defend", { ...request, ...words, dice: diceOf(draft, twoDice) });
  const withdraw = () => game.move("cancelCall", { characterId, defence: true });

  return h(
    "div.card.action.defence",
    { key: "defence", created: trackVisibility(game, defender) },
    h(
      "div.stack",
      {},
      h(
        "div.call.stack",
        {},
        h(
          "header",
          {},
          h("h3", {}, attackerId ? `${game.nameOf(attackerId)} attacks` : `${nameOf(defender)} is in danger`),
          game.directing && command(game.sender, "Withdraw", withdraw, { class: "quiet", name: "Withdraw the attack" }),
        ),
        h("p.story", {}, narration || "Roll to defend. A success avoids all harm."),
      ),
      text("How do you defend?", words, "intention"),
      abilities,
      picked.fields,
      more.some(Boolean) && folded("More", more),
    ),
    h(
      "div.stack.outcome",
      {},
      odds.chart,
      inForce(
        rollBadges(draft, twoDice),
        termsBadges(game, terms),
        shifts !== 0 && badge(shiftsLabel(shifts)),
        effectBonus > 0 && badge(`Harm is ${counted(effectBonus, "level")} worse`, "bane"),
        picked.labels?.map((benefit) => badge(benefit, "boon")),
        helpBadges(game, assists),
      ),
      command(game.sender, picked.boost ? "Boost and defend" : "Defend", defend, {
        class: "primary large",
        closed: picked.closed ?? odds.closed,
        draft,
      }),
      lastRollCard(game, defender, options),
    ),
  );
}
