// The playthrough in each browser, and on a slow network that drops, over each transport.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Boonbane } from "../js/src/index.js";
import { launch, PHONE, visitor } from "../testkit/browser.js";
import { loseAnswer, refuseUpgrade, startProxy } from "../testkit/proxy.js";
import { startServer } from "../testkit/server.js";
import { delayed } from "../testkit/fixture.js";
import { playThrough } from "./playthrough.js";

const adminKey = "an-admin-key-for-these-tests";
const LATENCY_MS = 120;

/** Every request is late, every fifth command's answer is lost, and every twelfth command cuts all connections. */
function injectFaults(proxy) {
  let commands = 0;
  proxy.rule = ({ url, requestId }) => {
    if (!url.startsWith("/v1/")) return undefined;
    if (!requestId) return delayed(LATENCY_MS);
    commands++;
    if (commands % 12 === 0) return proxy.cut;
    return delayed(LATENCY_MS, commands % 5 === 0 ? loseAnswer : undefined);
  };
}

/** `schemes` are the colour schemes in which axe looks at each screen. */
async function runPlaythrough(t, { program, badNetwork, noSocket, schemes }) {
  const [binary, browser] = await Promise.all([startServer("--admin-key", adminKey), launch(program)]);
  const proxy = await startProxy(binary.url);
  const director = await visitor(t, browser);
  const player = await visitor(t, browser, PHONE);
  t.after(() => Promise.all([browser.close(), proxy.stop(), binary.stop()]));
  if (badNetwork) injectFaults(proxy);
  if (noSocket) proxy.onUpgrade = refuseUpgrade;

  const admin = new Boonbane({ url: binary.url, token: adminKey });
  await admin.createTenant({ id: "guild", guests: true, usersCreateSessions: true, quotas: { maxSessions: 10 } });
  const server = new Boonbane({ url: binary.url, token: (await admin.tenant("guild").createKey()).secret });
  await playThrough(t, { binary, server, url: `${proxy.url}/?tenant=guild`, director, player, schemes });
  assert.equal(
    proxy.requests.some(({ overSocket }) => overSocket),
    !noSocket,
  );
}

test("a playthrough in Chromium", (t) => runPlaythrough(t, { schemes: ["light", "dark"] }));
test("a playthrough in Firefox", (t) => runPlaythrough(t, { program: "firefox-esr", schemes: ["light"] }));
test("a playthrough on a slow network that drops", (t) => runPlaythrough(t, { badNetwork: true }));
test("a playthrough on such a network with no socket", (t) => runPlaythrough(t, { badNetwork: true, noSocket: true }));
