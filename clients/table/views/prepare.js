/** @import { Prepared } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
/** @import { Child } from "../ui/dom.js" */
import { counted, nameOf } from "../data/format.js";
import { nameKey } from "../data/name-key.js";
import { castOf, lastingCounters, scenesAndBestiary } from "../data/prepared.js";
import { editClockDialog, newClockDialog } from "../dialogs/clock.js";
import { gameNotesDialog } from "../dialogs/game-notes.js";
import {
  editEntryDialog,
  entryMenuDialog,
  newBestiaryEntryDialog,
  newPreparedSceneDialog,
  openEntryFile,
} from "../dialogs/prepared.js";
import { bringInDialog, startPreparedDialog } from "../dialogs/use-prepared.js";
import { button } from "../ui/buttons.js";
import { h } from "../ui/dom.js";
import { text } from "../ui/fields.js";
import { fileButton } from "../ui/file.js";
import { badge } from "../ui/meters.js";
import { notesView } from "./notes.js";
import { counterItem } from "./scene.js";

/** With more entries than this, there is a search field. */
const FEW = 8;
/** How many entries a list shows until all are asked for. Every key pressed in a form redraws those that are shown. */
const PAGE = 20;

/**
 * The director's preparation, which takes the place of the live table's panels.
 * @param {Game} game
 */
export function preparePanels(game) {
  const { session, sender } = game;
  const search = game.memo("prepare search", () => ({ text: "", showAll: false }));
  const wanted = nameKey(search.text);
  const matches = (/** @type {Prepared} */ { name, notes, scene, characters }) =>
    [name, notes, scene?.name, ...characters.map(nameOf)].some((words = "") => nameKey(words).includes(wanted));
  const { scenes, bestiary } = scenesAndBestiary(session);
  /** @type {(entries: Prepared[], empty: string) => Child} */
  const list = (entries, empty) => {
    const found = wanted ? entries.filter(matches) : entries;
    if (found.length === 0) return h("p.hint", {}, entries.length > 0 ? "None matches." : empty);
    const shown = search.showAll ? found : found.slice(0, PAGE);
    const showAll = () => (search.showAll = true);
    return [
      h(
        "ul.entry-list",
        {},
        shown.map((entry) => entryItem(game, entry)),
      ),
      shown.length < found.length && button(`Show all ${found.length}`, showAll),
    ];
  };
  return h(
    "div.prepare",
    {},
    h(
      "header",
      {},
      h("h2", {}, "Prepare", h("small", {}, " Players see no scene or creature until you put it into play.")),
      (wanted || session.prepared.length > FEW) && text("Find", search, "text", { type: "search" }),
      fileButton(sender, "Bring in a file", (file) => openEntryFile(game, file)),
    ),
    card(
      game,
      "Scenes",
      ["Prepare a scene", newPreparedSceneDialog],
      list(scenes, "A scene waits here, with its cast, until you start it."),
    ),
    card(
      game,
      "Bestiary",
      ["Add to the bestiary", newBestiaryEntryDialog],
      list(bestiary, "Write a guard once, and bring in as many as you need."),
    ),
    h(
      "div.stack",
      {},
      card(game, "Lasting clocks", ["Add a clock", newClockDialog], clocks(game)),
      card(
        game,
        "The game",
        ["Edit the notes", gameNotesDialog],
        notesView(session.notes) ?? h("p.hint", {}, "No notes yet."),
      ),
    ),
  );
}

/**
 * @param {Game} game
 * @param {string} title
 * @param {[string, (game: Game) => Dialog]} action The label of its button, and what that opens.
 * @param {Child} content
 */
function card(game, title, [label, dialog], content) {
  return h(
    "section.card.stack",
    { "aria-label": title, tabindex: -1 },
    h(
      "header",
      {},
      h("h2", {}, title),
      button(label, () => game.dialogs.open(dialog(game)), { class: "quiet" }),
    ),
    content,
  );
}

/**
 * @param {Game} game
 * @param {Prepared} entry
 */
function entryItem(game, entry) {
  const { id, name, notes, scene, characters } = entry;
  /** @type {(label: string, dialog: (game: Game, entry: Prepared) => Dialog, kind?: string) => Child} */
  const opens = (label, dialog, kind) =>
    button(label, () => game.dialogs.open(dialog(game, entry)), { class: kind, name: `${label}: ${name}` });
  const cast = castOf(entry);
  const contents = [
    cast !== name && cast,
    scene?.obstacles.length && counted(scene.obstacles.length, "obstacle"),
    scene?.counters.length && counted(scene.counters.length, "counter"),
    scene?.worldEvents.length && counted(scene.worldEvents.length, "world event"),
  ].filter(Boolean);
  return h(
    "li.stack",
    { key: id },
    h(
      "p",
      {},
      h("b", {}, name),
      " ",
      scene?.conflict && badge("Conflict", "bane"),
      h("small", {}, contents.join(" · ")),
    ),
    notesView(
      [notes, scene ? scene.notes : characters.length === 1 && characters[0].notes].filter(Boolean).join("\n\n"),
    ),
    h(
      "div.buttons",
      {},
      scene ? opens("Start", startPreparedDialog) : opens("Bring in", bringInDialog),
      opens("Edit", editEntryDialog, "quiet"),
      opens("More", entryMenuDialog, "quiet"),
    ),
  );
}

/** @param {Game} game */
function clocks(game) {
  const items = lastingCounters(game.session.scene).map((counter) => {
    const edit = () => game.dialogs.open(editClockDialog(game, counter));
    return counterItem(game, counter, button("Edit", edit, { class: "quiet", name: `Edit ${nameOf(counter)}` }));
  });
  return [
    h("p.hint", {}, "These counters are in play, and carry on from scene to scene."),
    items.length > 0 && h("ul.things", {}, items),
  ];
}
