import assert from "node:assert/strict";
import { after, test } from "node:test";
import { answer, loseAnswer, startProxy, swallowAnswer } from "../../testkit/proxy.js";
import { startServer, until } from "../../testkit/server.js";
import { Boonbane } from "../src/index.js";

const binary = await startServer();
after(() => binary.stop());
const harm = { characterId: "wren", stress: 1 };

/** A session, reached both directly and over a network that can go wrong. */
async function setUp(t, options) {
  const proxy = await startProxy(binary.url);
  t.after(proxy.stop);
  const direct = new Boonbane({ url: binary.url });
  const server = new Boonbane({ url: proxy.url, ...options });
  const { id } = (await direct.createSession({ characters: [{ id: "wren" }] })).session;
  const stress = async () => (await direct.session(id).getCharacter("wren")).character.stress;
  return { proxy, server, table: server.session(id), direct: direct.session(id), stress };
}

test("a command whose answers are lost applies once", async (t) => {
  const { proxy, table, stress } = await setUp(t);
  proxy.faults.push(loseAnswer, answer(502, "<h1>Bad gateway</h1>"), loseAnswer);
  assert.equal((await table.applyHarm(harm)).change.revision, 2);
  assert.equal(proxy.requests.length, 4);
  assert.equal(await stress(), 1);
});

test("two equal commands are two commands", async (t) => {
  const { table, stress } = await setUp(t);
  await Promise.all([table.applyHarm(harm, { requestId: "" }), table.applyHarm(harm, { requestId: "" })]);
  assert.equal(await stress(), 2);
});

test("a try that hangs is given up and made again", async (t) => {
  const { proxy, table, stress } = await setUp(t, { timeout: 1000 });
  proxy.faults.push(swallowAnswer);
  await table.applyHarm(harm);
  assert.equal(await stress(), 1);
});

test("a session whose answer is lost is made once", async (t) => {
  const { proxy, server } = await setUp(t);
  proxy.faults.push(loseAnswer);
  await server.createSession({ name: "Only one" });
  assert.equal((await server.listSessions()).sessions.filter(({ name }) => name === "Only one").length, 1);
});

test("a seat whose answer is lost is made once, and its token works", async (t) => {
  const { proxy, table, direct } = await setUp(t);
  proxy.faults.push(loseAnswer, loseAnswer);
  const { seat, token } = await table.createSeat({ role: "ROLE_SPECTATOR" });
  assert.deepEqual((await direct.listSeats()).seats, [seat]);
  assert.deepEqual((await new Boonbane({ url: binary.url, token }).getMe()).seat, seat);
});

test("a command outlasts a restart of the server", async (t) => {
  const { proxy, table, stress } = await setUp(t);
  await binary.stop();
  const sent = table.applyHarm(harm);
  await until("a second try", () => proxy.requests.length > 1);
  await binary.start();
  await sent;
  assert.equal(await stress(), 1);
});

test("a refusal is not retried", async (t) => {
  const { proxy, table } = await setUp(t);
  await assert.rejects(table.undo(), { reason: "NOTHING_TO_UNDO" });
  assert.equal(proxy.requests.length, 1);
});

test("calls outside the exactly-once promise are not sent again", async (t) => {
  const { proxy, server, table, direct } = await setUp(t);
  const { seat } = await direct.createSeat({ role: "ROLE_SPECTATOR" });
  const exported = await direct.exportSession();
  const calls = [
    () => table.updateSeat(seat.id, { name: "Gallery" }),
    () => table.deleteSeat(seat.id),
    () => table.deleteSession(),
    () => server.importSession(exported),
  ];
  proxy.rule = () => loseAnswer;
  for (const call of calls) await assert.rejects(call, { reason: "UNREACHABLE" });
  assert.equal(proxy.requests.length, calls.length);
});

test("a call that was turned away is sent again, no sooner than asked", async (t) => {
  const { proxy, table } = await setUp(t);
  proxy.faults.push(answer(429, "", { "Retry-After": "1" }));
  const began = performance.now();
  await table.createSeat({ role: "ROLE_SPECTATOR" });
  assert.ok(performance.now() - began >= 1000);
});

test("when time is up, the error has the id that makes a later try safe", async (t) => {
  const { proxy, table, stress } = await setUp(t, { retryFor: 500 });
  proxy.rule = () => loseAnswer;
  const { reason, requestId } = await table.applyHarm(harm).catch((error) => error);
  assert.equal(reason, "UNREACHABLE");
  assert.ok(proxy.requests.length <= 5, "the tries back off");
  proxy.rule = () => undefined;
  await table.applyHarm(harm, { requestId });
  assert.equal(await stress(), 1);
});

test("a signal ends the retries", async (t) => {
  const { proxy, table } = await setUp(t);
  const stop = new AbortController();
  proxy.faults.push(loseAnswer, () => stop.abort());
  await assert.rejects(table.applyHarm(harm, { signal: stop.signal }), { name: "AbortError" });
  assert.equal(proxy.requests.length, 2);
});

test("an answer from something else is reported at once", async (t) => {
  const { proxy, table } = await setUp(t, { WebSocket: null });
  proxy.faults.push(answer(200, "<h1>Sign in to the hotel's network</h1>"), answer(404, "nginx"));
  await assert.rejects(table.getSession(), { reason: "UNEXPECTED_ANSWER" });
  await assert.rejects(table.getSession(), { reason: "UNEXPECTED_ANSWER", status: 404 });
});

test("a proxy's own word that the server is down or slow is retried", async (t) => {
  const { proxy, table, stress } = await setUp(t);
  proxy.faults.push(...[500, 521, 524].map((status) => answer(status, `error code: ${status}`)));
  await table.applyHarm(harm);
  assert.equal(await stress(), 1);
});

test("a redirect that would turn a POST into a GET is an error that names it", async (t) => {
  const { proxy, table, direct } = await setUp(t, { WebSocket: null });
  const Location = `${binary.url}/v1/sessions/${table.id}/seats`;
  for (const status of [301, 302, 303]) {
    proxy.faults.push(answer(status, "", { Location }));
    const expected = { reason: "UNEXPECTED_ANSWER", status, message: new RegExp(`redirected to ${Location}`) };
    await assert.rejects(table.createSeat({ role: "ROLE_SPECTATOR" }), expected);
  }
  proxy.faults.push(answer(308, "", { Location }));
  await table.createSeat({ role: "ROLE_SPECTATOR" });
  assert.equal((await direct.listSeats()).seats.length, 1);
});

test("an answer that a proxy ends cleanly part-way is not taken for a whole one", async (t) => {
  const { proxy, table, direct } = await setUp(t, { retryFor: 0, WebSocket: null });
  const whole = await (await direct.exportSession()).text();
  const lastLine = whole.lastIndexOf("\n", whole.length - 2) + 1;
  for (const length of [0, 10, whole.indexOf("\n") + 1, lastLine, whole.length - 3]) {
    proxy.faults.push(answer(200, whole.slice(0, length)));
    await assert.rejects(table.exportSession(), { reason: "UNREACHABLE", message: /cut short/ });
  }
  proxy.faults.push(answer(200, '{"session":{"id":'), answer(200, "<h1>Sign in</h1>"));
  await assert.rejects(table.getSession(), { reason: "UNREACHABLE" });
  await assert.rejects(table.exportSession(), { reason: "UNEXPECTED_ANSWER" });

  proxy.faults.push(answer(200, whole.slice(0, lastLine)));
  const patient = new Boonbane({ url: proxy.url }).session(table.id);
  assert.equal(await (await patient.exportSession()).text(), whole);
});

test("a command is not resent when a device wakes after its time is up", async (t) => {
  const { proxy, table, stress } = await setUp(t);
  proxy.faults.push(answer(429, "", { "Retry-After": "1" }));
  const { now } = Date;
  const wakesAt = now() + 900;
  t.mock.method(Date, "now", () => now() + (now() > wakesAt ? 3_600_000 : 0));
  await assert.rejects(table.applyHarm(harm), { reason: "RATE_LIMITED" });
  assert.equal(await stress(), 0);
});
