/** @import { Input } from "../../js/src/transport.js" */
/** @import { Session, SessionSummary } from "../../js/types/schema.js" */
/** @import { Game } from "../../table/game.js" */
/** @import { Room } from "../room.js" */
import { gamesOf } from "../../table/guest.js";
import { Query } from "../../table/query.js";
import { Sender } from "../../table/sender.js";
import { Dialogs } from "../../table/ui/dialog.js";
import { serverAs, serverUrl } from "../config.js";
import { shared, updateShared } from "../shared-state.js";
import { identityOf } from "./seats.js";
import { useSpareKey } from "./spare-key.js";

/** Where a game master starts or picks the room's game. */
export class RoomLobby {
  sender = new Sender();
  dialogs = new Dialogs(this.sender);
  draft = { name: "", key: "" };

  #room;
  /** @type {Query<SessionSummary[] | undefined>} */
  #games = new Query();
  #version = 0;

  /** @param {Room} room */
  constructor(room) {
    this.#room = room;
  }

  get myGames() {
    const version = [this.#version, this.#room.seatsVersion, shared.chosenId];
    return this.#games.get(shared.guest?.userId, version, () => gamesOf(this.#server)).value ?? [];
  }

  async startSample() {
    const response = await fetch(new URL("examples/tallow-weir.json", serverUrl));
    const { session } = await this.#server.createSession({ ...(await response.json()), id: "" });
    await this.#server.session(session.id).advanceRound({ to: "ADVANCE_TO_TURN" });
    await this.enterAsGuest(session.id);
  }

  /** @param {Input<Session>} fields */
  async start(fields) {
    await this.enterAsGuest((await this.#server.createSession(fields)).session.id);
  }

  /** @param {File} file */
  async restore(file) {
    await this.enterAsGuest((await this.#server.importSession(file)).session.id);
  }

  /**
   * @param {Game} game
   * @param {string} name
   */
  async copy({ table }, name) {
    await this.enterAsGuest((await table.copySession({ name })).session.id);
  }

  async recover() {
    await this.enterAsGuest(await useSpareKey(this.draft.key, this.#me));
    this.draft.key = "";
  }

  /**
   * Opens one of the guest's games. If they direct it, it becomes the room's game.
   * @param {string} gameId
   */
  async enterAsGuest(gameId) {
    const table = this.#server.session(gameId);
    const { seat } = await table.getMe();
    if (seat?.role === "ROLE_DIRECTOR") {
      await table.updateSeat(seat.id, identityOf(this.#me, seat));
      this.#room.play(gameId);
    }
    updateShared({ chosenId: gameId });
    this.#room.broadcastSeatsChanged();
  }

  /** @param {SessionSummary} game */
  async resign({ id, seat }) {
    await this.#server.session(id).deleteSeat(seat?.id ?? "");
    this.#version++;
  }

  leave() {
    this.#version++;
    updateShared({ chosenId: undefined });
  }

  get #server() {
    return serverAs(shared.guest?.token);
  }

  get #me() {
    return { ...this.#room.me, userId: shared.guest?.userId };
  }
}
