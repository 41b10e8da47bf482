// The forms that make, edit and delete a prepared entry. They change nothing else in the session.

/** @import { Character, Prepared, Scene } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
/** @import { Child } from "../ui/dom.js" */
import { listed } from "../data/format.js";
import { defaultTitle, lastingCounters, titleOf, withNewIds, withoutMissing } from "../data/prepared.js";
import { readEntry, saveEntry } from "../files/game-content.js";
import { button } from "../ui/buttons.js";
import { h } from "../ui/dom.js";
import { folded, text } from "../ui/fields.js";
import { notesField } from "../views/notes.js";
import { dirtyCheck, Edits } from "./edits.js";
import { blankCastMember, castFields } from "./prepared-cast.js";
import { blankScene, sceneFields } from "./scene-fields.js";
import { sheetFields, tidiedSheet } from "./sheet-fields.js";

/** @typedef {Pick<Prepared, "name" | "notes" | "scene" | "characters">} EntryDraft */

/**
 * A title that only repeats the scene's or the character's name is left blank, so that it follows a renaming.
 * @param {Game} game
 * @param {EntryDraft} entry
 * @returns {EntryDraft}
 */
function formOf(game, entry) {
  const { name, notes, scene, characters } = withoutMissing(entry, game.session).entry;
  return { name: name === defaultTitle(entry) ? "" : name, notes, scene, characters };
}

/**
 * @param {Game} game
 * @param {EntryDraft} draft
 */
function requestOf(game, draft) {
  const { name, notes, scene, characters } = withoutMissing(draft, game.session).entry;
  const sheets = /** @type {Character[]} */ (characters.map(tidiedSheet));
  return { name: name.trim() || defaultTitle(draft), notes, scene, characters: sheets };
}

/** @param {Game} game */
export function newPreparedSceneDialog(game) {
  const scene = /** @type {Scene} */ (blankScene());
  return createDialog(game, "Prepare a scene", { name: "", notes: "", scene, characters: [] });
}

/** @param {Game} game */
export function newBestiaryEntryDialog(game) {
  return createDialog(game, "Add to the bestiary", { name: "", notes: "", characters: [blankCastMember()] });
}

/**
 * Opens the entry in a file as a form, so that the director sees what it is before it is saved.
 * @param {Game} game
 * @param {File} file
 */
export async function openEntryFile(game, file) {
  const { entry, missingCharacters, missingCounters } = withoutMissing(await readEntry(game, file), game.session);
  const quoted = (/** @type {string[]} */ ids) => listed(ids.map((id) => `“${id}”`));
  const notice = [
    missingCharacters.length > 0 &&
      h(
        "p.call",
        {},
        `Left out of its order and events, since this game has nobody by that id: ${quoted(missingCharacters)}.`,
      ),
    missingCounters.length > 0 &&
      h(
        "p.call",
        {},
        `This game has no lasting counter ${quoted(missingCounters)}, so an event that waited for it fires only by hand.`,
      ),
  ];
  game.dialogs.open(createDialog(game, `From ${file.name}`, formOf(game, withNewIds(entry)), notice));
}

/**
 * @param {Game} game
 * @param {string} title
 * @param {EntryDraft} draft
 * @param {Child} [notice]
 * @returns {Dialog}
 */
function createDialog(game, title, draft, notice) {
  return {
    title,
    wide: true,
    body: () => [notice, entryFields(game, draft)],
    draft,
    unsaved: dirtyCheck(draft),
    confirm: "Save",
    run: () => game.send((options) => game.table.createPrepared(requestOf(game, draft), options)),
  };
}

/**
 * If its entry is deleted while it is open, the form saves a new one.
 * @param {Game} game
 * @param {Prepared} entry
 * @returns {Dialog}
 */
export function editEntryDialog(game, entry) {
  const current = () => {
    const found = game.session.prepared.find(({ id }) => id === entry.id);
    return found && formOf(game, found);
  };
  const edits = new Edits(game, formOf(game, entry), current);
  const { draft } = edits;
  return {
    title: `Edit ${titleOf(entry)}`,
    wide: true,
    body: () => [
      h(
        "p.problem",
        { role: "status" },
        edits.gone && game.directing && "This has been deleted since the form opened. Save puts it back.",
      ),
      edits.reconcile(),
      entryFields(game, draft),
    ],
    draft,
    unsaved: edits.isDirty,
    confirm: "Save",
    // Send the whole entry: the server checks its scene again whenever its cast changes.
    run: () =>
      edits.gone
        ? game.send((options) => game.table.createPrepared(requestOf(game, draft), options))
        : edits.save((_, options) => game.table.updatePrepared(entry.id, requestOf(game, draft), options)),
  };
}

/**
 * The rarer things to do with an entry.
 * @param {Game} game
 * @param {Prepared} entry
 * @returns {Dialog}
 */
export function entryMenuDialog(game, entry) {
  const title = titleOf(entry);
  /** @type {Dialog} */
  const deletion = {
    title: `Delete ${title}`,
    body: () => h("p", {}, "Whatever it has already brought into play stays. Undo brings it back."),
    confirm: "Delete",
    run: () => game.send((options) => game.table.deletePrepared(entry.id, options)),
  };
  const duplicate = () => {
    const copy = formOf(game, structuredClone(withNewIds(entry)));
    game.dialogs.open(createDialog(game, `A copy of ${title}`, { ...copy, name: copy.name && `${copy.name} (copy)` }));
  };
  /** @type {(label: string, note: string, press: () => void) => Child} */
  const choice = (label, note, press) =>
    button(label, () => (game.dialogs.close(dialog), press()), { class: "move", note });
  /** @type {Dialog} */
  const dialog = {
    title,
    body: () => [
      choice("Duplicate", "Make another that starts from this one", duplicate),
      choice("Save as a file", "For another game. The file has your notes and all that is hidden.", () =>
        saveEntry(entry),
      ),
      choice("Delete…", "Take it out of your preparation", () => game.dialogs.open(deletion)),
    ],
  };
  return dialog;
}

/**
 * @param {Game} game
 * @param {EntryDraft} draft
 */
function entryFields(game, draft) {
  const { scene, characters } = draft;
  const about = [
    text("Title, for you alone", draft, "name", { placeholder: defaultTitle(draft) }),
    notesField(draft, "Notes that stay in Prepare"),
  ];
  if (!scene && characters.length === 1) {
    const more = folded("Title, notes, or a group of several", about, castFields(game, draft));
    return [sheetFields(game, characters[0]), more];
  }
  if (!scene) return [about, castFields(game, draft)];

  // An id in the cast hides the same id in the session.
  const ownIds = new Set(characters.map(({ id }) => id));
  const context = {
    characters: [...characters, ...game.session.characters.filter(({ id }) => !ownIds.has(id))],
    orderLabel: "Who takes turns (nobody, for free play)",
    orderHint: scene.turnOrder.length > 0 ? "If you pick no player character, they all go first." : undefined,
    carried: lastingCounters(game.session.scene),
    cast: castFields(game, draft),
  };
  return [h("div.inset.stack", {}, about), sceneFields(scene, context)];
}
