/** @import { SessionSummary } from "../../js/types/schema.js" */
import { Boonbane } from "../../js/src/index.js";
import { ignoring } from "../requests/refusals.js";
import { untilAnswered } from "../requests/retry.js";
import { savedGuest, saveGuest } from "../storage.js";
import { serverUrl } from "./invitation.js";

/** @param {string} [token] */
const as = (token) => new Boonbane({ url: serverUrl, token });

/**
 * This browser as a guest of a tenant. There is none if the tenant has no guests, or if the browser cannot save the
 * token, since the guest's seats would then be lost at the next reload.
 * @param {string} tenant
 */
export async function guestOf(tenant) {
  const fresh = await ignoring(["PERMISSION_DENIED", "INVALID_REQUEST"], as().createGuest({ tenant }));
  const saved = savedGuest(tenant);
  // Replace the saved token only if createGuest succeeded: while guests are off, a valid token is refused too.
  if (fresh && !(saved && (await ignoring(["UNAUTHENTICATED"], as(saved).getMe())))) saveGuest(tenant, fresh.token);
  const token = savedGuest(tenant);
  return token ? as(token) : undefined;
}

/**
 * A guest's games, the last played first. There is no list while the tenant has its guests turned off.
 * @param {Boonbane} guest
 */
export function gamesOf(guest) {
  const list = async () => {
    /** @type {SessionSummary[]} */
    const games = [];
    for await (const game of guest.sessions()) games.push(game);
    return games.sort((a, b) => Date.parse(b.updateTime ?? "") - Date.parse(a.updateTime ?? ""));
  };
  return ignoring(["UNAUTHENTICATED"], list());
}

/**
 * Gives up a guest's seat in a game.
 * @param {Boonbane} guest
 * @param {SessionSummary} game
 */
export function quit(guest, { id, seat }) {
  return untilAnswered(() => ignoring(["SESSION_NOT_FOUND"], guest.session(id).deleteSeat(seat?.id ?? "")));
}
