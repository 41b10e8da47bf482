// A whole app over plain REST, with no library and no backend of its own. A terminal stands in for the screen, and a
// file for the phone's storage.
//
//   node examples/mobile-app/app.mjs SERVER TENANT ISSUER NAME FILE
//
// BOONBANE_LANGUAGE, such as de, stands for the phone's language.
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { account } from "./account.mjs";

const [url, tenant, issuer, name, file] = process.argv.slice(2);
const language = process.env.BOONBANE_LANGUAGE ?? "en";
const user = account(issuer, name);

// All that must outlive the app, which the phone may kill at any moment.
const state = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : { open: null, session: null, outbox: [] };
function save() {
  writeFileSync(`${file}.new`, JSON.stringify(state), { mode: 0o600 });
  renameSync(`${file}.new`, file);
}

/** The server said no, and would say so again. */
class Refusal extends Error {}

/** Makes one request. Of its failures, only a Refusal is final. */
async function request(path, init, refresh = false) {
  const token = await user.getIdToken(refresh);
  const headers = { Authorization: `Bearer ${token}`, "Boonbane-Tenant": tenant, "Boonbane-Language": language };
  const response = await fetch(`${url}/v1${path}`, { ...init, headers });
  if (response.ok) return response;
  if (response.status === 401 && !refresh) return request(path, init, true); // the token may only have expired
  if (response.status === 408 || response.status >= 500) throw new Error(`HTTP ${response.status}`);
  const text = await response.text();
  if (response.status === 429 && !text.includes('"QUOTA_EXCEEDED"')) {
    await sleep(1000 * Number(response.headers.get("Retry-After")));
    throw new Error("HTTP 429");
  }
  throw new Refusal(JSON.parse(text).message);
}

const backOff = (failures) => sleep(Math.min(200 * 2 ** failures, 5000) * (0.5 + Math.random() / 2));

/** Makes a request that is safe to repeat, until it is answered or refused. */
async function persist(path, init) {
  for (let failures = 0; ; failures++) {
    try {
      return await (await request(path, { ...init, signal: AbortSignal.timeout(10_000) })).json();
    } catch (error) {
      if (error instanceof Refusal) throw error;
      await backOff(failures);
    }
  }
}

/**
 * Queues a write in the saved outbox before its first attempt, so that neither a retry nor a restart applies it twice.
 */
function send(path, body) {
  state.outbox.push({ path, body });
  save();
  if (state.outbox.length === 1) flush();
}
const sendOnce = (path, body) => send(`${path}?requestId=${randomUUID()}`, body);

/** Sends the outbox in order. A write leaves it only once the server has answered. */
async function flush() {
  while (state.outbox.length > 0) {
    const { path, body } = state.outbox[0];
    try {
      const {
        session,
        sessionId = session?.id,
        token,
        result,
      } = await persist(path, { method: "POST", body: JSON.stringify(body) });
      if (sessionId) open(sessionId);
      if (token) console.log(`invitation: ${token}`);
      if (result?.summary) console.log(`sent: ${result.summary}`);
    } catch (refusal) {
      console.log(`refused: ${refusal.message}`);
    }
    state.outbox.shift();
    save();
  }
}

/** Keeps the copy exact by replacing the parts that a change carries. */
function receive({ session, change }) {
  if (session) {
    state.session = session;
  } else if (change) {
    const replaced = [...change.removedCharacterIds, ...change.characters.map(({ id }) => id)];
    const characters = [...state.session.characters.filter(({ id }) => !replaced.includes(id)), ...change.characters];
    characters.sort((a, b) => (a.id < b.id ? -1 : 1));
    const { revision, undoRevision, cursor, scene = state.session.scene } = change;
    Object.assign(state.session, change.settings, { characters, scene, revision, undoRevision, cursor });
  } else {
    return; // a heartbeat, or something that a later release added
  }
  save();
  if (session) console.log(`opened: ${session.name}`);
  for (const event of change?.events ?? []) console.log(`log: ${event.summary}`);
}

/** Follows a session from the saved cursor. If the seat is deleted, the next request is refused. */
async function follow(id, closed) {
  for (let failures = 0; !closed.aborted; failures++) {
    const dead = new AbortController();
    const silence = setTimeout(() => dead.abort(), 20_000); // the server sends a heartbeat at least every 15 seconds
    try {
      const query = new URLSearchParams({ cursor: state.session?.cursor ?? "" });
      const response = await request(`/sessions/${id}:watch?${query}`, {
        signal: AbortSignal.any([dead.signal, closed]),
      });
      let unfinished = "";
      for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
        silence.refresh();
        const lines = (unfinished + text).split("\n");
        unfinished = lines.pop();
        for (const { result } of lines.map((line) => JSON.parse(line))) {
          if (!result || closed.aborted) continue; // an error has no result, and the stream then ends
          receive(result);
          failures = 0;
        }
      }
    } catch (error) {
      if (error instanceof Refusal) throw error;
    } finally {
      clearTimeout(silence);
    }
    await backOff(failures);
  }
}

/** Gives the user's seat the app's language, which is then that of its push notifications. */
async function setSeatLanguage(id) {
  const { seat } = await persist(`/me?sessionId=${id}`);
  if ((seat.language || "en") === language) return;
  await persist(`/sessions/${id}/seats/${seat.id}`, { method: "PATCH", body: JSON.stringify({ language }) });
}

let screen;
/** Shows one game, in place of any other. */
function open(id) {
  screen?.abort();
  screen = new AbortController();
  if (id !== state.open) Object.assign(state, { open: id, session: null });
  save();
  const { signal } = screen;
  setSeatLanguage(id)
    .then(() => follow(id, signal))
    .catch((refusal) => console.log(`closed: ${refusal.message}`));
}

const needs = { WAITING_TURN: "your turn", WAITING_CALL: "a roll is called", WAITING_DEFENCE: "defend yourself" };

async function listGames() {
  let pageToken = "";
  do {
    const page = await persist(`/sessions?${new URLSearchParams({ pageToken })}`);
    for (const { id, name, waiting } of page.sessions) {
      const marks = waiting.map(
        ({ characterId, reason }) => ` (${characterId || "director"}: ${needs[reason] ?? "waiting"})`,
      );
      console.log(`game: ${id} ${name}${marks.join("")}`);
    }
    pageToken = page.nextPageToken;
  } while (pageToken);
}

const adventure = () => JSON.parse(readFileSync(new URL("../tallow-weir.json", import.meta.url), "utf8"));
const game = () => `/sessions/${state.open}`;

// What the user can type.
const buttons = new Map([
  ["new", () => sendOnce("/sessions", { ...adventure(), id: "" })],
  [
    "invite",
    (character) => sendOnce(`${game()}/seats`, { role: "player", characterIds: [character], claimable: true }),
  ],
  ["join", (token) => send("/seats:claim", { token })], // safe to repeat as it is
  ["games", () => listGames().catch((refusal) => console.log(`refused: ${refusal.message}`))],
  ["open", (id) => open(encodeURIComponent(id))],
  ["next", () => sendOnce(`${game()}:advanceRound`, { to: "turn" })],
  [
    "roll",
    (characterId, difficulty, ...ability) =>
      sendOnce(`${game()}:resolveAction`, { characterId, difficulty, ability: ability.join(" ") }),
  ],
]);
const help = "Type: new, invite CHARACTER, join INVITATION, games, open GAME, next, or roll CHARACTER DIE ABILITY.";

createInterface({ input: process.stdin }).on("line", (line) => {
  const [word, ...rest] = line.trim().split(/\s+/);
  const press = buttons.get(word.toLowerCase());
  if (press && rest.length >= press.length) press(...rest);
  else console.log(help);
});
console.log(help);
if (state.open) open(state.open);
flush();
