// A game master and two players, from an empty room to a fight.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE } from "../../testkit/browser.js";
import { assertNoLeak } from "../../testkit/owlbear/leaks.js";
import { startOwlbear } from "../../testkit/owlbear/fixture.js";
import { becomes } from "../../testkit/server.js";
import { button, dialog, field, group, pick, press, sees } from "../../testkit/table.js";

async function playThrough(t, owlbear, storage) {
  const { host, join, startSample, secrets } = await owlbear.newRoom(t);
  const [wren, vesper, marl] = ["Ferrywoman", "Pirate", "Ripple"].map((name) => host.addToken(name));
  const master = await join("Ada", { storage, role: "GM" });
  const noor = await join("Noor", { storage, browsing: PHONE });
  const sam = await join("Sam", { storage, keepsPopover: true });
  const lastNotice = (person, text) => becomes(() => person.tab.notices.at(-1), text);
  const badge = (person, text) => becomes(() => person.tab.badge, text);

  // Nobody pastes anything.
  await noor.open();
  await sees(noor.popover, "has yet to start a game");
  assert.equal(await noor.storage(), storage);
  const table = await startSample(master);
  await sees(noor.popover, "has yet to give you a seat");
  await sees(master.popover, "Waiting for a seat: Noor and Sam.");
  await badge(master, "2");
  await master.seat("Noor", "Wren Ottery");
  await master.seat("Sam", "Tobit Sallowgate");
  await noor.seesSheet("Wren Ottery");
  await badge(master, undefined);
  await badge(noor, "1");
  assert.equal(await button(noor.popover, "Leave").count(), 0);
  assert.deepEqual([noor.tab.menus.size, sam.tab.menus.size], [0, 0]);

  // Tokens are characters, but a hidden one's is just a token, even in the open.
  await master.close();
  await master.link(wren, "Wren Ottery");
  await master.link(marl, "Marl the Diver");
  await master.link(vesper, "Captain Vesper Coldharbour");
  await table.applyHarm({ characterId: "wren", stress: 1, condition: { name: "<b>Soaked</b>", severity: 2 } });
  for (const person of [master, noor, sam]) {
    await person.seesLabel(wren, "Wren Ottery", "Taking a turn", "Stress 1/10", "<b>Soaked</b> 2");
    await person.seesLabel(vesper, "Captain Vesper Coldharbour", "Stress 0/8");
    await person.seesLabel(marl);
  }

  // A token is a target for whoever has an action, and a sheet for anyone else.
  await sam.open();
  sam.select(vesper);
  await sam.seesSheet("Captain Vesper Coldharbour");
  await sam.close();
  noor.select(vesper);
  await sees(group(noor.popover, "In force"), "Against Captain Vesper Coldharbour");
  await sees(group(noor.popover, "In force"), "Difficulty d8");
  await pick(noor.popover, "d10 Boathook");
  await press(noor.popover, "Roll");
  await sees(noor.popover, "Wren Ottery has acted");
  await becomes(() => sam.tab.notices.length, 1);
  assert.match(sam.tab.notices[0], /^Wren Ottery rolls \d+ against \d+: .*(success|failure)\.$/);
  assert.deepEqual(noor.tab.notices, [], "an open popover shows its own news");

  // With the popover closed, the game still finds whom it waits on.
  await noor.close();
  await table.advanceRound({ to: "ADVANCE_TO_TURN" });
  await lastNotice(sam, "Your turn, Tobit Sallowgate.");
  await badge(sam, "1");
  await badge(noor, undefined);
  await table.callForRoll({ characterId: "wren", difficulty: "DIE_D6", outOfTurn: true });
  await lastNotice(noor, "Wren Ottery is called on to roll.");
  await table.cancelCall({ characterId: "wren" });
  await badge(noor, undefined);

  // The director's notices have no more in them than the players'.
  await master.close();
  const dice = { ability: [7], difficulty: 2 };
  const terms = { difficulty: "DIE_D6", outOfTurn: true };
  await table.resolveAction({ characterId: "marl", ability: "Eel Catcher", ...terms });
  await table.resolveAction({ characterId: "vesper", ability: "Anchor Chain", targetIds: ["tansy"], dice, ...terms });
  for (const person of [master, noor]) {
    await becomes(() => /^Captain Vesper Coldharbour rolls 7 against 2: /.test(person.tab.notices.at(-1)), true);
  }
  assert.equal(master.tab.notices.length, 1);
  await table.advanceRound({ to: "ADVANCE_TO_TURN" });
  await table.advanceRound({ to: "ADVANCE_TO_TURN" });
  await lastNotice(master, "Your turn, Captain Vesper Coldharbour.");

  // In an adversary's turn, the hero whom the director selects is the one attacked.
  master.select(vesper);
  await master.open();
  await master.seesSheet("Captain Vesper Coldharbour");
  master.select(wren);
  await sees(group(master.popover, "In force"), "Against Wren Ottery");
  await press(master.popover, "Attack");
  await field(dialog(master.popover), "Condition on a failure").fill("Winded");
  await master.finish("Attack");
  await lastNotice(noor, "Wren Ottery must defend.");
  await sam.seesLabel(wren, "Wren Ottery", "Defending", "Stress 1/10", "<b>Soaked</b> 2");

  // The leak test runs as the test ends. This shows that it has secrets to look for, and would find one.
  const kept = await secrets();
  for (const secret of ["marl", "Marl the Diver", "Anchor Chain", "The flood comes down the valley"]) {
    assert.throws(() => assertNoLeak([{ data: { update: { links: [`(${secret})`] } } }], kept), /gives away/);
  }
  assertNoLeak(host.received, [marl.id]);
}

for (const [program, storage] of Object.entries({ chromium: "allowed", "firefox-esr": "denied" })) {
  test(`in ${program}`, async (t) => {
    const owlbear = await startOwlbear(program);
    await t.test(`a room plays a game in ${program}, with storage ${storage}`, (t) => playThrough(t, owlbear, storage));
  });
}
