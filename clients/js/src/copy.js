/** @import { Session } from "../types/schema.js" */
import { clone } from "./json.js";

/** A copy's hidden property: the session that it was made from, and the parts that have been copied or replaced. */
const PARTS = Symbol("parts");

/**
 * Every copy shares these accessors. Closures would give each one a hidden class of its own, which is slow.
 */
const ACCESSORS = new Map(
  ["characters", "scene", "prepared"].map((name) => [
    name,
    {
      enumerable: true,
      configurable: true,
      /** @this {any} */
      get() {
        const { session, own } = this[PARTS];
        return name in own ? own[name] : (own[name] = clone(session[name]));
      },
      /**
       * @this {any}
       * @param {unknown} value
       */
      set(value) {
        this[PARTS].own[name] = value;
      },
    },
  ]),
);

/** With this, Node's `console.log` shows values in place of accessors. */
const INSPECT = Symbol.for("nodejs.util.inspect.custom");
const AS_VALUES = {
  /** @this {Session} */
  value() {
    return { ...this };
  },
};

/**
 * Deeply copies a session, but each large part only when it is first read. Copying all of it for each change would
 * take longer than the rest of a move. `session` must never be altered afterwards.
 * @param {Session & Record<string, any>} session
 * @returns {Session}
 */
export function copyOnRead(session) {
  /** @type {any} */
  const copy = {};
  for (const name in session) {
    const accessor = ACCESSORS.get(name);
    if (accessor) Object.defineProperty(copy, name, accessor);
    else copy[name] = clone(session[name]);
  }
  // A Proxy, such as Vue's, may wrap a property's value only if it is writable.
  Object.defineProperty(copy, PARTS, { value: { session, own: {} }, writable: true });
  return Object.defineProperty(copy, INSPECT, AS_VALUES);
}
