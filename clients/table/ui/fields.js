// Form fields. Each shows and edits one key of a draft, which is a plain object that outlives any redraw.
// They all listen for `input`. A redraw can come between that and `change`, and would put the old value back.

/** @import { Child } from "./dom.js" */
import { nameKey } from "../data/name-key.js";
import { button } from "./buttons.js";
import { h } from "./dom.js";
import { fieldErrors, idOf } from "./errors.js";

/** @typedef {Record<string, any>} Draft */
/** @typedef {{ value: string, label: Child, closed?: Child, note?: string, class?: string }} Choice */
/** @typedef {{ target: HTMLInputElement }} Edit */

export const required = { required: true };

/**
 * The ARIA attributes and message for a control's server error, and the handler that clears it on input.
 * @param {string} id
 */
function errorOf(id) {
  const error = fieldErrors.get(id);
  return {
    attributes: error ? { "aria-invalid": true, "aria-describedby": `${id}-fault` } : {},
    message: error && h("p.fault", { id: `${id}-fault` }, error),
    oninput: () => fieldErrors.delete(id),
  };
}

/**
 * @param {string} label
 * @param {string} id
 * @param {string} tag
 * @param {object} attributes
 * @param {Child} [content]
 */
function labelled(label, id, tag, attributes, content) {
  const error = errorOf(id);
  const control = h(tag, { id, ...attributes, ...error.attributes }, content);
  return h("div.field", { oninput: error.oninput }, h("label", { for: id }, label), control, error.message);
}

/**
 * What is typed in a field. Text with nothing visible in it counts as none, so that it does not satisfy `required`.
 * @param {HTMLInputElement} field
 */
function typedIn({ value }) {
  return nameKey(value) ? value : "";
}

/** @typedef {(label: string, draft: Draft, key: string, attributes?: object) => Child} Field */

/** @type {Field} */
export const text = (label, draft, key, attributes) => {
  const oninput = (/** @type {Edit} */ { target }) => (draft[key] = typedIn(target));
  const props = { autocomplete: "off", value: draft[key] ?? "", oninput };
  return labelled(label, idOf(draft, key), "input", { ...props, ...attributes });
};

/**
 * A number field. It is compared with the draft as a number, so that partial input such as "00" is not overwritten.
 * @type {Field}
 */
export const number = (label, draft, key, attributes) => {
  const oninput = (/** @type {Edit} */ { target }) => (draft[key] = target.value ? target.valueAsNumber : undefined);
  const props = { type: "number", min: 0, valueAsNumber: draft[key] ?? NaN, oninput };
  return labelled(label, idOf(draft, key), "input", { ...props, ...attributes });
};

/** @type {Field} */
export const paragraph = (label, draft, key, attributes) => {
  const oninput = (/** @type {Edit} */ { target }) => (draft[key] = typedIn(target));
  return labelled(label, idOf(draft, key), "textarea", { rows: 2, value: draft[key] ?? "", oninput, ...attributes });
};

/**
 * A list of strings, one a line. Pass it through `tidy` before sending it.
 * @type {Field}
 */
export const lines = (label, draft, key) => {
  const oninput = (/** @type {Edit} */ { target }) => (draft[key] = target.value.split("\n"));
  return paragraph(`${label}, one a line`, draft, key, { rows: 3, value: draft[key].join("\n"), oninput });
};

/** @param {string[]} typed */
export function tidy(typed) {
  return typed.map((line) => line.trim()).filter(Boolean);
}

/** @type {Field} */
export const check = (label, draft, key) => {
  const oninput = (/** @type {Edit} */ { target }) => (draft[key] = target.checked);
  return h("label.check", {}, h("input", { type: "checkbox", checked: Boolean(draft[key]), oninput }), label);
};

/** @typedef {(label: string, draft: Draft, key: string, choices: Choice[], changed?: () => void) => Child} Picker */

/** @type {Picker} */
export const select = (label, draft, key, choices, changed) => {
  const oninput = (/** @type {Edit} */ { target }) => {
    draft[key] = target.value;
    changed?.();
  };
  const options = choices.map(({ value, label, closed }) =>
    h("option", { key: value, value, disabled: Boolean(closed) }, label, closed && [" (", closed, ")"]),
  );
  const value = draft[key] ?? "";
  const gone = !choices.some((choice) => choice.value === value); // `required` then makes the user pick another
  return labelled(label, idOf(draft, key), "select", { value, required: gone, oninput }, options);
};

/**
 * Radio buttons or, if `draft[key]` is an array, checkboxes that keep the order of picking.
 * @type {Picker}
 */
export const chips = (label, draft, key, choices, changed) => {
  const id = idOf(draft, key);
  const many = Array.isArray(draft[key]);
  const chip = (/** @type {Choice} */ choice) => {
    const { value, closed } = choice;
    const checked = many ? draft[key].includes(value) : draft[key] === value;
    const oninput = () => {
      if (!many) draft[key] = value;
      else if (checked) draft[key] = draft[key].filter((/** @type {string} */ each) => each !== value);
      else draft[key] = [...draft[key], value];
      changed?.();
    };
    const input = { type: many ? "checkbox" : "radio", name: id, disabled: Boolean(closed) && !checked };
    const note = closed || choice.note;
    return h(
      "label.chip",
      { key: value, class: choice.class },
      h("input", { ...input, checked, oninput }),
      h("span", {}, h("span.chip-label", {}, choice.label), note && h("small", {}, " ", note)),
    );
  };
  const error = errorOf(id);
  const all = h("div.chips", {}, choices.map(chip));
  return (
    choices.length > 0 && h("fieldset", { id, oninput: error.oninput }, h("legend", {}, label), all, error.message)
  );
};

/**
 * A list of drafts that can grow and shrink.
 * @template {Draft} T
 * @param {string} noun
 * @param {T[]} list
 * @param {() => Draft} blank
 * @param {(item: T) => Child} fieldsOf
 */
export function rows(noun, list, blank, fieldsOf) {
  const row = (/** @type {T} */ item, /** @type {number} */ index) =>
    h(
      "div.item",
      { key: idOf(item), role: "group", "aria-label": `${noun} ${index + 1}` },
      h("div.stack", {}, fieldsOf(item)),
      button("×", () => list.splice(index, 1), { class: "icon", name: `Remove ${noun} ${index + 1}` }),
    );
  const add = (/** @type {Event} */ event) => {
    list.push(/** @type {T} */ (blank()));
    const adder = /** @type {Element} */ (event.currentTarget);
    requestAnimationFrame(() => {
      if (document.activeElement !== adder) return;
      /** @type {HTMLElement | null | undefined} */ (adder.previousElementSibling?.querySelector("[id]"))?.focus();
    });
  };
  return h("div.items", { tabindex: -1 }, list.map(row), button(`Add ${noun}`, add, { class: "add" }));
}

/** @param {...Child} fields */
export function row(...fields) {
  return h("div.row", {}, ...fields);
}

/**
 * @param {string} title
 * @param {...Child} fields
 */
export function group(title, ...fields) {
  return h("fieldset.group", {}, h("legend", {}, title), h("div.stack", {}, ...fields));
}

/**
 * @param {Child} title
 * @param {...Child} content
 */
export function folded(title, ...content) {
  return h("details", {}, h("summary", {}, title), h("div.stack", {}, ...content));
}
