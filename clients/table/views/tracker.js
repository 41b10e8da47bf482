/** @import { AdvanceRound, Character } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
import { enumLabel, isFriendly, nameOf } from "../data/format.js";
import { isMob, standingLabel } from "../data/mobs.js";
import { beginTurnsDialog } from "../dialogs/scene.js";
import { button, command } from "../ui/buttons.js";
import { h } from "../ui/dom.js";

const PHASES = ["PHASE_SITUATION", "PHASE_INTENTIONS", "PHASE_ACTIONS", "PHASE_EVENTS"];

/**
 * The round, the phase and whose turn it is.
 * @param {Game} game
 */
export function tracker(game) {
  const { scene } = game.session;
  const order = scene.turnOrder.flatMap((id) => game.character(id) ?? []);
  const phase = (/** @type {string} */ value) =>
    h("li", { "aria-current": value === scene.phase ? "step" : undefined }, enumLabel(value));
  return h(
    "section.tracker",
    { "aria-label": "Turn tracker", tabindex: -1 },
    h(
      "div.round",
      {},
      h("h2", {}, h("small", {}, `Round ${scene.round} `), headline(game)),
      !scene.freePlay && h("ol.phases", { "aria-label": "Phases" }, PHASES.map(phase)),
    ),
    order.length > 0 &&
      h(
        "ol.order",
        { "aria-label": "Turn order" },
        order.map((each) => token(game, each)),
      ),
    game.directing && controls(game),
  );
}

/**
 * Moves the round on, and opens the sheet of whoever is then to act.
 * @param {Game} game
 * @param {Partial<AdvanceRound>} how
 */
export async function advance(game, how) {
  const { scene } = await game.move("advanceRound", how);
  game.selectedId = scene?.activeCharacterId || game.selectedId;
}

/** @param {Game} game */
function headline(game) {
  const { scene } = game.session;
  const active = game.character(scene.activeCharacterId);
  if (scene.freePlay) return "Free play";
  if (!active) return enumLabel(scene.phase);
  const yours = !game.directing && game.controls(active) && active === game.selected;
  return yours ? `Your turn, ${nameOf(active)}` : `${nameOf(active)}’s turn`;
}

/**
 * @param {Game} game
 * @param {Character} character
 */
function token(game, character) {
  const { id, play, takenOut, hidden } = character;
  const active = id === game.session.scene.activeCharacterId;
  const state = turnState(character, active);
  const created = (/** @type {HTMLElement} */ mark) => {
    const item = mark.closest("li");
    item?.parentElement?.scrollTo({ left: item.offsetLeft - 48 });
  };
  return h(
    "li",
    { key: id, "aria-current": active || undefined },
    h(
      "button.token",
      {
        type: "button",
        class: [!isFriendly(character) && "foe", !active && !play.defence && (takenOut || play.hadTurn) && "done"],
        onclick: () => game.select(id),
      },
      h("span.initial", { "aria-hidden": true }, [...nameOf(character)][0]),
      h("span.token-name", {}, nameOf(character)),
      h(
        "small",
        { key: state, created: active && created },
        " ",
        state,
        isMob(character) && !takenOut && `, ${standingLabel(character)}`,
        hidden && ", hidden",
      ),
    ),
  );
}

/**
 * @param {Character} character
 * @param {boolean} active
 */
function turnState({ play, takenOut }, active) {
  if (takenOut) return "Taken out";
  if (play.defence) return "Defending";
  if (play.heldAction) return "Holding";
  if (active) return "Acting now";
  if (play.turnForfeited) return "Gave up a turn";
  return play.hadTurn ? "Done" : "Waiting";
}

/** @param {Game} game */
function controls(game) {
  const { sender, session, defenders } = game;
  if (defenders.length > 0) {
    const owed = defenders.length > 1 ? `${defenders.length} defences` : `${nameOf(defenders[0])}’s defence`;
    return h("p.hint.advance", {}, `The round waits for ${owed}.`);
  }
  if (session.scene.freePlay) {
    return h(
      "div.buttons.advance",
      {},
      command(sender, "Next round", () => advance(game, {})),
      session.characters.length > 0 && button("Begin turns", () => game.dialogs.open(beginTurnsDialog(game))),
    );
  }
  return h(
    "div.buttons.advance",
    {},
    command(sender, "Next step", () => advance(game, {}), { class: "primary" }),
    command(sender, "Next turn", () => advance(game, { to: "ADVANCE_TO_TURN" })),
    command(sender, "Next round", () => advance(game, { to: "ADVANCE_TO_ROUND" })),
  );
}
