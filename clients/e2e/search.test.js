// Searching the log, and saving it as a story.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, PHONE, visitor } from "../testkit/browser.js";
import { blockRequests, startFixture } from "../testkit/fixture.js";
import { answer } from "../testkit/proxy.js";
import { until } from "../testkit/server.js";
import { dialog, downloaded, field, fill, pick, press, region, sees, showTab } from "../testkit/table.js";

const { browser, newGame } = await startFixture();

test("a search reads past empty pages, marks what was undone, and follows the game", async (t) => {
  const { table, player, proxy } = await newGame(t);
  await table.declareIntention({ characterId: "wren", intention: "Rob the miller’s trap" });
  await table.undo();
  for (let hundreds = 0; hundreds < 11; hundreds++) {
    await Promise.all(Array.from({ length: 100 }, (_, n) => table.narrate({ text: `Rain ${hundreds}.${n}` })));
  }
  const page = await player("wren");
  const entries = page.locator(".entry");
  const search = (text) => fill(page, { "Search the log": text });
  await showTab(page, "Log");
  await fill(page, { "Speak as Wren Ottery": "Half a thou" });
  await press(page, "Search");

  const release = blockRequests(proxy, /text=Rain/);
  await search("Rain");
  await until("the first search", () => proxy.requests.some(({ url }) => url.searchParams.get("text") === "Rain"));
  await search("MILLER'S");
  await sees(page, "1 result.");
  release();
  await sees(entries, "Undone");
  await table.narrate({ text: "The miller's boy runs." });
  await sees(page, "2 results.");
  assert.match(await entries.first().textContent(), /boy runs/);
  assert.equal(await entries.count(), 2);
  await assertAccessible(page);

  await search("rain");
  await sees(page, "50 results so far.");
  proxy.rule = ({ url }) => (/text=/.test(url) ? answer(400, '{"code": 3, "message": "Not now."}') : undefined);
  await press(page, "Search further back");
  await sees(page, "Not now.");
  proxy.rule = () => undefined;
  await press(page, "Try again");
  await sees(page, "100 results so far.");

  await search(" ");
  await sees(region(page, "Log"), "boy runs");
  await field(page, "Search the log").press("Escape");
  assert.equal(await field(page, "Speak as Wren Ottery").inputValue(), "Half a thou");
});

test("any seat saves its own view of the story, whole or for a period", async (t) => {
  const { table, link, proxy } = await newGame(t);
  await table.narrate({ text: "Gulls." });
  await table.narrate({ text: "The kettle is warm.", whisper: { characterIds: ["wren"] } });
  const page = await visitor(t, browser, PHONE);
  await page.goto(await link({ role: "ROLE_SPECTATOR" }));
  await showTab(page, "Log");
  const save = async (period, values = {}) => {
    await press(page, "Story");
    await pick(dialog(page), period);
    await fill(dialog(page), values);
    await assertAccessible(page, ["light"]);
    const { name, text } = await downloaded(page, () => press(dialog(page), "Save"));
    assert.equal(name, "The Bell of Tallow Weir.md");
    return text;
  };
  const whole = await save("The whole game");
  assert.match(whole, /^# The Bell of Tallow Weir\n[^]*Gulls\./);
  assert.doesNotMatch(whole, /kettle/);

  assert.equal(await save("The last 12 hours"), whole);
  const since = proxy.requests.findLast(({ url }) => url.pathname.endsWith(":story")).url.searchParams.get("since");
  assert.equal(Math.round((Date.now() - Date.parse(since)) / 3_600_000), 12);
  assert.doesNotMatch(await save("Since a date", { From: "2999-01-01" }), /Gulls/);
});
