/** @import { Character, Die } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { CharacterDialog } from "./moves.js" */
import { isFriendly, nameOf, sidesOf } from "../data/format.js";
import { guardedMove } from "../game/stale.js";
import { h } from "../ui/dom.js";
import { select } from "../ui/fields.js";
import { ratingOf } from "../views/terms.js";
import { quickRoll } from "./moves.js";

/**
 * The defences and actions that a character could help with now (F2, J5), the likeliest first. Each is also a choice
 * for a `select`. `sides` is the roll's difficulty, if the director has set one.
 * @param {Game} game
 * @param {Character} helper
 */
export function rollsToHelp(game, helper) {
  const { characters, houseRules } = game.session;
  const needsCall = !game.directing && houseRules.directorSetsTerms;
  const hasRoom = (/** @type {{ helperId: string }[]} */ assists) =>
    assists.length < (houseRules.maxHelpers || 1) && assists.every(({ helperId }) => helperId !== helper.id);
  const isRival = (/** @type {Character} */ other) => Number(isFriendly(other) !== isFriendly(helper));
  const others = characters.filter(({ id }) => id !== helper.id).sort((a, b) => isRival(a) - isRival(b));

  const defences = others.flatMap((actor) => {
    const { defence } = actor.play;
    if (!defence || defence.attackerId === helper.id || !hasRoom(defence.assists)) return [];
    const label = `${nameOf(actor)}, defending`;
    return { value: `${actor.id} defence`, label, actor, defence: true, sides: sidesOf(defence.difficulty) };
  });
  const actions = others.flatMap((actor) => {
    const { calledRoll, assists } = actor.play;
    const call = calledRoll?.outOfTurn ? undefined : calledRoll; // help never reaches a roll out of turn
    if (!game.hasAction(actor) || !hasRoom(assists) || (needsCall && !call)) return [];
    const sides = call ? sidesOf(call.difficulty) || ratingOf(game, call.targetIds) : 0;
    return { value: actor.id, label: nameOf(actor), actor, defence: false, sides };
  });
  return [...defences, ...actions];
}

/** @type {CharacterDialog} */
export const assistDialog = (game, helper) => {
  const { draft, fields, command } = quickRoll(game, helper);
  const whom = { value: rollsToHelp(game, helper).at(0)?.value };
  const helped = () => rollsToHelp(game, helper).find(({ value }) => value === whom.value);
  const terms = () => {
    const roll = helped();
    return roll && [roll.sides, game.scopes.pendingRoll(roll.actor)];
  };
  let move = guardedMove(game, terms);
  let matchedSides = 0;

  const body = () => {
    const { sides = 0, defence = false } = helped() ?? {};
    // The difficulty starts at that of the roll being helped, and follows it.
    if (sides !== matchedSides) draft.difficulty = /** @type {Die} */ (`DIE_D${sides || 6}`);
    matchedSides = sides;
    const binding = !game.directing && (defence || game.session.houseRules.directorSetsTerms);
    const cost = game.session.scene.freePlay ? "" : ` Success or not, it costs ${nameOf(helper)}’s next turn.`;
    return [
      h("p", {}, `A success gives their roll one shift in favour.${cost}`),
      select("Help whom", whom, "value", rollsToHelp(game, helper), () => (move = guardedMove(game, terms))),
      fields(binding ? sides : 0),
    ];
  };
  return {
    title: `${nameOf(helper)} helps`,
    body,
    draft,
    closed: () => (helped() ? undefined : "That roll can no longer be helped."),
    confirm: "Roll to help",
    run: () => move("assistAction", { ...command(), actorId: helped()?.actor.id, defence: helped()?.defence }),
  };
};
