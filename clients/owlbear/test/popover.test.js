// Targeting by token, and what the popover keeps while it is closed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, PHONE } from "../../testkit/browser.js";
import { startOwlbear } from "../../testkit/owlbear/fixture.js";
import { becomes } from "../../testkit/server.js";
import { dialog, field, fill, group, isGone, messageForm, pick, press, sees, tick } from "../../testkit/table.js";

const { seatedRoom } = await startOwlbear();

const VESPER = "Captain Vesper Coldharbour";

/** Noor is on a phone that is denied storage, with her popover open at Wren's turn. */
async function start(t) {
  const room = await seatedRoom(t, { browsing: PHONE, storage: "denied" });
  const { host, master, noor, table } = room;
  const [wren, vesper, dunnock] = ["Wren", "Vesper", "Dunnock"].map((name) => host.addToken(name));
  const commands = Object.entries({ wren, vesper, dunnock }).map(([characterId, { id }]) => ({
    updateCharacter: { characterId, character: { metadata: { "owlbear.tokens": id } } },
  }));
  await table.batch({ commands });
  await master.seesLabel(dunnock, "Big Dunnock");
  await noor.seesLabel(dunnock, "Big Dunnock");
  await noor.open();
  await sees(noor.popover, "What do you try?");
  const giveTurn = async (id) => {
    do await table.advanceRound({ to: "ADVANCE_TO_TURN" });
    while ((await room.session()).scene.activeCharacterId !== id);
  };
  return { ...room, wren, vesper, dunnock, giveTurn };
}

const hasValue = (person, label, value) => becomes(() => field(person.popover, label).inputValue(), value);

test("a token that was selected before the turn is its target, in plain sight on a phone", async (t) => {
  const { master, noor, wren, vesper, dunnock, giveTurn } = await start(t);
  await giveTurn("tobit");
  await isGone(field(noor.popover, "Target"));
  noor.select(vesper);
  await noor.seesSheet(VESPER);
  await giveTurn("wren");
  await hasValue(noor, "Target", "vesper");

  const line = await noor.popover.getByText(`Wren Ottery targets ${VESPER}.`).boundingBox();
  assert.ok(line.y >= 0 && line.y + line.height <= 720 && line.x + line.width <= 360, JSON.stringify(line));
  await assertAccessible(await noor.frame(), ["dark"]);
  await press(noor.popover, "Clear the target");
  await hasValue(noor, "Target", "");

  // The same with the popover closed.
  await noor.close();
  await giveTurn("tobit");
  noor.select(dunnock);
  await giveTurn("wren");
  await noor.open();
  await hasValue(noor, "Target", "dunnock");

  // And for a director, whose Attack takes the target.
  // Wren's sheet is open already, so another is opened first, to see when her selection arrives.
  master.select(vesper);
  await master.seesSheet(VESPER);
  master.select(wren);
  await master.seesSheet("Wren Ottery");
  await giveTurn("vesper");
  await sees(master.popover, `${VESPER} targets Wren Ottery.`);
  await press(master.popover, "Attack");
  assert.ok(await group(dialog(master.popover), "Who must defend").getByLabel("Wren Ottery").isChecked());
});

test("reopening keeps what was typed and picked, for as long as its roll is open", async (t) => {
  const { noor, table, vesper, giveTurn, last } = await start(t);
  noor.select(vesper);
  await hasValue(noor, "Target", "vesper");
  await field(noor.popover, "Target").selectOption("dunnock");
  await fill(noor.popover, { "What do you try?": "Trip him" });
  await pick(noor.popover, "d10 Boathook");
  await sees(group(noor.popover, "In force"), "Against Big Dunnock");
  await noor.close();
  await table.narrate({ text: "The barge lurches." });
  await noor.open();
  await hasValue(noor, "What do you try?", "Trip him");
  await noor.reopen();
  await press(noor.popover, "Roll");
  await sees(noor.popover, "Wren Ottery has acted");
  const { intention, ability, terms } = await last("actionResolved");
  assert.deepEqual([intention, ability, terms.targets.map(({ id }) => id)], ["Trip him", "Boathook", ["dunnock"]]);

  // Selecting the same token again is a new choice.
  await giveTurn("wren");
  await hasValue(noor, "Target", "vesper");
  await field(noor.popover, "Target").selectOption("");
  await noor.reopen();
  await hasValue(noor, "Target", "");
  await noor.close();
  noor.select();
  noor.select(vesper);
  await noor.open();
  await hasValue(noor, "Target", "vesper");

  // In free play only the log says that the roll was made meanwhile.
  await table.endTurns();
  await sees(noor.popover, /free play/i);
  await fill(noor.popover, { "What do you try?": "Swim" });
  await noor.reopen();
  await hasValue(noor, "What do you try?", "Swim");
  await noor.close();
  await table.resolveAction({ characterId: "wren", ability: "Boathook", difficulty: "DIE_D6" });
  await noor.open();
  await hasValue(noor, "What do you try?", "");
});

test("a selection never covers a defence that is owed, or changes a call", async (t) => {
  const { master, noor, table, wren, vesper, dunnock, giveTurn } = await start(t);
  await table.callForRoll({ characterId: "wren", difficulty: "DIE_D6" });
  noor.select(dunnock);
  await sees(noor.popover, "The director’s call sets the target.");
  await table.cancelCall({ characterId: "wren" });

  await giveTurn("tobit");
  await noor.close();
  await master.close();
  noor.select(vesper);
  master.select(wren);
  await table.attack({ targetIds: ["wren", "dunnock"], difficulty: "DIE_D6" });
  await noor.open();
  await fill(noor.popover, { "How do you defend?": "Duck" });
  noor.select(dunnock);
  await noor.reopen();
  await hasValue(noor, "How do you defend?", "Duck");
  await master.open();
  await sees(master.popover, "Big Dunnock is in danger");
});

test("with no storage, reopening keeps an unsent whisper, an unread one, and an unanswered roll's request id", async (t) => {
  const { noor, table, events } = await start(t);
  const rolls = [];
  await noor.page.routeWebSocket(/socket/, (socket) => {
    const server = socket.connectToServer();
    socket.onMessage((frame) => {
      const { method, request } = JSON.parse(frame);
      if (method !== "ResolveAction" || rolls.push(request) > 1) server.send(frame);
    });
  });
  await noor.reopen();
  await press(noor.popover, "Roll");
  await becomes(() => rolls.length, 1);
  await noor.close();
  await table.narrate({ text: "The rope is cut.", whisper: { characterIds: ["wren"] } });
  await noor.open();
  await sees(noor.popover, "Your last move did not reach the game");
  await press(noor.popover, "Roll");
  await becomes(async () => (await events("actionResolved")).length, 1);
  assert.ok(rolls[0].requestId);
  assert.equal(rolls[1].requestId, rolls[0].requestId);

  await press(noor.popover, "Read");
  const message = messageForm(noor.popover);
  await tick(message, "Whisper");
  await message.getByRole("textbox").fill("By whom?");
  await noor.reopen();
  await press(message, "Whisper");
  await becomes(async () => (await events("narrated")).map(({ text, whisper }) => whisper && text).at(-1), "By whom?");
});
