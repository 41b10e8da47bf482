// No text that a user can type, however long and unbroken, pushes anything off a phone's screen.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE } from "../testkit/browser.js";
import { startFixture } from "../testkit/fixture.js";
import { adventure } from "../testkit/server.js";
import { dialog, isGone, openSheet, press, sees, showTab, tick } from "../testkit/table.js";

const { newGame } = await startFixture();

const WORD = "W".repeat(60);
const TYPED = ["name", "description", "notes", "text", "condition", "resource", "signatureSkills", "backstoryHooks"];

/** Adds the long word to everything in a session that a user could have typed. */
function lengthened(value, key) {
  if (typeof value === "string") return TYPED.includes(key) ? WORD + value.slice(0, 30) : value;
  if (Array.isArray(value)) return value.map((each) => lengthened(each, key));
  if (typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, lengthened(each, name)]));
}

/** Runs in the page. It lists what scrolls sideways, and the text that is drawn outside its own box or the screen. */
function findOverflow() {
  const { document, getComputedStyle, innerWidth } = globalThis;
  for (const details of document.querySelectorAll("details")) details.open = true;
  const overflows = (element) => {
    const { overflowX, textOverflow, display } = getComputedStyle(element);
    if (!element.checkVisibility() || element.closest("svg, select, .unseen, .bands")) return false;
    if (element.matches("input, .order") || (overflowX === "hidden" && textOverflow === "ellipsis")) return false;
    if (display !== "inline" && element.scrollWidth > element.clientWidth + 12) return true;
    return !element.closest(".order") && element.getBoundingClientRect().right > innerWidth + 1;
  };
  const found = [...document.querySelectorAll("html, body *")].filter(overflows);
  const innermost = found.filter((outer) => !found.some((inner) => inner !== outer && outer.contains(inner)));
  const buttons = [...document.querySelectorAll(".tabs button, .dialog-buttons button")];
  const offScreen = buttons.filter((each) => each.getBoundingClientRect().bottom > globalThis.innerHeight + 1);
  return [...innermost, ...offScreen].map(
    (element) => `${element.localName}.${element.className}: ${element.textContent.slice(-40)}`,
  );
}

test("a long word fits in every panel and dialog", async (t) => {
  const { table, director, player } = await newGame(t, lengthened(adventure()));
  await table.applyHarm({ characterId: "wren", condition: { name: WORD, severity: 1 } });
  await table.declareIntention({ characterId: "wren", intention: WORD });
  await table.narrate({ characterId: "tobit", text: WORD, whisper: { characterIds: ["wren"] } });
  await table.createSeat({ name: WORD, role: "ROLE_PLAYER", characterIds: ["wren"] });
  const [page, phone] = await Promise.all([director(PHONE), player("wren", "tobit", "maud")]);
  const found = {};
  const check = async (where, on = page) => {
    const overflow = await on.evaluate(findOverflow);
    if (overflow.length > 0) found[where] = overflow;
  };
  const checkDialogs = async (...labels) => {
    for (const label of labels) {
      await page.getByRole("button", { name: label }).first().click();
      await dialog(page).waitFor();
      await check(label);
      await page.keyboard.press("Escape");
      await isGone(dialog(page));
    }
  };

  await showTab(page, "Scene");
  await check("the scene and cast");
  await checkDialogs(/^Edit/, "Hazard", "End scene");
  await openSheet(page, `${WORD}Wren Ottery`);
  await sees(page, "to succeed");
  await check("a sheet");
  await checkDialogs(
    "Call for a roll",
    "Harm",
    "Award grit",
    /^Edit/,
    /× 1/,
    "Quick action",
    "Hold",
    "Catch your breath",
  );
  await checkDialogs("Invite", "Undo", "Settings");
  await showTab(page, "Prepare");
  await check("preparation");
  await checkDialogs(/^Start:/, /^Bring in:/, /^Edit:/, /^More:/);
  await showTab(page, "Log");
  await tick(page, "Whisper");
  await tick(page, `${WORD}Wren Ottery`);
  await sees(page, `Only you`);
  await check("the log");

  await showTab(phone, "Log");
  await table.callForRoll({ characterId: "wren", difficulty: "DIE_D6", targetIds: ["winch"], narration: WORD });
  await table.attack({ targetIds: ["tobit", "maud"], difficulty: "DIE_D6", condition: WORD, narration: WORD });
  await sees(phone, "must defend");
  await check("the prompts", phone);
  await showTab(phone, "Play");
  await check("a defence", phone);

  await table.endScene();
  await showTab(page, "Scene");
  await checkDialogs("Rest", "Milestone");
  await showTab(page, "Play");
  await checkDialogs("Begin turns", "Assist");
  await press(page, "Leave");
  await sees(page, WORD);
  await check("the lobby");
  assert.deepEqual(found, {});
});
