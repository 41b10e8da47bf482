/** @import * as api from "../types/schema.js" */
/** @import { DiceReport, Sighting } from "./dice.js" */
/** @import { CallOptions, CommandOptions, Input, Transport } from "./transport.js" */
/** @import { Update, WatchOptions } from "./watch.js" */
import { Commands } from "./commands.js";
import { verifyDice } from "./dice.js";
import { everyPage, segment } from "./transport.js";
import { watch } from "./watch.js";

/**
 * @typedef {object} Period
 * @property {Date | string} [since] Only from this time on.
 * @property {Date | string} [until] Only before this time.
 */

/**
 * @typedef {object} ChangeRange
 * @property {number} [afterRevision] Only changes after this one.
 * @property {number} [beforeRevision] Only changes before this one.
 * @property {Date | string} [since] Only changes made from this time on.
 * @property {Date | string} [until] Only changes made before this time.
 * @property {string} [text] Only changes with a summary that contains this, compared as names are.
 * @property {boolean} [newestFirst] Oldest first by default.
 */

/** One session on the server: its commands, its state, its log and its seats. */
export class Table extends Commands {
  #transport;
  #path;

  /**
   * @param {Transport} transport
   * @param {string} id
   */
  constructor(transport, id) {
    const path = `/sessions/${segment(id)}`;
    super(transport, path);
    this.#transport = transport;
    this.#path = path;
    /** @readonly */
    this.id = id;
  }

  /**
   * Yields the session, and then again after each change. It reconnects by itself for as long as it takes, and
   * throws only errors that a retry cannot fix, such as a deleted seat or session.
   * @param {WatchOptions} [options]
   * @returns {AsyncGenerator<Update, void, void>}
   */
  watch(options = {}) {
    return watch(this.#transport, `${this.#path}:watch`, options);
  }

  /**
   * Reads the session, as the caller may see it.
   * @param {CallOptions} [options]
   * @returns {Promise<api.GetSessionResponse>}
   */
  getSession(options) {
    return this.#get("", {}, options);
  }

  /**
   * Edits the name, house rules or metadata. Only the fields given change.
   * @param {Input<api.Session>} fields
   * @param {CommandOptions} [options]
   * @returns {Promise<api.UpdateSessionResponse>}
   */
  updateSession(fields, options) {
    return this.#transport.command("PATCH", this.#path, fields, options);
  }

  /**
   * Erases the session with its log and seats. It is not retried.
   * @param {CallOptions & { expectedRevision?: number }} [options]
   * @returns {Promise<api.DeleteSessionResponse>}
   */
  deleteSession({ expectedRevision, signal } = {}) {
    const query = { expectedRevision };
    return this.#transport.json({ method: "DELETE", path: this.#path, query, signal, once: true });
  }

  /**
   * Begins a session with this one's whole state, but not its log, seats or dice secret.
   * @param {Input<api.SessionCopy>} [copy]
   * @param {CallOptions & { requestId?: string }} [options]
   * @returns {Promise<api.CopySessionResponse>}
   */
  copySession(copy = {}, options) {
    return this.#transport.command("POST", `${this.#path}:copy`, copy, options);
  }

  /**
   * Says who the caller is, with their seat in this session.
   * @param {CallOptions} [options]
   * @returns {Promise<api.GetMeResponse>}
   */
  getMe({ signal } = {}) {
    return this.#transport.json({ method: "GET", path: "/me", query: { sessionId: this.id }, signal });
  }

  /**
   * Reads the state and the whole log, as JSON lines for `importSession`. It never gives part of an export.
   * @param {CallOptions} [options]
   * @returns {Promise<Blob>}
   */
  exportSession({ signal } = {}) {
    return this.#transport.exported({ method: "GET", path: `${this.#path}:export`, signal });
  }

  /**
   * Reads the log as Markdown, as the caller may see it.
   * @param {CallOptions & Period} [options]
   * @returns {Promise<string>}
   */
  exportStory({ since, until, signal } = {}) {
    return this.#transport.story({ method: "GET", path: `${this.#path}:story`, query: { since, until }, signal });
  }

  /**
   * Adds a character.
   * @param {Input<api.Character>} character
   * @param {CommandOptions} [options]
   * @returns {Promise<api.CreateCharacterResponse>}
   */
  createCharacter(character, options) {
    return this.#transport.command("POST", `${this.#path}/characters`, character, options);
  }

  /**
   * Reads a character, as the caller may see it.
   * @param {string} characterId
   * @param {CallOptions} [options]
   * @returns {Promise<api.GetCharacterResponse>}
   */
  async getCharacter(characterId, options) {
    return this.#get(`/characters/${segment(characterId)}`, {}, options);
  }

  /**
   * Edits a sheet. Only the fields given change, and a list is replaced whole.
   * @param {string} characterId
   * @param {Input<api.Character>} fields
   * @param {CommandOptions} [options]
   * @returns {Promise<api.UpdateCharacterResponse>}
   */
  async updateCharacter(characterId, fields, options) {
    return this.#transport.command("PATCH", `${this.#path}/characters/${segment(characterId)}`, fields, options);
  }

  /**
   * Removes a character from the session, the turn order and the world events.
   * @param {string} characterId
   * @param {CommandOptions} [options]
   * @returns {Promise<api.DeleteCharacterResponse>}
   */
  async deleteCharacter(characterId, options) {
    return this.#transport.command("DELETE", `${this.#path}/characters/${segment(characterId)}`, undefined, options);
  }

  /**
   * Edits the scene. Only the fields given change, and a list is replaced whole.
   * @param {Input<api.Scene>} fields
   * @param {CommandOptions} [options]
   * @returns {Promise<api.UpdateSceneResponse>}
   */
  updateScene(fields, options) {
    return this.#transport.command("PATCH", `${this.#path}/scene`, fields, options);
  }

  /**
   * Adds a prepared entry: a scene, a cast, or both.
   * @param {Input<api.Prepared>} prepared
   * @param {CommandOptions} [options]
   * @returns {Promise<api.CreatePreparedResponse>}
   */
  createPrepared(prepared, options) {
    return this.#transport.command("POST", `${this.#path}/prepared`, prepared, options);
  }

  /**
   * Reads a prepared entry.
   * @param {string} preparedId
   * @param {CallOptions} [options]
   * @returns {Promise<api.GetPreparedResponse>}
   */
  async getPrepared(preparedId, options) {
    return this.#get(`/prepared/${segment(preparedId)}`, {}, options);
  }

  /**
   * Edits a prepared entry. Only the fields given change, and a scene or cast is replaced whole.
   * @param {string} preparedId
   * @param {Input<api.Prepared>} fields
   * @param {CommandOptions} [options]
   * @returns {Promise<api.UpdatePreparedResponse>}
   */
  async updatePrepared(preparedId, fields, options) {
    return this.#transport.command("PATCH", `${this.#path}/prepared/${segment(preparedId)}`, fields, options);
  }

  /**
   * Removes a prepared entry. Copies of its cast stay in the session.
   * @param {string} preparedId
   * @param {CommandOptions} [options]
   * @returns {Promise<api.DeletePreparedResponse>}
   */
  async deletePrepared(preparedId, options) {
    return this.#transport.command("DELETE", `${this.#path}/prepared/${segment(preparedId)}`, undefined, options);
  }

  /**
   * Gives the dice and odds of an action, or throws the refusal that it would get. It changes nothing.
   * @param {Input<api.PreviewActionRequest>} request
   * @param {CallOptions} [options]
   * @returns {Promise<api.PreviewActionResponse>}
   */
  previewAction(request, { signal } = {}) {
    const path = `${this.#path}:previewAction`;
    return this.#transport.json({ method: "POST", path, body: JSON.stringify(request), signal });
  }

  /**
   * Lists what the caller can do with a character now, and why not.
   * @param {string} characterId
   * @param {CallOptions} [options]
   * @returns {Promise<api.ListOptionsResponse>}
   */
  async listOptions(characterId, options) {
    return this.#get(`/characters/${segment(characterId)}:options`, {}, options);
  }

  /**
   * Reads one page of the log.
   * @param {ChangeRange & { pageSize?: number, pageToken?: string }} [query]
   * @param {CallOptions} [options]
   * @returns {Promise<api.ListChangesResponse>}
   */
  listChanges(query, options) {
    return this.#get("/changes", query, options);
  }

  /**
   * Yields the log, or the changes in it that match.
   * @param {CallOptions & ChangeRange} [options]
   * @returns {AsyncGenerator<api.Change, void, void>}
   */
  changes({ afterRevision, beforeRevision, since, until, text, newestFirst, signal } = {}) {
    const range = { afterRevision, beforeRevision, since, until, text, newestFirst };
    return everyPage(
      (pageToken) => this.listChanges({ ...range, pageToken }, { signal }),
      (page) => page.changes,
    );
  }

  /**
   * Checks the whole log's dice, against the session's commitment now and any that were `seen` earlier.
   * @param {CallOptions & { seen?: Sighting[] }} [options]
   * @returns {Promise<DiceReport>}
   */
  async verifyDice({ seen = [], signal } = {}) {
    const { session } = await this.getSession({ signal });
    return verifyDice(this.changes({ signal }), { seen: [...seen, session] });
  }

  /**
   * Adds a seat, and returns its token unless the seat belongs to a person. Repeating the request id returns the same
   * seat with a new token, and revokes the earlier one.
   * @param {Input<api.Seat>} seat
   * @param {CallOptions & { requestId?: string }} [options]
   * @returns {Promise<api.CreateSeatResponse>}
   */
  createSeat(seat, options) {
    return this.#transport.command("POST", `${this.#path}/seats`, seat, options);
  }

  /**
   * Reads one page of the seats.
   * @param {{ pageSize?: number, pageToken?: string }} [query]
   * @param {CallOptions} [options]
   * @returns {Promise<api.ListSeatsResponse>}
   */
  listSeats(query, options) {
    return this.#get("/seats", query, options);
  }

  /**
   * Yields every seat, in order of id.
   * @param {CallOptions} [options]
   * @returns {AsyncGenerator<api.Seat, void, void>}
   */
  seats(options) {
    return everyPage(
      (pageToken) => this.listSeats({ pageToken }, options),
      (page) => page.seats,
    );
  }

  /**
   * Reads who is at the table. Any seat may call it.
   * @param {CallOptions} [options]
   * @returns {Promise<api.GetRosterResponse>}
   */
  getRoster(options) {
    return this.#get("/roster", undefined, options);
  }

  /**
   * Edits a seat, whose token stays the same. It is not retried.
   * @param {string} seatId
   * @param {Input<api.Seat>} fields
   * @param {CallOptions} [options]
   * @returns {Promise<api.UpdateSeatResponse>}
   */
  async updateSeat(seatId, fields, options) {
    return this.#once("PATCH", `/seats/${segment(seatId)}`, fields, options);
  }

  /**
   * Removes a seat, whose token stops working. A person leaves by removing their own. It is not retried.
   * @param {string} seatId
   * @param {CallOptions} [options]
   * @returns {Promise<api.DeleteSeatResponse>}
   */
  async deleteSeat(seatId, options) {
    return this.#once("DELETE", `/seats/${segment(seatId)}`, undefined, options);
  }

  /**
   * @param {string} subpath
   * @param {object} [query]
   * @param {CallOptions} [options]
   */
  #get(subpath, query, { signal } = {}) {
    return this.#transport.json({ method: "GET", path: this.#path + subpath, query, signal });
  }

  /**
   * @param {string} method
   * @param {string} subpath
   * @param {object} [body]
   * @param {CallOptions} [options]
   */
  #once(method, subpath, body, options) {
    return this.#transport.once(method, this.#path + subpath, body, options);
  }
}
