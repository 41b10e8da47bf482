// The sample campaign's three scenes, played only through the page: by a director, by Sam at a desk, and by Noor on a
// phone whose line drops.
import assert from "node:assert/strict";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { Boonbane } from "../js/src/index.js";
import { assertAccessible, launch, PHONE, visitor } from "../testkit/browser.js";
import { inspect } from "../testkit/fixture.js";
import { loseAnswer, startProxy } from "../testkit/proxy.js";
import { scratch, startServer, until } from "../testkit/server.js";
import { stepsOf } from "../testkit/steps.js";
import { button, confirm, dialog, field, fill, group, invite, isGone, messageForm } from "../testkit/table.js";
import { openSheet, pick, press, pressOnSheet, region, sees, showTab, startSample, tick } from "../testkit/table.js";
import { unfold } from "../testkit/table.js";

const adminKey = "an-admin-key-for-these-tests";

/** Words from the sample's notes, from what stays hidden, and from the director's secret roll. */
const SECRETS = /wants the bell gone|fits the tower door|paid in advance|sluice|Marl|secret roll/;

for (const program of ["chromium", "firefox-esr"]) {
  test(`the sample campaign in ${program}`, async (t) => {
    const downloadsPath = scratch();
    const [binary, browser] = await Promise.all([
      startServer("--admin-key", adminKey),
      launch(program, { downloadsPath }),
    ]);
    const [desk, phone] = await Promise.all([startProxy(binary.url), startProxy(binary.url)]);
    const [director, sam, noor] = [
      await visitor(t, browser),
      await visitor(t, browser),
      await visitor(t, browser, PHONE),
    ];
    t.after(() => Promise.all([browser.close(), desk.stop(), phone.stop(), binary.stop()]));

    const admin = new Boonbane({ url: binary.url, token: adminKey });
    await admin.createTenant({ id: "guild", guests: true, usersCreateSessions: true, quotas: { maxSessions: 10 } });
    const server = new Boonbane({ url: binary.url, token: (await admin.tenant("guild").createKey()).secret });
    await startSample(director, `${binary.url}/?tenant=guild`);
    const table = server.session((await server.listSessions()).sessions[0].id);

    const game = { step: stepsOf(t), ...inspect(table), director, sam, noor, desk, phone, url: binary.url };
    await gather(game);
    await playTheBarge(game);
    await playEelStreet(game);
    await playTheTower(game);
    await lookBack(game, downloadsPath);
  });
}

const accessible = async (...pages) => {
  for (const page of pages) await assertAccessible(page, ["light"]);
};
const seesTurn = (page, name) => sees(region(page, "Turn tracker").getByRole("heading"), name);

async function giveTurn(director, name) {
  await openSheet(director, name);
  await pressOnSheet(director, "Give the turn");
  await seesTurn(director, name);
}

async function enterDice(page, ability, difficulty) {
  await unfold(region(page, "Sheet"), /more/i);
  await tick(page, "Enter dice");
  await fill(page, { "Ability face": ability, "Difficulty face": difficulty });
}

async function addToSeat(director, seat, character) {
  await press(director, "Invite");
  await press(group(dialog(director), "Seats"), seat);
  await tick(dialog(director), character);
  await confirm(director, "Save");
  await confirm(director, "Close");
}

async function startScene(director, title) {
  await press(group(director, "Start a prepared scene"), title);
  await accessible(director);
  await confirm(director, "Start scene");
}

/** Cuts the phone off until `meanwhile` is done. */
async function offline({ phone, noor }, meanwhile) {
  const { rule } = phone;
  phone.rule = () => (response) => response.destroy();
  phone.cut();
  await sees(noor, "Reconnecting…");
  await meanwhile();
  phone.rule = rule;
  await sees(noor, /^Connected$/);
}

async function gather({ step, director, sam, noor, desk, phone, url }) {
  await step("the players take their seats, and see who is at the table", async () => {
    await noor.goto((await invite(director, "Wren Ottery", "Noor")).replace(url, phone.url));
    await sam.goto((await invite(director, "Tobit Sallowgate", "Sam")).replace(url, desk.url));
    await Promise.all([sees(noor, /^Connected$/), sees(sam, /^Connected$/)]);
    await addToSeat(director, "Sam", "Mother Maud");
    await press(director, "Settings");
    for (const rule of ["enter dice", "end their own turns"]) await tick(dialog(director), `Players may ${rule}`);
    await confirm(director, "Save");

    await press(noor, "At the table:");
    await sees(dialog(noor), "Player · Mother Maud Ilvery · Tobit Sallowgate");
    await accessible(noor);
    await confirm(noor, "Close");
    // From here on, the answer to each of Noor's moves is lost once, with the connection.
    const sent = new Set();
    phone.rule = ({ requestId }) => {
      if (!requestId || sent.has(requestId)) return undefined;
      sent.add(requestId);
      return loseAnswer;
    };
  });
}

async function playTheBarge(game) {
  const { step, director, sam, noor, sheet, last } = game;

  await step("the barge: Wren leaps aboard, and trades whispers with the director", async () => {
    await pick(noor, "Leap aboard");
    await field(noor, "Target").selectOption("gap");
    await press(noor, "Roll");
    await group(noor, "Last roll").waitFor();
    await press(director, "Overcome Ten feet");

    await tick(messageForm(director), "Whisper");
    await tick(messageForm(director), "Wren Ottery");
    await fill(director, { "Whisper as the director": "Your coat is lighter by one key." });
    await press(messageForm(director), "Whisper");
    await press(noor, "Read");
    await press(noor.locator(".entry", { hasText: "lighter by one key" }), "Reply");
    await fill(noor, { "Whisper as Wren Ottery": "Pip, you little weasel." });
    await press(messageForm(noor), "Whisper");
    await sees(region(director, "Log"), "little weasel");
    await accessible(director, noor);
    await field(director, "Whisper").uncheck();

    await press(director, "Quick action");
    await tick(dialog(director), "Secret");
    await confirm(director, "Roll in secret");
    await showTab(noor, "Play");
    await press(noor, "End my turn");
  });

  await step("the barge: Tobit uses one rocket and gives another, and Maud wins Pip over", async () => {
    await seesTurn(sam, "Your turn, Tobit");
    await press(sam, "Skyrocket × 3");
    await confirm(sam, "Use");
    await press(sam, "Skyrocket × 2");
    await pick(dialog(sam), "Give");
    await field(sam, "To").selectOption("wren");
    await accessible(sam);
    await confirm(sam, "Give");
    await button(noor, "Skyrocket × 1").waitFor();
    await press(sam, "End my turn");

    await seesTurn(sam, "Your turn, Mother Maud");
    await field(sam, "Target").selectOption("pip");
    await press(sam, "Roll");
    await group(sam, "Last roll").waitFor();
    await openSheet(director, "Pip Ottery");
    await pressOnSheet(director, "Edit");
    await tick(dialog(director), "An ally:");
    await confirm(director, "Save");
    await addToSeat(director, "Noor", "Pip Ottery");
  });

  await step(
    "the barge: Vesper attacks Wren while the phone is cut off, and Wren defends when it is back",
    async () => {
      await giveTurn(director, "Captain Vesper");
      await offline(game, async () => {
        await pressOnSheet(director, "Attack");
        await tick(dialog(director), "Wren Ottery");
        await fill(dialog(director), { "Condition on a failure": "Soaked" });
        await confirm(director, "Attack");
        await accessible(noor);
      });
      await sees(noor, "Captain Vesper Coldharbour attacks");
      await enterDice(noor, 2, 4);
      await press(noor, "Defend");
      await sees(group(noor, "Last roll"), "Marginal failure");
      assert.deepEqual((await sheet("wren")).conditions, [{ name: "Soaked", severity: 1 }]);
    },
  );

  await step("the barge: Noor plays Pip, and the flood comes into view", async () => {
    await giveTurn(director, "Pip Ottery");
    await seesTurn(noor, "Your turn, Pip Ottery");
    await field(noor, "Target").selectOption("winch");
    await press(noor, "Roll");
    await group(noor, "Last roll").waitFor();
    assert.equal((await last("actionResolved")).ability, "Winch Hand");
    await press(director, "Reveal The flood");
    await press(director, "Raise The flood");
    await sam.getByRole("img", { name: "valley: 1 of 6" }).waitFor();
  });
}

async function playEelStreet(game) {
  const { step, director, sam, noor, sheet, session } = game;

  await step("Eel Street: it starts while the phone is cut off, and the flood carries on", async () => {
    await offline(game, () => startScene(director, "Second scene: Eel Street"));
    await showTab(noor, "Scene");
    for (const page of [sam, noor]) {
      await sees(region(page, "Scene"), "A barricade of eel carts");
      await page.getByRole("img", { name: "valley: 1 of 6" }).waitFor();
      await sees(region(page, "Cast"), "6 of 6 standing");
      await isGone(button(region(page, "Cast"), "Captain Vesper"));
    }
    await addToSeat(director, "Sam", "Yarrow");
    await accessible(noor);
  });

  await step("Eel Street: the director hides eels in the water, and reveals one shoal", async () => {
    await press(group(director, "Bring in"), "Weir eels");
    await press(dialog(director), "Bring in 2 hidden");
    await button(region(director, "Cast"), "Weir eels").last().click();
    assert.doesNotMatch(await sam.content(), /Weir eels/);
    await pressOnSheet(director, "Reveal");
    await sees(region(noor, "Cast"), /^Weir eels\s*$/);
    assert.equal((await session()).characters.filter(({ name }) => name.startsWith("Weir eels")).length, 2);
  });

  await step("Eel Street: the crew attacks both players at once", async () => {
    await giveTurn(director, "The Eel Street crew");
    await pressOnSheet(director, "Attack");
    for (const name of ["Wren Ottery", "Tobit Sallowgate"]) await tick(dialog(director), name);
    await sees(dialog(director), "Against 2, its numbers give it 1 shift.");
    await confirm(director, "Attack");
    await press(noor, "Go to Wren Ottery");
    for (const page of [noor, sam]) {
      await sees(group(page, "In force"), "1 shift against");
      await accessible(page);
      await enterDice(page, 4, 1);
      await press(page, "Defend");
      await sees(group(page, "Last roll"), "Marginal success");
    }
  });

  await step("Eel Street: Maud scolds half the crew home, and Sam plays the hound", async () => {
    await giveTurn(director, "Mother Maud");
    await seesTurn(sam, "Your turn, Mother Maud");
    await field(sam, "Target").selectOption("crew");
    await enterDice(sam, 10, 1);
    await tick(sam, "A success harms");
    await press(sam, "Roll");
    await sees(region(director, "Cast"), "3 of 6 standing");
    assert.equal((await sheet("crew")).play.fallen, 3);

    await giveTurn(director, "Yarrow");
    await seesTurn(sam, "Your turn, Yarrow");
    await pick(sam, "Follow a scent");
    await press(sam, "Roll");
    await group(sam, "Last roll").waitFor();
    await press(director, "Reveal A way through");
    await sees(region(sam, "Scene"), "A low door, a ladder");
  });

  await step("Eel Street: Noor says a word out of character, and reads on in German", async () => {
    await showTab(noor, "Log");
    await field(noor, "Whisper").uncheck();
    await field(noor, "As").selectOption({ label: "Yourself, out of character" });
    await fill(noor, { "Talk out of character": "Sorry, I am on a train." });
    await press(noor, "Say");
    await sees(sam.locator(".entry", { hasText: "on a train" }), "Noor");
    await press(noor, "At the table:");
    await pick(dialog(noor), "Deutsch");
    await confirm(noor, "Close");
    await sees(region(noor, "Log"), "Yarrow ist am Zug.");
    await sees(region(sam, "Log"), "It is Yarrow's turn.");
    await accessible(noor);
  });
}

async function playTheTower({ step, director, sam, noor, sheet, session }) {
  await step("the tower: Wren answers a call at the door, in free play", async () => {
    await startScene(director, "Third scene: the tower");
    await seesTurn(sam, "Free play");
    await openSheet(director, "Wren Ottery");
    await pressOnSheet(director, "Call for a roll");
    await field(dialog(director), "Target").selectOption("door");
    await confirm(director, "Call for the roll");
    await press(noor, "Go to Wren Ottery");
    await group(noor, "The call").waitFor();
    await press(noor, "Roll");
    await isGone(group(noor, "The call"));
    await press(director, "Overcome The tower door");
  });

  await step("the tower: Crake steps out, it comes to blows, and he gives up", async () => {
    assert.doesNotMatch(await sam.content(), /Josiah/);
    await unfold(director, "World events");
    await press(director, "Fire: A dark lantern");
    await sees(region(sam, "Cast"), "Alderman Josiah Crake");
    await press(director, "Begin turns");
    await tick(dialog(director), "Alderman Josiah Crake");
    await confirm(director, "Begin");
    await isGone(button(director, "Rest"));
    await giveTurn(director, "Tobit Sallowgate");
    await seesTurn(sam, "Your turn, Tobit");
    await field(sam, "Target").selectOption("alarm");
    await pick(sam, "The Grand Finale");
    await field(sam, "Cost of Shower of Stars").selectOption("COST_RESOURCE");
    await press(sam, "Boost and roll");
    await button(sam, "Skyrocket × 0").waitFor();
    await openSheet(director, "Alderman Josiah Crake");
    await press(director, "Concede");
    await confirm(director, "Concede");
    await press(director, "End turns");
    await confirm(director, "End turns");
  });

  await step("the tower: the town climbs the hill, and the heroes rest", async () => {
    for (const filled of [1, 2, 3]) {
      await press(director, "Raise The town");
      await sam.getByRole("img", { name: `high ground: ${filled} of 3` }).waitFor();
    }
    await press(director, "Next round");
    await sees(region(sam, "Log"), "The lanterns climb Chapel Hill");
    await press(director, "Rest");
    await pick(dialog(director), "Downtime");
    await confirm(director, "Rest");
    await press(director, "Milestone");
    await confirm(director, "Award");
    await button(noor, "Spend a milestone").waitFor();
    const { stress, conditions, minorMilestones } = await sheet("wren");
    assert.deepEqual({ stress, conditions, minorMilestones }, { stress: 0, conditions: [], minorMilestones: 1 });
    assert.equal((await session()).scene.counters.find(({ id }) => id === "flood").filled, 2);
    await accessible(director, sam, noor);
  });
}

async function lookBack({ step, sam, noor, desk, phone, events }, downloadsPath) {
  await step("Noor finds her whisper, and Sam's story has three scenes and no secret", async () => {
    await showTab(noor, "Log");
    await press(noor, "Search");
    await fill(noor, { "Search the log": "WEASEL" });
    await sees(noor, "1 result.");
    await accessible(noor);

    await press(sam, "Story");
    await confirm(sam, "Save");
    // Firefox's driver reports no download of a blob, so this looks for the file itself.
    const story = await until("the story to be saved", async () => {
      const names = (await readdir(downloadsPath)).filter((name) => !/\.(part|crdownload)$/.test(name));
      const text = names[0] && (await readFile(join(downloadsPath, names[0]), "utf8"));
      return text?.includes("milestone") && text;
    });
    assert.match(story, /^## Lantern Night[^]*^## Eel Street[^]*on a train[^]*^## The bell tower/m);
    assert.doesNotMatch(story, SECRETS);
    assert.doesNotMatch(story, /one key|weasel/);
  });

  await step("no secret crossed a player's line, and no move of Noor's counted twice", async () => {
    const traffic = ({ sockets }) => JSON.stringify(sockets.map(({ frames }) => frames));
    assert.match(traffic(desk), /Chapel Hill/);
    assert.match(traffic(phone), /one key/);
    assert.doesNotMatch(traffic(desk) + traffic(phone), SECRETS);
    assert.doesNotMatch(traffic(desk), /one key|weasel/);

    const abilities = (await events("actionResolved")).map(({ ability }) => ability);
    const barge = ["Leap aboard", "Scolding", "Boathook", "Winch Hand"];
    const street = ["Boathook", "Fireworks", "Scolding", "Follow a scent"];
    assert.deepEqual(abilities, [...barge, ...street, "Boathook", "Fireworks"]);
    assert.equal((await events("narrated")).length, 3);
  });
}
