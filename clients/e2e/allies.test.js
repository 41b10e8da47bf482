// Allies, mobs and gear.
import assert from "node:assert/strict";
import { test } from "node:test";
import { mobShiftsLabel } from "../table/data/mobs.js";
import { assertAccessible } from "../testkit/browser.js";
import { startFixture } from "../testkit/fixture.js";
import { button, confirm, dialog, field, fill, group, openSheet, pick, press, pressOnSheet } from "../testkit/table.js";
import { region, sees, textsOf, tick, unfold } from "../testkit/table.js";

const { newGame } = await startFixture();

const ticked = (page) => textsOf(dialog(page).locator(".chip:has(:checked)"));
const common = (id, name, more) => ({
  id,
  name,
  kind: "CHARACTER_KIND_COMMON",
  skillSets: [{ name: "Brawling", die: "DIE_D6" }],
  ...more,
});

test("the cast is in order of name, and allies are on the heroes' side", async (t) => {
  const { table, director, session } = await newGame(t);
  for (const [id, name] of Object.entries({ a: "Goblin 10", b: "goblin 2", c: "Éel", d: "Goblin 1" })) {
    await table.createCharacter(common(id, name));
  }
  await table.updateCharacter("pip", { ally: true });
  await table.updateCharacter("vesper", { ally: true });
  const page = await director();
  const cast = (title) => textsOf(region(page, "Cast").locator(`h3:text-is("${title}") + ul .member-name`));
  assert.deepEqual(await cast("Allies"), ["Captain Vesper Coldharbour", "Pip Ottery"]);
  assert.deepEqual((await cast("Adversaries")).slice(0, 5), [
    "Big Dunnock",
    "Éel",
    "Goblin 1",
    "goblin 2",
    "Goblin 10",
  ]);
  assert.deepEqual(await textsOf(page.locator(".foe .token-name")), ["Big Dunnock", "Sixpence"]);

  await openSheet(page, "Pip Ottery");
  await sees(region(page, "Sheet"), "Common ally");
  await pressOnSheet(page, "Attack");
  assert.equal((await textsOf(group(dialog(page), "Who must defend").locator(".chip")))[0], "Big Dunnock");
  await confirm(page, "Cancel");

  for (const characterId of ["pip", "sixpence"]) await table.applyHarm({ characterId, stress: 1 });
  await sees(region(page, "Log"), /Sixpence is/);
  await press(page, "Clear away the defeated");
  assert.deepEqual(await ticked(page), ["Sixpence"]);
  await confirm(page, "Clear away");

  await table.endScene({ dismissAdversaries: true });
  await press(page, "Rest");
  const party = ["Captain Vesper Coldharbour", "Mother Maud Ilvery", "Tobit Sallowgate", "Wren Ottery"];
  assert.deepEqual((await ticked(page)).slice(1), party);
  await confirm(page, "Cancel");
  await press(page, "Begin turns");
  await confirm(page, "Begin");
  assert.deepEqual((await session()).scene.turnOrder, ["maud", "tobit", "wren", "vesper", "pip"]);
  await press(page, "End scene");
  assert.equal(await dialog(page).getByText("Hide the adversaries").count(), 0);
});

test("a player plays an allied mob, with no control that is always refused", async (t) => {
  const { table, player, last } = await newGame(t, { houseRules: { playersEditSheets: true } });
  await table.createCharacter(common("crew", "The crew", { ally: true, members: 7 }));
  await table.endScene();
  const page = await player("crew");
  const sheet = region(page, "Sheet");
  await sees(sheet, "Its numbers give it 2 shifts");
  await field(page, "Target").selectOption("wren");
  await unfold(page, "Stakes and more");
  await sees(sheet, "A failure harms");
  assert.doesNotMatch(await sheet.textContent(), /Edit|Catch your breath|A success harms/);
  await unfold(page, "Stakes and more");

  await field(page, "Target").selectOption("dunnock");
  await tick(group(page, "More targets"), "Sixpence");
  await sees(sheet, "Against 2, its numbers give it 1 shift.");
  await sees(page, "1 shift in favour");
  await assertAccessible(page);
  await press(page, "Roll");
  await group(page, "Last roll").waitFor();
  assert.equal((await last("actionResolved")).terms.targets.length, 2);

  await table.applyHarm({ characterId: "crew", stress: 5 });
  await sheet.getByRole("img", { name: "Standing: 2 of 7" }).waitFor();
  await table.hide({ characterId: "crew" });
  await sees(page, "You have no character yet");
});

test("a director harms a mob and attacks with it, at the shifts that the server gives", async (t) => {
  const { table, director, sheet, events } = await newGame(t);
  await table.createCharacter(common("rats", "Rats", { members: 13 }));
  await table.endScene();
  for (const targetIds of [
    ["wren"],
    ["wren", "tobit"],
    ["wren", "tobit", "maud"],
    ["wren", "tobit", "maud", "pip", "marl"],
  ]) {
    const action = { characterId: "rats", ability: "Brawling", difficulty: "DIE_D12", targetIds };
    const { shifts } = await table.previewAction({ action });
    assert.equal(mobShiftsLabel(await sheet("rats"), targetIds.length), ["no shift", "1 shift", "2 shifts"][shifts]);
  }
  const page = await director();
  await openSheet(page, "Rats");
  await pressOnSheet(page, "Harm");
  await sees(dialog(page), "13 of 13 standing");
  await fill(dialog(page), { Stress: 7 });
  await confirm(page, "Apply harm");
  await sees(region(page, "Cast"), "6 of 13 standing");
  await pressOnSheet(page, "Attack");
  for (const name of ["Wren Ottery", "Tobit Sallowgate"]) await tick(dialog(page), name);
  await sees(dialog(page), "Against 2, its numbers give it 1 shift.");
  await confirm(page, "Attack");
  assert.equal((await events("defenceOwed")).length, 2);
});

test("gear is read, used and given from the sheet", async (t) => {
  const { table, player, sheet } = await newGame(t);
  await table.updateCharacter("pip", { ally: true });
  const page = await player("tobit");
  await press(page, "Skyrocket × 3");
  await sees(dialog(page), "an optimistic fuse");
  await confirm(page, "Use");
  await press(page, "Skyrocket × 2");
  await pick(dialog(page), "Give");
  const { options } = await table.listOptions("tobit");
  await sees(dialog(page), options.find(({ verb }) => verb === "giveResource").message);
  await assertAccessible(page);

  await table.advanceRound({ nextCharacterId: "tobit" });
  await sees(dialog(page), "Pick who gets it.");
  const receivers = await textsOf(field(page, "To").locator("option"));
  assert.deepEqual(receivers.slice(1), ["Mother Maud Ilvery", "Pip Ottery", "Wren Ottery"]);
  await field(page, "To").selectOption("pip");
  await fill(dialog(page), { "How many": 2 });
  await confirm(page, "Give");
  assert.equal((await sheet("pip")).resources[0].units, 2);
  await press(page, "Skyrocket × 0");
  await sees(dialog(page), "There is none left.");
  await confirm(page, "Cancel");

  await press(region(page, "Turn tracker"), "Wren Ottery");
  await sees(region(page, "Sheet"), "Coil of rope × 1");
  await sees(region(page, "Sheet"), "Forty feet");
  assert.equal(await button(page, "Coil of rope").count(), 0);
});
