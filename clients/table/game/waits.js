// What a character can do now, and what the game waits on it for. This follows rule R in docs/rules.md.

/** @import { CalledRoll, Character } from "../../js/types/schema.js" */
/** @import { Game } from "./game.js" */
import { standingOf } from "../data/mobs.js";

/** @param {Character} character */
export function inRunup({ play }) {
  return Boolean(play.waitingBoost?.runupTurns);
}

/**
 * Whether a character has an action of its own to make now, as opposed to a roll out of turn.
 * @param {Game} game
 * @param {Character} character
 */
export function hasAction({ session }, character) {
  const { id, play, takenOut } = character;
  const { freePlay, activeCharacterId } = session.scene;
  if (takenOut || inRunup(character)) return false;
  return freePlay || Boolean(play.heldAction) || (id === activeCharacterId && !play.actionUsed);
}

/**
 * How many targets a roll may have (B10 and Q2 in docs/rules.md).
 * @param {Character} actor
 * @param {boolean} outOfTurn
 * @param {boolean} [ifBoosted] Counts the boosts that it has yet to invoke.
 */
export function maxTargets(actor, outOfTurn, ifBoosted = false) {
  const { play, boosts } = actor;
  if (outOfTurn) return 1;
  const mayBend = ifBoosted && boosts.some(({ benefits }) => benefits.some(isNarrative));
  return mayBend || play.waitingBoost?.narrativeBenefits.length ? Infinity : Math.max(1, standingOf(actor));
}

/**
 * Whether a call's targets are still there, and no more than the character may have.
 * @param {Game} game
 * @param {Character} actor
 * @param {CalledRoll} call
 * @param {boolean} [ifBoosted]
 */
export function targetsAreValid(game, actor, { targetIds, outOfTurn }, ifBoosted) {
  const inTheWay = (/** @type {string} */ id) =>
    game.character(id) || game.session.scene.obstacles.some((each) => each.id === id && !each.overcome);
  return targetIds.every(inTheWay) && targetIds.length <= maxTargets(actor, outOfTurn, ifBoosted);
}

/**
 * What the game needs from a character that it can give now, the most pressing first.
 * @param {Game} game
 * @param {Character} character
 */
export function waitOn(game, character) {
  const { calledRoll: call, defence, actionUsed } = character.play;
  const { scene, houseRules } = game.session;
  if (defence) return "defence";
  if (character.takenOut) return undefined;
  if (call && (call.outOfTurn || hasAction(game, character)) && targetsAreValid(game, character, call)) return "call";
  if (character.id !== scene.activeCharacterId) return undefined;
  const mustEnd = houseRules.playersEndTurns && game.defenders.length === 0;
  return mustEnd || (!actionUsed && !inRunup(character)) ? "turn" : undefined;
}

/**
 * Identifies a wait. A turn, call or defence that takes another's place has a new key.
 * @param {Game} game
 * @param {Character} character
 */
export function waitKey(game, character) {
  const wait = game.waitsOn(character);
  return String([wait, wait === "turn" ? game.scopes.turn : game.scopes.began.call.get(character.id)]);
}

/**
 * Asks for what the game waits on.
 * @param {"defence" | "call" | "turn"} wait
 * @param {Character} character
 * @param {string} name The character's, as it is to be shown.
 */
export function waitText(wait, character, name) {
  if (wait === "defence") return `${name} must defend.`;
  if (wait === "call") return `${name} is called on to roll.`;
  return character.play.actionUsed || inRunup(character) ? `End your turn, ${name}.` : `Your turn, ${name}.`;
}

/** @param {{ kind: string }} benefit */
function isNarrative({ kind }) {
  return kind === "BENEFIT_KIND_NARRATIVE";
}
