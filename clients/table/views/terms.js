// The terms of a roll, which both an action and the director's call state.

/** @import { Input } from "../../js/src/transport.js" */
/** @import { CalledRoll, Character, Die, Position } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
import { choices, enumLabel, isFriendly, isUneven, nameOf, POSITIONS, sidesOf } from "../data/format.js";
import { isMob, mobTargetsHint } from "../data/mobs.js";
import { maxTargets } from "../game/waits.js";
import { diceChoices } from "../ui/dice.js";
import { h } from "../ui/dom.js";
import { check, chips, row, select, text } from "../ui/fields.js";
import { badge } from "../ui/meters.js";

/** @typedef {ReturnType<typeof blankTerms>} TermsDraft */

export function blankTerms() {
  return {
    targetId: "",
    moreTargetIds: /** @type {string[]} */ ([]),
    difficulty: /** @type {Die} */ ("DIE_D6"),
    position: /** @type {Position} */ ("POSITION_NEUTRAL"),
    hinderingConditions: /** @type {string[]} */ ([]),
    onSuccess: { harms: false, condition: "" },
    onFailure: { harms: false, condition: "" },
    outOfTurn: false,
  };
}

/**
 * @param {Game} game
 * @param {Character} actor
 */
function targetsFor({ session }, actor) {
  const obstacles = session.scene.obstacles.filter(({ overcome }) => !overcome);
  return [...obstacles, ...session.characters.filter(({ id }) => id !== actor.id)];
}

/**
 * The highest rating among some targets, as its die's sides, or 0.
 * @param {Game} game
 * @param {string[]} targetIds
 */
export function ratingOf(game, targetIds) {
  return Math.max(0, ...targetIds.map((id) => sidesOf(game.challenge(id)?.difficulty ?? "")));
}

/** @param {TermsDraft} draft */
function targetIdsOf({ targetId, moreTargetIds }) {
  return targetId ? [targetId, ...moreTargetIds] : [];
}

/**
 * Only a director may go below a target's rating.
 * @param {Game} game
 * @param {TermsDraft} draft
 */
function leastDifficulty(game, draft) {
  return game.directing ? 0 : ratingOf(game, targetIdsOf(draft));
}

/**
 * A new target's rating, if it has one, becomes the difficulty.
 * @param {Game} game
 * @param {TermsDraft} draft
 */
export function takeRating(game, draft) {
  if (ratingOf(game, targetIdsOf(draft))) draft.difficulty = "DIE_UNSPECIFIED";
}

/**
 * Removes targets and conditions that no longer exist from the draft, and resets the choices that depended on them.
 * @param {Game} game
 * @param {Character} actor
 * @param {TermsDraft} draft
 */
function prune(game, actor, draft) {
  const present = new Set(targetsFor(game, actor).map(({ id }) => id));
  if (!present.has(draft.targetId)) draft.targetId = "";
  draft.moreTargetIds = draft.moreTargetIds.filter((id) => draft.targetId && present.has(id) && id !== draft.targetId);
  draft.hinderingConditions = stillHindering(actor, draft.hinderingConditions);
  const targetIds = targetIdsOf(draft);
  if (sidesOf(draft.difficulty) < leastDifficulty(game, draft)) draft.difficulty = "DIE_UNSPECIFIED";
  if (draft.difficulty === "DIE_UNSPECIFIED" && !ratingOf(game, targetIds)) draft.difficulty = "DIE_D6";
  if (!mayHarm(game, draft)) draft.onSuccess.harms = false;
}

/**
 * Whether a success can harm the targets. A player harms a hero or an ally only through the director's call.
 * @param {Game} game
 * @param {TermsDraft} draft
 */
function mayHarm(game, draft) {
  const characters = targetIdsOf(draft).flatMap((id) => game.character(id) ?? []);
  return characters.length > 0 && (game.directing || !characters.some(isFriendly));
}

/**
 * @param {Character} character
 * @param {string[]} names
 */
export function stillHindering({ conditions }, names) {
  return names.filter((name) => conditions.some((condition) => condition.name === name));
}

/**
 * @param {Game} game
 * @param {Character} actor
 * @param {TermsDraft} draft
 */
export function termsOf(game, actor, draft) {
  prune(game, actor, draft);
  const stake = (/** @type {TermsDraft["onSuccess"]} */ { harms, condition }) =>
    harms ? { condition: condition.trim() } : undefined;
  const stakes = { onSuccess: stake(draft.onSuccess), onFailure: stake(draft.onFailure) };
  return {
    targetIds: targetIdsOf(draft),
    difficulty: draft.difficulty,
    position: draft.position,
    hinderingConditions: draft.hinderingConditions,
    stakes: stakes.onSuccess || stakes.onFailure ? stakes : undefined,
    outOfTurn: draft.outOfTurn,
  };
}

/**
 * @param {Game} game
 * @param {Character} actor
 * @param {TermsDraft} draft
 */
export function targetField(game, actor, draft) {
  prune(game, actor, draft);
  const options = targetsFor(game, actor).map((target) => {
    const sides = sidesOf(target.difficulty);
    return { value: target.id, label: sides ? `${nameOf(target)} (d${sides})` : nameOf(target) };
  });
  const retarget = () => takeRating(game, draft);
  return select("Target", draft, "targetId", [{ value: "", label: "Nothing in particular" }, ...options], retarget);
}

/**
 * @param {Game} game
 * @param {Character} actor
 * @param {TermsDraft} draft
 */
export function termsFields(game, actor, draft) {
  const target = targetField(game, actor, draft);
  const fromTarget = ratingOf(game, targetIdsOf(draft)) ? [{ value: "DIE_UNSPECIFIED", label: "Target’s" }] : [];
  return [
    target,
    isMob(actor) && moreTargetsField(game, actor, draft),
    row(
      chips("Difficulty", draft, "difficulty", [...diceChoices(leastDifficulty(game, draft)), ...fromTarget]),
      chips("Position", draft, "position", choices.enums(POSITIONS)),
    ),
  ];
}

/**
 * The terms that most rolls leave alone.
 * @param {Game} game
 * @param {Character} actor
 * @param {TermsDraft} draft
 */
export function stakesFields(game, actor, draft) {
  const stake = (/** @type {string} */ label, /** @type {"onSuccess" | "onFailure"} */ side) => [
    check(label, draft[side], "harms"),
    draft[side].harms &&
      text(`Condition on a ${side === "onSuccess" ? "success" : "failure"}`, draft[side], "condition", {
        placeholder: "None: stress alone",
      }),
  ];
  return [
    mayHarm(game, draft) && stake("A success harms the target", "onSuccess"),
    stake(`A failure harms ${nameOf(actor)}`, "onFailure"),
    game.directing && check("Out of turn", draft, "outOfTurn"),
    chips("Hindered by", draft, "hinderingConditions", choices.byName(actor.conditions)),
    !isMob(actor) && moreTargetsField(game, actor, draft),
  ];
}

/**
 * @param {Game} game
 * @param {Character} actor
 * @param {TermsDraft} draft
 */
function moreTargetsField(game, actor, draft) {
  const others = targetsFor(game, actor).filter(({ id }) => id !== draft.targetId);
  const several = draft.moreTargetIds.length > 0 || maxTargets(actor, draft.outOfTurn, true) > 1;
  const hint = isMob(actor) && !draft.outOfTurn && mobTargetsHint(actor, targetIdsOf(draft).length);
  return (
    draft.targetId &&
    several && [chips("More targets", draft, "moreTargetIds", choices.byId(others)), hint && h("p.hint", {}, hint)]
  );
}

/**
 * A badge for each term of a roll, a call or a defence.
 * @param {Game} game
 * @param {Input<CalledRoll>} terms
 */
export function termsBadges(
  game,
  { difficulty, targetIds = [], position, hinderingConditions = [], stakes, outOfTurn },
) {
  const harm = (/** @type {string} */ label, /** @type {{ condition?: string } | undefined} */ stake) =>
    stake && badge(`${label}: ${stake.condition ? `stress and ${stake.condition}` : "stress"}`, "bane");
  const sides = sidesOf(difficulty ?? "") || ratingOf(game, targetIds);
  return [
    targetIds.map((id) => badge(`Against ${game.nameOf(id)}`)),
    difficulty && badge(sides ? `Difficulty d${sides}` : "At the rating of something unseen"),
    position && isUneven(position) && badge(enumLabel(position)),
    hinderingConditions.map((name) => badge(`Hindered by ${name}`)),
    harm("Success deals", stakes?.onSuccess),
    harm("Failure costs", stakes?.onFailure),
    outOfTurn && badge("Out of turn", "turn"),
  ];
}
