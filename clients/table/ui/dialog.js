/** @import { Sender } from "../sender.js" */
/** @import { Child } from "./dom.js" */
/** @import { Draft } from "./fields.js" */
import { button, command } from "./buttons.js";
import { h, redraw } from "./dom.js";

/**
 * @typedef {object} Dialog
 * @property {string} title
 * @property {() => Child} body
 * @property {Draft} [draft] What its fields edit. The server's field errors are marked on it.
 * @property {() => boolean} [unsaved] Whether closing would lose work. By default, whether anything was typed.
 * @property {string} [confirm] The label of the button that runs it.
 * @property {() => Promise<unknown>} [run] The dialog closes if this succeeds, and keeps its form if not.
 * @property {() => string | undefined} [closed] Why it cannot be run now.
 * @property {() => string | undefined} [caution] What to have the user confirm before it runs.
 * @property {() => Child} [buttons] In place of the usual ones.
 * @property {boolean} [wide]
 */

/** @typedef {{ dialog: Dialog, key: number, opener: Element | null, typed: boolean }} Layer */

/** The open dialogs, each over the one that opened it. */
export class Dialogs {
  /** @type {Layer[]} */
  #layers = [];
  #opened = 0;
  #sender;

  /** @param {Sender} sender */
  constructor(sender) {
    this.#sender = sender;
  }

  get anyOpen() {
    return this.#layers.length > 0;
  }

  get anyUnsaved() {
    return this.#layers.some(isUnsaved);
  }

  /** @param {Dialog} dialog */
  open(dialog) {
    this.#layers.push({ dialog, key: ++this.#opened, opener: document.activeElement, typed: false });
    this.#sender.problem = "";
  }

  /**
   * Closes a dialog, with any that are over it.
   * @param {Dialog} dialog
   */
  close(dialog) {
    const index = this.#layers.findIndex((layer) => layer.dialog === dialog);
    if (index < 0) return;
    const [{ opener }] = this.#layers.splice(index);
    this.#sender.problem = "";
    redraw();
    queueMicrotask(() => {
      const next = opener?.isConnected ? opener : (document.querySelector("dialog") ?? document.querySelector("main"));
      /** @type {HTMLElement | null} */ (next)?.focus({ preventScroll: true });
    });
  }

  /** Backs out of the top dialog, and asks first if that would lose work. */
  dismiss() {
    const top = this.#layers.at(-1);
    if (!top) return;
    if (!isUnsaved(top)) return this.close(top.dialog);
    this.open({
      title: "Discard this form?",
      body: () => h("p", {}, "What you have filled in is not saved."),
      buttons: () => [
        button("Keep editing", () => this.dismiss(), { class: "primary" }),
        button("Discard", () => this.close(top.dialog)),
      ],
    });
  }

  /** @param {Child} [notice] Shown inside the top dialog, which covers the page. */
  view(notice) {
    return this.#layers.map((layer) => this.#modal(layer, layer === this.#layers.at(-1), notice));
  }

  /**
   * @param {Layer} layer
   * @param {boolean} top
   * @param {Child} notice
   */
  #modal(layer, top, notice) {
    const { dialog, key } = layer;
    const created = (/** @type {HTMLDialogElement} */ element) => element.isConnected && element.showModal();
    const onkeydown = (/** @type {KeyboardEvent} */ event) => {
      if (event.key !== "Escape" || event.isComposing) return;
      event.preventDefault();
      this.dismiss();
    };
    // A phone's back gesture closes a dialog without asking the page.
    const onclose = (/** @type {{ target: HTMLDialogElement }} */ { target }) => {
      if (!this.#layers.includes(layer)) return;
      target.showModal();
      if (top) this.dismiss();
    };
    const oninput = (/** @type {InputEvent} */ { inputType }) => (layer.typed ||= Boolean(inputType));
    const titleId = `dialog-title-${key}`;
    return h(
      "dialog",
      { key, class: dialog.wide && "wide", "aria-labelledby": titleId, tabindex: -1, created, onkeydown, onclose },
      h(
        "form",
        { onsubmit: (/** @type {Event} */ event) => event.preventDefault(), oninput },
        h("h2", { id: titleId }, dialog.title),
        h("div.stack.dialog-body", {}, dialog.body()),
        h("p.problem", { role: "alert" }, top && this.#sender.problem),
        top && notice,
        h("div.buttons.dialog-buttons", {}, dialog.buttons?.() ?? this.#buttons(dialog)),
      ),
    );
  }

  /** @param {Dialog} dialog */
  #buttons(dialog) {
    const { run, confirm, draft } = dialog;
    const cancel = button(run ? "Cancel" : "Close", () => this.dismiss());
    if (!run) return cancel;
    const finish = () => run().then(() => this.close(dialog));
    const buttonOptions = { class: "primary", submit: true, closed: dialog.closed?.(), draft };
    const caution = dialog.caution?.();
    if (!caution) return [cancel, command(this.#sender, confirm, finish, buttonOptions)];
    /** @type {Dialog} */
    const confirmation = {
      title: "Are you sure?",
      body: () => h("p", {}, caution),
      draft,
      confirm,
      // Close this dialog even on a refusal, so that the form below shows it.
      run: () => finish().finally(() => this.close(confirmation)),
    };
    return [cancel, button(confirm, () => this.open(confirmation), buttonOptions)];
  }
}

/** @param {Layer} layer */
function isUnsaved({ dialog, typed }) {
  return dialog.unsaved?.() ?? (typed && Boolean(dialog.run));
}
