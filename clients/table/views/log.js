/** @import { Change, Event } from "../../js/types/schema.js" */
/** @import { Game } from "../game.js" */
import { fairDiceDialog } from "../dialogs/fair-dice.js";
import { nameOf } from "../format.js";
import { rollOf } from "../log.js";
import { button, command } from "../ui/buttons.js";
import { rolled } from "../ui/dice.js";
import { h, summaryOf } from "../ui/dom.js";
import { badge } from "../ui/meters.js";

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

/**
 * The log, latest first.
 * @param {Game} game
 */
export function logPanel(game) {
  const { log } = game;
  const undone = log.undone();
  const rerolled = log.rerolled();
  const changes = log.changes.filter(({ events }) => events.some(({ quiet }) => !quiet)).reverse();
  return h(
    "section.card.log",
    { "aria-label": "Log", tabindex: -1 },
    h(
      "header",
      {},
      h("h2", {}, "Log"),
      button("Fair dice", () => game.dialogs.open(fairDiceDialog(game)), { class: "quiet" }),
    ),
    speechLine(game),
    h(
      "div.entries",
      { tabindex: 0, role: "group", "aria-label": "Entries, latest first" },
      changes.length === 0 && h("p.hint", {}, "Nothing has happened yet."),
      h(
        "ol",
        {},
        changes.map((change) => entry(change, undone.has(change.revision), rerolled.has(change.revision))),
      ),
      log.hasEarlier && command(game.sender, "Show earlier", () => log.loadEarlier(), { class: "quiet" }),
    ),
  );
}

/**
 * Words for the log, as the director's or as those of the character whose sheet is open.
 * @param {Game} game
 */
function speechLine(game) {
  const { sender, selected, directing } = game;
  const speaker = selected && game.controls(selected) ? selected : game.mine.at(0);
  if (!speaker && !directing) return undefined;
  const draft = game.memo("speech", () => ({ text: "" }));
  const say = (/** @type {string | undefined} */ characterId) => async () => {
    const { text } = draft;
    if (!text.trim()) return;
    await game.send((options) => game.table.narrate({ text, characterId }, options));
    if (draft.text.startsWith(text)) draft.text = draft.text.slice(text.length).trimStart(); // they may have typed on
  };
  const oninput = (/** @type {{ target: HTMLInputElement }} */ { target }) => (draft.text = target.value);
  const as = speaker && `Speak as ${nameOf(speaker)}`;
  const label = directing ? "Narrate" : as;
  return h(
    "form.speech",
    {},
    h("input", { "aria-label": label, placeholder: `${label}…`, autocomplete: "off", value: draft.text, oninput }),
    command(sender, "Say", say(directing ? undefined : speaker?.id), { submit: true }),
    directing && as && draft.text && command(sender, as, say(speaker.id), { class: "quiet" }),
  );
}

/**
 * @param {Change} change
 * @param {boolean} undone
 * @param {boolean} rerolled Its roll, and all that came of it, was taken back. What was paid before the roll stands.
 */
function entry({ revision, time, events }, undone, rerolled) {
  const told = events.filter(({ quiet }) => !quiet);
  const voidFrom = undone ? 0 : rerolled ? told.findIndex((event) => event.actionResolved) : Infinity;
  return h(
    "li.entry",
    { key: revision },
    time && h("time", { datetime: time }, clock.format(new Date(time))),
    (undone || rerolled) && badge(undone ? "Undone" : "Rerolled"),
    told.map((event, index) => {
      const roll = rollOf(event);
      const secret = event.subject?.hidden && badge("Hidden", "secret");
      return h(
        index < voidFrom ? "div" : "del",
        {},
        roll && rolled(roll),
        h("p", { class: tone(event) }, secret, summaryOf(event)),
      );
    }),
  );
}

/** @param {Event} event */
function tone(event) {
  if (event.narrated || event.worldEventFired || event.sceneStarted) return "story";
  if (event.harmed || event.attacked || event.takenOut || event.traumaGained) return "harm";
  if (event.phaseBegan || event.turnSkipped || event.chanceRolled) return "aside";
  return event.turnBegan && "turn";
}
