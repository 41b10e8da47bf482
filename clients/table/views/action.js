/** @import { CalledRoll, Character } from "../../js/types/schema.js" */
/** @import { Game } from "../game.js" */
/** @import { Options } from "../options.js" */
/** @import { Child } from "../ui/dom.js" */
import { nameOf } from "../format.js";
import { button, command } from "../ui/buttons.js";
import { h } from "../ui/dom.js";
import { check, folded, text } from "../ui/fields.js";
import { badge } from "../ui/meters.js";
import { abilityFields, abilityOf, blankRoll, diceFields, diceOf } from "./ability.js";
import { blankBoost, pickBoost, timesPaid } from "./boost.js";
import { lastRollCard } from "./last-roll.js";
import { helpBadges, inForce, oddsOf, rollBadges, rollsTwice } from "./odds.js";
import { trackVisibility } from "./prompts.js";
import { blankTerms, stakesFields, stillHindering, takeRating, termsBadges, termsFields, termsOf } from "./terms.js";

/**
 * A character's action form or, if it cannot act, the reason and its last roll.
 * @param {Game} game
 * @param {Character} actor
 * @param {Options} options
 */
export function actionCard(game, actor, options) {
  const { calledRoll, actionUsed } = actor.play;
  const { own } = draftsOf(game, actor);
  const closed = options.closed("resolveAction");
  const lastRoll = lastRollCard(game, actor, options);
  if (!closed && (game.hasAction(actor) || calledRoll?.outOfTurn || own.outOfTurn)) {
    return actionForm(game, actor, options, lastRoll);
  }
  const acted = actionUsed && actor.id === game.session.scene.activeCharacterId && !actor.takenOut;
  const why = acted ? `${nameOf(actor)} has acted in this turn.` : (closed ?? `It is not ${nameOf(actor)}’s turn.`);
  const cutIn = () => Object.assign(own, { outOfTurn: true, refusesCall: true });
  return h(
    "div.card.stack.between",
    { key: "between", created: trackVisibility(game, actor) },
    calledRoll && callNotice(game, actor, calledRoll),
    h(
      "header",
      {},
      h("p.hint", {}, why),
      game.directing && !closed && button("Act out of turn", cutIn, { class: "quiet" }),
    ),
    lastRoll,
  );
}

/**
 * The drafts of an action. `attempt` resets with each action, and `own`, the user's own terms, also with each call or
 * attack.
 * @param {Game} game
 * @param {Character} actor
 */
function draftsOf(game, actor) {
  const attempt = () => ({ intention: "", ...blankRoll(), boost: blankBoost() });
  const terms = () => ({ ...blankTerms(), automatic: false, refusesCall: false });
  return {
    attempt: game.draft(`attempt ${actor.id}`, attempt, game.scopes.action(actor)),
    own: game.draft(`terms ${actor.id}`, terms, game.scopes.pendingRoll(actor)),
  };
}

/**
 * Picks the target of a character's action from outside its form, as a tabletop's token does.
 * @param {Game} game
 * @param {Character} actor
 * @param {string} targetId
 */
export function aimAt(game, actor, targetId) {
  const { own } = draftsOf(game, actor);
  own.targetId = targetId;
  takeRating(game, own);
}

/**
 * @param {Game} game
 * @param {Character} actor
 */
export function targetOf(game, actor) {
  return draftsOf(game, actor).own.targetId;
}

/**
 * The action form. The server previews the odds after each choice.
 * @param {Game} game
 * @param {Character} actor
 * @param {Options} options
 * @param {Child} lastRoll
 */
function actionForm(game, actor, options, lastRoll) {
  const { calledRoll, heldAction, waitingBoost, assists } = actor.play;
  const { attempt, own } = draftsOf(game, actor);
  const call = own.refusesCall && game.directing ? undefined : calledRoll;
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
  const picked = inTurn ? pickBoost(actor, attempt.boost, options, "invokeBoost") : undefined;
  const boost = picked?.boost && { characterId: actor.id, ...picked.boost };
  const how = automatic ? { automatic, ...terms } : { ...abilityOf(attempt), ...(call ? { called: true } : terms) };
  const action = { characterId: actor.id, held, ...how };
  const odds = oddsOf(game, actor, { action, boost });

  const invoke = () => game.move("invokeBoost", boost ?? {});
  const act = () => {
    const resolveAction = {
      ...action,
      intention: attempt.intention,
      dice: automatic ? undefined : diceOf(attempt, twoDice),
    };
    if (!boost) return game.move("resolveAction", resolveAction);
    return game.move("batch", { commands: [{ invokeBoost: boost }, { resolveAction }] });
  };
  const label = automatic ? "Just do it" : boost ? "Boost and roll" : "Roll";
  const buttonOptions = { class: "primary large", draft: attempt };
  const buttons = timesPaid(boost, "COST_RUNUP")
    ? command(game.sender, "Begin the runup", invoke, buttonOptions)
    : [
        command(game.sender, label, act, { ...buttonOptions, closed: odds.closed }),
        boost && command(game.sender, "Invoke the boost, and roll later", invoke, { class: "quiet" }),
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
      calledRoll &&
        callNotice(game, actor, calledRoll, game.directing && check("Roll on other terms instead", own, "refusesCall")),
      text("What do you try?", attempt, "intention", { placeholder: heldAction?.intention || actor.play.intention }),
      !automatic && abilities,
      !call && termsFields(game, actor, own),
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
      lastRoll,
    ),
  );
}

/**
 * @param {Game} game
 * @param {Character} actor
 * @param {CalledRoll} call
 * @param {Child} [more]
 */
function callNotice(game, { id, play }, call, more) {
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
    more,
  );
}
