// Matches seats to people in the room. A director is not shown a seat's userId, so the seat's metadata repeats it, with
// the Owlbear player's id.

/** @import { Seat } from "../../js/types/schema.js" */
/** @import { Game } from "../../table/game/game.js" */
/** @import { Person, Room } from "../room.js" */
import { Query } from "../../table/requests/query.js";
import { allSeats } from "../../table/requests/seats.js";

const GUEST = "owlbear.guest";
const PLAYER = "owlbear.player";
const LONGEST_NAME = 200;

/**
 * The name and metadata that identify a seat as a person's.
 * @param {Person} person
 * @param {Seat} [seat] If it is there already.
 */
export function identityOf({ id, name, userId = "" }, seat) {
  return {
    name: [...name].slice(0, LONGEST_NAME).join(""),
    metadata: { ...seat?.metadata, [GUEST]: userId, [PLAYER]: id },
  };
}

/**
 * A director's list of the seats, once the server has given it.
 * @param {Game} game
 * @param {Room} room
 */
export function seatsOf(game, room) {
  /** @type {Query<Seat[]>} */
  const query = game.memo("seats", () => new Query());
  const version = [room.seatsVersion, room.party.map(({ userId, awaits }) => [userId, awaits]), game.dialogs.anyOpen];
  return query.get("seats", version, () => allSeats(game.table)).value;
}

/**
 * @param {Person} person
 * @param {Seat[]} seats
 */
export function seatOf({ userId }, seats) {
  return seats.find(({ metadata }) => userId && metadata[GUEST] === userId);
}

/**
 * The seat that someone seems to have had in another browser. Anyone can claim an id or a name, so it is only a
 * suggestion for the director, and never a director's seat.
 * @param {Person} person
 * @param {Seat[]} seats
 * @param {Room} room
 */
export function earlierSeatOf({ id, name }, seats, room) {
  const taken = room.party.map((person) => seatOf(person, seats));
  const vacant = seats.filter((seat) => seat.metadata[GUEST] && seat.role !== "ROLE_DIRECTOR" && !taken.includes(seat));
  return vacant.find(({ metadata }) => metadata[PLAYER] === id) ?? vacant.find((seat) => seat.name === name);
}
