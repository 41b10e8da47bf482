/** @import { Seat } from "../../js/types/schema.js" */
/** @import { Game } from "./game.js" */
import { nameOrRole } from "../data/seats.js";
import { allSeats } from "../requests/seats.js";
import { redraw } from "../ui/dom.js";

/**
 * Who is at the table. The stream does not report seats, so `Game` invalidates these lists at each poll. Each is fetched
 * again only when a view reads it.
 */
export class Roster {
  #members;
  #seats;
  /** The unknown seat ids that have already caused a fetch. @type {Set<string>} */
  #lookedUp = new Set();

  /** @param {Game} game */
  constructor(game) {
    this.#members = new LazyCache(async () => (await game.table.getRoster()).members);
    this.#seats = new LazyCache(() => allSeats(game.table));
  }

  /** Those who have a seat, or undefined until the first answer. */
  get members() {
    return this.#members.get();
  }

  /** For a director, every seat and unclaimed invitation, or undefined until the first answer. */
  get seats() {
    return this.#seats.get();
  }

  invalidate() {
    this.#members.invalidate();
    this.#seats.invalidate();
  }

  /**
   * Shows the result of a write at once.
   * @param {string} id
   * @param {Seat} [seat] Left out if it was removed.
   */
  setSeat(id, seat) {
    const others = (this.#seats.value ?? []).filter((each) => each.id !== id);
    this.#seats.value = seat ? [...others, seat] : others;
    this.invalidate();
  }

  /**
   * Names the sender of a change.
   * @param {string} seatId Empty for an API key, which has a director's rights.
   */
  nameOf(seatId) {
    if (!seatId) return "Director";
    const member = this.members?.find((each) => each.seatId === seatId);
    if (member) return nameOrRole(member);
    if (!this.#lookedUp.has(seatId)) {
      this.#lookedUp.add(seatId);
      this.invalidate(); // the seat may be newer than the cache
    }
    return "Someone";
  }
}

/**
 * A value that is fetched when it is read while stale. The old value stays meanwhile, and if the fetch fails.
 * @template T
 */
class LazyCache {
  /** @type {T | undefined} */
  value;
  #fetch;
  #stale = true;
  #inFlight = false;

  /** @param {() => Promise<T>} fetch */
  constructor(fetch) {
    this.#fetch = fetch;
  }

  get() {
    if (this.#stale && !this.#inFlight) this.#refresh();
    return this.value;
  }

  invalidate() {
    this.#stale = true;
    redraw();
  }

  async #refresh() {
    const before = this.value;
    [this.#stale, this.#inFlight] = [false, true];
    const fetched = await this.#fetch().catch(() => before);
    if (this.value === before) this.value = fetched; // a value that was set meanwhile is the newer
    this.#inFlight = false;
    redraw();
  }
}
