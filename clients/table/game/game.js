/** @import { Commands } from "../../js/src/commands.js" */
/** @import { Sighting } from "../../js/src/dice.js" */
/** @import { Table } from "../../js/src/table.js" */
/** @import { Change, Character, Seat, Session } from "../../js/types/schema.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { EditRequest, SendOptions } from "./outbox.js" */
import { byName, nameOf } from "../data/format.js";
import { same } from "../data/merge.js";
import { plays } from "../data/seats.js";
import { forgetNames, rememberNamesIn } from "../requests/known-names.js";
import { GONE, ignoring, refusedFor } from "../requests/refusals.js";
import { untilAnswered } from "../requests/retry.js";
import { Sender } from "../requests/sender.js";
import { trackSlow } from "../requests/slow-requests.js";
import { Dialogs } from "../ui/dialog.js";
import { redraw, setServerLanguage } from "../ui/dom.js";
import { explain } from "../ui/errors.js";
import { defaultSheet, sheetToOpen, snapshot } from "./auto-select.js";
import { offeredLanguage } from "./language.js";
import { mayLeave } from "./leaving.js";
import { Log } from "./log.js";
import { Outbox } from "./outbox.js";
import { Roster } from "./roster.js";
import { Scopes } from "./scopes.js";
import { sendAsSeen } from "./stale.js";
import { hasAction, waitOn } from "./waits.js";

const SEAT_POLL_MS = 5000;
const REMOVED = "Your seat, or the whole table, has been removed, or your link has been replaced.";

/**
 * What a game needs of the page around it.
 * @typedef {object} PageContext
 * @property {(token: string) => string} linkFor Makes an invitation of a seat's token.
 * @property {string} [ownLink] The invitation to this very seat, if it has one.
 * @property {boolean} claimable Invitations go to whoever opens them first.
 * @property {(name: string) => Promise<unknown>} [copy] Copies the game and goes to the copy, if the user may.
 * @property {() => unknown} [leave]
 * @property {() => Child} [seating] A director's way to seat people, in place of Invite.
 * @property {() => Child} [dock] Extra content for the footer, under the prompts.
 */

/** @typedef {Map<string, { depsKey: string, value: any }>} Memos */

/** One seat's client state: its live copy of the session, and what it has open. */
export class Game {
  sender = new Sender();
  dialogs = new Dialogs(this.sender);
  connected = false;
  tab = "play";
  selectedId = "";
  /** The latest change that had something to tell. @type {Change | undefined} */
  news;
  /** The dice commitments that this page has seen for itself. @type {Sighting[]} */
  seen = [];
  /** The forms that are being filled in. @type {Memos} */
  drafts = new Map();
  /** The tag of the language that the server words things in. */
  language = "en";
  /** Why the seat can no longer play here. @type {Child} */
  ended;
  /** This page is deleting the session, or has done so. */
  deleted = false;

  #connections = 0;
  #watching = new AbortController();
  #leaving = new AbortController();
  #updates = new EventTarget();
  /** @type {Memos} */
  #memos = new Map();

  /**
   * @param {Table} table
   * @param {Seat} seat
   * @param {Session} session
   * @param {PageContext} page
   */
  constructor(table, seat, session, page) {
    this.table = table.withLanguage(seat.language);
    this.seat = seat;
    this.session = withCastSorted(session);
    this.page = page;
    this.log = new Log(this.table, session.revision);
    this.scopes = new Scopes(session);
    this.outbox = new Outbox(this, this.#leaving.signal);
    this.roster = new Roster(this);
  }

  /** Keeps the copy current until the seat leaves. It throws if the seat or the session is deleted. */
  async follow() {
    this.#pollSeat();
    this.outbox.resume();
    try {
      while (!this.left) await this.#watch();
    } catch (error) {
      await this.end(refusedFor(GONE, error) ? REMOVED : explain(error));
      throw error;
    }
  }

  leave() {
    if (this.left) return;
    this.#leaving.abort();
    this.#watching.abort();
    setServerLanguage("en");
    forgetNames();
    this.#updates.dispatchEvent(new Event("update"));
  }

  /**
   * Leaves for a reason that the user did not choose. If that would lose work, the table stays until they let it go.
   * @param {Child} why
   */
  async end(why) {
    this.ended = why;
    if (this.deleted || (await mayLeave(this, why))) this.leave();
    await this.#untilLeft();
  }

  /** Deletes the session, and waits for `follow` to notice. */
  async delete() {
    this.deleted = !this.ended;
    try {
      await untilAnswered(() => ignoring(this.deleted ? GONE : [], this.table.deleteSession()));
    } catch (error) {
      this.deleted = false;
      throw error;
    }
    await this.#untilLeft();
  }

  get left() {
    return this.#leaving.signal.aborted;
  }

  async refreshSeat() {
    const { seat } = await trackSlow(this.table.getMe());
    const before = this.seat;
    this.roster.invalidate();
    if (!seat || same(seat, before)) return;
    this.seat = seat;
    if (seat.language !== before.language) {
      this.table = this.table.withLanguage(seat.language);
      [this.language, this.news, this.connected] = [seat.language || "en", undefined, false];
      this.#watching.abort(); // a watch keeps the language in which it began
    }
    if (!same([seat.role, seat.characterIds], [before.role, before.characterIds])) {
      this.selectedId = "";
      this.#reloadLog();
    }
    if (before.role === "ROLE_DIRECTOR" && !this.directing) this.dialogs.dismissAll();
    redraw();
  }

  /** A cache key for server queries. It changes whenever their results might. */
  get version() {
    return [this.session.cursor, this.#connections, this.seat];
  }

  get directing() {
    return this.seat.role === "ROLE_DIRECTOR";
  }

  /** The characters that this seat acts for. */
  get mine() {
    return this.session.characters.filter((character) => this.controls(character));
  }

  /** Those who owe a defence. The round cannot move on until they have made it. */
  get defenders() {
    return this.session.characters.filter(({ play }) => play.defence);
  }

  /** Whose sheet is open. */
  get selected() {
    return this.character(this.selectedId) ?? defaultSheet(this);
  }

  /** @param {string} id */
  select(id) {
    this.selectedId = id;
    this.show("play");
  }

  /** @param {string} tab */
  show(tab) {
    this.tab = tab;
    scrollTo(0, 0);
  }

  /** @param {Character} character */
  controls(character) {
    return this.directing || plays(this.seat, character);
  }

  /** @param {Character} character */
  waitsOn(character) {
    return waitOn(this, character);
  }

  /** @param {Character} character */
  hasAction(character) {
    return hasAction(this, character);
  }

  /** @param {string} id */
  character(id) {
    return this.session.characters.find((character) => character.id === id);
  }

  /** @param {string} id A character's or an obstacle's. */
  challenge(id) {
    return this.character(id) ?? this.session.scene.obstacles.find((obstacle) => obstacle.id === id);
  }

  /** @param {string} id A character's or an obstacle's. */
  nameOf(id) {
    const thing = this.challenge(id);
    return thing ? nameOf(thing) : "Someone now gone";
  }

  /**
   * The key under which this seat saves something in the tab.
   * @param {string} name
   */
  storageKey(name) {
    return `${name} ${this.table.id} ${this.seat.id}`;
  }

  /**
   * Keeps a value across redraws, as React's `useMemo` does.
   * @template T
   * @param {string} key
   * @param {() => T} make
   * @param {unknown} [deps] The value is made again whenever this changes.
   * @returns {T}
   */
  memo(key, make, deps) {
    return memoize(this.#memos, key, make, deps);
  }

  /**
   * A `memo` for what the user types and picks. It must be plain data, since the Owlbear extension copies it to keep it
   * while its popover is closed.
   * @template T
   * @param {string} key
   * @param {() => T} make
   * @param {unknown} [deps]
   * @returns {T}
   */
  draft(key, make, deps) {
    return memoize(this.drafts, key, make, deps);
  }

  /**
   * Sends a command or an edit exactly once. It resolves when the page shows the change, and rejects only if nothing
   * was applied, so it stays pending for as long as the outcome is unknown.
   * @param {(options: SendOptions) => Promise<{ change: Change }>} request It must pass `options` to the library.
   */
  send(request) {
    return /** @type {Promise<Change>} */ (this.outbox.send(request));
  }

  /**
   * Sends a command that the server refuses if the turn, or the terms of the roll, are no longer those on the screen.
   * @template {keyof Commands} Verb
   * @param {Verb} verb
   * @param {Parameters<Commands[Verb]>[0]} body
   */
  move(verb, body) {
    return sendAsSeen(this, verb, body);
  }

  /**
   * Sends an edit that is computed from the session, with optimistic concurrency: if another change lands first, it is
   * computed and sent again.
   * @param {EditRequest} request
   */
  edit(request) {
    return this.outbox.edit(request);
  }

  /**
   * Waits until the copy has reached a revision, or the game is left. It also ends when the server replaces the copy
   * whole, since a store that has lost writes may never reach that revision again.
   * @param {number} revision
   */
  async catchUp(revision) {
    const { log } = this;
    while (this.session.revision < revision && this.log === log && !this.left) {
      await new Promise((resolve) => this.#updates.addEventListener("update", resolve, { once: true }));
    }
  }

  async #untilLeft() {
    if (!this.left) await new Promise((resolve) => this.#leaving.signal.addEventListener("abort", resolve));
  }

  /** Follows the stream until the game is left, or the seat's language changes. */
  async #watch() {
    const { signal } = (this.#watching = new AbortController());
    const language = await offeredLanguage(this.table, this.seat.language);
    if (signal.aborted) return;
    setServerLanguage((this.language = language));
    const onConnection = (/** @type {boolean} */ connected) => {
      this.connected = connected;
      if (connected) this.#connections++;
      redraw();
    };
    // Resuming from the copy delivers what happened since it was read. A new copy would end every draft's scope.
    this.#update(this.session);
    const updates = this.table.watch({ from: this.session, signal, onConnection });
    for await (const { session, change } of updates) this.#update(session, change);
  }

  /**
   * @param {Session} session
   * @param {Change} [change]
   */
  #update(session, change) {
    rememberNamesIn(change ?? session);
    this.selectedId = this.selected?.id ?? "";
    const [before, allies] = [snapshot(this), this.#ownAllyIds()];
    this.session = withCastSorted(session);
    this.scopes.update(session, change);
    const next = sheetToOpen(this, before, change);
    if (next && next.id !== this.selectedId) {
      this.selectedId = next.id;
      if (this.tab === "play") scrollTo(0, 0);
    }

    if (change) {
      this.log.add(change);
      this.outbox.receive(change);
      if (change.events.some(({ quiet }) => !quiet)) this.news = change;
      if (!same(allies, this.#ownAllyIds())) this.#reloadLog();
    } else {
      this.news = undefined;
      this.#reloadLog();
      // The stream sends the whole session again when the seat becomes or stops being a director's.
      if (this.seen.length > 0) this.refreshSeat().catch(() => {});
    }
    const { revision, diceCommitment } = session;
    if (!change || change.settings) this.seen.push({ revision, diceCommitment });
    this.#updates.dispatchEvent(new Event("update"));
    redraw();
  }

  /** The allies that a player plays now. A character that changes sides alters this, with no edit to the seat. */
  #ownAllyIds() {
    return this.directing ? [] : this.mine.flatMap(({ id, ally }) => (ally ? id : []));
  }

  /** Which whispers and secrets the log holds depends on the seat's role, and on whom it plays. */
  #reloadLog() {
    this.log = new Log(this.table, this.session.revision);
    if (this.log.hasEarlier) this.log.loadEarlier().then(redraw, redraw); // on failure the log offers to try again
  }

  /** Polls the seat and the roster, since the stream reports neither an edit to a seat nor a frozen server. */
  #pollSeat() {
    setTimeout(async () => {
      if (this.left) return;
      // Whatever makes this fail ends the stream too, and is reported from there.
      if (this.connected) await this.refreshSeat().catch(() => {});
      this.#pollSeat();
    }, SEAT_POLL_MS);
  }
}

/**
 * @param {Memos} memos
 * @param {string} key
 * @param {() => unknown} make
 * @param {unknown} deps
 */
function memoize(memos, key, make, deps) {
  const depsKey = JSON.stringify([deps]);
  if (memos.get(key)?.depsKey !== depsKey) memos.set(key, { depsKey, value: make() });
  return memos.get(key)?.value;
}

/**
 * Sorts the characters by name, in place, for every list and picker. The server sends them in order of id.
 * @param {Session} session
 */
function withCastSorted(session) {
  session.characters.sort(byName);
  return session;
}
