/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
import { notesField } from "../views/notes.js";
import { Edits } from "./edits.js";

/**
 * @param {Game} game
 * @returns {Dialog}
 */
export function gameNotesDialog(game) {
  const current = () => ({ notes: game.session.notes });
  const edits = new Edits(game, current(), current);
  return {
    title: "Notes on the game",
    wide: true,
    body: () => [edits.reconcile(), notesField(edits.draft)],
    draft: edits.draft,
    unsaved: edits.isDirty,
    confirm: "Save",
    run: () => edits.save((fields, options) => game.table.updateSession(fields, options)),
  };
}
