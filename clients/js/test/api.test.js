import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { startProxy } from "../../testkit/proxy.js";
import { adventure, root, startServer } from "../../testkit/server.js";
import { Boonbane, BoonbaneError } from "../src/index.js";

const token = "a-key-for-these-tests";
const adminKey = "an-admin-key-for-these-tests";
const binary = await startServer(
  "--api-key",
  `guild:${token}`,
  "--admin-key",
  adminKey,
  "--allow-outbound",
  "127.0.0.1",
);
const proxy = await startProxy(binary.url);
after(() => (proxy.stop(), binary.stop()));

const server = new Boonbane({ url: proxy.url, token });
const newTable = async () => server.session((await server.createSession(adventure())).session.id);

async function all(entries) {
  const list = [];
  for await (const entry of entries) list.push(entry);
  return list;
}

test("every route of the OpenAPI document has a call that the server accepts", async () => {
  const table = await newTable();
  const wren = { characterId: "wren" };
  const sheet = async (id) => (await table.getCharacter(id)).character;
  const action = { ...wren, ability: "Boathook", called: true };
  const boost = { ...wren, boost: "Clear the Deck", benefits: [{ benefit: "Overboard", cost: "COST_COOLDOWN" }] };

  await table.declareIntention({ ...wren, intention: "Board the barge" });
  await table.advanceRound({ to: "ADVANCE_TO_TURN" });
  await table.takeActivity({ ...wren, activity: "ACTIVITY_MOVEMENT" });
  await table.awardGrit({ ...wren, reason: "GRIT_REASON_INSPIRATION" });
  await table.callForRoll({ ...wren, difficulty: "DIE_D6", stakes: { onFailure: {} } });
  assert.equal((await table.previewAction({ action, boost })).odds.total, 60);
  await table.invokeBoost(boost);
  await table.cancelBoost(wren);
  await table.assistAction({ characterId: "tobit", actorId: "wren", ability: "Tinker", difficulty: "DIE_D4" });
  await table.resolveAction({ ...action, dice: { ability: [1], difficulty: 2 } });
  await table.rerollAction({ ...wren, dice: { ability: [1], difficulty: 4 } });
  await table.soakHarm(wren);
  assert.deepEqual([(await sheet("wren")).stress, (await sheet("wren")).grit], [0, 0]);
  assert.equal((await table.listOptions("wren")).options.find(({ verb }) => verb === "holdAction").open, false);

  await table.resolveQuickAction({ ...wren, ability: "Knots", difficulty: "DIE_D4" });
  await table.advanceRound({ nextCharacterId: "maud" });
  await table.holdAction({ characterId: "maud", trigger: "Pip looks up" });
  await table.concede({ characterId: "pip" });
  await table.bringBack({ characterId: "pip" });
  await table.applyHarm({ characterId: "maud", stress: 5 });
  await table.tickCounter({ counterId: "hoist" });
  await table.fireEvent({ eventId: "ambush" });
  await table.undo();
  await table.updateScene({ conflict: false });
  await table.endScene();
  await table.applyRest({ kind: "REST_KIND_EXTENDED", hours: 1, characters: [{ characterId: "maud" }] });
  await table.startScene({ name: "The quay" });
  assert.equal((await sheet("maud")).stress, 3);

  await table.batch({ commands: [{ narrate: { text: "Gulls." } }, { createCharacter: { id: "heron" } }] });
  await table.createCharacter({ id: "gull", kind: "CHARACTER_KIND_COMPLEX", difficulty: "DIE_D6" });
  await table.hide({ characterId: "gull" });
  await table.reveal({ characterId: "gull" });
  await table.narrate({ ...wren, text: "Shoo." });
  const { result: whisper } = await table.narrate({ aside: true, text: "Ready?", whisper: { characterIds: ["wren"] } });
  assert.match(whisper.summary, /^Out of character, whispering to Wren/);
  await table.updateScene({ obstacles: [{ id: "gate", name: "Gate", difficulty: "DIE_D4" }] });
  await table.overcome({ obstacleId: "gate" });
  await table.beginTurns({ turnOrder: ["wren", "gull"] });
  await table.advanceRound({ to: "ADVANCE_TO_TURN" });
  await table.callForRoll({ ...wren, difficulty: "DIE_D6" });
  await table.cancelCall(wren);
  await table.endTurn(wren);
  await table.attack({ characterId: "gull", targetIds: ["wren"], difficulty: "DIE_D4" });
  await table.defend({ ...wren, ability: "Boathook", dice: { ability: [9], difficulty: 1 } });
  await table.endTurns();
  await table.awardMilestone({ characterIds: ["wren"], kind: "MILESTONE_MINOR" });
  await table.spendMilestone({ ...wren, addSignatureSkill: { skillSet: "Ferry Pilot", name: "Shouting" } });
  await table.giveResource({ characterId: "tobit", toCharacterId: "wren", resource: "Skyrocket", units: 2 });
  await table.useResource({ ...wren, resource: "Skyrocket" });
  assert.equal((await sheet("wren")).resources.at(-1).units, 1);

  await table.createPrepared({ id: "terns", characters: [{ id: "tern", kind: "CHARACTER_KIND_COMPLEX" }] });
  await table.updatePrepared("terns", { notes: "They dive." });
  assert.equal((await table.getPrepared("terns")).prepared.notes, "They dive.");
  const { result } = await table.usePrepared({ preparedId: "terns", count: 2 });
  assert.deepEqual(result.characterIds, ["tern", "tern-2"]);
  await table.deletePrepared("terns");

  await table.updateCharacter("heron", { grit: 4 });
  assert.equal((await sheet("heron")).grit, 4);
  await table.deleteCharacter("heron");
  await table.updateSession({ name: "Renamed" });
  assert.match((await table.revealDice()).secret, /^[0-9a-f]{64}$/);

  const { seat } = await table.createSeat({ role: "ROLE_SPECTATOR" });
  await table.updateSeat(seat.id, { name: "Gallery" });
  assert.deepEqual(await all(table.seats()), [{ ...seat, name: "Gallery" }]);
  const member = { seatId: seat.id, name: "Gallery", role: "ROLE_SPECTATOR", characterIds: [] };
  assert.deepEqual(await table.getRoster(), { members: [member] });
  const replaced = await table.replaceSeatToken(seat.id);
  assert.deepEqual((await new Boonbane({ url: binary.url, token: replaced.token }).getMe()).seat, replaced.seat);
  await table.deleteSeat(seat.id);

  const { session } = await table.getSession();
  for await (const update of table.watch()) {
    assert.deepEqual(update.session, session);
    break;
  }
  assert.equal((await all(table.changes())).length, session.revision - 1);
  await table.narrate({ text: "The eels are restless" });
  const [said, ...others] = await all(table.changes({ text: "EELS ARE", since: new Date(0) }));
  assert.deepEqual([said.revision, others], [++session.revision, []]);
  assert.deepEqual(await all(table.changes({ text: "eels are", until: said.time })), []);
  assert.match(await table.exportStory({ since: said.time }), /^# Renamed\n[^]*\nThe eels are restless\n$/);
  await assert.rejects(table.exportStory({ until: new Date(NaN) }), { reason: "INVALID_REQUEST" });
  const copy = await server.importSession(await table.exportSession(), { sessionId: "copy" });
  assert.deepEqual(copy.session.characters, session.characters);
  await table.deleteSession();
  const listed = (await all(server.sessions())).map(({ id, name, revision }) => ({ id, name, revision }));
  assert.deepEqual(listed, [{ id: "copy", name: "Renamed", revision: session.revision + 1 }]);
  assert.equal((await server.session("copy").copySession({ id: "again" })).session.revision, 1);

  assert.equal((await server.getMe()).tenant, "guild");
  assert.ok((await server.listLanguages()).languages.some(({ tag }) => tag === "de"));
  const { odds } = await server.getOdds({ abilityDie: "DIE_D4", difficulty: "DIE_D4", houseRules: { tiesFail: true } });
  assert.equal(odds.successes, 6);
  const evaluated = await server.evaluate({ session: adventure(), commands: [{ applyHarm: { ...wren, stress: 2 } }] });
  assert.equal(evaluated.steps[0].change.characters[0].stress, 2);

  const made = await server.createWebhook({ url: proxy.url, disabled: true });
  const hook = server.webhook(made.webhook.id);
  const { webhook } = await hook.updateWebhook({ types: ["seat.waiting"] });
  assert.deepEqual(webhook, { ...made.webhook, types: ["seat.waiting"] });
  assert.notEqual((await hook.rotateSecret()).secret, made.secret);
  assert.deepEqual(await all(server.webhooks()), [(await hook.getWebhook()).webhook]);
  await hook.deleteWebhook();

  const admin = new Boonbane({ url: proxy.url, token: adminKey });
  const club = admin.tenant((await admin.createTenant({ id: "club", quotas: { maxSessions: 1 } })).tenant.id);
  const { tenant } = await club.updateTenant({ guests: true });
  assert.deepEqual(await all(admin.tenants()), [tenant, (await server.tenant("guild").getTenant()).tenant]);
  const { key } = await club.createKey({ relay: true });
  assert.deepEqual(await all(club.keys()), [key]);
  await club.deleteKey(key.id);
  const guest = await server.createGuest({ tenant: "club" });
  assert.match(guest.userId, /^guest-/);
  const visitor = new Boonbane({ url: proxy.url, token: guest.token });
  await assert.rejects(visitor.claimSeat({ token: "made-up" }), { message: /invitation is not valid/ });
  await visitor.deleteUser(guest.userId);
  await club.deleteTenant();
  assert.match(await new Blob(await all(admin.downloadBackup())).text(), /^boonbane-backup 1\n/);

  const { paths } = JSON.parse(readFileSync(join(root, "gen/openapi.json"), "utf8"));
  const routes = Object.entries(paths).flatMap(([path, item]) =>
    Object.keys(item).map((method) => `${method} ${path}`),
  );
  const asked = proxy.requests.map(({ method, url }) => `${method.toLowerCase()} ${url.pathname}`);
  const wasAsked = (route) => asked.some((each) => new RegExp(`^${route.replace(/\{\w+\}/g, "[\\w-]+")}$`).test(each));
  assert.deepEqual(
    routes.filter((route) => route.includes(" /v1/") && !wasAsked(route)),
    [],
  );
});

test("a minimal answer keeps the result, and says where the log stands", async () => {
  const table = await newTable();
  const { result, change } = await table.advanceRound({}, { minimal: true });
  const [logged] = await all(table.changes({ afterRevision: 1 }));
  assert.deepEqual([change.revision, change.cursor, change.events], [2, logged.cursor, []]);
  assert.ok(result.summary.startsWith(logged.events[0].summary));
});

test("a client's language words its responses, its watch and its refusals, and no other client's", async () => {
  const english = await newTable();
  const german = new Boonbane({ url: proxy.url, token, language: " de-CH " }).session(english.id);
  const updates = german.watch();
  await updates.next();
  const summaryOf = ({ events }) => events[0].summary;
  const original = summaryOf((await english.advanceRound()).change);
  const translated = summaryOf((await updates.next()).value.change);
  await updates.return();
  assert.notEqual(translated, original);
  assert.equal(summaryOf((await german.listChanges()).changes.at(-1)), translated);
  assert.equal(summaryOf((await english.withLanguage("de").listChanges()).changes.at(-1)), translated);
  assert.equal(summaryOf((await english.listChanges()).changes.at(-1)), original);
  const refusal = (table) => table.soakHarm({ characterId: "wren" }).catch(({ message }) => message);
  assert.notEqual(await refusal(german), await refusal(english));
  assert.throws(() => new Boonbane({ url: binary.url, language: "français" }), /must be a tag/);
});

test("a list is followed past its first page", async () => {
  const table = await newTable();
  for (let i = 0; i < 510; i++) await table.declareIntention({ characterId: "wren", intention: `Plan ${i}` });
  const revisions = (await all(table.changes({ afterRevision: 3 }))).map(({ revision }) => revision);
  assert.deepEqual(
    revisions,
    Array.from({ length: 508 }, (_, index) => index + 4),
  );
});

test("an error has the server's reason, message and violations", async () => {
  const table = await newTable();
  const action = { characterId: "wren", ability: "Boathook", difficulty: "DIE_D6" };
  await assert.rejects(table.resolveAction(action), BoonbaneError);
  await assert.rejects(table.resolveAction(action), { reason: "NOT_YOUR_TURN", status: 400, message: /Wren/ });
  await assert.rejects(table.undo({}, { expectedRevision: 9 }), { reason: "REVISION_MISMATCH", status: 409 });
  await assert.rejects(new Boonbane({ url: binary.url }).getMe(), { reason: "UNAUTHENTICATED" });
  const invalid = await table.applyHarm({ characterId: "wren", stress: -1 }).catch((error) => error);
  assert.match(invalid.violations[0].field, /stress/);
});

test("an id or a request id cannot change the route", async () => {
  const table = await newTable();
  for (const id of ["..", "", "wren/..", "wren?x", undefined]) {
    await assert.rejects(table.deleteCharacter(id), { reason: "INVALID_REQUEST", status: 0 });
    assert.throws(() => server.session(id), { reason: "INVALID_REQUEST" });
  }
  const requestId = "a b&expectedRevision=9#é+%";
  assert.equal((await table.advanceRound({}, { requestId })).change.requestId, requestId);
});

test("a url and a token work as people paste them, or say what is wrong", async () => {
  assert.equal((await new Boonbane({ url: ` ${binary.url}/ `, token: `${token}\n` }).getMe()).tenant, "guild");
  assert.throws(() => new Boonbane({ url: "localhost:8080" }), /must begin with http/);
  assert.throws(() => new Boonbane({ url: binary.url, token: `“${token}”` }), /character that no token has/);
});
