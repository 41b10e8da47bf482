// Whispers, asides and secret rolls reach those who should read them, and nobody else.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, PHONE, visitor } from "../testkit/browser.js";
import { startFixture } from "../testkit/fixture.js";
import { startProxy } from "../testkit/proxy.js";
import { button, confirm, dialog, field, fill, group, isGone, messageForm, press, region } from "../testkit/table.js";
import { sees, showTab, tick } from "../testkit/table.js";

const { binary, browser, newGame } = await startFixture();

const entry = (page, text) => page.locator(".entry", { hasText: text });

/** Seats a named player, behind a proxy of their own that records their traffic. */
async function seat(t, table, name, characterIds, options) {
  const proxy = await startProxy(binary.url);
  const page = await visitor(t, browser, options);
  t.after(() => proxy.stop());
  const made = await table.createSeat({ name, role: "ROLE_PLAYER", characterIds });
  await page.goto(`${proxy.url}/#invite=${made.token}`);
  await sees(page, /^Connected$/);
  return { page, id: made.seat.id, traffic: () => JSON.stringify(proxy.sockets.map(({ frames }) => frames)) };
}

test("a whisper, its reply and a secret roll never reach a second player", async (t) => {
  const { table, director, last } = await newGame(t);
  const noor = await seat(t, table, "Noor", ["wren"], PHONE);
  const sam = await seat(t, table, "Sam", ["tobit"]);
  const page = await director();

  await tick(messageForm(page), "Whisper");
  await sees(messageForm(page), "Only you will read this.");
  await tick(messageForm(page), "Wren Ottery");
  await tick(messageForm(page), "Mother Maud Ilvery");
  await sees(
    messageForm(page),
    "Only you and Noor (Wren Ottery) will read this. No player has Mother Maud Ilvery now.",
  );
  await fill(page, { "Whisper as the director": "The kettle is warm." });
  await page.keyboard.press("Enter");
  await sees(entry(page, "kettle"), "Only for Wren Ottery, Mother Maud Ilvery and the director.");
  await assertAccessible(page);

  // The notice outlasts later news and a reload, on a phone that shows another tab.
  await table.narrate({ text: "Gulls." });
  await sees(noor.page, "Gulls.");
  await noor.page.reload();
  await sees(noor.page, "There is a new whisper.");
  await button(noor.page, "Log 1 new").waitFor();
  await assertAccessible(noor.page, ["dark"]);
  await press(noor.page, "Read");
  await isGone(noor.page.getByText("There is a new whisper."));
  await press(entry(noor.page, "kettle"), "Reply");
  await sees(messageForm(noor.page), "Only you and the director will read this.");
  await noor.page.keyboard.type("I touch the kettle.");
  await noor.page.keyboard.press("Enter");
  await sees(page, "I touch the kettle.");
  assert.deepEqual((await last("narrated")).whisper, { characterIds: ["maud"] });

  await press(region(page, "Cast"), "Tobit Sallowgate");
  await press(page, "Quick action");
  await tick(dialog(page), "Secret");
  await confirm(page, "Roll in secret");
  await sees(entry(page, "secret roll"), /^Secret\s*$/);
  await sees(group(page, "Last roll"), "Secret quick action");
  await table.resolveQuickAction({ characterId: "wren", abilityDie: "DIE_D6", difficulty: "DIE_D6" });
  await sees(sam.page, "Wren Ottery makes a quick roll");
  await table.revealDice();
  await press(sam.page, "Fair dice");
  await press(sam.page, "Check the rolls");
  await sees(sam.page, "1 roll proved fair.");
  await confirm(sam.page, "Close");
  assert.equal(await group(sam.page, "Last roll").count(), 0);

  await sam.page.reload();
  await press(sam.page, "Search");
  await fill(sam.page, { "Search the log": "kett" });
  await sees(sam.page, "Nothing found.");
  await press(sam.page, "Done");
  await sees(region(sam.page, "Log"), "Gulls.");
  const secrets = /kettle|secret roll|"secret":true|whispering/;
  assert.match(sam.traffic(), /Gulls/);
  assert.doesNotMatch(sam.traffic() + (await sam.page.content()), secrets);
  assert.match(noor.traffic(), /kettle/);

  // Whoever takes over a character gets its whispers, and whoever gives it up loses them.
  await table.updateSeat(sam.id, { characterIds: ["wren"] });
  await table.updateSeat(noor.id, { characterIds: ["tobit"] });
  await sees(region(sam.page, "Log"), "The kettle is warm.");
  await isGone(entry(noor.page, "The kettle is warm."));
  await sees(messageForm(page), "Only you and Sam (Wren Ottery) will read this.");
});

test("a half-typed message keeps its speaker and audience, or is not sent", async (t) => {
  const { table, events, last } = await newGame(t);
  await table.updateCharacter("pip", { ally: true });
  const { page, id } = await seat(t, table, "Noor", ["wren", "tobit"]);
  await fill(page, { "Speak as Wren Ottery": "Psst" });
  await table.advanceRound({ nextCharacterId: "tobit" });
  await sees(page, "Your turn, Tobit Sallowgate");
  await field(page, "Whisper").press("Enter"); // it neither ticks the box nor sends
  await tick(messageForm(page), "Whisper");
  await tick(messageForm(page), "Pip Ottery");

  await page.reload();
  const input = field(page, "Whisper as Wren Ottery");
  assert.equal(await input.inputValue(), "Psst");
  await table.hide({ characterId: "pip" });
  await sees(messageForm(page), "Someone you were whispering to has gone.");
  await input.press("Enter");
  await sees(page.getByRole("alert"), "Someone you were whispering to has gone.");
  await field(page, "Someone now gone").click();

  await table.updateSeat(id, { characterIds: ["tobit"] });
  await sees(messageForm(page), "You can no longer speak as that character.");
  assert.deepEqual(await events("narrated"), []);
  await field(page, "As").selectOption({ label: "Tobit Sallowgate" });
  await press(messageForm(page), "Whisper");
  await sees(entry(page, "Psst"), "Only for the director.");

  await fill(page, { "Whisper as Tobit Sallowgate": "And another thing" });
  await press(messageForm(page), "Whisper");
  await entry(page, "And another thing").waitFor();
  assert.deepEqual((await last("narrated")).whisper, { characterIds: [] });
});

test("asides are named by seat, and a director is told what a hidden speaker's words do", async (t) => {
  const { table, director, link, last } = await newGame(t);
  const { page: ada } = await seat(t, table, "Ada", []);
  const { page: noor } = await seat(t, table, "Noor", ["wren"], PHONE);
  await fill(ada, { "Talk out of character": "Back in five." });
  await press(ada, "Say");
  await button(noor, "Log 1 new").waitFor();
  await showTab(noor, "Log");
  await sees(entry(noor, "Back in five."), "Ada");
  await isGone(button(noor, "Log 1 new"));

  const page = await director();
  await field(noor, "As").selectOption({ label: "Yourself, out of character" });
  await tick(messageForm(noor), "Whisper");
  await fill(noor, { "Whisper out of character": "Can we skip the eels?" });
  await press(messageForm(noor), "Whisper");
  await press(entry(page, "eels?"), "Reply");
  await sees(messageForm(page), "Only you and Noor (Wren Ottery) will read this.");
  await field(page, "Whisper out of character").waitFor();

  await field(page, "As").selectOption({ label: "Marl the Diver (hidden)" });
  await sees(messageForm(page), "Marl the Diver is hidden, so it reads as the director’s.");
  await fill(page, { "Whisper as Marl the Diver": "Look down." });
  await press(messageForm(page), "Whisper");
  await sees(entry(noor, "Look down."), "Director, whispering to Wren Ottery");
  await field(page, "Whisper").uncheck();
  await sees(messageForm(page), "Marl the Diver is hidden, so no player will read this.");

  await ada.goto(await link({ role: "ROLE_SPECTATOR" }));
  await sees(region(ada, "Log"), "Back in five.");
  assert.equal(await messageForm(ada).count(), 0);
  assert.equal((await last("narrated")).text, "Look down.");
});
