/** @import { Character } from "../../js/types/schema.js" */
/** @import { Game } from "../../table/game.js" */
/** @import { Room } from "../room.js" */
import { isHero } from "../../table/format.js";
import { aimAt } from "../../table/views/action.js";
import { linked } from "../links.js";

/**
 * When one linked token is newly selected, makes it the target of whoever is acting, or else opens its sheet.
 * @param {Game} game
 * @param {Room} room
 */
export function followSelection(game, room) {
  const tokenId = room.selection.length === 1 && room.selection[0];
  const character = linked(game, room).find(({ token }) => token.id === tokenId)?.character;
  const selection = game.memo("selection", () => ({ followed: false }), tokenId);
  if (!character || selection.followed) return;
  selection.followed = true;
  const actor = actorAgainst(game, character);
  if (actor) aimAt(game, actor, character.id);
  game.select((actor ?? character).id);
}

/**
 * The character that should target the selected one, if any. A director controls everyone, so for them it is only the
 * active adversary, with its sheet open, against a player character.
 * @param {Game} game
 * @param {Character} target
 */
function actorAgainst(game, target) {
  const { selected, mine, directing, session } = game;
  const opposes = (/** @type {Character} */ actor) =>
    directing
      ? actor === selected && actor.id === session.scene.activeCharacterId && !isHero(actor) && isHero(target)
      : !game.controls(target);
  const actors = mine.filter((actor) => game.hasAction(actor) && opposes(actor));
  return actors.find((actor) => actor === selected) ?? actors.at(0);
}
