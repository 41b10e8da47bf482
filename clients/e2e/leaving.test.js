// No way out of a form or a game loses typed work without asking, or misreports what was sent.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, visitor } from "../testkit/browser.js";
import { blockRequests, startFixture } from "../testkit/fixture.js";
import { loseAnswer } from "../testkit/proxy.js";
import { button, confirm, dialog, field, fill, importGame, isGone, messageForm } from "../testkit/table.js";
import { group, openSheet, press, region, sees, unfold } from "../testkit/table.js";

const { browser, server, newGame } = await startFixture();

const title = (page, name) => page.getByRole("heading", { name, level: 1, exact: true }).waitFor();

test("Copy and open, and an invitation in the same tab, ask before they discard a form", async (t) => {
  const { director, link } = await newGame(t, { name: "First" });
  const page = await director();
  await press(page, "Settings");
  await fill(dialog(page), { Helpers: 3 });
  await press(dialog(page), "Copy…");
  await press(dialog(page), "Copy and open");
  await sees(dialog(page), "Your changes to the settings are not saved");
  await confirm(page, "Cancel");
  await confirm(page, "Cancel");
  assert.equal(await field(page, "Helpers").inputValue(), "3");

  await page.goto(await link({ role: "ROLE_SPECTATOR" }));
  await sees(dialog(page), "If you stay, you will find it under Carry on. What you have filled in is not saved.");
  await assertAccessible(page);
  await confirm(page, "Stay");
  assert.equal(await field(page, "Helpers").inputValue(), "3");

  await press(dialog(page), "Copy…");
  await press(dialog(page), "Copy and open");
  await press(dialog(page), "Copy and open");
  await title(page, "First, again");
  await press(page, "New character");
  await fill(dialog(page), { Name: "Half made" });
  await page.goto(await link({ role: "ROLE_SPECTATOR" }));
  await press(dialog(page), "Leave anyway");
  await title(page, "First");
});

test("Leave, Back and a prompt's Go ask about whatever is typed", async (t) => {
  const { director, table } = await newGame(t);
  const page = await director();
  await press(page, "Settings");
  await fill(dialog(page), { Helpers: 3 });
  await press(dialog(page), "Delete…");
  await table.attack({ targetIds: ["tobit"], difficulty: "DIE_D6" });
  await press(dialog(page), "Go to Tobit Sallowgate");
  await confirm(page, "Keep editing");
  await press(dialog(page), "Go to Tobit Sallowgate");
  await confirm(page, "Discard");
  await isGone(dialog(page));
  await sees(region(page, "Sheet"), "Tobit Sallowgate");

  await messageForm(page).getByRole("textbox").fill("The fog lifts");
  for (const leave of [() => press(page, "Leave"), () => page.evaluate(() => history.back())]) {
    await leave();
    await sees(dialog(page), "What you have typed at the table has not been sent.");
    await confirm(page, "Stay");
  }
  await press(page, "Leave");
  await press(dialog(page), "Leave anyway");
  await region(page, "Carry on").waitFor();
});

test("Leave and a reload ask about an intention on another sheet, until it is sent", async (t) => {
  const { director, table } = await newGame(t);
  const page = await director();
  const asksAbout = async (name) => {
    await openSheet(page, "Pip");
    await press(page, "Leave");
    await sees(dialog(page), `What you have typed for ${name} has not been sent.`);
    await confirm(page, "Stay");
  };
  await fill(page, { "What do you try?": "Hook the rope" });
  await asksAbout("Wren Ottery");
  await Promise.all([page.waitForEvent("dialog"), page.evaluate(() => location.reload())]);
  await table.resolveAction({ characterId: "wren", ability: "Knots", difficulty: "DIE_D6" });

  await table.attack({ targetIds: ["tobit"], difficulty: "DIE_D6" });
  await press(page, "Go to Tobit Sallowgate");
  await fill(page, { "How do you defend?": "Duck" });
  await asksAbout("Tobit Sallowgate");
  await openSheet(page, "Tobit");
  await press(page, "Defend");
  await group(page, "Last roll").waitFor();
  await press(page, "Leave");
  await region(page, "Carry on").waitFor();
});

test("a form that has been sent is not said to be discarded", async (t) => {
  const { director, proxy, session } = await newGame(t);
  const page = await director();
  await press(page, "New character");
  await fill(dialog(page), { Name: "Odo", "Skill set": "Eel Catcher" });
  const release = blockRequests(proxy, /\/characters(\?|$)/);
  await press(dialog(page), "Create");
  await press(dialog(page), "Cancel");
  await sees(dialog(page), "it may still go through");
  assert.equal(await button(page, "Discard").count(), 0);
  await confirm(page, "Keep it open");
  await page.keyboard.press("Escape");
  await confirm(page, "Close it anyway");
  await isGone(dialog(page));
  release();
  await sees(region(page, "Cast"), "Odo");
  assert.equal((await session()).characters.filter(({ name }) => name === "Odo").length, 1);
});

test("a removed seat's form stays until its user lets it go", async (t) => {
  const { director, table } = await newGame(t);
  const page = await director();
  await press(page, "New scene");
  await fill(dialog(page), { Description: "An hour’s work" });
  await table.deleteSeat((await table.listSeats()).seats[0].id);
  await sees(dialog(page), "has been removed");
  await confirm(page, "Stay");
  assert.equal(await field(dialog(page), "Description").inputValue(), "An hour’s work");
  await press(dialog(page), "Cancel");
  await confirm(page, "Discard");
  await sees(page, "Disconnected");
  await press(page, "Leave");
  await sees(page.getByRole("alert"), "has been removed");
});

test("deleting your own table is no error, even if the answer is lost", async (t) => {
  for (const fault of [undefined, loseAnswer]) {
    const { director, proxy, session } = await newGame(t, { name: "Doomed" });
    const page = await director();
    await press(page, "Settings");
    await fill(dialog(page), { Helpers: 3 });
    await press(dialog(page), "Delete…");
    blockRequests(proxy, /^\/v1\/sessions(\?|$)/); // the lobby must be right before it can list the games again
    const blockLists = proxy.rule;
    proxy.rule = (call) => (call.method === "DELETE" ? fault : blockLists(call));
    await press(dialog(page), "Delete for good");
    await sees(page.getByRole("status"), "Doomed has been deleted.");
    assert.equal(await page.getByRole("alert").textContent(), "");
    assert.equal(await button(page, "Doomed").count(), 0);
    await assert.rejects(session(), { reason: "SESSION_NOT_FOUND" });
  }
});

test("an import whose answer is lost opens its one game", async (t) => {
  const { table, proxy } = await newGame(t, { name: "Twice told" });
  const page = await visitor(t, browser);
  await page.goto(proxy.url);
  await unfold(page, "Or bring your own");
  proxy.rule = ({ url }) => (url.includes(":import") ? loseAnswer : undefined);
  await importGame(page, table);
  await title(page, "Twice told");
  assert.equal((await server.listSessions()).sessions.filter(({ name }) => name === "Twice told").length, 2);
});
