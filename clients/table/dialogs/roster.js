/** @import { Language, Member } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
import { byName } from "../data/format.js";
import { Query } from "../requests/query.js";
import { untilAnswered } from "../requests/retry.js";
import { h } from "../ui/dom.js";
import { chips } from "../ui/fields.js";
import { badge } from "../ui/meters.js";
import { seatName, seatSummary } from "./seat.js";

const ROLE_ORDER = ["ROLE_DIRECTOR", "ROLE_PLAYER", "ROLE_SPECTATOR"];

/**
 * Who is at the table, and the seat's own language.
 * @param {Game} game
 * @returns {Dialog}
 */
export function rosterDialog(game) {
  const memberRow = (/** @type {Member} */ member) =>
    h(
      "li",
      { key: member.seatId },
      h("span", {}, seatName(member), " ", member.seatId === game.seat.id && badge("You")),
      h("small", {}, seatSummary(game, member)),
    );
  const rank = (/** @type {Member} */ { role }) => ROLE_ORDER.indexOf(role);
  const languageField = languagePicker(game);
  game.roster.invalidate();
  const body = () => {
    const members = game.roster.members?.toSorted((a, b) => rank(a) - rank(b) || byName(a, b));
    return [
      members ? h("ul.roster", { "aria-label": "Seats" }, members.map(memberRow)) : h("p.hint", {}, "Looking it up…"),
      languageField(),
    ];
  };
  return { title: "At the table", body };
}

/**
 * Returns the view of a field that saves the seat's language as soon as one is picked.
 * @param {Game} game
 */
function languagePicker(game) {
  /** @type {Query<{ languages: Language[] }>} */
  const offered = new Query();
  const draft = { language: "" };
  let saving = 0;
  const save = async () => {
    saving++;
    try {
      await untilAnswered(() => game.table.updateSeat(game.seat.id, { language: draft.language }));
      await game.refreshSeat();
    } finally {
      saving--;
    }
  };
  return () => {
    if (saving === 0) draft.language = game.language;
    const { languages = [] } = offered.get("languages", 0, () => game.table.listLanguages()).value ?? {};
    const choices = languages.map(({ tag, name }) => ({ value: tag, label: h("span", { lang: tag }, name) }));
    return (
      languages.length > 1 && [
        chips("Your language", draft, "language", choices, () => game.sender.attempt(save)),
        h("p.hint", {}, "It is for the log, the story and the rules’ explanations. The buttons stay in English."),
      ]
    );
  };
}
