// What the user has typed and picked in a character's action form.

/** @import { Character } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
import { actionIntention } from "../game/intentions.js";
import { blankRoll } from "./ability.js";
import { blankBoostDraft } from "./boost.js";
import { blankTerms, takeRating } from "./terms.js";

/**
 * The drafts of an action. `words` lasts until the character acts, `attempt` also ends with the turn, and `own`, the
 * user's own terms, also with each call or attack.
 * @param {Game} game
 * @param {Character} actor
 */
export function draftsOf(game, actor) {
  const { scopes } = game;
  const attempt = () => ({ ...blankRoll(), boost: blankBoostDraft() });
  const terms = () => ({ ...blankTerms(), automatic: false });
  return {
    words: actionIntention(game, actor),
    attempt: game.draft(`attempt ${actor.id}`, attempt, scopes.action(actor)),
    own: game.draft(`terms ${actor.id}`, terms, scopes.pendingRoll(actor)),
  };
}

/**
 * A copy of what is picked in a character's action form, for a dialog that spends the action in another way.
 * @param {Game} game
 * @param {Character} actor
 */
export function copyOfDraft(game, actor) {
  const { words, attempt } = draftsOf(game, actor);
  return structuredClone({ ...words, ...attempt });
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
