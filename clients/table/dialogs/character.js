/** @import { Character } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
/** @import { Child } from "../ui/dom.js" */
import { listed, nameOf, unCamel } from "../data/format.js";
import { readCharacter } from "../files/game-content.js";
import { button } from "../ui/buttons.js";
import { h } from "../ui/dom.js";
import { fileButton } from "../ui/file.js";
import { dirtyCheck, Edits } from "./edits.js";
import { blankSheet, sheetFields, tidiedSheet } from "./sheet-fields.js";

const DEFAULT_MAX_STRESS = 10;

/** What the table calls the fields whose own names would not be understood. @type {Record<string, string>} */
const LABELS = { difficulty: "rating", hidden: "being hidden", ally: "being an ally", members: "being a mob" };

/** @param {Game} game */
export function editsSheets({ directing, seat, session }) {
  return directing || (seat.role === "ROLE_PLAYER" && session.houseRules.playersEditSheets);
}

/**
 * Edits a character or, with none, makes one.
 * @param {Game} game
 * @param {Character} [character]
 */
export function characterDialog(game, character) {
  return character ? editDialog(game, character) : blankDialog(game);
}

/** @param {Game} game */
function blankDialog(game) {
  const open = async (/** @type {File} */ file) => {
    const { sheet, leftOut } = permitted(game, await readCharacter(game, file));
    const notice =
      leftOut.length > 0 && h("p.call", {}, `Left out, since only the director can set them: ${listed(leftOut)}.`);
    if (!dialog.unsaved?.()) game.dialogs.close(dialog);
    game.dialogs.open(createDialog(game, `From ${file.name}`, sheet, () => notice));
  };
  const dialog = createDialog(game, "A new character", blankSheet(), () =>
    fileButton(game.sender, "Bring one in from a file", open),
  );
  return dialog;
}

/**
 * As much of a sheet from a file as this seat may create. It has no id, since a seat that still lists one would gain
 * the character.
 * @param {Game} game
 * @param {Character} sheet
 */
function permitted({ directing, session }, sheet) {
  if (directing) return { sheet: { ...sheet, id: "" }, leftOut: [] };
  const { name, description, skillSets, boosts, backstoryHooks, resources, metadata, ...reserved } = sheet;
  /** @type {Record<string, unknown>} */
  const defaults = { ...blankSheet(), id: sheet.id, maxStress: session.houseRules.maxStress || DEFAULT_MAX_STRESS };
  const leftOut = Object.entries(reserved)
    .filter(([field, value]) => value && String(value) !== String(defaults[field]))
    .map(([field]) => LABELS[field] ?? unCamel(field));
  return {
    sheet: { ...blankSheet(), name, description, skillSets, boosts, backstoryHooks, resources, metadata },
    leftOut,
  };
}

/**
 * @param {Game} game
 * @param {string} title
 * @param {Character} draft
 * @param {() => Child} preface
 * @returns {Dialog}
 */
function createDialog(game, title, draft, preface) {
  const run = async () => {
    const { characters } = await game.send((options) => game.table.createCharacter(tidiedSheet(draft), options));
    if (!game.directing) await game.refreshSeat().catch(() => {}); // it was created, and the next seat poll will find it
    game.select(characters[0].id);
  };
  const body = () => [preface(), sheetFields(game, draft)];
  return { title, wide: true, body, draft, unsaved: dirtyCheck(draft), confirm: "Create", run };
}

/**
 * @param {Game} game
 * @param {Character} character
 * @returns {Dialog}
 */
function editDialog(game, character) {
  const edits = new Edits(game, character, () => game.character(character.id));
  /** @type {Dialog} */
  const removal = {
    title: `Remove ${nameOf(character)}`,
    body: () => h("p", {}, "The sheet leaves the game. Undo brings it back."),
    confirm: "Remove",
    run: () =>
      game.send((options) => game.table.deleteCharacter(character.id, options)).then(() => game.dialogs.close(dialog)),
  };
  /** @type {Dialog} */
  const dialog = {
    title: `Edit ${nameOf(character)}`,
    wide: true,
    body: () => [
      edits.reconcile(),
      sheetFields(game, edits.draft),
      game.directing &&
        h(
          "div.buttons",
          {},
          button("Remove from the game…", () => game.dialogs.open(removal)),
        ),
    ],
    draft: edits.draft,
    unsaved: edits.isDirty,
    confirm: "Save",
    run: () => edits.save((fields, options) => game.table.updateCharacter(character.id, tidiedSheet(fields), options)),
  };
  return dialog;
}
