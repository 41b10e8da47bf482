// The few prepared entries that the director is likeliest to want, at the live table. The rest are under Prepare.

/** @import { Prepared } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
import { scenesAndBestiary } from "../data/prepared.js";
import { bringInDialog, recentlyUsed, startPreparedDialog } from "../dialogs/use-prepared.js";
import { button } from "../ui/buttons.js";
import { h } from "../ui/dom.js";

const LENGTH = 3;

/** @param {Game} game */
export function shortlistsPanel(game) {
  if (!game.directing) return undefined;
  const { scenes, bestiary } = scenesAndBestiary(game.session);
  const lists = [sceneShortlist(game, scenes), bestiaryShortlist(game, bestiary)].filter(Boolean);
  return lists.length > 0 && h("section.card.stack", { key: "prepared", "aria-label": "Prepared" }, lists);
}

/**
 * The prepared scenes, from the one after the scene that is running or was last started.
 * @param {Game} game
 * @param {Prepared[]} scenes
 */
function sceneShortlist(game, scenes) {
  const { name } = game.session.scene;
  const running = scenes.find(({ scene }) => name && scene?.name === name);
  const lastId = running?.id ?? recentlyUsed(game).find((id) => scenes.some((entry) => entry.id === id));
  const next = scenes.findIndex(({ id }) => id === lastId) + 1;
  const coming = [...scenes.slice(next), ...scenes.slice(0, next)].filter((entry) => entry !== running);
  return shortlist(game, "Start a prepared scene", coming, startPreparedDialog);
}

/**
 * The bestiary's entries, the most recently used first.
 * @param {Game} game
 * @param {Prepared[]} bestiary
 */
function bestiaryShortlist(game, bestiary) {
  const recent = recentlyUsed(game).flatMap((id) => bestiary.find((entry) => entry.id === id) ?? []);
  return shortlist(game, "Bring in", [...new Set([...recent, ...bestiary])], bringInDialog);
}

/**
 * @param {Game} game
 * @param {string} title
 * @param {Prepared[]} entries
 * @param {(game: Game, entry: Prepared) => Dialog} dialog
 */
function shortlist(game, title, entries, dialog) {
  const opens = (/** @type {Prepared} */ entry) =>
    button(entry.name, () => game.dialogs.open(dialog(game, entry)), { key: entry.id });
  const more = () => game.show("prepare");
  return (
    entries.length > 0 &&
    h(
      "fieldset.shortlist",
      {},
      h("legend", {}, title),
      h(
        "div.buttons",
        {},
        entries.slice(0, LENGTH).map(opens),
        entries.length > LENGTH && button(`${entries.length - LENGTH} more…`, more, { class: "quiet" }),
      ),
    )
  );
}
