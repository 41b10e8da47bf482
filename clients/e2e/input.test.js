// Awkward input: double clicks, markup in names, keyboard-only use, and live changes in the middle of a form.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, PHONE, visitor } from "../testkit/browser.js";
import { until } from "../testkit/server.js";
import { startFixture } from "../testkit/fixture.js";
import { button, confirm, dialog, downloaded, field, fill, group, invite, pick, press } from "../testkit/table.js";
import { region, sees, startSample, unfold } from "../testkit/table.js";

const { binary, browser, newGame } = await startFixture();

async function setUp(t, options) {
  const { director, table, events } = await newGame(t);
  return { page: await director(options), table, rolls: () => events("actionResolved") };
}

const isFocused = (locator) => locator.evaluate((element) => element === document.activeElement);

test("a newcomer rolls with two clicks", async (t) => {
  const page = await visitor(t, browser);
  await startSample(page, binary.url);
  await press(page, "Roll");
  await region(page, "Log")
    .getByRole("img", { name: /on a d10/ })
    .waitFor();
  assert.equal(await region(page, "Log").locator(".roll").count(), 1);
});

test("a double click, a double tap or a held key rolls once, where the rules would allow more", async (t) => {
  const { page, table, rolls } = await setUp(t);
  await table.endScene();
  await sees(page, "Free play");
  const roll = button(page, "Roll");
  const settledAt = async (count) => {
    await until("the roll", async () => (await rolls()).length >= count && (await roll.isEnabled()));
    assert.equal((await rolls()).length, count);
  };

  await roll.dblclick();
  await settledAt(1);
  await page.mouse.down({ clickCount: 2 }); // a second click so slow that the first is already answered
  await page.mouse.up({ clickCount: 2 });
  await settledAt(1);
  await roll.evaluate((element) => (element.click(), element.click()));
  await settledAt(2);
  await page.keyboard.down("Enter");
  await settledAt(3);
  await page.keyboard.down("Enter");
  await settledAt(3);
});

test("a character made in the form has a name, and narration, that stay text", async (t) => {
  const name = "<img src=x onerror=alert(1)>";
  const { page, table } = await setUp(t);
  await press(page, "New character");
  const form = dialog(page);
  await fill(form, {
    Name: name,
    "Skill set": "<b>Mischief</b>",
    "Signature skills, one a line": " Hide \n\nSeek\nRun\n",
  });
  await press(form, "Add specialization");
  await fill(form, { Specialization: "Markup" });
  await press(form, "Add boost");
  await fill(form, { Boost: "Escape", Benefit: "Ampersand" });
  await press(form, "Add resource");
  await fill(form, { Resource: "Brackets", Units: 2 });
  await assertAccessible(page);
  await confirm(page, "Create");

  const made = (await table.getSession()).session.characters.find((character) => character.name === name);
  assert.deepEqual(made.skillSets[0].signatureSkills, ["Hide", "Seek", "Run"]);
  assert.deepEqual(
    [made.boosts[0].benefits[0].name, made.resources],
    ["Ampersand", [{ name: "Brackets", units: 2, description: "" }]],
  );

  const player = await visitor(t, browser);
  await sees(region(page, "Sheet"), name);
  await player.goto(await invite(page, name));
  await table.startScene({ name, turnOrder: [made.id] });
  await table.advanceRound({ to: "ADVANCE_TO_TURN", narration: `<script>alert(2)</script>${"W".repeat(300)}` });
  for (const each of [page, player]) {
    await sees(region(each, "Log"), "<script>alert(2)</script>");
    for (const panel of ["Sheet", "Cast", "Scene", "Turn tracker", "Log"]) await sees(region(each, panel), name);
    assert.equal(await each.locator("main :is(img, script)").count(), 0);
  }
  await player.setViewportSize(PHONE.viewport);
  await press(player, "Log");
  await assertAccessible(player);
});

test("focus, the caret and half-made choices outlast live changes", async (t) => {
  const { page, table } = await setUp(t);
  await pick(page, "Advantage");
  await unfold(page, "Stakes and more");
  await fill(page, { "What do you try?": "Hook rope" });
  for (let i = 0; i < 4; i++) await page.keyboard.press("ArrowLeft");

  await table.holdAction({ characterId: "wren", trigger: "Later" }); // adds a line above the form
  await table.narrate({ text: "Meanwhile…" });
  await sees(page, "Meanwhile…");
  await page.keyboard.type("the ");
  assert.equal(await field(page, "What do you try?").inputValue(), "Hook the rope");
  assert.equal(await page.getByRole("radio", { name: "Advantage", exact: true }).isChecked(), true);
  assert.equal(await page.getByText("A failure harms").isVisible(), true);

  const token = button(region(page, "Turn tracker"), "Sixpence");
  await token.focus();
  await table.updateScene({ turnOrder: ["sixpence", "tobit", "wren"] });
  await button(region(page, "Turn tracker"), "Pip Ottery").waitFor({ state: "detached" });
  assert.equal(await isFocused(token), true);
});

test("it can be played by keyboard alone, on a narrow screen", async (t) => {
  const { page, table, rolls } = await setUp(t, PHONE);
  const tabTo = async (locator) => {
    await until("it to be usable", () => locator.isEnabled());
    for (let presses = 0; !(await isFocused(locator)); presses++) {
      assert.ok(presses < 80, "Tab does not reach it");
      await page.keyboard.press("Tab");
    }
  };
  await assertAccessible(page);
  await tabTo(page.getByRole("radio", { name: "Boathook" }));
  await page.keyboard.press("ArrowRight");
  await tabTo(button(page, "Roll"));
  await page.keyboard.press("Space");
  await group(page, "Last roll").waitFor();
  assert.equal((await rolls())[0].ability, "Ferry Pilot");
  assert.equal(await isFocused(group(page, "Last roll")), true);
  await sees(page.locator("[aria-live]"), "rolls Ferry Pilot");

  await tabTo(button(page, "Declare"));
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
  await dialog(page).waitFor({ state: "detached" });
  await page.keyboard.press("Enter");
  await page.keyboard.type("Hang on");
  await tabTo(button(dialog(page), "Declare"));
  await field(page, "Intention").press("Enter");
  await dialog(page).waitFor({ state: "detached" });
  assert.equal((await table.getCharacter("wren")).character.play.intention, "Hang on");
  assert.equal(await isFocused(button(page, "Declare")), true);
});

test("a list in a dialog keeps what the keyboard picks", async (t) => {
  const { page, table } = await setUp(t);
  await press(page, "Settings");
  await field(page, "Levels of effect").press("ArrowDown");
  await confirm(page, "Save");
  assert.equal((await table.getSession()).session.houseRules.effectRule, "EFFECT_RULE_ROUND_UP");
});

test("a long log opens at its end, and reaches back to its start", async (t) => {
  const { page, table } = await setUp(t);
  for (let i = 0; i < 120; i++) await table.declareIntention({ characterId: "tobit", intention: `Plan ${i}` });
  await page.reload();
  await sees(region(page, "Log"), "Plan 119");
  assert.equal(await page.locator(".entry").count(), 100);
  await press(page, "Show earlier");
  await button(page, "Show earlier").waitFor({ state: "detached" });
  assert.equal(await page.locator(".entry").count(), 121);
});

test("a game can be exported, deleted, and imported again", async (t) => {
  const { page } = await setUp(t);
  await press(page, "Settings");
  const { name, path } = await downloaded(page, () => press(page, "Export"));
  assert.equal(name, "The Bell of Tallow Weir.jsonl");
  await press(page, "Delete…");
  await press(page, "Delete for good");
  await sees(page, "has been deleted");
  await unfold(page, "Or bring your own");
  await field(page, "Open an adventure or an export").setInputFiles(path);
  await sees(page, "Wren Ottery’s turn");
});
