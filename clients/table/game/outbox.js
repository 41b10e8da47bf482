/** @import { Change } from "../../js/types/schema.js" */
/** @import { Game } from "./game.js" */
import { pause } from "../../js/src/backoff.js";
import { BoonbaneError } from "../../js/src/index.js";
import { newRequestId } from "../../js/src/transport.js";
import { isRefusal, refusedFor } from "../requests/refusals.js";
import { SLOW_MS } from "../requests/slow-requests.js";
import { loadFromTab, saveInTab } from "../storage.js";
import { redraw } from "../ui/dom.js";

const RETRY_MS = 2000;
const MAX_EDIT_TRIES = 5;
/** A move that takes this long is confirmed in words, since the user may have looked away. */
const CONFIRM_MS = 10_000;
const STILL_WAITING = "That was not sent, since the move before it was still waiting for its answer.";
const NOT_MADE = "Your last move did not reach the game, so nothing has changed. Make it again if you still want it.";
const OVERTAKEN = "Your earlier move reached the game after all, so this one was not made.";

/**
 * @typedef {{ requestId: string, signal: AbortSignal }} SendOptions
 * @typedef {(options: SendOptions & { expectedRevision: number }) => Promise<{ change: Change }> | undefined} EditRequest
 */

/**
 * A command or edit whose change the page has not seen.
 * @typedef {object} Move
 * @property {string} requestId
 * @property {number} afterRevision If it was applied, its change comes after this revision.
 * @property {boolean} lost The log was searched for it, and does not have it.
 * @property {boolean} [overdue]
 * @property {(change: Change) => void} [onArrival]
 */

/**
 * Sends a game's commands and edits, and tracks each by its request id until its outcome is known, across reloads too.
 *
 * Once the library stops retrying, a move is never sent again, since it may no longer be wanted. It is looked up in the
 * log instead. If it is not there it is `lost`, and the next move takes its request id: a delayed copy may still reach
 * the server, which then applies only one of the two.
 */
export class Outbox {
  /** The change of a move that the user had reason to think was lost. @type {Change | undefined} */
  confirmed;

  #game;
  #signal;
  #storageKey;
  /** @type {Set<Move>} */
  #moves = new Set();

  /**
   * @param {Game} game
   * @param {AbortSignal} signal Aborted when the game is left. Its unanswered moves stay saved.
   */
  constructor(game, signal) {
    this.#game = game;
    this.#signal = signal;
    // The extension's two pages share a tab's storage, so the key has the page's path.
    this.#storageKey = game.storageKey(`moves ${location.pathname}`);
  }

  /** Whether a move has waited long for its outcome. No other is sent meanwhile. */
  get overdue() {
    return [...this.#moves].some(({ overdue }) => overdue);
  }

  /** Finds out what became of the moves that were unanswered when the page last left this game. */
  resume() {
    for (const saved of /** @type {Move[]} */ (loadFromTab(this.#storageKey) ?? [])) {
      const move = { ...saved, overdue: true };
      const report = (/** @type {Error} */ error) => saved.lost || (this.#game.sender.problem = error.message);
      this.#track(move, this.#lookUp(move))
        .then((change) => (this.confirmed = change), report)
        .finally(redraw);
    }
  }

  /**
   * @param {(options: SendOptions) => Promise<{ change: Change }> | undefined} request
   * @returns {Promise<Change | undefined>} The change, once the page shows it, or nothing if `request` sent nothing.
   */
  async send(request) {
    if (this.overdue) throw new Error(STILL_WAITING);
    const lost = [...this.#moves].find(({ lost }) => lost);
    /** @type {Move} */
    const move = lost ?? { requestId: newRequestId(), afterRevision: this.#game.session.revision, lost: false };
    const answer = request({ requestId: move.requestId, signal: this.#signal });
    if (!answer) return undefined;
    this.confirmed = undefined;
    const outcome = answer.then(
      ({ change }) => change,
      (error) => {
        if (isOutcomeUnknown(error)) return this.#lookUp(move, error);
        if (refusedFor(["REQUEST_ID_REUSED"], error)) throw new Error(OVERTAKEN, { cause: error });
        move.lost = Boolean(lost);
        throw error;
      },
    );
    // The stream can beat the answer. But a change with a reused id might be the lost move's, and not this one's.
    const arrival = new Promise((resolve) => (move.onArrival = lost ? undefined : resolve));
    return this.#track(move, Promise.race([outcome, arrival]));
  }

  /**
   * Sends an edit with the revision that it was computed from, and again each time that another change lands first.
   * @param {EditRequest} request
   */
  async edit(request) {
    for (let tries = 1; ; tries++) {
      const expectedRevision = this.#game.session.revision;
      try {
        return await this.send((options) => request({ ...options, expectedRevision }));
      } catch (error) {
        if (!refusedFor(["REVISION_MISMATCH"], error)) throw error;
        if (tries === MAX_EDIT_TRIES) {
          throw new Error("The game keeps changing ahead of this page. Try again in a moment.", { cause: error });
        }
        await this.#game.catchUp(expectedRevision + 1);
      }
    }
  }

  /**
   * Matches a change from the stream to the move that made it.
   * @param {Change} change
   */
  receive(change) {
    const move = [...this.#moves].find(({ requestId }) => requestId === change.requestId);
    move?.onArrival?.(change);
    if (!move?.lost) return;
    this.confirmed = change;
    this.#game.sender.problem = "";
    this.#moves.delete(move);
    this.#save();
  }

  /**
   * Keeps a move saved until its change is on the page, or it has failed.
   * @param {Move} move
   * @param {Promise<Change>} outcome
   */
  async #track(move, outcome) {
    move.lost = false;
    this.#moves.add(move);
    this.#save();
    const sentAt = Date.now();
    const timer = setTimeout(() => {
      move.overdue = true;
      redraw();
    }, SLOW_MS);
    try {
      const change = await outcome;
      await this.#game.catchUp(change.revision);
      if (Date.now() - sentAt > CONFIRM_MS) this.confirmed = change;
      return change;
    } finally {
      clearTimeout(timer);
      move.overdue = false;
      if (!move.lost) this.#moves.delete(move);
      if (!this.#signal.aborted) this.#save();
    }
  }

  /**
   * Finds a move's change in the log, however long the server takes to come back. If there is none, it marks the move
   * as lost and throws.
   * @param {Move} move
   * @param {BoonbaneError} [cause]
   * @returns {Promise<Change>}
   */
  async #lookUp(move, cause) {
    const { requestId, afterRevision } = move;
    for (;;) {
      try {
        for await (const change of this.#game.table.changes({ afterRevision, signal: this.#signal })) {
          if (change.requestId === requestId) return change;
        }
        break;
      } catch (error) {
        if (isRefusal(error) || this.#signal.aborted) throw error;
        await pause(RETRY_MS, this.#signal);
      }
    }
    move.lost = true;
    const why = refusedFor(["RATE_LIMITED", "QUOTA_EXCEEDED", "OVERLOADED"], cause) ? ` ${cause?.message}` : "";
    throw new Error(NOT_MADE + why, { cause });
  }

  #save() {
    const moves = [...this.#moves].map(({ requestId, afterRevision, lost }) => ({ requestId, afterRevision, lost }));
    saveInTab(this.#storageKey, moves);
  }
}

/**
 * Whether a command was sent, and failed with anything but the server's refusal of it.
 * @param {unknown} error
 * @returns {error is BoonbaneError}
 */
function isOutcomeUnknown(error) {
  return error instanceof BoonbaneError && Boolean(error.requestId) && !isRefusal(error);
}
