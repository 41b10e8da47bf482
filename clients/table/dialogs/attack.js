/** @import { Character, Die, Position } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
import { choices, isFriendly, nameOf, POSITIONS } from "../data/format.js";
import { isMob, mobTargetsHint } from "../data/mobs.js";
import { optionsOf } from "../game/options.js";
import { maxTargets } from "../game/waits.js";
import { diceChoices } from "../ui/dice.js";
import { h } from "../ui/dom.js";
import { check, chips, row, text } from "../ui/fields.js";
import { abilitiesOf } from "../views/ability.js";
import { copyOfDraft, targetOf } from "../views/action-draft.js";
import { moveWithBoost, pickBoost } from "../views/boost.js";

/**
 * An attack by a character or, with none, a hazard. Each target then owes a defence.
 * @param {Game} game
 * @param {Character} [attacker]
 * @returns {Dialog}
 */
export function attackDialog(game, attacker) {
  const abilities = attacker ? abilitiesOf(attacker).filter((ability) => ability.class !== "minor") : [];
  const chosen = attacker && copyOfDraft(game, attacker);
  const draft = {
    targetIds: attacker ? [targetOf(game, attacker)].filter(Boolean) : [],
    ability: (abilities.find(({ value }) => value === chosen?.ability) ?? abilities[0])?.value,
    difficulty: /** @type {Die} */ (abilities.length > 0 ? "DIE_UNSPECIFIED" : "DIE_D6"),
    position: /** @type {Position} */ ("POSITION_NEUTRAL"),
    condition: "",
    narration: chosen?.intention ?? "",
    outOfTurn: attacker ? !game.hasAction(attacker) : false,
  };
  let awaitsTurn = draft.outOfTurn;
  const now = () => attacker && game.character(attacker.id);
  const picked = () => {
    const character = now();
    return character && chosen && !draft.outOfTurn
      ? pickBoost(character, chosen.boost, optionsOf(game, character), "attack")
      : undefined;
  };

  const body = () => {
    const open = game.session.characters.filter(
      ({ id, takenOut, play }) => id !== attacker?.id && !takenOut && !play.defence,
    );
    draft.targetIds = draft.targetIds.filter((id) => open.some((each) => each.id === id));
    const character = now();
    // The dialog may have opened just before the attacker's turn began.
    if (awaitsTurn && character && game.hasAction(character)) awaitsTurn = draft.outOfTurn = false;
    const isOpponent = (/** @type {Character} */ other) => isFriendly(other) !== Boolean(character?.ally);
    const ownSide = choices.byId(open.filter((each) => !isOpponent(each))).map((each) => ({ ...each, class: "minor" }));
    const ofAbility = abilities.length > 0 ? [{ value: "DIE_UNSPECIFIED", label: "The ability’s" }] : [];
    return [
      chips("Who must defend", draft, "targetIds", [...choices.byId(open.filter(isOpponent)), ...ownSide]),
      character &&
        isMob(character) &&
        !draft.outOfTurn &&
        h("p.hint", {}, mobTargetsHint(character, draft.targetIds.length)),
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
    return moveWithBoost(game, "attack", attack, picked()?.boost);
  };

  const closed = () => {
    const character = now();
    if (draft.targetIds.length === 0) return "Pick who must defend.";
    if (!character) return undefined;
    if (!draft.outOfTurn && !game.hasAction(character)) return "There is no action to spend, so tick “Out of turn”.";
    const most = maxTargets(character, draft.outOfTurn, Boolean(picked()?.boost));
    const why = draft.outOfTurn
      ? "An attack out of turn has one target."
      : "More targets need a boost that bends a rule.";
    return picked()?.closed ?? (draft.targetIds.length > most ? why : undefined);
  };

  return {
    title: attacker ? `${nameOf(attacker)} attacks` : "A hazard",
    body,
    draft,
    closed,
    confirm: attacker ? "Attack" : "Spring it",
    run,
  };
}
