/** @import { Table } from "../../js/src/table.js" */
/** @import { Change, Event } from "../../js/types/schema.js" */

const PAGE = 100;

/** The most recent changes in a session's log, oldest first. */
export class Log {
  /** @type {Change[]} */
  changes = [];
  #table;
  #after;
  #capacity = 2 * PAGE;

  /**
   * @param {Table} table
   * @param {number} revision The revision after which the stream takes over.
   */
  constructor(table, revision) {
    this.#table = table;
    this.#after = revision;
  }

  get hasEarlier() {
    return this.#after > 1;
  }

  /** @param {Change} change */
  add(change) {
    this.changes.push(change);
    if (this.changes.length > this.#capacity) this.#after = this.changes.splice(0, 1)[0].revision;
  }

  async loadEarlier() {
    const last = this.#after;
    const afterRevision = Math.max(1, last - PAGE);
    this.#capacity += PAGE;
    const earlier = [];
    for await (const change of this.#table.changes({ afterRevision })) {
      if (change.revision <= last) earlier.push(change);
      if (change.revision >= last) break;
    }
    if (last !== this.#after) return; // another load got there first
    this.changes.unshift(...earlier);
    this.#after = afterRevision;
  }

  /** The revisions whose roll was made again. */
  rerolled() {
    const undone = this.undone();
    /** @type {Map<string | undefined, number>} */
    const latest = new Map();
    /** @type {Set<number | undefined>} */
    const rerolled = new Set();
    for (const { revision, events } of this.changes.filter((change) => !undone.has(change.revision))) {
      for (const { subject, actionResolved } of events) {
        if (actionResolved?.reroll) rerolled.add(latest.get(subject?.id));
        if (actionResolved) latest.set(subject?.id, revision);
      }
    }
    return rerolled;
  }

  /** The events since the turn, phase or scene began that are not undone, latest first. */
  thisTurn() {
    const undone = this.undone();
    const events = this.changes
      .filter(({ revision }) => !undone.has(revision))
      .flatMap(({ revision, events }) => events.map((event) => ({ revision, event })));
    return events.slice(events.findLastIndex(({ event }) => movesPlayOn(event)) + 1).reverse();
  }

  /** The revisions that were taken back. */
  undone() {
    return new Set(this.changes.flatMap(({ events }) => events.flatMap((event) => event.undone?.revision ?? [])));
  }
}

/** @param {Event} event */
export function rollOf(event) {
  return (event.actionResolved ?? event.quickActionResolved ?? event.actionAssisted)?.roll;
}

/** @param {Event} event */
function movesPlayOn({ turnBegan, phaseBegan, sceneStarted, sceneEnded, turnsBegan, turnsEnded }) {
  return Boolean(turnBegan ?? phaseBegan ?? sceneStarted ?? sceneEnded ?? turnsBegan ?? turnsEnded);
}
