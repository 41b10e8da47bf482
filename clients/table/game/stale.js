// Stops a move from being made on terms that the user has not seen.

/** @import { Commands } from "../../js/src/commands.js" */
/** @import { Game } from "./game.js" */
import { refusedFor } from "../requests/refusals.js";

/** The refusals that mean that the screen was out of date when a move was made. */
const STALE_REASONS = ["PLAY_MOVED_ON", "ROLL_CALLED", "NO_ROLL_CALLED", "NOTHING_TO_DEFEND"];

const ROLLS = ["resolveAction", "defend", "assistAction", "rerollAction", "resolveQuickAction"];

/**
 * Sends a command with the revision that is on the screen, as its `seenRevision`.
 * @param {Game} game
 * @param {keyof Commands} verb
 * @param {any} body The request of that verb. `Game.move` checks its type.
 */
export async function sendAsSeen(game, verb, body) {
  const seenRevision = game.session.revision;
  try {
    return await game.send((options) => game.table[verb](body, { ...options, seenRevision }));
  } catch (error) {
    throw refusedFor(STALE_REASONS, error) ? staleMoveError(verb, body, error) : error;
  }
}

/**
 * Returns a `Game.move` that fails if `terms` changes between this call and the server's applying the move. It is for
 * help, a reroll or a soak, whose terms `seenRevision` does not cover. It fails once for each change, so that the user
 * can look and press again.
 * @param {Game} game
 * @param {() => unknown} terms What the move depends on.
 * @returns {Game["move"]}
 */
export function guardedMove(game, terms) {
  const read = () => JSON.stringify([terms()]);
  let seen = read();
  return (verb, body) => {
    const sent = structuredClone(body); // a form's draft can be edited between two tries
    const edit = game.edit((options) => {
      if (read() === seen) return game.table[verb](/** @type {any} */ (sent), options);
      seen = read();
      throw staleMoveError(verb, body);
    });
    return /** @type {ReturnType<Game["move"]>} */ (edit);
  };
}

/**
 * @param {keyof Commands} verb
 * @param {any} body
 * @param {unknown} [cause]
 */
function staleMoveError(verb, body, cause) {
  const verbs = verb === "batch" ? body.commands.flatMap(Object.keys) : [verb];
  const done = ROLLS.some((roll) => verbs.includes(roll)) ? "rolled" : "done";
  return new Error(`Play has moved on, so nothing was ${done}. Look at how things stand now.`, { cause });
}
