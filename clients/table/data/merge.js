// A three-way merge of the API's JSON values. It touches neither the page nor the server.

import { isObject } from "../../js/src/json.js";
import { nameKey } from "./name-key.js";

/** @typedef {"mine" | "theirs"} Side */

/**
 * One value that both sides have changed, in different ways.
 * @typedef {object} Conflict
 * @property {string} key Identifies it from one `rebase` to the next.
 * @property {Step[]} path
 * @property {any} mine Undefined for an item that this side has removed.
 * @property {any} theirs
 * @property {boolean} [order] Both have reordered the list at `path`.
 */

/** @typedef {{ field: string } | { index: number, item: any }} Step */

/**
 * One item of a list, as each version has it. A version that lacks the item has undefined.
 * @typedef {{ base?: any, mine?: any, theirs?: any }} Row
 */

/** A world event has at most one of these fields, so they merge as one value. */
const TRIGGER = ["counterId", "round", "chancePercent"];

/**
 * A draft, and the version that it is based on. Objects merge by field and lists by item, at any depth. The draft is
 * updated in place, since the page finds a row's fields, and so the focus, by the row's identity.
 * @template {Record<string, any>} T
 */
export class Merge {
  /** The live version as of the last `rebase`, except where a conflict is open. @type {T} */
  #base;
  /** Maps each object in the draft to its original in the base, which follows a row through a renaming. */
  #originals = new WeakMap();
  /** @type {(conflict: Omit<Conflict, "key">) => Side | undefined} */
  #decide = () => undefined;

  /** @param {T} original */
  constructor(original) {
    this.draft = structuredClone(original);
    this.#base = this.#snapshot(this.draft);
  }

  /** The fields in which the draft differs from its base. */
  get edited() {
    return fieldsOf(this.draft, this.#base).filter((field) => !same(this.draft[field], this.#base[field]));
  }

  /**
   * Brings the live version's changes into the draft. The draft keeps its own value wherever there is a conflict.
   * @param {T} live
   * @param {(conflict: Conflict) => Side | undefined} [choose] Settles a conflict, or leaves it open.
   * @returns {Conflict[]} Those that are left open.
   */
  rebase(live, choose) {
    /** @type {Conflict[]} */
    const open = [];
    this.#decide = (found) => {
      const conflict = { ...found, key: found.path.map((step) => ("field" in step ? step.field : step.index)).join() };
      const side = choose?.(conflict);
      if (!side) open.push(conflict);
      return side;
    };
    this.#mergeObject(this.#base, this.draft, live, []);
    return open;
  }

  /**
   * Copies part of the draft for the base, and records the copies as its originals.
   * @param {any} mine
   * @returns {any}
   */
  #snapshot(mine) {
    if (Array.isArray(mine)) return mine.map((item) => this.#snapshot(item));
    if (!isObject(mine)) return mine;
    const base = Object.fromEntries(Object.entries(mine).map(([field, value]) => [field, this.#snapshot(value)]));
    this.#originals.set(mine, base);
    return base;
  }

  /**
   * @param {Row} versions
   * @param {Step[]} path
   * @returns {Row} The new base and draft.
   */
  #merge({ base, mine, theirs }, path) {
    if (same(base, theirs)) return { base, mine };
    if (same(mine, theirs)) return { base: this.#snapshot(mine), mine };
    if (Array.isArray(mine) && Array.isArray(theirs)) this.#mergeList((base ??= []), mine, theirs, path);
    else if (isObject(mine) && isObject(theirs)) this.#mergeObject((base ??= {}), mine, theirs, path);
    else return this.#mergeWhole({ base, mine, theirs }, path);
    return { base, mine };
  }

  /**
   * Takes one side's value whole.
   * @param {Row} versions
   * @param {Step[]} path
   * @returns {Row}
   */
  #mergeWhole({ base, mine, theirs }, path) {
    if (same(base, theirs)) return { base, mine };
    const side = same(mine, base) || same(mine, theirs) ? "theirs" : this.#decide({ path, mine, theirs });
    if (!side) return { base, mine };
    const copy = structuredClone(theirs);
    return { base: this.#snapshot(copy), mine: side === "mine" ? mine : copy };
  }

  /**
   * @param {Record<string, any>} base
   * @param {Record<string, any>} mine
   * @param {Record<string, any>} theirs
   * @param {Step[]} path
   */
  #mergeObject(base, mine, theirs, path) {
    this.#originals.set(mine, base);
    for (const field of fieldsOf(base, theirs).filter((each) => !TRIGGER.includes(each))) {
      const merged = this.#merge({ base: base[field], mine: mine[field], theirs: theirs[field] }, [...path, { field }]);
      setField(base, field, merged.base);
      setField(mine, field, merged.mine);
    }
    const [was, own, live] = [base, mine, theirs].map((each) => Object.fromEntries(TRIGGER.map((f) => [f, each[f]])));
    const trigger = this.#mergeWhole({ base: was, mine: own, theirs: live }, [...path, { field: "trigger" }]);
    for (const field of TRIGGER) {
      setField(base, field, trigger.base[field]);
      setField(mine, field, trigger.mine[field]);
    }
  }

  /**
   * @param {any[]} base
   * @param {any[]} mine
   * @param {any[]} theirs
   * @param {Step[]} path
   */
  #mergeList(base, mine, theirs, path) {
    const rows = this.#align(base, mine, theirs, path);
    const shared = new Set(rows.base.filter((row) => "mine" in row && "theirs" in row));
    const [was, own, live] = [rows.base, rows.mine, rows.theirs].map((list) => list.filter((row) => shared.has(row)));
    if (!sameOrder(was, live)) {
      const agreed = sameOrder(own, was) || sameOrder(own, live);
      const side = agreed ? "theirs" : this.#decide({ path, mine: [...mine], theirs, order: true });
      if (side) rows.base = reordered(rows.base, live);
      if (side === "theirs") rows.mine = reordered(rows.mine, live);
    }
    [...new Set([...rows.base, ...rows.theirs])].forEach((row, index) => {
      Object.assign(row, this.#merge(row, [...path, { index, item: row.mine ?? row.theirs }]));
    });
    for (const [version, list] of /** @type {const} */ ([
      ["base", base],
      ["mine", mine],
    ])) {
      const placed = withInsertions(rows[version], rows.theirs).map((row) => row[version]);
      list.splice(0, Infinity, ...placed.filter((item) => item !== undefined));
    }
  }

  /**
   * Finds which items of three versions of a list are the same item.
   * @param {any[]} base
   * @param {any[]} mine
   * @param {any[]} theirs
   * @param {Step[]} path
   * @returns {Record<keyof Row, Row[]>} Each version's rows, in its own order.
   */
  #align(base, mine, theirs, path) {
    const last = path.at(-1);
    const ofIds = Boolean(last && "field" in last && /^turnOrder$|Ids$/.test(last.field));
    /** @type {Row[]} */
    const baseRows = base.map((item) => ({ base: item }));
    /** @type {Matcher[]} */
    const alike = [(row, item) => item.id && row.base?.id === item.id, (row, item) => row.base === item];
    if (!ofIds) {
      alike.push(
        (row, item) => isObject(item) && same(row.base, item),
        (row, item) => isNamesake(row.base, item),
      );
    }
    /** @type {Matcher} */
    const reworded = (row, item) => !ofIds && isRewording(row.base, item);

    const mineRows = pair(baseRows, mine, "mine", [
      (row, item) => this.#originals.get(item) === row.base,
      ...alike,
      reworded,
    ]);
    const theirRows = pair([...new Set([...baseRows, ...mineRows])], theirs, "theirs", [
      ...alike,
      (row, item) =>
        (item.id && row.mine?.id === item.id) || row.mine === item || (!ofIds && isNamesake(row.mine, item)),
      (row, item) => isRenaming(row.base, item) && base.indexOf(row.base) === theirs.indexOf(item),
      reworded,
    ]);
    // Both have added it. Starting from their spelling of the name keeps a difference of case from being a conflict.
    for (const row of theirRows.filter((each) => each.base === undefined && isNamesake(each.mine, each.theirs))) {
      row.base = isObject(row.theirs) ? { name: row.theirs.name } : row.theirs;
    }
    return { base: baseRows, mine: mineRows, theirs: theirRows };
  }
}

/** @typedef {(row: Row, item: any) => unknown} Matcher */

/**
 * Puts each item of one side in a row. Each matcher in turn pairs the items and rows that are still free, and an item
 * that is left over gets a new row.
 * @param {Row[]} rows
 * @param {any[]} items
 * @param {Side} side
 * @param {Matcher[]} matchers
 */
function pair(rows, items, side, matchers) {
  /** @type {(Row | undefined)[]} */
  const paired = [];
  for (const matches of matchers) {
    items.forEach((item, index) => {
      const row = (paired[index] ??= rows.find((each) => !(side in each) && matches(each, item)));
      if (row) row[side] = item;
    });
  }
  return items.map((item, index) => paired[index] ?? /** @type {Row} */ ({ [side]: item }));
}

/**
 * Adds the rows of `theirs` that `rows` lacks, each before the row that follows it there, or else at the end.
 * @param {Row[]} rows
 * @param {Row[]} theirs
 */
function withInsertions(rows, theirs) {
  const all = [...rows];
  let next = all.length;
  for (const row of theirs.toReversed()) {
    if (all.includes(row)) next = all.indexOf(row);
    else all.splice(next, 0, row);
  }
  return all;
}

/**
 * Puts some of the rows in a new order, within the places that they take up.
 * @param {Row[]} rows
 * @param {Row[]} order
 */
function reordered(rows, order) {
  let next = 0;
  return rows.map((row) => (order.includes(row) ? order[next++] : row));
}

/** @type {(a: Row[], b: Row[]) => boolean} */
const sameOrder = (a, b) => a.every((row, index) => row === b[index]);

/** @type {(...objects: object[]) => string[]} */
const fieldsOf = (...objects) => [...new Set(objects.flatMap(Object.keys))];

/**
 * @param {Record<string, any>} object
 * @param {string} field
 * @param {unknown} value
 */
function setField(object, field, value) {
  if (value !== undefined) object[field] = value;
  else if (object[field] !== undefined) delete object[field];
}

/**
 * Deep equality, in which a field that is left out equals its default, as it does on the server.
 * @param {any} a
 * @param {any} b
 * @returns {boolean}
 */
export function same(a, b) {
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => same(item, b[i]));
  if (isObject(a) && isObject(b)) return fieldsOf(a, b).every((field) => same(a[field], b[field]));
  return a === b || (isDefault(a) && isDefault(b));
}

/** @param {any} value */
export function isDefault(value) {
  return !value || value.length === 0 || (typeof value === "string" && /^[A-Z_]+_UNSPECIFIED$/.test(value));
}

/**
 * Whether two items, or two strings, have one name. Items with different ids never do.
 * @param {any} a
 * @param {any} b
 */
function isNamesake(a, b) {
  const [first, second] = [a, b].map((item) => nameKey(typeof item === "string" ? item : (item?.name ?? "")));
  return first !== "" && first === second && !(a.id && b.id && a.id !== b.id);
}

/**
 * Whether two items without ids differ in their names alone.
 * @param {any} a
 * @param {any} b
 */
function isRenaming(a, b) {
  return isObject(a) && !a.id && same({ ...a, name: "" }, { ...b, name: "" });
}

/**
 * Whether two strings begin or end alike, for over half of the shorter.
 * @param {unknown} a
 * @param {unknown} b
 */
function isRewording(a, b) {
  if (typeof a !== "string" || typeof b !== "string" || !a.trim() || !b.trim()) return false;
  const half = Math.floor(Math.min(a.length, b.length) / 2) + 1;
  return a.startsWith(b.slice(0, half)) || a.endsWith(b.slice(-half));
}
