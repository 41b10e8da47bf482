// What the selected token does: it is the target of whoever has an action, and otherwise opens a sheet.

/** @import { Character } from "../../js/types/schema.js" */
/** @import { Game } from "../../table/game/game.js" */
/** @import { Room } from "../room.js" */
import { isFriendly, isHero, nameOf } from "../../table/data/format.js";
import { button } from "../../table/ui/buttons.js";
import { h } from "../../table/ui/dom.js";
import { aimAt, targetOf } from "../../table/views/action-draft.js";
import { linked } from "../links.js";
import { shared } from "../shared-state.js";

/**
 * @param {Game} game
 * @param {Room} room
 */
export function followSelection(game, room) {
  if (!room.items) return;
  const character = selectedIn(game, room);
  const justOpened = isFirst(game.memo("opened", () => ({ seen: false })));
  // For a director, linking the selected token counts as selecting it.
  const selection = [shared.selection?.count, game.directing && character?.id];
  const isNew = isFirst(game.draft("selection", () => ({ seen: false }), selection));
  if (!character) return;

  const actor = actorAgainst(game, character);
  // A director also selects tokens just to read sheets, so theirs is a new target only from the actor's own sheet.
  const targets = actor && (!game.directing || actor === game.selected);
  if (actor) keepAim(game, actor, character, Boolean(isNew && targets));

  const defenceComesFirst = defenderOf(game) && (justOpened || !game.directing);
  const { id } = targets ? actor : character;
  if (isNew && !defenceComesFirst && (id !== game.selected?.id || game.tab !== "play")) game.select(id);
}

/**
 * Says whom the open sheet's action is against, since its Target field may be off the screen.
 * @param {Game} game
 * @param {Room} room
 */
export function targetLine(game, room) {
  const { selected: actor, tab } = game;
  const line = (/** @type {Character} */ actor) => {
    if (actor.play.calledRoll) {
      const character = selectedIn(game, room);
      return character && character !== actor && h("p.prompt", {}, "The director’s call sets the target.");
    }
    const target = game.challenge(targetOf(game, actor));
    const clear = button("Clear", () => aimAt(game, actor, ""), { name: "Clear the target" });
    return target && h("p.prompt", {}, `${nameOf(actor)} targets ${nameOf(target)}.`, clear);
  };
  const acting = tab === "play" && actor && game.controls(actor) && game.hasAction(actor) && !actor.play.defence;
  return h("div.target", { role: "status" }, acting && line(actor));
}

/**
 * A character that owes a defence which this seat is to roll.
 * @param {Game} game
 */
export function defenderOf(game) {
  return game.mine.find((each) => each.play.defence && !(game.directing && isHero(each)));
}

/**
 * @param {Game} game
 * @param {Room} room
 */
function selectedIn(game, room) {
  return linked(game, room).find(({ token }) => token.id === shared.selection?.tokenId)?.character;
}

/**
 * Whether a flag was unset. It is set afterwards.
 * @param {{ seen: boolean }} flag
 */
function isFirst(flag) {
  const { seen } = flag;
  flag.seen = true;
  return !seen;
}

/**
 * Makes the selected character the target of each new action of the actor's. Once the user picks another target, or
 * none, only a new selection or a new turn aims again.
 * @param {Game} game
 * @param {Character} actor
 * @param {Character} target
 * @param {boolean} justSelected
 */
function keepAim(game, actor, target, justSelected) {
  const scope = [shared.selection?.count, game.scopes.turn];
  const aim = game.draft(`aim ${actor.id}`, () => ({ roll: "", overruled: false }), scope);
  const roll = JSON.stringify(game.scopes.pendingRoll(actor));
  if (justSelected || (roll !== aim.roll && !aim.overruled && !targetOf(game, actor))) aimAt(game, actor, target.id);
  Object.assign(aim, { roll, overruled: targetOf(game, actor) !== target.id });
}

/**
 * The character that could target the selected one, if any. A director controls everyone, so for them it is only the
 * active adversary or ally, against someone on the other side.
 * @param {Game} game
 * @param {Character} target
 */
function actorAgainst(game, target) {
  const { selected, mine, directing, session } = game;
  const opposes = (/** @type {Character} */ actor) =>
    directing
      ? actor.id === session.scene.activeCharacterId && !isHero(actor) && isFriendly(actor) !== isFriendly(target)
      : !game.controls(target);
  const actors = mine.filter((actor) => game.hasAction(actor) && opposes(actor));
  return actors.find((actor) => actor === selected) ?? actors.at(0);
}
