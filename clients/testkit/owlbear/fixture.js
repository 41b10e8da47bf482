// A server with the built extension, a browser, and a stand-in for Owlbear, for one file's tests.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { Boonbane } from "../../js/src/index.js";
import { launch, visitor } from "../browser.js";
import { inspect } from "../fixture.js";
import { listen } from "../proxy.js";
import { becomes, root, run, scratch, startServer, until } from "../server.js";
import { button, dialog, group, isGone, press, sees, seesSheet, tick } from "../table.js";
import { exposeTimeouts } from "./faults.js";
import { Connection, HostRoom } from "./host.js";
import { assertNoLeak, record, secretsBetween } from "./leaks.js";

const ADMIN_KEY = "the-extension-tests-admin-key";

const FIREFOX = {
  // Playwright's clicks do not reach a frame that has a process of its own.
  "fission.webContentIsolationStrategy": 0,
  // Other sites' frames are denied storage.
  "network.cookie.cookieBehavior": 1,
};

export async function startOwlbear(program) {
  const hostPage = readFileSync(new URL("page.html", import.meta.url));
  const site = await listen((_, response) => response.setHeader("Content-Type", "text/html").end(hostPage));
  // Both browsers, as started here, deny storage to another site's frames. The server's site is 127.0.0.1.
  const origins = { allowed: site.url, denied: site.url.replace("127.0.0.1", "localhost") };

  const built = scratch();
  await run(process.execPath, [join(root, "clients/tools/owlbear.js"), built]);
  const flags = ["--owlbear-dir", built, "--admin-key", ADMIN_KEY, "--cors-origin", Object.values(origins).join()];
  const [binary, browser] = await Promise.all([startServer(...flags), launch(program, { firefoxPrefs: FIREFOX })]);
  after(() => Promise.all([browser.close(), binary.stop(), site.stop()]));
  const admin = new Boonbane({ url: binary.url, token: ADMIN_KEY });

  /** A room in a tenant of its own. When the test ends, all that was sent to the host goes through the leak test. */
  async function newRoom(t, settings = { guests: true, usersCreateSessions: true }) {
    const { id } = (await admin.createTenant({ ...settings, quotas: { maxSessions: 10 } })).tenant;
    const tenant = admin.tenant(id);
    const keyholder = new Boonbane({ url: binary.url, token: (await tenant.createKey({ name: "tests" })).secret });
    const host = new HostRoom();
    let secrets = async () => [];
    t.after(async () => {
      assert.deepEqual(host.mistakes, []);
      assertNoLeak(host.received, await secrets());
    });

    async function join(name, { browsing, storage = "allowed", ...player } = {}) {
      const page = await visitor(t, browser, browsing);
      const person = new Person(page, () => new Connection(host, page, { id: `id-${name}`, name, ...player }));
      await page.addInitScript(exposeTimeouts);
      await page.exposeFunction("toHost", (message) => person.tab?.receive(message));
      return person.arrive(origins[storage], `${binary.url}/owlbear/${id}/manifest.json`);
    }

    /** The game master starts the sample adventure. It gives that game, as the tenant's key sees it. */
    async function startSample(master) {
      await master.open();
      await press(master.popover, "Start the sample adventure");
      await sees(master.popover, /^Connected$/);
      const table = keyholder.session((await keyholder.listSessions()).sessions[0].id);
      const { token } = await table.createSeat({ name: "Leak test", role: "ROLE_SPECTATOR" });
      const views = [await record(table), await record(new Boonbane({ url: binary.url, token }).session(table.id))];
      secrets = () => secretsBetween(...views);
      return table;
    }

    return { host, tenant, keyholder, join, startSample, secrets: () => secrets() };
  }

  /** A room with the sample adventure, its game master, and Noor as Wren. `prepare` gets the host before anyone joins. */
  async function seatedRoom(t, { prepare, ...noorsOptions } = {}) {
    const room = await newRoom(t);
    prepare?.(room.host);
    const master = await room.join("Ada", { role: "GM" });
    const noor = await room.join("Noor", noorsOptions);
    const table = await room.startSample(master);
    await master.seat("Noor", "Wren Ottery");
    return { ...room, ...inspect(table), master, noor, table };
  }
  return { binary, browser, newRoom, seatedRoom };
}

/** What someone can do and see in Owlbear. */
class Person {
  #connect;

  constructor(page, connect) {
    this.page = page;
    this.popover = page.frameLocator("[title=popover]");
    this.#connect = connect;
  }

  async arrive(origin, manifestUrl) {
    this.reload = () => this.arrive(origin, manifestUrl);
    this.leave();
    await this.page.goto(origin);
    this.tab = this.#connect();
    await this.page.evaluate(`install("${manifestUrl}")`);
    return this;
  }

  leave() {
    this.tab?.leave();
    this.tab = undefined;
  }

  open = () => this.tab.showPopover(true);
  close = () => this.tab.showPopover(false);
  select = (...tokens) => this.tab.change({ selection: tokens.map(({ id }) => id) });

  async reopen() {
    await this.close();
    await this.open();
    await sees(this.popover, /^Connected$/);
  }

  /** Hides or shows a token as this person does in Owlbear, by selecting it first. */
  setVisible(token, visible) {
    this.select(token);
    this.tab.room.editToken(token, { visible }, this.tab);
  }

  seesSheet = (name) => seesSheet(this.popover, name);

  /** The popover, for what needs a frame and not a locator. */
  async frame() {
    return (await this.page.locator("[title=popover]").elementHandle()).contentFrame();
  }

  async storage() {
    return (await this.frame()).evaluate(`try { localStorage.length; "allowed" } catch { "denied" }`);
  }

  /** Selects tokens, and picks an entry from their context menu. */
  async choose(label, ...items) {
    this.select(...items);
    const { id, ref, icons } = await until(label, () =>
      [...this.tab.menus.values()].find(({ icons }) => icons[0].label === label),
    );
    assert.ok(items.length <= icons[0].filter.max);
    assert.ok((await fetch(icons[0].icon)).ok, "its icon is missing");
    this.tab.post(ref, "OBR_CONTEXT_MENU_EVENT_CLICK", { id, context: { items }, elementId: randomUUID() });
    await dialog(this.popover).waitFor();
  }

  /** Presses a dialog's button, and waits for that dialog to go. */
  async finish(label) {
    const confirm = button(this.popover.locator(".dialog-buttons"), label);
    await confirm.click();
    await isGone(confirm);
  }

  async link(token, name) {
    await this.choose("Link to a character", token);
    const choices = [{ label: name }, { label: `${name} (hidden)` }];
    await dialog(this.popover).getByLabel("Character", { exact: true }).selectOption(choices);
    await this.finish("Save");
  }

  async seat(name, ...characters) {
    await press(this.popover, "Room");
    await dialog(this.popover)
      .getByRole("button", { name: new RegExp(`^${name} .*no seat`, "i") })
      .click();
    for (const character of characters) await tick(group(dialog(this.popover), "Characters"), character);
    await this.finish("Seat them");
    await this.finish("Close");
  }

  /** Waits for a token to have just one label, of these lines, or none if there are none. */
  seesLabel(token, ...lines) {
    const labels = () => this.tab.local.filter(({ attachedTo }) => attachedTo === token.id);
    return becomes(() => labels().map(({ text }) => text.plainText), lines.length > 0 ? [lines.join("\n")] : []);
  }
}
