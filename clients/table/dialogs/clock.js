// The forms for a lasting counter. It is one of the running scene's counters, so each is an edit of that scene.

/** @import { Counter } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
import { nameOf } from "../data/format.js";
import { button } from "../ui/buttons.js";
import { h } from "../ui/dom.js";
import { dirtyCheck, Edits } from "./edits.js";
import { blankCounter, counterFields } from "./scene-fields.js";

/**
 * @param {Game} game
 * @returns {Dialog}
 */
export function newClockDialog(game) {
  const draft = { ...blankCounter(), automatic: false, hidden: true, lasting: true };
  return {
    title: "A new lasting clock",
    body: () => [h("p.hint", {}, "It is in play at once. Players see it unless it is hidden."), counterFields(draft)],
    draft,
    unsaved: dirtyCheck(draft),
    confirm: "Create",
    run: () =>
      game.edit((options) => game.table.updateScene({ counters: [...game.session.scene.counters, draft] }, options)),
  };
}

/**
 * @param {Game} game
 * @param {Counter} counter
 * @returns {Dialog}
 */
export function editClockDialog(game, counter) {
  const counters = () => game.session.scene.counters;
  const edits = new Edits(game, counter, () => counters().find(({ id }) => id === counter.id));
  /** @type {Dialog} */
  const removal = {
    title: `Remove ${nameOf(counter)}`,
    body: () => h("p", {}, "A world event that waits for it will then fire only by hand. Undo brings it back."),
    confirm: "Remove",
    run: () => removeCounter(game, counter.id).then(() => game.dialogs.close(dialog)),
  };
  /** @type {Dialog} */
  const dialog = {
    title: `Edit ${nameOf(counter)}`,
    body: () => [
      edits.reconcile(),
      counterFields(edits.draft),
      h(
        "div.buttons",
        {},
        button("Remove this clock…", () => game.dialogs.open(removal)),
      ),
    ],
    draft: edits.draft,
    unsaved: edits.isDirty,
    confirm: "Save",
    run: () =>
      edits.save((fields, options) => {
        const edited = counters().map((each) => (each.id === counter.id ? { ...each, ...fields } : each));
        return game.table.updateScene({ counters: edited }, options);
      }),
  };
  return dialog;
}

/**
 * @param {Game} game
 * @param {string} counterId
 */
function removeCounter(game, counterId) {
  return game.edit((options) => {
    const { scene } = game.session;
    const counters = scene.counters.filter(({ id }) => id !== counterId);
    const worldEvents = scene.worldEvents.map((event) =>
      event.counterId === counterId ? { ...event, counterId: undefined } : event,
    );
    return game.table.updateScene({ counters, worldEvents }, options);
  });
}
