// A director who works ahead of the server's answers, or while others play, is not refused for it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { blockRequests, startFixture } from "../testkit/fixture.js";
import { until } from "../testkit/server.js";
import { confirm, dialog, openSheet, press, pressOnSheet, region, sees, tick } from "../testkit/table.js";

const { newGame } = await startFixture();

const seesTurnOf = (page, name) => sees(region(page, "Turn tracker"), `${name}’s turn`);

test("an attack that is begun before Give the turn is answered is made in that turn", async (t) => {
  const { director, proxy, sheet } = await newGame(t);
  const page = await director();
  await openSheet(page, "Captain Vesper");
  const release = blockRequests(proxy, /:advanceRound/);
  await pressOnSheet(page, "Give the turn");
  await pressOnSheet(page, "Attack");
  await tick(dialog(page), "Wren");
  release();
  await seesTurnOf(page, "Captain Vesper Coldharbour");
  await confirm(page, "Attack");
  assert.equal((await sheet("vesper")).play.actionUsed, true);
});

test("a counter is ticked though the turn ends while the tick is on its way", async (t) => {
  const { director, table, proxy, events } = await newGame(t);
  const page = await director();
  const release = blockRequests(proxy, /:tickCounter/);
  await press(page, "Raise The bell");
  await table.advanceRound({ to: "ADVANCE_TO_TURN" });
  release();
  await until("the tick", async () => (await events("counterMoved")).length);
});

test("a call outlasts a turn that ends while it is written, and talk while it is sent", async (t) => {
  const { director, table, proxy, sheet } = await newGame(t);
  const page = await director();
  await openSheet(page, "Mother Maud");
  await pressOnSheet(page, "Call for a roll");
  await table.advanceRound({ to: "ADVANCE_TO_TURN" });
  await seesTurnOf(page, "Tobit Sallowgate");
  proxy.rule = ({ requestId }) => requestId && ((_, forward) => table.narrate({ text: "Rain." }).then(() => forward()));
  await confirm(page, "Call for the roll");
  assert.equal((await sheet("maud")).play.calledRoll.waitsForTurn, true);
});
