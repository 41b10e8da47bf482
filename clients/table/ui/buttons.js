/** @import { Sender } from "../requests/sender.js" */
/** @import { Child } from "./dom.js" */
/** @import { Draft } from "./fields.js" */
import { h } from "./dom.js";

/**
 * @typedef {object} ButtonOptions
 * @property {string} [class]
 * @property {string} [key]
 * @property {string} [name] What a screen reader calls it, if the label is not enough.
 * @property {Child} [closed] Why it cannot be used now.
 * @property {string} [note] What it does, shown unless it is `closed`.
 * @property {boolean} [waiting]
 * @property {boolean} [submit] Enter in a field of its form presses it.
 * @property {Draft} [draft] The form that a command sends.
 */

/**
 * A button. When `closed` it uses aria-disabled and stays focusable, so that keyboard focus is kept and a screen reader
 * finds the reason.
 * @param {Child} label
 * @param {(event: MouseEvent) => unknown} press
 * @param {ButtonOptions} [buttonOptions]
 */
export function button(label, press, { name, closed, note, waiting, submit, key, class: kind } = {}) {
  const disabled = Boolean(closed || waiting);
  const onclick = (/** @type {MouseEvent} */ event) => {
    event.preventDefault(); // a sandboxed frame may not submit forms, so none is ever submitted
    const { form } = /** @type {HTMLButtonElement} */ (event.currentTarget);
    if (!disabled && (!submit || form?.reportValidity())) press(event);
  };
  const props = { type: submit ? "submit" : "button", "aria-label": name, "aria-disabled": disabled || undefined };
  const small = closed || note;
  return h(
    "button",
    { ...props, key, class: [kind, closed && "closed"], onclick },
    label,
    small && h("small", {}, " ", small),
  );
}

/**
 * A button that runs `work` through the sender and shows as busy meanwhile. A double click or a held key runs it once.
 * @param {Sender} sender
 * @param {Child} label
 * @param {() => Promise<unknown>} work
 * @param {ButtonOptions} [buttonOptions]
 */
export function command(sender, label, work, buttonOptions) {
  const press = (/** @type {MouseEvent} */ { detail, currentTarget }) => {
    if (detail <= 1) sender.send(() => whileBusy(/** @type {Element} */ (currentTarget), work), buttonOptions?.draft);
  };
  const view = button(label, press, { ...buttonOptions, waiting: sender.busy });
  view.props.onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.repeat && event.key === "Enter") event.preventDefault();
  };
  return view;
}

/**
 * Marks a control as busy for as long as its work takes.
 * @param {Element} control
 * @param {() => Promise<unknown>} work
 */
export async function whileBusy(control, work) {
  control.setAttribute("aria-busy", "true");
  try {
    await work();
  } finally {
    control.removeAttribute("aria-busy");
  }
}
