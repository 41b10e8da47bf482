// The page in Owlbear's popover: the table, with the controls for the room's people and tokens.

import OBR from "@owlbear-rodeo/sdk";
import { h, mount } from "../../table/ui/dom.js";
import { tableView } from "../../table/views/table.js";
import { GameConnection } from "../game-connection.js";
import { Room } from "../room.js";
import { requestShared, shared } from "../shared-state.js";
import { RoomLobby } from "./lobby.js";
import { roomButton } from "./people.js";
import { restoreView, saveView } from "./saved-view.js";
import { followSelection, targetLine } from "./selection.js";
import { followTheme } from "./theme.js";
import { handleMenuAction } from "./tokens.js";
import { directorPrompts, lobbyView, waitingView } from "./views.js";

const OUTSIDE = "This page belongs in an Owlbear Rodeo room. Add manifest.json, from beside it, as an extension.";
mount(document.body, () => waitingView(OBR.isAvailable ? "Connecting…" : OUTSIDE));

const room = await Room.enter();
followTheme();
const lobby = new RoomLobby(room);
const connection = new GameConnection(room, restoreView);
requestShared();

mount(document.body, () => {
  connection.sync();
  const { game, gameId, awaits, problem } = connection;
  if (game) {
    game.page.seating = () => roomButton(game, room);
    game.page.leave = room.isGameMaster ? () => lobby.leave() : undefined;
    game.page.copy = room.isGameMaster ? (name) => lobby.copy(game, name) : undefined;
    game.page.dock = () => targetLine(game, room);
    followSelection(game, room);
    handleMenuAction(game, room);
    saveView(game);
    return h("div.popover", {}, directorPrompts(game, room), tableView(game));
  }
  if (!shared.guest) return waitingView(shared.problem ?? "Connecting…");
  if (gameId && !awaits && !problem) return waitingView("Connecting…");
  if (room.isGameMaster) return lobbyView(lobby, room, problem);
  if (!gameId) return waitingView("The game master has yet to start a game in this room.");
  return waitingView(problem || "The director has yet to give you a seat.");
});
