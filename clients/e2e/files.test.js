// Characters, prepared entries and adventures as files.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, visitor } from "../testkit/browser.js";
import { startFixture } from "../testkit/fixture.js";
import { adventure } from "../testkit/server.js";
import { confirm, dialog, downloaded, field, press, sees, tick, unfold } from "../testkit/table.js";

const { binary, browser, newGame } = await startFixture();

const EMPTY = { characters: [], scene: {}, prepared: [] };
const [ENTRY, CHARACTER, GAME] = ["Bring in a file", "Bring one in from a file", "Open an adventure or an export"];

const choose = (page, label, content) =>
  field(page, label).setInputFiles({ name: "picked.json", mimeType: "text/plain", buffer: Buffer.from(content) });
const saved = async (page, act) => (await downloaded(page, act)).text;

test("a character travels without its play state, its tokens or, unless asked, its notes", async (t) => {
  const { director, player, table } = await newGame(t);
  await table.updateCharacter("wren", { stress: 2, metadata: { "owlbear.tokens": "token", portrait: "w.png" } });
  await table.callForRoll({ characterId: "wren", difficulty: "d6", narration: "Jump for it" });
  const [page, phone] = await Promise.all([director(), player("wren")]);
  await press(page, "Save as a file");
  const plain = await saved(page, () => confirm(page, "Save"));
  assert.doesNotMatch(plain, /key that Pip|owlbear|Jump for it/);
  assert.equal(await saved(phone, () => press(phone, "Save as a file")), plain);
  await press(page, "Save as a file");
  await tick(dialog(page), "Include my private notes");
  await assertAccessible(page, ["light"]);
  const withNotes = await saved(page, () => confirm(page, "Save"));

  await press(page, "New character");
  await choose(page, CHARACTER, withNotes);
  await sees(dialog(page), "From picked.json");
  await confirm(page, "Create");
  const wrens = (await table.getSession()).session.characters.filter(({ name }) => name === "Wren Ottery");
  const [copy, original] = wrens.toSorted((a, b) => (a.id === "wren") - (b.id === "wren"));
  assert.deepEqual(copy, { ...original, id: copy.id, play: copy.play, metadata: { portrait: "w.png" } });
  assert.equal(copy.play.calledRoll, undefined);
  assert.equal(await page.getByRole("dialog").count(), 0);
});

test("a player's file comes in without what only a director sets, and the form says so", async (t) => {
  const { player, session } = await newGame(t, { ...EMPTY, houseRules: { playersEditSheets: true } });
  const phone = await player();
  const vesper = adventure().characters.find(({ id }) => id === "vesper");
  await press(phone, "Make your character");
  await choose(phone, CHARACTER, JSON.stringify({ ...vesper, major_milestones: "2", ally: true }));
  await sees(phone, "set them: kind, rating, maximum stress, grit, major milestones, being an ally and notes.");
  await assertAccessible(phone, ["light"]);
  await confirm(phone, "Create");
  const [{ kind, grit, notes, boosts }] = (await session()).characters;
  assert.deepEqual([kind, grit, notes, boosts[0].name], ["CHARACTER_KIND_PLAYER", 0, "", "Let Go the Boom"]);
});

test("a prepared scene comes into a game that lacks what it names, and has its ids", async (t) => {
  const from = await newGame(t);
  const { prepared } = await from.table.getPrepared("eel-street");
  const scene = { ...prepared.scene, turnOrder: ["mags", "pip", "crew"], counters: [] };
  await from.table.updatePrepared("eel-street", { scene });
  const to = await newGame(t, { ...EMPTY, characters: [{ id: "cart", name: "Carter" }, { id: "mags" }] });
  const page = await from.director();
  await press(page, "Prepare");
  await press(page, "More: Second scene:");
  const file = await saved(page, () => press(dialog(page), "Save as a file"));

  await page.goto("about:blank");
  await page.goto(await to.link({ role: "ROLE_DIRECTOR" }));
  await press(page, "Prepare");
  await choose(page, ENTRY, file);
  await sees(dialog(page), "this game has nobody by that id: “pip”");
  await sees(dialog(page), "no lasting counter “flood”");
  await confirm(page, "Save");
  await press(page, "Start: Second scene:");
  await confirm(page, "Start scene");
  const { characters, scene: started } = await to.session();
  const order = started.turnOrder.map((id) => characters.find((character) => character.id === id).name);
  assert.deepEqual(order, ["Carter", "", "Smokehouse Mags", "The Eel Street crew"]);
  assert.equal(started.notes, prepared.scene.notes);
});

test("a file as people save it is read, or refused with its cause", async (t) => {
  const { director, table } = await newGame(t);
  const page = await director();
  await press(page, "Prepare");
  const sheet = {
    name: "Zoë",
    notes: '"name": {, “so”, ]',
    kind: "common",
    skill_sets: [{ name: "Thief", die: "d6" }],
  };
  const text = JSON.stringify(sheet, null, 2);
  const utf16 = Buffer.from(`\uFEFF${text}`, "utf16le");
  for (const content of [
    `\uFEFF${text.replaceAll("\n", "\r\n")}\r\n`,
    utf16,
    Buffer.from(utf16).swap16(),
    JSON.stringify({ character: sheet }),
    JSON.stringify({ characters: [sheet] }),
  ]) {
    await choose(page, ENTRY, content);
    const shown = await Promise.all(["Name", "Kind", "Die"].map((name) => field(dialog(page), name).inputValue()));
    assert.deepEqual(shown, ["Zoë", "CHARACTER_KIND_COMMON", "DIE_D6"]);
    await confirm(page, "Cancel");
  }

  for (const [content, cause] of [
    ["", "is empty"],
    ["{}", "has nothing between its brackets"],
    [`[${text}]`, "holds a list"],
    [Buffer.from("89504e470d0a1a0a", "hex"), "is not JSON"],
    [Buffer.from('{"name": "Zoë"}', "latin1"), "is not in UTF-8"],
    [text.replace('"Zoë"', "“Zoë”"), "curly quotes"],
    [text.replace('"d6"', '"d6",'), "a comma just before a closing bracket"],
    [text.slice(0, -20), "cut short"],
    [text.replace('"kind"', '"name": "Zed", "kind"'), 'gives "name" twice'],
    [text + " ".repeat(8 << 20), "is too large"],
    [text.replace("d6", "d7"), "cannot be used. skillSets[0].die:"],
    [text.replace("kind", "knid"), "cannot be used. knid: unknown field"],
    [JSON.stringify(adventure()), "is a whole adventure"],
    [await (await table.exportSession()).text(), "is the export of a whole game"],
  ]) {
    await choose(page, ENTRY, content);
    await sees(page.getByRole("alert"), cause);
    await press(page, "Dismiss");
  }
});

test("the lobby starts an adventure from its file, and says where a character goes", async (t) => {
  const page = await visitor(t, browser);
  await page.goto(binary.url);
  await unfold(page, "Or bring your own");
  await choose(page, GAME, JSON.stringify(adventure().characters[0]));
  await sees(page, "“picked.json” is a character.");
  await assertAccessible(page, ["light"]);
  for (let games = 0; games < 2; games++) {
    await choose(page, GAME, Buffer.from(`\uFEFF${JSON.stringify({ ...adventure(), id: "same" })}`, "utf16le"));
    await sees(page, "Third scene: the tower");
    await press(page, "Leave");
    await unfold(page, "Or bring your own");
  }
});
