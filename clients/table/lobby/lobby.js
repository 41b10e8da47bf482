/** @import { Input } from "../../js/src/transport.js" */
/** @import { Session, SessionSummary } from "../../js/types/schema.js" */
import { Boonbane } from "../../js/src/index.js";
import { nameOf } from "../data/format.js";
import { Game } from "../game/game.js";
import { mayLeave } from "../game/leaving.js";
import { GONE, ignoring, refusedFor } from "../requests/refusals.js";
import { atMostOnce } from "../requests/retry.js";
import { Sender } from "../requests/sender.js";
import { current, forgetInTab, forgetSeat, renameSaved, savedSeats, saveSeat, setCurrent } from "../storage.js";
import { Dialogs } from "../ui/dialog.js";
import { redraw } from "../ui/dom.js";
import { gamesOf, guestOf, quit } from "./guest.js";
import { clearInvitation, invitationFor, pendingInvitation, serverUrl } from "./invitation.js";
import { tenant, tenantIn, tokenIn } from "./invitation.js";
import { copyGame, importGame, startGame, startSample } from "./new-game.js";

const REMOVED = "That seat has been removed, or its link replaced. Ask the director for a new invitation.";
const SPENT = "That invitation is cut short, taken, or no longer valid. Ask the director for a new one.";
const PAGE = 20;
const REFRESH_MS = 10_000;

/** Starts, joins and leaves games. A game is opened with a seat's token or a guest's. */
export class Lobby {
  sender = new Sender();
  dialogs = new Dialogs(this.sender);
  draft = { invitation: "", key: "", name: "" };
  /** The page has an API key, or the server needs none. */
  unlocked = false;
  /** The tenant's sessions so far. @type {SessionSummary[]} */
  sessions = [];
  nextPageToken = "";
  /** The guest's games. @type {SessionSummary[]} */
  myGames = [];
  /** @type {Game | undefined} */
  game;
  /** News that is not a problem. */
  notice = "";

  // It makes a call or two and never watches, so opening a socket would only delay the page.
  #keyClient = new Boonbane({ url: serverUrl, WebSocket: null });
  /** @type {Boonbane | undefined} */
  #guest;
  /** Raised by each read or edit of `myGames`, so that a late answer does not replace a newer list. */
  #myGamesVersion = 0;

  get mayStart() {
    return this.unlocked || Boolean(this.#guest);
  }

  /** The server's sessions that this browser has no director's seat in. */
  get otherSessions() {
    const directed = savedSeats().filter(({ role }) => role === "ROLE_DIRECTOR");
    return this.sessions.filter(({ id }) => !directed.some(({ sessionId }) => sessionId === id));
  }

  /** Opens the invitation in the address bar, or else the game that this tab was last in. */
  async arrive() {
    const invitation = pendingInvitation();
    const { token, sessionId } = current();
    this.draft.invitation = invitation ?? ""; // so that Join tries it again, should the server be out of reach
    setInterval(() => this.game || document.hidden || this.#listMyGames().then(redraw, () => {}), REFRESH_MS);
    await this.#refresh();
    if (invitation) await this.join(invitation);
    else if (token) await this.enter(token);
    else if (sessionId) await this.enterAsGuest(sessionId);
    if (!this.game) this.#refreshSavedNames();
  }

  async listSessions(pageToken = "") {
    const page = await ignoring(GONE, this.#keyClient.listSessions({ pageSize: PAGE, pageToken }));
    this.unlocked = Boolean(page);
    this.sessions = [...(pageToken ? this.sessions : []), ...(page?.sessions ?? [])];
    this.nextPageToken = page?.nextPageToken ?? "";
  }

  async useKey() {
    const key = this.draft.key.trim();
    if (key.includes("#invite=")) return this.join(key);
    await this.enter(key, "This server does not know that key.");
    this.draft.key = "";
  }

  /**
   * Accepts an invitation. A guest claims one that is claimable, and otherwise it is used as the seat's token.
   * @param {string} pasted
   */
  async join(pasted) {
    const token = tokenIn(pasted);
    const host = tenantIn(pasted) ?? tenant;
    if (host !== tenant) return location.assign(invitationFor(token, host));
    const me = await ignoring(GONE, new Boonbane({ url: serverUrl, token }).getMe());
    // A claimed invitation no longer works as a token, but the guest who claimed it can claim it again to find the
    // seat.
    const guest = (!me || me.seat?.claimable) && (await guestOf(tenant));
    const claimed = guest && (await this.#claim(guest, token, me?.sessionId));
    await (claimed ? this.enterAsGuest(claimed, guest) : this.enter(token, SPENT));
    this.draft.invitation = "";
  }

  /**
   * Opens a game with a seat's token, or unlocks the lobby with an API key.
   * @param {string} token
   */
  async enter(token, ifUnknown = REMOVED) {
    const server = new Boonbane({ url: serverUrl, token });
    const me = await ignoring(GONE, server.getMe());
    if (me && !me.seat) {
      this.#keyClient = server;
      clearInvitation();
      return this.listSessions();
    }
    if (me && (await this.#openGame(server, me.sessionId, token))) return;
    forgetSeat(token);
    throw this.#failToEnter(ifUnknown);
  }

  /** @param {string} sessionId */
  async enterAsGuest(sessionId, guest = this.#guest) {
    if (!guest || !(await this.#openGame(guest, sessionId))) throw this.#failToEnter(REMOVED);
  }

  startSample() {
    return startSample(this.#creator, serverUrl, (id) => this.direct(id));
  }

  /** @param {Input<Session>} fields */
  start(fields) {
    return startGame(this.#creator, fields, (id) => this.direct(id));
  }

  /** @param {File} file */
  restore(file) {
    // Use a new id, since the original may still be on this server.
    const sessionId = this.unlocked ? `imported-${Date.now().toString(36)}` : undefined;
    return importGame(this.#creator, file, (id) => this.direct(id), sessionId);
  }

  /** @param {string} sessionId */
  async direct(sessionId) {
    if (!this.unlocked) return this.enterAsGuest(sessionId);
    const table = this.#keyClient.session(sessionId);
    await atMostOnce(["direct", sessionId], async (options) => {
      await this.enter((await table.createSeat({ name: "Director", role: "ROLE_DIRECTOR" }, options)).token);
    });
  }

  /**
   * Gives up the guest's seat in a game.
   * @param {SessionSummary} game
   */
  async resign(game) {
    if (this.#guest) await quit(this.#guest, game);
    forgetInTab(game.id);
    this.#dropFromMyGames(game.id);
  }

  async leave() {
    this.game?.leave();
    this.game = undefined;
    setCurrent({});
    this.#refreshSavedNames();
    await this.sender.attempt(() => this.#refresh());
  }

  get #creator() {
    return (!this.unlocked && this.#guest) || this.#keyClient;
  }

  /** Finds out whether this visitor may start tables, and which there are. */
  async #refresh() {
    await this.listSessions();
    if (!this.unlocked) this.#guest ??= await guestOf(tenant);
    await this.#listMyGames();
  }

  async #listMyGames() {
    const version = ++this.#myGamesVersion;
    const games = this.#guest && (await gamesOf(this.#guest));
    if (version !== this.#myGamesVersion) return;
    if (!games) this.#guest = undefined;
    this.myGames = games ?? [];
  }

  /** @param {string} sessionId */
  #dropFromMyGames(sessionId) {
    this.#myGamesVersion++;
    this.myGames = this.myGames.filter(({ id }) => id !== sessionId);
  }

  /** Refreshes the names of saved games. On failure the old name stays. */
  #refreshSavedNames() {
    for (const { token, sessionId } of savedSeats().slice(0, PAGE)) {
      const table = new Boonbane({ url: serverUrl, token, retryFor: 0 }).session(sessionId);
      table
        .getSession()
        .then(({ session }) => renameSaved(token, nameOf(session)))
        .then(redraw, () => {});
    }
  }

  /**
   * @param {Boonbane} guest
   * @param {string} token
   * @param {string} [sessionId] The invitation's session, if it is unclaimed.
   * @returns {Promise<string | undefined>} The game in which the guest now has a seat, if it does.
   */
  async #claim(guest, token, sessionId) {
    try {
      return (await guest.claimSeat({ token })).sessionId;
    } catch (error) {
      if (refusedFor(["ALREADY_EXISTS"], error)) return sessionId;
      if (refusedFor(["NOT_FOUND", "INVALID_REQUEST", ...GONE], error)) return undefined;
      throw error;
    }
  }

  /** @param {string} why */
  #failToEnter(why) {
    clearInvitation();
    if (!this.game) setCurrent({});
    return new Error(why);
  }

  /**
   * @param {Boonbane} server
   * @param {string} sessionId
   * @param {string} [token] The seat's token. Absent if `server` is a guest's client.
   * @returns {Promise<boolean>} Whether the seat is still there.
   */
  async #openGame(server, sessionId, token) {
    const table = server.session(sessionId);
    const [me, read] = (await ignoring(GONE, Promise.all([table.getMe(), table.getSession()]))) ?? [];
    if (!me?.seat || !read) return false;

    const { seat } = me;
    const copy = (/** @type {string} */ name) =>
      token
        ? copyGame(this.#keyClient.session(sessionId), name, (id) => this.direct(id))
        : copyGame(game.table, name, (id) => this.enterAsGuest(id, server));
    /** @type {Game} */
    const game = new Game(table, seat, read.session, {
      linkFor: invitationFor,
      ownLink: token && invitationFor(token),
      claimable: !token,
      copy: !token || this.unlocked ? copy : undefined,
      leave: () => this.leave(),
    });
    clearInvitation();
    if (token) saveSeat({ token, sessionId, table: nameOf(read.session), seat: seat.name, role: seat.role });
    this.#play(game, token);
    return true;
  }

  /**
   * @param {Game} game
   * @param {string} [token]
   */
  async #play(game, token) {
    const list = token ? "Carry on" : "My games";
    const why = `You have a seat at ${nameOf(game.session)}. If you stay, you will find it under ${list}.`;
    if (this.game && !(await mayLeave(this.game, why))) return;
    this.game?.leave();
    [this.game, this.notice] = [game, ""];
    setCurrent(token ? { token } : { sessionId: game.table.id });
    redraw();
    try {
      await game.follow();
    } catch (error) {
      if (refusedFor(GONE, error) && token) forgetSeat(token);
      if (this.game !== game) return;
      if (game.deleted) this.notice = `${nameOf(game.session)} has been deleted.`;
      // The lobby shows before it has read its lists again, which may be slow or fail.
      this.sessions = this.sessions.filter(({ id }) => id !== game.table.id);
      this.#dropFromMyGames(game.table.id);
      await this.leave();
      if (!game.deleted) this.sender.problem = game.ended;
      redraw();
    }
  }
}
