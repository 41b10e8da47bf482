import { h } from "./dom.js";

const MAX_PIPS = 12;

/**
 * A row of pips, or a bar with its numbers where there would be too many to count.
 * @param {string} label
 * @param {number} filled
 * @param {number} size
 * @param {string} [kind]
 */
export function meter(label, filled, size, kind) {
  const props = { class: kind, role: "img", "aria-label": `${label}: ${filled} of ${size}` };
  if (size > MAX_PIPS) {
    const bar = h("span.bar", { style: { "--filled": `${(100 * filled) / size}%` } });
    return h("span.meter", props, bar, h("span.reading", {}, `${filled}/${size}`));
  }
  const pips = Array.from({ length: size }, (_, index) => h("i", { class: index < filled && "filled" }));
  return h("span.meter", props, pips);
}

/**
 * @param {string} label
 * @param {string} [kind]
 */
export function badge(label, kind) {
  return h("span.badge", { class: kind }, label, " ");
}
