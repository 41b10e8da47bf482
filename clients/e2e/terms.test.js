// A roll is made on the terms that were shown, and no control drops a choice or offers what would be refused.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "../testkit/browser.js";
import { blockRequests, startFixture } from "../testkit/fixture.js";
import { until } from "../testkit/server.js";
import { button, confirm, dialog, field, fill, group, isGone, openSheet, pick, press } from "../testkit/table.js";
import { pressOnSheet, region, sees, showsInForce, tick, unfold } from "../testkit/table.js";

const { newGame } = await startFixture();
const NOT_ROLLED = "Play has moved on, so nothing was rolled";
const MISS = { ability: [1], difficulty: 4 };

/** Presses a button, and holds the command that it sends until `overtake` has changed the game. */
async function inFlight(proxy, verb, control, overtake) {
  proxy.requests.length = 0;
  const release = blockRequests(proxy, new RegExp(`:${verb}`));
  await control.click();
  await until("the move to leave", () => proxy.requests.some(({ url }) => url.pathname.endsWith(`:${verb}`)));
  await overtake();
  release();
}

test("a roll or a defence in flight does not land on terms that replaced those shown", async (t) => {
  const { player, table, proxy, events, last } = await newGame(t);
  const page = await player("wren");
  const call = (difficulty) => table.callForRoll({ characterId: "wren", difficulty });
  const attack = (difficulty) => table.attack({ targetIds: ["wren"], difficulty });
  await call("DIE_D4");
  await showsInForce(page, "Boathook", "Difficulty d4");
  await fill(page, { "What do you try?": "Hook the rope" });
  await inFlight(proxy, "resolveAction", button(page, "Roll"), () => call("DIE_D12"));
  await sees(page, NOT_ROLLED);
  await showsInForce(page, "Boathook", "Difficulty d12");

  await attack("DIE_D4");
  await fill(page, { "How do you defend?": "Duck" });
  await pick(page, "Knots");
  const replace = () => table.cancelCall({ characterId: "wren", defence: true }).then(() => attack("DIE_D10"));
  await inFlight(proxy, "defend", button(page, "Defend"), replace);
  await sees(page, NOT_ROLLED);
  await showsInForce(page, "Knots", "Difficulty d10", "Failure costs: stress");
  assert.deepEqual(await events("actionResolved"), []);

  await press(page, "Defend");
  await press(page, "Roll");
  await until("both rolls", async () => (await last("actionResolved"))?.called);
  assert.deepEqual(
    (await events("actionResolved")).map(({ intention, roll }) => [intention, roll.difficultyDie]),
    [
      ["Duck", "DIE_D10"],
      ["Hook the rope", "DIE_D12"],
    ],
  );
});

test("help says what it costs, and follows the roll that it helps", async (t) => {
  const { player, table, proxy, events, last } = await newGame(t);
  const page = await player("tobit");
  const call = (difficulty) => table.callForRoll({ characterId: "wren", difficulty });
  await call("DIE_D10");
  await sees(page.locator(".news"), "Wren Ottery");
  await press(page, "Assist Help with another’s action (costs a turn)");
  await sees(dialog(page), "it costs Tobit Sallowgate’s next turn");
  await inFlight(proxy, "assistAction", button(page, "Roll to help"), () => call("DIE_D4"));
  await sees(dialog(page), NOT_ROLLED);
  assert.deepEqual(await events("actionAssisted"), []);
  await assertAccessible(page, ["light"]);

  await table.resolveAction({ characterId: "wren", ability: "Knots", called: true });
  await sees(button(page, "Roll to help"), "can no longer be helped");
  await table.undo({});
  await until("help to be open again", () => button(page, "Roll to help").isEnabled());
  await assert.rejects(confirm(page, "Roll to help"), /Play has moved on/);
  await confirm(page, "Roll to help");
  assert.equal((await last("actionAssisted")).roll.difficultyDie, "DIE_D4");
});

test("a reroll in flight is not spent on a later roll, but outlasts talk", async (t) => {
  const { player, table, proxy, events } = await newGame(t);
  await table.endScene();
  const page = await player("wren");
  const roll = (ability) => table.resolveAction({ characterId: "wren", ability, difficulty: "DIE_D6", dice: MISS });
  const rerolls = async () => (await events("actionResolved")).filter(({ reroll }) => reroll);
  await roll("Boathook");
  await inFlight(proxy, "rerollAction", button(page, "Reroll"), () => roll("Knots"));
  await sees(page, NOT_ROLLED);
  assert.deepEqual(await rerolls(), []);
  await inFlight(proxy, "rerollAction", button(page, "Reroll"), () => table.narrate({ text: "Rain." }));
  await sees(group(page, "Last roll"), "Reroll · Knots");
});

test("Hold takes the picked boost along, and keeps it until the next turn", async (t) => {
  const { player, table, sheet } = await newGame(t);
  const page = await player("wren");
  await fill(page, { "What do you try?": "Sweep the deck" });
  await pick(page, "Clear the Deck");
  await field(page, "Cost of Wide Sweep").selectOption("COST_RUNUP");
  await press(page, "Hold");
  await fill(dialog(page), { "Wait until": "They board" });
  await sees(button(dialog(page), "Hold"), "A runup leaves no action to hold with");
  await field(dialog(page), "Cost of Wide Sweep").selectOption("COST_GRIT");
  await assertAccessible(page, ["light"]);

  await table.advanceRound({ to: "ADVANCE_TO_ROUND" });
  await sees(button(dialog(page), "Hold"), "It is not Wren Ottery");
  await table.advanceRound({ to: "ADVANCE_TO_TURN" });
  await sees(page.locator(".tracker"), /Round 2 Your turn/);
  await until("Hold to be open again", () => button(dialog(page), "Hold").isEnabled());
  assert.equal(await field(dialog(page), "Cost of Wide Sweep").inputValue(), "COST_GRIT");
  await confirm(page, "Hold");
  const { play, grit } = await sheet("wren");
  assert.deepEqual([play.heldAction.intention, play.waitingBoost.boost, grit], ["Sweep the deck", "Clear the Deck", 0]);
  await press(page, "Leave"); // with no question, since the intention was sent
  await region(page, "Carry on").waitFor();
});

test("Attack takes the intention and the boost along, and offers neither a runup nor a spent action", async (t) => {
  const { director, table, last, sheet } = await newGame(t);
  await table.advanceRound({ nextCharacterId: "vesper" });
  const page = await director();
  await fill(page, { "What do you try?": "The boom swings." });
  await pick(page, "Let Go the Boom");
  await pressOnSheet(page, "Attack");
  const costs = await field(dialog(page), "Cost of Across the Deck").locator("option").allTextContents();
  assert.deepEqual([costs.includes("1 grit"), costs.join().includes("runup")], [true, false]);
  await tick(dialog(page), "Wren");
  await tick(dialog(page), "Tobit");
  await confirm(page, "Attack");
  assert.equal((await last("attacked")).boost, "Let Go the Boom");
  assert.equal((await sheet("wren")).play.defence.narration, "The boom swings.");

  await pressOnSheet(page, "Attack");
  await tick(dialog(page), "Mother Maud");
  await dialog(page).getByRole("checkbox", { name: "Out of turn" }).uncheck();
  await sees(button(dialog(page), "Attack"), "no action to spend");
});

test("a runup shows the odds that it leads to, and a boost that is half picked is not dropped", async (t) => {
  const { player, table } = await newGame(t);
  await table.advanceRound({ nextCharacterId: "tobit" });
  const page = await player("tobit");
  await pick(page, "The Grand Finale");
  await page.getByRole("checkbox", { name: "Shower of Stars" }).uncheck();
  await sees(button(page, "Roll"), "Pick a benefit");
  await tick(page, "Measured Fuse");
  await sees(page.getByRole("figure"), "1 shift in favour");
  const odds = await page.getByRole("figure").textContent();
  await field(page, "Cost of Measured Fuse").selectOption("COST_RUNUP");
  await sees(page, "once the boost is ready");
  await sees(page, "to succeed");
  assert.equal(await page.getByRole("figure").textContent(), odds);

  await table.updateCharacter("tobit", { stress: 9 });
  await tick(page, "Shower of Stars");
  await field(page, "Cost of Shower of Stars").selectOption("COST_RUNUP");
  await sees(page, "to succeed");
  assert.equal(await page.getByRole("figure").textContent(), odds);
  await press(page, "Begin the runup");
  await sees(page, "Tobit Sallowgate is in a runup");
});

test("a player who waits for the director's call can boost, hold and run up", async (t) => {
  const { player, table, sheet } = await newGame(t, { houseRules: { directorSetsTerms: true } });
  const page = await player("wren", "tobit");
  await sees(page, "At this table the director sets the terms");
  await pick(page, "River-Born");
  await sees(button(page, "Invoke the boost,"), "Tick that the boost applies");
  await tick(page, "It applies:");
  await assertAccessible(page, ["light"]);
  await press(page, "Hold");
  await fill(dialog(page), { "Wait until": "They board" });
  await confirm(page, "Hold");
  assert.equal((await sheet("wren")).play.waitingBoost.boost, "River-Born");

  await table.advanceRound({ nextCharacterId: "tobit" });
  await pick(page, "The Grand Finale");
  await field(page, "Cost of Shower of Stars").selectOption("COST_RUNUP");
  await press(page, "Begin the runup");
  await sees(page, "The Grand Finale is ready in 1 turn");
});

test("a player is not offered harm to a friend, nor held to a call that cannot be answered", async (t) => {
  const { player, table, last } = await newGame(t);
  const page = await player("wren");
  await unfold(page, "Stakes and more");
  await field(page, "Target").selectOption("dunnock");
  await tick(page, "A success harms");
  await field(page, "Target").selectOption("tobit");
  await showsInForce(page, "Boathook", "Against Tobit Sallowgate", "Difficulty d6");
  assert.equal(await page.getByText("A success harms").count(), 0);

  await table.callForRoll({ characterId: "wren", targetIds: ["winch"] });
  await table.overcome({ obstacleId: "winch" });
  await sees(group(page, "The call"), "cannot be answered");
  await press(page, "Roll");
  await group(page, "Last roll").waitFor();
  assert.equal((await last("actionResolved")).called, false);
});

test("a second attack leaves the first's Reroll and Soak in view", async (t) => {
  const { director, table, sheet } = await newGame(t);
  await table.updateCharacter("tobit", { grit: 2, conditions: [{ name: "Tired", severity: 1 }] });
  const page = await director();
  await openSheet(page, "Tobit");
  const attack = () => table.attack({ targetIds: ["tobit"], difficulty: "DIE_D6", condition: "Cut" });
  await attack();
  await table.defend({ characterId: "tobit", ability: "Fireworks", dice: MISS });
  await attack();
  await button(group(page, "Earlier roll"), "Reroll").waitFor();
  await press(page, "Soak");
  await isGone(button(page, "Soak"));
  const { stress, conditions, play } = await sheet("tobit");
  assert.deepEqual([stress, conditions.map(({ name }) => name), Boolean(play.defence)], [0, ["Tired"], true]);
  await button(region(page, "Sheet"), "Defend").waitFor();
});
