// Hides and reveals the characters that follow their tokens. A character is hidden whenever its last visible token is
// hidden or removed, by anyone. Revealing can leak a secret, so it happens only when this browser's user shows a token.

/** @import { Item } from "@owlbear-rodeo/sdk" */
/** @import { Game } from "../../table/game/game.js" */
/** @import { Room } from "../room.js" */
import { pause } from "../../js/src/backoff.js";
import { VisibleNames } from "../../table/data/visible-names.js";
import { MAX_BATCH } from "../../table/requests/limits.js";
import { isRefusal } from "../../table/requests/refusals.js";
import { allHidden, hidesWithToken, linked, tokensWereHidden, withTokensHidden } from "../links.js";
import { notify } from "./notices.js";

const RETRY_MS = 2000;
/** Each update is up to two commands. */
const MAX_UPDATES = MAX_BATCH / 2;
const REFUSED = "Boonbane could not hide or reveal a character. Try it on its sheet.";

/** @typedef {{ tokensHidden: boolean, reveal: boolean }} Update */

/**
 * @param {Game} game
 * @param {Room} room
 */
export function hideWithTokens(game, room) {
  const last = game.memo("tokens", () => ({ visible: new Map(), tokensHidden: new Map() }), room.scenes);
  const before = { ...last };
  const links = linked(game, room).filter(({ character }) => hidesWithToken(character));
  last.visible = new Map(links.map(({ token }) => [token.id, token.visible]));
  last.tokensHidden = new Map();

  // The token must be selected in this browser. A player may be able to show a token and forge lastModifiedUserId, but
  // cannot change the director's selection.
  const shownHere = (/** @type {Item} */ { id, visible, lastModifiedUserId }) =>
    visible && before.visible.get(id) === false && lastModifiedUserId === room.me.id && room.selection.includes(id);

  const updates = game.memo("visibility updates", () => new Updates(game));
  for (const character of new Set(links.map(({ character }) => character))) {
    const tokens = links.filter((link) => link.character === character).map(({ token }) => token);
    const [tokensHidden, reveal] = [allHidden(tokens), tokens.some(shownHere)];
    last.tokensHidden.set(character.id, tokensHidden);
    // Act only on a change, so that Reveal on the sheet, and Undo, stand.
    const changed = tokensHidden !== (before.tokensHidden.get(character.id) ?? tokensWereHidden(character));
    if (changed || reveal) updates.add(character.id, { tokensHidden, reveal });
  }
}

/** Sends the latest update for each character, and retries for as long as the server is away. */
class Updates {
  #game;
  /** @type {Map<string, Update>} */
  #due = new Map();
  #sending = false;

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
  }

  /**
   * @param {string} characterId
   * @param {Update} update
   */
  add(characterId, update) {
    this.#due.set(characterId, update);
    queueMicrotask(() => this.#flush()); // tokens that were hidden together make one change
  }

  async #flush() {
    if (this.#sending) return;
    this.#sending = true;
    while (this.#due.size > 0 && !this.#game.left) {
      const batch = [...this.#due].slice(0, MAX_UPDATES);
      try {
        await this.#game.edit((options) => {
          const commands = commandsFor(this.#game, batch);
          return commands.length > 0 ? this.#game.table.batch({ commands }, options) : undefined;
        });
      } catch (error) {
        if (!isRefusal(error)) {
          await pause(RETRY_MS);
          continue;
        }
        notify({ text: REFUSED, tone: "ERROR" });
      }
      for (const [id, update] of batch) if (this.#due.get(id) === update) this.#due.delete(id);
    }
    this.#sending = false;
  }
}

/**
 * The commands for those updates that would change something. Another director's browser may have made the rest.
 * @param {Game} game
 * @param {[string, Update][]} updates
 */
function commandsFor(game, updates) {
  const names = new VisibleNames(game.session.characters);
  return updates.flatMap(([characterId, { tokensHidden, reveal }]) => {
    const now = game.character(characterId);
    if (!now || !hidesWithToken(now)) return [];
    const hidden = tokensHidden || (now.hidden && !reveal);
    if (hidden === now.hidden && tokensHidden === tokensWereHidden(now)) return [];
    const name = now.hidden && !hidden ? names.take(now.name) : now.name;
    // Two commands, since the log leaves out an edit of metadata alone.
    const edit = {
      updateCharacter: { characterId, character: { name, metadata: withTokensHidden(now.metadata, tokensHidden) } },
    };
    return hidden === now.hidden ? [edit] : [edit, { [hidden ? "hide" : "reveal"]: { characterId } }];
  });
}
