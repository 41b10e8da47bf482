// A guest's identity is lost with the browser's storage. A spare key is the token of a second director's seat, kept
// outside the browser, with which a new guest can give themselves a seat. It is reusable, since a private window loses
// its storage every time.

/** @import { Seat } from "../../js/types/schema.js" */
/** @import { Game } from "../../table/game/game.js" */
/** @import { Dialog } from "../../table/ui/dialog.js" */
/** @import { Person, Room } from "../room.js" */
import { linkField } from "../../table/dialogs/links.js";
import { tenantIn, tokenIn } from "../../table/lobby/invitation.js";
import { GONE, ignoring } from "../../table/requests/refusals.js";
import { allSeats, removeSeat } from "../../table/requests/seats.js";
import { command } from "../../table/ui/buttons.js";
import { h } from "../../table/ui/dom.js";
import { linkFor, serverAs, tenant } from "../config.js";
import { shared } from "../shared-state.js";
import { identityOf, seatsOf } from "./seats.js";

const SPARE = "owlbear.spareKey";

/** @param {Seat} seat */
export function isSpareKey({ metadata }) {
  return SPARE in metadata;
}

/**
 * @param {Game} game
 * @param {Room} room
 * @returns {Dialog}
 */
export function spareKeyDialog(game, room) {
  const { table, sender } = game;
  /** @type {{ link: string, copied: boolean } | undefined} */
  let key;
  const make = async () => {
    // The old key goes first, since the popover may be closed as soon as the new one shows.
    for (const { id } of (await allSeats(table)).filter(isSpareKey)) await removeSeat(table, id);
    const { token } = await table.createSeat({ name: "Spare key", role: "ROLE_DIRECTOR", metadata: { [SPARE]: "" } });
    key = { link: linkFor(token), copied: false };
    room.broadcastSeatsChanged();
  };
  const body = () => {
    const note = seatsOf(game, room)?.some(isSpareKey) ? "The one that you have stops working." : undefined;
    return [
      h("p", {}, "Only this browser knows that you direct this game. A spare key lets you in from any other."),
      key ? linkField("Your spare key", key) : command(sender, "Make a spare key", make, { class: "primary", note }),
      key && h("p.hint", {}, "Keep it as you would a password, and out of the room. It is shown only this once."),
    ];
  };
  return { title: "Spare key", body };
}

/**
 * Makes a person a director of the key's game.
 * @param {string} pasted
 * @param {Person} person
 * @returns {Promise<string>} The game.
 */
export async function useSpareKey(pasted, person) {
  const home = tenantIn(pasted) ?? tenant;
  if (home !== tenant) throw new Error(`That key is for a game in “${home}”, and this is “${tenant}”.`);
  const holder = serverAs(tokenIn(pasted));
  const me = await ignoring(GONE, holder.getMe());
  if (!me) throw new Error("That key is cut short, or has been replaced, or its game is gone.");
  if (me.seat?.role !== "ROLE_DIRECTOR") throw new Error("That is not a director’s key.");

  const table = holder.session(me.sessionId);
  const own = await ignoring(GONE, serverAs(shared.guest?.token).session(me.sessionId).getMe());
  if (own?.seat) await table.updateSeat(own.seat.id, { role: "ROLE_DIRECTOR", characterIds: [] });
  else await table.createSeat({ ...identityOf(person), userId: person.userId, role: "ROLE_DIRECTOR" });
  return me.sessionId;
}
