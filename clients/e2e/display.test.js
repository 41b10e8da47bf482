// The page shows the true state of the game and of the connection.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "../testkit/browser.js";
import { blockRequests, startFixture } from "../testkit/fixture.js";
import { editLines } from "../testkit/proxy.js";
import { button, confirm, dialog, field, fill, group, importGame, isGone, openSheet, pick } from "../testkit/table.js";
import { press, pressOnSheet, region, sees, showsInForce, unfold } from "../testkit/table.js";

const { server, newGame } = await startFixture();

test("a sheet says what its boosts cost, and a form says when a resource cannot pay", async (t) => {
  const { director, table } = await newGame(t);
  const page = await director();
  await sees(region(page, "Sheet"), "A cooldown lasts 2 rounds.");
  await table.advanceRound({ nextCharacterId: "tobit" });
  await sees(region(page, "Sheet"), "Skyrocket can pay. A cooldown lasts the scene.");
  await pick(page, "The Grand Finale");
  assert.deepEqual(await field(page, "Cost of Shower of Stars").locator("option").allTextContents(), [
    "2 stress",
    "1 stress and a mild condition",
    "1 grit",
    "1 Skyrocket",
    "1 shift against",
    "Cooldown for the scene",
    "1 turn of runup",
  ]);
  await pressOnSheet(page, "Edit");
  await fill(dialog(page), { Resource: "Squib" });
  await sees(dialog(page), "“Skyrocket” is not among the resources");
  await fill(dialog(page), { Resource: "Ruler’s  rocket" });
  await field(dialog(page), "Resource that pays for it").selectOption("Ruler’s  rocket");
  await fill(dialog(page), { Resource: "ruler's rocket" });
  assert.equal(await page.getByText("is not among the resources").count(), 0, "the server takes them for one name");
});

test("what is waiting does not look finished, and a frozen server is not called connected", async (t) => {
  const { director, table, proxy } = await newGame(t);
  const page = await director();
  await table.endScene();
  await sees(page, "Free play");
  await press(page, "Roll");
  const result = group(page, "Last roll").locator(".verdict");
  await result.waitFor();

  let release = blockRequests(proxy, /^\/v1\//);
  await press(page, "Roll");
  await page.locator("[aria-busy]").and(button(page, "Roll")).waitFor();
  assert.equal(await result.isVisible(), false);
  await sees(page, "Waiting for the server…");
  release();
  await result.waitFor();
  await sees(page, /^Connected$/);

  await pressOnSheet(page, "Edit");
  await fill(dialog(page), { Name: "Wren the Patient" });
  release = blockRequests(proxy, /^\/v1\//);
  await press(dialog(page), "Save");
  await page
    .locator("[aria-busy]")
    .and(button(dialog(page), "Save"))
    .waitFor();
  release();
  await isGone(dialog(page));

  release = blockRequests(proxy, /^\/v1\//);
  await sees(page, "Waiting for the server…"); // with nothing pressed
  release();

  await press(page, "Leave");
  await unfold(page, "Or bring your own");
  release = blockRequests(proxy, /:import/);
  await importGame(page, table);
  await page.locator("label[aria-busy]").waitFor();
  release();
  await sees(page, "Free play");
});

test("a player's page goes to whoever is waited on, and says so when that is out of sight", async (t) => {
  const { player, table } = await newGame(t);
  const page = await player("maud", "tobit");
  const open = (name) => region(page, "Sheet").getByRole("heading", { name }).waitFor();
  await open("Mother Maud");
  await button(page, "Declare").waitFor();
  await page.evaluate(() => scrollTo(0, 400));
  await table.advanceRound({ nextCharacterId: "tobit" });
  await open("Tobit");
  await sees(region(page, "Turn tracker"), "Your turn, Tobit");
  assert.equal(await page.evaluate(() => scrollY), 0);

  await press(region(page, "Turn tracker"), "Mother Maud");
  await sees(region(page, "Turn tracker"), "Tobit Sallowgate’s turn");
  await press(page, "Go to Tobit");
  await open("Tobit");
  await isGone(button(page, "Go to Tobit"));

  await press(page, "Log");
  await table.callForRoll({ characterId: "tobit", difficulty: "DIE_D8" });
  await sees(page, "Tobit Sallowgate is called on to roll.");
  await press(page, "Go to Tobit");
  await press(page, "Declare");
  await table.attack({ targetIds: ["maud"], difficulty: "DIE_D6" });
  await sees(dialog(page), "Mother Maud Ilvery must defend.");
  await assertAccessible(page);
  await press(dialog(page), "Go to Mother Maud");
  await button(page, "Defend").waitFor();
});

test("on a short screen, a prompt leads all the way to the defence", async (t) => {
  const { director, table } = await newGame(t);
  const page = await director({ viewport: { width: 360, height: 560 } });
  await table.attack({ targetIds: ["wren", "maud"], difficulty: "DIE_D8" });
  for (const name of ["Wren Ottery", "Mother Maud Ilvery"]) {
    await press(page, `Go to ${name}`);
    await isGone(button(page, `Go to ${name}`));
    const { y } = await page.getByRole("heading", { name: `${name} is in danger` }).boundingBox();
    assert.ok(y >= 0 && y < 280, `the defence is ${y} pixels down`);
  }
});

test("a director is offered only what can be done, and sees what has happened or must wait", async (t) => {
  const { director, table } = await newGame(t);
  const page = await director({ viewport: { width: 1280, height: 640 } });
  const offered = () => group(page, "This character").getByRole("button").allTextContents();
  await button(page, "Roll").waitFor();
  await page.locator(".play-column").evaluate((column) => column.scrollTo(0, 300));
  await openSheet(page, "Big Dunnock");
  assert.equal(await page.locator(".play-column").evaluate((column) => column.scrollTop), 0);
  assert.deepEqual(await offered(), ["Attack", "Call for a roll", "Give the turn", "Harm", "Hide", "Edit"]);
  await table.applyHarm({ characterId: "dunnock", stress: 1 });
  await button(page, "Bring back").waitFor();
  assert.deepEqual(await offered(), ["Bring back", "Hide", "Edit"]);
  assert.equal(await button(region(page, "Cast"), "Rest").count(), 0, "it is a conflict");

  await openSheet(page, "Sixpence");
  await table.attack({ targetIds: ["wren"], difficulty: "DIE_D6" });
  await sees(page, "The round waits for Wren Ottery’s defence.");
  assert.equal(await page.getByRole("button", { name: /^(Next|Give the turn|End turns)/ }).count(), 0);

  await table.tickCounter({ counterId: "hoist", amount: 4 });
  await sees(page, "Full. What it brings comes at the end of the round.");
  await table.fireEvent({ eventId: "castoff" });
  await sees(page, /^Full\.$/);
  await press(page, "Edit scene");
  await sees(group(page, "world event 3"), "It has happened");
  assert.equal(await group(page, "world event 3").getByRole("textbox").count(), 0);
});

test("a player is offered no difficulty below a target's, or below that of a defence that they help", async (t) => {
  const { player, table, sheet } = await newGame(t);
  const page = await player("wren");
  const dice = (scope) => group(scope, "Difficulty").getByRole("img").allTextContents();
  await field(page, "Target").selectOption("winch");
  await showsInForce(page, "Boathook", "Against The clockwork winch, hauling the bell aboard", "Difficulty d8");
  assert.deepEqual(await dice(page), ["8", "10", "12"]);

  await table.attack({ targetIds: ["tobit"], difficulty: "DIE_D10" });
  await press(page, "Assist Help Tobit Sallowgate defend");
  assert.deepEqual(await dice(dialog(page)), ["10", "12"]);
  await confirm(page, "Roll to help");
  assert.equal((await sheet("tobit")).play.defence.assists[0].helperId, "wren");
});

test("a refused form marks each faulty field in its own words, and keeps what was typed", async (t) => {
  const { director, sheet } = await newGame(t);
  const page = await director();
  const faultOf = (input) =>
    input.evaluate((it) => document.getElementById(it.getAttribute("aria-describedby"))?.textContent);
  const skills = field(group(page, "skill set 2"), "Signature skills, one a line");
  await pressOnSheet(page, "Edit");
  await fill(dialog(page), { Name: "Wren the Bold", Stress: 11 });
  await skills.fill("Sneak");
  await assert.rejects(confirm(page, "Save"), /see what is marked\.$/);
  assert.equal(await faultOf(skills), "A skill set has 3 to 5, or none yet.");
  assert.match(await faultOf(field(dialog(page), "Stress")), /^Must be at most .*maximum stress, 10\.$/);
  await assertAccessible(page);
  await skills.fill("");
  assert.equal(await faultOf(skills), undefined);
  await fill(dialog(page), { Stress: 1 });
  await confirm(page, "Save");
  assert.equal((await sheet("wren")).name, "Wren the Bold");
});

test("nothing goes by its id, and the standard rules are said", async (t) => {
  const { director, table, session } = await newGame(t, { name: "", houseRules: { maxGrit: 5 } });
  await table.createCharacter({ id: "c-17" });
  await table.updateScene({ obstacles: [{ id: "o-17" }], counters: [{ id: "k-17", size: 2 }], worldEvents: [] });
  const page = await director();
  for (const name of ["game", "character", "obstacle", "counter"]) await sees(page, `Unnamed ${name}`);
  for (const panel of ["Scene", "Cast", "Sheet"]) assert.doesNotMatch(await region(page, panel).textContent(), /-17/);

  await press(page, "Settings");
  const stress = field(page, "Maximum stress");
  assert.deepEqual([await stress.inputValue(), await stress.getAttribute("placeholder")], ["", "10"]);
  await sees(page, "Maximum stress is for new characters");
  await fill(page, { "Maximum grit": "" });
  await confirm(page, "Save");
  assert.equal((await session()).houseRules.maxGrit, 0);
});

test("the lobby follows a new name, and tells a copy from its original", async (t) => {
  const { director, table } = await newGame(t, { name: "Old name" });
  const page = await director();
  await press(page, "Settings");
  await press(dialog(page), "Copy…");
  await fill(dialog(page), { "Name of the copy": "Twin" });
  await confirm(page, "Copy and open");
  await page.getByRole("heading", { name: "Twin" }).waitFor();
  await table.updateSession({ name: "Twin" });
  await table.endScene();
  await press(page, "Leave");
  await button(page, "Twin (2)").waitFor();
  assert.equal(await page.getByText("Old name").count(), 0);
  await assertAccessible(page);
  await press(page, "Twin (1)");
  await sees(page, "Free play");
  assert.equal((await server.listSessions()).sessions.filter(({ name }) => name === "Twin").length, 2);
});

test("a failed dice check looks nothing like a passing one", async (t) => {
  const { player, table, proxy } = await newGame(t);
  await table.resolveQuickAction({ characterId: "wren", ability: "Knots", difficulty: "DIE_D6" });
  await table.revealDice();
  const page = await player();
  await sees(region(page, "Sheet"), "You have no character yet");
  assert.doesNotMatch(await region(page, "Sheet").textContent(), /Maud|Tobit|Wren/);
  const forge = (log) => log.replace(/"difficultyRoll": ?(\d)/, (_, face) => `"difficultyRoll":${(face % 6) + 1}`);
  proxy.rule = ({ url }) => (url.includes("/changes") ? editLines(forge) : undefined);
  await press(page, "Log");
  await press(page, "Fair dice");
  await press(page, "Check the rolls");
  await sees(dialog(page).locator(".problem"), "The check failed");
  assert.doesNotMatch(await dialog(page).textContent(), /proved fair/);
});
