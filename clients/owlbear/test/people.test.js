import assert from "node:assert/strict";
import { test } from "node:test";
import { Boonbane } from "../../js/src/index.js";
import { assertAccessible, PHONE, visitor } from "../../testkit/browser.js";
import { THEMES } from "../../testkit/owlbear/host.js";
import { startOwlbear } from "../../testkit/owlbear/fixture.js";
import { becomes } from "../../testkit/server.js";
import { button, dialog, field, press, region, sees, unfold } from "../../testkit/table.js";

const { binary, browser, newRoom } = await startOwlbear();

const seatsOf = async (table) => (await table.listSeats()).seats.map(({ name }) => name).sort();

async function makeSpareKey({ popover }) {
  await press(popover, "Make a spare key");
  return field(dialog(popover), "Your spare key").inputValue();
}

async function useKey({ popover }, key) {
  if (!(await field(popover, "Spare key").isVisible())) await unfold(popover, "I have a spare key");
  await field(popover, "Spare key").fill(key);
  await button(popover, "Use the key").and(popover.locator(":not([aria-disabled])")).click();
}

test("a reload, a restart of the server and the game master's absence lose nobody their seat", async (t) => {
  const { join, startSample } = await newRoom(t);
  const [master, noor] = [await join("Ada", { role: "GM" }), await join("Noor")];
  const table = await startSample(master);
  await master.seat("Noor", "Tobit Sallowgate");
  master.leave();
  await binary.stop();
  await binary.start();
  await noor.reload();
  await noor.open();
  await region(noor.popover, "Sheet").getByRole("heading", { name: "Tobit Sallowgate" }).waitFor();
  await table.advanceRound({ to: "ADVANCE_TO_TURN" });
  await becomes(() => noor.tab.badge, "1");
  await master.reload();
  await master.open();
  await button(master.popover, "Room").waitFor();
});

test("with storage denied, a player is seated again and the director comes back with a spare key", async (t) => {
  const { join, startSample } = await newRoom(t);
  const permissions = ["clipboard-read", "clipboard-write"];
  const master = await join("Ada", { role: "GM", storage: "denied", browsing: { permissions } });
  const noor = await join("Noor", { storage: "denied" });
  const table = await startSample(master);
  await master.seat("Noor", "Wren Ottery");
  assert.equal(await master.storage(), "denied");

  // The background page remembers for the popover.
  await master.close();
  await master.open();
  await press(master.popover, "Keep a key");
  const replaced = await makeSpareKey(master);
  await master.finish("Close");
  await press(master.popover, "Room");
  await press(master.popover, "Spare key");
  const frame = await master.frame();
  await frame.evaluate(`{
    const { send } = WebSocket.prototype;
    WebSocket.prototype.send = function (text) {
      setTimeout(() => send.call(this, text), text.includes("DeleteSeat") ? 500 : 0);
    };
  }`);
  const key = await makeSpareKey(master);
  const spares = (await seatsOf(table)).filter((name) => name === "Spare key");
  assert.equal(spares.length, 1, "the old key must be dead by the time that the new one shows");
  await press(master.popover, "Copy");
  await button(master.popover, "Copied").waitFor();
  assert.equal(await master.page.evaluate("navigator.clipboard.readText()"), key);

  const { token: players } = await table.createSeat({ name: "Outsider", role: "ROLE_PLAYER" });
  await master.reload();
  await master.open();
  await sees(master.popover, "a game that this browser has no seat in");
  for (const [pasted, why] of [
    [replaced, "has been replaced"],
    [players, "not a director’s key"],
    [key.replace("tenant=", "tenant=other"), "is for a game in “other"],
    [key.slice(0, -4), "cut short"],
  ]) {
    await useKey(master, pasted);
    await sees(master.popover, why);
  }
  await useKey(master, ` <${key}> `);
  await button(master.popover, "Room").waitFor();

  await noor.reload();
  await master.seat("Noor"); // the form has her character ticked
  await noor.open();
  await sees(noor.popover, "What do you try?");
  assert.deepEqual(await seatsOf(table), ["Ada", "Ada", "Leak test", "Noor", "Outsider", "Spare key"]);

  // The key is never spent, and opens the full table too.
  const page = await visitor(t, browser);
  await page.goto(key);
  await button(page, "Invite").waitFor();
});

test("Owlbear's roles, ids and metadata give no right, and lead nobody away", async (t) => {
  const { host, tenant, join, startSample } = await newRoom(t);
  const [master, noor] = [await join("Ada", { role: "GM" }), await join("Noor")];
  const table = await startSample(master);
  await master.seat("Noor", "Wren Ottery");

  // Someone takes Noor's id and name, and then a game master's role.
  const double = await join("Noor");
  await double.open();
  await sees(double.popover, "has yet to give you a seat");
  double.tab.change({ role: "GM" });
  await sees(double.popover, "a game that this browser has no seat in");
  assert.equal(double.tab.menus.size, 0);
  double.leave();

  // A player makes a game, seats the game master in it, and says that it is the room's.
  const { token } = await new Boonbane({ url: binary.url }).createGuest({ tenant: tenant.id });
  const cheat = new Boonbane({ url: binary.url, token });
  const decoy = (await cheat.createSession({ name: "Decoy" })).session.id;
  const { userId } = Object.values(master.tab.player.metadata)[0];
  await cheat.session(decoy).createSeat({ userId, role: "ROLE_DIRECTOR" });
  for (const value of [{ not: "an id" }, "../../me", decoy])
    host.setMetadata({ [Object.keys(host.metadata)[0]]: value });
  for (const person of [master, noor]) {
    await person.reload();
    await person.open();
    await sees(person.popover, "The Bell of Tallow Weir");
    await sees(person.popover, /^Connected$/);
  }
  assert.deepEqual(await seatsOf(table), ["Ada", "Leak test", "Noor"]);
});

test("the room follows its game master to another game, even with its metadata full", async (t) => {
  const { host, join, startSample } = await newRoom(t);
  host.setMetadata({ "another/extension": "x".repeat(15_970) });
  const [master, noor] = [await join("Ada", { role: "GM" }), await join("Noor")];
  await startSample(master);
  await master.seat("Noor", "Wren Ottery");
  await noor.open();
  await sees(noor.popover, "What do you try?");

  await press(master.popover, "Leave");
  await unfold(master.popover, "Or bring your own");
  await field(master.popover, "Name of the game").fill("Second Tide");
  await press(master.popover, "Start an empty table");
  await master.seat("Noor");
  await sees(noor.popover, "Second Tide");
  await press(master.popover, "Leave");
  await press(master.popover, "The Bell of Tallow Weir");
  await sees(noor.popover, "What do you try?");
  assert.deepEqual(Object.keys(host.metadata), ["another/extension"]);
});

test("the lobby says nothing from an old list of games, or before it has one", async (t) => {
  const { join } = await newRoom(t);
  const master = await join("Ada", { role: "GM" });
  await master.open();
  await press(master.popover, "Start the sample adventure");
  await sees(master.popover, /^Connected$/);
  const frame = await master.frame();
  await frame.evaluate(`{
    const record = () => lobbies.push(document.querySelector(".lobby")?.textContent ?? "");
    new MutationObserver(record).observe(document.body, { subtree: true, childList: true });
    var lobbies = [];
  }`);
  const shown = async () => (await frame.evaluate("lobbies.splice(0)")).join();

  await press(master.popover, "Leave");
  await press(master.popover, "The Bell of Tallow Weir");
  await press(master.popover, "Settings");
  assert.doesNotMatch(await shown(), /has no seat in/);

  await press(dialog(master.popover), "Delete…");
  await press(dialog(master.popover), "Delete for good");
  await sees(master.popover, "has no seat in");
  assert.doesNotMatch(await shown(), /My games/);
});

test("a tenant that is not ready for a room says so, and the room carries on once it is", async (t) => {
  const { tenant, join } = await newRoom(t, {});
  const master = await join("Ada", { role: "GM" });
  await master.open();
  await sees(master.popover, `takes no guests in “${tenant.id}”`);
  await tenant.updateTenant({ guests: true });
  await press(master.popover, "Start the sample adventure");
  await sees(master.popover.getByRole("alert"), "You cannot start a game here");
});

test("on a phone, each view is accessible in both of Owlbear's themes", async (t) => {
  const { host, join, startSample } = await newRoom(t);
  const master = await join("Ada", { role: "GM", browsing: PHONE });
  const noor = await join("Noor of the Exceedingly Long and Unbreakable Name", { browsing: PHONE });
  const check = async (person) => {
    const frame = await person.frame();
    for (const [name, paper] of Object.entries({ light: "rgb(221, 225, 238)", dark: "rgb(30, 34, 49)" })) {
      person.tab.setTheme(THEMES[name]);
      await becomes(() => frame.evaluate("getComputedStyle(document.body).backgroundColor"), paper);
      assert.equal(await frame.evaluate("document.documentElement.style.colorScheme"), name);
      await assertAccessible(frame, [name]);
    }
  };
  await Promise.all([master.open(), noor.open()]);
  await sees(master.popover, "Choose the game");
  await check(master);
  await startSample(master);
  await sees(noor.popover, "has yet to give you a seat");
  await check(noor);
  await check(master);
  await press(master.popover, "Give seats");
  await sees(master.popover, "No seat yet");
  await check(master);
  await master.finish("Close");
  await master.seat("Noor", "Wren Ottery");
  await sees(noor.popover, "What do you try?");
  await check(noor);
  await master.choose("Make an adversary", host.addToken("Eel"));
  await check(master);
});
