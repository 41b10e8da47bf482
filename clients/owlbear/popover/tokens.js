// What the context menu opens.

/** @import { Item } from "@owlbear-rodeo/sdk" */
/** @import { Character, CharacterKind, Die } from "../../js/types/schema.js" */
/** @import { Game } from "../../table/game.js" */
/** @import { Dialog } from "../../table/ui/dialog.js" */
/** @import { Room } from "../room.js" */
import { isImage } from "@owlbear-rodeo/sdk";
import { choices, DICE, isHero, KINDS } from "../../table/format.js";
import { diceChoices } from "../../table/ui/dice.js";
import { h } from "../../table/ui/dom.js";
import { check, chips, required, row, select, text } from "../../table/ui/fields.js";
import { hidesWithToken, tokenIdsOf, withTokens } from "../links.js";
import { shared, updateShared } from "../shared-state.js";

const HIDES = "Hide and reveal it with its token";

/**
 * @param {Game} game
 * @param {Room} room
 */
export function handleMenuAction(game, room) {
  const { menuAction } = shared;
  if (!menuAction || !room.items) return;
  updateShared({ menuAction: undefined });
  const tokens = room.items.filter(({ id }) => menuAction.tokenIds.includes(id));
  if (tokens.length === 0 || !game.directing) return;
  game.dialogs.open(menuAction.task === "link" ? linkDialog(game, tokens[0]) : adversaryDialog(game, tokens));
}

/** @param {Item} token */
function nameOn(token) {
  return (isImage(token) && token.text.plainText.trim()) || token.name.trim();
}

/**
 * The commands that unlink the tokens from these characters.
 * @param {Character[]} characters
 * @param {Item[]} tokens
 */
function unlinking(characters, tokens) {
  return characters.flatMap((character) => {
    const had = tokenIdsOf(character);
    const kept = had.filter((id) => !tokens.some((token) => token.id === id));
    const metadata = withTokens(character.metadata, kept);
    return kept.length < had.length
      ? [{ updateCharacter: { characterId: character.id, character: { metadata } } }]
      : [];
  });
}

/**
 * The character linked to a token, or else the only one whose name starts with the token's name.
 * @param {Character[]} characters
 * @param {Item} token
 */
function likeliest(characters, token) {
  const name = nameOn(token).toLowerCase();
  const namesakes = characters.filter((each) => name && each.name.toLowerCase().startsWith(name));
  const own = characters.find((each) => tokenIdsOf(each).includes(token.id));
  return own ?? (namesakes.length === 1 ? namesakes[0] : undefined);
}

/**
 * @param {Game} game
 * @param {Item} token
 * @returns {Dialog}
 */
function linkDialog(game, token) {
  const draft = { characterId: likeliest(game.session.characters, token)?.id ?? "", hides: true };
  const chosen = () => game.character(draft.characterId);
  const picked = () => {
    const character = chosen();
    draft.hides = !character || tokenIdsOf(character).length === 0 || hidesWithToken(character);
  };
  picked();

  const send = (/** @type {{ expectedRevision: number }} */ options) => {
    const character = chosen();
    const others = game.session.characters.filter((each) => each !== character);
    const commands = unlinking(others, [token]);
    if (character) {
      const tokenIds = [...tokenIdsOf(character).filter((id) => id !== token.id), token.id];
      const metadata = withTokens(character.metadata, tokenIds, draft.hides);
      commands.push({ updateCharacter: { characterId: character.id, character: { metadata } } });
    }
    return commands.length > 0 ? game.table.batch({ commands }, options) : undefined;
  };
  const body = () => {
    const character = chosen();
    const cast = [{ value: "", label: "Nobody" }, ...choices.byId(game.session.characters)];
    return [
      select("Character", draft, "characterId", cast, picked),
      character && !isHero(character) && check(HIDES, draft, "hides"),
    ];
  };
  return { title: `Link ${nameOn(token) || "this token"}`, body, draft, confirm: "Save", run: () => game.edit(send) };
}

/**
 * Makes an adversary of each token, with as much of a sheet as it needs to act.
 * @param {Game} game
 * @param {Item[]} tokens
 * @returns {Dialog}
 */
function adversaryDialog(game, tokens) {
  const many = tokens.length > 1;
  const draft = {
    name: nameOn(tokens[0]),
    kind: /** @type {CharacterKind} */ ("CHARACTER_KIND_COMMON"),
    difficulty: /** @type {Die} */ ("DIE_D6"),
    skillSet: "Fighter",
    die: /** @type {Die} */ ("DIE_D6"),
    hides: true,
  };
  const sheetFor = (/** @type {Item} */ token, /** @type {number} */ index) => ({
    name: many ? `${draft.name.trim()} ${index + 1}` : draft.name.trim(),
    kind: draft.kind,
    difficulty: draft.difficulty,
    skillSets: [{ name: draft.skillSet, die: draft.die }],
    hidden: draft.hides && !token.visible,
    metadata: withTokens({}, [token.id], draft.hides),
  });
  const send = (/** @type {{ expectedRevision: number }} */ options) => {
    const made = tokens.map((token, index) => ({ createCharacter: sheetFor(token, index) }));
    return game.table.batch({ commands: [...unlinking(game.session.characters, tokens), ...made] }, options);
  };
  const kinds = choices.labelled(KINDS).filter(({ value }) => !isHero({ kind: value }));
  return {
    title: many ? `${tokens.length} adversaries` : "An adversary",
    body: () => [
      text("Name", draft, "name", required),
      many && h("p.hint", {}, "Each gets a number after it."),
      chips("Kind", draft, "kind", kinds),
      chips("Rating as a challenge", draft, "difficulty", diceChoices()),
      row(text("Skill set", draft, "skillSet", required), select("Die", draft, "die", choices.dice(DICE.slice(0, 2)))),
      check(HIDES, draft, "hides"),
    ],
    draft,
    confirm: "Create",
    run: () => game.edit(send),
  };
}
