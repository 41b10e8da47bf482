/** @import { Table } from "../js/src/table.js" */
/** @import { Member } from "../js/types/schema.js" */
import { enumLabel } from "./format.js";
import { redraw } from "./ui/dom.js";

/**
 * Who is at the table. The stream does not report seats, so this is a cache that `Game` invalidates at each poll. It is
 * fetched again only when a view reads it.
 */
export class Roster {
  #table;
  /** @type {Member[] | undefined} */
  #members;
  #stale = true;
  #inFlight = false;
  /** The unknown seat ids that have already caused a fetch. @type {Set<string>} */
  #lookedUp = new Set();

  /** @param {Table} table */
  constructor(table) {
    this.#table = table;
  }

  /** The members as last fetched, or undefined until the first answer. */
  get members() {
    if (this.#stale && !this.#inFlight) this.#fetch();
    return this.#members;
  }

  invalidate() {
    this.#stale = true;
    redraw();
  }

  /**
   * Names the sender of a change.
   * @param {string} seatId Empty for an API key, which has a director's rights.
   */
  nameOf(seatId) {
    if (!seatId) return "Director";
    const member = this.members?.find((each) => each.seatId === seatId);
    if (member) return member.name.trim() || enumLabel(member.role);
    if (!this.#lookedUp.has(seatId)) {
      this.#lookedUp.add(seatId);
      this.invalidate(); // the seat may be newer than the cache
    }
    return "Someone";
  }

  async #fetch() {
    [this.#stale, this.#inFlight] = [false, true];
    try {
      this.#members = (await this.#table.getRoster()).members;
    } catch {
      // The old list stays until the next poll.
    }
    this.#inFlight = false;
    redraw();
  }
}
