/** @import { Counter, Obstacle, WorldEvent } from "../../js/types/schema.js" */
/** @import { Game } from "../game.js" */
import { attackDialog } from "../dialogs/attack.js";
import { editSceneDialog, endSceneDialog, endTurnsDialog, newSceneDialog } from "../dialogs/scene.js";
import { nameOf } from "../format.js";
import { button, command } from "../ui/buttons.js";
import { die } from "../ui/dice.js";
import { h } from "../ui/dom.js";
import { folded } from "../ui/fields.js";
import { badge, meter } from "../ui/meters.js";

/** @param {Game} game */
export function scenePanel(game) {
  const { name, description, conflict, freePlay, obstacles, counters, worldEvents } = game.session.scene;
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
    name ? h("p.scene-name", {}, name) : h("p.hint", {}, "No scene is set."),
    description && h("p.description", {}, description),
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
        counters.map((c) => counter(game, c)),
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
  );
}

/**
 * @param {Game} game
 * @param {Obstacle} thing
 */
function obstacle(game, thing) {
  const { id, difficulty, hidden, overcome } = thing;
  const name = nameOf(thing);
  const clear = () => game.move("overcome", { obstacleId: id });
  return h(
    "li",
    { key: id, class: overcome && "overcome" },
    die(difficulty, { class: "against" }),
    h(
      "span.thing-name",
      {},
      h("span", {}, name),
      " ",
      hidden && badge("Hidden", "secret"),
      overcome && badge("Overcome", "boon"),
    ),
    game.directing &&
      h(
        "span.thing-buttons",
        {},
        !overcome && !hidden && command(game.sender, "Overcome", clear, { class: "quiet", name: `Overcome ${name}` }),
        visibilityButton(game, thing, { obstacleId: id }),
      ),
  );
}

/**
 * @param {Game} game
 * @param {Counter} thing
 */
function counter(game, thing) {
  const name = nameOf(thing);
  const tick = (/** @type {number} */ amount) => () =>
    game.sender.attempt(() => game.move("tickCounter", { counterId: thing.id, amount }));
  const full = thing.filled === thing.size;
  const awaited = game.session.scene.worldEvents.some(({ counterId, fired }) => counterId === thing.id && !fired);
  return h(
    "li.counter",
    { key: thing.id },
    h("span.thing-name", {}, name, " ", thing.hidden && badge("Hidden", "secret")),
    meter(name, thing.filled, thing.size, "clock"),
    game.directing && [
      button("−", tick(-1), { class: "icon", name: `Lower ${name}` }),
      button("+", tick(1), { class: "icon", name: `Raise ${name}` }),
      visibilityButton(game, thing, { counterId: thing.id }),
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
