/** @import { Character, Die, Position } from "../../js/types/schema.js" */
/** @import { Game } from "../game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
import { choices, isHero, nameOf, POSITIONS } from "../format.js";
import { optionsOf } from "../options.js";
import { diceChoices } from "../ui/dice.js";
import { h } from "../ui/dom.js";
import { check, chips, row, text } from "../ui/fields.js";
import { abilitiesOf } from "../views/ability.js";
import { targetOf } from "../views/action.js";
import { blankBoost, pickBoost } from "../views/boost.js";

/**
 * An attack by a character or, with none, a hazard. Each target then owes a defence.
 * @param {Game} game
 * @param {Character} [attacker]
 * @returns {Dialog}
 */
export function attackDialog(game, attacker) {
  const abilities = attacker ? abilitiesOf(attacker).filter((ability) => ability.class !== "minor") : [];
  const draft = {
    targetIds: attacker ? [targetOf(game, attacker)].filter(Boolean) : [],
    ability: abilities[0]?.value,
    difficulty: /** @type {Die} */ (abilities.length > 0 ? "DIE_UNSPECIFIED" : "DIE_D6"),
    position: /** @type {Position} */ ("POSITION_NEUTRAL"),
    condition: "",
    narration: "",
    outOfTurn: attacker ? !game.hasAction(attacker) : false,
  };
  const boostDraft = blankBoost();
  const now = () => attacker && game.character(attacker.id);
  const picked = () => {
    const character = now();
    return character && !draft.outOfTurn
      ? pickBoost(character, boostDraft, optionsOf(game, character), "invokeBoost")
      : undefined;
  };

  const body = () => {
    const open = game.session.characters.filter(
      ({ id, takenOut, play }) => id !== attacker?.id && !takenOut && !play.defence,
    );
    draft.targetIds = draft.targetIds.filter((id) => open.some((each) => each.id === id));
    const foes = choices.byId(open.filter((each) => !isHero(each))).map((foe) => ({ ...foe, class: "minor" }));
    const ofAbility = abilities.length > 0 ? [{ value: "DIE_UNSPECIFIED", label: "The ability’s" }] : [];
    return [
      chips("Who must defend", draft, "targetIds", [...choices.byId(open.filter(isHero)), ...foes]),
      chips("With", draft, "ability", abilities),
      row(
        chips("Difficulty", draft, "difficulty", [...diceChoices(), ...ofAbility]),
        chips("Defender’s position", draft, "position", choices.enums(POSITIONS)),
      ),
      text("Condition on a failure", draft, "condition", { placeholder: "None: stress alone" }),
      text("Narration", draft, "narration"),
      picked()?.fields,
      attacker && check("Out of turn, as in an ambush", draft, "outOfTurn"),
      !draft.outOfTurn && now()?.play.heldAction && h("p.hint", {}, "It uses the held action."),
    ];
  };

  const run = () => {
    const characterId = attacker?.id;
    const held = !draft.outOfTurn && Boolean(now()?.play.heldAction);
    const attack = {
      ...draft,
      condition: draft.condition.trim(),
      narration: draft.narration.trim(),
      characterId,
      held,
    };
    const boost = picked()?.boost;
    if (!boost) return game.move("attack", attack);
    return game.move("batch", { commands: [{ invokeBoost: { characterId, ...boost } }, { attack }] });
  };

  return {
    title: attacker ? `${nameOf(attacker)} attacks` : "A hazard",
    body,
    draft,
    closed: () => (draft.targetIds.length === 0 ? "Pick who must defend." : undefined),
    confirm: attacker ? "Attack" : "Spring it",
    run,
  };
}
