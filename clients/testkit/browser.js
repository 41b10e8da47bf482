import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium, firefox } from "playwright-core";

export const PHONE = { viewport: { width: 360, height: 740 } };

/** Keeps Firefox off the network: DNS, telemetry and updates are disabled. */
const QUIET_FIREFOX = {
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "toolkit.telemetry.enabled": false,
  "toolkit.telemetry.unified": false,
  "datareporting.healthreport.uploadEnabled": false,
  "app.update.auto": false,
  "app.normandy.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "dom.push.connection.enabled": false,
  "browser.region.network.url": "",
};

/** Starts the system's `chromium`, or its `firefox-esr`, which Playwright drives over WebDriver BiDi. */
export function launch(program = "chromium", { firefoxPrefs, downloadsPath } = {}) {
  const executablePath = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
  assert.ok(executablePath, `These tests need ${program} on PATH.`);
  return program === "chromium"
    ? chromium.launch({ executablePath, downloadsPath, args: ["--disable-gpu", "--disable-quic"] })
    : firefox.launch({
        executablePath,
        downloadsPath,
        channel: "moz-firefox",
        firefoxUserPrefs: { ...QUIET_FIREFOX, ...firefoxPrefs },
      });
}

/**
 * One person's browser. When the test ends, it fails if the page threw, broke its content security policy, opened
 * an alert, or asked for anything from another host.
 */
export async function visitor(t, browser, options) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => {
    // Firefox reports a socket that fails as an error of the page, though nothing was thrown.
    if (!/^(Firefox can’t establish a|The) connection to .*\/v1\/socket/.test(error.message)) faults.push(error.stack);
  });
  page.on("dialog", (dialog) => {
    if (dialog.type() !== "beforeunload") faults.push(`an alert: ${dialog.message()}`);
    dialog.dismiss();
  });
  page.on("console", (message) => {
    const text = message.text();
    if (/Content.Security.Policy|Trusted/.test(text) && !text.includes("frame-ancestors")) faults.push(text);
  });
  page.on("request", (request) => {
    if (!/^(blob:)?(http|ws):\/\/(127\.0\.0\.1|localhost):/.test(request.url()))
      faults.push(`it asked for ${request.url()}`);
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return page;
}

/** Fails on anything that axe finds, in light or in dark, and on a page that scrolls sideways. */
export async function assertAccessible(page, schemes = ["light", "dark"]) {
  await page.evaluate(axe.source);
  for (const colorScheme of schemes) {
    await page.evaluate(`document.documentElement.style.colorScheme = "${colorScheme}"`);
    const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    );
    assert.deepEqual(found, [], `axe, in ${colorScheme}`);
  }
  const overhang = await page.locator("html").evaluate((root) => root.scrollWidth - root.clientWidth);
  assert.equal(overhang, 0, "it scrolls sideways");
}
