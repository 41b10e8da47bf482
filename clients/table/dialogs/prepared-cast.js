// The cast in a prepared entry's form.

/** @import { Character } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
/** @import { EntryDraft } from "./prepared.js" */
import { choices, KINDS, nameOf } from "../data/format.js";
import { isMob } from "../data/mobs.js";
import { newId, scenesAndBestiary } from "../data/prepared.js";
import { button } from "../ui/buttons.js";
import { h } from "../ui/dom.js";
import { group, select } from "../ui/fields.js";
import { badge } from "../ui/meters.js";
import { Edits } from "./edits.js";
import { blankSheet, sheetFields, tidiedSheet } from "./sheet-fields.js";

/** @returns {Character} */
export function blankCastMember() {
  return { ...blankSheet(), id: newId("cast"), kind: "CHARACTER_KIND_COMMON", difficulty: "DIE_D6" };
}

/**
 * @param {Game} game
 * @param {EntryDraft} draft
 */
export function castFields(game, draft) {
  const { bestiary } = scenesAndBestiary(game.session);
  const picker = game.memo("bestiary picker", () => ({ id: "" }));
  const picked = bestiary.find(({ id }) => id === picker.id) ?? bestiary.at(0);
  picker.id = picked?.id ?? "";
  const addPicked = () => {
    for (const sheet of picked?.characters ?? []) {
      add(draft, { ...structuredClone(sheet), id: newId("cast"), name: freeName(draft, nameOf(sheet)) });
    }
  };
  const member = (/** @type {Character} */ sheet) => {
    const name = nameOf(sheet);
    const remove = () => (draft.characters = draft.characters.filter(({ id }) => id !== sheet.id));
    return h(
      "li",
      { key: sheet.id },
      h(
        "span",
        {},
        name,
        " ",
        sheet.hidden && badge("Hidden", "secret"),
        h("small", {}, " ", sheet.ally ? "Ally" : KINDS[sheet.kind], isMob(sheet) && `, a mob of ${sheet.members}`),
      ),
      button("Edit", () => game.dialogs.open(memberDialog(game, draft, sheet)), {
        class: "quiet",
        name: `Edit ${name}`,
      }),
      button("×", remove, { class: "icon", name: `Remove ${name}` }),
    );
  };
  return group(
    "Its own cast",
    h("ul.ranked", { tabindex: -1 }, draft.characters.map(member)),
    button("Add character", () => game.dialogs.open(memberDialog(game, draft, blankCastMember())), { class: "add" }),
    picked &&
      h(
        "div.link",
        {},
        select("From the bestiary", picker, "id", choices.byId(bestiary)),
        button("Add a copy", addPicked),
      ),
  );
}

/**
 * Adds a sheet to the cast, and to the order if the scene has one.
 * @param {EntryDraft} draft
 * @param {Character} sheet
 */
function add({ characters, scene }, sheet) {
  characters.push(sheet);
  if (scene?.turnOrder.length && !sheet.hidden) scene.turnOrder.push(sheet.id);
}

/**
 * Numbers a name that is already in the cast, as the server does for copies.
 * @param {EntryDraft} draft
 * @param {string} name
 */
function freeName({ characters }, name) {
  const taken = new Set(characters.map(nameOf));
  let free = name;
  for (let number = 2; taken.has(free); number++) free = `${name} ${number}`;
  return free;
}

/**
 * Edits one sheet of the cast, or adds it. It is saved with the entry. `evaluate` checks it now, while its fields are on
 * the screen to be marked.
 * @param {Game} game
 * @param {EntryDraft} entry
 * @param {Character} original
 * @returns {Dialog}
 */
function memberDialog(game, entry, original) {
  // The entry's own form goes on merging live changes into this sheet meanwhile.
  const current = () => entry.characters.find(({ id }) => id === original.id) ?? original;
  const edits = new Edits(game, original, current);
  const { draft } = edits;
  const run = async () => {
    edits.changesTo(current()); // it throws while there is a conflict
    const { houseRules } = game.session;
    const { session } = await game.table.evaluate({ session: { houseRules, characters: [tidiedSheet(draft)] } });
    const [sheet] = session.characters;
    const index = entry.characters.findIndex(({ id }) => id === sheet.id);
    if (index < 0) add(entry, sheet);
    else entry.characters[index] = sheet;
  };
  return {
    title: original.name ? `Edit ${original.name}` : "A new character",
    wide: true,
    body: () => [edits.reconcile(), sheetFields(game, draft)],
    draft,
    unsaved: edits.isDirty,
    confirm: "Done",
    run,
  };
}
