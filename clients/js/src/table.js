/** @import * as api from "../types/schema.js" */
/** @import { DiceReport, Sighting } from "./dice.js" */
/** @import { CallOptions, CommandOptions, Input, Transport } from "./transport.js" */
/** @import { Update, WatchOptions } from "./watch.js" */
import { Commands } from "./commands.js";
import { verifyDice } from "./dice.js";
import { readExport, readStory } from "./http.js";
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
  #params;

  /**
   * @param {Transport} transport
   * @param {string} id
   */
  constructor(transport, id) {
    super(transport, segment(id));
    this.#transport = transport;
    this.#params = { sessionId: id };
    /** @readonly */
    this.id = id;
  }

  /**
   * Gives the same calls with another `language`. It makes no request.
   * @param {string} language
   * @returns {Table}
   */
  withLanguage(language) {
    return new Table(this.#transport.withLanguage(language), this.id);
  }

  /**
   * Lists the languages that `withLanguage` can choose.
   * @param {CallOptions} [options]
   * @returns {Promise<api.ListLanguagesResponse>}
   */
  listLanguages(options) {
    return this.#transport.anonymous("ListLanguages", undefined, options);
  }

  /**
   * Yields the session, and then again after each change. It reconnects by itself for as long as it takes, and
   * throws only errors that a retry cannot fix, such as a deleted seat or session.
   * @param {WatchOptions} [options]
   * @returns {AsyncGenerator<Update, void, void>}
   */
  watch(options = {}) {
    return watch(this.#transport, this.id, options);
  }

  /**
   * Reads the session, as the caller may see it.
   * @param {CallOptions} [options]
   * @returns {Promise<api.GetSessionResponse>}
   */
  getSession(options) {
    return this.#transport.call("GetSession", this.#params, undefined, options);
  }

  /**
   * Edits the name, house rules or metadata. Only the fields given change.
   * @param {Input<api.Session>} fields
   * @param {CommandOptions} [options]
   * @returns {Promise<api.UpdateSessionResponse>}
   */
  updateSession(fields, options) {
    return this.#transport.command("UpdateSession", this.#params, fields, options);
  }

  /**
   * Erases the session with its log and seats. It is not retried.
   * @param {CallOptions & { expectedRevision?: number }} [options]
   * @returns {Promise<api.DeleteSessionResponse>}
   */
  deleteSession({ expectedRevision, signal } = {}) {
    return this.#transport.once("DeleteSession", { ...this.#params, expectedRevision }, undefined, { signal });
  }

  /**
   * Begins a session with this one's whole state, but not its log, seats or dice secret.
   * @param {Input<api.SessionCopy>} [copy]
   * @param {CallOptions & { requestId?: string }} [options]
   * @returns {Promise<api.CopySessionResponse>}
   */
  copySession(copy = {}, options) {
    return this.#transport.command("CopySession", this.#params, copy, options);
  }

  /**
   * Says who the caller is, with their seat in this session.
   * @param {CallOptions} [options]
   * @returns {Promise<api.GetMeResponse>}
   */
  getMe(options) {
    return this.#transport.call("GetMe", this.#params, undefined, options);
  }

  /**
   * Reads the state and the whole log, as JSON lines for `importSession`. It never gives part of an export.
   * @param {CallOptions} [options]
   * @returns {Promise<Blob>}
   */
  exportSession({ signal } = {}) {
    return this.#transport.transfer({ method: "GET", path: `/sessions/${this.id}:export`, signal }, readExport);
  }

  /**
   * Reads the log as Markdown, as the caller may see it.
   * @param {CallOptions & Period} [options]
   * @returns {Promise<string>}
   */
  exportStory({ since, until, signal } = {}) {
    const request = { method: "GET", path: `/sessions/${this.id}:story`, query: { since, until }, signal };
    return this.#transport.transfer(request, readStory);
  }

  /**
   * Adds a character.
   * @param {Input<api.Character>} character
   * @param {CommandOptions} [options]
   * @returns {Promise<api.CreateCharacterResponse>}
   */
  createCharacter(character, options) {
    return this.#transport.command("CreateCharacter", this.#params, character, options);
  }

  /**
   * Reads a character, as the caller may see it.
   * @param {string} characterId
   * @param {CallOptions} [options]
   * @returns {Promise<api.GetCharacterResponse>}
   */
  async getCharacter(characterId, options) {
    return this.#transport.call(
      "GetCharacter",
      { ...this.#params, characterId: segment(characterId) },
      undefined,
      options,
    );
  }

  /**
   * Edits a sheet. Only the fields given change, and a list is replaced whole.
   * @param {string} characterId
   * @param {Input<api.Character>} fields
   * @param {CommandOptions} [options]
   * @returns {Promise<api.UpdateCharacterResponse>}
   */
  async updateCharacter(characterId, fields, options) {
    return this.#transport.command(
      "UpdateCharacter",
      { ...this.#params, characterId: segment(characterId) },
      fields,
      options,
    );
  }

  /**
   * Removes a character from the session, the turn order and the world events.
   * @param {string} characterId
   * @param {CommandOptions} [options]
   * @returns {Promise<api.DeleteCharacterResponse>}
   */
  async deleteCharacter(characterId, options) {
    return this.#transport.command(
      "DeleteCharacter",
      { ...this.#params, characterId: segment(characterId) },
      undefined,
      options,
    );
  }

  /**
   * Edits the scene. Only the fields given change, and a list is replaced whole.
   * @param {Input<api.Scene>} fields
   * @param {CommandOptions} [options]
   * @returns {Promise<api.UpdateSceneResponse>}
   */
  updateScene(fields, options) {
    return this.#transport.command("UpdateScene", this.#params, fields, options);
  }

  /**
   * Adds a prepared entry: a scene, a cast, or both.
   * @param {Input<api.Prepared>} prepared
   * @param {CommandOptions} [options]
   * @returns {Promise<api.CreatePreparedResponse>}
   */
  createPrepared(prepared, options) {
    return this.#transport.command("CreatePrepared", this.#params, prepared, options);
  }

  /**
   * Reads a prepared entry.
   * @param {string} preparedId
   * @param {CallOptions} [options]
   * @returns {Promise<api.GetPreparedResponse>}
   */
  async getPrepared(preparedId, options) {
    return this.#transport.call(
      "GetPrepared",
      { ...this.#params, preparedId: segment(preparedId) },
      undefined,
      options,
    );
  }

  /**
   * Edits a prepared entry. Only the fields given change, and a scene or cast is replaced whole.
   * @param {string} preparedId
   * @param {Input<api.Prepared>} fields
   * @param {CommandOptions} [options]
   * @returns {Promise<api.UpdatePreparedResponse>}
   */
  async updatePrepared(preparedId, fields, options) {
    return this.#transport.command(
      "UpdatePrepared",
      { ...this.#params, preparedId: segment(preparedId) },
      fields,
      options,
    );
  }

  /**
   * Removes a prepared entry. Copies of its cast stay in the session.
   * @param {string} preparedId
   * @param {CommandOptions} [options]
   * @returns {Promise<api.DeletePreparedResponse>}
   */
  async deletePrepared(preparedId, options) {
    return this.#transport.command(
      "DeletePrepared",
      { ...this.#params, preparedId: segment(preparedId) },
      undefined,
      options,
    );
  }

  /**
   * Gives the dice and odds of an action, or throws the refusal that it would get. It changes nothing.
   * @param {Input<api.PreviewActionRequest>} request
   * @param {CallOptions} [options]
   * @returns {Promise<api.PreviewActionResponse>}
   */
  previewAction(request, options) {
    return this.#transport.call("PreviewAction", this.#params, request, options);
  }

  /**
   * Is the client's `evaluate`, which neither reads nor changes this session.
   * @param {Input<api.EvaluateRequest>} request
   * @param {CallOptions} [options]
   * @returns {Promise<api.EvaluateResponse>}
   */
  evaluate(request, options) {
    return this.#transport.call("Evaluate", {}, request, options);
  }

  /**
   * Lists what the caller can do with a character now, and why not.
   * @param {string} characterId
   * @param {CallOptions} [options]
   * @returns {Promise<api.ListOptionsResponse>}
   */
  async listOptions(characterId, options) {
    return this.#transport.call(
      "ListOptions",
      { ...this.#params, characterId: segment(characterId) },
      undefined,
      options,
    );
  }

  /**
   * Reads one page of the log.
   * @param {ChangeRange & { pageSize?: number, pageToken?: string }} [query]
   * @param {CallOptions} [options]
   * @returns {Promise<api.ListChangesResponse>}
   */
  listChanges(query, options) {
    return this.#transport.call("ListChanges", { ...query, ...this.#params }, undefined, options);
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
    return this.#transport.command("CreateSeat", this.#params, seat, options);
  }

  /**
   * Reads one page of the seats.
   * @param {{ pageSize?: number, pageToken?: string }} [query]
   * @param {CallOptions} [options]
   * @returns {Promise<api.ListSeatsResponse>}
   */
  listSeats(query, options) {
    return this.#transport.call("ListSeats", { ...query, ...this.#params }, undefined, options);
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
    return this.#transport.call("GetRoster", this.#params, undefined, options);
  }

  /**
   * Edits a seat, whose token stays the same. It is not retried.
   * @param {string} seatId
   * @param {Input<api.Seat>} fields
   * @param {CallOptions} [options]
   * @returns {Promise<api.UpdateSeatResponse>}
   */
  async updateSeat(seatId, fields, options) {
    return this.#transport.once("UpdateSeat", { ...this.#params, seatId: segment(seatId) }, fields, options);
  }

  /**
   * Gives another's seat a new token, and revokes the old one. `unseat` allows it for a person's seat, which becomes an
   * invitation. It is not retried.
   * @param {string} seatId
   * @param {{ unseat?: boolean }} [request]
   * @param {CallOptions} [options]
   * @returns {Promise<api.ReplaceSeatTokenResponse>}
   */
  async replaceSeatToken(seatId, { unseat } = {}, options) {
    return this.#transport.once("ReplaceSeatToken", { ...this.#params, seatId: segment(seatId) }, { unseat }, options);
  }

  /**
   * Removes a seat, whose token stops working. A person leaves by removing their own. It is not retried.
   * @param {string} seatId
   * @param {CallOptions} [options]
   * @returns {Promise<api.DeleteSeatResponse>}
   */
  async deleteSeat(seatId, options) {
    return this.#transport.once("DeleteSeat", { ...this.#params, seatId: segment(seatId) }, undefined, options);
  }
}
