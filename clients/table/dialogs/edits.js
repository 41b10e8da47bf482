/** @import { Game } from "../game.js" */
/** @import { Change } from "../../js/types/schema.js" */
import { capitalized, enumLabel, unCamel } from "../format.js";
import { button } from "../ui/buttons.js";
import { h } from "../ui/dom.js";

/** @type {(a: unknown, b: unknown) => boolean} */
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/**
 * A three-way merge between a form's draft and a value that play keeps changing. A field that the user has not edited
 * follows the live value. One that both have changed is a conflict until the user picks a side.
 * @template {Record<string, any>} T
 */
export class Edits {
  #game;
  #current;
  /** The merge base: for each field, the live value that the user last saw. */
  #base;

  /**
   * @param {Game} game
   * @param {T} original
   * @param {() => T | undefined} current Returns the live value, or undefined if it was deleted.
   */
  constructor(game, original, current) {
    this.#game = game;
    this.#current = current;
    this.#base = structuredClone(original);
    this.draft = structuredClone(original);
  }

  get gone() {
    return !this.#current();
  }

  /** The fields that the user has changed. */
  get edited() {
    return Object.keys(this.draft).filter((field) => !same(this.draft[field], this.#base[field]));
  }

  /** Merges live changes into the draft, and renders the conflicts. Call it before rendering the fields. */
  reconcile() {
    const current = this.#current() ?? this.#base;
    const conflictView = (/** @type {string} */ field) => {
      const name = unCamel(field);
      const side = (/** @type {string} */ label, /** @type {T} */ winner) =>
        button(label, () => this.#resolve(field, current, winner), {
          class: "move",
          note: this.#format(winner[field], field),
        });
      return h(
        "div.call.stack",
        { key: field, role: "group", "aria-label": `Contested: ${name}` },
        h("p", {}, `Play has changed the ${name} since this form opened.`),
        h("div.moves", {}, side("Keep play’s", current), side("Keep mine", this.draft)),
      );
    };
    return h("div.stack.contests", { tabindex: -1 }, this.#conflicts(current).map(conflictView));
  }

  /**
   * Sends the fields that the user changed, so that the rest are left alone.
   * @param {(fields: Partial<T>, options: { expectedRevision: number }) => Promise<{ change: Change }>} send
   */
  save(send) {
    return this.#game.edit((options) => {
      const current = this.#current();
      if (!current) throw new Error("What this form edits is gone, so nothing was saved.");
      const conflicts = this.#conflicts(current).map(unCamel);
      if (conflicts.length > 0) {
        document.querySelector(".contests")?.scrollIntoView();
        throw new Error(`Play has changed the ${conflicts.join(" and ")} too. Choose which to keep.`);
      }
      const fields = Object.fromEntries(this.edited.map((field) => [field, this.draft[field]]));
      return this.edited.length > 0 ? send(/** @type {Partial<T>} */ (fields), options) : undefined;
    });
  }

  /**
   * Merges the fields that do not conflict, and returns those that do.
   * @param {T} current
   */
  #conflicts(current) {
    const moved = () => Object.keys(this.draft).filter((field) => !same(current[field], this.#base[field]));
    for (const field of moved()) {
      const mine = this.draft[field];
      if (same(mine, this.#base[field]) || same(mine, current[field])) this.#resolve(field, current, current);
    }
    return moved();
  }

  /**
   * @param {keyof T} field
   * @param {T} current
   * @param {T} winner
   */
  #resolve(field, current, winner) {
    this.#base[field] = structuredClone(current[field]);
    if (!same(this.draft[field], winner[field])) this.draft[field] = structuredClone(winner[field]);
  }

  /**
   * Formats any value of a sheet, a scene or the settings as text.
   * @param {any} value
   * @param {string} field
   * @returns {string}
   */
  #format(value, field) {
    if (Array.isArray(value)) return value.map((item) => this.#format(item, field)).join("; ") || "None";
    if (value && typeof value === "object") {
      const parts = Object.entries(value).filter(([key, part]) => !/^id$|Id$/.test(key) && isSet(part));
      return parts.map(([key, part]) => this.#detail(key, part)).join(" ");
    }
    if (typeof value === "boolean") return value ? "Yes" : "No";
    if (["turnOrder", "characterIds"].includes(field)) return this.#game.nameOf(value);
    return /^[A-Z]+_[A-Z\d_]+$/.test(value) ? enumLabel(value) : capitalized(String(value ?? "")) || "None";
  }

  /**
   * @param {string} key
   * @param {unknown} part
   */
  #detail(key, part) {
    if (["name", "text", "severity", "units"].includes(key)) return String(part);
    return part === true ? `(${unCamel(key)})` : `(${unCamel(key)}: ${this.#format(part, key)})`;
  }
}

/** @param {any} value */
function isSet(value) {
  return Array.isArray(value) ? value.length > 0 : Boolean(value) && !String(value).endsWith("_UNSPECIFIED");
}

/**
 * Returns a function that reports whether the draft has changed since this call.
 * @param {object} draft
 */
export function dirtyCheck(draft) {
  const blank = structuredClone(draft);
  return () => !same(draft, blank);
}
