// What a browser asks of the network.
import assert from "node:assert/strict";
import { test } from "node:test";
import { visitor } from "../testkit/browser.js";
import { startFixture } from "../testkit/fixture.js";
import { pass } from "../testkit/proxy.js";
import { sees } from "../testkit/table.js";

const { browser, newGame } = await startFixture();

test("the table's first visit takes at most 100 KB, and a later one at most 3 requests", async (t) => {
  const { link, proxy } = await newGame(t);
  const files = [];
  let bytes = 0;
  const weigh = (response, forward) =>
    pass(response, (then) =>
      forward((answer) => {
        bytes += answer.rawHeaders.join("\r\n").length;
        then(answer.on("data", (chunk) => (bytes += chunk.length)));
      }),
    );
  proxy.rule = ({ url }) => (url.startsWith("/v1/") ? undefined : (files.push(url), weigh));

  const page = await visitor(t, browser);
  await page.goto(await link({ role: "ROLE_DIRECTOR" }));
  await sees(page, /^Connected$/);
  t.diagnostic(`first visit: ${files.length} requests, ${bytes} bytes`);
  assert.ok(bytes > 10_000 && bytes <= 100_000, `${bytes} bytes`);

  await page.goto("about:blank");
  files.length = 0;
  await page.goto(proxy.url);
  await sees(page, /^Connected$/);
  t.diagnostic(`later visit: ${files.length} requests`);
  assert.ok(files.includes("/") && files.length <= 3, files.join(" "));
});
