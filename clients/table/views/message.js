// The form at the top of the log, for narration, speech, asides and whispers.

/** @import { Character } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Message } from "../game/message.js" */
import { choices, isPlayable, listed, nameOf } from "../data/format.js";
import { plays } from "../data/seats.js";
import { ASIDE, messageOf, NARRATOR } from "../game/message.js";
import { button, command } from "../ui/buttons.js";
import { h } from "../ui/dom.js";
import { check, chips, select } from "../ui/fields.js";

export const MESSAGE_INPUT_ID = "message";

/** @param {Game} game */
export function maySpeak({ directing, seat }) {
  return directing || seat.role === "ROLE_PLAYER";
}

/** @param {Game} game */
export function messageForm(game) {
  const message = messageOf(game);
  message.sync();
  const { draft, problem } = message;
  const label = inputLabel(game, draft);
  const oninput = (/** @type {{ target: HTMLInputElement }} */ { target }) => (draft.text = target.value);
  const input = { id: MESSAGE_INPUT_ID, autocomplete: "off", enterkeyhint: "send", value: draft.text, oninput };
  const send = async () => (problem ? Promise.reject(new Error(problem)) : message.send());
  return h(
    "div.message-form",
    { class: draft.whisper && "whisper", role: "group", "aria-label": "Your message" },
    h(
      "div.voice",
      {},
      select("As", draft, "speaker", speakerChoices(game, message), () => (draft.speakerPicked = true)),
      check("Whisper", draft, "whisper"),
    ),
    draft.whisper && listenerFields(game, draft),
    // Its height varies, so it is below the choices, which must not move under a finger.
    h(
      "p.audience",
      { id: "audience", "aria-live": "polite", class: problem && "fault" },
      problem ?? audience(game, draft),
    ),
    // Enter in any field of a form submits it, so the choices are outside: Enter on "Whisper" must not send aloud.
    h(
      "form",
      {},
      h("input", { ...input, "aria-label": label, "aria-describedby": "audience", placeholder: `${label}…` }),
      command(game.sender, draft.whisper ? "Whisper" : "Say", send, { submit: true }),
    ),
  );
}

/**
 * @param {Game} game
 * @param {Message["draft"]} draft
 */
function inputLabel(game, { speaker, whisper }) {
  if (speaker === NARRATOR) return whisper ? "Whisper as the director" : "Narrate";
  if (speaker === ASIDE) return `${whisper ? "Whisper" : "Talk"} out of character`;
  return `${whisper ? "Whisper" : "Speak"} as ${game.nameOf(speaker)}`;
}

/**
 * @param {Game} game
 * @param {Message} message
 */
function speakerChoices(game, message) {
  const { speaker } = message.draft;
  return [
    ...(message.maySpeakAs(speaker) ? [] : [{ value: speaker, label: "Pick who speaks" }]),
    ...(game.directing ? [{ value: NARRATOR, label: "Director" }] : []),
    { value: ASIDE, label: "Yourself, out of character" },
    ...choices.byId(game.mine),
  ];
}

/**
 * A whisper to a character that no player can play reaches only the director, so those are offered on request.
 * @param {Game} game
 * @param {Message["draft"]} draft
 */
function listenerFields(game, draft) {
  const { speaker, listenerIds } = draft;
  const ticked = (/** @type {Character} */ { id }) => listenerIds.includes(id);
  const cast = game.session.characters.filter((each) => each.id !== speaker || ticked(each));
  const gone = listenerIds.filter((id) => !game.character(id)).map((id) => ({ value: id, label: game.nameOf(id) }));
  const list = game.memo("listeners", () => ({ whole: false }));
  const offered = cast.filter((each) => list.whole || isPlayable(each) || ticked(each));
  const toggle = () => (list.whole = !list.whole);
  return h(
    "div.listeners",
    {},
    chips("To", draft, "listenerIds", [...gone, ...choices.byId(offered)]),
    !cast.every(isPlayable) && button(list.whole ? "Fewer" : "The whole cast", toggle, { class: "quiet" }),
  );
}

/**
 * Says who will read the message. It mirrors the server's rules (L1 and P1 in docs/rules.md).
 * @param {Game} game
 * @param {Message["draft"]} draft
 */
function audience(game, { speaker, whisper, listenerIds }) {
  const speaking = game.character(speaker);
  const hidden = speaking?.hidden && `${nameOf(speaking)} is hidden`;
  if (!whisper) return hidden ? `${hidden}, so no player will read this.` : "Everyone will read this.";

  const { members = [] } = game.roster;
  const playersOf = (/** @type {Character} */ character) => members.filter((member) => plays(member, character));
  const listeners = listenerIds.flatMap((id) => game.character(id) ?? []);
  const players = [...new Set([speaking ?? [], listeners].flat())].flatMap((character) =>
    playersOf(character)
      .filter(({ seatId }) => seatId !== game.seat.id)
      .map(({ seatId }) => `${game.roster.nameOf(seatId)} (${nameOf(character)})`),
  );
  if (members.length === 0) return "Only the director, and those who play the speaker or a listener, will read this.";
  const manyDirectors = members.filter(({ role }) => role === "ROLE_DIRECTOR").length > 1;
  const directors = manyDirectors ? ["the directors"] : game.directing ? [] : ["the director"];
  const unplayed = listeners.filter((character) => playersOf(character).length === 0).map(nameOf);
  return [
    `Only ${listed(["you", ...players, ...directors])} will read this.`,
    unplayed.length > 0 && ` No player has ${listed(unplayed)} now.`,
    hidden && ` ${hidden}, so it reads as the director’s.`,
  ];
}
