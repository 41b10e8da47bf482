/** @import { Sender } from "../requests/sender.js" */
/** @import { Child } from "./dom.js" */
/** @import { Draft } from "./fields.js" */
import { isUnanswered } from "../requests/refusals.js";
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
 * @property {() => Child} [closed] Why it cannot be run now.
 * @property {() => string | undefined} [caution] What to have the user confirm before it runs.
 * @property {boolean} [leaves] Running it leaves the game, which is then not asked about again.
 * @property {() => Child} [buttons] In place of the usual ones.
 * @property {boolean} [wide]
 */

/**
 * An open dialog.
 * @typedef {object} Layer
 * @property {Dialog} dialog
 * @property {number} key
 * @property {Element | null} opener
 * @property {boolean} [typed]
 * @property {boolean} [sending] Its request is in flight.
 * @property {boolean} [unanswered] Its last request got no answer, and so may have been applied.
 * @property {() => void} [onClose]
 */

/** @typedef {{ title: string, text: Child, stay: string, go: string }} Question */

/** @type {Question} */
const UNSAVED = {
  title: "Discard this form?",
  text: "What you have filled in is not saved.",
  stay: "Keep editing",
  go: "Discard",
};

/** @type {Question} */
const UNANSWERED = {
  title: "This form has been sent",
  text: "The server has not answered yet. Closing the form does not take it back, so it may still go through.",
  stay: "Keep it open",
  go: "Close it anyway",
};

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

  /** What the user should be told before all the dialogs close. It is empty if no work would be lost. */
  get warning() {
    return questionFor(this.#layers)?.text ?? "";
  }

  /** Whether a dialog that leaves the game is running. */
  get leaving() {
    return this.#layers.some(({ dialog, sending }) => dialog.leaves && sending);
  }

  /**
   * Whether a dialog under this one has unsaved work.
   * @param {Dialog} dialog
   */
  unsavedUnder(dialog) {
    return this.#layers.slice(0, this.#indexOf(dialog)).some(isUnsaved);
  }

  /**
   * @param {Dialog} dialog
   * @param {() => void} [onClose]
   */
  open(dialog, onClose) {
    this.#layers.push({ dialog, key: ++this.#opened, opener: document.activeElement, onClose });
    this.#sender.problem = "";
    redraw();
  }

  /**
   * Closes a dialog, with any that are over it.
   * @param {Dialog} dialog
   */
  close(dialog) {
    const index = this.#indexOf(dialog);
    if (index < 0) return;
    const closed = this.#layers.splice(index);
    const [{ opener }] = closed;
    for (const { onClose } of closed) onClose?.();
    this.#sender.problem = "";
    redraw();
    queueMicrotask(() => {
      const next = opener?.isConnected ? opener : (document.querySelector("dialog") ?? document.querySelector("main"));
      /** @type {HTMLElement | null} */ (next)?.focus({ preventScroll: true });
    });
  }

  /** Backs out of the top dialog, and asks first if that would lose work. */
  dismiss() {
    return this.#dismiss(this.#layers.slice(-1));
  }

  /** Backs out of every dialog, and asks first if that would lose work. It resolves to whether it did. */
  dismissAll() {
    return this.#dismiss(this.#layers);
  }

  /**
   * Asks whether to go on, over any open dialogs. It resolves to false if the question is closed in any other way.
   * @param {Question} question
   * @returns {Promise<boolean>}
   */
  ask({ title, text, stay, go }) {
    return new Promise((resolve) => {
      const answer = (/** @type {boolean} */ agreed) => () => (resolve(agreed), this.close(dialog));
      /** @type {Dialog} */
      const dialog = {
        title,
        body: () => h("p", {}, text),
        buttons: () => [button(stay, answer(false), { class: "primary" }), button(go, answer(true))],
      };
      this.open(dialog, () => resolve(false));
    });
  }

  /**
   * Sends an open dialog's form. Its fields are locked meanwhile, since what was typed then would not be saved.
   * @param {Dialog} dialog
   * @param {() => Promise<unknown>} send
   */
  async submit(dialog, send) {
    const layer = this.#layers[this.#indexOf(dialog)];
    const focused = /** @type {HTMLElement | null} */ (document.activeElement);
    [layer.sending, layer.unanswered] = [true, false];
    redraw();
    try {
      await send();
    } catch (error) {
      layer.unanswered = isUnanswered(error);
      throw error;
    } finally {
      layer.sending = false;
      const over = this.#layers.includes(layer) && this.#layers[this.#layers.indexOf(layer) + 1];
      if (over) this.close(over.dialog); // a question about it, which would hide the outcome
      redraw();
      queueMicrotask(() => document.activeElement === document.body && focused?.focus({ preventScroll: true }));
    }
  }

  /** @param {Dialog} dialog */
  #indexOf(dialog) {
    return this.#layers.findIndex((layer) => layer.dialog === dialog);
  }

  /** @param {Layer[]} layers */
  async #dismiss(layers) {
    const [lowest] = layers;
    const question = questionFor(layers);
    if (question && !(await this.ask(question))) return false;
    if (lowest) this.close(lowest.dialog);
    return true;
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
        h("div.stack.dialog-body", { inert: layer.sending }, dialog.body()),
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
    const finish = () => this.submit(dialog, () => run().then(() => this.close(dialog)));
    const buttonOptions = { class: "primary", submit: true, closed: dialog.closed?.(), draft };
    const caution = dialog.caution?.();
    if (!caution) return [cancel, command(this.#sender, confirm, finish, buttonOptions)];
    /** @type {Dialog} */
    const confirmation = {
      title: "Are you sure?",
      body: () => h("p", {}, caution),
      draft,
      confirm,
      run: finish,
    };
    return [cancel, button(confirm, () => this.open(confirmation), buttonOptions)];
  }
}

/**
 * What to ask before closing some dialogs, if anything.
 * @param {Layer[]} layers
 */
function questionFor(layers) {
  const isSent = (/** @type {Layer} */ { sending, unanswered }) => sending || unanswered;
  const unsaved = layers.some((layer) => !isSent(layer) && isUnsaved(layer));
  if (!layers.some(isSent)) return unsaved ? UNSAVED : undefined;
  return unsaved ? { ...UNANSWERED, text: `${UNANSWERED.text} The form under it is not saved.` } : UNANSWERED;
}

/** @param {Layer} layer */
function isUnsaved({ dialog, typed }) {
  return dialog.unsaved?.() ?? (typed && Boolean(dialog.run));
}
