/** @import { Item } from "@owlbear-rodeo/sdk" */
/** @import { Game } from "../../table/game.js" */
/** @import { Room } from "../room.js" */
import { hidesWithToken, linked } from "../links.js";
import { notify } from "./notices.js";

/** Chains the commands, so that a quick hide and reveal apply in order. @type {Promise<unknown>} */
let sent = Promise.resolve();

/**
 * Hides a character when the director hides the last of its tokens, and reveals it when they show one.
 * @param {Game} game
 * @param {Room} room
 */
export function hideWithTokens(game, room) {
  const last = game.memo("visible", () => ({ tokens: new Map() }), room.scenes);
  const before = last.tokens;
  const links = linked(game, room).filter(({ character }) => hidesWithToken(character));
  last.tokens = new Map(links.map(({ token }) => [token.id, token.visible]));

  // Accept a change only if the token is selected in this browser. A player may be able to show a token and forge
  // lastModifiedUserId, but cannot change the director's selection.
  const toggledHere = (/** @type {Item} */ { id, visible, lastModifiedUserId }) =>
    before.get(id) === !visible && lastModifiedUserId === room.me.id && room.selection.includes(id);
  const toggled = links.filter(({ token }) => toggledHere(token)).map(({ character }) => character.id);
  for (const characterId of new Set(toggled)) {
    const seen = links.some(({ token, character }) => character.id === characterId && token.visible);
    const verb = seen ? "reveal" : "hide";
    sent = sent
      .then(() => game.table[verb]({ characterId }))
      .catch(() => notify({ text: `Boonbane could not ${verb} that character. Try it on its sheet.`, tone: "ERROR" }));
  }
}
