import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { adventure, root, startServer } from "../../testkit/server.js";
import { Boonbane, verifyDice } from "../src/index.js";

const binary = await startServer();
after(() => binary.stop());
const server = new Boonbane({ url: binary.url });
const quick = { characterId: "wren", ability: "Knots", difficulty: "DIE_D10" };
const clean = { ok: true, verified: 0, pending: 0, unverifiable: 0, entered: 0, imports: [], problems: [] };

// The server rolls twice for the players, and 40 times in one change for the director, which takes several blocks.
async function play() {
  const worldEvents = Array.from({ length: 40 }, () => ({ chancePercent: 1 }));
  const { session } = await server.createSession({ ...adventure(), scene: { worldEvents } });
  const table = server.session(session.id);
  await table.assistAction(
    { ...quick, characterId: "tobit", ability: "Tinker", actorId: "wren" },
    { requestId: "é:1" },
  );
  await table.resolveAction({ ...quick, position: "POSITION_ADVANTAGE" });
  await table.rerollAction({ characterId: "wren", dice: { ability: [1, 2], difficulty: 3 } });
  await table.resolveAction({ characterId: "wren", automatic: true });
  await table.advanceRound();
  await table.revealDice();
  await table.resolveQuickAction(quick);
  return { table, first: session };
}

test("an honest log is verified, for the director and for a player", async () => {
  const { table, first } = await play();
  assert.deepEqual(await table.verifyDice({ seen: [first] }), { ...clean, verified: 42, pending: 1, entered: 1 });
  await table.resolveQuickAction({ characterId: "vesper", ability: "Dive", difficulty: "DIE_D12" });
  await table.resolveQuickAction({ ...quick, secret: true }, { requestId: "unseen" });
  await table.revealDice();
  assert.deepEqual(await table.verifyDice(), { ...clean, verified: 45, entered: 1 });
  const { token } = await table.createSeat({ role: "ROLE_SPECTATOR" });
  const spectator = new Boonbane({ url: binary.url, token }).session(table.id);
  assert.deepEqual(await spectator.verifyDice(), { ...clean, verified: 4, entered: 1 });
});

test("an import is reported, with the rolls that it strands", async () => {
  const { table } = await play();
  const { session } = await server.importSession(await table.exportSession(), { sessionId: "moved" });
  const moved = server.session("moved");
  await moved.resolveQuickAction(quick);
  await moved.revealDice();
  const expected = { ...clean, verified: 43, unverifiable: 1, entered: 1, imports: [session.revision] };
  assert.deepEqual(await moved.verifyDice(), expected);
});

test("a log that was tampered with is caught", async (t) => {
  const { table, first } = await play();
  await table.revealDice();
  const { changes } = await table.listChanges();
  const { session: last } = await table.getSession();
  const secret = "ab".repeat(32);
  const commitment = createHash("sha256").update(secret, "hex").digest("hex");
  const details = (log, kind) => log.flatMap(({ events }) => events.flatMap((event) => event[kind] ?? []));
  const reveal = (log, index) => details(log, "diceRevealed")[index];

  const frauds = {
    "an ability face": [(log) => details(log, "actionResolved")[0].roll.abilityRolls[1]++, /the secret gives/],
    "a difficulty face": [(log) => details(log, "actionAssisted")[0].roll.difficultyRoll++, /the secret gives/],
    "a chance": [(log) => details(log, "chanceRolled")[39].roll++, /the secret gives/],
    "a die's size": [
      (log) => (details(log, "actionAssisted")[0].roll.abilityDie = "DIE_UNSPECIFIED"),
      /the secret gives/,
    ],
    "a secret": [(log) => (reveal(log, 0).secret = secret), /does not match/],
    "the first secret, with its commitment": [
      (log) => Object.assign(reveal(log, 0), { secret, commitment }),
      /another commitment/,
    ],
    "a later secret, with its commitment": [
      (log) => Object.assign(reveal(log, 1), { secret, commitment }),
      /another commitment/,
    ],
    "a commitment swapped by an edit": [
      (log) => (log.at(-2).settings = { diceCommitment: commitment }),
      /no secret revealed/,
    ],
    "a secret kept after its reveal": [
      (log) => (reveal(log, 1).nextCommitment = reveal(log, 1).commitment),
      /No new secret/,
    ],
    "the commitment now": [
      (log) => (reveal(log, 1).nextCommitment = log.at(-1).settings.diceCommitment = commitment),
      /was seen/,
    ],
    "a change left out": [(log) => log.splice(1, 1), /jumps/],
    "the end left off": [(log) => log.pop(), /ends before/],
  };
  assert.equal((await verifyDice(changes, { seen: [last, first] })).ok, true);
  for (const [name, [tamper, expected]] of Object.entries(frauds)) {
    await t.test(name, async () => {
      const log = structuredClone(changes);
      tamper(log);
      const { ok, problems } = await verifyDice(log, { seen: [last, first] });
      assert.equal(ok, false);
      assert.match(problems[0].message, expected);
    });
  }
});

const shared = (name) => JSON.parse(readFileSync(join(root, "internal/fairdice/testdata", name), "utf8"));

/** The Go auditor's honest log with some values replaced, as the API lists it. A path begins with a revision. */
function forge(set) {
  const log = [undefined, ...shared("honest.json")];
  for (const [path, value] of Object.entries(set)) {
    const steps = path.split(".");
    steps.slice(0, -1).reduce((at, step) => at[step], log)[steps.at(-1)] = value;
  }
  return verifyDice(log.slice(2), { seen: [{ revision: 1, ...log[1].settings }] });
}

test("it agrees with the Go auditor on an honest log, and on each forgery of it", async (t) => {
  const honest = { ...clean, verified: 6, pending: 2, unverifiable: 1, entered: 1, imports: [10] };
  assert.deepEqual(await forge({}), honest);
  const wording = {
    faces: /the secret gives/,
    secret: /does not match|another commitment/,
    commitment: /no secret revealed/,
    renewal: /No new secret/,
    gap: /jumps/,
  };
  for (const { name, set, revision, fault } of shared("forgeries.json")) {
    await t.test(name, async () => {
      const { ok, problems } = await forge(set);
      assert.equal(ok, false);
      assert.equal(problems[0].revision, revision);
      assert.match(problems[0].message, wording[fault]);
    });
  }
});

test("a roll in a kind of event that this release does not know is checked", async () => {
  const { roll } = shared("honest.json")[1].events[0].actionResolved;
  assert.equal((await forge({ "2.events": [{ later: { throws: [roll] } }] })).verified, 6);
  assert.equal((await forge({ "2.events": [{ later: { throws: [{ ...roll, difficultyRoll: 2 }] } }] })).ok, false);
});
