// The badge and the notifications. Their text is sent to Owlbear, so even a director's uses only what players may see.

/** @import { Character, Event } from "../../js/types/schema.js" */
/** @import { Game } from "../../table/game.js" */
/** @import { Room } from "../room.js" */
import OBR from "@owlbear-rodeo/sdk";
import { isHero, nameOf, verdict } from "../../table/format.js";
import { rollOf } from "../../table/log.js";
import { syncLatest, withRetry } from "../retry.js";

/** Caps the burst of notices that a browser gets when it wakes from sleep. */
const MAX_QUEUED = 6;

/** @typedef {{ text: string, tone: "DEFAULT" | "INFO" | "WARNING" | "ERROR" }} Notice */

/** @type {Notice[]} */
let queue = [];
let showing = false;

const showBadge = syncLatest((/** @type {number} */ count) =>
  OBR.action.setBadgeText(count ? String(count) : undefined),
);

/**
 * @param {Game | undefined} game
 * @param {Room} room
 */
export function showNotices(game, room) {
  const waits = game ? waitsOf(game, room) : new Map();
  showBadge(waits.size);
  if (!game) return;
  const notified = game.memo("notified", () => ({ revision: game.session.revision, waits: new Map() }));
  const events = game.log.changes
    .filter(({ revision }) => revision > notified.revision)
    .flatMap(({ events }) => events);
  for (const event of events) noticeRoll(event);
  for (const [key, text] of waits) if (!notified.waits.has(key)) notify({ text, tone: "INFO" });
  Object.assign(notified, { revision: game.session.revision, waits });
}

/**
 * A message for each thing that the game needs from this seat. The key changes with each new turn, so that it is
 * announced again.
 * @param {Game} game
 * @param {Room} room
 * @returns {Map<string, string>}
 */
function waitsOf(game, room) {
  const waits = new Map();
  for (const character of game.mine.filter((each) => !game.directing || !isHero(each))) {
    const wait = game.waitsOn(character);
    const turn = wait === "turn" && game.scopes.turn;
    if (wait) waits.set(JSON.stringify([character.id, wait, turn]), waitText(character, wait));
  }
  for (const { userId, name, awaits } of game.directing ? room.party : []) {
    if (awaits === game.table.id) waits.set(userId, `${name} is waiting for a seat.`);
  }
  return waits;
}

/**
 * @param {Character} character
 * @param {"defence" | "call" | "turn"} wait
 */
function waitText(character, wait) {
  if (character.hidden) return "The game is waiting on you.";
  const name = nameOf(character);
  return { defence: `${name} must defend.`, call: `${name} is called on to roll.`, turn: `Your turn, ${name}.` }[wait];
}

/**
 * Announces a roll. It avoids the event's summary, since a director's copy names adversaries' abilities and hidden
 * targets.
 * @param {Event} event
 */
function noticeRoll(event) {
  const { subject, actionAssisted } = event;
  const roll = rollOf(event);
  if (!roll?.abilityRolls.length || !subject || subject.hidden || actionAssisted?.actor?.hidden) return;
  const dice = `${roll.margin + roll.difficultyRoll} against ${roll.difficultyRoll}`;
  notify({ text: `${subject.name} rolls ${dice}: ${verdict(roll).toLowerCase()}.`, tone: "DEFAULT" });
}

/**
 * Shows notices in order. While the popover is open only errors are shown, since it displays the rest itself.
 * @param {Notice} notice
 */
export async function notify(notice) {
  queue = [...queue, notice].slice(-MAX_QUEUED);
  if (showing) return;
  showing = true;
  for (let next; (next = queue.shift());) {
    const { text, tone } = next;
    const show = async () => (tone === "ERROR" || !(await OBR.action.isOpen())) && OBR.notification.show(text, tone);
    await withRetry(show).catch(() => {}); // the log and the badge still have it
  }
  showing = false;
}
