// The leak test: nothing that any frame gives Owlbear may hold a token, or anything that players have never been shown.

import assert from "node:assert/strict";

/** Keys whose values are not secrets: the API's names of changed fields, and links, which hold Owlbear's own ids. */
const NOT_CONTENT = /^(fields?$|owlbear\.)/;

/** Every string value in a game's data. */
function stringsIn(value) {
  if (typeof value === "string") return [value];
  return Object.entries(value ?? {}).flatMap(([key, part]) => (NOT_CONTENT.test(key) ? [] : stringsIn(part)));
}

/** All the text of a message, keys included. */
function textOf(value) {
  if (typeof value === "string") return value;
  const keysAndParts = Object.entries(value ?? {}).flat();
  return keysAndParts.map(textOf).join("\n");
}

/** Starts recording what a seat is shown. The returned function lists every string seen since. */
export async function record(table) {
  const first = await table.getSession();
  return async () => {
    const shown = [first, await table.getSession()];
    for await (const change of table.changes()) shown.push(change);
    return stringsIn(shown);
  };
}

/** What the director has been shown, and a spectator has not. */
export async function secretsBetween(director, spectator) {
  const open = (await spectator()).join("\n");
  return [...new Set(await director())].filter((text) => !open.includes(text));
}

export function assertNoLeak(messages, secrets) {
  const whole = (secret) => new RegExp(`(?<![\\w-])${secret.replace(/[^\w\s]/g, "\\$&")}(?![\\w-])`);
  const patterns = [/\b(guest|seat)\.[\w-]+\./, ...secrets.map(whole)];
  for (const { from, id, data } of messages) {
    const said = textOf(data);
    for (const pattern of patterns) assert.doesNotMatch(said, pattern, `${from}'s ${id} gives away ${pattern}`);
  }
}
