/** @import { Change } from "../../js/types/schema.js" */
/** @import { Conflict, Side } from "../data/merge.js" */
/** @import { Game } from "../game/game.js" */
/** @import { SendOptions } from "../game/outbox.js" */
import { capitalized, enumLabel, fieldLabel, listed } from "../data/format.js";
import { isDefault, Merge, same } from "../data/merge.js";
import { lastNameOf } from "../requests/known-names.js";
import { button } from "../ui/buttons.js";
import { h } from "../ui/dom.js";

/** How many characters of each side of a conflict are shown. */
const EXCERPT = 240;

/**
 * A form's draft of a value that play keeps changing. Whatever the user has not edited follows the live value. What
 * both have changed is a conflict until the user picks a side.
 * @template {Record<string, any>} T
 */
export class Edits {
  #game;
  #current;
  #merge;

  /**
   * @param {Game} game
   * @param {T} original
   * @param {() => T | undefined} current Returns the live value, or undefined if it was deleted.
   */
  constructor(game, original, current) {
    this.#game = game;
    this.#current = current;
    this.#merge = new Merge(original);
    this.draft = this.#merge.draft;
  }

  get gone() {
    return !this.#current();
  }

  /** The fields that the user has changed. */
  get edited() {
    return this.#merge.edited;
  }

  /** Whether the user has changed anything. It is bound, for use as a dialog's `unsaved`. */
  isDirty = () => this.edited.length > 0;

  /** Merges live changes into the draft, and renders the conflicts. Call it before rendering the fields. */
  reconcile() {
    const live = this.#current();
    const conflicts = live ? this.#merge.rebase(live) : [];
    const conflictView = (/** @type {Conflict} */ conflict) => {
      const notes = excerpts(conflict);
      const choice = (/** @type {string} */ label, /** @type {Side} */ side) => {
        const choose = () => {
          this.#game.sender.problem = ""; // it may be asking for this choice
          if (live) this.#merge.rebase(live, ({ key }) => (key === conflict.key ? side : undefined));
        };
        return button(label, choose, { class: "move", note: notes[side] });
      };
      return h(
        "div.call.stack",
        { key: conflict.key, role: "group", "aria-label": `Contested: ${subjectOf(conflict)}` },
        h("p", {}, `Play has ${whatPlayDid(conflict)} since this form opened.`),
        h("div.moves", {}, choice("Keep play’s", "theirs"), choice("Keep mine", "mine")),
      );
    };
    return h("div.stack.conflicts", { tabindex: -1 }, conflicts.map(conflictView));
  }

  /**
   * The fields that the user has changed, merged with a live value. It throws while there is a conflict.
   * @param {T | undefined} live
   * @returns {Partial<T> | undefined} Undefined if there is nothing to save.
   */
  changesTo(live) {
    if (!live) throw new Error("What this form edits is gone, so nothing was saved.");
    const conflicts = this.#merge.rebase(live);
    if (conflicts.length > 0) {
      document.querySelector("dialog:last-of-type .conflicts")?.scrollIntoView();
      throw new Error(`Play has ${listed(conflicts.map(whatPlayDid))}. Choose which to keep.`);
    }
    const fields = this.edited.map((field) => [field, this.draft[field]]);
    return fields.length > 0 ? Object.fromEntries(fields) : undefined;
  }

  /**
   * Sends the fields that the user changed, so that the rest are left alone.
   * @param {(fields: Partial<T>, options: SendOptions & { expectedRevision: number }) => Promise<{ change: Change }>} send
   */
  save(send) {
    return this.#game.edit((options) => {
      const fields = this.changesTo(this.#current());
      return fields && send(fields, options);
    });
  }
}

/**
 * Returns a function that reports whether the draft has changed since this call.
 * @param {object} draft
 */
export function dirtyCheck(draft) {
  const blank = structuredClone(draft);
  return () => !same(draft, blank);
}

/** @param {Conflict} conflict */
function whatPlayDid(conflict) {
  const isItem = "item" in conflict.path[conflict.path.length - 1];
  const verb = isItem && conflict.theirs === undefined ? "removed" : "changed";
  return `${verb} ${isItem ? "" : "the "}${subjectOf(conflict)}`;
}

/**
 * Names what is in conflict, such as "stress" or "severity of “Burned”".
 * @param {Conflict} conflict
 */
function subjectOf({ path, order }) {
  const words = path.flatMap((step, index) => {
    if ("item" in step) return `“${clip(step.item?.name || step.item?.text || format(step.item, ""), 0, 40)}”`;
    if (path[index + 1] && "item" in path[index + 1]) return []; // an item's name says enough
    return (index < path.length - 1 ? "the " : "") + fieldLabel(step.field);
  });
  const subject = words.reverse().join(" of ");
  return order && !subject.startsWith("turn order") ? `order of the ${subject}` : subject;
}

/**
 * Each side of a conflict as text. Long texts are shown from just before where they differ.
 * @param {Conflict} conflict
 */
function excerpts({ path, mine, theirs }) {
  const last = path[path.length - 1];
  const [own, live] = [mine, theirs].map((value) => {
    return "field" in last ? format(value, last.field) : value === undefined ? "Removed" : format(value, "");
  });
  let shared = 0;
  while (shared < own.length && own[shared] === live[shared]) shared++;
  const start = shared > EXCERPT / 2 ? shared - EXCERPT / 4 : 0;
  return { mine: clip(own, start, EXCERPT), theirs: clip(live, start, EXCERPT) };
}

/**
 * @param {string} text
 * @param {number} start
 * @param {number} length
 */
function clip(text, start, length) {
  return (start > 0 ? "…" : "") + text.slice(start, start + length) + (text.length > start + length ? "…" : "");
}

/**
 * Formats any value of a sheet, a scene or the settings as text.
 * @param {any} value
 * @param {string} field
 * @returns {string}
 */
function format(value, field) {
  if (Array.isArray(value)) return value.map((item) => format(item, field)).join("; ") || "None";
  if (value && typeof value === "object") {
    const parts = Object.entries(value).filter(([key, part]) => key !== "id" && !isDefault(part));
    return parts.map(([key, part]) => detail(key, part)).join(" ") || "None";
  }
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (["turnOrder", "characterIds"].includes(field)) return lastNameOf("characterId", value) ?? "One of its cast";
  if (field === "counterId") return lastNameOf(field, value) ?? "Its own";
  return /^[A-Z]+_[A-Z\d_]+$/.test(value) ? enumLabel(value) : capitalized(String(value ?? "")) || "None";
}

/**
 * @param {string} key
 * @param {unknown} part
 */
function detail(key, part) {
  if (["name", "text", "severity", "units"].includes(key)) return String(part);
  const label = fieldLabel(key);
  return part === true ? `(${label})` : `(${label}: ${format(part, key)})`;
}
