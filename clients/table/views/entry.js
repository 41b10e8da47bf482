// The entries of the log, and of a search.

/** @import { Change, Event } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
import { listed } from "../data/format.js";
import { rollOf } from "../game/log.js";
import { messageOf } from "../game/message.js";
import { button } from "../ui/buttons.js";
import { rolled } from "../ui/dice.js";
import { cached, h, summaryOf } from "../ui/dom.js";
import { badge } from "../ui/meters.js";
import { maySpeak, MESSAGE_INPUT_ID } from "./message.js";

const timeOnly = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: "short", timeStyle: "short" });

/**
 * What an entry shows besides its change.
 * @typedef {object} Marks
 * @property {boolean} undone
 * @property {boolean} rerolled Its roll, and all that came of it, was taken back. What was paid before the roll stands.
 * @property {string} sender The name of the seat, if the change has an aside.
 * @property {boolean} mayReply
 * @property {string} today
 */

/**
 * @param {Game} game
 * @param {Change[]} changes
 * @param {Set<number>} undone
 */
export function entryList(game, changes, undone) {
  const rerolled = game.log.rerolled();
  const today = new Date().toDateString();
  const entries = changes.map((change) => {
    const { revision, seatId } = change;
    const marks = {
      undone: undone.has(revision),
      rerolled: rerolled.has(revision),
      sender: senderOf(game, change),
      mayReply: maySpeak(game) && seatId !== game.seat.id,
      today,
    };
    return cached(change, Object.values(marks), () => entry(game, change, marks));
  });
  return h("ol", {}, entries);
}

/**
 * The latest change as one line, for a screen that does not show the log.
 * @param {Game} game
 */
export function news(game) {
  const change = game.news;
  return change?.events
    .filter(({ quiet }) => !quiet)
    .map((event) => [badges(event, senderOf(game, change)), summaryOf(event), " "]);
}

/**
 * @param {Game} game
 * @param {Change} change
 */
function senderOf({ roster }, { seatId, events }) {
  return events.some(({ narrated }) => narrated?.aside) ? roster.nameOf(seatId) : "";
}

/**
 * @param {Game} game
 * @param {Change} change
 * @param {Marks} marks
 */
function entry(game, change, { undone, rerolled, sender, mayReply, today }) {
  const { revision, time, events } = change;
  const shown = events.filter(({ quiet }) => !quiet);
  const struckFrom = undone ? 0 : rerolled ? shown.findIndex((event) => event.actionResolved) : Infinity;
  const made = time && new Date(time);
  const reply = () => {
    messageOf(game).replyTo(change);
    document.getElementById(MESSAGE_INPUT_ID)?.focus();
  };
  return h(
    "li.entry",
    { key: revision },
    made && h("time", { datetime: time }, (made.toDateString() === today ? timeOnly : dateAndTime).format(made)),
    (undone || rerolled) && badge(undone ? "Undone" : "Rerolled"),
    shown.map((event, index) => {
      const roll = rollOf(event);
      const whisper = event.narrated?.whisper;
      return h(
        index < struckFrom ? "div" : "del",
        { class: whisper && "whisper" },
        roll && rolled(roll),
        h("p", { class: tone(event) }, badges(event, sender), summaryOf(event)),
        whisper && h("p.audience", {}, audience(event), mayReply && button("Reply", reply, { class: "quiet" })),
      );
    }),
  );
}

/**
 * @param {Event} event
 * @param {string} sender
 */
function badges({ subject, narrated, quickActionResolved }, sender) {
  return [
    narrated?.whisper && badge("Whisper", "secret"),
    narrated?.aside && badge(sender, "boon"),
    quickActionResolved?.secret && badge("Secret", "secret"),
    subject?.hidden && badge("Hidden", "secret"),
  ];
}

/** @param {Event} event A whisper. */
function audience({ narrated }) {
  const names = narrated?.listeners.map(({ name }) => name.trim() || "someone unnamed") ?? [];
  return `Only for ${listed([...names, "the director"])}.`;
}

/** @param {Event} event */
function tone(event) {
  if (event.narrated?.aside) return undefined;
  if (event.narrated || event.worldEventFired || event.sceneStarted) return "story";
  if (event.harmed || event.attacked || event.takenOut || event.traumaGained) return "harm";
  if (event.phaseBegan || event.turnSkipped || event.chanceRolled) return "routine";
  return event.turnBegan && "turn";
}
