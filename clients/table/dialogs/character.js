/** @import { Boost, Character, Resource, SkillSet } from "../../js/types/schema.js" */
/** @import { Game } from "../game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
import { BENEFIT_KINDS, choices, DICE, isCommon, isHero, KINDS, nameOf } from "../format.js";
import { button } from "../ui/buttons.js";
import { h } from "../ui/dom.js";
import { check, group, lines, number, paragraph, required, row, rows, select, text, tidy } from "../ui/fields.js";
import { dirtyCheck, Edits } from "./edits.js";

const blankSkillSet = () => ({ name: "", die: "DIE_D6", signatureSkills: [], specializations: [] });
const blankBenefit = () => ({ name: "", kind: "BENEFIT_KIND_SHIFT_ODDS" });
export const blankBoost = () => ({ name: "", benefits: [blankBenefit()] });

/** Empty values for the fields that a common adversary does not have. */
const blankVitals = () => ({ stress: 0, grit: 0, conditions: [], traumas: [], backstoryHooks: [] });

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
  return character ? editDialog(game, character) : createDialog(game);
}

/**
 * @param {Game} game
 * @returns {Dialog}
 */
function createDialog(game) {
  const blank = { name: "", kind: "CHARACTER_KIND_PLAYER", difficulty: "DIE_UNSPECIFIED", ...blankVitals() };
  const lists = { skillSets: [blankSkillSet()], boosts: [], resources: [] };
  const draft = /** @type {Character} */ (/** @type {unknown} */ ({ ...blank, ...lists }));
  const run = async () => {
    const { characters } = await game.send((options) => game.table.createCharacter(tidied(draft), options));
    if (!game.directing) await game.refreshSeat().catch(() => {}); // it was created, and the next seat poll will find it
    game.select(characters[0].id);
  };
  const body = () => sheetFields(game, draft);
  return { title: "A new character", wide: true, body, draft, unsaved: dirtyCheck(draft), confirm: "Create", run };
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
    unsaved: () => edits.edited.length > 0,
    confirm: "Save",
    run: () => edits.save((fields, options) => game.table.updateCharacter(character.id, tidied(fields), options)),
  };
  return dialog;
}

/**
 * Drops blank lines, and what the form does not show for this kind of character.
 * @param {Partial<Character>} fields
 * @returns {Partial<Character>}
 */
function tidied(fields) {
  return {
    ...fields,
    backstoryHooks: fields.backstoryHooks && tidy(fields.backstoryHooks),
    traumas: fields.traumas && tidy(fields.traumas),
    skillSets: fields.skillSets?.map((set) => ({ ...set, signatureSkills: tidy(set.signatureSkills) })),
    ...(fields.kind === "CHARACTER_KIND_COMMON" && blankVitals()),
    ...(fields.kind === "CHARACTER_KIND_PLAYER" && { hidden: false }),
  };
}

/**
 * @param {Game} game
 * @param {Character} draft
 */
function sheetFields({ directing }, draft) {
  const common = isCommon(draft);
  const resourceFields = (/** @type {Resource} */ resource) =>
    row(text("Resource", resource, "name", required), number("Units", resource, "units"));
  return [
    row(
      text("Name", draft, "name", required),
      directing && select("Kind", draft, "kind", choices.labelled(KINDS)),
      directing && select("Rating as a challenge", draft, "difficulty", choices.ratings()),
    ),
    common && h("p.hint", {}, "A common adversary has one skill set, and no stress, grit, conditions or backstory."),
    !isHero(draft) && check("Hidden from the players", draft, "hidden"),
    paragraph("Description", draft, "description"),
    group(
      "Skill sets",
      common && draft.skillSets.length === 1
        ? skillSetFields(draft.skillSets[0])
        : rows("skill set", draft.skillSets, blankSkillSet, skillSetFields),
    ),
    group(
      "Resources",
      rows("resource", draft.resources, () => ({ name: "", units: 1 }), resourceFields),
    ),
    group(
      "Boosts",
      rows("boost", draft.boosts, blankBoost, (boost) => boostFields(boost, draft.resources)),
    ),
    !common &&
      group(
        "Story",
        row(lines("Backstory hooks", draft, "backstoryHooks"), directing && lines("Traumas", draft, "traumas")),
      ),
    !common && directing && vitalsFields(draft),
  ];
}

/** @param {Character} draft */
function vitalsFields(draft) {
  const conditionFields = (/** @type {Character["conditions"][0]} */ condition) =>
    row(text("Condition", condition, "name", required), number("Severity", condition, "severity", required));
  return group(
    "Wear and tear",
    row(
      number("Stress", draft, "stress", required),
      number("Maximum stress", draft, "maxStress", draft.id ? required : { placeholder: "The table’s" }),
      number("Grit", draft, "grit", required),
    ),
    rows("condition", draft.conditions, () => ({ name: "", severity: 1 }), conditionFields),
  );
}

/** @param {SkillSet} set */
function skillSetFields(set) {
  return [
    row(text("Skill set", set, "name", required), select("Die", set, "die", choices.dice(DICE.slice(0, 2)))),
    lines("Signature skills", set, "signatureSkills"),
    rows(
      "specialization",
      set.specializations,
      () => ({ name: "", die: "DIE_D8" }),
      (each) =>
        row(text("Specialization", each, "name", required), select("Die", each, "die", choices.dice(DICE.slice(2)))),
    ),
  ];
}

/**
 * @param {Boost} boost
 * @param {Resource[]} resources Those on the sheet.
 */
export function boostFields(boost, resources) {
  const names = resources.map(({ name }) => name).filter((name) => name.trim());
  const payers = [{ value: "", label: "None" }, ...choices.of([...new Set(names)])];
  const { resource } = boost;
  const alike = (/** @type {string} */ name) =>
    !name.trim().localeCompare(resource.trim(), "en", { sensitivity: "accent" });
  const missing = resource && !names.some(alike);
  if (resource && !names.includes(resource)) payers.push({ value: resource, label: resource });
  return [
    row(
      text("Boost", boost, "name", required),
      text("Triggering condition", boost, "condition", { placeholder: "None: it has costs" }),
    ),
    !boost.condition && [
      row(
        select("Resource that pays for it", boost, "resource", payers),
        number("Rounds of cooldown", boost, "cooldownRounds", { placeholder: "The scene" }),
      ),
      missing && h("p.fault", {}, `“${resource}” is not among the resources, so it cannot pay.`),
    ],
    rows("benefit", boost.benefits, blankBenefit, (benefit) => [
      row(
        text("Benefit", benefit, "name", required),
        select("Effect", benefit, "kind", choices.labelled(BENEFIT_KINDS)),
      ),
      text("How it looks", benefit, "description"),
    ]),
  ];
}
