// The badge and the notifications. Their text is sent to Owlbear, so even a director's uses only what players may see.

/** @import { Character, Event } from "../../js/types/schema.js" */
/** @import { Game } from "../../table/game/game.js" */
/** @import { Room } from "../room.js" */
import OBR from "@owlbear-rodeo/sdk";
import { isHero, isPlayable, nameOf, verdict } from "../../table/data/format.js";
import { plays } from "../../table/data/seats.js";
import { rollOf } from "../../table/game/log.js";
import { waitKey, waitText } from "../../table/game/waits.js";
import { isolate } from "../../table/ui/bidi.js";
import { retryIfRefused, retryWhileNeeded, Synced } from "../retry.js";

/** Caps the burst of notices that a browser gets when it wakes from sleep. */
const MAX_QUEUED = 6;

/** @typedef {{ text: string, tone: "DEFAULT" | "INFO" | "WARNING" | "ERROR" }} Notice */

/** @type {Notice[]} */
let queue = [];
let showing = false;

const badge = new Synced((/** @type {number} */ count) => OBR.action.setBadgeText(count ? String(count) : undefined));

/**
 * @param {Game | undefined} game
 * @param {Room} room
 */
export function showNotices(game, room) {
  const waits = game ? waitsOf(game, room) : new Map();
  badge.set(waits.size);
  if (!game) return;
  const notified = game.memo("notified", () => ({ revision: game.session.revision, waits: new Map() }));
  const events = game.log.changes
    .filter(({ revision }) => revision > notified.revision)
    .flatMap(({ events }) => events);
  for (const event of events) noticeRoll(game, event);
  for (const [key, text] of waits) if (!notified.waits.has(key)) notify({ text, tone: "INFO" });
  Object.assign(notified, { revision: game.session.revision, waits });
}

/**
 * A message for each thing that the game needs from this seat. The key changes with each new turn, call or
 * attack, so that it is announced again.
 * @param {Game} game
 * @param {Room} room
 * @returns {Map<string, string>}
 */
function waitsOf(game, room) {
  const waits = new Map();
  for (const character of game.mine) {
    const wait = game.waitsOn(character);
    if (!wait || (game.directing && playerAnswersFor(game, character))) continue;
    const text = character.hidden
      ? "The game is waiting on you."
      : waitText(wait, character, isolate(nameOf(character)));
    waits.set(`${character.id} ${waitKey(game, character)}`, text);
  }
  for (const { userId, name, awaits } of game.directing ? room.party : []) {
    if (awaits === game.table.id) waits.set(userId, `${isolate(name)} is waiting for a seat.`);
  }
  return waits;
}

/**
 * Whether a character is a hero, or an ally that a player's seat holds. An ally counts as held until the roster is known.
 * @param {Game} game
 * @param {Character} character
 */
function playerAnswersFor({ roster }, character) {
  if (isHero(character)) return true;
  if (!isPlayable(character)) return false;
  return roster.members?.some((member) => plays(member, character)) ?? true;
}

/**
 * Announces a roll. It avoids the event's summary, since a director's copy names adversaries' abilities and hidden
 * targets.
 * @param {Game} game
 * @param {Event} event
 */
function noticeRoll(game, event) {
  const { subject, actionAssisted, quickActionResolved } = event;
  const roll = rollOf(event);
  const secret = quickActionResolved?.secret || subject?.hidden || actionAssisted?.actor?.hidden;
  if (!roll?.abilityRolls.length || !subject || secret) return;
  const dice = `${roll.margin + roll.difficultyRoll} against ${roll.difficultyRoll}`;
  notify({
    text: `${isolate(subject.name.trim() || game.nameOf(subject.id))} rolls ${dice}: ${verdict(roll).toLowerCase()}.`,
    tone: "DEFAULT",
  });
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
    if (tone !== "ERROR" && (await retryWhileNeeded(() => OBR.action.isOpen()))) continue;
    await retryIfRefused(() => OBR.notification.show(text, tone));
  }
  showing = false;
}
