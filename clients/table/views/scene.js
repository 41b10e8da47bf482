/** @import { Counter, Obstacle, Scene, WorldEvent } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Child } from "../ui/dom.js" */
import { nameOf } from "../data/format.js";
import { attackDialog } from "../dialogs/attack.js";
import { editSceneDialog, endSceneDialog, endTurnsDialog, isRunning, newSceneDialog } from "../dialogs/scene.js";
import { button, command } from "../ui/buttons.js";
import { die } from "../ui/dice.js";
import { h } from "../ui/dom.js";
import { folded } from "../ui/fields.js";
import { badge, meter } from "../ui/meters.js";
import { notesView } from "./notes.js";

/** @param {Game} game */
export function scenePanel(game) {
  const { scene } = game.session;
  const { name, description, notes, conflict, freePlay, obstacles, counters, worldEvents } = scene;
  return h(
    "section.card.stack",
    { "aria-label": "Scene", tabindex: -1 },
    h(
      "header",
      {},
      h("h2", {}, "Scene ", conflict && badge("Conflict", "bane")),
      game.directing &&
        button("Edit", () => game.dialogs.open(editSceneDialog(game)), { class: "quiet", name: "Edit scene" }),
    ),
    name.trim() ? h("p.scene-name", {}, name) : h("p.hint", {}, unnamed(scene)),
    description && h("p.description", {}, description),
    notesView(notes),
    obstacles.length > 0 && [
      h("h3", {}, "Obstacles"),
      h(
        "ul.things",
        {},
        obstacles.map((o) => obstacle(game, o)),
      ),
    ],
    counters.length > 0 && [
      h("h3", {}, "Counters"),
      h(
        "ul.things",
        {},
        counters.map((c) => counterItem(game, c)),
      ),
    ],
    worldEvents.length > 0 &&
      folded(
        `World events (${worldEvents.length})`,
        h(
          "ul.things",
          {},
          worldEvents.map((e) => worldEvent(game, e)),
        ),
      ),
    game.directing &&
      h(
        "div.buttons",
        {},
        game.session.characters.length > 0 && button("Hazard", () => game.dialogs.open(attackDialog(game))),
        !freePlay && game.defenders.length === 0 && button("End turns", () => game.dialogs.open(endTurnsDialog(game))),
        button("New scene", () => game.dialogs.open(newSceneDialog(game))),
        button("End scene", () => game.dialogs.open(endSceneDialog(game))),
      ),
    notesView(game.session.notes, { title: "Private notes on the game", open: false }),
  );
}

/** @param {Scene} scene */
function unnamed(scene) {
  if (scene.conflict) return "A conflict is under way.";
  return isRunning(scene) ? "This scene has no name." : "No scene is set.";
}

/**
 * @param {Game} game
 * @param {Obstacle} thing
 */
function obstacle(game, thing) {
  const { id, difficulty, description, notes, hidden, overcome } = thing;
  const name = nameOf(thing);
  const clear = () => game.move("overcome", { obstacleId: id });
  return h(
    "li.obstacle",
    { key: id, class: overcome && "overcome" },
    die(difficulty, { class: "against" }),
    h(
      "span.thing-name",
      {},
      h("span", {}, name),
      " ",
      hidden && badge("Hidden", "secret"),
      overcome && badge("Overcome", "boon"),
      description && !overcome && h("small.description", {}, description),
    ),
    game.directing &&
      h(
        "span.thing-buttons",
        {},
        !overcome && !hidden && command(game.sender, "Overcome", clear, { class: "quiet", name: `Overcome ${name}` }),
        visibilityButton(game, thing, { obstacleId: id }),
      ),
    notesView(notes),
  );
}

/**
 * @param {Game} game
 * @param {Counter} thing
 * @param {Child} [more] Further controls.
 */
export function counterItem(game, thing, more) {
  const name = nameOf(thing);
  // Not a `move`, which would be refused if it followed the director's own unanswered Next turn.
  const tick = (/** @type {number} */ amount) => () =>
    game.sender.attempt(() => game.send((options) => game.table.tickCounter({ counterId: thing.id, amount }, options)));
  const full = thing.filled === thing.size;
  const awaited = game.session.scene.worldEvents.some(({ counterId, fired }) => counterId === thing.id && !fired);
  return h(
    "li.counter",
    { key: thing.id },
    h(
      "span.thing-name",
      {},
      name,
      " ",
      thing.lasting && badge("Lasting", "turn"),
      " ",
      thing.hidden && badge("Hidden", "secret"),
    ),
    meter(name, thing.filled, thing.size, "clock"),
    game.directing && [
      button("−", tick(-1), { class: "icon", name: `Lower ${name}` }),
      button("+", tick(1), { class: "icon", name: `Raise ${name}` }),
      visibilityButton(game, thing, { counterId: thing.id }),
      more,
    ],
    full && h("small", {}, awaited ? "Full. What it brings comes at the end of the round." : "Full."),
  );
}

/**
 * @param {Game} game
 * @param {WorldEvent} event
 */
function worldEvent(game, event) {
  const fire = () => game.move("fireEvent", { eventId: event.id });
  return h(
    "li",
    { key: event.id },
    h("span.thing-name", {}, event.text, h("small", {}, " ", event.fired ? "It has happened." : trigger(game, event))),
    !event.fired && command(game.sender, "Fire", fire, { class: "quiet", name: `Fire: ${event.text}` }),
  );
}

/**
 * @param {Game} game
 * @param {WorldEvent} event
 */
function trigger(game, { counterId, round, chancePercent }) {
  const counter = game.session.scene.counters.find(({ id }) => id === counterId);
  if (counter) return `When “${nameOf(counter)}” is full.`;
  if (round !== undefined) return `At the end of round ${round}.`;
  return chancePercent === undefined ? "Only by hand." : `${chancePercent}% each round.`;
}

/**
 * @param {Game} game
 * @param {Obstacle | Counter} thing
 * @param {{ obstacleId?: string, counterId?: string }} which
 */
function visibilityButton(game, thing, which) {
  const label = thing.hidden ? "Reveal" : "Hide";
  const toggle = () => game.move(thing.hidden ? "reveal" : "hide", which);
  return command(game.sender, label, toggle, { class: "quiet", name: `${label} ${nameOf(thing)}` });
}
