/** @import { CalledRoll, Character } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Options } from "../game/options.js" */
import { nameOf } from "../data/format.js";
import { inRunup, targetsAreValid } from "../game/waits.js";
import { button, command } from "../ui/buttons.js";
import { h } from "../ui/dom.js";
import { check, folded, text } from "../ui/fields.js";
import { badge } from "../ui/meters.js";
import { abilityFields, abilityOf, diceFields, diceOf } from "./ability.js";
import { draftsOf } from "./action-draft.js";
import { moveWithBoost, pickBoost, timesPaid } from "./boost.js";
import { lastRollCard } from "./last-roll.js";
import { helpBadges, inForce, oddsOf, rollBadges, rollsTwice } from "./odds.js";
import { trackVisibility } from "./prompts.js";
import { stakesFields, stillHindering, targetField, termsBadges, termsFields, termsOf } from "./terms.js";

/**
 * A character's action form or, if it cannot act, the reason and its last roll.
 * @param {Game} game
 * @param {Character} actor
 * @param {Options} options
 */
export function actionCard(game, actor, options) {
  const { own } = draftsOf(game, actor);
  const call = callToAnswer(game, actor);
  const hasAction = game.hasAction(actor);
  const mayRoll = call
    ? hasAction || (call.outOfTurn && !actor.takenOut)
    : (hasAction || own.outOfTurn) && !options.closed("resolveAction");
  return mayRoll ? actionForm(game, actor, options, call) : waitingCard(game, actor, options);
}

/**
 * The call that sets the terms of a character's roll. There is none if it can no longer be answered, or if the director
 * has chosen to roll out of turn while it waits.
 * @param {Game} game
 * @param {Character} actor
 */
function callToAnswer(game, actor) {
  const { calledRoll } = actor.play;
  const stands = calledRoll && targetsAreValid(game, actor, calledRoll, true);
  return stands && !draftsOf(game, actor).own.outOfTurn ? calledRoll : undefined;
}

/**
 * Says why a character cannot roll. One who only waits for the director's call can boost meanwhile.
 * @param {Game} game
 * @param {Character} actor
 * @param {Options} options
 */
function waitingCard(game, actor, options) {
  const { calledRoll, heldAction } = actor.play;
  const { attempt, own } = draftsOf(game, actor);
  const mayCutIn = game.directing && !options.closed("resolveAction");
  const other = !game.directing && actor.takenOut && game.mine.find(({ takenOut }) => !takenOut);
  const picked = game.hasAction(actor) && !heldAction ? pickBoost(actor, attempt.boost, options, "action") : undefined;
  return h(
    "div.card.stack.between",
    { key: "between", created: trackVisibility(game, actor) },
    calledRoll && callNotice(game, actor, calledRoll),
    h(
      "header",
      {},
      h("p.hint", {}, whyNoRoll(game, actor, options)),
      mayCutIn && button("Act out of turn", () => (own.outOfTurn = true), { class: "quiet" }),
      other && button(`Play ${nameOf(other)}`, () => game.select(other.id)),
    ),
    picked?.fields,
    picked?.boost && invokeButton(game, actor, picked, "primary"),
    lastRollCard(game, actor, options),
  );
}

/**
 * @param {Game} game
 * @param {Character} actor
 * @param {Options} options
 */
function whyNoRoll(game, actor, options) {
  const name = nameOf(actor);
  if (actor.takenOut || game.hasAction(actor)) return options.closed("resolveAction");
  if (inRunup(actor)) return `${name} is in a runup, and cannot act until the boost is ready.`;
  const active = actor.id === game.session.scene.activeCharacterId;
  return active ? `${name} has acted in this turn.` : `It is not ${name}’s turn.`;
}

/**
 * Pays for the picked boost with no roll.
 * @param {Game} game
 * @param {Character} actor
 * @param {ReturnType<typeof pickBoost>} picked
 * @param {string} kind
 */
function invokeButton(game, actor, { boost, closed }, kind) {
  const label = timesPaid(boost, "COST_RUNUP") ? "Begin the runup" : "Invoke the boost, and roll later";
  const invoke = () => game.move("invokeBoost", { characterId: actor.id, ...boost });
  return command(game.sender, label, invoke, { class: kind, closed });
}

/**
 * The action form. The server previews the odds after each choice.
 * @param {Game} game
 * @param {Character} actor
 * @param {Options} options
 * @param {CalledRoll} [call]
 */
function actionForm(game, actor, options, call) {
  const { calledRoll, heldAction, waitingBoost, assists } = actor.play;
  const { words, attempt, own } = draftsOf(game, actor);
  const automatic = own.automatic && !call;
  const stated = termsOf(game, actor, own);
  const terms = call
    ? { ...call, hinderingConditions: stillHindering(actor, call.hinderingConditions) }
    : automatic
      ? { targetIds: stated.targetIds, outOfTurn: stated.outOfTurn }
      : stated;
  const twoDice = rollsTwice(terms);

  // A held action, boost or assist does not apply to a roll out of turn.
  const inTurn = !terms.outOfTurn;
  const held = inTurn && Boolean(heldAction);
  const abilities = abilityFields(game, actor, attempt);
  const byHand = !automatic && diceFields(game, attempt, twoDice);
  const picked = inTurn ? pickBoost(actor, attempt.boost, options, "action") : undefined;
  const boost = picked?.boost && { characterId: actor.id, ...picked.boost };
  const how = automatic ? { automatic, ...terms } : { ...abilityOf(attempt), ...(call ? { called: true } : terms) };
  const action = { characterId: actor.id, held, ...how };
  const odds = oddsOf(game, actor, { action, boost });

  const act = () => {
    const dice = automatic ? undefined : diceOf(attempt, twoDice);
    return moveWithBoost(game, "resolveAction", { ...action, ...words, dice }, boost);
  };
  const label = automatic ? "Just do it" : boost ? "Boost and roll" : "Roll";
  const rollOptions = { class: "primary large", draft: attempt, closed: picked?.closed ?? odds.closed };
  const buttons =
    picked && timesPaid(boost, "COST_RUNUP")
      ? [
          h("p.hint", {}, "These are the odds once the boost is ready."),
          invokeButton(game, actor, picked, "primary large"),
        ]
      : [
          command(game.sender, label, act, rollOptions),
          picked?.boost && !picked.closed && invokeButton(game, actor, picked, "quiet"),
        ];
  const more = [
    !call && !automatic && stakesFields(game, actor, own),
    !call && game.directing && check("No risk, so no roll", own, "automatic"),
    byHand,
  ];

  return h(
    "div.card.action",
    { key: JSON.stringify(game.scopes.turn), created: trackVisibility(game, actor) },
    h(
      "div.stack",
      {},
      calledRoll && callNotice(game, actor, calledRoll),
      text("What do you try?", words, "intention", { placeholder: heldAction?.intention || actor.play.intention }),
      !automatic && abilities,
      !call && (automatic ? [targetField(game, actor, own)] : termsFields(game, actor, own)),
      picked?.fields,
      more.some(Boolean) && folded(call ? "More" : "Stakes and more", more),
    ),
    h(
      "div.stack.outcome",
      {},
      odds.chart,
      inForce(
        automatic ? badge("No roll", "boon") : rollBadges(attempt, twoDice),
        termsBadges(game, terms),
        calledRoll && !call && badge("Not the called roll, which stays open", "turn"),
        held && badge("Held action", "turn"),
        picked?.labels?.map((benefit) => badge(benefit, "boon")),
        inTurn && waitingBoost?.benefits.map((benefit) => badge(benefit, "boon")),
        inTurn && helpBadges(game, assists),
      ),
      buttons,
      lastRollCard(game, actor, options),
    ),
  );
}

/**
 * @param {Game} game
 * @param {Character} actor
 * @param {CalledRoll} call
 */
function callNotice(game, actor, call) {
  const { id, play } = actor;
  const later = call.waitsForTurn && game.session.scene.activeCharacterId !== id && !play.heldAction;
  const withdraw = () => game.move("cancelCall", { characterId: id });
  return h(
    "div.call.stack",
    { role: "group", "aria-label": "The call" },
    h(
      "header",
      {},
      h("h3", {}, later ? "A roll is called for the coming turn" : "The director calls for a roll"),
      game.directing && command(game.sender, "Withdraw", withdraw, { class: "quiet", name: "Withdraw the call" }),
    ),
    call.narration && h("p.story", {}, call.narration),
    h("p.badges", {}, termsBadges(game, call)),
    !targetsAreValid(game, actor, call, true) && h("p", {}, "Its targets are out of reach, so it cannot be answered."),
  );
}
