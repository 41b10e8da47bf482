// A server and a browser for one file's tests, each of which plays a game of its own.
import { after } from "node:test";
import { Boonbane } from "../js/src/index.js";
import { launch, PHONE, visitor } from "./browser.js";
import { pass, startProxy } from "./proxy.js";
import { adventure, startServer } from "./server.js";
import { sees } from "./table.js";

export async function startFixture() {
  const [binary, browser] = await Promise.all([startServer(), launch()]);
  after(() => Promise.all([browser.close(), binary.stop()]));
  const server = new Boonbane({ url: binary.url });

  /**
   * The sample adventure at Wren's turn. Its pages reach the server through `proxy`, where a test can inject faults.
   */
  async function newGame(t, fields) {
    const table = server.session((await server.createSession({ ...adventure(), ...fields })).session.id);
    await table.advanceRound({ to: "ADVANCE_TO_TURN" });
    const proxy = await startProxy(binary.url);
    const link = async (seat) => `${proxy.url}/#invite=${(await table.createSeat(seat)).token}`;
    const sit = async (seat, options) => {
      const page = await visitor(t, browser, options);
      await page.goto(await link(seat));
      await sees(page, /^Connected$/);
      return page;
    };
    t.after(() => proxy.stop());
    return {
      ...inspect(table),
      table,
      proxy,
      link,
      director: (options) => sit({ role: "ROLE_DIRECTOR" }, options),
      player: (...characterIds) => sit({ role: "ROLE_PLAYER", characterIds }, PHONE),
    };
  }
  return { binary, browser, server, newGame };
}

/** Reads events and state straight from the server, for assertions. */
export function inspect(table) {
  const events = async (kind) => {
    const found = [];
    for await (const change of table.changes()) found.push(...change.events.flatMap((event) => event[kind] ?? []));
    return found;
  };
  return {
    events,
    last: async (kind) => (await events(kind)).at(-1),
    sheet: async (id) => (await table.getCharacter(id)).character,
    session: async () => (await table.getSession()).session,
  };
}

/** Blocks the requests whose URL matches, until the returned function is called. */
export function blockRequests(proxy, pattern) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  proxy.rule = ({ url }) => (pattern.test(url) ? (...exchange) => released.then(() => pass(...exchange)) : undefined);
  return release;
}

/** Returns a fault that runs after a delay. */
export function delayed(ms, fault = pass) {
  return (...exchange) => setTimeout(fault, ms, ...exchange);
}
