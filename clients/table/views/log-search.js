// The log's search field and its results.

/** @import { Game } from "../game/game.js" */
/** @import { Log } from "../game/log.js" */
import { counted } from "../data/format.js";
import { LogSearch } from "../game/log-search.js";
import { button } from "../ui/buttons.js";
import { h } from "../ui/dom.js";
import { entryList } from "./entry.js";

const MAX_TEXT = 200;

/**
 * @param {Game} game
 * @returns {{ open: boolean, text: string, search?: LogSearch, log?: Log }}
 */
export function searchStateOf(game) {
  return game.memo("search", () => ({ open: false, text: "" }));
}

/** @param {Game} game */
export function closeSearch(game) {
  const state = searchStateOf(game);
  state.search?.cancel();
  Object.assign(state, { open: false, text: "", search: undefined });
}

/**
 * Returns the search for the text in the field, if there is any. It starts again whenever `Game` replaces its log,
 * since the seat may then see other changes, or see them in another language.
 * @param {Game} game
 */
export function currentSearch(game) {
  const state = searchStateOf(game);
  const text = state.text.trim();
  if (text !== (state.search?.text ?? "") || state.log !== game.log) {
    state.search?.cancel();
    state.search = text ? new LogSearch(game.table, text, game.session.revision) : undefined;
    state.log = game.log;
  }
  state.search?.catchUp(game.session.revision);
  return state.search;
}

/**
 * @param {Game} game
 * @param {LogSearch} [search]
 */
export function searchField(game, search) {
  const state = searchStateOf(game);
  const props = {
    type: "search",
    "aria-label": "Search the log",
    placeholder: "Search the log…",
    maxlength: MAX_TEXT,
    value: state.text,
    created: (/** @type {HTMLElement} */ input) => input.focus(),
    oninput: (/** @type {{ target: HTMLInputElement }} */ { target }) => (state.text = target.value),
    onkeydown: (/** @type {KeyboardEvent} */ { key, isComposing }) =>
      key === "Escape" && !isComposing && closeSearch(game),
  };
  return h(
    "div.search",
    { role: "search" },
    h("input", props),
    h("p.hint", { "aria-live": "polite" }, search && progress(search)),
  );
}

/** @param {LogSearch} search */
function progress({ changes, loading, hasEarlier, problem }) {
  if (problem) return problem;
  if (loading) return "Searching…";
  const found = changes.length > 0 ? counted(changes.length, "result") : "Nothing found";
  return hasEarlier ? `${found} so far.` : `${found}.`;
}

/**
 * @param {Game} game
 * @param {LogSearch} search
 */
export function searchResults(game, search) {
  const { changes, undone, hasEarlier, loading, problem } = search;
  return [
    entryList(game, changes, undone),
    (hasEarlier || problem) &&
      button(problem ? "Try again" : "Search further back", () => search.loadEarlier(), {
        class: "quiet",
        waiting: loading,
      }),
  ];
}
