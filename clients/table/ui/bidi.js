// A browser orders a line by all of its letters, so a name in a right-to-left script pulls the numbers and punctuation
// beside it to its other side. These functions find the parts to put in a <bdi>, which orders each by itself.

/** The blocks of the right-to-left scripts, and the control characters that set a direction. */
const RTL = String.raw`\u0590-\u08FF\uFB1D-\uFDFF\uFE70-\uFEFC\u{10800}-\u{10FFF}\u{1E800}-\u{1EFFF}\u200F\u202A-\u202E\u2066-\u2069`;
const HAS_RTL = new RegExp(`[${RTL}]`, "u");
/** Right-to-left words and what lies between them, up to a left-to-right letter or the end of a label. */
const RUN = new RegExp(String.raw`([${RTL}](?:(?:(?!: | · )[^\p{L}${RTL}])*[${RTL}])*)`, "u");

/**
 * Splits a text so that its right-to-left runs are at the odd indexes.
 * @param {string} text
 */
export const splitAtRuns = (text) => text.split(RUN);

/**
 * Isolates a name as a <bdi> would, for plain text that another program shows. The name's own direction controls are
 * dropped, since one of them could end the isolation early.
 * @param {string} name
 */
export function isolate(name) {
  return HAS_RTL.test(name) ? `\u2068${name.replace(/[\u202A-\u202E\u2066-\u2069]/g, "")}\u2069` : name;
}

/**
 * Splits a summary so that its event's right-to-left names and texts are at the odd indexes. Runs alone would join two
 * names in a list, and would cut a sentence that has a left-to-right word.
 * @param {{ summary: string }} event
 */
export function splitSummary({ summary, ...facts }) {
  if (!HAS_RTL.test(summary)) return [summary];
  const texts = new Set(stringsIn(facts).map((text) => text.trim()));
  const known = [...texts].filter((text) => HAS_RTL.test(text)).sort((a, b) => b.length - a.length);
  if (known.length === 0) return [summary];
  const escaped = known.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+"));
  return summary.split(new RegExp(`(${escaped.join("|")})`));
}

/**
 * @param {unknown} value
 * @returns {string[]}
 */
function stringsIn(value) {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(stringsIn) : [];
}
