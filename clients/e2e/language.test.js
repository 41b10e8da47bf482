// Each seat picks the language in which the server words things.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "../testkit/browser.js";
import { startFixture } from "../testkit/fixture.js";
import { confirm, dialog, downloaded, isGone, openSheet, pick, press, pressOnSheet, region } from "../testkit/table.js";
import { sees, unfold } from "../testkit/table.js";

const { newGame } = await startFixture();

/** Waits for the server's words to be shown, and marked with their language. */
const seesIn = (scope, lang, text) => scope.locator(`[lang=${lang}]`, { hasText: text }).first().waitFor();

test("a seat's language covers its log, options, refusals and story, and outlasts a reload", async (t) => {
  const { director, table } = await newGame(t);
  const german = table.withLanguage("de");
  const latest = async (from) => (await from.listChanges({ newestFirst: true })).changes[0].events[0].summary;
  await table.createCharacter({ id: "x7q", name: "Odo" });
  await table.applyHarm({ characterId: "tobit", stress: 2 });
  const [page, other] = [await director(), await director()];
  await press(page, "At the table:");
  await pick(dialog(page), "Deutsch");
  await seesIn(region(page, "Log"), "de", await latest(german));
  await assertAccessible(page);
  await confirm(page, "Close");
  assert.deepEqual((await table.listSeats()).seats.map(({ language }) => language).toSorted(), ["", "de"]);

  await page.reload();
  await sees(page, /^Connected$/);
  await table.applyHarm({ characterId: "maud", stress: 1 });
  await seesIn(region(page, "Log"), "de", await latest(german));
  await sees(region(other, "Log"), await latest(table));
  assert.equal(await other.locator("body [lang]").count(), 0);

  await openSheet(page, "Tobit Sallowgate");
  await unfold(page, "Not now");
  const { options } = await german.listOptions("tobit");
  await seesIn(region(page, "Sheet"), "de", options.find(({ verb }) => verb === "holdAction").message);

  await press(page, "Story");
  const story = await downloaded(page, () => confirm(page, "Save"));
  assert.ok(story.text.includes(await latest(german)));

  await openSheet(page, "Odo");
  await pressOnSheet(page, "Harm");
  await table.deleteCharacter("x7q");
  await press(dialog(page), "Apply harm");
  await seesIn(dialog(page), "de", /keine Figur „Odo“/);
});

test("a language that is set through the API is marked as the one that the server chose", async (t) => {
  const { player, table } = await newGame(t);
  const page = await player("wren");
  await press(page, "Log");
  const [{ id }] = (await table.listSeats()).seats;
  await table.updateSeat(id, { language: "fr-CA" });
  await seesIn(region(page, "Log"), "fr", "Wren");
  await table.updateSeat(id, { language: "it" });
  await page.reload();
  await press(page, "Log");
  await sees(region(page, "Log"), "Wren");
  await isGone(page.locator("body [lang]"));
});
