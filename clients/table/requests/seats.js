// The calls on seats that the table and the Owlbear extension share.

/** @import { Table } from "../../js/src/table.js" */
import { rememberNames } from "./known-names.js";
import { ignoring } from "./refusals.js";
import { atMostOnce, untilAnswered } from "./retry.js";

/** @param {Table} table */
export async function allSeats(table) {
  const all = [];
  for await (const seat of table.seats()) all.push(seat);
  rememberNames("seatId", all);
  return all;
}

/**
 * Creates one seat, however often it is called again after a lost answer.
 * @param {Table} table
 * @param {Parameters<Table["createSeat"]>[0]} seat
 */
export function createSeat(table, seat) {
  return atMostOnce([table.id, seat], (options) => table.createSeat(seat, options));
}

/**
 * Removes a seat, and succeeds if it is gone already.
 * @param {Table} table
 * @param {string} seatId
 */
export async function removeSeat(table, seatId) {
  await untilAnswered(() => ignoring(["NOT_FOUND"], table.deleteSeat(seatId)));
}
