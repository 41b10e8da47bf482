/** @import { Game } from "../../table/game/game.js" */
/** @import { Child } from "../../table/ui/dom.js" */
/** @import { Room } from "../room.js" */
/** @import { RoomLobby } from "./lobby.js" */
import { listed } from "../../table/data/format.js";
import { button, command } from "../../table/ui/buttons.js";
import { h } from "../../table/ui/dom.js";
import { folded, text } from "../../table/ui/fields.js";
import { myGamesCard } from "../../table/views/games.js";
import { credit, startCard } from "../../table/views/lobby.js";
import { roomDialog } from "./people.js";
import { seatsOf } from "./seats.js";
import { isSpareKey, spareKeyDialog } from "./spare-key.js";

function heading() {
  return h("h1", {}, h("span.boon", {}, "Boon"), h("span.bane", {}, "bane"));
}

/** @param {Child} why */
export function waitingView(why) {
  return h("main.waiting.hero", { key: "waiting" }, heading(), h("p", { role: "status" }, why));
}

/**
 * @param {RoomLobby} lobby
 * @param {Room} room
 * @param {Child} problem The error from opening the chosen game, if any.
 */
export function lobbyView(lobby, room, problem) {
  const { sender, dialogs, draft, myGames } = lobby;
  const lockedOut = room.gameId && myGames?.every(({ id }) => id !== room.gameId);
  const keyForm = h(
    "form.stack",
    {},
    text("Spare key", draft, "key", { type: "password", required: true }),
    command(sender, "Use the key", () => lobby.recover(), { submit: true }),
  );
  return h(
    "div.lobby",
    { key: "lobby" },
    h("header.hero", {}, heading(), h("p", {}, "Choose the game that this room plays.")),
    h(
      "main.stack",
      { tabindex: -1 },
      h("p.problem", { role: "alert" }, !dialogs.anyOpen && (sender.problem || problem)),
      myGamesCard(lobby),
      startCard(lobby),
      h(
        "section.card.stack",
        { "aria-label": "A way back" },
        lockedOut && h("p", {}, "This room was playing a game that this browser has no seat in."),
        folded("I have a spare key", keyForm),
      ),
    ),
    credit(),
    dialogs.view(),
  );
}

/**
 * Prompts for the director, shown above the table.
 * @param {Game} game
 * @param {Room} room
 */
export function directorPrompts(game, room) {
  if (!game.directing) return undefined;
  const { table, dialogs } = game;
  /** @type {(words: string, label: string, press: () => unknown) => Child} */
  const line = (words, label, press) => h("p.prompt", { key: label }, words, button(label, press));
  const waiting = new Set(room.party.filter(({ awaits }) => awaits === table.id).map(({ name }) => name));
  const elsewhere =
    room.isGameMaster && room.party.some(({ directs }) => directs === room.gameId && directs !== table.id);
  return h(
    "aside",
    { "aria-label": "To see to", "aria-live": "polite" },
    elsewhere && room.gameId && line("The room is in another game.", "Bring it here", () => room.play(table.id)),
    waiting.size > 0 &&
      line(`Waiting for a seat: ${listed([...waiting])}.`, "Give seats", () => dialogs.open(roomDialog(game, room))),
    seatsOf(game, room)?.some(isSpareKey) === false &&
      line("Only this browser can direct.", "Keep a key", () => dialogs.open(spareKeyDialog(game, room))),
  );
}
