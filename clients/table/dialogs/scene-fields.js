// The fields of a scene's form, for a scene in play and a prepared one alike.

/** @import { Character, Counter, Obstacle, Scene, WorldEvent } from "../../js/types/schema.js" */
/** @import { Child } from "../ui/dom.js" */
import { choices, listed, nameOf } from "../data/format.js";
import { newId } from "../data/prepared.js";
import { button } from "../ui/buttons.js";
import { h } from "../ui/dom.js";
import { check, chips, folded, group, number, paragraph, required, row, rows, select, text } from "../ui/fields.js";
import { notesField } from "../views/notes.js";

/** @typedef {Omit<Scene, "freePlay" | "round" | "phase" | "activeCharacterId" | "metadata">} SceneDraft */

/**
 * What a scene's form can refer to, and how it differs from the others.
 * @typedef {object} SceneContext
 * @property {Character[]} characters Those whom its order and its events may name.
 * @property {string} orderLabel Empty if the scene can have no order.
 * @property {string} [orderHint]
 * @property {Counter[]} [carried] The lasting counters that will be there when it starts.
 * @property {Child} [cast] The fields of its own cast.
 */

const TRIGGERS = {
  "": "Only by hand",
  counterId: "When a counter is full",
  round: "In a round",
  chancePercent: "By chance",
};
const blankObstacle = () => ({ name: "", difficulty: "DIE_D6" });
export const blankCounter = () => ({ id: newId("counter"), name: "", size: 4, filled: 0 });

/** @returns {SceneDraft} */
export function blankScene() {
  const lists = { turnOrder: [], obstacles: [], counters: [], worldEvents: [] };
  return { name: "", description: "", notes: "", conflict: false, ...lists };
}

/**
 * @param {SceneDraft} draft
 * @param {SceneContext} context
 */
export function sceneFields(draft, { characters, orderLabel, orderHint, carried = [], cast }) {
  const blankEvent = () => ({ text: "", obstacles: [], characterIds: [] });
  const isCarried = (/** @type {Counter} */ { id }) => carried.some((counter) => counter.id === id);
  const counters = [...draft.counters.filter((counter) => !isCarried(counter)), ...carried];
  const counterRow = (/** @type {Counter} */ counter) => [
    counterFields(counter),
    check("Lasting: it carries on into later scenes", counter, "lasting"),
    isCarried(counter) && h("p.hint", {}, "This one is already running, so it carries on as it is."),
  ];
  return [
    text("Name", draft, "name"),
    paragraph("Description", draft, "description"),
    notesField(draft),
    check("It is a conflict", draft, "conflict"),
    cast,
    orderLabel && orderFields(draft, characters, orderLabel),
    orderHint && h("p.hint", {}, orderHint),
    group("Obstacles", rows("obstacle", draft.obstacles, blankObstacle, obstacleFields)),
    group(
      "Counters",
      carried.length > 0 && h("p.hint", {}, `Carried into this scene: ${listed(carried.map(nameOf))}.`),
      rows("counter", draft.counters, blankCounter, counterRow),
      h(
        "div",
        { role: "status" },
        draft.worldEvents.map((event) => missingCounter(event, counters)),
      ),
    ),
    group(
      "World events",
      rows("world event", draft.worldEvents, blankEvent, (event) => eventFields(event, characters, counters)),
    ),
  ];
}

/**
 * @param {{ turnOrder: string[] }} draft
 * @param {Character[]} characters
 * @param {string} label
 */
export function orderFields(draft, characters, label) {
  const names = new Map(characters.map((character) => [character.id, nameOf(character)]));
  const order = (draft.turnOrder = draft.turnOrder.filter((id) => names.has(id)));
  const place = (/** @type {string} */ id, /** @type {number} */ index) => {
    const name = names.get(id);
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
    chips(label, draft, "turnOrder", choices.byId(characters)),
    order.length > 1 && h("ol.ranked", { "aria-label": "Order of turns" }, order.map(place)),
  ];
}

/** @param {Obstacle} obstacle */
function obstacleFields(obstacle) {
  return [
    row(text("Obstacle", obstacle, "name", required), select("Rating", obstacle, "difficulty", choices.ratings())),
    row(check("Hidden", obstacle, "hidden"), obstacle.id && check("Overcome", obstacle, "overcome")),
    folded(
      "Description and notes",
      paragraph("How it looks", obstacle, "description"),
      notesField(obstacle, "Private notes on it"),
    ),
  ];
}

/** @param {Counter} counter */
export function counterFields(counter) {
  return [
    row(
      text("Counter", counter, "name", required),
      number("Size", counter, "size", required),
      number("Filled", counter, "filled"),
    ),
    row(check("Fills each round", counter, "automatic"), check("Hidden", counter, "hidden")),
  ];
}

/** The counter that each event waited for when it was last drawn. @type {WeakMap<WorldEvent, Counter>} */
const awaited = new WeakMap();

/**
 * Says so if an event that has yet to fire waits for a counter that is no longer in the form.
 * @param {WorldEvent} event
 * @param {Counter[]} counters
 */
function missingCounter(event, counters) {
  const counter = counters.find(({ id }) => id === event.counterId);
  if (counter) awaited.set(event, counter);
  if (counter || event.fired || !event.counterId) return undefined;
  const name = awaited.get(event)?.name;
  const which = name ? `the counter “${name}”, which` : "a counter that";
  return h(
    "p.fault",
    {},
    `The event “${event.text}” waits for ${which} is removed. Change when it happens, or remove it too.`,
  );
}

/** @type {WeakMap<WorldEvent, { kind: string }>} */
const triggers = new WeakMap();
/** @type {WeakSet<WorldEvent>} */
const unfolded = new WeakSet();

/**
 * @param {WorldEvent} event
 * @param {Character[]} characters
 * @param {Counter[]} counters
 */
function eventFields(event, characters, counters) {
  if (event.fired) return h("p", {}, event.text, h("small", {}, " It has happened. To have it again, add another."));
  // A merge can change the trigger. The kind that was picked counts only while its number is blank.
  const trigger = triggers.get(event) ?? { kind: "" };
  triggers.set(event, trigger);
  const fields = /** @type {Record<string, unknown>} */ (event);
  trigger.kind =
    Object.keys(TRIGGERS).find((kind) => fields[kind] !== undefined) ?? (trigger.kind in event ? trigger.kind : "");
  const retrigger = () => {
    event.counterId = trigger.kind === "counterId" ? counters[0]?.id : undefined;
    event.round = trigger.kind === "round" ? 1 : undefined;
    event.chancePercent = trigger.kind === "chancePercent" ? 25 : undefined;
  };
  const mayWait = counters.length > 0 || trigger.kind === "counterId";
  const kinds = choices.labelled(TRIGGERS).filter(({ value }) => value !== "counterId" || mayWait);
  return [
    paragraph("What happens", event, "text", required),
    row(
      select("When", trigger, "kind", kinds, retrigger),
      trigger.kind === "counterId" && select("Which counter", event, "counterId", choices.byId(counters)),
      trigger.kind === "round" && number("Round", event, "round", required),
      trigger.kind === "chancePercent" && number("Percent each round", event, "chancePercent", required),
    ),
    // Drawn only once it is opened, since every event lists every character.
    h(
      "details",
      { ontoggle: () => unfolded.add(event) },
      h("summary", {}, "What it brings in"),
      unfolded.has(event) &&
        h(
          "div.stack",
          {},
          chips("Characters", event, "characterIds", choices.byId(characters)),
          rows("obstacle", event.obstacles, blankObstacle, obstacleFields),
        ),
    ),
  ];
}
