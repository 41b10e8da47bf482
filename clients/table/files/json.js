// Reads a file that a user picked as JSON, or says why it cannot be.

/** Eight times the server's limit on a request, which allows for indentation and UTF-16. */
const MAX_MIB = 8;

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;
const KEY_OR_BRACE = new RegExp(`(${STRING.source})\\s*(:)?|[{}]`, "g");

/**
 * @param {File} file
 * @param {string} predicate The rest of a sentence that begins with the file's name.
 */
export function fileError(file, predicate) {
  return new Error(`“${file.name}” ${predicate}`);
}

/**
 * Whether a file is a game's export, which may be too large to read whole.
 * @param {File} file
 */
export async function isExport(file) {
  return /"format":\s*"boonbane-export"/.test(await textOf(file.slice(0, 256)));
}

/**
 * @param {File} file
 * @returns {Promise<Record<string, any>>} The one object that the file holds.
 */
export async function readObject(file) {
  if (file.size > MAX_MIB << 20) throw fileError(file, `is too large: the limit is ${MAX_MIB} MiB.`);
  const text = (await textOf(file)).trim();
  if (!text) throw fileError(file, "is empty.");
  if (text.startsWith("[")) throw fileError(file, "holds a list. A file must hold one thing, between { and }.");
  if (!text.startsWith("{")) throw fileError(file, "is not JSON, which is text that begins with {.");
  // A byte that cannot be decoded becomes U+FFFD, which would spoil a name without a word.
  if (/[\0\uFFFD]/.test(text)) throw fileError(file, "is not in UTF-8. Save it again as UTF-8.");
  const object = parse(file, text);
  const repeated = repeatedKey(text);
  if (repeated) throw fileError(file, `gives ${repeated} twice in one place. Keep the one that you mean.`);
  return object;
}

/**
 * @param {File} file
 * @param {string} text
 */
function parse(file, text) {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw fileError(file, `${syntaxFault(text)} (${/** @type {Error} */ (error).message})`);
  }
}

/**
 * Names the usual causes of a syntax error, which a browser's own message only locates.
 * @param {string} text
 */
function syntaxFault(text) {
  const outsideStrings = text.replace(STRING, '""');
  if (outsideStrings.split("{").length > outsideStrings.split("}").length)
    return "is cut short, or lacks a } or a quote.";
  if (/[“”„‘’]/.test(outsideStrings)) return "has curly quotes, where JSON needs straight ones.";
  if (/,\s*[}\]]/.test(outsideStrings)) return "has a comma just before a closing bracket.";
  return "is not valid JSON.";
}

/**
 * Finds a key that one object has twice. `JSON.parse` would silently keep the last value.
 * @param {string} json Valid JSON.
 */
function repeatedKey(json) {
  /** The keys so far of each object that is open. @type {Set<string>[]} */
  const open = [];
  for (const [token, string, colon] of json.matchAll(KEY_OR_BRACE)) {
    if (token === "{") open.push(new Set());
    else if (token === "}") open.pop();
    else if (colon && open[open.length - 1].has(string)) return string;
    else if (colon) open[open.length - 1].add(string);
  }
  return undefined;
}

/**
 * A value as a file that `readObject` accepts.
 * @param {object} value
 */
export function jsonBlob(value) {
  return new Blob([JSON.stringify(value, null, 2).replaceAll("\uFFFD", "\\ufffd"), "\n"], { type: "application/json" });
}

/**
 * Unlike `Blob.text`, FileReader follows a UTF-16 byte-order mark, which Notepad and PowerShell write.
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
function textOf(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsText(blob);
  });
}
