/** @import { Character, RestKind } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
import { choices, isCommon, isPlayable, nameOf } from "../data/format.js";
import { chips, folded, lines, number, required, select, tidy } from "../ui/fields.js";

/** @typedef {ReturnType<typeof blankCare>} Care */

/** @param {Character} character */
function blankCare(character) {
  return {
    character,
    /** How each condition is treated: not at all (""), with care alone ("care"), or with a supply, by its index. */
    treatments: character.conditions.map(({ name }) => ({ condition: name, how: "" })),
    keptConditions: [],
    treatedTraumas: [],
    projects: [],
  };
}

/**
 * An extended rest or downtime, for any number of characters.
 * @param {Game} game
 * @returns {Dialog}
 */
export function restDialog(game) {
  const { characters } = game.session;
  const able = characters.filter((character) => !isCommon(character));
  const cares = able.map(blankCare);
  const supplies = characters.flatMap((provider) =>
    provider.resources
      .filter(({ units }) => units > 0)
      .map(({ name, units }) => ({
        use: { resource: name, providerId: provider.id },
        label: `Treated with ${nameOf(provider)}’s ${name} (${units})`,
      })),
  );
  const ways = [
    { value: "", label: "Not treated" },
    { value: "care", label: "Treated" },
    ...supplies.map(({ label }, index) => ({ value: String(index), label })),
  ];
  const draft = {
    kind: /** @type {RestKind} */ ("REST_KIND_EXTENDED"),
    hours: 8,
    ids: able.filter(isPlayable).map(({ id }) => id),
  };
  const extended = () => draft.kind === "REST_KIND_EXTENDED";
  const resting = () => cares.filter(({ character }) => draft.ids.includes(character.id));

  const treatmentFields = (/** @type {Care} */ { character, treatments }) =>
    treatments.map((treatment) => select(`${nameOf(character)}: ${treatment.condition}`, treatment, "how", ways));
  const restOf = (/** @type {Care} */ { character, treatments, projects, ...downtime }) => {
    if (!extended()) return { characterId: character.id, projects: tidy(projects), ...downtime };
    const treated = treatments.filter(({ how }) => how);
    return {
      characterId: character.id,
      treatments: treated.map(({ condition, how }) => ({ condition, ...supplies[Number(how)]?.use })),
    };
  };

  return {
    title: "Rest",
    body: () => [
      chips("Kind of rest", draft, "kind", choices.enums(["REST_KIND_EXTENDED", "REST_KIND_DOWNTIME"])),
      extended() && number("Hours", draft, "hours", required),
      chips("Who rests", draft, "ids", choices.byId(able)),
      extended() ? resting().map(treatmentFields) : resting().map(downtimeFields),
    ],
    draft,
    closed: () => (draft.ids.length === 0 ? "Pick who rests." : undefined),
    confirm: "Rest",
    run: () =>
      game.move("applyRest", {
        kind: draft.kind,
        hours: extended() ? draft.hours : 0,
        characters: resting().map(restOf),
      }),
  };
}

/** @param {Care} care */
function downtimeFields(care) {
  return folded(
    `Downtime of ${nameOf(care.character)}`,
    chips("Conditions that stay", care, "keptConditions", choices.byName(care.character.conditions)),
    chips("Traumas treated", care, "treatedTraumas", choices.of(care.character.traumas)),
    lines("Projects", care, "projects"),
  );
}
