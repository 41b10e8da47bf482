// A director manages seats, and everyone sees who is at the table.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Boonbane } from "../js/src/index.js";
import { assertAccessible, launch, PHONE, visitor } from "../testkit/browser.js";
import { loseAnswer, startProxy } from "../testkit/proxy.js";
import { startServer, until } from "../testkit/server.js";
import { button, confirm, dialog, field, fill, group, invite, isGone, pick, press } from "../testkit/table.js";
import { region, sees, startSample, tick } from "../testkit/table.js";

const adminKey = "an-admin-key-for-these-tests";
const [binary, browser] = await Promise.all([startServer("--admin-key", adminKey), launch()]);
after(() => Promise.all([browser.close(), binary.stop()]));
const admin = new Boonbane({ url: binary.url, token: adminKey });

/** A guest who directs the sample adventure, in a tenant of their own. */
async function newTable(t) {
  const { tenant } = await admin.createTenant({ guests: true, usersCreateSessions: true, quotas: { maxSessions: 5 } });
  const key = new Boonbane({ url: binary.url, token: (await admin.tenant(tenant.id).createKey()).secret });
  const proxy = await startProxy(binary.url);
  t.after(() => proxy.stop());
  const page = await visitor(t, browser);
  await startSample(page, `${proxy.url}/?tenant=${tenant.id}`);
  const table = key.session((await key.listSessions()).sessions[0].id);
  const seat = async (name) => (await table.listSeats()).seats.find((each) => each.name === name);
  const open = async (link) => {
    const other = await visitor(t, browser, PHONE);
    await other.goto(link);
    return other;
  };
  /** Loses the answer to the next write that matches. */
  const loseNext = (pattern) => {
    proxy.rule = ({ method, url }) => {
      if (!pattern.test(`${method} ${url}`)) return undefined;
      proxy.rule = () => undefined;
      return loseAnswer;
    };
  };
  return { page, table, proxy, seat, open, loseNext };
}

test("an invitation is seen to be claimed, and can be replaced before and after that", async (t) => {
  const { page, seat, open, loseNext } = await newTable(t);
  const lost = await invite(page, "Wren Ottery", "Noor");
  const before = await seat("Noor");
  await page.reload();
  await press(page, "Invite");
  const replace = async () => {
    await press(dialog(page), "Noor");
    await press(dialog(page), "Replace the link…");
    await confirm(page, "Replace the link");
    const link = await field(page, "Invitation for Noor").inputValue();
    await assertAccessible(page, ["light"]);
    await confirm(page, "Cancel");
    return link;
  };
  loseNext(/:replaceToken/);
  const second = await replace();
  assert.deepEqual(await seat("Noor"), before);
  await sees(button(dialog(page), "Noor"), "not yet claimed");
  const noor = await open(lost);
  await sees(noor, "That invitation is cut short, taken, or no longer valid");
  await noor.goto(second);
  await sees(region(noor, "Sheet"), "Wren Ottery");
  await isGone(dialog(page).getByText("not yet claimed"));

  const newPhone = await open(await replace());
  await sees(region(newPhone, "Sheet"), "Wren Ottery");
  await sees(noor.getByRole("alert"), "your link has been replaced");
  assert.equal((await seat("Noor")).id, before.id);
});

test("a seat is given an ally and another role, and is removed, though the answers are lost", async (t) => {
  const { page, table, seat, loseNext } = await newTable(t);
  await table.createCharacter({ id: "dog", name: "Biscuit", kind: "CHARACTER_KIND_COMPLEX", ally: true });
  const { id } = (await table.createSeat({ name: "Noor", role: "ROLE_PLAYER", characterIds: ["wren"] })).seat;
  await press(page, "Invite");
  await press(dialog(page), "Noor");
  await tick(group(dialog(page), "Characters"), "Biscuit");
  await table.updateSeat(id, { characterIds: ["wren", "maud"] });
  loseNext(/^PATCH/);
  await confirm(page, "Save");
  assert.deepEqual((await seat("Noor")).characterIds, ["wren", "dog", "maud"]);

  await press(dialog(page), "Noor");
  await pick(dialog(page), "Director");
  await press(dialog(page), "Save");
  await sees(dialog(page), "A director sees every secret");
  await confirm(page, "Save");
  assert.equal((await seat("Noor")).role, "ROLE_DIRECTOR");

  await press(dialog(page), "Noor");
  await press(dialog(page), "Remove this seat…");
  loseNext(/^DELETE/);
  await confirm(page, "Remove");
  assert.deepEqual([await button(page, "Noor").count(), await seat("Noor")], [0, undefined]);
  await fill(dialog(page), { "Who is it for?": "Sam" });
  await press(dialog(page), "Close");
  await confirm(page, "Keep editing");
});

test("the roster follows the seats, My games marks whom the game waits for, and Quit survives a lost answer", async (t) => {
  const { page, table, open, loseNext } = await newTable(t);
  await table.createSeat({ name: "Unclaimed", role: "ROLE_PLAYER", claimable: true });
  const noor = await open(await invite(page, "Tobit Sallowgate", "Noor"));
  await press(noor, "At the table:");
  const seats = dialog(noor).getByRole("listitem");
  await table.createSeat({ name: "Gallery", role: "ROLE_SPECTATOR" });
  await sees(seats, "Gallery");
  const [director, ...others] = await seats.allTextContents();
  assert.match(director, /Director$/);
  assert.deepEqual(others, ["Noor You Player · Tobit Sallowgate", "Gallery Spectator"]);
  await assertAccessible(noor);
  await confirm(noor, "Close");

  await press(page, "Leave");
  await sees(region(page, "My games"), "Waiting for you");
  await sees(region(page, "My games"), "Director");
  await press(noor, "Leave");
  await press(noor, "Quit");
  loseNext(/^DELETE/);
  await confirm(noor, "Quit");
  await isGone(region(noor, "My games"));
});

test("a list of games that is answered late does not bring back one that was quit", async (t) => {
  const { page, proxy, open } = await newTable(t);
  const noor = await open(await invite(page, "Tobit Sallowgate", "Noor"));
  await press(noor, "Leave");
  await press(noor, "Quit");
  let deliver;
  const holdAnswer = (response, forward) =>
    forward((answer) => (deliver = () => answer.on("data", (line) => response.write(line))));
  proxy.rule = ({ url, overSocket }) => (overSocket && /^\/v1\/sessions(\?|$)/.test(url) ? holdAnswer : undefined);
  await until("the lobby to poll", () => deliver);
  const deliverOld = deliver;
  await confirm(noor, "Quit");
  deliver = undefined;
  deliverOld();
  await until("the next poll", () => deliver);
  assert.equal(await region(noor, "My games").count(), 0);
});
