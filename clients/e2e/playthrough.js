// A director on a desktop and a player on a phone, both guests, play a whole game. Each step builds on the one before.
import assert from "node:assert/strict";
import { assertAccessible } from "../testkit/browser.js";
import { until } from "../testkit/server.js";
import { stepsOf } from "../testkit/steps.js";
import { inspect } from "../testkit/fixture.js";
import { button, confirm, dialog, field, fill, group, invite, isGone, openSheet } from "../testkit/table.js";
import { pick, press, pressOnSheet, region, sees, showsInForce, tick, unfold } from "../testkit/table.js";

export async function playThrough(t, { binary, server, url, director, player, schemes }) {
  await director.goto(url);
  await press(director, "Start the sample adventure");
  await sees(director, /^Connected$/);
  const table = server.session((await server.listSessions()).sessions[0].id);
  const { events, last, sheet, session } = inspect(table);
  const accessible = (page) => schemes && assertAccessible(page, schemes);
  const advance = async (label, expected) => {
    await press(director, label);
    await sees(region(director, "Turn tracker").getByRole("heading"), expected);
  };
  const step = stepsOf(t);

  await step("the player claims a link, which leaves the address bar, and sees no secrets", async () => {
    await player.goto(await invite(director, "Wren Ottery"));
    await sees(player, "Your turn, Wren Ottery");
    assert.equal(player.url(), url);
    await sees(director, "Marl the Diver");
    assert.doesNotMatch(await player.locator("body").textContent(), /Marl|sluice|flood comes|floating lanterns|Undo/);
  });

  await step("the director sets the house rules", async () => {
    await press(director, "Settings");
    for (const rule of ["enter dice", "end their own turns", "make and edit"])
      await tick(dialog(director), `Players may ${rule}`);
    await accessible(director);
    await confirm(director, "Save");
    assert.equal((await session()).houseRules.playersEnterDice, true);
  });

  await step("the chart follows each of the player's choices", async () => {
    const chartShows = (...shares) =>
      until(
        `the chart to show ${shares}`,
        async () => String(await player.locator(".share").allTextContents()) === String(shares),
      );
    await chartShows("0%", "5%", "20%", "40%", "30%", "5%");
    await pick(player, "d6 Ferry Pilot");
    await chartShows("0%", "8%", "33%", "50%", "8%", "0%");
    await pick(player, "River-Born");
    await tick(player, "It applies:");
    await chartShows("0%", "0%", "25%", "63%", "13%", "0%");
    await pick(player, "Clear the Deck");
    await tick(player, "Overboard");
    await chartShows("0%", "8%", "33%", "0%", "50%", "8%");
    await field(player, "Cost of Overboard").selectOption("COST_DIFFICULTY");
    await chartShows("0%", "21%", "35%", "0%", "38%", "6%");
    await pick(player, "None");
  });

  await step("the player declares, moves, and makes a quick action", async () => {
    await press(player, "Declare");
    await fill(player, { Intention: "Board the barge" });
    await confirm(player, "Declare");
    await sees(region(director, "Cast"), "Board the barge");
    await press(player, "Activity");
    await confirm(player, "Do it");
    await press(player, "Quick action");
    await pick(dialog(player), "Knots");
    await confirm(player, "Roll");
    assert.equal((await last("quickActionResolved")).ability, "Knots");
    assert.deepEqual((await sheet("wren")).play.activitiesUsed, ["ACTIVITY_MOVEMENT"]);
  });

  await step("the director awards grit and calls for a roll", async () => {
    await pressOnSheet(director, "Award grit");
    await pick(dialog(director), "Backstory");
    await confirm(director, "Award");
    await pressOnSheet(director, "Call for a roll");
    await fill(dialog(director), { Narration: "Dunnock looms." });
    await field(dialog(director), "Target").selectOption("dunnock");
    await tick(dialog(director), "A success harms");
    await tick(dialog(director), "A failure harms");
    await fill(dialog(director), { "Condition on a failure": "Soaked" });
    await accessible(director);
    await confirm(director, "Call for the roll");
    await sees(group(player, "In force"), "Failure costs: stress and Soaked");
  });

  await step("the player boosts, fails, rerolls and soaks, and a closed move says why", async () => {
    await pick(player, "Clear the Deck");
    await field(player, "Cost of Wide Sweep").selectOption("COST_DRAWBACK");
    await unfold(player, "More");
    await tick(player, "Enter dice");
    await fill(player, { "Drawback of Wide Sweep": "Winded", "Ability face": 1, "Difficulty face": 6 });
    await accessible(player);
    await press(player, "Boost and roll");
    await sees(group(player, "Last roll"), "Complete failure");
    await region(director, "Log").getByRole("img", { name: "6 on a d6" }).first().waitFor();

    const { options } = await table.listOptions("wren");
    await unfold(player, "Not now");
    await sees(button(player, "Hold"), options.find(({ verb }) => verb === "holdAction").message);
    assert.equal(await button(player, "Hold").isDisabled(), true);

    await press(player, "Reroll");
    await fill(dialog(player), { "Ability face": 2, "Difficulty face": 3 });
    await confirm(player, "Reroll");
    await sees(group(player, "Last roll"), "Marginal failure");
    await press(player, "Soak");
    await sees(region(director, "Log"), "soaks");
    const { stress, grit, conditions } = await sheet("wren");
    assert.deepEqual(
      { stress, grit, conditions },
      { stress: 1, grit: 0, conditions: [{ name: "Winded", severity: 1 }] },
    );
    await accessible(player);
  });

  await step("the server is killed mid-scene, and both catch up", async () => {
    await binary.stop("SIGKILL");
    await Promise.all([sees(director, "Reconnecting…"), sees(player, "Reconnecting…")]);
    await fill(director, { Narrate: "The barge lurches." });
    await press(director, "Say"); // sent while nothing is listening
    await binary.start();
    await table.tickCounter({ counterId: "hoist" });
    await sees(region(director, "Log"), "The barge lurches.");
    await press(player, "End my turn");
    for (const page of [director, player]) {
      await sees(page, /^Connected$/);
      await sees(page, "Tobit Sallowgate’s turn");
      await page
        .getByRole("img", { name: "hoisted aboard: 1 of 4", includeHidden: true })
        .waitFor({ state: "attached" });
      assert.equal(await page.locator(".entry", { hasText: "The barge lurches." }).count(), 1);
    }
  });

  await step("the player assists, and the director's roll takes out an adversary", async () => {
    await press(region(player, "Sheet").locator(".card > .moves"), "Assist");
    await confirm(player, "Roll to help");
    await sees(region(director, "Sheet"), /Wren Ottery (is helping|failed to help)/);
    await field(director, "Target").selectOption("sixpence");
    await unfold(director, "Stakes and more");
    await tick(director, "A success harms");
    await tick(director, "Enter dice");
    await fill(director, { "Ability face": 9, "Difficulty face": 1 });
    await press(director, "Roll");
    await sees(region(player, "Turn tracker"), "Taken out");
  });

  await step("the director brings back, harms, clears away and undoes", async () => {
    await openSheet(director, "Sixpence");
    await pressOnSheet(director, "Bring back");
    await pressOnSheet(director, "Harm");
    await confirm(director, "Apply harm");
    await press(director, "Clear away the defeated");
    await confirm(director, "Clear away");
    await button(region(player, "Turn tracker"), "Sixpence").waitFor({ state: "detached" });
    await press(director, "Undo");
    await sees(dialog(director), "Sixpence");
    await confirm(director, "Undo");
    await button(region(player, "Turn tracker"), "Sixpence").waitFor();
    await sees(region(director, "Log"), /^Undone/);
  });

  await step(
    "an adversary attacks, and the player, who is chatting, is prompted, helped, boosts and defends",
    async () => {
      await press(player, "Log");
      await fill(player, { "Speak as Wren Ottery": "Pip, get down from there!" });
      await press(player, "Say");
      await sees(region(director, "Log"), "Pip, get down from there!");
      await openSheet(director, "Captain Vesper");
      await pressOnSheet(director, "Give the turn");
      await sees(region(director, "Turn tracker"), "Captain Vesper Coldharbour’s turn");
      await pressOnSheet(director, "Attack");
      await tick(dialog(director), "Wren Ottery");
      await fill(dialog(director), { "Condition on a failure": "Bruised" });
      await accessible(director);
      await confirm(director, "Attack");

      await press(player, "Go to Wren Ottery");
      await showsInForce(player, "Boathook", "Difficulty d10", "Failure costs: stress and Bruised");
      await sees(player, "55% to succeed");
      await openSheet(director, "Mother Maud");
      await press(director, "Assist Help Wren Ottery defend");
      await tick(dialog(director), "Enter dice");
      await fill(dialog(director), { "Ability face": 10, "Difficulty face": 1 });
      await confirm(director, "Roll to help");
      await sees(group(player, "In force"), "Helped by Mother Maud");
      await pick(player, "River-Born");
      await tick(player, "It applies:");
      await sees(player, "75% to succeed");
      await accessible(player);
      await unfold(player, "More");
      await tick(player, "Enter dice");
      await fill(player, { "Ability face": 5, "Difficulty face": 4 });
      await press(player, "Boost and defend");
      await sees(group(player, "Last roll"), "Marginal success");
      const { boost, roll } = await last("actionResolved");
      assert.deepEqual([boost, roll.difficultyDie], ["River-Born", "DIE_D6"]);
    },
  );

  await step("the director springs a hazard and calls a roll, and withdraws both", async () => {
    await press(director, "Hazard");
    await tick(dialog(director), "Wren Ottery");
    await fill(dialog(director), { Narration: "The boom swings." });
    await confirm(director, "Spring it");
    await sees(region(player, "Sheet"), "The boom swings.");
    await press(director, "Go to Wren Ottery");
    await press(director, "Withdraw the attack");
    await isGone(button(player, "Defend"));
    await pressOnSheet(director, "Call for a roll");
    await confirm(director, "Call for the roll");
    await sees(player, "A roll is called for the coming turn");
    await press(director, "Withdraw the call");
    await isGone(group(player, "The call"));
  });

  await step("the director hides, reveals, ticks and fires", async () => {
    await press(player, "Scene");
    await press(director, "Reveal A rusted sluice");
    await sees(region(player, "Scene"), "A rusted sluice");
    await press(director, "Overcome Ten feet");
    await sees(region(player, "Scene"), "Overcome");
    await press(director, "Reveal The flood");
    await press(director, "Raise The flood");
    await player.getByRole("img", { name: "valley: 1 of 6" }).waitFor();
    await openSheet(director, "Pip Ottery");
    await pressOnSheet(director, "Hide");
    await button(region(player, "Cast"), "Pip Ottery").waitFor({ state: "detached" });
    await unfold(director, "World events");
    await press(director, "Fire: Two of the floating");
    await sees(region(player, "Cast"), "Marl the Diver");
    await accessible(player);
    await accessible(director);
    await press(player, "Log");
    await sees(region(player, "Log"), "There are faces under them");
    await accessible(player);
    await press(player, "Play");
  });

  await step("the director sets up a scene", async () => {
    await press(director, "New scene");
    const form = dialog(director);
    await fill(form, { Name: "The belfry", Description: "Pigeons, and a long drop." });
    await press(form, "Add obstacle");
    await fill(form, { Obstacle: "Rotten stairs" });
    await press(form, "Add counter");
    await fill(form, { Counter: "Dawn", Size: 1 });
    await tick(form, "Fills each round");
    await press(form, "Add world event");
    await fill(form, { "What happens": "The sun comes up." });
    await field(form, "When").selectOption("counterId");
    await accessible(director);
    await press(form, "Start scene");
    await confirm(director, "Start scene");
    await sees(region(director, "Scene"), "Pigeons, and a long drop.");
    await press(director, "Begin turns");
    for (const name of ["Mother Maud", "Tobit"]) await form.getByRole("checkbox", { name }).uncheck();
    await tick(form, "Captain Vesper");
    await press(form, "Move Wren Ottery later");
    await press(form, "Move Wren Ottery earlier");
    await confirm(director, "Begin");
    assert.deepEqual((await session()).scene.turnOrder, ["wren", "vesper"]);
    await press(director, "Edit scene");
    await fill(form, { Obstacle: "Very rotten stairs" });
    await confirm(director, "Save");
    await sees(director, "Very rotten stairs");
    await advance("Next step", "Intentions");
  });

  await step("the player holds, and acts in another's turn", async () => {
    await openSheet(director, "Wren Ottery");
    await pressOnSheet(director, "Give the turn");
    await sees(player, "Your turn");
    await press(player.locator(".card > .moves"), "Hold");
    await fill(player, { "Wait until": "Vesper reaches for the rope" });
    await confirm(player, "Hold");
    await advance("Next turn", "Captain Vesper");
    await sees(player, "Captain Vesper Coldharbour’s turn");
    await sees(group(player, "In force"), "Held action");
    await press(player, "Roll");
    await group(player, "Last roll").waitFor();
    assert.equal((await last("actionResolved")).held, true);
    await advance("Next step", "Events");
    await sees(region(director, "Log"), "The sun comes up.");
  });

  await step("the player runs up to a boost, cancels it, catches her breath and concedes", async () => {
    await advance("Next turn", "Wren Ottery");
    await pick(player, "Clear the Deck");
    await field(player, "Cost of Wide Sweep").selectOption("COST_RUNUP");
    await press(player, "Begin the runup");
    await sees(player, "Clear the Deck is ready in 1 turn");
    await press(player, "Cancel boost");
    await isGone(button(player, "Cancel boost"));
    await advance("Next round", "Round 3");
    await advance("Next turn", "Wren Ottery");
    await press(player.locator(".card > .moves"), "Catch your breath");
    await pick(dialog(player), "Winded");
    await confirm(player, "Rest");
    assert.deepEqual((await sheet("wren")).conditions, []);
    await press(player, "Concede");
    await confirm(player, "Concede");
    await sees(region(director, "Sheet"), "Conceded");
  });

  await step("the director ends the scene, and everyone rests", async () => {
    await pressOnSheet(director, "Harm");
    await fill(dialog(director), { Stress: 5, Condition: "Half drowned", Severity: 4 });
    await confirm(director, "Apply harm");
    await press(director, "End turns");
    await confirm(director, "End turns");
    await sees(player, "Free play");
    await press(director, "End scene");
    await confirm(director, "End scene");
    assert.equal((await sheet("vesper")).hidden, true);
    await press(director, "Rest");
    await fill(dialog(director), { Hours: 1 });
    await field(director, "Wren Ottery: Half drowned").selectOption({
      label: "Treated with Mother Maud Ilvery’s Bandages (3)",
    });
    await confirm(director, "Rest");
    await sees(region(player, "Sheet"), "Half drowned 3");
    assert.equal((await sheet("maud")).resources[0].units, 2);

    await press(director, "Rest");
    await pick(dialog(director), "Downtime");
    await unfold(director, "Downtime of Wren");
    await tick(group(director, "Traumas treated"), "Half drowned");
    await confirm(director, "Rest");
    const { stress, conditions, traumas } = await sheet("wren");
    assert.deepEqual({ stress, conditions, traumas }, { stress: 0, conditions: [], traumas: [] });
  });

  await step("the player spends a milestone, and makes a second character", async () => {
    await press(director, "Milestone");
    await confirm(director, "Award");
    await pressOnSheet(player, "Spend a milestone");
    await pick(dialog(player), "Raise a skill set");
    await accessible(player);
    await confirm(player, "Spend");
    assert.equal((await sheet("wren")).skillSets[1].die, "DIE_D6");

    await press(player, "Scene");
    await press(player, "New character");
    await fill(dialog(player), { Name: "Odo", Description: "A damp cousin.", "Skill set": "Eel Catcher" });
    await accessible(player);
    await confirm(player, "Create");
    await sees(region(player, "Sheet"), "A damp cousin.");
    await button(player, "Roll").waitFor();
    await sees(region(director, "Cast"), "Odo");
  });

  await step("the player finds the game under My games, marked when it waits on her", async () => {
    await table.callForRoll({ characterId: "wren", difficulty: "DIE_D8" });
    await press(player, "Leave");
    await sees(region(player, "My games"), "A roll is called");
    await accessible(player);
    await press(player, "The Bell of Tallow Weir");
    await group(player, "The call").waitFor();
  });

  await step("the player proves the dice fair, and keeps her seat and the log over a reload", async () => {
    await press(director, "Fair dice");
    await press(director, "Reveal the secret");
    await sees(director, "3 rolls proved fair.");
    await confirm(director, "Close");
    await player.reload();
    await press(player, "Log");
    await sees(region(player, "Log"), "Dunnock looms.");
    await press(player, "Fair dice");
    await press(player, "Check the rolls");
    await sees(player, "3 rolls proved fair.");
  });

  await step("the director takes the seat back", async () => {
    await press(director, "Invite");
    await press(dialog(director), "Wren Ottery Player");
    await accessible(director);
    await press(director, "Remove this seat…");
    await confirm(director, "Remove");
    await confirm(director, "Close");
    await sees(player, "has been removed");
  });

  await step("nothing was done twice, and the director copies the table", async () => {
    assert.equal((await events("actionResolved")).length, 5);
    await press(director, "Settings");
    await press(director, "Copy…");
    await confirm(director, "Copy and open");
    await director.getByRole("heading", { name: "The Bell of Tallow Weir, again" }).waitFor();
    await sees(region(director, "Cast"), "Odo");
    assert.equal((await server.listSessions()).sessions.length, 2);
  });
}
