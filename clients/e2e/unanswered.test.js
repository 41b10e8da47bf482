// A move that gets no answer is applied once or not at all, and the page says which.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "../testkit/browser.js";
import { blockRequests, startFixture } from "../testkit/fixture.js";
import { answer, swallowAnswer } from "../testkit/proxy.js";
import { until } from "../testkit/server.js";
import { button, confirm, dialog, field, fill, group, isGone, pick, press } from "../testkit/table.js";
import { pressOnSheet, region, sees } from "../testkit/table.js";

const { binary, newGame } = await startFixture();
const NO_ANSWER = "Your last move has no answer yet";
const WENT_THROUGH = "Your last move went through";
const NOT_MADE = "Your last move did not reach the game";

/** Puts the page's clock past the end of the library's retries. */
const skipRetries = (page) => page.evaluate("{ const { now } = Date; Date.now = () => now() + 60_000; }");
const sent = (proxy, verb) => proxy.requests.filter(({ url }) => url.pathname.endsWith(verb));
/** A proxy's rule that fails every call, but serves the page. */
const drop = ({ url }) => (url.startsWith("/v1/") ? (response) => response.destroy() : undefined);

/** Lets the command that `act` sends be applied, and takes the server out of reach before the page hears of it. */
async function failAfterApplying({ proxy, session }, act) {
  const { revision } = await session();
  proxy.rule = ({ requestId }) => {
    if (!requestId) return undefined;
    proxy.rule = drop;
    proxy.sockets.forEach((socket) => socket.freeze());
    return swallowAnswer;
  };
  await act();
  await until("the command to be applied", async () => (await session()).revision > revision);
  proxy.cut();
}

test("a roll that the server applied before it died counts once, however long the server is down", async (t) => {
  const game = await newGame(t);
  const { player, table, proxy, events } = game;
  await table.endScene();
  const page = await player("wren");
  await failAfterApplying(game, () => press(page, "Roll"));
  await binary.stop();
  proxy.rule = () => undefined;
  await skipRetries(page);
  await sees(page, NO_ANSWER);
  await assertAccessible(page, ["light"]);
  await pick(page, "d12");
  await button(page, "Roll").dispatchEvent("click");

  await binary.start();
  await sees(page, WENT_THROUGH);
  await group(page, "Last roll").waitFor();
  assert.equal((await events("actionResolved")).length, 1);
  await press(page, "Roll");
  await until("a second roll, now that it is meant", async () => (await events("actionResolved")).length === 2);
  await isGone(page.getByText(WENT_THROUGH));
});

test("a form whose answer was lost closes by itself, having created one character", async (t) => {
  const game = await newGame(t);
  const { director, proxy, session } = game;
  const page = await director();
  await press(page, "New character");
  await fill(dialog(page), { Name: "Odo", "Skill set": "Eel Catcher" });
  await failAfterApplying(game, () => press(dialog(page), "Create"));
  await sees(dialog(page), NO_ANSWER);
  await skipRetries(page);
  proxy.rule = () => undefined;
  await isGone(dialog(page));
  assert.equal((await session()).characters.filter(({ name }) => name === "Odo").length, 1);
});

test("a move that never arrived is not sent late, and keeps its form", async (t) => {
  const { director, proxy, sheet } = await newGame(t);
  const page = await director();
  await pressOnSheet(page, "Harm");
  await fill(dialog(page), { Stress: 2 });
  proxy.rule = drop;
  await press(dialog(page), "Apply harm");
  await until("the move to leave", () => sent(proxy, ":applyHarm").length);
  await skipRetries(page);
  await until("a search of the log", () => sent(proxy, "/changes").length > 1);
  proxy.rule = () => undefined;
  await sees(dialog(page), NOT_MADE);
  assert.equal((await sheet("wren")).stress, 0);
  await confirm(page, "Apply harm");
  assert.equal((await sheet("wren")).stress, 2);
});

test("a reload finds out what became of a move", async (t) => {
  const game = await newGame(t);
  const { director, proxy, events } = game;
  const page = await director();
  const narrate = async (text) => {
    await field(page, "Narrate").fill(text);
    await press(page, "Say");
  };
  const reload = async () => {
    await sees(page, "Reconnecting…");
    await page.reload();
    proxy.rule = () => undefined;
  };
  await failAfterApplying(game, () => narrate("The bell tolls."));
  await reload();
  await sees(page.locator(".prompt"), /went through.*The bell tolls/);
  assert.equal(await field(page, "Narrate").inputValue(), "");
  proxy.rule = drop;
  await narrate("The bell cracks.");
  await reload();
  await sees(page, NOT_MADE);
  assert.equal(await field(page, "Narrate").inputValue(), "The bell cracks.");
  assert.equal((await events("narrated")).length, 1);
});

test("a phone can leave while a move is unanswered, and is told of it on coming back", async (t) => {
  const game = await newGame(t);
  const page = await game.player("wren");
  await failAfterApplying(game, () => press(page, "Roll"));
  await sees(page, "Reconnecting…");
  await press(page, "Leave");
  game.proxy.rule = () => undefined;
  await region(page, "Carry on").getByRole("button").first().click();
  await sees(page, WENT_THROUGH);
  assert.equal((await game.events("actionResolved")).length, 1);
});

test("a move that a full server turns away gives that reason", async (t) => {
  const { player, proxy } = await newGame(t);
  const page = await player("wren");
  const details = [{ "@type": "type.googleapis.com/google.rpc.ErrorInfo", reason: "QUOTA_EXCEEDED" }];
  const full = answer(429, JSON.stringify({ code: 8, message: "The server is too full.", details }));
  proxy.rule = ({ requestId }) => requestId && full;
  await press(page, "Roll");
  await sees(page, /nothing has changed.*The server is too full/);
});

test("a delayed copy of a lost move is reported if it lands, and cannot land beside the next move", async (t) => {
  const { player, table, proxy, events } = await newGame(t);
  await table.endScene();
  const page = await player("wren");
  /** Loses a roll, and returns a function that delivers it after all. */
  const loseRoll = async () => {
    proxy.rule = ({ requestId }) => requestId && answer(501, "");
    await press(page, "Roll");
    await sees(page, NOT_MADE);
    proxy.rule = () => undefined;
    const { requestId } = sent(proxy, ":resolveAction").at(-1);
    return () => table.resolveAction({ characterId: "wren", ability: "Knots", difficulty: "DIE_D6" }, { requestId });
  };

  const deliverFirst = await loseRoll();
  await deliverFirst();
  await sees(page, WENT_THROUGH);
  await isGone(page.getByText(NOT_MADE));

  const deliverSecond = await loseRoll();
  await pick(page, "d12");
  await press(page, "Roll");
  await sees(group(page, "Last roll"), "Boathook");
  await assert.rejects(deliverSecond(), { reason: "REQUEST_ID_REUSED" });

  const deliverThird = await loseRoll();
  const release = blockRequests(proxy, /:resolveAction/);
  await press(page, "Roll");
  await deliverThird();
  release();
  await sees(page, "Your earlier move reached the game after all, so this one was not made.");
  assert.equal((await events("actionResolved")).length, 3);
});

test("a counter takes no more ticks while one is unanswered, and the stream settles one with no answer", async (t) => {
  const { director, proxy, events } = await newGame(t);
  const page = await director();
  const plus = region(page, "Scene")
    .getByRole("button", { name: /^Raise / })
    .first();
  const release = blockRequests(proxy, /:tickCounter/);
  await plus.click();
  await sees(page, NO_ANSWER);
  await plus.click();
  await sees(page, "That was not sent");
  release();
  await isGone(page.getByText(NO_ANSWER));
  assert.equal((await events("counterMoved")).length, 1);

  proxy.rule = ({ requestId }) => requestId && swallowAnswer;
  await press(page, "Next turn");
  await sees(region(page, "Turn tracker"), "Tobit Sallowgate’s turn");
  await isGone(page.locator("[aria-busy]"));
  assert.equal(sent(proxy, ":advanceRound").length, 1);
});

test("a roll that is answered keeps Roll busy until the page shows it", async (t) => {
  const { player, table, proxy, events } = await newGame(t);
  await table.endScene();
  const page = await player("wren");
  await sees(page, "to succeed");
  const release = blockRequests(proxy, /:watch/);
  proxy.cut();
  await sees(page, "Reconnecting…");
  await press(page, "Roll");
  await until("the roll", async () => (await events("actionResolved")).length);
  await sees(page, NO_ANSWER);
  assert.equal(await button(page, "Roll").isDisabled(), true);
  release();
  await group(page, "Last roll").waitFor();
  await isGone(page.getByText(NO_ANSWER));
});
