/** @import { Counter, Obstacle, Scene, WorldEvent } from "../../js/types/schema.js" */
/** @import { Game } from "../game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
import { choices, isHero } from "../format.js";
import { button } from "../ui/buttons.js";
import { h } from "../ui/dom.js";
import { check, chips, folded, group, number, paragraph, required, row, rows, select, text } from "../ui/fields.js";
import { dirtyCheck, Edits } from "./edits.js";

/** @typedef {Pick<Scene, "name" | "description" | "conflict" | "turnOrder" | "obstacles" | "counters" | "worldEvents">} SceneDraft */

const TRIGGERS = {
  "": "Only by hand",
  counterId: "When a counter is full",
  round: "In a round",
  chancePercent: "By chance",
};
const blankObstacle = () => ({ name: "", difficulty: "DIE_D6" });

/** A counter needs its id at once, so that a world event in the same form can wait for it. */
const blankCounter = () => ({ id: `counter-${Math.random().toString(36).slice(2)}`, name: "", size: 4, filled: 0 });

const WHAT_GOES = "Its obstacles, counters and world events go";

/**
 * The fields of a scene that the form edits. Only play changes the others.
 * @param {SceneDraft} scene
 * @returns {SceneDraft}
 */
function formOf({ name, description, conflict, turnOrder, obstacles, counters, worldEvents }) {
  return { name, description, conflict, turnOrder, obstacles, counters, worldEvents };
}

/**
 * @param {Game} game
 * @returns {Dialog}
 */
export function newSceneDialog(game) {
  /** @type {SceneDraft} */
  const draft = {
    name: "",
    description: "",
    conflict: false,
    turnOrder: [],
    obstacles: [],
    counters: [],
    worldEvents: [],
  };
  return {
    title: "A new scene",
    wide: true,
    body: () => sceneFields(game, draft, "Who takes turns (nobody, for free play)"),
    draft,
    unsaved: dirtyCheck(draft),
    caution: () => replacing(game),
    confirm: "Start scene",
    run: () => game.move("startScene", draft),
  };
}

/**
 * The warning that a new scene replaces this one, unless this one is blank.
 * @param {Game} game
 */
function replacing({ session: { scene } }) {
  const running = Object.values(formOf(scene)).some((part) => (Array.isArray(part) ? part.length > 0 : part));
  return running ? `This ends the scene that is running. ${WHAT_GOES}.` : undefined;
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
      sceneFields(game, draft, orderLabel),
    ],
    draft,
    unsaved: () => edits.edited.length > 0,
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
  const shown = game.session.characters.some((character) => !isHero(character) && !character.hidden);
  const draft = { dismissAdversaries: shown };
  const { scene } = game.scopes;
  return {
    title: "End the scene",
    body: () => [
      h("p", {}, `${WHAT_GOES}, and free play follows.`),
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
  const draft = { turnOrder: game.session.characters.filter(isHero).map(({ id }) => id) };
  return {
    title: "Begin turns",
    body: () => orderFields(game, draft, "Who takes turns"),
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
  return {
    title: "End turns",
    body: () => h("p", {}, "The scene goes on in free play. Calls, held actions and waiting boosts end."),
    confirm: "End turns",
    run: () => game.move("endTurns", {}),
  };
}

/**
 * @param {Game} game
 * @param {SceneDraft} draft
 * @param {string} orderLabel Empty if the scene has no order.
 */
function sceneFields(game, draft, orderLabel) {
  const blankEvent = () => ({ text: "", obstacles: [], characterIds: [] });
  return [
    text("Name", draft, "name"),
    paragraph("Description", draft, "description"),
    check("It is a conflict", draft, "conflict"),
    orderLabel && orderFields(game, draft, orderLabel),
    group("Obstacles", rows("obstacle", draft.obstacles, blankObstacle, obstacleFields)),
    group("Counters", rows("counter", draft.counters, blankCounter, counterFields)),
    group(
      "World events",
      rows("world event", draft.worldEvents, blankEvent, (event) => eventFields(game, draft, event)),
    ),
  ];
}

/**
 * @param {Game} game
 * @param {{ turnOrder: string[] }} draft
 * @param {string} label
 */
function orderFields(game, draft, label) {
  const order = (draft.turnOrder = draft.turnOrder.filter((id) => game.character(id)));
  const place = (/** @type {string} */ id, /** @type {number} */ index) => {
    const name = game.nameOf(id);
    const move = (/** @type {number} */ by) => () =>
      order.splice(Math.max(0, index + by), 0, ...order.splice(index, 1));
    return h(
      "li",
      { key: id },
      h("span", {}, `${index + 1}. ${name}`),
      button("↑", move(-1), { class: "icon", name: `Move ${name} earlier` }),
      button("↓", move(1), { class: "icon", name: `Move ${name} later` }),
    );
  };
  return [
    chips(label, draft, "turnOrder", choices.byId(game.session.characters)),
    order.length > 1 && h("ol.ranked", { "aria-label": "Order of turns" }, order.map(place)),
  ];
}

/** @param {Obstacle} obstacle */
function obstacleFields(obstacle) {
  return [
    row(text("Obstacle", obstacle, "name", required), select("Rating", obstacle, "difficulty", choices.ratings())),
    row(check("Hidden", obstacle, "hidden"), obstacle.id && check("Overcome", obstacle, "overcome")),
  ];
}

/** @param {Counter} counter */
function counterFields(counter) {
  return [
    row(
      text("Counter", counter, "name", required),
      number("Size", counter, "size", required),
      number("Filled", counter, "filled"),
    ),
    row(check("Fills each round", counter, "automatic"), check("Hidden", counter, "hidden")),
  ];
}

/** @type {WeakMap<WorldEvent, { kind: string }>} */
const triggers = new WeakMap();

/**
 * @param {Game} game
 * @param {SceneDraft} scene
 * @param {WorldEvent} event
 */
function eventFields(game, scene, event) {
  if (event.fired) return h("p", {}, event.text, h("small", {}, " It has happened. To have it again, add another."));
  const trigger = triggers.get(event) ?? { kind: Object.keys(TRIGGERS).find((kind) => kind in event) ?? "" };
  triggers.set(event, trigger);
  const retrigger = () => {
    event.counterId = trigger.kind === "counterId" ? scene.counters[0]?.id : undefined;
    event.round = trigger.kind === "round" ? 1 : undefined;
    event.chancePercent = trigger.kind === "chancePercent" ? 25 : undefined;
  };
  const kinds = choices.labelled(TRIGGERS).filter(({ value }) => value !== "counterId" || scene.counters.length > 0);
  return [
    paragraph("What happens", event, "text", required),
    row(
      select("When", trigger, "kind", kinds, retrigger),
      trigger.kind === "counterId" && select("Which counter", event, "counterId", choices.byId(scene.counters)),
      trigger.kind === "round" && number("Round", event, "round", required),
      trigger.kind === "chancePercent" && number("Percent each round", event, "chancePercent", required),
    ),
    folded(
      "What it brings in",
      chips("Characters", event, "characterIds", choices.byId(game.session.characters)),
      rows("obstacle", event.obstacles, blankObstacle, obstacleFields),
    ),
  ];
}
