// The package as a user gets it: packed, and installed in an empty folder.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { root, run, scratch, startServer } from "../../testkit/server.js";

const token = "a-key-for-these-tests";
const binary = await startServer("--api-key", token);
after(() => binary.stop());

const cwd = scratch();
const readme = readFileSync(join(root, "clients/js/README.md"), "utf8");
const firstBlock = (language) => readme.match(new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, "s"))[1];
writeFileSync(join(cwd, "package.json"), "{}");
await run("sh", ["-c", firstBlock("sh").replace("path/to/boonbane", '"$CHECKOUT"')], {
  cwd,
  env: { ...process.env, CHECKOUT: root, npm_config_offline: "true" },
});

/** Returns the complaints of strict TypeScript about a program. */
async function compile(name, source) {
  writeFileSync(join(cwd, name), source);
  const tsc = join(root, "clients/node_modules/typescript/bin/tsc");
  const flags = ["--strict", "--target", "es2022", "--module", "nodenext"];
  return (await run(process.execPath, [tsc, ...flags, name], { cwd }).catch((failure) => failure)).stdout;
}

const program = `
import { Boonbane } from "@boonbane/client";

const url = ${JSON.stringify(binary.url)}, token = ${JSON.stringify(token)};
const stop = new AbortController(), { signal } = stop;

const server = new Boonbane({ url, token });
const { session } = await server.createSession({ characters });
const table = server.session(session.id);
const { result } = await table.resolveAction({ characterId: "mara", ability: "Locks", difficulty: "DIE_D6" });
for await (const { session, change } of table.watch({ signal })) render(session);
`;
const characters = `[{ id: "mara", skillSets: [{ name: "Thief", die: "DIE_D4", specializations: [{ name: "Locks", die: "DIE_D8" }] }] }]`;

test("it has no dependencies", () => {
  assert.deepEqual(
    readdirSync(join(cwd, "node_modules")).filter((name) => name[0] !== "."),
    ["@boonbane"],
  );
});

test("it runs", async () => {
  const prelude = `
    const characters = ${characters};
    const render = (session) => (console.log(String(session.revision), result.abilityDie), stop.abort());`;
  writeFileSync(join(cwd, "main.mjs"), prelude + program);
  assert.equal((await run(process.execPath, ["main.mjs"], { cwd })).stdout, "2 DIE_D8\n");
});

test("its types accept that program, and refuse mistakes", async () => {
  const prelude = `
    import { BoonbaneError, verifyDice, type Character, type Input, type Session, type Table } from "@boonbane/client";
    const characters: Input<Character>[] = ${characters};
    const render = (session: Session): number => session.characters[0].play.assists.length;`;
  const mistakes = `
    const typed: [Table, number, boolean, string] = [table, result.margin, (await verifyDice([])).ok, new BoonbaneError("", "").reason];
    // @ts-expect-error there is no such die
    table.resolveAction({ difficulty: "DIE_D20" });
    // @ts-expect-error there is no such field
    result.margni;
    // @ts-expect-error a change need not carry the scene
    (await table.undo()).change.scene.name;`;
  assert.equal(await compile("typed.mts", prelude + program + mistakes), "");
});

test("the README's first example compiles as TypeScript, and rolls", async () => {
  const example = firstBlock("js").replace('"http://127.0.0.1:8080"', `"${binary.url}", token: "${token}"`);
  assert.equal(await compile("example.mts", example), "");

  const child = spawn(process.execPath, ["example.mjs"], { cwd, stdio: ["ignore", "pipe", "inherit"] });
  const lines = [];
  for await (const line of createInterface(child.stdout)) if (lines.push(line) === 2) child.kill();
  assert.match(lines.join("\n"), /^Wren rolls Ferry Pilot: .*\n2 undefined$/);
});

test("each released type still takes what it took, and gives what it gave", async () => {
  const released = readFileSync(new URL("released.d.ts", import.meta.url), "utf8");
  writeFileSync(join(cwd, "released.d.mts"), released);
  const names = Array.from(released.matchAll(/^export type (\w+)/gm), ([, name]) => name);
  assert.ok(names.length > 150);
  const checks = names.map(
    (name) => `
      export const takes${name} = (old: Now.Input<Old.${name}>): Now.Input<Now.${name}> => old;
      export const gives${name} = (now: Fields<Now.${name}>): Fields<Old.${name}> => now;`,
  );
  const prelude = `
    import type * as Now from "@boonbane/client";
    import type * as Old from "./released.mjs";
    // Later releases may add values to an enum, and fields to a message that had none.
    type Fields<T> = T extends string ? string
      : T extends Record<string, never> ? (string extends keyof T ? object : T)
      : { [K in keyof T]: Fields<T[K]> };`;
  assert.equal(await compile("compatible.mts", prelude + checks.join("")), "");
});
