/** @import { ChangeRange, Table } from "../../js/src/table.js" */
/** @import { Change } from "../../js/types/schema.js" */
/** @import { Child } from "../ui/dom.js" */
import { pause } from "../../js/src/backoff.js";
import { everyPage } from "../../js/src/transport.js";
import { redraw } from "../ui/dom.js";
import { explain } from "../ui/errors.js";

const DEBOUNCE_MS = 250;
/** One load of earlier matches stops at either limit. The server reads up to 1,000 changes for a page. */
const MATCHES_PER_LOAD = 50;
const PAGES_PER_LOAD = 20;

/** The changes that match one text, latest first. Each text gets its own, so a late answer cannot show under another. */
export class LogSearch {
  /** @type {Change[]} */
  changes = [];
  /** The revisions that were taken back, as far back as the log has been searched. @type {Set<number>} */
  undone = new Set();
  hasEarlier = true;
  loading = false;
  /** @type {Child} */
  problem = "";

  #table;
  #cancel = new AbortController();
  /** The range and position of the search backwards. */
  #earlier;
  /** The latest revision that has been searched. */
  #latest;
  #catchingUp = false;

  /**
   * @param {Table} table
   * @param {string} text
   * @param {number} revision The session's.
   */
  constructor(table, text, revision) {
    this.text = text;
    this.#table = table;
    this.#earlier = { beforeRevision: revision + 1, newestFirst: true, pageToken: "" };
    this.#latest = revision;
    this.loadEarlier(DEBOUNCE_MS);
  }

  cancel() {
    this.#cancel.abort();
  }

  /** Searches further back, or tries again after a failure. */
  async loadEarlier(delay = 0) {
    if (this.loading) return;
    [this.loading, this.problem] = [true, ""];
    await pause(delay, this.#cancel.signal);
    const wanted = this.changes.length + MATCHES_PER_LOAD;
    await this.#catchProblem(async () => {
      for (let pages = 0; pages < PAGES_PER_LOAD && this.hasEarlier && this.changes.length < wanted; pages++) {
        const { changes, nextPageToken } = await this.#fetchPage(this.#earlier);
        this.changes.push(...changes);
        this.#earlier.pageToken = nextPageToken;
        this.hasEarlier = Boolean(nextPageToken);
        redraw();
      }
    });
    this.loading = false;
    redraw();
  }

  /**
   * Searches the changes that were made since the search began.
   * @param {number} revision The session's.
   */
  async catchUp(revision) {
    if (revision <= this.#latest || this.#catchingUp || this.problem) return;
    this.#catchingUp = true;
    await this.#catchProblem(async () => {
      const range = { afterRevision: this.#latest, beforeRevision: revision + 1, newestFirst: true };
      const matches = everyPage(
        (pageToken) => this.#fetchPage({ ...range, pageToken }),
        (page) => page.changes,
      );
      const found = [];
      for await (const change of matches) found.push(change);
      this.changes.unshift(...found);
      this.#latest = revision;
    });
    this.#catchingUp = false;
    redraw();
  }

  /** @param {ChangeRange & { pageToken: string }} range */
  async #fetchPage(range) {
    const { signal } = this.#cancel;
    signal.throwIfAborted();
    const page = await this.#table.listChanges({ ...range, text: this.text, pageSize: MATCHES_PER_LOAD }, { signal });
    for (const revision of page.undoneRevisions) this.undone.add(revision);
    return page;
  }

  /** @param {() => Promise<void>} work */
  #catchProblem(work) {
    return work().catch((error) => (this.problem = explain(error)));
  }
}
