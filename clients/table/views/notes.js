import { h } from "../ui/dom.js";
import { paragraph } from "../ui/fields.js";

/** Longer notes start folded, so that they do not push the game off the screen. */
const MAX_OPEN_LENGTH = 600;

/**
 * The director's notes on something, if there are any. The server sends players none.
 * @param {string | undefined} notes
 * @param {{ title?: string, open?: boolean }} [options]
 */
export function notesView(notes, { title = "Private notes", open = true } = {}) {
  if (!notes?.trim()) return undefined;
  return h(
    "details.notes",
    { open: open && notes.length <= MAX_OPEN_LENGTH },
    h("summary", {}, title),
    h("p", {}, notes.trim()),
  );
}

/** @param {{ notes?: string }} draft */
export function notesField(draft, label = "Private notes") {
  return paragraph(label, draft, "notes", { class: "private", placeholder: "Players never see these" });
}
