import { withUnsentIntention } from "./game/intentions.js";
import { leaveAction } from "./game/leaving.js";
import { pendingInvitation } from "./lobby/invitation.js";
import { Lobby } from "./lobby/lobby.js";
import { onBack } from "./ui/back.js";
import { h, mount, redraw } from "./ui/dom.js";
import { lobbyView } from "./views/lobby.js";
import { tableView } from "./views/table.js";

const lobby = new Lobby();
const currentScreen = () => lobby.game ?? lobby;
let loading = true;

mount(document.body, () => {
  const { game } = lobby;
  const { dialogs } = currentScreen();
  document.title = game?.session.name ? `${game.session.name} · Boonbane` : "Boonbane";
  const stepOut = game?.tab === "prepare" ? () => game.show("play") : game && leaveAction(game);
  onBack(dialogs.anyOpen ? () => dialogs.dismiss() : stepOut);
  if (game) return tableView(game);
  return loading ? h("main.arriving", {}, h("h1", {}, "Connecting…")) : lobbyView(lobby);
});

// An unsent message is not asked about, since it outlasts a reload.
addEventListener("beforeunload", (event) => {
  if (currentScreen().dialogs.warning || (lobby.game && withUnsentIntention(lobby.game))) event.preventDefault();
});

// A link opened in a tab that is already here changes only the fragment.
addEventListener("hashchange", () => {
  const invitation = pendingInvitation();
  if (invitation) currentScreen().sender.attempt(() => lobby.join(invitation));
});

await lobby.sender.attempt(() => lobby.arrive());
loading = false;
redraw();
