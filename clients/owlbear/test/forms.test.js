// A seat's language, and its half-filled forms, in the popover.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startOwlbear } from "../../testkit/owlbear/fixture.js";
import { dialog, field, pick, press, region, sees, unfold } from "../../testkit/table.js";

const { seatedRoom } = await startOwlbear();

test("a player's language outlasts the popover, with storage denied", async (t) => {
  const { noor, table } = await seatedRoom(t, { storage: "denied" });
  const { changes } = await table.withLanguage("ja").listChanges({ newestFirst: true });
  const { summary } = changes[0].events.at(-1);
  const seesJapanese = async () => {
    await press(noor.popover, "Log");
    await sees(region(noor.popover, "Log").locator("[lang=ja]"), summary);
  };
  await noor.open();
  await press(noor.popover, "At the table:");
  await sees(dialog(noor.popover), "Ada");
  await pick(dialog(noor.popover), "日本語");
  await noor.finish("Close");
  await seesJapanese();
  await noor.reopen();
  await seesJapanese();
});

test("a player's form stays when the room moves to another game, until they let it go", async (t) => {
  const { master, noor } = await seatedRoom(t);
  await noor.open();
  await press(noor.popover, "Declare");
  const typed = dialog(noor.popover).getByRole("textbox").first();
  await typed.fill("Cut the rope");
  await press(master.popover, "Leave");
  await unfold(master.popover, "Or bring your own");
  await field(master.popover, "Name of the game").fill("Second Tide");
  await press(master.popover, "Start an empty table");
  await sees(dialog(noor.popover), "The room has moved on from this game.");
  await noor.finish("Stay");
  assert.equal(await typed.inputValue(), "Cut the rope");

  await press(dialog(noor.popover), "Cancel");
  await noor.finish("Discard");
  await press(noor.popover, "Leave");
  await master.seat("Noor");
  await sees(noor.popover, "Second Tide");
});
