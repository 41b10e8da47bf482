// The leak test: nothing that any frame gives Owlbear may hold a token, or anything that players have never been shown.

import assert from "node:assert/strict";

/** Keys whose values are not secrets: the API's names of changed fields, and links, which hold Owlbear's own ids. */
const NOT_CONTENT = /^(fields?$|owlbear\.)/;

/** This many words in a row of a secret text give it away, as a label or a notice that cut it short would. */
const PHRASE_WORDS = 4;

/** Every value in a game's data, with its key. */
function entriesIn(value) {
  if (typeof value !== "object") return [];
  const entries = Object.entries(value ?? {}).filter(([key]) => !NOT_CONTENT.test(key));
  return entries.flatMap((entry) => [entry, ...entriesIn(entry[1])]);
}

function phrasesOf(text) {
  const words = text.split(" ");
  return words.slice(PHRASE_WORDS - 1).map((_, index) => words.slice(index, index + PHRASE_WORDS).join(" "));
}

/** A roll as a notice would announce it. */
function rollsOf({ subject, ...event }) {
  const rolls = Object.values(event).flatMap((part) => part?.roll ?? []);
  return rolls.map(
    ({ margin, difficultyRoll }) => `${subject?.name} rolls ${margin + difficultyRoll} against ${difficultyRoll}`,
  );
}

/** Every text in a game's data, each phrase of what people wrote, and every roll. */
function textsIn(data) {
  return entriesIn(data).flatMap(([key, value]) => {
    if (key === "events") return value.flatMap(rollsOf);
    if (typeof value !== "string") return [];
    return key === "summary" ? [value] : [value, ...phrasesOf(value)];
  });
}

/** All the text of a message, keys included, without the characters that isolate a name's direction. */
function textOf(value) {
  if (typeof value === "string") return value.replace(/[\u2068\u2069]/g, "");
  const keysAndParts = Object.entries(value ?? {}).flat();
  return keysAndParts.map(textOf).join("\n");
}

/** Starts recording what a seat is shown. The returned function lists every text seen since. */
export async function record(table) {
  const first = await table.getSession();
  return async () => {
    const shown = [first, await table.getSession()];
    for await (const change of table.changes()) shown.push(change);
    return textsIn(shown);
  };
}

/** What the director has been shown, and a spectator has not: hidden things, notes, preparation and whispers. */
export async function secretsBetween(director, spectator) {
  const open = (await spectator()).join("\n");
  return [...new Set(await director())].filter((text) => !open.includes(text));
}

export function assertNoLeak(messages, secrets) {
  const whole = (secret) => new RegExp(`(?<![\\w-])${secret.replace(/[^\w\s]/g, "\\$&")}(?![\\w-])`);
  for (const { from, id, data } of messages) {
    const said = textOf(data);
    const patterns = [/\b(guest|seat)\.[\w-]+\./, ...secrets.filter((secret) => said.includes(secret)).map(whole)];
    for (const pattern of patterns) assert.doesNotMatch(said, pattern, `${from}'s ${id} gives away ${pattern}`);
  }
}
