// Characters, prepared entries and adventures as files. A file holds the API's own JSON, bare or as the API responds
// with it, so the server is what reads its fields.

/** @import { Character, Prepared, Session } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
import { BoonbaneError } from "../../js/src/index.js";
import { isObject } from "../../js/src/json.js";
import { nameOf } from "../data/format.js";
import { portableSheet, titleOf } from "../data/prepared.js";
import { download } from "../ui/file.js";
import { fileError, isExport, jsonBlob, readObject } from "./json.js";

/** @typedef {"character" | "prepared" | "session"} Kind */

/** What to say of a file that is brought to the wrong place. @type {Record<Kind | "export", string>} */
const MISPLACED = {
  character: "is a character. Bring it in from New character, at a table.",
  prepared: "is a prepared scene or group. A director brings it in under Prepare.",
  session: "is a whole adventure. Start it from the lobby.",
  export: "is the export of a whole game. Import it from the lobby.",
};

/**
 * @param {Character} character
 * @param {{ withNotes: boolean }} options
 */
export function saveCharacter(character, { withNotes }) {
  const sheet = { ...portableSheet(character), notes: withNotes ? character.notes : undefined };
  download(`${nameOf(character)}.json`, jsonBlob({ character: sheet }));
}

/** @param {Prepared} entry */
export function saveEntry(entry) {
  const prepared = { ...entry, characters: entry.characters.map(portableSheet) };
  download(`${titleOf(entry)}.json`, jsonBlob({ prepared }));
}

/**
 * Reads a character, or a bestiary entry that has just one.
 * @param {Game} game
 * @param {File} file
 */
export async function readCharacter(game, file) {
  const { scene, characters } = await readEntry(game, file);
  if (scene || characters.length > 1) throw fileError(file, MISPLACED.prepared);
  return characters[0];
}

/**
 * Reads a prepared entry, or a character as a bestiary entry. `evaluate` checks it, and returns it with every
 * field under its usual name, and no play state.
 * @param {Game} game
 * @param {File} file
 * @returns {Promise<Prepared>}
 */
export async function readEntry({ table, session: { houseRules } }, file) {
  if (await isExport(file)) throw fileError(file, MISPLACED.export);
  const [kind, value] = identify(file, await readObject(file), "prepared");
  if (kind === "session") throw fileError(file, MISPLACED.session);
  const prepared = [kind === "character" ? { characters: [value] } : value];
  const root = kind === "character" ? "session.prepared[0].characters[0]" : "session.prepared[0]";
  const { session } = await withFileErrors(file, root, table.evaluate({ session: { houseRules, prepared } }));
  const [entry] = session.prepared;
  return { ...entry, characters: entry.characters.map(portableSheet) };
}

/**
 * Starts a game from an adventure or an export.
 * @param {{ start: (adventure: Partial<Session>) => Promise<void>, restore: (file: File) => Promise<void> }} lobby
 * @param {File} file
 */
export async function startFromFile(lobby, file) {
  if (await isExport(file)) return lobby.restore(file);
  const [kind, adventure] = identify(file, await readObject(file), "session");
  if (kind !== "session") throw fileError(file, MISPLACED[kind]);
  await withFileErrors(file, "session", lobby.start({ ...adventure, id: "" }));
}

/**
 * Tells what a file holds from its keys, and takes it out of any response's wrapper.
 * @param {File} file
 * @param {Record<string, any>} object
 * @param {Kind} expected What to take it for if it has only the fields that an adventure and an entry share.
 * @returns {[Kind, Record<string, any>]}
 */
function identify(file, object, expected) {
  const keys = Object.keys(object);
  const wrapper = /** @type {Kind[]} */ (["character", "prepared", "session"]).find((key) => isObject(object[key]));
  const others = keys.filter((key) => key !== wrapper && key !== "change");
  if (wrapper && others.length > 0) throw fileError(file, `has “${others[0]}” outside its “${wrapper}”.`);
  const value = wrapper ? object[wrapper] : object;
  if (Object.keys(value).length === 0) throw fileError(file, "has nothing between its brackets.");
  if (wrapper) return [wrapper, value];

  const has = (/** @type {RegExp} */ name) => keys.some((key) => name.test(key));
  if (has(/^(prepared|house_?rules|revision)$/i)) return ["session", value];
  if (has(/^(scene|characters)$/)) return [expected, value];
  return [expected === "session" && !has(/^(kind|skill_?sets)$/i) ? "session" : "character", value];
}

/**
 * Rewords the server's refusal of a field, so that it names the file and the field's path within it.
 * @template T
 * @param {File} file
 * @param {string} root The path in the request at which the file's content was put.
 * @param {Promise<T>} answer
 */
async function withFileErrors(file, root, answer) {
  try {
    return await answer;
  } catch (error) {
    if (!(error instanceof BoonbaneError) || error.violations.length === 0) throw error;
    const faults = error.violations.map(({ field, description }) => `${field.replace(`${root}.`, "")}: ${description}`);
    throw fileError(file, `cannot be used. ${faults.join("; ")}`);
  }
}
