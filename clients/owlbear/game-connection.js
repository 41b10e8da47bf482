/** @import { Room } from "./room.js" */
import { pause } from "../js/src/backoff.js";
import { Game } from "../table/game/game.js";
import { warningFor } from "../table/game/leaving.js";
import { refusedFor } from "../table/requests/refusals.js";
import { redraw } from "../table/ui/dom.js";
import { explain } from "../table/ui/errors.js";
import { linkFor, serverAs } from "./config.js";
import { shared, updateShared } from "./shared-state.js";

const POLL_MS = 10_000;

/** Keeps a page connected to the room's game while its guest has a seat there, and polls for a seat otherwise. */
export class GameConnection {
  /** @type {Game | undefined} */
  game;
  /** The game that has no seat for this guest. @type {string | undefined} */
  awaits;
  /** Why the last attempt to connect failed. @type {import("../table/ui/dom.js").Child} */
  problem = "";

  #room;
  #prepare;
  #target = "";
  #seatsVersion = 0;
  #pollDelay = new AbortController();

  /**
   * @param {Room} room
   * @param {(game: Game) => Promise<void>} [prepare] Runs before the page is given each new game.
   */
  constructor(room, prepare) {
    this.#room = room;
    this.#prepare = prepare;
    this.#run();
  }

  /**
   * A game master uses only the game that they chose, so that a player cannot redirect them to a look-alike through the
   * room's metadata.
   */
  get gameId() {
    return this.#room.isGameMaster ? shared.chosenId : this.#room.gameId;
  }

  /** Reconnects if the guest or the game has changed, and refreshes the seat after a change to the seats. */
  sync() {
    const target = JSON.stringify([shared.guest?.token, this.gameId]);
    const { seatsVersion } = this.#room;
    if (target === this.#target && seatsVersion === this.#seatsVersion) return;
    if (target === this.#target) {
      this.game?.refreshSeat().catch(() => {}); // Game also polls for its seat
    } else if (this.game && !this.#room.isGameMaster && warningFor(this.game)) {
      this.game.end("The room has moved on from this game.");
    } else {
      this.game?.leave();
      this.game = this.awaits = undefined;
      this.problem = "";
    }
    [this.#target, this.#seatsVersion] = [target, seatsVersion];
    this.#pollDelay.abort();
  }

  async #run() {
    for (;;) {
      const { signal } = (this.#pollDelay = new AbortController());
      const { gameId } = this;
      const target = this.#target;
      try {
        if (shared.guest && gameId) await this.#connect(shared.guest.token, gameId, () => target === this.#target);
      } catch (error) {
        if (target === this.#target) this.#handleError(error);
      }
      redraw();
      await pause(POLL_MS, signal);
    }
  }

  /**
   * @param {string} token
   * @param {string} gameId
   * @param {() => boolean} stillWanted
   */
  async #connect(token, gameId, stillWanted) {
    const table = serverAs(token).session(gameId);
    const { seat } = await table.getMe();
    const { session } = await table.getSession();
    if (!seat) return;
    const game = new Game(table, seat, session, { linkFor, claimable: true });
    await this.#prepare?.(game);
    if (!stillWanted()) return;
    [this.game, this.awaits, this.problem] = [game, undefined, ""];
    redraw();
    await game.follow().finally(() => (this.game = undefined));
  }

  /** @param {unknown} error */
  #handleError(error) {
    this.awaits = refusedFor(["SESSION_NOT_FOUND"], error) ? this.gameId : undefined;
    this.problem = this.awaits ? "" : explain(error);
    if (refusedFor(["UNAUTHENTICATED"], error)) updateShared({ guest: undefined });
  }
}
