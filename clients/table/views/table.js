/** @import { Game } from "../game/game.js" */
import { enumLabel, nameOf } from "../data/format.js";
import { nameOrRole } from "../data/seats.js";
import { undoDialog } from "../dialogs/directing.js";
import { rosterDialog } from "../dialogs/roster.js";
import { seatsDialog } from "../dialogs/seats.js";
import { settingsDialog } from "../dialogs/settings.js";
import { leaveAction } from "../game/leaving.js";
import { anyOverdue } from "../requests/slow-requests.js";
import { button } from "../ui/buttons.js";
import { h } from "../ui/dom.js";
import { castPanel } from "./cast.js";
import { news } from "./entry.js";
import { logPanel } from "./log.js";
import { preparePanels } from "./prepare.js";
import { prompts } from "./prompts.js";
import { scenePanel } from "./scene.js";
import { sheetPanel } from "./sheet.js";
import { shortlistsPanel } from "./shortlists.js";
import { tracker } from "./tracker.js";
import { unreadBadge, whisperNotice } from "./unread.js";

const TABS = { play: "Play", scene: "Scene", log: "Log" };
const DIRECTOR_TABS = { ...TABS, prepare: "Prepare" };

/**
 * The whole table: three columns on a wide screen, and one at a time on a narrow one.
 * @param {Game} game
 */
export function tableView(game) {
  const { sender, dialogs } = game;
  const tabs = game.directing ? DIRECTOR_TABS : TABS;
  if (!(game.tab in tabs)) game.tab = "play"; // the seat is no longer a director's
  const tab = (/** @type {[string, string]} */ [name, label]) =>
    h(
      "button",
      { type: "button", "aria-pressed": game.tab === name, onclick: () => game.show(name) },
      label,
      name === "log" && unreadBadge(game),
    );
  const created = (/** @type {HTMLElement} */ main) => main.focus({ preventScroll: true });
  return h(
    "div.table",
    { key: game.seat.id, "data-tab": game.tab },
    masthead(game),
    h("main", { tabindex: -1, created }, game.tab === "prepare" ? preparePanels(game) : livePanels(game)),
    h(
      "footer.dock",
      {},
      h(
        "div.toast",
        { role: "alert" },
        !dialogs.anyOpen &&
          sender.problem && [
            h("p", {}, sender.problem),
            button("×", () => (sender.problem = ""), { class: "icon", name: "Dismiss" }),
          ],
      ),
      !dialogs.anyOpen && prompts(game),
      h("div", { role: "status" }, whisperNotice(game)),
      game.page.dock?.(),
      h("p.news", { "aria-live": "polite" }, news(game)),
      h("nav.tabs", { "aria-label": "Panels" }, Object.entries(tabs).map(tab)),
    ),
    dialogs.view(dialogs.anyOpen && prompts(game)),
  );
}

/** @param {Game} game */
function livePanels(game) {
  return [
    tracker(game),
    h("div.play-column", { key: game.selected?.id ?? "" }, sheetPanel(game)),
    h("div.scene-column", {}, shortlistsPanel(game), scenePanel(game), castPanel(game)),
    h("div.log-column", {}, logPanel(game)),
  ];
}

/**
 * A wide screen has no tabs, so this goes to Prepare and back.
 * @param {Game} game
 */
function prepareButton(game) {
  const [label, tab] = game.tab === "prepare" ? ["Back to the table", "play"] : ["Prepare", "prepare"];
  return button(label, () => game.show(tab), { class: "to-prepare" });
}

/** @param {Game} game */
function seatButton(game) {
  const role = enumLabel(game.seat.role);
  const name = nameOrRole(game.seat);
  const suffix = name === role ? "" : ` · ${role}`;
  const open = () => game.dialogs.open(rosterDialog(game));
  return button([name, h("span.role", {}, suffix)], open, { class: "seat", name: `At the table: ${name}${suffix}` });
}

/** @param {Game} game */
function masthead(game) {
  const { connected, session, page } = game;
  const offline = game.ended ? "Disconnected" : "Reconnecting…";
  const trouble = !connected ? offline : anyOverdue() && "Waiting for the server…";
  const leave = leaveAction(game);
  return h(
    "header.masthead",
    {},
    h("img", { src: "table/icon.svg", alt: "", width: 26, height: 26 }),
    h("h1", {}, nameOf(session)),
    h("p.connection", { role: "status", class: !trouble && "up" }, trouble || "Connected"),
    seatButton(game),
    h(
      "div.buttons",
      {},
      game.directing && [
        prepareButton(game),
        page.seating?.() ?? button("Invite", () => game.dialogs.open(seatsDialog(game))),
        session.undoRevision > 0 && button("Undo", () => game.dialogs.open(undoDialog(game))),
        button("Settings", () => game.dialogs.open(settingsDialog(game))),
      ],
      leave && button("Leave", leave),
    ),
  );
}
