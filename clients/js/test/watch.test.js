import assert from "node:assert/strict";
import { after, test } from "node:test";
import { inspect } from "node:util";
import { answer, editLines, startProxy } from "../../testkit/proxy.js";
import { adventure, startServer, until } from "../../testkit/server.js";
import { Boonbane } from "../src/index.js";

const binary = await startServer();
after(() => binary.stop());
const server = new Boonbane({ url: binary.url });

/** A director's table, and a spectator who watches it over a network that can go wrong. */
async function setUp(t, options) {
  const proxy = await startProxy(binary.url);
  const table = server.session((await server.createSession(adventure())).session.id);
  const { seat, token } = await table.createSeat({ role: "ROLE_SPECTATOR" });
  const connections = [];
  const stop = new AbortController();
  const watched = new Boonbane({ url: proxy.url, token }).session(table.id);
  const updates = watched.watch({ signal: stop.signal, onConnection: (up) => connections.push(up), ...options });
  t.after(() => (stop.abort(), proxy.stop()));
  const next = async () => (await updates.next()).value;
  const truth = async () => (await new Boonbane({ url: binary.url, token }).session(table.id).getSession()).session;
  const plan = (intention) => table.declareIntention({ characterId: "wren", intention });
  return { proxy, table, seat, connections, stop, updates, next, truth, plan };
}

test("it yields the session, and then an exact copy after each change", async (t) => {
  const { table, next, truth } = await setUp(t);
  assert.deepEqual(await next(), { session: await truth(), change: undefined });
  const steps = [
    () => table.advanceRound({ to: "ADVANCE_TO_ROUND" }),
    () => table.createCharacter({ id: "Zed", name: "Ζεντ 🎲" }),
    () => table.createCharacter({ id: "_" }),
    () => table.updateCharacter("vesper", { hidden: true }),
    () => table.applyHarm({ characterId: "vesper", stress: 1 }),
    () => table.updateCharacter("vesper", { hidden: false }),
    () => table.deleteCharacter("tobit"),
    () => table.undo(),
    () => table.updateSession({ name: "", houseRules: { tiesFail: true }, metadata: { room: "7" } }),
    () => table.revealDice(),
    () => table.endScene(),
  ];
  for (const step of steps) {
    const made = await step();
    const { session, change } = await next();
    assert.equal(change.revision, made.change.revision);
    assert.deepEqual(session, await truth());
    session.characters.length = 0; // the caller's own copy
    session.scene.name = "scribbled on";
  }
});

test("it carries on from a session that was read before", async (t) => {
  const { table, plan, stop } = await setUp(t);
  const read = async () => (await table.getSession()).session;
  const from = await read();
  await plan("Row");
  const updates = table.watch({ from, signal: stop.signal });
  const first = (await updates.next()).value;
  assert.equal(first.change.revision, from.revision + 1);
  assert.deepEqual(first.session, await read());

  from.scene.name = "scribbled on";
  await plan("Bail");
  assert.deepEqual((await updates.next()).value.session, await read());
});

test("a copy that is another seat's view is replaced, and not carried on from", async (t) => {
  const { table, truth, stop } = await setUp(t);
  const updates = table.watch({ from: await truth(), signal: stop.signal });
  assert.deepEqual((await updates.next()).value, { session: (await table.getSession()).session, change: undefined });
});

test("a session that is read late is still as it was, and can be altered, frozen and printed", async (t) => {
  const { next, truth, plan } = await setUp(t);
  const [{ session }, then] = [await next(), await truth()];
  await plan("Row");
  const later = (await next()).session;
  later.characters[1].name = "scribbled on";
  later.scene = then.scene;
  assert.deepEqual([later.characters[1].name, later.scene === then.scene], ["scribbled on", true]);
  assert.equal(inspect(Object.freeze(session)), inspect(then));
  assert.deepEqual(structuredClone(session), then);
});

test("a director's copy knows what an undo would take back", async (t) => {
  const { table, plan } = await setUp(t);
  const updates = table.watch();
  t.after(() => updates.return());
  await updates.next();
  await plan("Row");
  assert.equal((await updates.next()).value.session.undoRevision, 2);
  await table.undo();
  assert.equal((await updates.next()).value.session.undoRevision, 0);
});

for (const signal of ["SIGKILL", "SIGTERM"]) {
  test(`it resumes with nothing missed or repeated after ${signal}`, async (t) => {
    const { next, truth, plan, connections } = await setUp(t);
    await next();
    await binary.stop(signal);
    await binary.start();
    await plan("Row");
    await plan("Row harder");
    assert.equal((await next()).change.revision, 2);
    assert.deepEqual((await next()).session, await truth());
    assert.deepEqual(connections, [true, false, true]);
  });
}

test("it notices a connection that has gone silent", async (t) => {
  const { proxy, next, plan } = await setUp(t, { timeout: 1000 });
  const deafAfterOpening = editLines((line) => (line.includes('"session"') ? line : ""));
  proxy.rule = ({ url }) => (url.includes("cursor") ? undefined : deafAfterOpening);
  const { session } = await next();
  await plan("Row");
  assert.equal((await next()).change.revision, 2);
  assert.equal(proxy.requests.at(-1).url.searchParams.get("cursor"), session.cursor);
});

test("it drops a line that was cut off, and reads one that comes a byte at a time", async (t) => {
  const { proxy, next, plan } = await setUp(t);
  const cut = (line, response) => {
    if (!line.includes('"change"')) return line;
    setImmediate(() => response.end());
    return line.slice(0, 99);
  };
  const drip = (line, response) => {
    for (const byte of Buffer.from(line)) response.write(Buffer.of(byte));
    return "";
  };
  proxy.faults.push(editLines(cut), editLines(drip));
  await next();
  await plan("Row 🚣 à l’île");
  assert.equal((await next()).change.characters[0].play.intention, "Row 🚣 à l’île");
});

test("it starts afresh after a gap, and passes over messages that it does not know", async (t) => {
  const { proxy, next, truth, plan } = await setUp(t);
  proxy.faults.push(editLines((line) => (line.includes("Lost") ? '{"result":{"novelty":{}}}\n' : line)));
  await next();
  await plan("Lost");
  await plan("Found");
  assert.deepEqual(await next(), { session: await truth(), change: undefined });
});

test("it gets the new view when its seat changed while it was cut off", async (t) => {
  const { proxy, table, seat, next, truth } = await setUp(t);
  await table.updateCharacter("vesper", { hidden: true });
  await next();
  proxy.rule = () => answer(503);
  proxy.cut();
  await table.updateSeat(seat.id, { role: "ROLE_DIRECTOR" });
  proxy.rule = () => undefined;
  const { session } = await next();
  assert.deepEqual(session, await truth());
  assert.ok(session.characters.some(({ id }) => id === "vesper"));
});

test("it throws when its seat is deleted", async (t) => {
  const { table, seat, next } = await setUp(t);
  await next();
  await table.deleteSeat(seat.id);
  await assert.rejects(next, { reason: "UNAUTHENTICATED" });
});

test("it throws when there is no such session", async () => {
  await assert.rejects(server.session("nowhere").watch().next(), { reason: "SESSION_NOT_FOUND" });
});

test("a signal ends it quietly, and leaving the loop hangs up", async (t) => {
  const aborted = await setUp(t);
  await aborted.next();
  const waiting = aborted.updates.next();
  aborted.stop.abort();
  assert.equal((await waiting).done, true);

  const { proxy, updates, next } = await setUp(t);
  let stream;
  proxy.faults.push(editLines((line, response) => ((stream = response), line)));
  await next();
  await updates.return();
  await until("the connection to close", () => stream.destroyed);
});
