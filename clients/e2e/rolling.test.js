// What is on the screen is what gets rolled.
import assert from "node:assert/strict";
import { test } from "node:test";
import { answer } from "../testkit/proxy.js";
import { until } from "../testkit/server.js";
import { blockRequests, startFixture } from "../testkit/fixture.js";
import { button, confirm, dialog, field, fill, group, isGone, openSheet, pick, press } from "../testkit/table.js";
import { pressOnSheet, region, sees, showsInForce, tick, unfold } from "../testkit/table.js";

const { newGame } = await startFixture();

test("a choice shows beside Roll, and ends with its roll, turn or scene", async (t) => {
  const { director, table, last } = await newGame(t);
  const page = await director();
  const untouched = () => showsInForce(page, "Boathook", "Difficulty d6");

  await pick(page, "Untrained");
  await showsInForce(page, "Untrained, d4", "Difficulty d6");
  await press(page, "Roll");
  await group(page, "Last roll").waitFor();
  assert.equal((await last("actionResolved")).roll.abilityDie, "DIE_D4");

  await press(page, "Act out of turn");
  await unfold(page, "Stakes and more");
  await tick(page, "A failure harms");
  await unfold(page, "Stakes and more");
  await showsInForce(page, "Boathook", "Difficulty d6", "Failure costs: stress", "Out of turn");
  await table.advanceRound({ to: "ADVANCE_TO_ROUND" });
  await table.advanceRound({ to: "ADVANCE_TO_TURN" });
  await sees(region(page, "Log"), "Round 2: Actions");
  await untouched();
  await press(page, "Roll");
  await group(page, "Last roll").waitFor();
  const { roll, terms } = await last("actionResolved");
  assert.deepEqual([roll.abilityDie, terms.stakes, terms.outOfTurn], ["DIE_D10", undefined, false]);

  await table.startScene({ obstacles: [{ id: "door", name: "Door", difficulty: "DIE_D12" }] });
  await sees(page, "Free play");
  await field(page, "Target").selectOption("door");
  await showsInForce(page, "Boathook", "Against Door", "Difficulty d12");
  await table.overcome({ obstacleId: "door" });
  await untouched();
  await field(page, "Target").selectOption("vesper");
  await table.startScene({});
  await untouched();
  await sees(page, "to succeed");
});

test("stakes that were set for a roll end when the character rests instead", async (t) => {
  const { director, table, last, sheet } = await newGame(t);
  const page = await director();
  await unfold(page, "Stakes and more");
  await tick(page, "A failure harms");
  await tick(page, "Out of turn");
  await press(page, "Catch your breath");
  await confirm(page, "Rest");
  await sees(page, "Wren Ottery has acted in this turn.");
  await table.advanceRound({ to: "ADVANCE_TO_ROUND" });
  await table.advanceRound({ to: "ADVANCE_TO_TURN" });
  await press(page, "Roll");
  await group(page, "Last roll").waitFor();
  assert.deepEqual(
    [(await last("actionResolved")).terms.stakes, (await sheet("wren")).play.actionUsed],
    [undefined, true],
  );
});

test("a call replaces the director's own terms, offers no way round it, and shows the target's rating", async (t) => {
  const { director, table, last, sheet } = await newGame(t);
  const page = await director();
  await pick(page, "Advantage");
  await table.callForRoll({ characterId: "wren", targetIds: ["winch"] });
  await sees(group(page, "In force"), "Difficulty d8");
  await sees(group(page, "The call"), "Difficulty d8");
  assert.equal(await page.getByText("other terms").or(group(page, "Difficulty")).count(), 0);
  await table.callForRoll({ characterId: "wren", difficulty: "DIE_D12" });
  await showsInForce(page, "Boathook", "Difficulty d12");
  await press(page, "Roll");
  await group(page, "Last roll").waitFor();
  assert.equal((await last("actionResolved")).roll.difficultyDie, "DIE_D12");
  assert.equal((await sheet("wren")).play.calledRoll, undefined);
});

test("a call made in another's turn waits for its own, and one on a spent action is out of turn", async (t) => {
  const { director, last } = await newGame(t);
  const page = await director();
  await openSheet(page, "Tobit");
  await pressOnSheet(page, "Call for a roll");
  await pick(dialog(page), "d12");
  await confirm(page, "Call for the roll");
  await pressOnSheet(page, "Give the turn");
  await sees(page, "The director calls for a roll");
  await press(page, "Roll");
  await group(page, "Last roll").waitFor();
  const { called, roll } = await last("actionResolved");
  assert.deepEqual([called, roll.difficultyDie], [true, "DIE_D12"]);

  await pressOnSheet(page, "Call for a roll");
  await confirm(page, "Call for the roll");
  await showsInForce(page, "Fireworks", "Difficulty d6", "Out of turn");
});

test("a boost is paid for only together with the roll that uses it", async (t) => {
  const { director, last, sheet, session } = await newGame(t);
  const page = await director();
  await pick(page, "Clear the Deck");
  await showsInForce(page, "Boathook", "Difficulty d6", "Wide Sweep: 2 stress");
  await unfold(page, "Stakes and more");
  await tick(page, "Out of turn");
  await showsInForce(page, "Boathook", "Difficulty d6", "Out of turn");
  await isGone(button(page, "Boost and roll"));
  await page.getByRole("checkbox", { name: "Out of turn" }).uncheck();

  const { revision } = await session();
  await tick(page, "Enter dice");
  await fill(page, { "Ability face": 9 });
  await press(page, "Boost and roll");
  await page.locator("[aria-invalid]").and(field(page, "Difficulty face")).waitFor();
  assert.equal((await sheet("wren")).stress, 0);
  await fill(page, { "Difficulty face": 6 });
  await press(page, "Boost and roll");
  await group(page, "Last roll").waitFor();
  assert.equal((await last("actionResolved")).boost, "Clear the Deck");
  assert.deepEqual([(await sheet("wren")).stress, (await session()).revision], [2, revision + 1]);
});

test("a boost that was picked but can no longer be had does not close a held action", async (t) => {
  const { player, table, last } = await newGame(t);
  const page = await player("wren");
  await pick(page, "River-Born");
  await table.holdAction({ characterId: "wren", trigger: "The bell swings" });
  await showsInForce(page, "Boathook", "Difficulty d6", "Held action");
  await press(page, "Roll");
  await group(page, "Last roll").waitFor();
  assert.equal((await last("actionResolved")).held, true);
});

test("Reroll stands under the roll that it makes again, which the log then strikes out", async (t) => {
  const { player, table } = await newGame(t);
  const page = await player("wren");
  await sees(page, "with a reroll");
  await pick(page, "Clear the Deck");
  await field(page, "Cost of Wide Sweep").selectOption({ label: "1 grit" });
  await sees(page, "to succeed");
  assert.equal(await page.getByText("with a reroll").count(), 0, "her one grit goes on the boost");

  const dice = { ability: [1], difficulty: 3 };
  await table.resolveAction({
    characterId: "wren",
    ability: "Boathook",
    difficulty: "DIE_D6",
    stakes: { onFailure: {} },
    dice,
  });
  await table.resolveQuickAction({ characterId: "wren", ability: "Knots", difficulty: "DIE_D6" });
  await sees(group(page, "Last roll"), "Quick action · Knots");
  assert.equal(await button(group(page, "Last roll"), "Reroll").count(), 0);
  await press(group(page, "Earlier action"), "Reroll");
  await sees(group(page, "Last roll"), "Reroll · Boathook");
  await press(page, "Log");
  await sees(page.locator(".entry", { hasText: "Rerolled" }).locator("del"), "takes 1 stress");
});

test("on a slow network no odds pass for those of a newer choice, and a failed preview leaves Roll open", async (t) => {
  const { player, table, proxy } = await newGame(t);
  const page = await player("wren");
  await field(page, "Target").selectOption("dunnock");
  await sees(page, "75% to succeed");
  let release = blockRequests(proxy, /:previewAction/);
  await table.updateCharacter("dunnock", { difficulty: "DIE_D10" });
  await sees(page, "Working out the odds");
  release();
  await sees(page, "55% to succeed");

  release = blockRequests(proxy, /:previewAction/);
  await pick(page, "d12");
  await sees(page, "Working out the odds");
  assert.doesNotMatch(await page.getByRole("figure").textContent(), /%/);
  release();
  await sees(page, "46% to succeed");

  proxy.rule = ({ url }) => (url.includes(":previewAction") ? answer(501, "Not today") : undefined);
  await pick(page, "Target’s");
  await sees(page, "The odds did not arrive");
  assert.equal(await button(page, "Roll").isEnabled(), true);
  proxy.rule = () => undefined;
  await sees(page, "55% to succeed");
});

test("a move that is overtaken by the end of its turn is not made in the next", async (t) => {
  const { player, table, proxy, events } = await newGame(t);
  const page = await player("wren");
  const release = blockRequests(proxy, /:resolveAction/);
  await press(page, "Roll");
  await until("the roll to leave", () => proxy.requests.some(({ url }) => url.pathname.endsWith(":resolveAction")));
  await table.advanceRound({ to: "ADVANCE_TO_ROUND" });
  await table.advanceRound({ to: "ADVANCE_TO_TURN" });
  release();
  await page.locator(".toast p").waitFor();
  assert.deepEqual(await events("actionResolved"), []);
});
