// The last known name of everything that this page has seen in the game. The server can give only the id of something
// that is gone, and an id means nothing to the user.

/** @import { Change, Session } from "../../js/types/schema.js" */

const QUOTED_ID = /(?<=["\p{Pi}\p{Ps}]\s?)[\w-]+(?=\s?["\p{Pi}\p{Pf}\p{Pe}])/gu;

/** By the field that holds such an id, and the id. @type {Map<string, string>} */
const names = new Map();

/**
 * @param {string} field
 * @param {{ id: string, name: string }[]} things
 */
export function rememberNames(field, things) {
  for (const { id, name } of things) names.set(`${field} ${id}`, name.trim() || "Unnamed");
}

/** @param {Session | Change} update */
export function rememberNamesIn({ characters, scene, prepared }) {
  const { obstacles = [], counters = [], worldEvents = [] } = scene ?? {};
  rememberNames("characterId", characters);
  rememberNames("obstacleId", obstacles);
  rememberNames("targetId", [...characters, ...obstacles]);
  rememberNames("counterId", counters);
  rememberNames("preparedId", prepared);
  rememberNames(
    "eventId",
    worldEvents.map(({ id, text }) => ({ id, name: text })),
  );
}

export function forgetNames() {
  names.clear();
}

/**
 * @param {string} field Such as `counterId`.
 * @param {string} id
 */
export function lastNameOf(field, id) {
  return names.get(`${field} ${id}`);
}

/**
 * Replaces each id that a refusal quotes, in any language, with its name. An id that the page never saw came from the
 * user's own file, so it stays.
 * @param {string} message
 * @param {Record<string, string>} metadata The refusal's. The keys of its second violation end in 2, and so on.
 */
export function withNames(message, metadata) {
  const known = Object.entries(metadata).map(([key, id]) => ({ id, name: lastNameOf(key.replace(/\d+$/, ""), id) }));
  return message.replace(QUOTED_ID, (quoted) => known.find(({ id, name }) => name && id === quoted)?.name ?? quoted);
}
