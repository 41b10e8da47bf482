/** @import { Character } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
import { choices, isPlayable, nameOf } from "../data/format.js";
import { optionsOf } from "../game/options.js";
import { h } from "../ui/dom.js";
import { chips, number, required, select } from "../ui/fields.js";

const VERBS = { useResource: "Use", giveResource: "Give" };

/**
 * Uses or gives some of a resource.
 * @param {Game} game
 * @param {Character} character
 * @param {string} name The resource's.
 * @returns {Dialog}
 */
export function gearDialog(game, character, name) {
  const characterId = character.id;
  const resource = () => game.character(characterId)?.resources.find((each) => each.name === name);
  const units = () => resource()?.units ?? 0;
  const draft = { verb: /** @type {keyof VERBS} */ ("useResource"), units: 1, toCharacterId: "" };
  const giving = () => draft.verb === "giveResource";
  const receivers = () => {
    const others = game.session.characters.filter(({ id }) => id !== characterId);
    return [...others.filter(isPlayable), ...others.filter((each) => game.directing && !isPlayable(each))];
  };
  const closed = () => {
    if (units() === 0) return "There is none left.";
    const refusal = optionsOf(game, character).closed(draft.verb);
    const picked = receivers().some(({ id }) => id === draft.toCharacterId);
    return refusal ?? (giving() && !picked ? "Pick who gets it." : undefined);
  };
  return {
    title: name,
    body: () => [
      resource()?.description && h("p.description", {}, resource()?.description),
      h("p.hint", {}, `${nameOf(character)} has ${units() || "none"}.`),
      units() > 0 && [
        chips("What to do", draft, "verb", choices.labelled(VERBS)),
        giving() && select("To", draft, "toCharacterId", [{ value: "", label: "Pick…" }, ...choices.byId(receivers())]),
        number("How many", draft, "units", { ...required, min: 1, max: units() }),
        giving() && h("p.hint", {}, "In turns, giving is the turn’s one use of an object."),
      ],
    ],
    draft,
    unsaved: () => false,
    closed,
    get confirm() {
      return VERBS[draft.verb];
    },
    run: () => {
      const request = { characterId, resource: name, units: draft.units };
      if (giving()) return game.move("giveResource", { ...request, toCharacterId: draft.toCharacterId });
      return game.send((options) => game.table.useResource(request, options));
    },
  };
}
