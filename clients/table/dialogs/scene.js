/** @import { Scene } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
/** @import { SceneDraft } from "./scene-fields.js" */
import { isFriendly, isPlayable, listed, nameOf } from "../data/format.js";
import { lastingCounters } from "../data/prepared.js";
import { h } from "../ui/dom.js";
import { check } from "../ui/fields.js";
import { dirtyCheck, Edits } from "./edits.js";
import { blankScene, orderFields, sceneFields } from "./scene-fields.js";

/**
 * The fields of a scene that the form edits. Only play changes the others.
 * @param {SceneDraft} scene
 * @returns {SceneDraft}
 */
function formOf({ name, description, notes, conflict, turnOrder, obstacles, counters, worldEvents }) {
  return { name, description, notes, conflict, turnOrder, obstacles, counters, worldEvents };
}

/**
 * Whether there is more to a scene than the blank free play, with its lasting counters, that follows the end of one.
 * @param {Scene} scene
 */
export function isRunning(scene) {
  const own = { ...formOf(scene), counters: scene.counters.filter(({ lasting }) => !lasting) };
  return Object.values(own).some((part) => (Array.isArray(part) ? part.length > 0 : part));
}

/**
 * What is lost with a scene, and what is not.
 * @param {Scene} scene
 */
function whatEnds(scene) {
  const lasting = lastingCounters(scene);
  const parts = Object.entries({
    obstacles: scene.obstacles.length,
    [lasting.length > 0 ? "ordinary counters" : "counters"]: scene.counters.length - lasting.length,
    "world events": scene.worldEvents.length,
    notes: scene.notes.length,
  }).flatMap(([part, count]) => (count > 0 ? part : []));
  const lost = parts.length > 0 ? `Its ${listed(parts)} go.` : "";
  const kept = lasting.length > 0 ? `Lasting counters carry on: ${listed(lasting.map(nameOf))}.` : "";
  return `${lost} ${kept}`.trim();
}

/**
 * The warning that a new scene replaces this one, unless this one is blank.
 * @param {Game} game
 */
export function replacing({ session: { scene } }) {
  return isRunning(scene) ? `This ends the scene that is running. ${whatEnds(scene)}` : undefined;
}

/**
 * Those whom `dismissAdversaries` would hide.
 * @param {Game} game
 */
export function shownAdversaries({ session }) {
  return session.characters.filter((character) => !isFriendly(character) && !character.hidden);
}

/**
 * @param {Game} game
 * @returns {Dialog}
 */
export function newSceneDialog(game) {
  const draft = blankScene();
  return {
    title: "A new scene",
    wide: true,
    body: () =>
      sceneFields(draft, {
        characters: game.session.characters,
        orderLabel: "Who takes turns (nobody, for free play)",
        carried: lastingCounters(game.session.scene),
      }),
    draft,
    unsaved: dirtyCheck(draft),
    caution: () => replacing(game),
    confirm: "Start scene",
    run: () => game.move("startScene", draft),
  };
}

/**
 * If its scene ends while it is open, the form can only be started as a new one.
 * @param {Game} game
 * @returns {Dialog}
 */
export function editSceneDialog(game) {
  const { scene } = game.scopes;
  const current = () => (game.scopes.scene === scene ? formOf(game.session.scene) : undefined);
  const edits = new Edits(game, formOf(game.session.scene), current);
  const { draft } = edits;
  const orderLabel = game.session.scene.freePlay ? "" : "Who takes turns";
  const over = "This scene has ended since the form opened, so it cannot be saved. It can be started afresh.";
  return {
    title: "Edit the scene",
    wide: true,
    body: () => [
      h("p.problem", { role: "status" }, edits.gone && over),
      edits.reconcile(),
      sceneFields(draft, {
        characters: game.session.characters,
        orderLabel,
        carried: edits.gone ? lastingCounters(game.session.scene) : [],
      }),
    ],
    draft,
    unsaved: edits.isDirty,
    closed: () =>
      orderLabel && draft.turnOrder.length === 0 ? "Someone must take turns, or else use End turns." : undefined,
    caution: () => (edits.gone ? (replacing(game) ?? over) : undefined),
    get confirm() {
      return edits.gone ? "Start afresh" : "Save";
    },
    run: () =>
      edits.gone
        ? game.move("startScene", draft)
        : edits.save((fields, options) => game.table.updateScene(fields, options)),
  };
}

/**
 * @param {Game} game
 * @returns {Dialog}
 */
export function endSceneDialog(game) {
  const shown = shownAdversaries(game).length > 0;
  const draft = { dismissAdversaries: shown };
  const { scene } = game.scopes;
  return {
    title: "End the scene",
    body: () => [
      h("p", {}, `${whatEnds(game.session.scene)} Free play follows.`),
      shown && check("Hide the adversaries from the players", draft, "dismissAdversaries"),
    ],
    closed: () => (game.scopes.scene === scene ? undefined : "That scene has ended already."),
    confirm: "End scene",
    run: () => game.move("endScene", draft),
  };
}

/**
 * @param {Game} game
 * @returns {Dialog}
 */
export function beginTurnsDialog(game) {
  const party = game.session.characters.filter(isPlayable).sort((a, b) => Number(a.ally) - Number(b.ally));
  const draft = { turnOrder: party.map(({ id }) => id), conflict: true };
  return {
    title: "Begin turns",
    body: () => [
      orderFields(draft, game.session.characters, "Who takes turns"),
      conflictField("It is a conflict", draft),
    ],
    draft,
    closed: () => (draft.turnOrder.length === 0 ? "Pick who takes turns." : undefined),
    confirm: "Begin",
    run: () => game.move("beginTurns", draft),
  };
}

/**
 * @param {Game} game
 * @returns {Dialog}
 */
export function endTurnsDialog(game) {
  const draft = { conflict: false };
  return {
    title: "End turns",
    body: () => [
      h("p", {}, "The scene goes on in free play. Calls, held actions and waiting boosts end."),
      game.session.scene.conflict && conflictField("It is still a conflict", draft),
    ],
    confirm: "End turns",
    run: () => game.move("endTurns", draft),
  };
}

/**
 * @param {string} label
 * @param {{ conflict: boolean }} draft
 */
function conflictField(label, draft) {
  return [check(label, draft, "conflict"), h("p.hint", {}, "In a conflict, only a momentary rest is allowed.")];
}
