// Links between Owlbear tokens and characters. A character's metadata lists its tokens, so a link is as secret as its
// character. Players cannot read an adversary's metadata, so the director publishes those links in their presence.

/** @import { Item } from "@owlbear-rodeo/sdk" */
/** @import { Character } from "../js/types/schema.js" */
/** @import { Game } from "../table/game.js" */
/** @import { Room } from "./room.js" */
import { isHero } from "../table/format.js";

const TOKENS = "owlbear.tokens";
const HIDES = "owlbear.hidesWithToken";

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
  // Players may be able to edit their own metadata, so adversaries come last and win a token that both claim.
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
