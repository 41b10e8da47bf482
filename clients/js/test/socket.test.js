// What is particular to the socket. The other files run over both transports.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { WebSocket } from "ws";
import { refuseUpgrade, startProxy, swallowAnswer } from "../../testkit/proxy.js";
import { adventure, root, run, startServer, until } from "../../testkit/server.js";
import { Boonbane } from "../src/index.js";

const token = "a-key-for-these-tests";
const adminKey = "an-admin-key-for-these-tests";
const binary = await startServer("--api-key", `guild:${token}`, "--admin-key", adminKey);
after(() => binary.stop());
const overHttp = new Boonbane({ url: binary.url, token, WebSocket: null });
const guild = new Boonbane({ url: binary.url, token: adminKey, WebSocket: null }).tenant("guild");
const harm = { characterId: "wren", stress: 1 };

async function setUp(t, options) {
  const proxy = await startProxy(binary.url);
  const stop = new AbortController();
  t.after(() => (stop.abort(), proxy.stop()));
  const direct = overHttp.session((await overHttp.createSession(adventure())).session.id);
  const client = (more) => new Boonbane({ url: proxy.url, token, WebSocket, ...options, ...more });
  const table = client().session(direct.id);
  const watch = async (watched = table) => {
    const connections = [];
    const updates = watched.watch({ signal: stop.signal, onConnection: (up) => connections.push(up) });
    await updates.next();
    return { connections, next: async () => (await updates.next()).value };
  };
  const httpRequests = () => proxy.requests.filter(({ overSocket }) => !overSocket).map(({ url }) => url.pathname);
  return { proxy, client, table, direct, watch, httpRequests };
}

test("clients with one token share one socket for everything but files", async (t) => {
  const { proxy, client, table, watch, httpRequests } = await setUp(t);
  const watches = await Promise.all(Array.from({ length: 8 }, () => watch(client().session(table.id))));
  await table.updateCharacter("wren", { grit: 0 });
  for (const { next } of watches) assert.equal((await next()).change.characters[0].grit, 0);
  await table.exportSession();
  assert.equal(proxy.sockets.length, 1);
  assert.deepEqual(httpRequests(), [`/v1/sessions/${table.id}:export`]);
});

test("its own change is sent once, and the watch still yields all of it", async (t) => {
  const { proxy, table, direct, watch } = await setUp(t);
  const { next, connections } = await watch();
  for (const minimal of [false, true]) {
    const { change } = await table.applyHarm(harm, { minimal });
    change.characters.length = 0; // the caller's own copy
    const update = await next();
    assert.deepEqual(update.change, (await direct.listChanges()).changes.at(-1));
    assert.deepEqual(update.session, (await direct.getSession()).session);
    update.change.characters[0].name = "scribbled on";
    const whole = ({ response }) => response?.change?.revision === change.revision && response.change.events?.length;
    assert.equal(proxy.sockets[0].frames.filter(whole).length, 1);
  }
  await table.narrate({ text: "Gulls." });
  assert.deepEqual((await next()).session, (await direct.getSession()).session);
  assert.deepEqual(connections, [true]);
});

test("a watch gets its own change though the response never came", async (t) => {
  const { proxy, table, watch } = await setUp(t);
  const { next, connections } = await watch();
  proxy.faults.push(swallowAnswer);
  const stop = new AbortController();
  const sent = table.applyHarm(harm, { signal: stop.signal });
  assert.equal((await next()).change.characters[0].stress, 1);
  stop.abort();
  await assert.rejects(sent, { name: "AbortError" });
  assert.deepEqual(connections, [true]);
});

test("a watch that nobody reads is paused, and misses nothing", async (t) => {
  const { proxy, direct, watch } = await setUp(t);
  const { next, connections } = await watch();
  for (let i = 0; i < 300; i++) await direct.narrate({ text: "Drip." });
  await until("the watch to be cancelled", () => proxy.sockets[0].frames.some(({ cancel }) => cancel));
  for (let i = 0; i < 300; i++) assert.equal((await next()).change.revision, i + 2);
  assert.deepEqual(connections, [true]);
});

test("a new token is another hello on the same socket, and a bad one fails only its own call", async (t) => {
  let current = token;
  const { proxy, table, watch } = await setUp(t, { token: () => current });
  const { next } = await watch();
  current = (await guild.createKey()).secret;
  await table.applyHarm(harm);
  const hellos = proxy.sockets.map(({ frames }) => frames.flatMap(({ hello }) => hello?.token ?? []));
  assert.deepEqual(hellos, [[token, current]]);

  const tokens = ["made-up", token, "made-up"];
  const both = await setUp(t, { token: () => tokens.shift() ?? token });
  const [bad, good] = await Promise.allSettled([both.table.applyHarm(harm), both.table.applyHarm(harm)]);
  assert.deepEqual([bad.reason.reason, bad.reason.status, good.value.change.revision], ["UNAUTHENTICATED", 401, 2]);
  assert.equal((await next()).change.revision, 2);
});

test("a call that meets silence moves the watches to a new socket", async (t) => {
  const { proxy, table, watch } = await setUp(t, { timeout: 1000 });
  const { next, connections } = await watch();
  proxy.sockets[0].freeze();
  const [update] = await Promise.all([next(), table.applyHarm(harm)]);
  assert.equal(update.change.characters[0].stress, 1);
  assert.deepEqual([connections, proxy.sockets.length], [[true, false, true], 2]);
});

for (const [what, fault] of Object.entries({ refuses: refuseUpgrade, ignores: () => {} })) {
  test(`where a proxy ${what} the upgrade, even a call that is never retried goes over HTTP`, async (t) => {
    const { proxy, table, watch, httpRequests } = await setUp(t, { retryFor: 0, timeout: 2000 });
    let upgrades = 0;
    proxy.onUpgrade = (connection) => (upgrades++, fault(connection));
    await table.updateSeat((await table.createSeat({ role: "ROLE_SPECTATOR" })).seat.id, { name: "Gallery" });
    const { next } = await watch();
    await table.applyHarm(harm);
    assert.equal((await next()).change.revision, 2);
    assert.deepEqual([upgrades, httpRequests().length], [1, 4]);
  });
}

test("a watch that went over HTTP moves to the socket when one opens", async (t) => {
  const { proxy, table, watch } = await setUp(t);
  proxy.onUpgrade = refuseUpgrade;
  const { next, connections } = await watch();
  proxy.onUpgrade = undefined;
  const later = performance.now.bind(performance);
  t.mock.method(performance, "now", () => later() + 60_000);
  await table.applyHarm(harm);
  assert.equal((await next()).change.revision, 2);
  assert.equal((await Promise.all([next(), table.applyHarm(harm)]))[0].change.revision, 3);
  const watches = proxy.requests.filter(({ url }) => url.pathname.endsWith(":watch"));
  assert.deepEqual([watches.map(({ overSocket }) => overSocket), connections], [[false, true], [true]]);
});

test("a request past the size limit is refused, and the socket stays open", async (t) => {
  const { table, watch } = await setUp(t);
  const { next, connections } = await watch();
  const huge = (each) => each.narrate({ text: "é".repeat(600_000) }).catch(({ reason }) => reason);
  assert.equal(await huge(table), await huge(overHttp.session(table.id)));
  await table.applyHarm(harm);
  await next();
  assert.deepEqual(connections, [true]);
});

test("a relay opens few sockets, however many people it acts for", async (t) => {
  const { proxy, client } = await setUp(t, { token: (await guild.createKey({ relay: true })).secret });
  const people = Array.from({ length: 50 }, (_, i) => `Noor ☃ ${i}`);
  const found = await Promise.all(people.map(async (user) => (await client().as(user).getMe()).userId));
  assert.deepEqual([found, proxy.sockets.length], [people, 32]);
});

test("untidy and wrong input has the same outcome over either transport", async (t) => {
  const calls = [
    (table) => table.updateSession({ house_rules: { ties_fail: true }, name: null }),
    (table) => table.updateSession({ houseRules: {} }),
    (table) => table.updateSession({ houseRules: { tiesFail: false }, metadata: { ["__proto__"]: "x" } }),
    (table) => table.updateSession({ nmae: "Typo" }),
    (table) => table.updateSession({ houseRules: 3 }),
    (table) => table.createCharacter({ id: "no spaces", grit: -1 }),
    (table) => table.createCharacter({ grit: "x", stress: "y" }),
    (table) => table.createSeat({ role: "ROLE_PLAYER", characterIds: ["no spaces"] }),
    (table) => table.createSeat({}),
    (table) => table.copySession({ id: "no spaces" }),
    (table) => table.createPrepared({ scene: { name: "x".repeat(3000) } }),
    (table) => table.updateScene({ turnOrder: ["no spaces"] }),
    (_, server) => server.createSession({ characters: [{ id: "no spaces" }] }),
    (_, server) => server.createWebhook({ url: "nowhere" }),
    (_, server) => server.getOdds({ abilityDie: "DIE_D7", difficulty: "d4" }),
    (table) => table.updateCharacter("wren", {}),
    (table) => table.updateCharacter("wren"),
    (table) => table.updateCharacter("wren", { id: "wren", grit: 0, name: undefined }),
    (table) => table.updateCharacter("wren", { id: "other" }),
    (table) => table.applyHarm({ ...harm, stress: -1 }),
    (table) => table.applyHarm({ ...harm, stress: "much" }),
    (table) => table.applyHarm({ ...harm, strss: 1 }),
    (table) => table.applyHarm({ ...harm, characterId: "nobody" }),
    (table) => table.applyHarm(),
    (table) => table.applyHarm(harm, { expectedRevision: NaN }),
    (table) => table.applyHarm(harm, { expectedRevision: 0 }),
    (table) => table.applyHarm(harm, { expectedRevision: "", seenRevision: null }),
    (table) => table.deleteSession({ expectedRevision: NaN }),
    (table) => table.listChanges({ pageSize: "1", text: "", since: new Date(0) }),
    (table) => table.listChanges({ since: new Date(NaN) }),
    (table) => table.previewAction({ action: { characterId: "wren", difficulty: "d7" } }),
  ];
  const outcome = async (call, table, server) => {
    const { reason, status, message, violations } = await call(table, server).catch((error) => error);
    const { name, houseRules, metadata, characters, revision } = (await table.getSession()).session;
    return { call, reason, status, message, violations, name, houseRules, metadata, characters, revision };
  };
  const [{ table, client, httpRequests }, { direct }] = [await setUp(t), await setUp(t)];
  for (const call of calls) {
    assert.deepEqual(await outcome(call, table, client()), await outcome(call, direct, overHttp));
  }
  assert.deepEqual(httpRequests(), []);
});

test("a program ends by itself, with the ws package or Node's own WebSocket", async (t) => {
  for (const imported of ['import { WebSocket } from "ws";', ""]) {
    const { proxy, table, httpRequests } = await setUp(t);
    const program = `${imported} import { Boonbane } from "./js/src/index.js";
      const table = new Boonbane({ url: "${proxy.url}", token: "${token}", WebSocket }).session("${table.id}");
      for await (const update of table.watch()) break;
      console.log((await table.undo().catch((error) => error)).reason);`;
    const flags = ["--experimental-websocket", "--input-type=module", "--eval", program];
    const { stdout } = await run(process.execPath, flags, { cwd: `${root}/clients`, timeout: 60_000 });
    assert.deepEqual([stdout, httpRequests()], ["NOTHING_TO_UNDO\n", []]);
  }
});
