// The three-way merge behind every form, without a browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Merge } from "../table/data/merge.js";
import { nameKey } from "../table/data/name-key.js";

/** Applies one edit to the draft and another to the live version, and merges them. */
function merged(original, editMine, editTheirs, side) {
  const merge = new Merge(original);
  const live = structuredClone(original);
  editMine(merge.draft);
  editTheirs(live);
  const conflicts = merge.rebase(live, () => side).map(({ key }) => key);
  return { draft: merge.draft, conflicts };
}

const gear = () => ({
  list: [
    { name: "Rope", units: 1 },
    { name: "Oil", units: 2 },
    { name: "Salt", units: 3 },
  ],
});
const namesIn = ({ draft }) => draft.list.map((item) => item.name ?? item);

test("a renaming on either side merges with an edit on the other", () => {
  const rename = ({ list }) => (list[1].name = "Lamp oil");
  const spend = ({ list }) => (list[1].units = 0);
  for (const { draft, conflicts } of [merged(gear(), rename, spend), merged(gear(), spend, rename)]) {
    assert.deepEqual([draft.list[1], draft.list.length, conflicts], [{ name: "Lamp oil", units: 0 }, 3, []]);
  }
  assert.deepEqual(merged(gear(), rename, ({ list }) => (list[1].name = "Fat")).conflicts, ["list,1,name"]);
});

test("a removal against an edit is a conflict, which either side can win", () => {
  const remove = ({ list }) => list.splice(1, 1);
  const spend = ({ list }) => (list[1].units = 0);
  const [all, fewer] = [
    ["Rope", "Oil", "Salt"],
    ["Rope", "Salt"],
  ];
  assert.deepEqual(merged(gear(), remove, spend).conflicts, ["list,1"]);
  assert.deepEqual(merged(gear(), spend, remove).conflicts, ["list,1"]);
  assert.deepEqual(namesIn(merged(gear(), remove, spend, "mine")), fewer);
  assert.deepEqual(namesIn(merged(gear(), remove, spend, "theirs")), all);
  assert.deepEqual(namesIn(merged(gear(), spend, remove, "mine")), all);
  assert.deepEqual(namesIn(merged(gear(), spend, remove, "theirs")), fewer);
});

test("what both sides add under one name is one item", () => {
  const add = (name, units) => (sheet) => sheet.list.push({ name, units });
  const agreed = merged(gear(), add(" miller's  ÉPÉE", 1), add("Miller’s épée", 1));
  assert.deepEqual([agreed.draft.list.length, agreed.conflicts], [4, []]);
  assert.deepEqual(merged(gear(), add("flint", 1), add("Flint", 2)).conflicts, ["list,3,units"]);
  assert.equal(merged(gear(), add("Resume", 1), add("Résumé", 1)).draft.list.length, 5);
  assert.equal(nameKey("İS\u200bTANBUL – Straße"), nameKey("ıstanbul - STRASSE"));
});

test("items of one name are told apart by their ids, or else by their contents", () => {
  for (const ids of [
    [{ id: "a" }, { id: "b" }],
    [{}, {}],
  ]) {
    const twins = { list: ids.map((id, size) => ({ ...id, name: "Door", size })) };
    const { draft, conflicts } = merged(
      twins,
      ({ list }) => (list[1].hidden = true),
      ({ list }) => list.shift(),
    );
    assert.deepEqual([draft.list, conflicts], [[{ ...twins.list[1], hidden: true }], []]);
  }
});

test("a reordering merges with an addition, and conflicts only with another reordering", () => {
  const scene = { turnOrder: ["guard-1", "guard-2", "guard-3"] };
  const reverse = ({ turnOrder }) => turnOrder.reverse();
  const replace = ({ turnOrder }) => turnOrder.splice(2, 1, "guard-4");
  for (const { draft, conflicts } of [merged(scene, reverse, replace), merged(scene, replace, reverse)]) {
    assert.deepEqual([draft.turnOrder, conflicts], [["guard-2", "guard-1", "guard-4"], []]);
  }
  const rotate = ({ turnOrder }) => turnOrder.push(turnOrder.shift());
  assert.deepEqual(merged(scene, reverse, rotate).conflicts, ["turnOrder"]);
  assert.deepEqual(merged(scene, reverse, rotate, "theirs").draft.turnOrder, ["guard-2", "guard-3", "guard-1"]);
});

test("lines merge one by one, and two rewordings of one line conflict", () => {
  const hooks = { list: ["Owes Maud", "Fears eels"] };
  const typing = merged(
    hooks,
    ({ list }) => list.push("", "Lost a b"),
    ({ list }) => list.splice(0, 1, "Scarred"),
  );
  assert.deepEqual([namesIn(typing), typing.conflicts], [["Scarred", "Fears eels", "", "Lost a b"], []]);
  const reword = (ending) => (sheet) => (sheet.list[0] += ending);
  assert.deepEqual(merged(hooks, reword(" money"), reword(" a life")).conflicts, ["list,0"]);
});

test("a world event never ends up with two triggers", () => {
  const scene = { list: [{ id: "flood", text: "A flood" }] };
  const edits = [({ list }) => (list[0].round = 2), ({ list }) => (list[0].chancePercent = 25)];
  assert.deepEqual(merged(scene, ...edits).conflicts, ["list,0,trigger"]);
  assert.deepEqual(merged(scene, ...edits, "theirs").draft.list, [{ ...scene.list[0], chancePercent: 25 }]);
});

/** Makes random nested lists and edits from a seed. Every name and value that it gives is new. */
function generator(seed) {
  const below = (n) => (seed = (seed * 48271) % 2147483647) % n;
  let serial = 0;
  const item = (depth) => ({
    ...(below(2) ? { id: `id-${++serial}` } : {}),
    name: `name ${++serial}`,
    units: ++serial,
    size: ++serial,
    list: Array.from({ length: depth > 0 ? below(4) : 0 }, () => item(depth - 1)),
  });
  const edit = (owner) => {
    const { list } = owner;
    const at = below(list.length || 1);
    const kind = list.length > 0 ? below(6) : 0;
    if (kind === 0) list.splice(at, 0, item(1));
    else if (kind === 1) list.splice(at, 1);
    else if (kind === 2) list.splice(below(list.length), 0, ...list.splice(at, 1));
    else if (kind === 3) list[at][below(2) ? "units" : "size"] = ++serial;
    else edit(list[at]);
  };
  const edits = (root) => Array.from({ length: below(5) }, () => edit(root));
  return { item, edits, below };
}

const itemsIn = (item) => [item, ...item.list.flatMap(itemsIn)];
const byName = (root) => new Map(itemsIn(root).map((item) => [item.name, item]));

test("random edits on both sides lose nothing, and settle", () => {
  let conflicted = 0;
  for (let seed = 1; seed <= 1000; seed++) {
    const { item, edits, below } = generator(seed * 7919);
    const original = item(2);
    const [merge, follower, live] = [new Merge(original), new Merge(original), structuredClone(original)];
    edits(merge.draft);
    edits(live);
    const rows = byName(merge.draft);
    const [base, mine, theirs] = [original, merge.draft, live].map((each) => byName(structuredClone(each)));
    const check = (actual, expected, what) => assert.deepEqual(actual, expected, `${what}, with seed ${seed}`);

    check([follower.rebase(live), follower.draft, follower.edited], [[], live, []], "an unedited draft follows");
    const conflicts = merge.rebase(live);
    const once = structuredClone(merge.draft);
    check([merge.rebase(live).length, merge.draft], [conflicts.length, once], "a second merge changes nothing");
    check(byName(live), theirs, "the live version is left alone");
    check(itemsIn(once).length, byName(once).size, "no item is doubled");
    for (const [name, row] of byName(merge.draft)) {
      if (rows.has(name)) check(row === rows.get(name), true, "a row keeps its identity");
    }

    if (conflicts.length > 0) conflicted++;
    for (const name of conflicts.length > 0 ? [] : new Set([...mine.keys(), ...theirs.keys()])) {
      const [was, own, their, now] = [base, mine, theirs, byName(once)].map((each) => each.get(name));
      check(Boolean(now), !was || Boolean(own && their), "additions and removals are kept");
      for (const field of now ? ["units", "size"] : []) {
        const changed = [own, their].filter((each) => each && each[field] !== was?.[field]);
        check(
          [now[field]],
          (changed.length > 0 ? changed : [was]).map((each) => each[field]),
          "edits are kept",
        );
      }
    }

    merge.rebase(live, () => (below(2) ? "mine" : "theirs"));
    check(merge.rebase(live), [], "a settled conflict stays settled");
    check(
      merge.edited.length > 0,
      JSON.stringify(merge.draft) !== JSON.stringify(live),
      "the base is the live version",
    );
  }
  assert.ok(conflicted > 50 && conflicted < 500, `${conflicted} of the cases had a conflict`);
});
