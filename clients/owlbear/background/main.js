// The background page, which runs while the room is open. Only it creates the guest, and updates Owlbear's labels, menu
// and notices.

import { mount } from "../../table/ui/dom.js";
import { GameConnection } from "../game-connection.js";
import { publiclyLinked } from "../links.js";
import { Room } from "../room.js";
import { shared, updateShared } from "../shared-state.js";
import { ensureGuest } from "./guest.js";
import { showLabels } from "./labels.js";
import { showMenu } from "./menu.js";
import { showNotices } from "./notices.js";
import { hideWithTokens } from "./visibility.js";

const room = await Room.enter();
const connection = new GameConnection(room);

// Nothing is rendered. The view function syncs Owlbear with the game on each redraw.
mount(document.body, () => {
  ensureGuest();
  shareSelection();
  connection.sync();
  const { game, awaits } = connection;
  const directed = game?.directing ? game : undefined;
  const links = directed && publiclyLinked(directed, room).map(({ token, character }) => [token.id, character.id]);
  room.announce({
    userId: shared.guest?.userId,
    awaits,
    directs: directed?.table.id,
    links: links && Object.fromEntries(links),
  });
  showMenu(Boolean(directed));
  showLabels(game, room);
  showNotices(game, room);
  if (directed) hideWithTokens(directed, room);
  return undefined;
});

/** Counts selections for the popover, which cannot tell on opening whether it has already acted on the current one. */
function shareSelection() {
  const tokenId = room.selection.length === 1 ? room.selection[0] : undefined;
  const { selection = { count: 0 } } = shared;
  if (tokenId !== selection.tokenId) updateShared({ selection: { tokenId, count: selection.count + 1 } });
}
