/** @import { Lobby } from "../lobby/lobby.js" */
/** @import { Child } from "../ui/dom.js" */
import { DICE } from "../data/format.js";
import { startFromFile } from "../files/game-content.js";
import { anyOverdue } from "../requests/slow-requests.js";
import { command } from "../ui/buttons.js";
import { die } from "../ui/dice.js";
import { h } from "../ui/dom.js";
import { folded, required, text } from "../ui/fields.js";
import { fileButton } from "../ui/file.js";
import { myGamesCard, tablesCard } from "./games.js";

/** @param {Lobby} lobby */
export function lobbyView(lobby) {
  const { sender, dialogs, mayStart } = lobby;
  const unlock = !lobby.unlocked && folded("I have an API key", h("form.stack", {}, keyFields(lobby)));
  const cards = [mayStart ? startCard(lobby, unlock) : keyCard(lobby), joinCard(lobby)];
  const joinFirst = !mayStart || window !== window.top;
  return h(
    "div.lobby",
    { key: "lobby" },
    h(
      "header.hero",
      {},
      h(
        "div.hero-dice",
        { "aria-hidden": true },
        DICE.map((size) => die(size)),
      ),
      h("h1", {}, h("span.boon", {}, "Boon"), h("span.bane", {}, "bane")),
      h("p", {}, "A table for True World RPG. You tell the story, and it keeps the rules."),
    ),
    h(
      "main.stack",
      { tabindex: -1 },
      h("p.problem", { role: "alert" }, !dialogs.anyOpen && sender.problem),
      h("p.hint", { role: "status" }, anyOverdue() ? "Waiting for the server…" : lobby.notice),
      myGamesCard(lobby),
      h("div.cards", {}, joinFirst ? cards.toReversed() : cards),
      tablesCard(lobby),
    ),
    credit(),
    dialogs.view(),
  );
}

export function credit() {
  return h(
    "footer.hint",
    {},
    h("a", { href: "https://rpg.trueworld.games/", target: "_blank", rel: "noreferrer" }, "True World RPG"),
    " is by Chris Beckett (© 2023, CC BY 4.0). Boonbane is unofficial.",
  );
}

/**
 * @param {Pick<Lobby, "sender" | "startSample" | "start" | "restore"> & { draft: { name: string } }} lobby
 * @param {Child} [more]
 */
export function startCard(lobby, more) {
  const { sender, draft } = lobby;
  return h(
    "section.card.stack",
    { key: "start" },
    h("h2", {}, "Direct a game"),
    h("p", {}, h("em", {}, "The Bell of Tallow Weir"), " is ready to play: three heroes, a ferry and a stolen bell."),
    command(sender, "Start the sample adventure", () => lobby.startSample(), { class: "primary large" }),
    folded(
      "Or bring your own",
      h(
        "form.stack",
        {},
        text("Name of the game", draft, "name", required),
        command(sender, "Start an empty table", () => lobby.start({ name: draft.name }), { submit: true, draft }),
      ),
      fileButton(sender, "Open an adventure or an export", (file) => startFromFile(lobby, file)),
    ),
    more,
  );
}

/** @param {Lobby} lobby */
function keyCard(lobby) {
  return h(
    "form.card.stack",
    { key: "key" },
    h("h2", {}, "Direct a game"),
    h("p", {}, "Starting a table on this server takes an API key, from whoever runs it. This page does not save it."),
    keyFields(lobby),
  );
}

/** @param {Lobby} lobby */
function keyFields(lobby) {
  return [
    text("API key", lobby.draft, "key", { type: "password", required: true }),
    command(lobby.sender, "Unlock", () => lobby.useKey(), { submit: true }),
  ];
}

/** @param {Lobby} lobby */
function joinCard(lobby) {
  return h(
    "form.card.stack",
    { key: "join" },
    h("h2", {}, "Take your seat"),
    h("p", {}, "Your director has a link for you. Open it, or paste it here."),
    text("Invitation", lobby.draft, "invitation", { required: true, spellcheck: "false", autocapitalize: "off" }),
    command(lobby.sender, "Join", () => lobby.join(lobby.draft.invitation), { submit: true }),
  );
}
