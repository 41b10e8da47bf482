// The server names an invalid field by its path, such as `skillSets[0].name`. A form's draft has the shape of its
// request, so the path leads to the field on the page.

/** @import { Draft } from "./fields.js" */
import { BoonbaneError } from "../../js/src/index.js";
import { capitalized, unCamel } from "../format.js";

/** What is wrong with each field, by its id. @type {Map<string, string>} */
export const fieldErrors = new Map();

/** @type {WeakMap<object, number>} */
const identities = new WeakMap();
let drafts = 0;

/**
 * The id of the field that edits one key of a draft.
 * @param {object} draft
 * @param {string} key
 */
export function idOf(draft, key = "") {
  if (!identities.has(draft)) identities.set(draft, ++drafts);
  return `field-${identities.get(draft)}-${key}`;
}

/**
 * Returns an error's message for the user. Given the form's draft, it also marks the invalid fields and focuses the
 * first.
 * @param {unknown} error
 * @param {Draft} [draft]
 */
export function explain(error, draft) {
  if (!(error instanceof BoonbaneError)) return error instanceof Error ? error.message : String(error);
  if (error.requestId && ["UNREACHABLE", "STORE_UNAVAILABLE"].includes(error.reason)) {
    return "The server did not answer, so that may or may not have happened. Check the log before trying again.";
  }
  if (error.violations.length === 0) return error.message;

  const marked = [];
  const unplaced = [];
  for (const { field: path, description } of error.violations) {
    const steps = path.match(/\w+/g) ?? [];
    const field = draft && fieldAt(draft, steps);
    if (field) {
      fieldErrors.set(field.id, capitalized(plain(description)));
      marked.push(field);
    } else {
      const name = steps.findLast((step) => !/^\d/.test(step)) ?? "that";
      unplaced.push(`${capitalized(unCamel(name.replace(/Id(s?)$/, "$1")))}: ${plain(description)}`);
    }
  }
  if (marked.length > 0) goTo(marked[0]);
  return [marked.length > 0 && "Nothing has changed yet: see what is marked.", ...unplaced].filter(Boolean).join(" ");
}

/**
 * The deepest field on the page along a path. It skips steps that the draft lacks, so a draft may be flatter than its
 * request.
 * @param {Draft} draft
 * @param {string[]} steps
 */
function fieldAt(draft, steps) {
  let field;
  for (const step of steps) {
    field = document.getElementById(idOf(draft, step)) ?? field;
    if (draft[step] && typeof draft[step] === "object") draft = draft[step];
  }
  return field;
}

/** @param {HTMLElement} field */
function goTo(field) {
  for (let fold = field.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) {
    fold.open = true;
  }
  field.focus({ preventScroll: true });
  field.scrollIntoView({ block: "center" });
}

/**
 * Turns camelCase field names into words, except inside quotes.
 * @param {string} description
 */
function plain(description) {
  const words = description.replace(/"[^"]*"|“[^”]*”|\b([a-z]+[A-Z]\w*)/g, (quote, name) =>
    name ? unCamel(name) : quote,
  );
  return /[.?!]$/.test(words) ? words : `${words}.`;
}
