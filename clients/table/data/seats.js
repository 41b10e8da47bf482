/** @import { Character, Role } from "../../js/types/schema.js" */
import { enumLabel, isPlayable } from "./format.js";

/**
 * Whether a seat is a player's that plays a character now.
 * @param {{ role: Role, characterIds: string[] }} seat
 * @param {Character} character
 */
export function plays({ role, characterIds }, character) {
  return role === "ROLE_PLAYER" && isPlayable(character) && characterIds.includes(character.id);
}

/** @param {{ name: string, role: Role }} seat */
export function nameOrRole({ name, role }) {
  return name.trim() || enumLabel(role);
}
