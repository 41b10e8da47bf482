// The director's preparation: scenes, the bestiary, notes and lasting clocks.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, PHONE } from "../testkit/browser.js";
import { startFixture } from "../testkit/fixture.js";
import { button, confirm, dialog, field, fill, group, isGone, openSheet } from "../testkit/table.js";
import { press, pressOnSheet, region, sees, tick, unfold } from "../testkit/table.js";

const { newGame } = await startFixture();

const light = ["light"];
const inPlay = ({ scene, characters }) => ({ scene, characters });
const titled = ({ prepared }, title) => prepared.find(({ name }) => name === title);

test("a scene is prepared with its own cast while play stands still, and then starts as it was written", async (t) => {
  const { director, session } = await newGame(t);
  const page = await director();
  const before = inPlay(await session());
  await press(page, "Prepare");
  await assertAccessible(page);
  await press(page, "Prepare a scene");
  const form = dialog(page);
  await fill(form, { Name: "The mill", "Private notes": "The wheel\nis loose." });
  await press(form, "Add character");
  await fill(form, { Name: "Miller", "Skill set": "Grind", "Signature skills, one a line": "Only one" });
  await tick(form, "A mob:");
  await tick(form, "An ally:");
  await assert.rejects(confirm(page, "Done"), /see what is marked/);
  await fill(form, { "Signature skills, one a line": "", Members: 3 });
  await assertAccessible(page, light);
  await confirm(page, "Done");
  for (let copies = 0; copies < 2; copies++) await press(form, "Add a copy");
  for (const name of ["Miller", "Big Dunnock"]) await tick(form, name);
  await press(form, "Add world event");
  await fill(form, { "What happens": "Eels!" });
  await field(form, "When").selectOption("counterId");
  await unfold(form, "What it brings in");
  await tick(group(form, "Characters"), "Weir eels 2");
  await assertAccessible(page, light);
  await confirm(page, "Save");
  assert.deepEqual(inPlay(await session()), before);

  await press(page, "Start: The mill");
  await sees(form, "This ends the scene that is running. Its obstacles, ordinary counters, world events and notes go.");
  await sees(form, "Lasting counters carry on: The flood comes down the valley.");
  await confirm(page, "Start scene");
  await sees(region(page, "Scene"), "is loose.");
  const { scene, characters } = await session();
  const sheet = (id) => characters.find((character) => character.id === id);
  const names = (ids) => ids.map((id) => sheet(id).name);
  assert.deepEqual(names(scene.turnOrder.slice(3)), ["Miller", "Big Dunnock"]);
  const [event] = scene.worldEvents;
  assert.deepEqual([event.counterId, names(event.characterIds)], ["flood", ["Weir eels 2"]]);
  const miller = sheet(scene.turnOrder[3]);
  assert.deepEqual([miller.ally, miller.members], [true, 3]);
  assert.deepEqual([sheet("vesper").hidden, sheet("dunnock").hidden], [true, false], "only those in it stay in view");
});

test("on a phone, four hidden copies and the next scene are two taps each, and neither is one", async (t) => {
  const { director, table, session } = await newGame(t);
  const page = await director(PHONE);
  await press(page, "Scene");
  for (const name of ["Start a prepared scene", "Bring in"]) {
    const { y, height } = await group(page, name).boundingBox();
    assert.ok(y + height < PHONE.viewport.height - 100, `${name} needs no scrolling`);
  }
  await press(group(page, "Bring in"), "Weir eels");
  await assertAccessible(page, light);
  await press(dialog(page), "Bring in 4 hidden");
  await isGone(dialog(page));
  const eels = (await session()).characters.filter(({ name }) => name.startsWith("Weir eels"));
  assert.deepEqual(
    eels.map(({ hidden }) => hidden),
    [true, true, true, true],
  );

  const next = group(page, "Start a prepared scene").getByRole("button").first();
  await next.dblclick();
  await sees(dialog(page), "Start Second scene");
  await assertAccessible(page, light);
  await table.startScene({ name: "Meanwhile" });
  await sees(button(dialog(page), "Start scene"), "The scene has just changed.");
  await confirm(page, "Cancel");
  await next.click();
  await confirm(page, "Start scene");
  assert.match((await session()).scene.name, /^Eel Street/);
  assert.equal(await next.textContent(), "Third scene: the tower");
  await press(page, "Prepare");
  await assertAccessible(page, light);
  await page.evaluate(() => history.back());
  await region(page, "Sheet").waitFor();
});

test("a long bestiary is shown in part, and any entry of it can be found", async (t) => {
  const entry = (number) => ({
    name: `Goblin ${number}`,
    characters: [{ name: `Ol’ Grub ${number}`, kind: "complex" }],
  });
  const prepared = Array.from({ length: 200 }, (_, index) => entry(index + 1));
  const director = await (await newGame(t, { prepared })).director();
  const titles = () => region(director, "Bestiary").locator("li b").allTextContents();
  const names = prepared.map(({ name }) => name);
  await press(director, "197 more…");
  assert.deepEqual(await titles(), names.slice(0, 20));
  await fill(director, { Find: " OL' GRUB  157" });
  assert.deepEqual(await titles(), ["Goblin 157"]);
  await fill(director, { Find: "" });
  await press(director, "Show all 200");
  assert.deepEqual(await titles(), names);
});

test("an entry is edited, duplicated and deleted, though it names a character who has gone", async (t) => {
  const { director, table, session } = await newGame(t);
  const cast = [{ id: "rat", name: "Rat", kind: "complex" }];
  const scene = { name: "Cellar", turnOrder: ["rat", "pip"], worldEvents: [{ text: "Boo", characterIds: ["pip"] }] };
  await table.createPrepared({ name: "Cellar", scene, characters: cast });
  await table.deleteCharacter("pip");
  const page = await director();
  await press(page, "Prepare");
  await press(page, "Edit: Cellar");
  await confirm(page, "Cancel");
  await press(page, "Edit: Cellar");
  await fill(dialog(page), { Name: "Vault" });
  await confirm(page, "Save");

  await press(page, "More: Vault");
  await press(dialog(page), "Duplicate");
  await fill(dialog(page), { Name: "Crypt" });
  await confirm(page, "Save");
  await press(page, "More: Vault");
  await assertAccessible(page, light);
  await press(dialog(page), "Delete…");
  await confirm(page, "Delete");
  const after = await session();
  const crypt = titled(after, "Crypt");
  assert.equal(titled(after, "Vault"), undefined);
  assert.deepEqual([crypt.scene.turnOrder, crypt.characters[0].name], [[crypt.characters[0].id], "Rat"]);
});

test("the keyboard reaches the file input, and keeps its place through a form within a form", async (t) => {
  const page = await (await newGame(t)).director();
  const tabTo = async (locator) => {
    for (let presses = 0; !(await locator.evaluate((element) => element === document.activeElement)); presses++) {
      assert.ok(presses < 40, "Tab does not reach it");
      await page.keyboard.press("Tab");
    }
  };
  const enter = (locator) => tabTo(locator).then(() => page.keyboard.press("Enter"));
  await button(page, "Prepare").press("Enter");
  await Promise.all([page.waitForEvent("filechooser"), enter(field(page, "Bring in a file"))]);
  await enter(button(page, "More: Third scene:"));
  await enter(button(dialog(page), "Duplicate"));
  await enter(button(dialog(page), "Edit Alderman"));
  await page.keyboard.press("Escape");
  await button(page, "Edit Alderman").and(page.locator(":focus")).waitFor();
  await field(dialog(page), "Name").press("Enter");
  await sees(region(page, "Scenes"), "Third scene: the tower (copy)");
});

test("the bestiary takes a new creature, and a live one as it was before the fight", async (t) => {
  const { director, table, session } = await newGame(t);
  await table.updateCharacter("vesper", { stress: 3, metadata: { "owlbear.tokens": "token", portrait: "v.png" } });
  const page = await director();
  await openSheet(page, "Captain Vesper");
  await press(page, "Save to the bestiary");
  await confirm(page, "Save");
  const [saved] = titled(await session(), "Captain Vesper Coldharbour").characters;
  assert.deepEqual([saved.stress, saved.metadata], [0, { portrait: "v.png" }]);

  await press(page, "Prepare");
  await press(page, "Add to the bestiary");
  await fill(dialog(page), { Name: "Guard", "Skill set": "Watch" });
  await press(dialog(page), "Add resource");
  await fill(dialog(page), { Resource: "Whistle", "What it is": "Tin." });
  await confirm(page, "Save");
  await press(page, "Bring in: Guard");
  await unfold(dialog(page), "Another number");
  await fill(dialog(page), { "How many": 8 });
  await press(dialog(page), "Bring in 8 in view");
  await sees(region(page, "Cast"), "Guard 8");
  const guard = (await session()).characters.find(({ name }) => name === "Guard");
  assert.equal(guard.resources[0].description, "Tin.");
});

test("notes keep their lines, and never reach a player's page, though descriptions do", async (t) => {
  const { director, player } = await newGame(t);
  const [page, phone] = await Promise.all([director(), player("wren")]);
  await pressOnSheet(page, "Edit");
  await fill(dialog(page), { "Private notes": "Secret one\n  Secret two" });
  await confirm(page, "Save");
  assert.equal(await region(page, "Sheet").locator(".notes p").innerText(), "Secret one\n  Secret two");
  await press(page, "Prepare");
  await press(page, "Edit the notes");
  await fill(dialog(page), { "Private notes": "Secret plot" });
  await confirm(page, "Save");
  await press(page, "Back to the table");
  await unfold(page, "Private notes on the game");
  await sees(page, "Secret plot");
  await press(page, "Edit scene");
  const gap = group(dialog(page), "obstacle 2");
  await unfold(gap, "Description and notes");
  await fill(gap, { "How it looks": "Cold and quick.", "Private notes on it": "Secret eels" });
  await confirm(page, "Save");
  await sees(region(page, "Scene"), "Secret eels");

  await press(phone, "Scene");
  await sees(phone, "Cold and quick.");
  assert.doesNotMatch(await phone.content(), /Secret|Private|Prepare|Eel Street\./);
});

test("a lasting clock shows its number, outlasts a scene, and can be removed while an event waits for it", async (t) => {
  const { director, table, session } = await newGame(t);
  const page = await director();
  await press(page, "Prepare");
  await press(page, "Add a clock");
  await fill(dialog(page), { Counter: "Winter", Size: 100, Filled: 37 });
  await assertAccessible(page, light);
  await confirm(page, "Create");
  await press(page, "Edit The flood");
  await press(dialog(page), "Remove this clock…");
  await confirm(page, "Remove");
  await table.endScene();
  await press(page, "Back to the table");
  await sees(region(page, "Scene"), "No scene is set.");
  await sees(region(page, "Scene"), "37/100");
  await sees(region(page, "Scene"), "Lasting");

  await press(page, "New scene");
  await press(dialog(page), "Add counter");
  await fill(dialog(page), { Counter: "Debt" });
  await tick(dialog(page), "Lasting:");
  await confirm(page, "Start scene"); // nothing is lost, so it does not ask
  const { counters } = (await session()).scene;
  assert.deepEqual(
    counters.map(({ name, hidden, lasting }) => [name, hidden, lasting]),
    [
      ["Winter", true, true],
      ["Debt", false, true],
    ],
  );
});

test("turns begin as a conflict and end it, unless the director says otherwise", async (t) => {
  const { director, table, session } = await newGame(t);
  await table.endScene();
  const page = await director();
  const inConflict = async () => (await session()).scene.conflict;
  const toggle = () => dialog(page).getByRole("checkbox", { name: "a conflict" }).click();
  for (const [label, toggled, expected] of [
    ["Begin", false, true],
    ["End turns", true, true],
    ["Begin", true, false],
    ["End turns", false, false],
    ["Begin", false, true],
    ["End turns", false, false],
  ]) {
    await press(page, label);
    if (toggled) await toggle();
    await confirm(page, label);
    assert.equal(await inConflict(), expected);
    if (expected) await sees(region(page, "Scene"), "A conflict is under way.");
  }
});
