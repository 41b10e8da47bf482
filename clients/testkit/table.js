// The table as its user finds things on it: by role and by name.

import { readFile } from "node:fs/promises";
import { becomes } from "./server.js";

const named = (name) => new RegExp(`^${name.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")}( |$)`);

export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const dialog = (page) => page.getByRole("dialog").last();

/** A button by its label. A note or a reason may follow the label. */
export const button = (scope, name) => scope.getByRole("button", { name: named(name) });
export const press = (scope, name) => button(scope, name).click();
export const pick = (scope, name) => scope.getByRole("radio", { name: named(name) }).check();
export const tick = (scope, name) => scope.getByRole("checkbox", { name: named(name) }).check();
export const field = (scope, name) => scope.getByLabel(name, { exact: true });
export const group = (scope, name) => scope.getByRole("group", { name, exact: true });
export const unfold = (scope, title) => scope.locator("summary", { hasText: title }).click();
export const isGone = (locator) => locator.first().waitFor({ state: "detached" });
export const sees = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor();
export const textsOf = async (locator) => (await locator.allTextContents()).map((text) => text.trim());

export async function fill(scope, values) {
  for (const [name, value] of Object.entries(values)) {
    const input = field(scope, name);
    // In Firefox, Playwright's fill adds to a number instead of replacing it.
    if (typeof value === "number") for (const key of ["ControlOrMeta+a", "Delete"]) await input.press(key);
    await input.fill(String(value));
  }
}

/** Presses the top dialog's button, and waits for it to close. If it shows a refusal instead, that is the error. */
export async function confirm(page, label) {
  const control = button(dialog(page).locator(".dialog-buttons"), label);
  await control.waitFor(); // its dialog may have yet to open over another
  const top = await dialog(page).elementHandle();
  await control.click();
  const over = await page.waitForFunction(
    (box) => !box.isConnected || box.querySelector("[role=alert]").textContent,
    top,
  );
  const refusal = await over.jsonValue();
  if (refusal !== true) throw new Error(refusal);
}

/** Waits for the choices beside Roll to be exactly these. */
export function showsInForce(page, ...expected) {
  return becomes(() => textsOf(group(page, "In force").locator(".badge")), expected);
}

export const pressOnSheet = (page, name) => press(group(page, "This character"), name);
export const openSheet = (page, name) => press(region(page, "Cast"), name);
export const seesSheet = (page, name) => region(page, "Sheet").getByRole("heading", { name, level: 2 }).waitFor();
export const showTab = (page, name) => press(page.getByRole("navigation"), name);
export const messageForm = (page) => group(page, "Your message");

/** The file that `act` has the page save. Firefox's driver reports no download of a blob, so this needs Chromium. */
export async function downloaded(page, act) {
  const [download] = await Promise.all([page.waitForEvent("download"), act()]);
  const path = await download.path();
  return { name: download.suggestedFilename(), path, text: await readFile(path, "utf8") };
}

/** Starts the sample adventure as a newcomer does. */
export async function startSample(page, url) {
  await page.goto(url);
  await press(page, "Start the sample adventure");
  await sees(page, /^Connected$/);
}

/** Makes a player's invitation from the director's page, for a character or for someone who is to make one. */
export async function invite(page, character, name = character) {
  await press(page, "Invite");
  if (character) await tick(group(dialog(page), "Characters"), character);
  await fill(dialog(page), { "Who is it for?": name });
  await press(dialog(page), "Make an invitation");
  const link = await field(dialog(page), `Invitation for ${name}`).inputValue();
  await confirm(page, "Close");
  return link;
}

/** Gives the lobby a table's export, as if it were a file. */
export async function importGame(page, table) {
  const buffer = Buffer.from(await (await table.exportSession()).arrayBuffer());
  await field(page, "Open an adventure or an export").setInputFiles({
    name: "game.jsonl",
    mimeType: "text/plain",
    buffer,
  });
}
