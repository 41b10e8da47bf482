/** @import { Boost, Character, Resource } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Child } from "../ui/dom.js" */
import { BENEFIT_KINDS, cooldownOf, counted, isCommon, isFriendly, kindLabel, nameOf } from "../data/format.js";
import { isMob, mobShiftsLabel, standingOf } from "../data/mobs.js";
import { characterDialog, editsSheets } from "../dialogs/character.js";
import { gearDialog } from "../dialogs/gear.js";
import { optionsOf } from "../game/options.js";
import { button } from "../ui/buttons.js";
import { die } from "../ui/dice.js";
import { h } from "../ui/dom.js";
import { badge, meter } from "../ui/meters.js";
import { actionCard } from "./action.js";
import { defenceCard } from "./defence.js";
import { movesCard, sheetButtons } from "./moves.js";
import { notesView } from "./notes.js";
import { saveButtons } from "./save-sheet.js";

/**
 * The open character: how it stands and, if it is this seat's, what it can do.
 * @param {Game} game
 */
export function sheetPanel(game) {
  const character = game.selected;
  return h(
    "section.stack",
    { "aria-label": "Sheet", tabindex: -1 },
    game.mine.length === 0 && nobodyCard(game),
    character && (game.controls(character) ? ownSheet(game, character) : othersSheet(game, character)),
    character && background(character),
    character && game.controls(character) && saveButtons(game, character),
  );
}

/** @param {Game} game */
function nobodyCard(game) {
  const make = (/** @type {string} */ label) =>
    button(label, () => game.dialogs.open(characterDialog(game)), { class: "primary" });
  /** @type {(title: string, words: string, more?: Child) => Child} */
  const card = (title, words, more) => h("div.card.stack", {}, h("h2", {}, title), h("p.hint", {}, words), more);
  if (game.directing) return card("An empty stage", "Nobody is in the cast yet.", make("Make the first character"));
  if (game.seat.role !== "ROLE_PLAYER") return card("You are watching", "Pick anyone in the cast to read their sheet.");
  return editsSheets(game)
    ? card("You have no character yet", "Make one, or ask the director to give you one.", make("Make your character"))
    : card("You have no character yet", "Ask the director to give you one. It shows here as soon as they do.");
}

/**
 * @param {Game} game
 * @param {Character} character
 */
function ownSheet(game, character) {
  const options = optionsOf(game, character);
  const { defence } = character.play;
  return [
    h(
      "div.card.stack",
      {},
      vitals(game, character),
      notesView(character.notes),
      sheetButtons(game, character, options),
    ),
    !options.awaited && [
      defence ? defenceCard(game, character, defence, options) : actionCard(game, character, options),
      movesCard(game, character, options),
    ],
  ];
}

/**
 * @param {Game} game
 * @param {Character} character
 */
function othersSheet(game, character) {
  const [own] = game.mine;
  const back = own && button(`Back to ${nameOf(own)}`, () => game.select(own.id));
  return h("div.card.stack", {}, vitals(game, character), back && h("div.buttons", {}, back));
}

/**
 * @param {Game} game
 * @param {Character} character
 */
function vitals(game, character) {
  const { stress, maxStress, grit, conditions, resources, minorMilestones, majorMilestones, play } = character;
  const stat = (/** @type {string} */ label, /** @type {Child} */ value) =>
    h("div", { class: label.toLowerCase() }, h("dt", {}, label), h("dd", {}, value));
  const gritShown = game.directing || isFriendly(character);
  return [
    h(
      "header.vitals",
      {},
      h("h2", {}, nameOf(character), h("small", {}, " ", kindLabel(character))),
      h(
        "dl",
        {},
        character.difficulty !== "DIE_UNSPECIFIED" && stat("Rating", die(character.difficulty, { class: "against" })),
        isMob(character) &&
          stat("Standing", [
            meter("Standing", standingOf(character), character.members, "standing"),
            h("b", { "aria-hidden": true }, standingOf(character)),
          ]),
        !isCommon(character) && [
          stat("Stress", [meter("Stress", stress, maxStress, "stress"), h("b", { "aria-hidden": true }, stress)]),
          gritShown && stat("Grit", h("b.coin", {}, grit)),
        ],
      ),
    ),
    h(
      "p.badges",
      {},
      character.hidden && badge("Hidden", "secret"),
      character.takenOut && badge(play.conceded ? "Conceded" : "Taken out", "bane"),
      conditions.map(({ name, severity }) => badge(`${name} ${severity}`, "bane")),
      resources.map((resource) => gear(game, character, resource)),
      minorMilestones > 0 && badge(counted(minorMilestones, "minor milestone"), "turn"),
      majorMilestones > 0 && badge(counted(majorMilestones, "major milestone"), "turn"),
    ),
    h(
      "ul.states",
      {},
      states(game, character).map((state) => h("li", {}, state)),
    ),
  ];
}

/**
 * A resource is a button only for a seat that can use or give it.
 * @param {Game} game
 * @param {Character} character
 * @param {Resource} resource
 */
function gear(game, character, { name, units }) {
  const label = `${name} × ${units}`;
  const open = () => game.dialogs.open(gearDialog(game, character, name));
  return game.controls(character) ? button(label, open, { class: "gear", key: name }) : badge(label);
}

/**
 * @param {Game} game
 * @param {Character} character
 */
function states(game, character) {
  const { intention, heldAction, waitingBoost, assists, cooldowns } = character.play;
  const ready = waitingBoost?.runupTurns ? `ready in ${counted(waitingBoost.runupTurns, "turn")}` : "ready";
  return [
    isMob(character) && !character.takenOut && `Its numbers give it ${mobShiftsLabel(character)}`,
    intention && `Intends: ${intention}`,
    heldAction && `Holding until: ${heldAction.trigger}`,
    waitingBoost && `${waitingBoost.boost} is ${ready}: ${waitingBoost.benefits.join(", ")}`,
    ...assists.map(
      ({ helperId, succeeded }) => `${game.nameOf(helperId)} ${succeeded ? "is helping" : "failed to help"}`,
    ),
    ...cooldowns.map(
      ({ boost, readyRound }) => `${boost} is back ${readyRound ? `in round ${readyRound}` : "next scene"}`,
    ),
  ].filter(Boolean);
}

/** @param {Character} character */
function background({ description, skillSets, boosts, resources, backstoryHooks, traumas }) {
  const abilities = skillSets.flatMap((set) => [
    h("li", {}, die(set.die), h("span", {}, set.name, h("small", {}, " ", set.signatureSkills.join(" · ")))),
    ...set.specializations.map(({ name, die: size }) => h("li.specialization", {}, die(size), name)),
  ]);
  const talents = boosts.map((boost) =>
    h(
      "li",
      {},
      h("span", {}, boost.name, [
        h("small", {}, h("em", {}, " ", boost.condition || priceOf(boost))),
        boost.benefits.map((benefit) =>
          h("small", {}, ` ${benefit.name}: ${BENEFIT_KINDS[benefit.kind]}. ${benefit.description}`),
        ),
      ]),
    ),
  );
  const described = resources
    .filter((resource) => resource.description)
    .map((resource) => h("li", {}, h("span", {}, resource.name, h("small", {}, " ", resource.description))));
  const story = [
    ...(description ? [h("li.description", {}, description)] : []),
    ...backstoryHooks.map((hook) => h("li", {}, hook)),
    ...traumas.map((trauma) => h("li", {}, badge("Trauma", "bane"), trauma)),
  ];
  const parts = Object.entries({ Abilities: abilities, Boosts: talents, Gear: described, Story: story })
    .filter(([, items]) => items.length > 0)
    .map(([title, items]) => h("div.stack", {}, h("h3", {}, title), h("ul", {}, items)));
  return parts.length > 0 && h("div.card.background", {}, parts);
}

/** @param {Boost} boost */
function priceOf(boost) {
  const resource = boost.resource && ` ${boost.resource} can pay.`;
  return `Each benefit has a cost.${resource} A cooldown lasts ${cooldownOf(boost)}.`;
}
