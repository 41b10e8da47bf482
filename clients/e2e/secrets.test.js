// What a page shows or keeps of things that its seat may not see.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startFixture } from "../testkit/fixture.js";
import { button, confirm, dialog, field, fill, group, isGone, press, pressOnSheet } from "../testkit/table.js";
import { region, sees, tick } from "../testkit/table.js";

const { newGame } = await startFixture();

test("a director who is made a player loses their open forms, after a question if one is unsaved", async (t) => {
  const { director, table } = await newGame(t);
  const pages = await Promise.all([director(), director()]);
  const [reading, writing] = pages;
  for (const page of pages) for (const name of ["Prepare", "Edit: Weir eels"]) await press(page, name);
  await fill(dialog(writing), { Description: "Long and grey." });
  await table.updateSession({ notes: "They are hungry." });
  for await (const { id } of table.seats()) await table.updateSeat(id, { role: "ROLE_PLAYER" });

  await isGone(dialog(reading));
  await confirm(writing, "Keep editing");
  assert.equal(await field(writing, "Description").inputValue(), "Long and grey.");
  assert.doesNotMatch(await writing.content(), /has been deleted/);
  await isGone(reading.getByText(/eels|notes/i));
});

test("a character's earlier whispers come and go as it changes sides, and the news names who sent an aside", async (t) => {
  const { director, player, table } = await newGame(t);
  await table.createCharacter({ id: "otter", name: "Otter", kind: "complex" });
  await table.narrate({ text: "The key is in the eel trap.", whisper: { characterIds: ["otter"] } });
  const [page, phone] = await Promise.all([director(), player("wren", "otter")]);
  await field(page, "As").selectOption({ label: "Yourself, out of character" });
  await fill(page, { "Talk out of character": "Back soon." });
  await press(page, "Say");
  await sees(phone.locator(".news"), /^Director.*Back soon/);

  await press(phone, "Log");
  assert.doesNotMatch(await phone.content(), /eel trap/);
  await table.updateCharacter("otter", { ally: true });
  await sees(region(phone, "Log"), "eel trap");
  await table.updateCharacter("otter", { ally: false });
  await isGone(phone.getByText("eel trap"));
});

test("forgetting a seat leaves no unsent whisper in the browser", async (t) => {
  const phone = await (await newGame(t)).player("wren");
  await press(phone, "Log");
  await tick(phone, "Whisper");
  await fill(phone, { "Whisper as Wren Ottery": "I took the key." });
  const stored = () => phone.evaluate("JSON.stringify([localStorage, sessionStorage])");
  await press(phone, "Leave");
  await press(phone, "Leave anyway");
  assert.match(await stored(), /took the key/);
  await press(phone, "Forget");
  await confirm(phone, "Forget");
  assert.doesNotMatch(await stored(), /took the key/);
});

test("copies from the bestiary are numbered as players see them, with no gap and no repeat", async (t) => {
  const guard = { name: "Guard", kind: "common", skillSets: [{ name: "Watch", die: "d6" }] };
  const { director, player, table, session } = await newGame(t, { prepared: [{ characters: [guard] }] });
  await table.createCharacter(guard);
  const [page, phone] = await Promise.all([director(), player("wren")]);
  const before = (await session()).scene.turnOrder;
  for (const copies of ["2 hidden", "2 in view"]) {
    await press(group(page, "Bring in"), "Guard");
    await press(dialog(page), `Bring in ${copies}`);
    await isGone(dialog(page));
  }
  await button(region(page, "Cast"), "Guard").filter({ hasText: "Hidden" }).last().click();
  await pressOnSheet(page, "Reveal");

  await press(phone, "Scene");
  await sees(region(phone, "Cast"), "Guard 4");
  const seen = await phone.locator(".member-name", { hasText: "Guard" }).allTextContents();
  assert.deepEqual(
    seen.map((name) => name.trim()),
    ["Guard", "Guard 2", "Guard 3", "Guard 4"],
  );
  assert.equal((await session()).scene.turnOrder.length, before.length + 4);
});
