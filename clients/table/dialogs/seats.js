/** @import { Role, Seat } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
import { byName, enumLabel } from "../data/format.js";
import { createSeat } from "../requests/seats.js";
import { button, command } from "../ui/buttons.js";
import { h } from "../ui/dom.js";
import { group, text } from "../ui/fields.js";
import { invitationView, rememberLink } from "./links.js";
import { roleFields, seatDialog, seatName, seatSummary } from "./seat.js";

/**
 * Hands out seats, and lists them.
 * @param {Game} game
 * @returns {Dialog}
 */
export function seatsDialog(game) {
  const { sender, dialogs, page, roster } = game;
  const draft = { name: "", role: /** @type {Role} */ ("ROLE_PLAYER"), characterIds: /** @type {string[]} */ ([]) };
  /** The seat that was last made here. */
  let newestId = "";
  roster.invalidate();

  const invite = async () => {
    const characterIds = draft.role === "ROLE_PLAYER" ? draft.characterIds : [];
    const name = draft.name.trim() || (characterIds[0] ? game.nameOf(characterIds[0]) : enumLabel(draft.role));
    const seat = { name, role: draft.role, characterIds, claimable: page.claimable };
    newestId = "";
    const made = await createSeat(game.table, seat);
    rememberLink(game, made);
    newestId = made.seat.id;
    roster.setSeat(newestId, made.seat);
    Object.assign(draft, { name: "", characterIds: [] });
  };

  const seatRow = (/** @type {Seat} */ seat) => {
    const parts = [seat.id === game.seat.id && "You", seatSummary(game, seat), seat.claimable && "not yet claimed"];
    const note = parts.filter(Boolean).join(" · ");
    const open = () => dialogs.open(seatDialog(game, seat));
    return h("li", { key: seat.id }, button(seatName(seat), open, { class: "move", note }));
  };

  const body = () => {
    const { seats = [] } = roster;
    const newest = seats.find(({ id }) => id === newestId);
    const send = () => dialogs.submit(dialog, invite);
    return [
      roleFields(game, draft),
      text("Who is it for?", draft, "name"),
      command(sender, "Make an invitation", send, { class: "primary", submit: true, draft }),
      h("div", { "aria-live": "polite" }, newest && invitationView(game, newest)),
      group("Seats", h("ul.tables", {}, seats.toSorted(byName).map(seatRow))),
    ];
  };
  /** @type {Dialog} */
  const dialog = { title: "Invite", body, unsaved: () => draft.name !== "" };
  return dialog;
}
