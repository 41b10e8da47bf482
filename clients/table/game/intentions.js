// What the user has typed that a character tries. It is kept while another sheet is open.

/** @import { Character } from "../../js/types/schema.js" */
/** @import { Game } from "./game.js" */

const blank = () => ({ intention: "" });

/**
 * The draft lasts until the character acts, or the scene ends.
 * @param {Game} game
 * @param {Character} character
 */
export function actionIntention(game, { id }) {
  return game.draft(`action intention ${id}`, blank, [game.scopes.scene, game.scopes.began.action.get(id)]);
}

/**
 * The draft lasts until the character rolls, or the turn ends.
 * @param {Game} game
 * @param {Character} character
 */
export function defenceIntention(game, character) {
  return game.draft(`defence intention ${character.id}`, blank, game.scopes.roll(character));
}

/**
 * One of the seat's characters whose intention is typed and not sent.
 * @param {Game} game
 */
export function withUnsentIntention(game) {
  return game.mine.find((each) => {
    const { heldAction, defence } = each.play;
    const { intention } = actionIntention(game, each);
    if (intention.trim() && intention !== heldAction?.intention) return true;
    return defence && defenceIntention(game, each).intention.trim();
  });
}
