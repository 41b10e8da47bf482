// What a browser asks of the network.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Boonbane } from "../js/src/index.js";
import { visitor } from "../testkit/browser.js";
import { blockRequests, startFixture } from "../testkit/fixture.js";
import { listen, refuseUpgrade, startProxy } from "../testkit/proxy.js";
import { adventure, startServer } from "../testkit/server.js";
import { group, pick, press, sees } from "../testkit/table.js";

const { browser, newGame } = await startFixture();

test("the table's first visit takes at most 100 KB, and a later one at most 3 requests", async (t) => {
  const { link, proxy } = await newGame(t);
  const files = [];
  let bytes = 0;
  const weigh = (response, forward) =>
    forward((answer) => {
      bytes += answer.rawHeaders.join("\r\n").length;
      answer.on("data", (chunk) => (bytes += chunk.length)).pipe(response.writeHead(answer.statusCode, answer.headers));
    });
  proxy.rule = ({ url }) => (url.startsWith("/v1/") ? undefined : (files.push(url), weigh));

  const page = await visitor(t, browser);
  await page.goto(await link({ role: "ROLE_DIRECTOR" }));
  await sees(page, /^Connected$/);
  t.diagnostic(`first visit: ${files.length} requests, ${bytes} bytes`);
  assert.ok(bytes > 10_000 && bytes <= 100_000, `${bytes} bytes`);

  await page.goto("about:blank");
  files.length = 0;
  await page.goto(proxy.url);
  await sees(page, /^Connected$/);
  t.diagnostic(`later visit: ${files.length} requests`);
  assert.ok(files.includes("/") && files.length <= 3, files.join(" "));
});

test("what happens before the stream is up is news, and resets no choice", async (t) => {
  const { link, proxy, table } = await newGame(t);
  const release = blockRequests(proxy, /:watch/);
  const page = await visitor(t, browser);
  await page.goto(await link({ role: "ROLE_PLAYER", characterIds: ["wren"] }));
  await pick(page, "Knots");
  await table.narrate({ text: "Gulls." });
  release();
  await sees(page, "Gulls.");
  await sees(page, /^Connected$/);
  assert.match(await group(page, "In force").textContent(), /Knots/);
  assert.match(await page.locator(".news").textContent(), /Gulls/);
});

test("eight tabs all play, each over one socket", async (t) => {
  const { director, link, proxy, table } = await newGame(t);
  await table.endScene();
  const tabs = [await director()];
  while (tabs.length < 8) {
    tabs.push(await tabs[0].context().newPage());
    await tabs.at(-1).goto(await link({ role: "ROLE_DIRECTOR" }));
    await sees(tabs.at(-1), /^Connected$/);
  }
  await press(tabs.at(-1), "Roll");
  for (const tab of tabs) await group(tab, "Last roll").locator(".verdict").waitFor();
  const overHttp = proxy.requests.filter(({ url, overSocket }) => url.pathname.startsWith("/v1/") && !overSocket);
  const paths = new Set(overHttp.map(({ url }) => url.pathname));
  assert.deepEqual([...paths], ["/v1/sessions"], "only the lobby's list is read over HTTP");
  assert.equal(proxy.sockets.length, 8);
});

test("a command from another origin over HTTP has a preflight only the first time", async (t) => {
  const token = "a-key-for-these-tests";
  const site = await listen((_, response) => response.writeHead(200, { "Content-Type": "text/html" }).end("<p>"));
  const binary = await startServer("--api-key", token, "--cors-origin", site.url);
  const proxy = await startProxy(binary.url);
  proxy.onUpgrade = refuseUpgrade;
  const page = await visitor(t, browser);
  t.after(() => Promise.all([proxy.stop(), site.stop(), binary.stop()]));
  const { id } = (await new Boonbane({ url: binary.url, token }).createSession(adventure())).session;

  await page.goto(site.url);
  const stale = await page.evaluate(
    async ({ url, token, id }) => {
      const { Boonbane } = await import(`${url}/js/src/index.js`);
      const table = new Boonbane({ url, token }).session(id);
      const say = (revision) =>
        table.narrate({ text: "Gulls." }, { expectedRevision: revision, seenRevision: revision });
      for (let revision = 1; revision <= 20; revision++) await say(revision);
      return say(1).catch(({ reason }) => reason);
    },
    { url: proxy.url, token, id },
  );
  assert.equal(stale, "REVISION_MISMATCH");
  const methods = proxy.requests.filter(({ url }) => url.pathname.startsWith("/v1/")).map(({ method }) => method);
  assert.deepEqual(methods, ["OPTIONS", ...Array(21).fill("POST")]);
});
