// Prompts that appear when the game waits on one of the seat's characters, and that character's card is off screen.

/** @import { Character } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
import { nameOf } from "../data/format.js";
import { optionsOf } from "../game/options.js";
import { waitText } from "../game/waits.js";
import { button } from "../ui/buttons.js";
import { h, redraw, summaryOf } from "../ui/dom.js";

const MAX_PROMPTS = 3;

/** A card counts as visible if it reaches into this top fraction of the viewport. */
const FOLD = 0.75;

/**
 * The action and defence cards with their visibility, and the character whose card the user has asked to scroll to.
 * @param {Game} game
 * @returns {{ cards: Map<Element, { id: string, seen: boolean }>, requested: string }}
 */
function cardStateOf(game) {
  return game.memo("cards", () => ({ cards: new Map(), requested: "" }));
}

/**
 * Returns the `created` callback that tracks the visibility of a character's action or defence card.
 * @param {Game} game
 * @param {Character} character
 */
export function trackVisibility(game, { id }) {
  const { cards } = cardStateOf(game);
  return (/** @type {Element} */ card) => {
    /** @type {IntersectionObserverCallback} */
    const note = (entries) => {
      cards.set(card, { id, seen: Boolean(entries.at(-1)?.isIntersecting) });
      redraw();
    };
    for (const old of cards.keys()) if (!old.isConnected) cards.delete(old);
    cards.set(card, { id, seen: false });
    new IntersectionObserver(note, { rootMargin: `0px 0px ${100 * (FOLD - 1)}%` }).observe(card);
    scrollToRequested(game);
  };
}

/**
 * Scrolls to the requested card. If it is not rendered yet, its `created` callback calls this again.
 * @param {Game} game
 */
function scrollToRequested(game) {
  const state = cardStateOf(game);
  const [card] = [...state.cards].find(([each, { id }]) => each.isConnected && id === state.requested) ?? [];
  if (!card) return;
  state.requested = "";
  card.closest("section")?.focus({ preventScroll: true });
  if (card.getBoundingClientRect().top > innerHeight / 2) card.scrollIntoView();
}

/**
 * The prompts. A director, or anyone with a dialog open, gets them only for defences, which block the round.
 * @param {Game} game
 */
export function prompts(game) {
  const { dialogs, directing } = game;
  const state = cardStateOf(game);
  const seen = [...state.cards].flatMap(([card, { id, seen }]) =>
    seen && card.isConnected && !dialogs.anyOpen ? id : [],
  );
  const prompt = (/** @type {Character} */ character) => {
    const wait = game.waitsOn(character) ?? (!directing && maySoakBack(game, character) ? "soak" : undefined);
    if (!wait || seen.includes(character.id) || (wait !== "defence" && (directing || dialogs.anyOpen))) return [];
    const name = nameOf(character);
    const words = wait === "soak" ? `${name} is taken out, but can soak the harm.` : waitText(wait, character, name);
    const go = async () => {
      if (!(await dialogs.dismissAll())) return;
      game.select(character.id);
      state.requested = character.id;
      redraw();
      requestAnimationFrame(() => scrollToRequested(game));
    };
    return h("p.prompt", { key: character.id, class: wait }, words, button("Go", go, { name: `Go to ${name}` }));
  };
  return h("div.prompts", { role: "status" }, moveNotice(game), game.mine.flatMap(prompt).slice(0, MAX_PROMPTS));
}

/**
 * Whether a character that is out can still soak. Its sheet may have just been replaced by another of the seat's.
 * @param {Game} game
 * @param {Character} character
 */
function maySoakBack(game, character) {
  return character.takenOut && optionsOf(game, character).isOpen("soakHarm");
}

/**
 * Says that a move has no answer yet, or that one which was in doubt went through.
 * @param {Game} game
 */
function moveNotice({ outbox }) {
  if (outbox.overdue) {
    return h("p.prompt", {}, "Your last move has no answer yet. This page will find out whether it went through.");
  }
  if (!outbox.confirmed) return undefined;
  const [first] = outbox.confirmed.events;
  const dismiss = button("OK", () => (outbox.confirmed = undefined));
  return h("p.prompt", {}, h("span.excerpt", {}, "Your last move went through. ", first && summaryOf(first)), dismiss);
}
