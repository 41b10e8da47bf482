// Forms that stay open while play goes on, and what they refuse.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "../testkit/browser.js";
import { startFixture } from "../testkit/fixture.js";
import { until } from "../testkit/server.js";
import { button, confirm, dialog, field, fill, group, isGone, openSheet, press } from "../testkit/table.js";
import { pressOnSheet, region, sees, unfold } from "../testkit/table.js";

const { newGame } = await startFixture();

const valuesOf = (locator) => locator.evaluateAll((fields) => fields.map(({ value }) => value));

test("lists merge by item, and the caret stays in the row that is being typed", async (t) => {
  const { director, table, sheet } = await newGame(t);
  await table.updateCharacter("wren", { backstoryHooks: ["Owes Maud", "Fears eels"] });
  const page = await director();
  await pressOnSheet(page, "Edit");
  await press(dialog(page), "Add condition");
  await fill(dialog(page), { Condition: "Tied" });
  for (const key of ["ArrowLeft", "ArrowLeft"]) await page.keyboard.press(key);
  await table.applyHarm({ characterId: "wren", stress: 1, condition: { name: "Burned", severity: 2 } });
  await group(page, "condition 2").waitFor();
  await page.keyboard.type("r");

  const hooks = field(page, "Backstory hooks, one a line");
  await hooks.fill("Owes Maud\nLost a bot\nFears eels");
  await hooks.evaluate((area) => area.setSelectionRange(19, 19));
  await table.updateCharacter("wren", { backstoryHooks: ["Scarred", "Owes Maud", "Fears eels", "Hums"] });
  await until("the merge", async () => (await hooks.inputValue()).includes("Hums"));
  await page.keyboard.type("a");
  await confirm(page, "Save");
  const { conditions, backstoryHooks, stress } = await sheet("wren");
  assert.deepEqual(conditions, [
    { name: "Tired", severity: 1 },
    { name: "Burned", severity: 2 },
  ]);
  assert.deepEqual([backstoryHooks, stress], [["Scarred", "Owes Maud", "Lost a boat", "Fears eels", "Hums"], 1]);
});

test("a row keeps the focus when it is moved, and a prepared sheet merges while its own form is open", async (t) => {
  const { director, table } = await newGame(t, { prepared: [] });
  const [rope, oil] = [{ name: "Rope" }, { name: "Oil" }];
  const cast = (resources) => [
    { id: "odo", name: "Odo", resources },
    { id: "pia", name: "Pia" },
  ];
  await table.createPrepared({ id: "pair", name: "Pair", characters: cast([rope, oil]) });
  const page = await director();
  await press(page, "Prepare");
  await press(page, "Edit: Pair");
  await press(dialog(page), "Edit Odo");
  await fill(group(page, "resource 2"), { Resource: "Lap oil" });
  for (const key of ["Home", "ArrowRight", "ArrowRight"]) await page.keyboard.press(key);
  await table.updatePrepared("pair", { characters: cast([{ ...oil, units: 5 }, rope]) });
  await until("the move", async () => (await valuesOf(field(dialog(page), "Resource")))[0] === "Lap oil");
  await page.keyboard.type("m");
  await confirm(page, "Done");
  await confirm(page, "Save");
  const [{ resources }] = (await table.getPrepared("pair")).prepared.characters;
  assert.deepEqual(
    resources.map(({ name, units }) => `${name} ${units}`),
    ["Lamp oil 5", "Rope 0"],
  );
});

test("a clash on one value shows both, and keeps the one that is picked", async (t) => {
  const { director, table, sheet } = await newGame(t);
  const conditions = (...severities) => severities.map((severity, i) => ({ name: ["Poisoned", "Wet"][i], severity }));
  await table.updateCharacter("wren", { conditions: conditions(1, 1) });
  const page = await director();
  await pressOnSheet(page, "Edit");
  await fill(group(page, "condition 1"), { Severity: 2 });
  await fill(group(page, "condition 2"), { Severity: 2 });
  await fill(dialog(page), { Name: "Wren the Bold", Stress: 4 });
  await table.updateCharacter("wren", { stress: 2, conditions: conditions(3) });

  const severity = group(page, "Contested: severity of “Poisoned”");
  await sees(button(severity, "Keep play’s"), "3");
  await sees(button(severity, "Keep mine"), "2");
  await sees(group(page, "Contested: “Wet”"), "Play has removed “Wet”");
  await assertAccessible(page);
  for (let tries = 0; tries < 2; tries++) await assert.rejects(confirm(page, "Save"), /Choose which to keep/);
  await press(severity, "Keep play’s");
  await press(group(page, "Contested: “Wet”"), "Keep mine");
  await press(group(page, "Contested: stress"), "Keep mine");
  assert.equal(await dialog(page).getByRole("alert").textContent(), "");
  await confirm(page, "Save");
  const after = await sheet("wren");
  assert.deepEqual([after.name, after.stress, after.conditions], ["Wren the Bold", 4, conditions(3, 2)]);
});

test("a scene's form outlasts an undone renaming, and follows undone starts", async (t) => {
  const { director, table, session } = await newGame(t);
  await table.startScene({ name: "Cellar" });
  await table.updateScene({ name: "Crypt" });
  const page = await director();
  const isNamed = (name) => until(name, async () => (await field(dialog(page), "Name").inputValue()) === name);
  await press(page, "Edit scene");
  await fill(dialog(page), { Description: "Damp" });
  await table.undo();
  await isNamed("Cellar");
  await table.startScene({ name: "Cellar" });
  await sees(dialog(page), "This scene has ended");
  await table.undo();
  await confirm(page, "Save");
  assert.equal((await session()).scene.description, "Damp");

  await press(page, "Edit scene");
  await table.undo();
  await table.undo();
  await sees(dialog(page), "This scene has ended");
});

test("a spent counter can be removed, and one that an event waits for is explained by name", async (t) => {
  const { director, table, session } = await newGame(t);
  await table.startScene({
    counters: [
      { id: "c1", name: "Fuse", size: 1 },
      { id: "c2", name: "Tide", size: 4 },
    ],
    worldEvents: [
      { id: "e1", text: "It blows", counterId: "c1" },
      { id: "e2", text: "It floods", counterId: "c2" },
    ],
  });
  await table.fireEvent({ eventId: "e1" });
  const page = await director();
  await press(page, "Edit scene");
  await press(dialog(page), "Remove counter 3");
  await sees(dialog(page), "“It floods” waits for the counter “Tide”");
  await press(dialog(page), "Remove counter 2");
  await press(dialog(page), "Save");
  assert.equal((await session()).scene.counters.length, 3);

  await field(dialog(page), "When").selectOption("Only by hand");
  await confirm(page, "Save");
  assert.deepEqual(
    (await session()).scene.counters.filter(({ lasting }) => !lasting),
    [],
  );
});

test("a refusal names what is gone, and harm keeps its severity", async (t) => {
  const { director, table, last } = await newGame(t);
  await table.createCharacter({ id: "x7q", name: "Odo" });
  const page = await director();
  await openSheet(page, "Odo");
  await pressOnSheet(page, "Harm");
  await fill(dialog(page), { Condition: " ", Severity: 3 });
  await sees(button(dialog(page), "Apply harm"), "Name the condition, or clear its severity.");
  await fill(dialog(page), { Condition: "Burned" });
  await table.deleteCharacter("x7q");
  await isGone(button(region(page, "Cast"), "Odo"));
  await assert.rejects(confirm(page, "Apply harm"), /no character "Odo"/);
  await table.undo();
  await confirm(page, "Apply harm");
  assert.match(JSON.stringify(await last("harmed")), /"severity":3/);
});

test("a required field takes nothing that cannot be seen", async (t) => {
  const page = await (await newGame(t)).director();
  const refuses = async (scope, label, submit) => {
    for (const blank of [" ", "\u200b\u3000"]) {
      await fill(scope, { [label]: blank });
      await press(scope, submit);
      assert.deepEqual(await valuesOf(scope.locator("input:invalid:focus")), [""], label);
    }
  };
  await pressOnSheet(page, "Edit");
  await refuses(dialog(page), "Name", "Save");
  await press(dialog(page), "Cancel");
  await confirm(page, "Discard");
  await press(page, "Settings");
  await refuses(dialog(page), "Name of the game", "Save");
  await press(dialog(page), "Cancel");
  await confirm(page, "Discard");
  await press(page, "Leave");
  await unfold(page, "Or bring your own");
  await refuses(page, "Name of the game", "Start an empty table");
});
