/** @import { Input } from "../../js/src/transport.js" */
/** @import { Session, SessionSummary } from "../../js/types/schema.js" */
/** @import { Game } from "../../table/game/game.js" */
/** @import { Room } from "../room.js" */
import { gamesOf, quit } from "../../table/lobby/guest.js";
import { copyGame, importGame, startGame, startSample } from "../../table/lobby/new-game.js";
import { Query } from "../../table/requests/query.js";
import { untilAnswered } from "../../table/requests/retry.js";
import { Sender } from "../../table/requests/sender.js";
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

  /** The guest's games, or undefined until the server has listed them. */
  get myGames() {
    // A list from before the guest entered, left or quit a game may have one that is gone, so it is never shown.
    const subject = [shared.guest?.userId, shared.chosenId, this.#version];
    return this.#games.get(subject, this.#room.seatsVersion, () => gamesOf(this.#server)).value;
  }

  startSample() {
    return startSample(this.#server, serverUrl, (id) => this.enterAsGuest(id));
  }

  /** @param {Input<Session>} fields */
  start(fields) {
    return startGame(this.#server, fields, (id) => this.enterAsGuest(id));
  }

  /** @param {File} file */
  restore(file) {
    return importGame(this.#server, file, (id) => this.enterAsGuest(id));
  }

  /**
   * @param {Game} game
   * @param {string} name
   */
  copy({ table }, name) {
    return copyGame(table, name, (id) => this.enterAsGuest(id));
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
      await untilAnswered(() => table.updateSeat(seat.id, identityOf(this.#me, seat)));
      this.#room.play(gameId);
    }
    updateShared({ chosenId: gameId });
    this.#room.broadcastSeatsChanged();
  }

  /** @param {SessionSummary} game */
  async resign(game) {
    await quit(this.#server, game);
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
