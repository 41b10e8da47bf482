// The two dialogs that put a prepared entry into play.

/** @import { Prepared } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
/** @import { Child } from "../ui/dom.js" */
import { isHero, nameOf } from "../data/format.js";
import { castOf, newId, titleOf } from "../data/prepared.js";
import { VisibleNames } from "../data/visible-names.js";
import { MAX_BATCH } from "../requests/limits.js";
import { command } from "../ui/buttons.js";
import { h } from "../ui/dom.js";
import { check, folded, number, required } from "../ui/fields.js";
import { notesView } from "../views/notes.js";
import { replacing, shownAdversaries } from "./scene.js";

const QUICK_COUNTS = [1, 2, 3, 4, 5, 6];
/** One command of the batch may be for the turn order. */
const MAX_COPIES = MAX_BATCH - 1;

/**
 * The ids of the entries that this page has put into play, the latest first.
 * @param {Game} game
 * @returns {string[]}
 */
export function recentlyUsed(game) {
  return game.memo("recently used entries", () => []);
}

/**
 * Goes back to the table, where an entry has just been put into play.
 * @param {Game} game
 * @param {Prepared} entry
 */
function showUsed(game, { id }) {
  recentlyUsed(game).unshift(id);
  if (game.tab === "prepare") game.show("scene");
}

/**
 * @param {Game} game
 * @param {Prepared} entry One with a scene.
 * @returns {Dialog}
 */
export function startPreparedDialog(game, entry) {
  const { id: preparedId, scene, characters } = entry;
  const { scene: replaced } = game.scopes;
  const draft = { dismissAdversaries: true };
  // An adversary in play who has a turn in the new scene stays in view.
  const staying = new Set(scene?.turnOrder.filter((id) => !characters.some((sheet) => sheet.id === id)));
  const anyLeaving = () => shownAdversaries(game).some(({ id }) => !staying.has(id));
  const start = () => {
    if (!draft.dismissAdversaries || !anyLeaving()) return game.move("usePrepared", { preparedId });
    const reveals = shownAdversaries(game).flatMap(({ id }) =>
      staying.has(id) ? { reveal: { characterId: id } } : [],
    );
    return game.move("batch", { commands: [{ endScene: draft }, ...reveals, { usePrepared: { preparedId } }] });
  };
  return {
    title: `Start ${titleOf(entry)}`,
    body: () => [
      scene?.name && scene.name !== titleOf(entry) && h("p.scene-name", {}, scene.name),
      characters.length > 0 && h("p", {}, `It brings in ${castOf(entry)}.`),
      notesView(entry.notes),
      replacing(game) && h("p.call", {}, replacing(game)),
      anyLeaving() && check("Hide the adversaries who are not in it", draft, "dismissAdversaries"),
    ],
    closed: () => (game.scopes.scene === replaced ? undefined : "The scene has just changed. Cancel, and look again."),
    confirm: "Start scene",
    run: () => start().then(() => showUsed(game, entry)),
  };
}

/**
 * Adds copies of a cast, last in any turn order. `usePrepared` numbers copies by id, so its numbers would count hidden
 * namesakes, and repeat those of namesakes from another entry.
 * @param {Game} game
 * @param {Prepared["characters"]} cast
 * @param {number} count
 * @param {boolean} hide
 */
function addCopies(game, cast, count, hide) {
  const sheets = Array.from({ length: count }, () => cast).flat();
  return game.edit((options) => {
    const { characters, scene } = game.session;
    const names = new VisibleNames(characters);
    const copies = sheets.map((sheet) => {
      const hidden = sheet.hidden || (hide && !isHero(sheet));
      return { ...sheet, id: newId("cast"), hidden, name: hidden ? sheet.name : names.take(nameOf(sheet)) };
    });
    const turnOrder = [...scene.turnOrder, ...copies.map(({ id }) => id)];
    const commands = [
      ...copies.map((createCharacter) => ({ createCharacter })),
      ...(scene.freePlay ? [] : [{ updateScene: { scene: { turnOrder } } }]),
    ];
    return game.table.batch({ commands }, options);
  });
}

/**
 * Each button brings in a number of copies at once, so that the whole choice is one press.
 * @param {Game} game
 * @param {Prepared} entry One with no scene.
 * @returns {Dialog}
 */
export function bringInDialog(game, entry) {
  const { characters } = entry;
  const draft = { count: QUICK_COUNTS.length + 1 };
  /** @type {(label: string, count: number, hidden: boolean) => Child} */
  const bring = (label, count, hidden) => {
    const run = async () => {
      await addCopies(game, characters, count, hidden);
      game.dialogs.close(dialog);
      showUsed(game, entry);
    };
    const name = `Bring in ${count} ${hidden ? "hidden" : "in view"}`;
    const tooMany = count * characters.length > MAX_COPIES ? `That is more than ${MAX_COPIES} at once.` : undefined;
    return command(game.sender, label, run, { name, draft, closed: count ? tooMany : "Say how many." });
  };
  const ways = [
    ...(characters.every(({ hidden }) => hidden) ? [] : [{ label: "In view", hidden: false }]),
    ...(characters.every(isHero) ? [] : [{ label: "Hidden", hidden: true }]),
  ];
  const counts = (/** @type {(typeof ways)[0]} */ { label, hidden }) =>
    h(
      "fieldset",
      {},
      h("legend", {}, label),
      h(
        "div.counts",
        {},
        QUICK_COUNTS.map((count) => bring(String(count), count, hidden)),
      ),
    );
  /** @type {Dialog} */
  const dialog = {
    title: `Bring in ${titleOf(entry)}`,
    body: () => [
      h("p", {}, characters.length > 1 ? `How many each of ${castOf(entry)}?` : "How many?"),
      ways.map(counts),
      folded(
        "Another number",
        number("How many", draft, "count", { ...required, min: 1, max: 50 }),
        h(
          "div.buttons",
          {},
          ways.map(({ label, hidden }) => bring(label, draft.count, hidden)),
        ),
      ),
      notesView(entry.notes),
    ],
  };
  return dialog;
}
