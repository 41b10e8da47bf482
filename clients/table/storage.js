// Browser storage: the seats that this browser has used, its guest tokens, and this tab's game, unanswered moves
// and unsent message. API keys are never saved.

/** @typedef {{ token: string, sessionId: string, table: string, seat: string, role: string, since?: string }} SavedSeat */

const SEATS = "boonbane.seats";
const GUEST = "boonbane.guest.";
const CURRENT = "boonbane.current";
const CURRENT_GAME = "boonbane.game";

/**
 * A copy of what `saveInTab` has saved, for a frame that is denied storage. The Owlbear extension keeps it while its
 * popover is closed.
 * @type {Map<string, string>}
 */
export const tabMemory = new Map();

/**
 * Runs a storage operation, and returns undefined if it throws. A frame on another site may be denied storage, and the
 * table must still work.
 * @template T
 * @param {() => T} use
 */
export function ifAllowed(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** @returns {SavedSeat[]} Latest first. */
export function savedSeats() {
  return ifAllowed(() => JSON.parse(localStorage.getItem(SEATS) ?? "[]")) ?? [];
}

/** @param {SavedSeat} seat */
export function saveSeat(seat) {
  const since = savedSeats().find(({ token }) => token === seat.token)?.since ?? new Date().toISOString();
  write([{ ...seat, since }, ...savedSeats().filter(({ token }) => token !== seat.token)]);
}

/**
 * @param {string} token
 * @param {string} table
 */
export function renameSaved(token, table) {
  write(savedSeats().map((seat) => (seat.token === token ? { ...seat, table } : seat)));
}

/** @param {string} token */
export function forgetSeat(token) {
  const sessionId = savedSeats().find((seat) => seat.token === token)?.sessionId;
  write(savedSeats().filter((seat) => seat.token !== token));
  if (sessionId && !savedSeats().some((seat) => seat.sessionId === sessionId)) forgetInTab(sessionId);
}

/**
 * Removes what `saveInTab` holds for a game, so that an unsent whisper is not left for the browser's next user.
 * @param {string} sessionId
 */
export function forgetInTab(sessionId) {
  const isOfGame = (/** @type {string} */ key) => key.includes(` ${sessionId} `);
  for (const key of [...tabMemory.keys()].filter(isOfGame)) tabMemory.delete(key);
  ifAllowed(() => Object.keys(sessionStorage).forEach((key) => isOfGame(key) && sessionStorage.removeItem(key)));
}

/** @param {SavedSeat[]} seats */
function write(seats) {
  ifAllowed(() => localStorage.setItem(SEATS, JSON.stringify(seats)));
}

/** @param {string} tenant */
export function savedGuest(tenant) {
  return ifAllowed(() => localStorage.getItem(GUEST + tenant)) ?? undefined;
}

/**
 * @param {string} tenant
 * @param {string} token
 */
export function saveGuest(tenant, token) {
  ifAllowed(() => localStorage.setItem(GUEST + tenant, token));
}

/** @typedef {{ token?: string, sessionId?: string }} Current A seat's token, or else one of the guest's games. */

/** @returns {Current} */
export function current() {
  const read = (/** @type {string} */ key) => ifAllowed(() => sessionStorage.getItem(key)) || undefined;
  return { token: read(CURRENT), sessionId: read(CURRENT_GAME) };
}

/** @param {Current} current */
export function setCurrent({ token = "", sessionId = "" }) {
  ifAllowed(() => sessionStorage.setItem(CURRENT, token));
  ifAllowed(() => sessionStorage.setItem(CURRENT_GAME, sessionId));
}

/**
 * Reads a value that outlasts a reload of this tab.
 * @param {string} key
 */
export function loadFromTab(key) {
  const saved = tabMemory.get(key) ?? ifAllowed(() => sessionStorage.getItem(`boonbane.${key}`));
  return ifAllowed(() => JSON.parse(saved ?? "null")) ?? undefined;
}

/**
 * @param {string} key
 * @param {unknown} value
 */
export function saveInTab(key, value) {
  const text = JSON.stringify(value);
  if (tabMemory.get(key) === text) return; // views call this at every redraw
  tabMemory.set(key, text);
  ifAllowed(() => sessionStorage.setItem(`boonbane.${key}`, text));
}
