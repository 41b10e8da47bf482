// The fields of a character's form, for a character in play and a prepared one alike.

/** @import { Boost, Character, Resource, SkillSet } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
import { BENEFIT_KINDS, choices, DICE, isCommon, isHero, KINDS } from "../data/format.js";
import { nameKey } from "../data/name-key.js";
import { h } from "../ui/dom.js";
import { check, group, lines, number, paragraph, required, row, rows, select, text, tidy } from "../ui/fields.js";
import { notesField } from "../views/notes.js";

const blankSkillSet = () => ({ name: "", die: "DIE_D6", signatureSkills: [], specializations: [] });
const blankBenefit = () => ({ name: "", kind: "BENEFIT_KIND_SHIFT_ODDS" });
export const blankBoost = () => ({ name: "", benefits: [blankBenefit()] });

/** Empty values for the fields that a common adversary does not have. */
const blankVitals = () => ({
  stress: 0,
  grit: 0,
  conditions: [],
  traumas: [],
  backstoryHooks: [],
  minorMilestones: 0,
  majorMilestones: 0,
});

export function blankSheet() {
  const blank = { name: "", kind: "CHARACTER_KIND_PLAYER", difficulty: "DIE_UNSPECIFIED", members: 0 };
  const lists = { skillSets: [blankSkillSet()], boosts: [], resources: [] };
  return /** @type {Character} */ (/** @type {unknown} */ ({ ...blank, ...blankVitals(), ...lists }));
}

/**
 * Drops blank lines, and what the form does not show for this kind of character.
 * @param {Partial<Character>} fields
 * @returns {Partial<Character>}
 */
export function tidiedSheet(fields) {
  return {
    ...fields,
    backstoryHooks: fields.backstoryHooks && tidy(fields.backstoryHooks),
    traumas: fields.traumas && tidy(fields.traumas),
    skillSets: fields.skillSets?.map((set) => ({ ...set, signatureSkills: tidy(set.signatureSkills) })),
    ...(fields.kind === "CHARACTER_KIND_COMMON" && blankVitals()),
    ...(fields.kind === "CHARACTER_KIND_COMPLEX" && { members: 0 }),
    ...(fields.kind === "CHARACTER_KIND_PLAYER" && { members: 0, hidden: false, ally: false }),
  };
}

/**
 * @param {Game} game
 * @param {Character} draft
 */
export function sheetFields({ directing }, draft) {
  const common = isCommon(draft);
  const resourceFields = (/** @type {Resource} */ resource) => [
    row(text("Resource", resource, "name", required), number("Units", resource, "units")),
    paragraph("What it is", resource, "description", { rows: 1 }),
  ];
  return [
    row(
      text("Name", draft, "name", required),
      directing && select("Kind", draft, "kind", choices.labelled(KINDS)),
      directing && select("Rating as a challenge", draft, "difficulty", choices.ratings()),
    ),
    common && h("p.hint", {}, "A common adversary has one skill set, and no stress, grit, conditions or backstory."),
    !isHero(draft) && [
      check("Hidden from the players", draft, "hidden"),
      check("An ally: players see its sheet, and can be given it to play", draft, "ally"),
    ],
    common && mobFields(draft),
    paragraph("Description", draft, "description"),
    directing && notesField(draft),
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
        lines("Backstory hooks", draft, "backstoryHooks"),
        directing && lines("Traumas", draft, "traumas"),
      ),
    !common && directing && vitalsFields(draft),
  ];
}

/** @param {Character} draft */
function mobFields(draft) {
  const toggle = {
    get mob() {
      return draft.members !== 0;
    },
    set mob(on) {
      draft.members = on ? 4 : 0;
    },
  };
  return [
    check("A mob: several who share one turn", toggle, "mob"),
    toggle.mob && number("Members", draft, "members", { ...required, min: 2, max: 50 }),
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
      number("Maximum stress", draft, "maxStress", draft.play ? required : { placeholder: "The table’s" }),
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
  const missing = resource && !names.map(nameKey).includes(nameKey(resource));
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
