/** @import { Input } from "../../js/src/transport.js" */
/** @import { Boost, Character, Milestone, SpendMilestone } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { CharacterDialog } from "./moves.js" */
import { choices, isCommon, isHero, nameOf } from "../data/format.js";
import { chips, lines, required, text, tidy } from "../ui/fields.js";
import { blankBoost, boostFields } from "./sheet-fields.js";

/**
 * @param {Game} game
 * @returns {Dialog}
 */
export function awardMilestoneDialog(game) {
  const able = game.session.characters.filter((character) => !isCommon(character));
  const draft = {
    kind: /** @type {Milestone} */ ("MILESTONE_MINOR"),
    characterIds: able.filter(isHero).map(({ id }) => id),
  };
  return {
    title: "Award a milestone",
    body: () => [
      chips("Kind", draft, "kind", choices.enums(["MILESTONE_MINOR", "MILESTONE_MAJOR"])),
      chips("To", draft, "characterIds", choices.byId(able)),
    ],
    draft,
    confirm: "Award",
    run: () => game.move("awardMilestone", draft),
  };
}

/**
 * One thing that a milestone buys.
 * @typedef {object} Purchase
 * @property {string} label
 * @property {boolean} [major]
 * @property {{ name: string }[]} [among] The entries on the sheet that it can apply to, if it needs one.
 * @property {() => Child} [fields]
 * @property {() => Input<SpendMilestone>} choice
 */

/**
 * @param {Character} character
 * @param {ReturnType<typeof blankPurchase>} draft
 * @returns {Purchase[]}
 */
function purchases({ skillSets, resources }, draft) {
  const named = (/** @type {string} */ label) => text(label, draft, "name", required);
  const skill = () => ({ skillSet: draft.skillSet, name: draft.name });
  return [
    {
      label: "A new boost",
      fields: () => boostFields(draft.addBoost, resources),
      choice: () => ({ addBoost: draft.addBoost }),
    },
    {
      label: "A signature skill",
      among: skillSets.filter(({ signatureSkills }) => [3, 4].includes(signatureSkills.length)),
      fields: () => named("Signature skill"),
      choice: () => ({ addSignatureSkill: skill() }),
    },
    {
      label: "Raise a skill set",
      among: skillSets.filter(({ die }) => die === "DIE_D4"),
      choice: () => ({ raiseSkillSet: draft.skillSet }),
    },
    {
      label: "A new skill set",
      major: true,
      fields: () => [named("Skill set"), lines("Signature skills", draft, "signatureSkills")],
      choice: () => ({ addSkillSet: { name: draft.name, signatureSkills: tidy(draft.signatureSkills) } }),
    },
    {
      label: "A specialization",
      major: true,
      among: skillSets,
      fields: () => named("Specialization"),
      choice: () => ({ addSpecialization: skill() }),
    },
    {
      label: "Raise a specialization",
      major: true,
      among: skillSets.flatMap((set) => set.specializations).filter(({ die }) => die !== "DIE_D12"),
      choice: () => ({ raiseSpecialization: draft.skillSet }),
    },
    { label: "Two minor milestones", major: true, choice: () => ({ split: true }) },
  ];
}

function blankPurchase() {
  const addBoost = /** @type {Boost} */ (blankBoost());
  return { purchase: "", skillSet: "", name: "", signatureSkills: /** @type {string[]} */ ([]), addBoost };
}

/** @type {CharacterDialog} */
export const spendMilestoneDialog = (game, character) => {
  const draft = blankPurchase();
  const open = purchases(character, draft).filter(
    ({ major, among }) => (major ? character.majorMilestones : character.minorMilestones) > 0 && among?.length !== 0,
  );
  const offered = open.map(({ label, major }) => ({ value: label, label, note: major ? "Major" : "Minor" }));
  const picked = () => open.find(({ label }) => label === draft.purchase);
  const begin = () => (draft.skillSet = picked()?.among?.[0].name ?? "");
  return {
    title: `${nameOf(character)} grows`,
    body: () => [
      chips("Spend it on", draft, "purchase", offered, begin),
      chips("For", draft, "skillSet", choices.byName(picked()?.among ?? [])),
      picked()?.fields?.(),
    ],
    draft,
    closed: () => (picked() ? undefined : "Pick what to spend it on."),
    confirm: "Spend",
    run: () => game.move("spendMilestone", { characterId: character.id, ...picked()?.choice() }),
  };
};
