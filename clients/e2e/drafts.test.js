// Drafts are never lost, or saved to the wrong scene or character.
import assert from "node:assert/strict";
import { test } from "node:test";
import { visitor } from "../testkit/browser.js";
import { answer } from "../testkit/proxy.js";
import { delayed, startFixture } from "../testkit/fixture.js";
import { button, confirm, dialog, field, fill, invite, isGone } from "../testkit/table.js";
import { press, pressOnSheet, region, sees, tick } from "../testkit/table.js";

const { browser, newGame } = await startFixture();

test("Escape, Back and reload ask before they discard a form, and Back stays on the site", async (t) => {
  const page = await (await newGame(t)).director();
  await press(page, "New character");
  await page.keyboard.press("Escape");
  await isGone(dialog(page));

  for (const form of ["New character", "New scene"]) {
    await press(page, form);
    await fill(dialog(page), { Name: "Half made" });
    for (const leave of [() => page.keyboard.press("Escape"), () => page.evaluate(() => history.back())]) {
      await leave();
      await confirm(page, "Keep editing");
    }
    const [asked] = await Promise.all([
      page.waitForEvent("dialog"),
      page.evaluate(() => void setTimeout(() => location.reload())),
    ]);
    assert.equal(asked.type(), "beforeunload");
    assert.equal(await field(dialog(page), "Name").inputValue(), "Half made");
    await press(dialog(page), "Cancel");
    await confirm(page, "Discard");
    await isGone(dialog(page));
  }
  await page.evaluate(() => history.back());
  await region(page, "Carry on").waitFor();
});

test("an edit of one scene is not saved to the next, and a new scene asks before it ends the last", async (t) => {
  const { director, table, session } = await newGame(t);
  const page = await director();
  await table.startScene({ name: "Cellar" });
  await sees(region(page, "Scene"), "Cellar");
  await press(page, "Edit scene");
  await press(dialog(page), "Add obstacle");
  await fill(dialog(page), { Obstacle: "Barrels" });
  await table.startScene({ name: "Quiet Inn" });
  await sees(dialog(page), "This scene has ended");
  assert.equal(await button(dialog(page), "Save").count(), 0);
  await field(dialog(page), "Name").press("Enter");
  await sees(dialog(page), "This ends the scene that is running");
  const { scene } = await session();
  assert.deepEqual([scene.name, scene.obstacles], ["Quiet Inn", []]);
  await confirm(page, "Start afresh");
  await sees(region(page, "Scene"), "Barrels");

  await press(page, "New scene");
  await fill(dialog(page), { Name: "Street" });
  await page.keyboard.press("Enter");
  await sees(dialog(page), "This ends the scene that is running");
  await confirm(page, "Cancel");
  assert.equal((await session()).scene.name, "Cellar");
  await press(dialog(page), "Cancel");
  await confirm(page, "Discard");

  await press(page, "End scene");
  await table.startScene({ name: "Roof" });
  await sees(button(dialog(page), "End scene"), "That scene has ended already.");
});

test("a seat keeps every tick on a slow network, and asks before it is removed or forgotten", async (t) => {
  const { director, table, proxy } = await newGame(t);
  const page = await director();
  const noor = async () => (await table.listSeats()).seats.find(({ name }) => name === "Noor");
  await invite(page, "Wren Ottery", "Noor");
  proxy.rule = () => delayed(400);
  await press(page, "Invite");
  await press(dialog(page), "Noor");
  await tick(dialog(page), "Tobit");
  await tick(dialog(page), "Mother Maud");
  await dialog(page).getByRole("checkbox", { name: "Wren" }).uncheck();
  await confirm(page, "Save");
  assert.deepEqual((await noor()).characterIds.toSorted(), ["maud", "tobit"]);
  proxy.rule = () => undefined;

  await press(dialog(page), "Make an invitation");
  await field(page, "Invitation for Player").waitFor();
  await press(dialog(page), "Player");
  await press(dialog(page), "Remove this seat…");
  assert.equal((await table.listSeats()).seats.length, 3);
  await confirm(page, "Remove");
  await isGone(button(dialog(page), "Player"));
  assert.equal(await field(page, "Invitation for Player").count(), 0, "its link is dead");
  await confirm(page, "Close");

  await press(page, "Leave");
  await press(page, "Forget");
  await confirm(page, "Cancel");
  await press(page, "Forget");
  await confirm(page, "Forget");
  await isGone(button(page, "Forget"));
});

test("a number is left as it is typed", async (t) => {
  const page = await (await newGame(t)).director();
  await pressOnSheet(page, "Harm");
  await fill(dialog(page), { Stress: 100 });
  for (const key of ["Home", "Delete", "2"]) await page.keyboard.press(key);
  assert.equal(await field(dialog(page), "Stress").inputValue(), "200");
});

test("an invitation outlasts a network cut and a reload", async (t) => {
  const { link, proxy } = await newGame(t);
  const page = await visitor(t, browser);
  proxy.rule = ({ url }) => (url.startsWith("/v1/") ? (response) => response.destroy() : undefined);
  await page.goto(await link({ role: "ROLE_PLAYER", characterIds: ["wren"] }));
  await sees(page, "Connecting…");
  proxy.rule = ({ url }) => (url.startsWith("/v1/") ? answer(501, "") : undefined);
  await page.reload();
  await sees(page.getByRole("alert"), "HTTP 501");
  proxy.rule = () => undefined;
  await page.reload();
  await sees(page, "Your turn, Wren Ottery");
  assert.equal(page.url(), `${proxy.url}/`);
});

test("Undo names what it takes back, and never takes a newer move", async (t) => {
  const { director, table, proxy, sheet } = await newGame(t);
  const page = await director();
  await table.applyHarm({ characterId: "tobit", stress: 2 });
  await sees(region(page, "Log"), "takes 2 stress");
  await press(page, "Undo");
  await sees(dialog(page), "Tobit Sallowgate takes 2 stress");
  proxy.rule = ({ url }) => {
    if (!url.includes(":undo")) return undefined;
    proxy.rule = () => undefined;
    const overtaken = table.declareIntention({ characterId: "wren", intention: "Row" });
    return (...exchange) => overtaken.then(() => delayed(0)(...exchange));
  };
  await assert.rejects(confirm(page, "Undo"));
  await sees(dialog(page), "Something newer has happened");
  assert.equal((await sheet("wren")).play.intention, "Row");
  await confirm(page, "Cancel");
  await press(page, "Undo");
  await sees(dialog(page), "Row");
  await confirm(page, "Undo");
  assert.deepEqual([(await sheet("wren")).play.intention, (await sheet("tobit")).stress], ["", 2]);
});
