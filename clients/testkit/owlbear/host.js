// A fake Owlbear Rodeo, which answers the SDK's messages. It handles only those that the extension should send. Any
// other, such as a write to the shared scene, fails the test.

import { randomUUID } from "node:crypto";

export const THEMES = {
  dark: { mode: "DARK", background: { default: "#1e2231", paper: "#3d4051" }, text: { primary: "#fff" } },
  light: { mode: "LIGHT", background: { default: "#dde1ee", paper: "#f1f3f9" }, text: { primary: "#000000de" } },
};

const TOKEN_SIZE = 150;
const ROOM_METADATA_BYTES = 16_000;

class Refusal extends Error {
  constructor(name, message) {
    super(message);
    this.name = name;
  }
}

/** What all of a room's browsers share. */
export class HostRoom {
  metadata = {};
  /** The open scene's items, if a scene is open. */
  items = [];
  /** @type {Set<Connection>} */
  connections = new Set();
  /** Every message from every frame, with the name of its person. */
  received = [];
  /** The messages that the extension should not have sent. */
  mistakes = [];
  /** Picks one of `FAULTS` for a call, or none. */
  fault = () => undefined;

  emit(topic, data, to = this.connections) {
    for (const connection of to) connection.emit(topic, data);
  }

  setMetadata(update) {
    const metadata = { ...this.metadata, ...update };
    if (JSON.stringify(metadata).length > ROOM_METADATA_BYTES) throw new Refusal("ValidationError", "Too large");
    this.metadata = metadata;
    this.emit("OBR_ROOM_METADATA", { metadata });
  }

  /** Opens a scene with these items or, with none, closes the one that is open. */
  openScene(items) {
    this.items = items;
    for (const connection of this.connections) connection.local = [];
    this.emit("OBR_SCENE_READY", { ready: Boolean(items) });
  }

  addToken(name, fields) {
    const token = {
      id: randomUUID(),
      type: "IMAGE",
      name,
      text: { plainText: "" },
      layer: "CHARACTER",
      visible: true,
      position: { x: 300 * this.items.length, y: 0 },
      scale: { x: 1, y: 1 },
      rotation: 0,
      metadata: {},
      ...fields,
    };
    this.items.push(token);
    this.emit("OBR_SCENE_ITEMS", { items: this.items });
    return token;
  }

  editToken(token, fields, by) {
    Object.assign(token, fields, { lastModifiedUserId: by.player.id });
    this.emit("OBR_SCENE_ITEMS", { items: this.items });
  }

  removeToken(token) {
    this.items = this.items.filter((each) => each !== token);
    this.emit("OBR_SCENE_ITEMS", { items: this.items });
  }

  partyChanged() {
    for (const connection of this.connections) connection.emit("OBR_PARTY", { players: connection.party });
  }
}

const EVENTS = { OBR_SCENE_READY: "OBR_SCENE_EVENT_READY_CHANGE" };

/** One browser tab in a room. */
export class Connection {
  theme = THEMES.dark;
  isOpen = false;
  badge;
  notices = [];
  local = [];
  menus = new Map();
  /** Each loaded frame's subscriptions, and how many calls it has made. */
  #frames = new Map();

  constructor(room, page, { keepsPopover = false, ...player }) {
    Object.assign(this, { room, page, keepsPopover });
    this.player = { connectionId: randomUUID(), role: "PLAYER", metadata: {}, ...player };
    room.connections.add(this);
    room.partyChanged();
  }

  leave() {
    this.room.connections.delete(this);
    this.room.partyChanged();
  }

  get party() {
    return [...this.room.connections].filter((other) => other !== this).map(({ player }) => player);
  }

  change(fields) {
    Object.assign(this.player, fields);
    this.emit("OBR_PLAYER", { player: this.player });
    this.room.partyChanged();
  }

  setTheme(theme) {
    this.theme = theme;
    this.emit("OBR_THEME", { theme });
  }

  showPopover(open) {
    this.isOpen = open;
    return this.page.evaluate(`showPopover(${open}, ${this.keepsPopover})`);
  }

  emit(topic, data) {
    const id = EVENTS[topic] ?? (topic.startsWith("OBR_BROADCAST") ? topic : `${topic}_EVENT_CHANGE`);
    for (const [ref, { topics }] of this.#frames) if (topics.has(topic)) this.post(ref, id, data);
  }

  post(ref, id, data) {
    // The tab may be closing.
    this.page.evaluate(`toFrame(${JSON.stringify(ref)}, ${JSON.stringify({ id, data })})`).catch(() => {});
  }

  receive(message) {
    const { id, data, ref } = message;
    if (id === "LOADED") {
      this.#frames.set(ref, { topics: new Set(), calls: 0 });
      return this.post(ref, "OBR_READY", { ref, userId: this.player.id });
    }
    this.room.received.push({ from: this.player.name, ...message });
    const [, topic, un] = /^(\w+?)_(UN)?SUBSCRIBE$/.exec(id) ?? [];
    if (topic) return void this.#frames.get(ref).topics[un ? "delete" : "add"](data.channel ? channel(data) : topic);
    const call = this.#call(message);
    const fault = this.room.fault(message, this);
    if (fault) return void fault(call);
    call.apply();
    call.answer();
  }

  /** The steps of a call, for a fault to reorder or leave out. */
  #call({ id, data, ref, nonce }) {
    const frame = this.#frames.get(ref);
    const index = frame.calls++;
    const post = (...message) => this.#frames.get(ref) === frame && this.post(ref, ...message);
    const refusal = (name, message = "") => [`${id}_ERROR${nonce}`, { error: { name, message } }];
    let reply;
    const apply = () => {
      try {
        if (/^OBR_SCENE_(ITEMS|LOCAL)/.test(id) && !this.room.items) throw new Refusal("MissingDataError", "No scene");
        reply = [`${id}_RESPONSE${nonce}`, structuredClone(ANSWERS[id](this, data, ref) ?? {})];
      } catch (error) {
        if (!(error instanceof Refusal)) this.room.mistakes.push(`${id}: ${error.stack}`);
        reply = refusal(error.name, error.message);
      }
    };
    return {
      apply,
      answer: () => post(...reply),
      refuse: (name) => post(...refusal(name)),
      timeOut: () => post("TIME_OUT", { index }),
    };
  }
}

const channel = (data) => `OBR_BROADCAST_MESSAGE_${data.channel}`;

const ANSWERS = {
  OBR_PLAYER_GET_NAME: ({ player }) => ({ name: player.name }),
  OBR_PLAYER_GET_ROLE: ({ player }) => ({ role: player.role }),
  OBR_PLAYER_GET_SELECTION: ({ player }) => ({ selection: player.selection }),
  OBR_PLAYER_GET_METADATA: ({ player }) => ({ metadata: player.metadata }),
  OBR_PLAYER_SET_METADATA: (tab, { update }) => tab.change({ metadata: { ...tab.player.metadata, ...update } }),
  OBR_PARTY_GET_PLAYERS: ({ party }) => ({ players: party }),
  OBR_ROOM_GET_METADATA: ({ room }) => ({ metadata: room.metadata }),
  OBR_ROOM_SET_METADATA: ({ room }, { update }) => room.setMetadata(update),
  OBR_THEME_GET_THEME: ({ theme }) => ({ theme }),
  OBR_BROADCAST_SEND_MESSAGE(tab, data) {
    const others = [...tab.room.connections].filter((other) => other !== tab);
    const to = { LOCAL: [tab], REMOTE: others, ALL: [tab, ...others] }[data.options?.destination ?? "REMOTE"];
    tab.room.emit(channel(data), { data: data.data, connectionId: tab.player.connectionId }, to);
  },

  OBR_ACTION_GET_IS_OPEN: ({ isOpen }) => ({ isOpen }),
  OBR_ACTION_OPEN: (tab) => void tab.showPopover(true),
  OBR_ACTION_SET_BADGE_TEXT: (tab, { badgeText }) => void (tab.badge = badgeText),
  OBR_NOTIFICATION_SHOW: ({ notices }, { message }) => ({ id: String(notices.push(message)) }),
  OBR_CONTEXT_MENU_CREATE: ({ menus }, menu, ref) => void menus.set(menu.id, { ...menu, ref }),
  OBR_CONTEXT_MENU_REMOVE: ({ menus }, { id }) => void menus.delete(id),

  OBR_SCENE_IS_READY: ({ room }) => ({ ready: Boolean(room.items) }),
  OBR_SCENE_ITEMS_GET_ALL_ITEMS: ({ room }) => ({ items: room.items }),
  OBR_SCENE_ITEMS_GET_ITEM_BOUNDS({ room }, { ids }) {
    const center = room.items.find(({ id }) => id === ids[0])?.position;
    if (!center) throw new Refusal("MissingDataError", "No such item");
    const corner = (side) => ({ x: center.x + (side * TOKEN_SIZE) / 2, y: center.y + (side * TOKEN_SIZE) / 2 });
    return { bounds: { center, min: corner(-1), max: corner(1), width: TOKEN_SIZE, height: TOKEN_SIZE } };
  },
  OBR_SCENE_LOCAL_GET_ALL_ITEMS: ({ local }) => ({ items: local }),
  OBR_SCENE_LOCAL_ADD_ITEMS: ({ local }, { items }) => void local.push(...items),
  OBR_SCENE_LOCAL_DELETE_ITEMS: (tab, { ids }) => void (tab.local = tab.local.filter(({ id }) => !ids.includes(id))),
};
