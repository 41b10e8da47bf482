// Nothing that is hidden reaches Owlbear or a player. The leak test also runs as each of these ends.

import assert from "node:assert/strict";
import { test } from "node:test";
import { startOwlbear } from "../../testkit/owlbear/fixture.js";
import { assertNoLeak } from "../../testkit/owlbear/leaks.js";
import { becomes } from "../../testkit/server.js";
import { dialog, field, fill, sees } from "../../testkit/table.js";

const { binary, seatedRoom } = await startOwlbear();

const FOLLOWS = "Hide and reveal it with its token";

async function start(t) {
  const room = await seatedRoom(t);
  const hidden = async (id) => (await room.sheet(id)).hidden;
  return { ...room, hidden, becomesHidden: (id, expected = true) => becomes(() => hidden(id), expected) };
}

test("each token becomes an adversary of its own name, and no number counts a hidden one", async (t) => {
  const { host, master, noor, session } = await start(t);
  const add = (name, visible) => host.addToken("token.png", { text: { plainText: ` ${name} ` }, visible });
  const [assassin, lurker, sleeper] = [add("Assassin", false), add("Guard", false), add("Guard", true)];
  const [first, second, eel, deepEel] = [add("Guard", true), add("Guard", true), add("Eel", true), add("Eel", false)];
  await master.choose("Make an adversary", assassin, lurker, sleeper, first, second, eel, deepEel);
  await fill(dialog(master.popover), { "Name for Eel (2 tokens)": "Conger" });
  host.editToken(sleeper, { visible: false }, master.tab);
  await sees(master.popover, "4 of them will start hidden.");
  await master.finish("Create");

  await noor.seesLabel(first, "Guard 1");
  await noor.seesLabel(second, "Guard 2");
  await noor.seesLabel(eel, "Conger");
  const unseen = (await session()).characters.filter(({ hidden, metadata }) => hidden && metadata["owlbear.tokens"]);
  assert.deepEqual(unseen.map(({ name }) => name).sort(), ["Assassin", "Conger", "Guard", "Guard"]);
  const tokenIds = [assassin, lurker, sleeper, deepEel].map(({ id }) => id);
  assertNoLeak(host.received, ["Assassin", ...unseen.map(({ id }) => id), ...tokenIds]);

  // Numbers go on in the order in which players meet them, and then stay.
  master.setVisible(sleeper, true);
  await noor.seesLabel(sleeper, "Guard 3");
  const late = add("Guard", true);
  await master.choose("Make an adversary", late);
  await master.finish("Create");
  await noor.seesLabel(late, "Guard 4");
  master.setVisible(lurker, true);
  await noor.seesLabel(lurker, "Guard 5");
  master.setVisible(first, false);
  await becomes(async () => (await session()).characters.find(({ name }) => name === "Guard 1").hidden, true);
  master.setVisible(first, true);
  await noor.seesLabel(first, "Guard 1");

  // A hidden token's adversary starts hidden even if it is not to follow the token.
  await master.choose("Make an adversary", add("Mimic", false));
  await field(dialog(master.popover), FOLLOWS).uncheck();
  await master.finish("Create");
  assert.equal((await session()).characters.find(({ name }) => name === "Mimic").hidden, true);
});

test("a link hides, in the same change, whoever is left with only hidden tokens, and reveals nobody", async (t) => {
  const { host, master, noor, table, hidden, session } = await start(t);
  const [shadow, ghost] = ["Shadow", "Ghost"].map((name) => host.addToken(name, { visible: false }));
  const figure = host.addToken("Figure");
  const { revision } = await session();
  await master.link(shadow, "Captain Vesper Coldharbour");
  assert.deepEqual([await hidden("vesper"), (await session()).revision], [true, revision + 1]);
  await table.attack({ characterId: "vesper", ability: "Anchor Chain", targetIds: ["wren"], outOfTurn: true });
  await noor.open();
  await sees(noor.popover, "Wren Ottery is in danger");

  await master.link(figure, "Big Dunnock");
  await master.link(ghost, "Big Dunnock");
  assert.equal(await hidden("dunnock"), false);
  await master.link(figure, "Marl the Diver");
  assert.deepEqual([await hidden("dunnock"), await hidden("marl")], [true, true]);

  await master.link(ghost, "Wren Ottery");
  assert.equal(await hidden("wren"), false);
});

test("a character is hidden however its last visible token goes", async (t) => {
  const { host, master, noor, table, hidden, becomesHidden } = await start(t);
  const [one, two, three, pip, sixpence] = ["A", "B", "C", "Pip", "Sixpence"].map((name) => host.addToken(name));
  await table.updateCharacter("pip", { ally: true });
  for (const token of [one, two, three]) await master.link(token, "Big Dunnock");
  await master.link(pip, "Pip Ottery");
  await master.link(sixpence, "Sixpence");
  await master.close();
  master.select();

  // Updates are sent in order, so once a later one is done, so is any for Dunnock.
  host.editToken(one, { visible: false }, master.tab);
  host.editToken(pip, { visible: false }, noor.tab);
  await becomesHidden("pip");
  assert.equal(await hidden("dunnock"), false);
  await noor.seesLabel(one);
  await noor.seesLabel(two, "Big Dunnock");

  // Hiding one of its tokens does not reveal a character that was hidden on its sheet.
  await table.hide({ characterId: "dunnock" });
  await master.seesLabel(two);
  master.setVisible(two, false);
  master.setVisible(pip, true);
  await becomesHidden("pip", false);
  assert.equal(await hidden("dunnock"), true);

  master.setVisible(two, true);
  await becomesHidden("dunnock", false);
  host.editToken(two, { visible: false }, master.tab);
  host.removeToken(three);
  await becomesHidden("dunnock");

  // While the director is away. One whom they revealed on purpose stays revealed.
  await table.reveal({ characterId: "dunnock" });
  master.leave();
  host.editToken(sixpence, { visible: false }, noor.tab);
  await master.reload();
  await becomesHidden("sixpence");
  assert.equal(await hidden("dunnock"), false);

  // Undo is not fought, and a server that is away is told later.
  await table.undo();
  await binary.stop();
  master.setVisible(pip, false);
  await binary.start();
  await becomesHidden("pip");
  assert.equal(await hidden("sixpence"), false);
});

test("only the director's own hand reveals a character, and only if they asked for that", async (t) => {
  const { host, master, noor, table, hidden, becomesHidden } = await start(t);
  const [marl, tansy, pip] = ["Marl", "Tansy", "Pip"].map((name) => host.addToken(name, { visible: name === "Pip" }));
  await master.link(marl, "Marl the Diver");
  await master.link(pip, "Pip Ottery");
  await master.choose("Link to a character", tansy);
  await field(dialog(master.popover), FOLLOWS).uncheck();
  await master.finish("Save"); // the token's name has picked her
  await table.updateCharacter("wren", { metadata: { "owlbear.tokens": pip.id } }); // as its player might
  await noor.seesLabel(pip, "Pip Ottery");

  host.editToken(tansy, { visible: true }, master.tab);
  host.editToken(marl, { visible: true }, master.tab); // in the director's name, but not selected there
  host.editToken(marl, { visible: false }, noor.tab);
  master.select(marl);
  host.editToken(marl, { visible: true }, noor.tab);

  // These are sent in order, so once Pip is hidden, anything earlier has been done.
  master.setVisible(pip, false);
  await becomesHidden("pip");
  assert.deepEqual([await hidden("marl"), await hidden("tansy")], [true, true]);
  master.select(tansy);
  await master.seesSheet("Tansy the Diver");
});

test("notes, preparation, whispers and secret rolls stay out of Owlbear, and the leak test would find them", async (t) => {
  const { host, master, noor, table, secrets } = await start(t);
  const wren = host.addToken("Wren");
  await master.link(wren, "Wren Ottery");
  await master.close();
  const roll = (characterId, ability, face, secret) =>
    table.resolveQuickAction({
      characterId,
      ability,
      difficulty: "DIE_D6",
      dice: { ability: [face], difficulty: 2 },
      secret,
    });
  await table.updateCharacter("wren", { notes: "She owes the miller forty crowns and a boat." });
  await table.createPrepared({ name: "The drowned chapel", characters: [{ id: "verger", name: "Verger Quill" }] });
  await table.narrate({ text: "The rope has been cut halfway through.", whisper: { characterIds: ["wren"] } });
  await roll("wren", "Boathook", 9, true);
  await roll("marl", "Eel Catcher", 4);
  await roll("wren", "Boathook", 3);

  const rolls = (person) => person.tab.notices.filter((text) => / rolls /.test(text)).map((text) => text.split(":")[0]);
  await becomes(() => rolls(noor).at(-1), "Wren Ottery rolls 3 against 2");
  await becomes(() => rolls(master), ["Wren Ottery rolls 3 against 2"]);

  const kept = await secrets();
  for (const message of [
    "…owes the miller forty…",
    "The drowned chapel",
    "Verger Quill",
    "Yarrow",
    "Whisper: The rope has been…",
    "\u2068Wren Ottery\u2069 rolls 9 against 2: great success.",
  ]) {
    assert.throws(() => assertNoLeak([{ data: { message } }], kept), /gives away/, message);
  }
});
