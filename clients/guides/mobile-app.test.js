import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { Boonbane } from "../js/src/index.js";
import { loseAnswer, startProxy } from "../testkit/proxy.js";
import { root, scratch, startServer, until } from "../testkit/server.js";

const adminKey = "a-key-for-these-tests";

/** A program that can be killed and run again, and all that it has printed. */
function program(t, args, env) {
  let child;
  const self = {
    screen: "",
    start() {
      child = spawn(process.execPath, args, { cwd: root, env });
      child.stdout.on("data", (text) => (self.screen += text));
      return self;
    },
    type: (line) => child.stdin.write(`${line}\n`),
    shows: (pattern) => until(`${pattern} after:\n${self.screen}`, () => self.screen.match(pattern)),
    kill: () => (child.kill("SIGKILL"), once(child, "close")),
  };
  t.after(() => child.kill());
  return self.start();
}

test("two people sign in and play, though answers are lost, tokens expire, and apps and server are killed", async (t) => {
  const binary = await startServer("--admin-key", adminKey, "--allow-outbound", "127.0.0.1");
  const proxy = await startProxy(binary.url);
  t.after(() => (proxy.stop(), binary.stop()));
  const provider = program(t, ["examples/mobile-app/provider.mjs", proxy.url], { BOONBANE_ADMIN_KEY: adminKey });
  const folder = scratch();
  const phone = async (name, env) => {
    const [, args] = await provider.shows(new RegExp(`^node (.* ${name}) ${name}.json\n`, "m"));
    return program(t, [...args.split(" "), join(folder, name)], env);
  };
  const [dara, noor] = [await phone("dara", {}), await phone("noor", { TOKEN_SECONDS: "5" })];
  const [, tenant] = provider.screen.match(/app\.mjs \S+ (\S+)/);
  const { secret } = await new Boonbane({ url: binary.url, token: adminKey }).tenant(tenant).createKey({ relay: true });
  const relay = new Boonbane({ url: binary.url, token: secret });

  // The first answer to every write is lost.
  const tried = new Set();
  proxy.rule = ({ method, url }) => (method === "POST" && !tried.has(url) && tried.add(url) ? loseAnswer : undefined);
  dara.type("new");
  await dara.shows(/^opened: The Bell of Tallow Weir/m);
  dara.type("invite wren");
  noor.type(`join ${(await dara.shows(/^invitation: (.*)\n/m))[1]}`);
  await noor.shows(/^opened: The Bell of Tallow Weir/m);
  dara.type("next");
  await noor.shows(/^log: .*Wren/m);
  noor.type("games");
  const [, id] = await noor.shows(/^game: (\S+) The Bell of Tallow Weir \(wren: your turn\)$/m);
  const table = relay.as("dara").session(id);
  assert.equal((await relay.as("dara").listSessions()).sessions.length, 1);
  assert.equal((await table.listSeats()).seats.length, 2);

  // Her stream ends with her token, and she signs in again.
  const watches = () => proxy.requests.filter(({ url }) => url.pathname.endsWith(":watch")).length;
  const before = watches();
  await until("her token to expire", () => watches() > before + 1);

  proxy.rule = ({ method }) => (method === "POST" ? loseAnswer : undefined);
  noor.type("roll wren D6 boathook");
  await noor.shows(/^log: Wren Ottery rolls Boathook/m);
  await until("a retry", () => proxy.requests.filter(({ url }) => url.pathname.endsWith(":resolveAction")).length > 1);
  await noor.kill();

  await table.narrate({ text: "Light the fuse" });
  proxy.rule = () => undefined;
  await noor.start().shows(/^sent: Wren Ottery rolls Boathook/m);
  await noor.shows(/Light the fuse/);

  await binary.stop();
  noor.type("roll tobit d4 Clockwork");
  await binary.start();
  await noor.shows(/^refused: .*not one of your player characters/m);
  await table.narrate({ text: "Duck" });
  await noor.shows(/Duck/);

  const player = relay.as("noor").session(id);
  const { changes } = await player.listChanges();
  assert.equal(changes.length, 4);
  assert.deepEqual(
    noor.screen.match(/^log: .*/gm),
    changes.flatMap(({ events }) => events.map(({ summary }) => `log: ${summary}`)),
  );
  const saved = JSON.parse(readFileSync(join(folder, "noor"), "utf8"));
  assert.deepEqual([saved.session, saved.outbox], [(await player.getSession()).session, []]);

  await table.deleteSeat((await player.getMe()).seat.id);
  await noor.shows(/^closed: There is no such session/m);
});

test("one setting puts an app, and the webhook for its seat, in German", async (t) => {
  const binary = await startServer("--admin-key", adminKey, "--allow-outbound", "127.0.0.1");
  const summaries = [];
  const receiver = createServer(async (request, response) => {
    summaries.push((await json(request)).data.summary);
    response.end();
  }).listen(0, "127.0.0.1");
  t.after(() => (receiver.close(), binary.stop()));
  const provider = program(t, ["examples/mobile-app/provider.mjs", binary.url], { BOONBANE_ADMIN_KEY: adminKey });
  const folder = scratch();
  const phone = async (name, env) => {
    const [, args] = await provider.shows(new RegExp(`^node (.* ${name}) ${name}.json\n`, "m"));
    return program(t, [...args.split(" "), join(folder, name)], env);
  };
  const [dara, noor] = [await phone("dara", {}), await phone("noor", { BOONBANE_LANGUAGE: "de" })];
  const [, tenant] = provider.screen.match(/app\.mjs \S+ (\S+)/);
  const { secret } = await new Boonbane({ url: binary.url, token: adminKey }).tenant(tenant).createKey({});
  const url = `http://127.0.0.1:${receiver.address().port}/`;
  await new Boonbane({ url: binary.url, token: secret }).createWebhook({ url, types: ["seat.waiting"] });

  dara.type("new");
  await dara.shows(/^opened: /m);
  dara.type("invite wren");
  noor.type(`join ${(await dara.shows(/^invitation: (.*)\n/m))[1]}`);
  await noor.shows(/^opened: /m);
  dara.type("next");
  await dara.shows(/^log: It is Wren Ottery's turn/m);
  await noor.shows(/^log: Wren Ottery ist am Zug/m);
  await until("the webhook", () => summaries.includes("Wren Ottery ist am Zug."));
  noor.type("next");
  await noor.shows(/^refused: .*Spielleitung/m);
});
