// The server names an invalid field by its path, such as `skillSets[0].name`. A form's draft has the shape of its
// request, so the path leads to the field on the page.

/** @import { Child } from "./dom.js" */
/** @import { Draft } from "./fields.js" */
import { BoonbaneError } from "../../js/src/index.js";
import { capitalized, fieldLabel, unCamel } from "../data/format.js";
import { withNames } from "../requests/known-names.js";
import { isUnanswered } from "../requests/refusals.js";
import { worded } from "./dom.js";

/** The path of a field, with which the message of a violation begins. */
const FIELD_PREFIX = /^[a-z][\w.[\]]*\s?[:：]\s?/;

/** What is wrong with each field, by its id. @type {Map<string, Child>} */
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
 * @returns {Child}
 */
export function explain(error, draft) {
  if (!(error instanceof BoonbaneError)) return error instanceof Error ? error.message : String(error);
  if (isUnanswered(error))
    return "The server did not answer, so this page cannot tell what happened. It is safe to try again.";
  const { violations, details } = error;
  /** @type {Record<string, string>} */
  const metadata = details.find((detail) => detail.metadata)?.metadata ?? {};
  // Only a message with an id is translated. A violation's description never is, but a lone one is the whole message.
  const whole = withNames(error.message.replace(FIELD_PREFIX, ""), metadata);
  const translated = metadata.messageId && violations.length <= 1 && worded(capitalized(sentence(whole)));
  if (violations.length === 0) return translated || error.message;

  const marked = [];
  const unplaced = [];
  for (const { field: path, description } of violations) {
    const steps = path.match(/\w+/g) ?? [];
    const field = draft && fieldAt(draft, steps);
    const words = plain(withNames(description, metadata));
    if (field) {
      fieldErrors.set(field.id, translated || capitalized(words));
      marked.push(field);
    } else {
      const name = steps.findLast((step) => !/^\d/.test(step)) ?? "that";
      unplaced.push(translated || `${capitalized(fieldLabel(name))}: ${words}`);
    }
  }
  if (marked.length > 0) goTo(marked[0]);
  const parts = marked.length > 0 ? ["Nothing has changed yet: see what is marked.", ...unplaced] : unplaced;
  return parts.flatMap((part, index) => (index > 0 ? [" ", part] : [part]));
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
  return sentence(words);
}

/** @param {string} words */
function sentence(words) {
  return /\p{Sentence_Terminal}$/u.test(words) ? words : `${words}.`;
}
