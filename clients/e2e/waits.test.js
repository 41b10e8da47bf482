// A player's page prompts for, and opens, only what its characters can answer now.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Boonbane } from "../js/src/index.js";
import { waitOn } from "../table/game/waits.js";
import { startFixture } from "../testkit/fixture.js";
import { button, group, isGone, press, region, sees, seesSheet } from "../testkit/table.js";

const { binary, server, newGame } = await startFixture();
const prompts = (page) => page.locator(".prompt").allTextContents();

test("a call that waits for a turn prompts when the turn comes, and not before", async (t) => {
  const { player, table } = await newGame(t);
  const page = await player("maud", "tobit");
  await seesSheet(page, "Mother Maud");
  await table.callForRoll({ characterId: "tobit", difficulty: "DIE_D8", waitsForTurn: true });
  await sees(page.locator(".news"), "Tobit");
  await seesSheet(page, "Mother Maud");
  assert.deepEqual(await prompts(page), []);

  await table.advanceRound({ nextCharacterId: "tobit" });
  await seesSheet(page, "Tobit");
  await press(region(page, "Turn tracker"), "Mother Maud");
  await sees(page, "Tobit Sallowgate is called on to roll.");
  await table.callForRoll({ characterId: "tobit", difficulty: "DIE_D4" });
  await seesSheet(page, "Tobit");
});

test("a turn prompts only while there is an action to make or a turn to end", async (t) => {
  const { player, table } = await newGame(t);
  const page = await player("wren");
  await press(page, "Log");
  await button(page, "Go to Wren").waitFor();
  await table.holdAction({ characterId: "wren", trigger: "They board" });
  await isGone(button(page, "Go to Wren"));
  await table.updateSession({ houseRules: { playersEndTurns: true } });
  await sees(page, "End your turn, Wren Ottery.");

  await table.undo({});
  await table.undo({});
  await sees(page, "Your turn, Wren Ottery.");
  const benefits = [{ benefit: "Wide Sweep", cost: "COST_RUNUP" }];
  await table.invokeBoost({ characterId: "wren", boost: "Clear the Deck", benefits });
  await isGone(button(page, "Go to Wren"));
});

test("an ally's seat is waited on for it", async (t) => {
  const { player, table } = await newGame(t);
  await table.updateCharacter("vesper", { ally: true });
  const page = await player("maud", "vesper");
  await seesSheet(page, "Mother Maud");
  await table.advanceRound({ nextCharacterId: "vesper" });
  await seesSheet(page, "Captain Vesper");
  await button(page, "Roll").waitFor();
});

test("a seat with two heroes leaves the one who is out, once there is no roll of theirs to see", async (t) => {
  const { player, table } = await newGame(t);
  await table.updateCharacter("maud", { stress: 9 });
  await table.updateCharacter("tobit", { stress: 9 });
  const page = await player("maud", "tobit");
  await seesSheet(page, "Mother Maud");
  await table.applyHarm({ characterId: "maud", stress: 1 });
  await seesSheet(page, "Tobit");
  await sees(page, "Mother Maud Ilvery is taken out, but can soak the harm.");
  await page.reload();
  await seesSheet(page, "Tobit");
  await table.soakHarm({ characterId: "maud" });

  await table.attack({ targetIds: ["tobit"], difficulty: "DIE_D6" });
  await table.defend({ characterId: "tobit", ability: "Fireworks", dice: { ability: [1], difficulty: 2 } });
  await button(group(page, "Last roll"), "Reroll").waitFor();
  await button(page, "Play Mother Maud").waitFor();
  await table.advanceRound({ nextCharacterId: "dunnock" });
  await seesSheet(page, "Mother Maud");
});

test("the page's waits are the server's, all through a random game", async (t) => {
  const { table } = await newGame(t);
  const ids = ["wren", "tobit", "vesper"];
  await table.updateCharacter("vesper", { ally: true });
  await table.createSeat({ role: "ROLE_PLAYER", characterIds: ids, userId: "noor" });
  const { token } = await table.createSeat({ role: "ROLE_PLAYER", characterIds: ids });
  const asPlayer = new Boonbane({ url: binary.url, token }).session(table.id);

  let seed = 1;
  const any = (...values) => values[(seed = (seed * 48271) % 2147483647) % values.length];
  const either = () => any(true, false);
  const roll = { abilityDie: "DIE_D6", dice: { ability: [3], difficulty: 3 } };
  const difficulty = "DIE_D6";
  const boost = (cost) => ({ boost: "Clear the Deck", benefits: [{ benefit: "Wide Sweep", cost }] });
  const call = (characterId) => {
    const targetIds = any([], ["winch"], ["marl"], ["pip"], ["pip", "dunnock"]);
    return table.callForRoll({ characterId, difficulty, targetIds, [any("outOfTurn", "waitsForTurn")]: either() });
  };
  const moves = [
    call,
    call,
    (characterId) => table.advanceRound({ nextCharacterId: characterId }),
    () => table.advanceRound({ to: any("ADVANCE_TO_TURN", "ADVANCE_TO_ROUND") }),
    (characterId) => table.resolveAction({ characterId, ...roll, difficulty, held: either() }),
    (characterId) => table.holdAction({ characterId, trigger: "Soon" }),
    () => table.invokeBoost({ characterId: "wren", ...boost(any("COST_RUNUP", "COST_DIFFICULTY")) }),
    (characterId) => table.attack({ targetIds: [characterId], difficulty }),
    () => Promise.allSettled(ids.map((characterId) => table.cancelCall({ characterId, defence: true }))),
    () => Promise.allSettled(ids.map((characterId) => table.defend({ characterId, ...roll }))),
    (characterId) => table[any("concede", "bringBack", "bringBack", "bringBack")]({ characterId }),
    () => table.updateScene({ obstacles: [{ id: "winch", name: "Winch", difficulty, overcome: either() }] }),
    () => table.updateSession({ houseRules: { playersEndTurns: either() } }),
  ];

  const met = new Set();
  for (let step = 0; step < 300; step++) {
    await any(...moves)(any(...ids)).catch((error) => assert.equal(error.status, 400));
    const [{ session }, { sessions }] = await Promise.all([
      asPlayer.getSession(),
      server.listSessions({ userId: "noor" }),
    ]);
    const character = (id) => session.characters.find((each) => each.id === id);
    const game = { session, character, defenders: session.characters.filter(({ play }) => play.defence) };
    for (const id of ids) {
      const reasons = sessions[0].waiting.filter(({ characterId }) => characterId === id).map(({ reason }) => reason);
      const wait = ["defence", "call", "turn"].find((each) => reasons.includes(`WAITING_${each.toUpperCase()}`));
      assert.equal(waitOn(game, character(id)), wait, `${id} at step ${step}: ${JSON.stringify(character(id).play)}`);
      met.add(wait);
    }
  }
  assert.equal(met.size, 4);
});
