/** @import { Change, Session } from "../types/schema.js" */
/** @import { Call, Transport } from "./transport.js" */
import { backoff, pause } from "./backoff.js";
import { copyOnRead } from "./copy.js";
import { isTransient } from "./errors.js";
import { clone } from "./json.js";
import { REOPEN } from "./socket.js";

/**
 * @typedef {object} WatchOptions
 * @property {Session} [from] A session as the server gave it, to carry on from. The changes since then are yielded in
 *   place of the first whole session, unless the server starts the copy afresh.
 * @property {AbortSignal} [signal] Ends the loop, without an error.
 * @property {(connected: boolean) => void} [onConnection] Called when the stream comes up, and when it goes down.
 * @property {number} [timeout] After how many milliseconds of silence the connection counts as dead. The default of
 *   20,000 allows for the server's heartbeat, which comes at least every 15 seconds.
 */

/**
 * @typedef {object} Update
 * @property {Session} session The whole session now. It is the caller's to keep or alter.
 * @property {Change} [change] What led to it. Absent at first, and whenever the server starts the copy afresh.
 */

/**
 * @param {Transport} transport
 * @param {string} sessionId
 * @param {WatchOptions} options
 * @returns {AsyncGenerator<Update, void, void>}
 */
export async function* watch(transport, sessionId, { from, signal, onConnection, timeout = 20_000 }) {
  let copy = clone(from);
  /** @type {Call} */
  const call = { rpc: "WatchSession", params: {}, signal };
  let connected = false;
  let refresh = false;
  /** @param {boolean} now */
  const report = (now) => {
    if (now !== connected) onConnection?.((connected = now));
  };

  attempts: for (let failures = 0; !signal?.aborted; failures++) {
    let retryAfter = 0;
    try {
      const identity = await transport.credentials.identity(refresh);
      if (signal?.aborted) return;
      call.params = { sessionId, ...(copy && { cursor: copy.cursor }) };
      for await (const message of transport.watch(call, { identity, timeout })) {
        if (signal?.aborted) return;
        if (message === REOPEN) continue attempts;
        const { session, change } = message;
        report(true);
        refresh = false;
        if (session) {
          copy = session;
        } else if (!change) {
          failures = 0;
          continue;
        } else if (copy && change.revision === copy.revision + 1) {
          copy = applyChange(copy, change);
          failures = 0;
        } else {
          copy = undefined; // a change was missed, so reconnect for the whole session
          break;
        }
        yield { session: copyOnRead(copy), change };
      }
    } catch (error) {
      if (signal?.aborted) return;
      if (!refresh && transport.credentials.canRefresh(error)) {
        refresh = true;
        continue;
      }
      if (!isTransient(error)) {
        report(false);
        throw error;
      }
      retryAfter = error.retryAfter;
    }
    report(false);
    await pause(retryAfter + backoff(failures), signal);
  }
}

/**
 * The result shares nothing with `change`, which the caller may alter.
 * @param {Session} session
 * @param {Change} change
 * @returns {Session}
 */
function applyChange(session, change) {
  return {
    ...session,
    ...clone(change.settings),
    scene: clone(change.scene) ?? session.scene,
    characters: mergeById(session.characters, change.characters, change.removedCharacterIds),
    prepared: mergeById(session.prepared, change.prepared, change.removedPreparedIds),
    revision: change.revision,
    undoRevision: change.undoRevision,
    cursor: change.cursor,
  };
}

/**
 * Applies a change to a list that is in order of id. A server that predates the list sends none of the three.
 * @template {{ id: string }} T
 * @param {T[]} held
 * @param {T[]} changed
 * @param {string[]} removedIds
 * @returns {T[]}
 */
function mergeById(held = [], changed = [], removedIds = []) {
  if (changed.length + removedIds.length === 0) return held;
  const byId = new Map(held.map((each) => [each.id, each]));
  for (const each of changed) byId.set(each.id, clone(each));
  for (const id of removedIds) byId.delete(id);
  return [...byId.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
}
