/** @import { Input } from "../../js/src/transport.js" */
/** @import { Change, Narrate } from "../../js/types/schema.js" */
/** @import { Game } from "./game.js" */
import { isPlayable } from "../data/format.js";
import { loadFromTab, saveInTab } from "../storage.js";

/** The speakers that are not characters. Neither can be a character's id. */
export const NARRATOR = "";
export const ASIDE = "(aside)";

function blankDraft() {
  return {
    text: "",
    speaker: NARRATOR,
    /** The user chose the speaker, so it no longer follows the open sheet. */
    speakerPicked: false,
    whisper: false,
    listenerIds: /** @type {string[]} */ ([]),
  };
}

/** @param {Game} game */
export function messageOf(game) {
  return game.memo("message", () => new Message(game));
}

/**
 * The message that a seat is writing, with its speaker and audience. Only the user widens the audience: it outlasts
 * sending and reloading, and a message whose speaker or listener has gone cannot be sent until the user picks again.
 */
export class Message {
  #game;
  #storageKey;
  /** The last of the outbox's confirmed changes that `sync` has seen. @type {Change | undefined} */
  #confirmed;

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
    this.#storageKey = game.storageKey("message");
  }

  /** @returns {ReturnType<typeof blankDraft>} */
  get draft() {
    return this.#game.draft("message", () => ({ ...blankDraft(), ...loadFromTab(this.#storageKey) }));
  }

  /** Applies the default speaker unless a message is begun, and saves the draft. Call it before each render. */
  sync() {
    const { draft } = this;
    const { confirmed } = this.#game.outbox;
    // `send` does not see a message arrive after a reload, or after it was reported as lost.
    const arrived = confirmed !== this.#confirmed && confirmed?.events[0]?.narrated;
    if (arrived && arrived.text.trim() === draft.text.trim()) draft.text = "";
    this.#confirmed = confirmed;
    if (!draft.text && !this.maySpeakAs(draft.speaker)) draft.speakerPicked = false;
    if (!draft.text && !draft.speakerPicked) draft.speaker = this.#defaultSpeaker();
    saveInTab(this.#storageKey, draft);
  }

  /** @param {string} speaker */
  maySpeakAs(speaker) {
    const game = this.#game;
    if (speaker === ASIDE) return true;
    if (speaker === NARRATOR) return game.directing;
    const character = game.character(speaker);
    return Boolean(character && game.controls(character));
  }

  /** Why the message cannot be sent as it is addressed. */
  get problem() {
    const { speaker, whisper, listenerIds } = this.draft;
    if (!this.maySpeakAs(speaker)) return "You can no longer speak as that character. Pick who speaks.";
    const gone = whisper && listenerIds.some((id) => !this.#game.character(id));
    return gone ? "Someone you were whispering to has gone. Untick them to send it." : undefined;
  }

  async send() {
    const { draft } = this;
    const { text, speaker, whisper, listenerIds } = draft;
    if (!text.trim()) return;
    /** @type {Input<Narrate>} */
    const narrate = {
      text,
      ...(speaker === ASIDE ? { aside: true } : { characterId: speaker }),
      whisper: whisper ? { characterIds: listenerIds } : undefined,
    };
    await this.#game.send((options) => this.#game.table.narrate(narrate, options));
    if (draft.text.startsWith(text)) draft.text = draft.text.slice(text.length).trimStart(); // they may have typed on
  }

  /**
   * Addresses the message to the others in a whisper, in the voice that the whisper was addressed to.
   * @param {Change} change
   */
  replyTo({ seatId, events }) {
    const game = this.#game;
    const { subject, narrated } = events.find((event) => event.narrated?.whisper) ?? {};
    const sender = narrated?.aside && game.roster.members?.find((member) => member.seatId === seatId);
    const senderIds = subject ? [subject.id] : sender ? sender.characterIds.slice(0, 1) : [];
    const party = [...new Set([...senderIds, ...(narrated?.whisper?.characterIds ?? [])])].flatMap(
      (id) => game.character(id) ?? [],
    );
    const own = party.filter((character) => (game.directing ? !isPlayable(character) : game.controls(character)));
    Object.assign(this.draft, {
      speaker: narrated?.aside ? ASIDE : (own.at(0)?.id ?? this.#defaultSpeaker()),
      speakerPicked: true,
      whisper: true,
      listenerIds: party.filter((character) => !own.includes(character)).map(({ id }) => id),
    });
  }

  #defaultSpeaker() {
    const game = this.#game;
    if (game.directing) return NARRATOR;
    const { selected } = game;
    return (selected && game.controls(selected) ? selected : game.mine.at(0))?.id ?? ASIDE;
  }
}
