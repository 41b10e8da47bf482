/** @import { Change, Session, WatchSessionResponse } from "../types/schema.js" */
/** @import { Transport } from "./transport.js" */
import { backoff, pause } from "./backoff.js";
import { isTransient, refusal } from "./errors.js";
import { notBoonbane, parse } from "./transport.js";

/**
 * @typedef {object} WatchOptions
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
 * @param {string} path
 * @param {WatchOptions} options
 * @returns {AsyncGenerator<Update, void, void>}
 */
export async function* watch(transport, path, { signal, onConnection, timeout = 20_000 }) {
  /** @type {Session | undefined} */
  let copy;
  let connected = false;
  let refresh = false;
  /** @param {boolean} now */
  const report = (now) => {
    if (now !== connected) onConnection?.((connected = now));
  };

  for (let failures = 0; !signal?.aborted; failures++) {
    let retryAfter = 0;
    try {
      const query = { cursor: copy?.cursor };
      const stream = transport.stream({ method: "GET", path, query, signal, timeout, refresh });
      for await (const { session, change } of messages(stream)) {
        if (signal?.aborted) return;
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
        yield structuredClone({ session: copy, change });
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
 * Parses a stream of JSON lines. A last line with no newline was truncated, and is dropped.
 * @param {AsyncIterable<Uint8Array>} stream
 * @returns {AsyncGenerator<WatchSessionResponse>}
 */
async function* messages(stream) {
  const decoder = new TextDecoder();
  let unfinished = "";
  for await (const chunk of stream) {
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines.filter((text) => text.trim())) {
      const message = parse(line);
      if (message?.error) throw refusal(message.error);
      if (!message?.result) throw notBoonbane();
      yield message.result;
    }
  }
}

/**
 * @param {Session} session
 * @param {Change} change
 * @returns {Session}
 */
function applyChange(session, change) {
  return {
    ...session,
    ...change.settings,
    scene: change.scene ?? session.scene,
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
  const byId = new Map([...held, ...changed].map((each) => [each.id, each]));
  for (const id of removedIds) byId.delete(id);
  return [...byId.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
}
