// The director's short dialogs.

/** @import { Change, Character, GritReason } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
/** @import { CharacterDialog } from "./moves.js" */
import { choices, nameOf } from "../data/format.js";
import { isMob, standingLabel } from "../data/mobs.js";
import { maxTargets } from "../game/waits.js";
import { MAX_BATCH } from "../requests/limits.js";
import { Query } from "../requests/query.js";
import { h, summaryOf } from "../ui/dom.js";
import { chips, number, paragraph, row, select, text } from "../ui/fields.js";
import { blankTerms, stakesFields, termsFields, termsOf } from "../views/terms.js";

/** @type {CharacterDialog} */
export const callDialog = (game, character) => {
  const comesLater = () => {
    const { turnOrder, activeCharacterId } = game.session.scene;
    return turnOrder.includes(character.id) && activeCharacterId !== character.id;
  };
  // Default to out of turn for a character with no action now and no turn to wait for.
  const draft = { ...blankTerms(), narration: "", outOfTurn: !game.hasAction(character) && !comesLater() };
  const waitsForTurn = () => !draft.outOfTurn && comesLater();
  return {
    title: `Call on ${nameOf(character)} to roll`,
    body: () => [
      paragraph("Narration", draft, "narration"),
      termsFields(game, character, draft),
      stakesFields(game, character, draft),
      waitsForTurn() && h("p.hint", {}, `The call waits for ${nameOf(character)}’s turn.`),
    ],
    draft,
    closed: () =>
      draft.moreTargetIds.length < maxTargets(game.character(character.id) ?? character, draft.outOfTurn, true)
        ? undefined
        : "This roll cannot have so many targets.",
    confirm: "Call for the roll",
    run: () =>
      game.move("callForRoll", {
        characterId: character.id,
        narration: draft.narration.trim(),
        waitsForTurn: waitsForTurn(),
        ...termsOf(game, character, draft),
      }),
  };
};

/** @type {CharacterDialog} */
export const harmDialog = (game, character) => {
  const draft = { stress: 1, name: "", severity: /** @type {number | undefined} */ (undefined) };
  const condition = () => (draft.name ? { name: draft.name.trim(), severity: draft.severity ?? 1 } : undefined);
  const unnamed = () => !draft.name && Boolean(draft.severity);
  return {
    title: `Harm ${nameOf(character)}`,
    body: () => [
      number("Stress", draft, "stress"),
      isMob(character) &&
        h("p.hint", {}, `Each point fells one. It has ${standingLabel(game.character(character.id) ?? character)}.`),
      row(
        text("Condition", draft, "name", { placeholder: "None" }),
        number("Severity", draft, "severity", { placeholder: draft.name ? "1" : "None" }),
      ),
    ],
    draft,
    closed: () => (unnamed() ? "Name the condition, or clear its severity." : undefined),
    confirm: "Apply harm",
    run: () => game.move("applyHarm", { characterId: character.id, stress: draft.stress, condition: condition() }),
  };
};

/** @type {CharacterDialog} */
export const gritDialog = (game, character) => {
  const hooksOf = (/** @type {Character | undefined} */ owner) =>
    owner ? [...new Set([...owner.backstoryHooks, ...owner.traumas])] : [];
  const owners = game.session.characters.filter((each) => hooksOf(each).length > 0);
  const reason = /** @type {GritReason} */ ("GRIT_REASON_INSPIRATION");
  const draft = { reason, hookCharacterId: owners.includes(character) ? character.id : owners[0]?.id, hook: "" };
  const hooks = () => hooksOf(game.character(draft.hookCharacterId));
  const firstHook = () => (draft.hook = hooks()[0] ?? "");
  const forHook = () => draft.reason === "GRIT_REASON_BACKSTORY";
  const reasons = owners.length > 0 ? [reason, "GRIT_REASON_BACKSTORY"] : [reason];
  firstHook();
  return {
    title: `Award ${nameOf(character)} grit`,
    body: () => [
      chips("For", draft, "reason", choices.enums(reasons)),
      forHook() && [
        select("Whose hook", draft, "hookCharacterId", choices.byId(owners), firstHook),
        chips("Hook", draft, "hook", choices.of(hooks())),
      ],
    ],
    confirm: "Award",
    run: () => game.move("awardGrit", { characterId: character.id, ...(forHook() ? draft : { reason: draft.reason }) }),
  };
};

/**
 * @param {Game} game
 * @param {Character[]} defeated
 * @returns {Dialog}
 */
export function clearAwayDialog(game, defeated) {
  const draft = { ids: defeated.filter(({ ally }) => !ally).map(({ id }) => id) };
  return {
    title: "Clear away the defeated",
    body: () => chips("Remove from the game", draft, "ids", choices.byId(defeated)),
    closed: () => (draft.ids.length === 0 ? "Pick who goes." : undefined),
    confirm: "Clear away",
    run: async () => {
      const commands = draft.ids
        .filter((id) => game.character(id))
        .map((characterId) => ({ deleteCharacter: { characterId } }));
      while (commands.length > 0) await game.move("batch", { commands: commands.splice(0, MAX_BATCH) });
    },
  };
}

/**
 * Shows what an undo would take back. It sends that revision, so that it cannot undo a newer move.
 * @param {Game} game
 * @returns {Dialog}
 */
export function undoDialog(game) {
  const revision = game.session.undoRevision;
  /** @type {Query<Change>} */
  const query = new Query();
  const read = async () => (await game.table.listChanges({ afterRevision: revision - 1, pageSize: 1 })).changes[0];
  const change = () =>
    game.log.changes.find((each) => each.revision === revision) ?? query.get(revision, 0, read).value;
  const closed = () => {
    if (game.session.undoRevision !== revision) return "Something newer has happened. Cancel, and look again.";
    return change() ? undefined : "Looking it up…";
  };
  return {
    title: "Take this back?",
    body: () =>
      h(
        "ul.states",
        {},
        change()?.events.map((event) => h("li", {}, summaryOf(event))),
      ),
    closed,
    confirm: "Undo",
    run: () => game.send((options) => game.table.undo({ revision }, options)),
  };
}
