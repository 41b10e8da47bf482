import assert from "node:assert/strict";
import { test } from "node:test";
import { startOwlbear } from "../../testkit/owlbear/fixture.js";
import { becomes } from "../../testkit/server.js";
import { sees } from "../../testkit/table.js";

const { seatedRoom } = await startOwlbear();

const WREN = ["Wren Ottery", "Taking a turn", "Stress 0/10"];

test("a label follows its token through a move, a new link, an undo and no link", async (t) => {
  const { host, master, noor, table } = await seatedRoom(t);
  const token = host.addToken("Figure");
  await master.link(token, "Wren Ottery");
  await noor.seesLabel(token, ...WREN);
  host.editToken(token, { position: { x: 600, y: 900 } }, noor.tab);
  await becomes(() => noor.tab.local.map(({ position }) => position), [{ x: 600, y: 825 }]);

  await master.link(token, "Big Dunnock");
  await noor.seesLabel(token, "Big Dunnock");
  await table.undo();
  await noor.seesLabel(token, ...WREN);
  await master.link(token, "Nobody");
  await noor.seesLabel(token);
});

test("the game is played with no scene, and labels come and go with scenes", async (t) => {
  const { host, master, noor } = await seatedRoom(t, { prepare: (host) => host.openScene(undefined) });
  await noor.open();
  await sees(noor.popover, "What do you try?");

  host.openScene([]);
  const wren = host.addToken("Ferrywoman");
  await master.link(wren, "Wren Ottery");
  await noor.seesLabel(wren, ...WREN);

  // It closes again before anyone has read it.
  host.openScene([wren]);
  host.openScene(undefined);
  await noor.close();
  await noor.open();
  await sees(noor.popover, "What do you try?");
  host.openScene([wren]);
  await noor.seesLabel(wren, ...WREN);
  await master.seesLabel(wren, ...WREN);
});

test("labels show allies and mobs", async (t) => {
  const { host, master, noor, table } = await seatedRoom(t);
  const [wren, pip, dunnock, eels] = ["Wren", "Pip", "Dunnock", "Eels"].map((name) => host.addToken(name));
  await table.updateCharacter("pip", { ally: true });
  await table.usePrepared({ preparedId: "bestiary" });
  await master.link(wren, "Wren Ottery");
  await master.link(pip, "Pip Ottery");
  await master.link(dunnock, "Big Dunnock");
  await master.link(eels, "Weir eels");
  await table.applyHarm({ characterId: "weir-eels", stress: 1 });
  for (const person of [master, noor]) {
    await person.seesLabel(pip, "Pip Ottery", "Ally");
    await person.seesLabel(eels, "Weir eels", "3 of 4 standing");
  }
  const colourOf = (token) => noor.tab.local.find(({ attachedTo }) => attachedTo === token.id).style.backgroundColor;
  await table.advanceRound({ to: "ADVANCE_TO_TURN" });
  await noor.seesLabel(wren, "Wren Ottery", "Stress 0/10");
  assert.equal(colourOf(pip), colourOf(wren));
  assert.notEqual(colourOf(pip), colourOf(dunnock));
});

test("a player is seated with an ally, and is waited on for it while it is not hidden", async (t) => {
  const { host, join, master, table } = await seatedRoom(t);
  const pip = host.addToken("Pip");
  await table.updateCharacter("pip", { ally: true });
  await master.link(pip, "Pip Ottery");

  // The director plays an ally until a seat holds it.
  await table.callForRoll({ characterId: "pip", difficulty: "DIE_D6", outOfTurn: true });
  await becomes(() => master.tab.badge, "1");
  const sam = await join("Sam");
  await master.seat("Sam", "Pip Ottery");
  await becomes(() => [sam.tab.badge, sam.tab.notices], ["1", ["Pip Ottery is called on to roll."]]);
  await becomes(() => master.tab.badge, undefined);
  await sam.seesLabel(pip, "Pip Ottery", "Ally");

  master.setVisible(pip, false);
  await becomes(() => [sam.tab.badge, master.tab.badge], [undefined, "1"]);
  await sam.seesLabel(pip);
});

test("a notice isolates a right-to-left name", async (t) => {
  const { master, join, noor, table } = await seatedRoom(t);
  await master.close();
  await join("ליאור");
  await becomes(() => master.tab.notices.at(-1), "\u2068ליאור\u2069 is waiting for a seat.");
  await table.updateCharacter("wren", { name: "\u2069نور 2" });
  await table.callForRoll({ characterId: "wren", difficulty: "DIE_D6" });
  await becomes(() => noor.tab.notices.at(-1), "\u2068نور 2\u2069 is called on to roll.");
  await table.resolveQuickAction({
    characterId: "wren",
    ability: "Boathook",
    difficulty: "DIE_D6",
    dice: { ability: [7], difficulty: 2 },
  });
  await becomes(() => noor.tab.notices.at(-1).split(":")[0], "\u2068نور 2\u2069 rolls 7 against 2");
});
