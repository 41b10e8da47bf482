/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
import { choices, nameOf } from "../data/format.js";
import { h } from "../ui/dom.js";
import { chips, text } from "../ui/fields.js";
import { download } from "../ui/file.js";

const HOUR_MS = 3_600_000;
const PERIODS = { all: "The whole game", session: "The last 12 hours", week: "The last 7 days", date: "Since a date" };
/** An evening's play can run past midnight, so a session is a number of hours and not today's date. */
const HOURS = { session: 12, week: 7 * 24 };

/**
 * Saves the seat's view of the log as Markdown.
 * @param {Game} game
 * @returns {Dialog}
 */
export function storyDialog(game) {
  const draft = { period: /** @type {keyof PERIODS} */ ("all"), date: "" };
  const since = () => {
    if (draft.period === "all") return undefined;
    if (draft.period === "date") return new Date(`${draft.date}T00:00`); // with a time, it is read as local
    return new Date(Date.now() - HOURS[draft.period] * HOUR_MS);
  };
  const secrets = game.directing ? "whispers, secret rolls and all that is hidden" : "any whispers to you or from you";
  return {
    title: "Save the story",
    body: () => [
      chips("Period", draft, "period", choices.labelled(PERIODS)),
      draft.period === "date" && text("From", draft, "date", { type: "date", required: true, max: "9999-12-31" }),
      h("p.hint", {}, `It is a Markdown file of the log as you see it, with ${secrets}. What was undone is left out.`),
    ],
    draft,
    unsaved: () => false,
    confirm: "Save",
    run: async () => {
      const story = await game.table.exportStory({ since: since() });
      download(`${nameOf(game.session)}.md`, new Blob([story], { type: "text/markdown" }));
    },
  };
}
