// The numbers of a mob, for display. Q2 in docs/rules.md has the rules, which the server applies.

/** @import { Character } from "../../js/types/schema.js" */
import { counted } from "./format.js";

/** @param {{ members: number }} character */
export function isMob({ members }) {
  return members > 0;
}

/** @param {Character} mob */
export function standingOf({ members, play }) {
  return members - play.fallen;
}

/** @param {Character} mob */
export function standingLabel(mob) {
  return `${standingOf(mob)} of ${mob.members} standing`;
}

/**
 * Says how many shifts a mob's numbers give it.
 * @param {Character} mob
 * @param {number} [targets]
 */
export function mobShiftsLabel(mob, targets = 1) {
  const perTarget = Math.floor(standingOf(mob) / Math.max(1, targets));
  const shifts = perTarget >= 6 ? 2 : perTarget >= 3 ? 1 : 0;
  return shifts ? counted(shifts, "shift") : "no shift";
}

/**
 * Explains what a choice of targets does to a mob's roll in its turn.
 * @param {Character} mob
 * @param {number} targets
 */
export function mobTargetsHint(mob, targets) {
  const standing = standingOf(mob);
  const limit = `With ${standing} standing, it can take on ${counted(standing, "target")} in its turn.`;
  return `${limit} Against ${Math.max(1, targets)}, its numbers give it ${mobShiftsLabel(mob, targets)}.`;
}
