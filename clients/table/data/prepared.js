// Functions on prepared entries. None alters its argument.

/** @import { Character, Obstacle, Prepared, Scene, Session } from "../../js/types/schema.js" */
import { byName, listed, nameOf } from "./format.js";

/** How many of a cast `castOf` names. */
const NAMED = 5;

/**
 * An id for a new thing in a form, so that the rest of the form can refer to it before it is saved.
 * @param {string} prefix
 */
export function newId(prefix) {
  return `${prefix}-${Math.random().toString(36).slice(2)}`;
}

/**
 * The title of an entry that was given none.
 * @param {Pick<Prepared, "scene" | "characters">} entry
 */
export function defaultTitle({ scene, characters }) {
  return (scene ? scene.name.trim() : characters[0] && nameOf(characters[0])) || "Untitled";
}

/** @param {Prepared} entry */
export function titleOf(entry) {
  return entry.name.trim() || defaultTitle(entry);
}

/**
 * Names an entry's cast, or the first few of a large one.
 * @param {Prepared} entry
 */
export function castOf({ characters }) {
  const more = characters.length > NAMED ? [`${characters.length - NAMED} more`] : [];
  return listed([...characters.slice(0, NAMED).map(nameOf), ...more]);
}

/**
 * The session's entries with a scene, and those without, each in order of title. Each `name` is set to the title.
 * @param {Session} session
 */
export function scenesAndBestiary({ prepared }) {
  const sorted = prepared.map((entry) => ({ ...entry, name: titleOf(entry) })).sort(byName);
  return { scenes: sorted.filter(({ scene }) => scene), bestiary: sorted.filter(({ scene }) => !scene) };
}

/** @param {Pick<Scene, "counters">} scene */
export function lastingCounters({ counters }) {
  return counters.filter(({ lasting }) => lasting);
}

/**
 * A sheet without what belongs to the game that it is in: its play state, and its links to Owlbear's tokens.
 * @param {Character} character
 */
export function portableSheet(character) {
  const metadata = Object.entries(character.metadata).filter(([key]) => !key.startsWith("owlbear."));
  const sheet = { ...character, play: undefined, takenOut: undefined, metadata: Object.fromEntries(metadata) };
  return /** @type {Character} */ (/** @type {unknown} */ (sheet));
}

/**
 * A copy of an entry that shares no id with it. An obstacle's id could be a character's in another game, and the server
 * numbers the name of a character whose id is in play. Counters keep theirs, which is how a lasting one is recognised.
 * @param {Prepared} entry
 * @returns {Prepared}
 */
export function withNewIds(entry) {
  const ids = new Map(entry.characters.map(({ id }) => [id, newId("cast")]));
  const renamed = (/** @type {string} */ id) => ids.get(id) ?? id;
  const withoutIds = (/** @type {Obstacle[]} */ obstacles) => obstacles.map((obstacle) => ({ ...obstacle, id: "" }));
  const { scene } = entry;
  return {
    ...entry,
    id: "",
    characters: entry.characters.map((sheet) => ({ ...sheet, id: renamed(sheet.id) })),
    scene: scene && {
      ...scene,
      turnOrder: scene.turnOrder.map(renamed),
      obstacles: withoutIds(scene.obstacles),
      worldEvents: scene.worldEvents.map((event) => ({
        ...event,
        characterIds: event.characterIds.map(renamed),
        obstacles: withoutIds(event.obstacles),
      })),
    },
  };
}

/**
 * Drops what an entry's scene refers to that is neither in the entry nor in the session, as using the entry would. The
 * server refuses to save such a reference.
 * @template {Pick<Prepared, "scene" | "characters">} Entry
 * @param {Entry} entry
 * @param {Session} session
 * @returns {{ entry: Entry, missingCharacters: string[], missingCounters: string[] }}
 */
export function withoutMissing(entry, session) {
  const { scene } = entry;
  if (!scene) return { entry, missingCharacters: [], missingCounters: [] };
  const [characters, counters] = [
    [...entry.characters, ...session.characters],
    [...scene.counters, ...lastingCounters(session.scene)],
  ].map((things) => new Set(things.map(({ id }) => id)));
  const named = [...scene.turnOrder, ...scene.worldEvents.flatMap(({ characterIds }) => characterIds)];
  const awaited = scene.worldEvents.flatMap(({ counterId }) => counterId || []);
  const present = (/** @type {string[]} */ ids) => ids.filter((id) => characters.has(id));
  const worldEvents = scene.worldEvents.map((original) => {
    const event = { ...original, characterIds: present(original.characterIds) };
    if (event.counterId && !counters.has(event.counterId)) delete event.counterId;
    return event;
  });
  return {
    entry: { ...entry, scene: { ...scene, turnOrder: present(scene.turnOrder), worldEvents } },
    missingCharacters: [...new Set(named)].filter((id) => !characters.has(id)),
    missingCounters: [...new Set(awaited)].filter((id) => !counters.has(id)),
  };
}
