// The retries of writes that have no place in a game's log, without a browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { unreachable } from "../js/src/errors.js";
import { untilAnswered } from "../table/requests/retry.js";

test("a write is repeated until it is answered", async (t) => {
  const write = t.mock.fn(
    async () => "done",
    () => Promise.reject(unreachable()),
    { times: 2 },
  );
  assert.equal(await untilAnswered(write), "done");
  assert.equal(write.mock.callCount(), 3);
});

test("a write is not repeated when a device wakes after its time is up", async (t) => {
  const sleepForAnHour = () => {
    const later = Date.now() + 3_600_000;
    t.mock.method(Date, "now", () => later);
    return Promise.reject(unreachable());
  };
  const write = t.mock.fn(async () => "done", sleepForAnHour, { times: 1 });
  await assert.rejects(untilAnswered(write), { reason: "UNREACHABLE" });
  assert.equal(write.mock.callCount(), 1);
});
