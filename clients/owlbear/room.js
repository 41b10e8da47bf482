/** @import { Item, Metadata, Player } from "@owlbear-rodeo/sdk" */
import OBR from "@owlbear-rodeo/sdk";
import { redraw } from "../table/ui/dom.js";
import { namespaced } from "./config.js";
import { bestEffort, retryWhileNeeded, Synced } from "./retry.js";

const GAME = namespaced("game");
const PRESENCE = namespaced("presence");
const SEATS = namespaced("seats");

/**
 * What a browser publishes in its player metadata. Anyone can read or forge it, so it holds no secret and grants no
 * right.
 * @typedef {object} Presence
 * @property {string} [userId] Its guest's id.
 * @property {string} [awaits] The game in which it found that it has no seat.
 * @property {string} [directs] The game that it directs.
 * @property {Record<string, string>} [links] A director's: the character of each token, where players can see it.
 */

/** @typedef {Pick<Player, "id" | "name" | "role"> & Presence} Person */

/** A live copy of the Owlbear room. */
export class Room {
  /** @type {Person} */
  me = { id: OBR.player.id, name: "", role: "PLAYER" };
  /** Everyone else. @type {Person[]} */
  party = [];
  /** @type {string[]} */
  selection = [];
  /** The open scene's, if one is open. @type {Item[] | undefined} */
  items;
  /** How many scenes have been opened or closed. */
  scenes = 0;
  /** How many times a director has broadcast that the seats changed. */
  seatsVersion = 0;

  /** @type {string | undefined} */
  #lastGameId;
  /** @type {(() => void) | undefined} */
  #stopWatchingItems;
  /** @type {string | undefined} */
  #playing;
  #presence = new Synced((/** @type {Presence} */ presence) => OBR.player.setMetadata({ [PRESENCE]: presence }));
  #missingGame = new Synced(async (/** @type {string | undefined} */ gameId) => gameId && this.play(gameId));

  /** Waits for Owlbear, and reads the room. */
  static async enter() {
    await new Promise((resolve) => OBR.onReady(() => resolve(undefined)));
    const room = new Room();
    await room.#watch();
    return room;
  }

  get isGameMaster() {
    return this.me.role === "GM";
  }

  /**
   * The room's game: the one that a game master present is directing. Any player can overwrite the room's metadata, so
   * that is only a tie-breaker between game masters, and the fallback when none directs.
   */
  get gameId() {
    const directed = this.#gameMasters.flatMap(({ directs }) => directs ?? []);
    return directed.find((id) => id === this.#lastGameId) ?? directed.at(0) ?? this.#lastGameId;
  }

  /** @param {string} gameId */
  linksIn(gameId) {
    return this.#gameMasters.find(({ directs }) => directs === gameId)?.links ?? {};
  }

  /**
   * Publishes this browser's presence. The only game master also repairs the room's record of their game, since the
   * popover may have closed before `play` succeeded.
   * @param {Presence} presence
   */
  announce(presence) {
    this.#presence.set(presence);
    const repairs = this.isGameMaster && this.#gameMasters.length === 1 && presence.directs !== this.#lastGameId;
    this.#missingGame.set(repairs ? presence.directs : undefined);
  }

  /**
   * Stores the game's id in the room's metadata. That fails if other extensions have filled it, and players then find
   * the game only while its game master is present.
   * @param {string} gameId
   */
  async play(gameId) {
    this.#playing = gameId;
    await bestEffort(
      () => OBR.room.setMetadata({ [GAME]: gameId }),
      () => this.#playing === gameId,
    );
  }

  /** Asks every browser to refresh its seat now. They also poll, in case the broadcast is lost. */
  broadcastSeatsChanged() {
    this.seatsVersion++;
    bestEffort(() => OBR.broadcast.sendMessage(SEATS, {}, { destination: "ALL" }));
  }

  get #gameMasters() {
    return [this.me, ...this.party].filter(({ role }) => role === "GM");
  }

  async #watch() {
    const { player, party, room, scene, broadcast } = OBR;
    /** @type {() => Promise<Pick<Player, "id" | "name" | "role" | "selection" | "metadata">>} */
    const readMe = async () => {
      const [name = "", role = "PLAYER", selection, metadata = {}] = await Promise.all([
        retryWhileNeeded(() => player.getName()),
        retryWhileNeeded(() => player.getRole()),
        retryWhileNeeded(() => player.getSelection()),
        retryWhileNeeded(() => player.getMetadata()),
      ]);
      return { id: player.id, name, role, selection, metadata };
    };
    broadcast.onMessage(SEATS, () => (this.seatsVersion++, redraw()));
    track(scene.isReady.bind(scene), scene.onReadyChange.bind(scene), (open) => this.#watchItems(open));
    await Promise.all([
      track(readMe, player.onChange.bind(player), (me) => {
        this.me = personOf(me);
        this.selection = me.selection ?? [];
      }),
      track(party.getPlayers.bind(party), party.onChange.bind(party), (players) => {
        this.party = players.map(personOf);
      }),
      track(room.getMetadata.bind(room), room.onMetadataChange.bind(room), (metadata) => {
        this.#lastGameId = idIn(metadata[GAME]);
      }),
    ]);
  }

  /** @param {boolean} open */
  #watchItems(open) {
    const scene = ++this.scenes;
    const stillOpen = () => scene === this.scenes;
    this.#stopWatchingItems?.();
    this.items = this.#stopWatchingItems = undefined;
    if (!open) return;
    track(
      () => OBR.scene.items.getItems(),
      (take) => (this.#stopWatchingItems = OBR.scene.items.onChange(take)),
      (items) => stillOpen() && (this.items = items),
      stillOpen,
    );
  }
}

/**
 * Calls `take` with a value now, and on each change. A subscription does not deliver the current value, so it is also
 * read, and the read is dropped if an update arrives first.
 * @template T
 * @param {() => Promise<T>} read
 * @param {(take: (value: T) => void) => unknown} subscribe
 * @param {(value: T) => unknown} take
 * @param {() => boolean} [needed] Whether a read that failed is still worth repeating.
 * @returns {Promise<void>} Resolves with the first value, whichever way it came.
 */
export function track(read, subscribe, take, needed = () => true) {
  return new Promise((resolve) => {
    let known = false;
    const deliver = (/** @type {T} */ value) => {
      known = true;
      take(value);
      resolve();
      redraw();
    };
    subscribe(deliver);
    retryWhileNeeded(
      () => read().then((value) => known || deliver(value)),
      () => !known && needed(),
    );
  });
}

/**
 * @param {Pick<Player, "id" | "name" | "role"> & { metadata: Metadata }} player
 * @returns {Person}
 */
function personOf({ id, name, role, metadata }) {
  const { userId, awaits, directs, links } = Object(metadata[PRESENCE]);
  return { id, name, role, userId: idIn(userId), awaits: idIn(awaits), directs: idIn(directs), links: Object(links) };
}

/** @param {unknown} value */
function idIn(value) {
  return typeof value === "string" && /^[\w-]{1,64}$/.test(value) ? value : undefined;
}
