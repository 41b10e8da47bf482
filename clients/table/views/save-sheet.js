/** @import { Character } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
import { isHero, nameOf } from "../data/format.js";
import { portableSheet } from "../data/prepared.js";
import { saveCharacter } from "../files/game-content.js";
import { button } from "../ui/buttons.js";
import { h } from "../ui/dom.js";
import { check } from "../ui/fields.js";

/**
 * The buttons that save a sheet in a file, or in the bestiary.
 * @param {Game} game
 * @param {Character} character
 */
export function saveButtons(game, character) {
  const toFile = () =>
    character.notes ? game.dialogs.open(fileDialog(character)) : saveCharacter(character, { withNotes: false });
  const toBestiary = () => game.dialogs.open(bestiaryDialog(game, character));
  return h(
    "div.buttons",
    {},
    button("Save as a file", toFile, { class: "quiet" }),
    game.directing && !isHero(character) && button("Save to the bestiary", toBestiary, { class: "quiet" }),
  );
}

/**
 * Notes are left out unless the director asks for them, since the file may be for the character's player.
 * @param {Character} character
 * @returns {Dialog}
 */
function fileDialog(character) {
  const draft = { withNotes: false };
  return {
    title: `Save ${nameOf(character)} as a file`,
    body: () => [
      check("Include my private notes", draft, "withNotes"),
      h("p.hint", {}, "Whoever has the file can read them, so leave them out if it is for a player."),
    ],
    confirm: "Save",
    run: async () => saveCharacter(character, draft),
  };
}

/**
 * @param {Game} game
 * @param {Character} character
 * @returns {Dialog}
 */
function bestiaryDialog(game, character) {
  const sheet = { ...portableSheet(character), hidden: false, stress: 0, conditions: [] };
  const entry = { name: nameOf(character), characters: [sheet] };
  return {
    title: `Save ${nameOf(character)} to the bestiary`,
    body: () => h("p", {}, "The bestiary gets a copy of the sheet and its notes, with no stress or conditions."),
    confirm: "Save",
    run: () => game.send((options) => game.table.createPrepared(entry, options)),
  };
}
