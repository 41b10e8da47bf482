import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNoLeak } from "../../testkit/owlbear/leaks.js";
import { becomes, startOwlbear } from "../../testkit/owlbear/fixture.js";
import { dialog, field, region, sees } from "../../testkit/table.js";

const { newRoom } = await startOwlbear();

/** A game master with the sample adventure, and Noor as Wren. */
async function seated(t, prepare) {
  const room = await newRoom(t);
  prepare?.(room.host);
  const master = await room.join("Ada", { role: "GM" });
  const noor = await room.join("Noor");
  const table = await room.startSample(master);
  await master.seat("Noor", "Wren Ottery");
  const hidden = async (id) => (await table.getCharacter(id)).character.hidden;
  return { ...room, master, noor, table, hidden };
}

const WREN = ["Wren Ottery", "Taking a turn", "Stress 0/10"];

test("tokens become adversaries, and a hidden token's stays secret until the director shows it", async (t) => {
  const { host, master, noor, table } = await seated(t);
  const seen = host.addToken("token.png", { text: { plainText: " Eel " } });
  const unseen = host.addToken("token.png", { visible: false });
  await master.choose("Make an adversary", seen, unseen);
  assert.equal(await field(dialog(master.popover), "Name").inputValue(), "Eel");
  await master.finish("Create");

  await noor.seesLabel(seen, "Eel 1");
  const eel = (await table.getSession()).session.characters.find(({ name }) => name === "Eel 2");
  assert.deepEqual([eel.hidden, eel.kind], [true, "CHARACTER_KIND_COMMON"]);
  assertNoLeak(host.received, [eel.id, eel.name, unseen.id]);

  master.select(unseen);
  host.editToken(unseen, { visible: true }, master.tab);
  await noor.seesLabel(unseen, "Eel 2");
  host.editToken(unseen, { visible: false }, master.tab);
  await becomes(async () => (await table.getCharacter(eel.id)).character.hidden, true);
  await noor.seesLabel(unseen);
});

test("only the director's own hand reveals a character, and only if they asked for that", async (t) => {
  const { host, master, noor, table, hidden } = await seated(t);
  const [marl, tansy, pip] = ["Marl", "Tansy", "Pip"].map((name) => host.addToken(name, { visible: name === "Pip" }));
  await master.link(marl, "Marl the Diver");
  await master.link(pip, "Pip Ottery");
  await master.choose("Link to a character", tansy);
  await field(dialog(master.popover), "Hide and reveal it with its token").uncheck();
  await master.finish("Save"); // the token's name has picked her
  await table.updateCharacter("wren", { metadata: { "owlbear.tokens": pip.id } }); // as its player might
  await noor.seesLabel(pip, "Pip Ottery");

  host.editToken(tansy, { visible: true }, master.tab);
  host.editToken(marl, { visible: true }, master.tab); // in the director's name, but not selected there
  host.editToken(marl, { visible: false }, noor.tab);
  master.select(marl);
  host.editToken(marl, { visible: true }, noor.tab);

  // These are sent in order, so once Pip is hidden, anything earlier has been done.
  master.select(pip);
  host.editToken(pip, { visible: false }, master.tab);
  await becomes(() => hidden("pip"), true);
  assert.deepEqual([await hidden("marl"), await hidden("tansy")], [true, true]);
  master.select(tansy);
  await region(master.popover, "Sheet").getByRole("heading", { name: "Tansy the Diver" }).waitFor();
});

test("a label follows its token through a move, a new link, an undo and no link", async (t) => {
  const { host, master, noor, table } = await seated(t);
  const token = host.addToken("Figure");
  await master.link(token, "Wren Ottery");
  await noor.seesLabel(token, ...WREN);
  host.editToken(token, { position: { x: 600, y: 900 } }, noor.tab);
  await becomes(() => noor.tab.local.map(({ position }) => position), [{ x: 600, y: 825 }]);

  await master.link(token, "Big Dunnock");
  await noor.seesLabel(token, "Big Dunnock");
  await table.undo();
  await noor.seesLabel(token, ...WREN);
  await master.link(token, "Nobody");
  await noor.seesLabel(token);
});

test("the game is played with no scene, and labels come and go with scenes", async (t) => {
  const { host, master, noor } = await seated(t, (host) => host.openScene(undefined));
  await noor.open();
  await sees(noor.popover, "What do you try?");

  host.openScene([]);
  const wren = host.addToken("Ferrywoman");
  await master.link(wren, "Wren Ottery");
  await noor.seesLabel(wren, ...WREN);

  // It closes again before anyone has read it.
  host.openScene([wren]);
  host.openScene(undefined);
  await noor.close();
  await noor.open();
  await sees(noor.popover, "What do you try?");
  host.openScene([wren]);
  await noor.seesLabel(wren, ...WREN);
  await master.seesLabel(wren, ...WREN);
});

test("everything arrives, once, when Owlbear twice refuses each kind of call", async (t) => {
  const refused = new Map();
  const { host, master, noor, table } = await seated(t, (host) => {
    host.limits = ({ id, ref }, { player }) => {
      const kind = `${player.name} ${ref} ${id}`;
      return refused.set(kind, (refused.get(kind) ?? 0) + 1).get(kind) <= 2;
    };
  });
  const dunnock = host.addToken("Brute");
  await master.link(dunnock, "Big Dunnock");
  await noor.seesLabel(dunnock, "Big Dunnock");
  await becomes(() => noor.tab.badge, "1");
  await table.callForRoll({ characterId: "wren", difficulty: "DIE_D6" });
  await becomes(() => noor.tab.notices, ["Your turn, Wren Ottery.", "Wren Ottery is called on to roll."]);
  await becomes(() => [master.tab.menus.size, Object.values(host.metadata)], [2, [table.id]]);
});
