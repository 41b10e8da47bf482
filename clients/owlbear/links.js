// Links between Owlbear tokens and characters. A character's metadata lists its tokens, so a link is as secret as its
// character. Players cannot read an adversary's metadata, so the director publishes those links in their presence.

/** @import { Item } from "@owlbear-rodeo/sdk" */
/** @import { Character } from "../js/types/schema.js" */
/** @import { Game } from "../table/game/game.js" */
/** @import { Room } from "./room.js" */
import { isHero } from "../table/data/format.js";

const TOKENS = "owlbear.tokens";
const HIDES = "owlbear.hidesWithToken";
const TOKENS_HIDDEN = "owlbear.tokensHidden";

/** About as many ids as fit in a metadata value. The oldest are dropped. */
const MAX_TOKENS = 100;

/** @param {Character} character */
export function tokenIdsOf({ metadata }) {
  return metadata[TOKENS]?.split(" ").filter(Boolean) ?? [];
}

/** @param {Character} character */
export function hidesWithToken(character) {
  return !isHero(character) && character.metadata[HIDES] === "true";
}

/**
 * Whether all of a character's tokens were hidden when a director last saw them. It lets a browser that was away tell a
 * newly hidden token from a character that was revealed on purpose.
 * @param {Character} character
 */
export function tokensWereHidden({ metadata }) {
  return metadata[TOKENS_HIDDEN] === "true";
}

/**
 * @param {Character["metadata"]} metadata
 * @param {boolean} tokensHidden
 */
export function withTokensHidden(metadata, tokensHidden) {
  return { ...metadata, [TOKENS_HIDDEN]: String(tokensHidden) };
}

/**
 * Whether there are tokens, and all are hidden.
 * @param {Item[]} tokens
 */
export function allHidden(tokens) {
  return tokens.length > 0 && tokens.every(({ visible }) => !visible);
}

/**
 * A copy of a character's metadata with its list of tokens replaced.
 * @param {Character["metadata"]} metadata
 * @param {string[]} tokenIds
 * @param {boolean} [hides]
 */
export function withTokens(metadata, tokenIds, hides = metadata[HIDES] === "true") {
  return { ...metadata, [TOKENS]: tokenIds.slice(-MAX_TOKENS).join(" "), [HIDES]: String(hides) };
}

/**
 * The open scene's tokens that are characters, as far as this seat can tell.
 * @param {Game} game
 * @param {Room} room
 * @returns {{ token: Item, character: Character }[]}
 */
export function linked(game, room) {
  // Players may be able to edit their own metadata, so heroes come first, and lose a token that two claim.
  const characters = game.session.characters.toSorted((a, b) => Number(isHero(b)) - Number(isHero(a)));
  const known = new Map(characters.flatMap((character) => tokenIdsOf(character).map((id) => [id, character])));
  const published = game.directing ? {} : room.linksIn(game.table.id);
  return (room.items ?? []).flatMap((token) => {
    const character = (published[token.id] && game.character(published[token.id])) || known.get(token.id);
    return character ? [{ token, character }] : [];
  });
}

/**
 * The links that may be sent to Owlbear: those of a visible token to a character that is not hidden.
 * @param {Game} game
 * @param {Room} room
 */
export function publiclyLinked(game, room) {
  return linked(game, room).filter(({ token, character }) => token.visible && !character.hidden);
}
