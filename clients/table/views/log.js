/** @import { Game } from "../game/game.js" */
import { fairDiceDialog } from "../dialogs/fair-dice.js";
import { storyDialog } from "../dialogs/story.js";
import { button, command } from "../ui/buttons.js";
import { h } from "../ui/dom.js";
import { entryList } from "./entry.js";
import { closeSearch, currentSearch, searchField, searchResults, searchStateOf } from "./log-search.js";
import { maySpeak, messageForm } from "./message.js";
import { trackReading } from "./unread.js";

/**
 * The log, latest first, or the results of searching it.
 * @param {Game} game
 */
export function logPanel(game) {
  const state = searchStateOf(game);
  const search = currentSearch(game);
  const toggleSearch = () => (state.open ? closeSearch(game) : (state.open = true));
  const entries = { tabindex: 0, role: "group" };
  return h(
    "section.card.log",
    { "aria-label": "Log", tabindex: -1 },
    h(
      "header",
      {},
      h("h2", {}, "Log"),
      button(state.open ? "Done" : "Search", toggleSearch, { class: "quiet" }),
      button("Story", () => game.dialogs.open(storyDialog(game)), { class: "quiet" }),
      button("Fair dice", () => game.dialogs.open(fairDiceDialog(game)), { class: "quiet" }),
    ),
    state.open && searchField(game, search),
    !state.open && maySpeak(game) && messageForm(game),
    search && h("div.entries", { ...entries, "aria-label": "Results, latest first" }, searchResults(game, search)),
    !search &&
      h(
        "div.entries",
        { ...entries, "aria-label": "Entries, latest first", created: trackReading(game) },
        recent(game),
      ),
  );
}

/** @param {Game} game */
function recent(game) {
  const { log } = game;
  const changes = log.changes.filter(({ events }) => events.some(({ quiet }) => !quiet)).reverse();
  return [
    changes.length === 0 && !log.hasEarlier && h("p.hint", {}, "Nothing has happened yet."),
    entryList(game, changes, log.undone()),
    log.hasEarlier && command(game.sender, "Show earlier", () => log.loadEarlier(), { class: "quiet" }),
  ];
}
