/** @import { Role, Seat } from "../../js/types/schema.js" */
/** @import { Game } from "../../table/game/game.js" */
/** @import { Dialog } from "../../table/ui/dialog.js" */
/** @import { Person, Room } from "../room.js" */
import { roleFields, seatDialog, seatSummary } from "../../table/dialogs/seat.js";
import { seatsDialog } from "../../table/dialogs/seats.js";
import { createSeat, removeSeat } from "../../table/requests/seats.js";
import { button } from "../../table/ui/buttons.js";
import { h } from "../../table/ui/dom.js";
import { check } from "../../table/ui/fields.js";
import { shared } from "../shared-state.js";
import { earlierSeatOf, identityOf, seatOf, seatsOf } from "./seats.js";
import { spareKeyDialog } from "./spare-key.js";

/**
 * @param {Game} game
 * @param {Room} room
 */
export function roomButton(game, room) {
  return button("Room", () => game.dialogs.open(roomDialog(game, room)));
}

/**
 * Who is in the room, and what each of them plays.
 * @param {Game} game
 * @param {Room} room
 * @returns {Dialog}
 */
export function roomDialog(game, room) {
  const opens = (/** @type {() => Dialog} */ dialog) => () => game.dialogs.open(dialog());
  const row = (/** @type {Person} */ person, /** @type {Seat[]} */ seats) => {
    const seat = seatOf(person, seats);
    const earlier = earlierSeatOf(person, seats, room);
    const open = opens(() =>
      seat ? seatDialog(game, seat, () => room.broadcastSeatsChanged()) : newcomerDialog(game, room, person, earlier),
    );
    const note = seat ? seatSummary(game, seat) : earlier ? "Back in a new browser, with no seat" : "No seat yet";
    const closed = person.userId ? undefined : "Boonbane has not started in their browser.";
    return h("li", { key: person.userId ?? person.id }, button(person.name, open, { class: "move", note, closed }));
  };
  const body = () => {
    const seats = seatsOf(game, room);
    // Someone with two tabs open is in the party twice.
    const people = new Map(room.party.map((person) => [person.userId ?? person.id, person]));
    people.delete(shared.guest?.userId ?? "");
    return [
      people.size === 0 && h("p.hint", {}, "Nobody else is here. Invite players to the room as you do in Owlbear."),
      h("ul.tables", {}, seats && [...people.values()].map((person) => row(person, seats))),
      h(
        "div.buttons",
        {},
        button(
          "Other seats and invitations",
          opens(() => seatsDialog(game)),
        ),
        button(
          "Spare key",
          opens(() => spareKeyDialog(game, room)),
        ),
      ),
    ];
  };
  return { title: "In the room", body };
}

/**
 * @param {Game} game
 * @param {Room} room
 * @param {Person} person
 * @param {Seat} [earlier]
 * @returns {Dialog}
 */
function newcomerDialog(game, room, person, earlier) {
  const { table } = game;
  const draft = {
    role: /** @type {Role} */ (earlier?.role ?? "ROLE_PLAYER"),
    characterIds: earlier?.characterIds.filter((id) => game.character(id)) ?? [],
    replaces: Boolean(earlier),
  };
  const run = async () => {
    // Delete the old seat first, so that the dialog can be retried if either call fails.
    if (earlier && draft.replaces) await removeSeat(table, earlier.id);
    const characterIds = draft.role === "ROLE_PLAYER" ? draft.characterIds : [];
    const seat = { ...identityOf(person), userId: person.userId, role: draft.role, characterIds };
    await createSeat(table, seat);
  };
  return {
    title: `A seat for ${person.name}`,
    body: () => [roleFields(game, draft), earlier && check("Remove the seat that they had before", draft, "replaces")],
    draft,
    caution: () =>
      draft.role === "ROLE_DIRECTOR"
        ? `A director sees every secret, and anyone in the room can take the name ${person.name}.`
        : undefined,
    confirm: "Seat them",
    run: () => run().finally(() => room.broadcastSeatsChanged()),
  };
}
