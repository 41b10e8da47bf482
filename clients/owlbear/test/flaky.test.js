// Owlbear refuses, loses and delays calls, and both pages recover by themselves.

import assert from "node:assert/strict";
import { test } from "node:test";
import { atFirst, FAULTS, flaky } from "../../testkit/owlbear/faults.js";
import { startOwlbear } from "../../testkit/owlbear/fixture.js";
import { becomes } from "../../testkit/server.js";
import { sees } from "../../testkit/table.js";

const { newRoom, seatedRoom } = await startOwlbear();

const NOTICES = ["Your turn, Wren Ottery.", "Wren Ottery is called on to roll.", "Wren Ottery must defend."];

/** Plays a little with these faults, and checks all that Owlbear shows. A notice is lost only if its call is dropped. */
async function playWith(t, pickFault) {
  const dropped = [];
  const fault = (message, tab) => {
    const picked = pickFault(message, tab);
    if (picked === FAULTS.dropped && message.id === "OBR_NOTIFICATION_SHOW") dropped.push(message.data.message);
    return picked;
  };
  const { host, master, noor, table } = await seatedRoom(t, { prepare: (host) => (host.fault = fault) });
  const tokens = Array.from({ length: 8 }, () => host.addToken("Guard"));
  await master.choose("Make an adversary", ...tokens);
  await master.finish("Create");
  await becomes(() => noor.tab.badge, "1");
  await table.callForRoll({ characterId: "wren", difficulty: "DIE_D6" });
  await table.attack({ targetIds: ["wren"], difficulty: "DIE_D6" });
  master.setVisible(tokens[0], false);

  for (const person of [master, noor]) {
    await person.seesLabel(tokens[0]);
    for (let index = 1; index < tokens.length; index++) await person.seesLabel(tokens[index], `Guard ${index + 1}`);
  }
  await becomes(() => [...noor.tab.notices, ...dropped].sort(), NOTICES.toSorted());
  await becomes(
    () => [master.tab.menus.size, master.tab.badge, Object.values(host.metadata)],
    [2, undefined, [table.id]],
  );
  await noor.open();
  await sees(noor.popover, "How do you defend?");
  assert.equal(noor.tab.notices.length + dropped.length, NOTICES.length);
}

test("everything arrives, once, when Owlbear twice refuses each kind of call", (t) =>
  playWith(t, atFirst(FAULTS.limited, FAULTS.failed)));

test("everything arrives, once, when each kind of call times out in each way", (t) =>
  playWith(t, atFirst(FAULTS.answeredLate, FAULTS.dropped, FAULTS.appliedLate)));

for (const seed of process.env.OWLBEAR_SEEDS?.split(",") ?? [1]) {
  test(`everything arrives, once, when a third of all calls go wrong (seed ${seed})`, (t) =>
    playWith(t, flaky(seed, 1 / 3)));
}

test("a write that is applied after a newer one is put right", async (t) => {
  const { host, master, noor, table } = await seatedRoom(t);
  const token = host.addToken("Brute");
  await master.link(token, "Big Dunnock");
  await noor.seesLabel(token, "Big Dunnock");
  await becomes(() => noor.tab.badge, "1");

  const late = new Map();
  host.fault = ({ id }, tab) => {
    if (tab !== noor.tab || !/ADD_ITEMS|SET_BADGE/.test(id) || late.has(id)) return undefined;
    return (call) => late.set(id, call) && call.timeOut();
  };
  await table.batch({
    commands: [
      { updateCharacter: { characterId: "dunnock", character: { name: "Old" } } },
      { advanceRound: { to: "ADVANCE_TO_TURN" } },
    ],
  });
  await becomes(() => [late.size, noor.tab.badge], [2, undefined]);
  await table.batch({
    commands: [
      { updateCharacter: { characterId: "dunnock", character: { name: "New" } } },
      { attack: { targetIds: ["wren"], difficulty: "DIE_D6" } },
    ],
  });
  await noor.seesLabel(token, "New");
  await becomes(() => noor.tab.badge, "1");

  for (const call of late.values()) call.apply();
  assert.deepEqual([noor.tab.local.length, noor.tab.badge], [2, undefined]);
  await noor.seesLabel(token, "New");
  await becomes(() => noor.tab.badge, "1");
});

test("both pages connect after the SDK's own timeout, and do not wait for the theme or the scene", async (t) => {
  const { host, join } = await newRoom(t);
  const silence = () => {};
  const once = atFirst(silence);
  host.fault = (message, tab) => (/THEME|SCENE/.test(message.id) ? silence : once(message, tab));
  const master = await join("Ada", { role: "GM" });
  await master.open();
  await sees(master.popover, "Choose the game");
});
