/** @import { Change, Roll } from "../types/schema.js" */
import { hex } from "./transport.js";

/**
 * A dice commitment that the caller observed at a revision. Any `Session` from the server can be passed as one.
 * @typedef {{ revision: number, diceCommitment: string }} Sighting
 */

/**
 * Counts are of rolls: an action's dice together are one.
 * @typedef {object} DiceReport
 * @property {boolean} ok There are no problems. Rolls that are pending or unverifiable are not vouched for.
 * @property {number} verified Rolls that match their revealed secret.
 * @property {number} pending Rolls whose secret is not revealed yet.
 * @property {number} unverifiable Rolls whose secret was replaced by an import, and so will never be revealed.
 * @property {number} entered Rolls made elsewhere and entered by hand.
 * @property {number[]} imports The revisions at which an import replaced the commitment, revealing nothing.
 * @property {{ revision: number, message: string }[]} problems
 */

/**
 * @typedef {object} Dice
 * @property {number[]} sides The dice that a roll calls for, in the order of rolling.
 * @property {number[]} faces What the log shows.
 * @property {boolean} [entered]
 */

/**
 * Checks a log's rolls against the secrets that it reveals, and that each secret is the one committed to before
 * those rolls. A rewritten log can still be self-consistent, so pass the commitments `seen` during play.
 * @param {Iterable<Change> | AsyncIterable<Change>} changes The whole log, oldest first.
 * @param {{ seen?: Sighting[] }} [options]
 * @returns {Promise<DiceReport>}
 */
export async function verifyDice(changes, { seen = [] } = {}) {
  const audit = new Audit(seen);
  for await (const change of changes) await audit.read(change);
  return audit.finish();
}

class Audit {
  /** @type {DiceReport} */
  #report = { ok: true, verified: 0, pending: 0, unverifiable: 0, entered: 0, imports: [], problems: [] };
  #revision = 1;
  /** The current commitment. Empty until the log or a sighting gives the first. */
  #commitment = "";
  /** @type {{ revision: number, requestId: string, rolls: Dice[] }[]} */
  #waiting = [];
  /** Latest first. */
  #seen;

  /** @param {Sighting[]} seen */
  constructor(seen) {
    this.#seen = seen.toSorted((a, b) => b.revision - a.revision);
    this.#compareSightings();
  }

  /** @param {Change} change */
  async read({ revision, requestId, events, settings }) {
    if (revision !== this.#revision + 1) this.#problem(`The log jumps here from revision ${this.#revision}.`, revision);
    this.#revision = revision;

    for (const { diceRevealed, sessionImported } of events) {
      if (diceRevealed) {
        this.#expect(diceRevealed.commitment, "The secret is revealed for another commitment than the one in force.");
        await this.#reveal(diceRevealed.secret, diceRevealed.commitment);
        this.#commit(diceRevealed.nextCommitment);
      } else if (sessionImported) {
        this.#report.imports.push(revision);
        this.#report.unverifiable += this.#takeWaiting().flatMap((change) => change.rolls).length;
        this.#commit(sessionImported.nextCommitment);
      }
    }
    const thrown = rollsIn(events);
    const rolls = thrown.filter(({ entered }) => !entered);
    this.#report.entered += thrown.length - rolls.length;
    if (rolls.length > 0) this.#waiting.push({ revision, requestId, rolls });

    if (settings) this.#expect(settings.diceCommitment, "The commitment changes with no secret revealed.");
    this.#compareSightings();
  }

  finish() {
    if (this.#seen.length > 0) this.#problem("The log ends before this revision.", this.#seen[0].revision);
    this.#report.pending = this.#takeWaiting().flatMap((change) => change.rolls).length;
    return this.#report;
  }

  /**
   * @param {string} secret
   * @param {string} commitment
   */
  async #reveal(secret, commitment) {
    const waiting = this.#takeWaiting();
    const bytes = Uint8Array.from(secret.match(/../g) ?? [], (pair) => parseInt(pair, 16));
    const digest = hex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)));
    if (!/^[0-9a-f]{64}$/.test(secret) || digest !== commitment) {
      return this.#problem("The secret does not match its commitment.");
    }
    const key = await crypto.subtle.importKey("raw", bytes, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
    for (const { revision, requestId, rolls } of waiting) {
      const stream = diceBytes(key, `${revision}:${requestId}`);
      for (const { sides, faces } of rolls) {
        const fair = [];
        for (const die of sides) fair.push(await draw(stream, die));
        if (String(faces) === String(fair)) this.#report.verified++;
        else this.#problem(`The log shows ${faces.join(", ")}, but the secret gives ${fair.join(", ")}.`, revision);
      }
    }
  }

  #takeWaiting() {
    return this.#waiting.splice(0);
  }

  #compareSightings() {
    for (let next; (next = this.#seen.at(-1)) && next.revision <= this.#revision; this.#seen.pop()) {
      this.#expect(next.diceCommitment, "The log's commitment is not the one that was seen at the time.");
    }
  }

  /** @param {string} commitment */
  #commit(commitment) {
    if (!commitment || commitment === this.#commitment) this.#problem("No new secret is committed to.");
    this.#commitment = commitment;
  }

  /**
   * @param {string} commitment
   * @param {string} otherwise
   */
  #expect(commitment, otherwise) {
    this.#commitment ||= commitment;
    if (commitment !== this.#commitment) this.#problem(otherwise);
  }

  /** @param {string} message */
  #problem(message, revision = this.#revision) {
    this.#report.ok = false;
    this.#report.problems.push({ revision, message });
  }
}

/**
 * The rolls anywhere in a value. It matches them by shape, so that rolls in a future kind of event are checked too.
 * @param {any} value
 * @returns {Dice[]}
 */
function rollsIn(value) {
  if (typeof value !== "object" || value === null) return [];
  if (typeof value.roll === "number") return [{ sides: [100], faces: [value.roll] }];
  if (value.automatic === true && !value.roll?.abilityRolls?.length && !value.roll?.difficultyRoll) return [];
  if ("reroll" in value && value.automatic === false && !value.roll) return [diceOf({})]; // an action whose roll is missing fails the check
  if (Array.isArray(value.abilityRolls) || typeof value.difficultyRoll === "number") return [diceOf(value)];
  return Object.values(value).flatMap(rollsIn);
}

/**
 * Takes the number of dice from the position, and not from the faces shown.
 * @param {Partial<Roll>} roll
 * @returns {Dice}
 */
function diceOf({ abilityDie, difficultyDie, position, abilityRolls = [], difficultyRoll = 0, entered }) {
  const twice = position === "POSITION_ADVANTAGE" || position === "POSITION_DISADVANTAGE";
  const dice = twice ? [abilityDie, abilityDie, difficultyDie] : [abilityDie, difficultyDie];
  return { sides: dice.map(sidesOf), faces: [...abilityRolls, difficultyRoll], entered };
}

function sidesOf(die = "") {
  return Number(/^DIE_D(\d\d?)$/.exec(die)?.[1]);
}

/**
 * @param {CryptoKey} key
 * @param {string} label
 * @returns {AsyncGenerator<number, never>}
 */
async function* diceBytes(key, label) {
  for (let block = 0; ; block++) {
    yield* new Uint8Array(await crypto.subtle.sign("HMAC", key, new TextEncoder().encode(`${label}:${block}`)));
  }
}

/**
 * Draws a face by rejection sampling, to avoid modulo bias. A die of unknown size gives NaN, which matches no face.
 * @param {AsyncGenerator<number, never>} stream
 * @param {number} sides
 */
async function draw(stream, sides) {
  let byte;
  do byte = (await stream.next()).value;
  while (byte >= 256 - (256 % sides));
  return (byte % sides) + 1;
}
