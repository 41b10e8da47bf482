/** @import { Child } from "../ui/dom.js" */
/** @import { Draft } from "../ui/fields.js" */
import { redraw } from "../ui/dom.js";
import { explain, fieldErrors } from "../ui/errors.js";
import { trackSlow } from "./slow-requests.js";

/**
 * The least time that `send` stays busy. It swallows the second tap of a double tap, which not every touch screen
 * reports as a double click.
 */
const SETTLE_MS = 300;

/** Sends what the user asks for, one thing at a time, and keeps the reason if it fails. */
export class Sender {
  busy = false;
  /** @type {Child} */
  problem = "";

  /**
   * @param {() => Promise<unknown>} work
   * @param {Draft} [draft] The form being sent, whose fields are marked if the server rejects them.
   */
  async send(work, draft) {
    if (this.busy) return;
    this.busy = true;
    const settled = new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
    await this.attempt(work, draft);
    await settled;
    this.busy = false;
    redraw();
  }

  /**
   * Runs work even while busy, for controls that are meant to be pressed repeatedly.
   * @param {() => Promise<unknown>} work
   * @param {Draft} [draft]
   */
  async attempt(work, draft) {
    this.problem = "";
    fieldErrors.clear();
    redraw();
    try {
      await trackSlow(work());
    } catch (error) {
      this.problem = explain(error, draft);
    }
    redraw();
  }
}
