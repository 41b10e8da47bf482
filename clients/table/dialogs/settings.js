/** @import { Session } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
import { choices, nameOf } from "../data/format.js";
import { unsentWarning } from "../game/leaving.js";
import { button, command } from "../ui/buttons.js";
import { h } from "../ui/dom.js";
import { check, group, number, required, row, select, text } from "../ui/fields.js";
import { download } from "../ui/file.js";
import { Edits } from "./edits.js";

const SHIFT_RULES = { SHIFT_RULE_UNSPECIFIED: "The difficulty die", SHIFT_RULE_ABILITY_FIRST: "The ability die" };
const EFFECT_RULES = { EFFECT_RULE_UNSPECIFIED: "Equal bands", EFFECT_RULE_ROUND_UP: "Rounded up" };

/**
 * The settings as a flat draft. Each default has one representation, so that drafts can be compared.
 * @param {Session} session
 */
function formOf({ name, houseRules }) {
  const { shiftRule, effectRule, maxStress, maxGrit, maxHelpers } = houseRules;
  return {
    name,
    ...houseRules,
    maxStress: maxStress || undefined,
    maxGrit: maxGrit || undefined,
    maxHelpers: maxHelpers || undefined,
    shiftRule: shiftRule === "SHIFT_RULE_DIFFICULTY_FIRST" ? "SHIFT_RULE_UNSPECIFIED" : shiftRule,
    effectRule: effectRule === "EFFECT_RULE_EQUAL_BANDS" ? "EFFECT_RULE_UNSPECIFIED" : effectRule,
  };
}

/**
 * @param {Game} game
 * @returns {Dialog}
 */
export function settingsDialog(game) {
  const edits = new Edits(game, formOf(game.session), () => formOf(game.session));
  const { draft } = edits;
  const standard = (/** @type {string} */ placeholder) => ({ placeholder, min: 1 });
  const { copy } = game.page;
  const named = Boolean(game.session.name);
  return {
    title: "Settings",
    body: () => [
      edits.reconcile(),
      text("Name of the game", draft, "name", { required: named }),
      group(
        "House rules",
        row(
          number("Maximum stress", draft, "maxStress", standard("10")),
          number("Maximum grit", draft, "maxGrit", standard("No limit")),
          number("Helpers", draft, "maxHelpers", standard("1")),
        ),
        h("p.hint", {}, "Maximum stress is for new characters. Those in the cast keep their own."),
        row(
          select("A shift first moves", draft, "shiftRule", choices.labelled(SHIFT_RULES)),
          select("Levels of effect", draft, "effectRule", choices.labelled(EFFECT_RULES)),
        ),
        check("Ties fail", draft, "tiesFail"),
        check("A roll that grit was spent on earns none", draft, "noGritAfterSpending"),
      ),
      group(
        "Players",
        check("Players may end their own turns", draft, "playersEndTurns"),
        check("Players may make and edit their own characters", draft, "playersEditSheets"),
        check("Players may enter dice rolled by hand", draft, "playersEnterDice"),
        check("Players roll only when the director calls for it", draft, "directorSetsTerms"),
      ),
      group(
        "The whole game",
        h(
          "div.buttons",
          {},
          command(game.sender, "Export", () => saveExport(game)),
          button("Copy…", () => game.dialogs.open(copyDialog(game)), {
            closed: copy ? undefined : "Copying takes the API key. Leave, and unlock.",
          }),
          button("Delete…", () => game.dialogs.open(deleteDialog(game))),
        ),
      ),
    ],
    draft,
    unsaved: edits.isDirty,
    confirm: "Save",
    run: () =>
      edits.save(({ name, ...rules }, options) => {
        const houseRules = Object.fromEntries(Object.entries(rules).map(([rule, value]) => [rule, value ?? 0]));
        return game.table.updateSession({ name, houseRules }, options);
      }),
  };
}

/**
 * @param {Game} game
 * @returns {Dialog}
 */
function copyDialog(game) {
  const { session, page, dialogs } = game;
  const draft = { name: `${nameOf(session)}, again` };
  /** @type {Dialog} */
  const dialog = {
    title: "Copy this game",
    body: () => [
      h("p", {}, "The copy has the cast and the scene as they stand, an empty log, and no seat but yours."),
      text("Name of the copy", draft, "name", required),
    ],
    draft,
    caution: () => {
      if (dialogs.unsavedUnder(dialog)) return "Your changes to the settings are not saved, in this game or the copy.";
      return unsentWarning(game);
    },
    leaves: true,
    confirm: "Copy and open",
    run: async () => page.copy?.(draft.name),
  };
  return dialog;
}

/** @param {Game} game */
async function saveExport({ table, session }) {
  download(`${nameOf(session)}.jsonl`, await table.exportSession());
}

/**
 * @param {Game} game
 * @returns {Dialog}
 */
function deleteDialog(game) {
  return {
    title: `Delete ${nameOf(game.session)}`,
    body: () => h("p", {}, "Its characters, log and seats are erased for everyone. This cannot be undone."),
    leaves: true,
    confirm: "Delete for good",
    run: () => game.delete(),
  };
}
