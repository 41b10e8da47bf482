// A name in a right-to-left script leaves the sentence round it in order.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startFixture } from "../testkit/fixture.js";
import { region, sees } from "../testkit/table.js";

const { newGame } = await startFixture();

/** Returns some words of an element in the order in which they are drawn: by line, and then from the left. */
function drawnOrder(element, words) {
  const placeOf = (word) => {
    const texts = element.ownerDocument.createTreeWalker(element, 4);
    while (texts.nextNode() && !texts.currentNode.data.includes(word));
    const [range, start] = [element.ownerDocument.createRange(), texts.currentNode.data.indexOf(word)];
    range.setStart(texts.currentNode, start);
    range.setEnd(texts.currentNode, start + word.length);
    return range.getBoundingClientRect();
  };
  return words.toSorted((a, b) => {
    const [first, second] = [placeOf(a), placeOf(b)];
    return Math.abs(first.top - second.top) > first.height / 2 ? first.top - second.top : first.left - second.left;
  });
}

test("a right-to-left name does not reorder the log or a label", async (t) => {
  const [layla, sara, wound] = ["ليلى", "שרה", "جرح"];
  const { director, table } = await newGame(t);
  await table.updateCharacter("wren", { name: layla, conditions: [{ name: wound, severity: 2 }] });
  await table.updateCharacter("tobit", { name: sara });
  await table.narrate({ characterId: "wren", text: "3 guards are coming" });
  await table.narrate({ characterId: "wren", text: "שלום, Bob עולם" });
  await table.narrate({ text: "Psst", whisper: { characterIds: ["wren", "tobit", "maud"] } });
  const page = await director();
  await sees(region(page, "Log"), `${layla}: 3 guards are coming.`);

  const line = (text) => region(page, "Log").locator("p", { hasText: text });
  for (const [element, words] of [
    [line("3 guards"), [layla, ":", "3", "guards"]],
    [line("Bob"), [layla, ":", "עולם", "Bob", "שלום"]],
    [line("Psst"), [layla, sara]],
    [page.locator(".badge", { hasText: wound }).first(), [wound, "2"]],
  ]) {
    assert.deepEqual(await element.evaluate(drawnOrder, words.toReversed()), words);
  }
});
