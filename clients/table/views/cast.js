/** @import { Character } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
/** @import { Child } from "../ui/dom.js" */
import { isCommon, isFriendly, isHero, nameOf } from "../data/format.js";
import { isMob, standingLabel } from "../data/mobs.js";
import { characterDialog, editsSheets } from "../dialogs/character.js";
import { clearAwayDialog } from "../dialogs/directing.js";
import { awardMilestoneDialog } from "../dialogs/milestones.js";
import { restDialog } from "../dialogs/rest.js";
import { button } from "../ui/buttons.js";
import { die } from "../ui/dice.js";
import { cached, h } from "../ui/dom.js";
import { badge, meter } from "../ui/meters.js";

/** @param {Game} game */
export function castPanel(game) {
  const { characters, scene } = game.session;
  const selectedId = game.selected?.id;
  const heroes = characters.filter(isHero);
  const allies = characters.filter(({ ally }) => ally);
  const foes = characters.filter((character) => !isFriendly(character));
  const defeated = [...foes, ...allies].filter(({ takenOut }) => takenOut);
  /** @type {(label: string, dialog: (game: Game) => Dialog) => Child} */
  const opens = (label, dialog) => button(label, () => game.dialogs.open(dialog(game)));
  const list = (/** @type {string} */ title, /** @type {Character[]} */ cast) =>
    cast.length > 0 && [
      h("h3", {}, title),
      h(
        "ul.cast",
        {},
        cast.map((character) => {
          const selected = character.id === selectedId;
          return cached(character, [selected], () => member(game, character, selected));
        }),
      ),
    ];
  return h(
    "section.card.stack",
    { "aria-label": "Cast", tabindex: -1 },
    h("h2", {}, "Cast"),
    characters.length === 0 && h("p.hint", {}, "Nobody yet."),
    list("Heroes", heroes),
    list("Allies", allies),
    list("Adversaries", foes),
    h(
      "div.buttons",
      {},
      editsSheets(game) && opens("New character", characterDialog),
      game.directing &&
        !scene.conflict &&
        !characters.every(isCommon) && [opens("Rest", restDialog), opens("Milestone", awardMilestoneDialog)],
      game.directing && defeated.length > 0 && opens("Clear away the defeated", () => clearAwayDialog(game, defeated)),
    ),
  );
}

/**
 * @param {Game} game
 * @param {Character} character
 * @param {boolean} selected
 */
function member(game, character, selected) {
  const { id, stress, maxStress, conditions, play } = character;
  return h(
    "li",
    { key: id },
    h(
      "button.member",
      { type: "button", "aria-pressed": selected, onclick: () => game.select(id) },
      h("span.member-name", {}, nameOf(character), " "),
      !isCommon(character) && meter("Stress", stress, maxStress, "stress"),
      die(character.difficulty, { class: "against" }),
      h(
        "span.badges",
        {},
        character.hidden && badge("Hidden", "secret"),
        character.takenOut ? badge("Taken out", "bane") : isMob(character) && badge(standingLabel(character)),
        play.defence && badge("Defending", "turn"),
        play.calledRoll && badge("Roll called", "turn"),
        conditions.map(({ name, severity }) => badge(`${name} ${severity}`, "bane")),
      ),
      play.intention && h("small.intention", {}, play.intention),
    ),
  );
}
