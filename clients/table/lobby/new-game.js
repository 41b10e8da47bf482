// The ways to make a game, for the table's lobby and the extension's. Each then calls `open` with the game's id. If an
// answer is lost, pressing the button again finishes the same game, and does not make another.

/** @import { Boonbane } from "../../js/src/index.js" */
/** @import { Table } from "../../js/src/table.js" */
/** @import { Input } from "../../js/src/transport.js" */
/** @import { Session } from "../../js/types/schema.js" */
import { GONE, ignoring, isUnanswered } from "../requests/refusals.js";
import { atMostOnce } from "../requests/retry.js";
import { gamesOf } from "./guest.js";

/** @typedef {(sessionId: string) => Promise<unknown>} Open */

/**
 * @param {Boonbane} server
 * @param {Input<Session>} fields
 * @param {Open} open
 */
export function startGame(server, fields, open) {
  return atMostOnce(["start", fields], async (options) => {
    await open((await server.createSession(fields, options)).session.id);
  });
}

/**
 * Starts the sample adventure, at its first turn.
 * @param {Boonbane} server
 * @param {URL} serverUrl
 * @param {Open} open
 */
export function startSample(server, serverUrl, open) {
  return atMostOnce("sample", async (options) => {
    const response = await fetch(new URL("examples/tallow-weir.json", serverUrl));
    const { session } = await server.createSession({ ...(await response.json()), id: "" }, options);
    const firstTurn = { requestId: `${options.requestId}-turn` };
    await server.session(session.id).advanceRound({ to: "ADVANCE_TO_TURN" }, firstTurn);
    await open(session.id);
  });
}

/**
 * @param {Table} table
 * @param {string} name
 * @param {Open} open
 */
export function copyGame(table, name, open) {
  return atMostOnce(["copy", table.id, name], async (options) => {
    await open((await table.copySession({ name }, options)).session.id);
  });
}

/**
 * An import has no request id, so after a lost answer this looks for the game.
 * @param {Boonbane} server
 * @param {File} file
 * @param {Open} open
 * @param {string} [sessionId] A new id, for a key. A guest's import gets one from the server.
 */
export async function importGame(server, file, open, sessionId) {
  const listIds = async () => {
    if (!sessionId) return ((await gamesOf(server)) ?? []).map(({ id }) => id);
    return (await ignoring(GONE, server.session(sessionId).getSession())) ? [sessionId] : [];
  };
  const before = sessionId ? [] : await listIds();
  const findImported = async (/** @type {unknown} */ error) => {
    if (!isUnanswered(error)) throw error;
    const found = (await listIds().catch(() => [])).find((id) => !before.includes(id));
    if (found) return found;
    const advice = "The server did not answer. If the game does not appear in the list soon, open the file again.";
    throw new Error(advice, { cause: error });
  };
  await open(await server.importSession(file, { sessionId }).then(({ session }) => session.id, findImported));
}
