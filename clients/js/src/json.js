/**
 * @param {string} text
 * @returns {any} Undefined if the text is not JSON.
 */
export function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * Deeply copies parsed JSON, several times faster than `structuredClone` does.
 * @template T
 * @param {T} value
 * @returns {T}
 */
export function clone(value) {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return /** @type {T} */ (value.map(clone));
  const copy = { ...value };
  for (const key in copy) if (typeof copy[key] === "object") copy[key] = clone(copy[key]);
  return copy;
}

/**
 * Copies a call's parameters without the blank ones. `JSON.stringify` would write NaN or an invalid date as null, and
 * so drop a guard or a filter. Those become text, which the server refuses.
 * @param {Record<string, any>} given
 * @returns {Record<string, any>}
 */
export function parameters(given) {
  /** @type {Record<string, any>} */
  const kept = {};
  for (const name in given) {
    const value = given[name];
    if (value === undefined || value === null || value === "") continue;
    if (value instanceof Date) kept[name] = value.toJSON() ?? String(value);
    else if (typeof value === "object") kept[name] = parameters(value);
    else kept[name] = typeof value === "boolean" || Number.isFinite(value) ? value : String(value);
  }
  return kept;
}

/**
 * Whether a value is a JSON object, and not an array or null.
 * @param {unknown} value
 * @returns {value is Record<string, any>}
 */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
