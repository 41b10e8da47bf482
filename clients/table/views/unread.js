// Notices of the whispers and asides that arrive while the log is off screen, as it is on a phone's other tabs.

/** @import { Game } from "../game/game.js" */
import { loadFromTab, saveInTab } from "../storage.js";
import { button } from "../ui/buttons.js";
import { h, redraw } from "../ui/dom.js";
import { closeSearch } from "./log-search.js";

/**
 * @param {Game} game
 * @returns {{ key: string, revision: number, list?: Element, visible: boolean }}
 */
function readingOf(game) {
  return game.memo("reading", () => {
    const key = game.storageKey("read");
    return { key, revision: loadFromTab(key) ?? game.session.revision, visible: false };
  });
}

/**
 * Returns the `created` callback that tracks the visibility of the log's entries.
 * @param {Game} game
 */
export function trackReading(game) {
  const reading = readingOf(game);
  return (/** @type {Element} */ list) => {
    Object.assign(reading, { list, visible: false });
    new IntersectionObserver((entries) => {
      if (reading.list === list) reading.visible = Boolean(entries.at(-1)?.isIntersecting);
      redraw();
    }).observe(list);
  };
}

/**
 * The whispers and asides from other seats since the log was last on screen.
 * @param {Game} game
 */
function unread(game) {
  const reading = readingOf(game);
  if (reading.visible) reading.revision = game.session.revision;
  saveInTab(reading.key, reading.revision);
  return game.log.changes
    .filter(({ revision, seatId }) => revision > reading.revision && seatId !== game.seat.id)
    .flatMap(({ events }) => events.flatMap(({ narrated }) => (narrated?.whisper || narrated?.aside ? narrated : [])));
}

/**
 * The count for the Log tab.
 * @param {Game} game
 */
export function unreadBadge(game) {
  const { length } = unread(game);
  return length > 0 && [" ", h("span.badge.turn", {}, length, h("span.unseen", {}, " new"))];
}

/** @param {Game} game */
export function whisperNotice(game) {
  const { length } = unread(game).filter(({ whisper }) => whisper);
  const read = () => {
    closeSearch(game);
    game.show("log");
  };
  const words = length === 1 ? "There is a new whisper." : `There are ${length} new whispers.`;
  return length > 0 && h("p.prompt.whispered", {}, words, button("Read", read));
}
