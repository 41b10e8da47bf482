import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual, promisify } from "node:util";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const run = promisify(execFile);

/** The sample adventure, with its id left for the server to pick. */
export function adventure() {
  return { ...JSON.parse(readFileSync(join(root, "examples/tallow-weir.json"), "utf8")), id: "" };
}

const temporary = mkdtempSync(join(tmpdir(), "boonbane-"));
process.on("exit", () => rmSync(temporary, { recursive: true, force: true }));

/** An empty folder that goes when the process ends. */
export function scratch() {
  return mkdtempSync(join(temporary, "scratch-"));
}

/** Waits for something to become true. The deadline is only there to end a failing test. */
export async function until(what, check) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(20)) {
    const value = await check();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

/** Waits for something to have a value, and says what it has instead if it never does. */
export async function becomes(read, expected) {
  await until(JSON.stringify(expected), async () => isDeepStrictEqual(await read(), expected)).catch(async () =>
    assert.deepEqual(await read(), expected),
  );
}

let built;
async function build() {
  const path = join(scratch(), "boonbane");
  await run("go", ["build", "-o", path, "./cmd/boonbane"], { cwd: root });
  return path;
}

/** A free port below those that the system hands out, so that it is still free after a restart. */
async function freePort() {
  for (;;) {
    const port = randomInt(20_000, 32_000);
    const probe = createServer().listen(port, "127.0.0.1");
    const free = await once(probe, "listening").then(
      () => true,
      () => false,
    );
    if (free) return new Promise((resolve) => probe.close(() => resolve(port)));
  }
}

/** Runs the real binary: the one that BOONBANE_TEST_BINARY names, or else a fresh build. */
export async function startServer(...flags) {
  const binary = process.env.BOONBANE_TEST_BINARY ?? (await (built ??= build()));
  const address = `127.0.0.1:${await freePort()}`;
  const args = [
    "serve",
    "--http-addr",
    address,
    "--grpc-addr",
    "127.0.0.1:0",
    "--data",
    join(scratch(), "data"),
    ...flags,
  ];
  let child;
  process.on("exit", () => child.kill("SIGKILL"));

  const server = {
    url: `http://${address}`,
    async start() {
      let log = "";
      child = spawn(binary, args, { stdio: ["ignore", "ignore", "pipe"], env: {} });
      child.stderr.on("data", (text) => (log += text));
      await until("the server to be ready", async () => {
        if (child.exitCode !== null) throw new Error(`The server exited:\n${log}`);
        return (await fetch(`${server.url}/readyz`).catch(() => undefined))?.ok;
      });
    },
    async stop(signal = "SIGKILL") {
      if (child.kill(signal)) await once(child, "exit");
    },
  };
  await server.start();
  return server;
}
