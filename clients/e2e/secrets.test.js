// What a seat may see changes with its role and its allies, and its page follows.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startFixture } from "../testkit/fixture.js";
import { confirm, dialog, field, fill, isGone, press, region, sees, tick } from "../testkit/table.js";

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

test("an ally's earlier whispers come and go with it, and the news names who sent an aside", async (t) => {
  const { director, player, table } = await newGame(t);
  await table.createCharacter({ id: "otter", name: "Otter", kind: "complex", ally: true, hidden: true });
  await table.narrate({ text: "The key is in the eel trap.", whisper: { characterIds: ["otter"] } });
  const [page, phone] = await Promise.all([director(), player("wren", "otter")]);
  await field(page, "As").selectOption({ label: "Yourself, out of character" });
  await fill(page, { "Talk out of character": "Back soon." });
  await press(page, "Say");
  await sees(phone.locator(".news"), /^Director.*Back soon/);

  await press(phone, "Log");
  assert.doesNotMatch(await phone.content(), /eel trap/);
  await table.reveal({ characterId: "otter" });
  await sees(region(phone, "Log"), "eel trap");
  await table.hide({ characterId: "otter" });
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
