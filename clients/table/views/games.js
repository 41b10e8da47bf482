// The lobby's lists of games to go back to.

/** @import { SessionSummary } from "../../js/types/schema.js" */
/** @import { Lobby } from "../lobby/lobby.js" */
/** @import { Dialog } from "../ui/dialog.js" */
/** @import { Child } from "../ui/dom.js" */
import { enumLabel, nameOf } from "../data/format.js";
import { forgetSeat, savedSeats } from "../storage.js";
import { button, command } from "../ui/buttons.js";
import { h } from "../ui/dom.js";
import { badge } from "../ui/meters.js";

const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @type {Record<string, string>} */
const WAITS = {
  WAITING_DEFENCE: "Defend yourself",
  WAITING_CALL: "A roll is called",
  WAITING_TURN: "Your turn",
  WAITING_DIRECTOR: "Waiting for you",
};

/**
 * @typedef {object} Entry
 * @property {string} key
 * @property {string} name
 * @property {string} seat Who the user is there.
 * @property {string} [since] When it was begun or joined.
 * @property {string} [wait] What it needs from the user.
 * @property {() => Promise<unknown>} enter
 * @property {Omit<Dialog, "title"> & { confirm: string }} [removal]
 */

/** @param {Pick<Lobby, "sender" | "dialogs" | "enterAsGuest" | "resign"> & { myGames?: SessionSummary[] }} lobby */
export function myGamesCard(lobby) {
  const entries = (lobby.myGames ?? []).map((game) => ({
    key: game.id,
    name: nameOf(game),
    seat: seatLabel(game.seat?.name ?? "", game.seat?.role ?? ""),
    since: game.createTime,
    wait: WAITS[Object.keys(WAITS).find((wait) => game.waiting.some(({ reason }) => reason === wait)) ?? ""],
    enter: () => lobby.enterAsGuest(game.id),
    removal: {
      confirm: "Quit",
      body: () => h("p", {}, "You give up your seat, and need a new invitation to come back."),
      run: () => lobby.resign(game),
    },
  }));
  entries.sort((a, b) => Number(Boolean(b.wait)) - Number(Boolean(a.wait)));
  return entries.length > 0 && card(lobby, "My games", entries, h("p.hint", {}, "This browser alone remembers them."));
}

/** @param {Lobby} lobby */
export function tablesCard(lobby) {
  const saved = savedSeats().map(({ token, table, seat, role, since }) => ({
    key: token,
    name: table,
    seat: seatLabel(seat, role),
    since,
    enter: () => lobby.enter(token),
    removal: {
      confirm: "Forget",
      body: () => h("p", {}, "The game goes on, but this browser needs an invitation to come back to it."),
      run: async () => forgetSeat(token),
    },
  }));
  const others = lobby.otherSessions.map((session) => ({
    key: session.id,
    name: nameOf(session),
    seat: "Take a director’s seat",
    since: session.createTime,
    enter: () => lobby.direct(session.id),
  }));
  const { sender, nextPageToken } = lobby;
  const more = nextPageToken && command(sender, "More tables", () => lobby.listSessions(nextPageToken));
  return (saved.length + others.length > 0 || more) && card(lobby, "Carry on", [...saved, ...others], more);
}

/**
 * @param {string} name
 * @param {string} role
 */
function seatLabel(name, role) {
  return name && name !== enumLabel(role) ? `${name}, ${enumLabel(role).toLowerCase()}` : enumLabel(role);
}

/**
 * Games of one name are numbered, the oldest first.
 * @param {Pick<Lobby, "sender" | "dialogs">} lobby
 * @param {string} title
 * @param {Entry[]} entries
 * @param {Child} footer
 */
function card({ sender, dialogs }, title, entries, footer) {
  const byAge = entries.toSorted((a, b) => (Date.parse(a.since ?? "") || 0) - (Date.parse(b.since ?? "") || 0));
  const item = (/** @type {Entry} */ entry) => {
    const { key, seat, since, wait, enter, removal } = entry;
    const namesakes = byAge.filter(({ name }) => name === entry.name);
    const name = namesakes.length > 1 ? `${entry.name} (${namesakes.indexOf(entry) + 1})` : entry.name;
    const note = since ? `${seat} · since ${calendar.format(new Date(since))}` : seat;
    const asked = `${removal?.confirm} ${name}`;
    return h(
      "li",
      { key },
      command(sender, h("span", {}, name, " ", wait && badge(wait, "turn")), enter, { class: "move", note }),
      removal &&
        button(removal.confirm, () => dialogs.open({ ...removal, title: asked }), { class: "quiet", name: asked }),
    );
  };
  return h(
    "section.card.stack",
    { "aria-label": title },
    h("h2", {}, title),
    h("ul.tables", {}, entries.map(item)),
    footer,
  );
}
