// What the context menu opens.

/** @import { Item } from "@owlbear-rodeo/sdk" */
/** @import { Character, CharacterKind, Die } from "../../js/types/schema.js" */
/** @import { Game } from "../../table/game/game.js" */
/** @import { SendOptions } from "../../table/game/outbox.js" */
/** @import { Dialog } from "../../table/ui/dialog.js" */
/** @import { Room } from "../room.js" */
import { isImage } from "@owlbear-rodeo/sdk";
import { choices, counted, DICE, isHero, KINDS, nameOf } from "../../table/data/format.js";
import { nameKey } from "../../table/data/name-key.js";
import { VisibleNames } from "../../table/data/visible-names.js";
import { diceChoices } from "../../table/ui/dice.js";
import { h } from "../../table/ui/dom.js";
import { check, chips, required, row, select, text } from "../../table/ui/fields.js";
import { allHidden, hidesWithToken, tokenIdsOf, withTokens, withTokensHidden } from "../links.js";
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
  const tokens = tokensIn(room, menuAction.tokenIds);
  if (tokens.length === 0 || !game.directing) return;
  game.dialogs.open(
    menuAction.task === "link" ? linkDialog(game, room, tokens[0]) : adversaryDialog(game, room, tokens),
  );
}

/**
 * Those of the tokens that are in the open scene, as they are now.
 * @param {Room} room
 * @param {string[]} ids
 */
function tokensIn({ items = [] }, ids) {
  return items.filter(({ id }) => ids.includes(id));
}

/** @param {Item} token */
function nameOn(token) {
  return (isImage(token) && token.text.plainText.trim()) || token.name.trim();
}

/**
 * The commands that replace a character's tokens. If it follows them and all are hidden, the same change hides it. A
 * link never reveals anything.
 * @param {Room} room
 * @param {Character} character
 * @param {string[]} tokenIds
 * @param {boolean} [hides]
 */
function relinking(room, character, tokenIds, hides = hidesWithToken(character)) {
  const tokensHidden = allHidden(tokensIn(room, tokenIds));
  const metadata = withTokensHidden(withTokens(character.metadata, tokenIds, hides), tokensHidden);
  const characterId = character.id;
  const edit = { updateCharacter: { characterId, character: { metadata } } };
  return hides && tokensHidden && !character.hidden ? [edit, { hide: { characterId } }] : [edit];
}

/**
 * The commands that unlink the tokens from these characters.
 * @param {Room} room
 * @param {Character[]} characters
 * @param {Item[]} tokens
 */
function unlinking(room, characters, tokens) {
  return characters.flatMap((character) => {
    const had = tokenIdsOf(character);
    const kept = had.filter((id) => !tokens.some((token) => token.id === id));
    return kept.length < had.length ? relinking(room, character, kept) : [];
  });
}

/**
 * The character linked to a token, or else the only one whose name starts with the token's name.
 * @param {Character[]} characters
 * @param {Item} token
 */
function likeliest(characters, token) {
  const name = nameKey(nameOn(token));
  const namesakes = characters.filter((each) => name && nameKey(each.name).startsWith(name));
  const own = characters.find((each) => tokenIdsOf(each).includes(token.id));
  return own ?? (namesakes.length === 1 ? namesakes[0] : undefined);
}

/**
 * @param {Game} game
 * @param {Room} room
 * @param {Item} token
 * @returns {Dialog}
 */
function linkDialog(game, room, token) {
  const draft = { characterId: likeliest(game.session.characters, token)?.id ?? "", hides: true };
  const chosen = () => game.character(draft.characterId);
  const picked = () => {
    const character = chosen();
    draft.hides = !character || tokenIdsOf(character).length === 0 || hidesWithToken(character);
  };
  picked();

  const tokensOf = (/** @type {Character} */ character) => [
    ...tokenIdsOf(character).filter((id) => id !== token.id),
    token.id,
  ];

  const send = (/** @type {SendOptions} */ options) => {
    const character = chosen();
    const others = game.session.characters.filter((each) => each !== character);
    const commands = unlinking(room, others, [token]);
    if (character) commands.push(...relinking(room, character, tokensOf(character), draft.hides && !isHero(character)));
    return commands.length > 0 ? game.table.batch({ commands }, options) : undefined;
  };
  const outcome = (/** @type {Character} */ character) => {
    const name = nameOf(character);
    if (character.hidden) return `${name} stays hidden for now.`;
    if (!allHidden(tokensIn(room, tokensOf(character)))) return `Players can see ${name}.`;
    return draft.hides
      ? `The token is hidden, so ${name} will be too.`
      : `The token is hidden, but players can see ${name}.`;
  };
  const body = () => {
    const character = chosen();
    const cast = [{ value: "", label: "Nobody" }, ...choices.byId(game.session.characters)];
    return [
      select("Character", draft, "characterId", cast, picked),
      character && !isHero(character) && [check(HIDES, draft, "hides"), h("p.hint", {}, outcome(character))],
    ];
  };
  return { title: `Link ${nameOn(token) || "this token"}`, body, draft, confirm: "Save", run: () => game.edit(send) };
}

/**
 * Makes an adversary of each token, with as much of a sheet as it needs to act.
 * @param {Game} game
 * @param {Room} room
 * @param {Item[]} tokens
 * @returns {Dialog}
 */
function adversaryDialog(game, room, tokens) {
  const groups = [...new Set(tokens.map(nameOn))].map((name) => ({
    name,
    tokenName: name,
    tokenIds: tokens.filter((token) => nameOn(token) === name).map(({ id }) => id),
  }));
  const draft = {
    kind: /** @type {CharacterKind} */ ("CHARACTER_KIND_COMMON"),
    difficulty: /** @type {Die} */ ("DIE_D6"),
    skillSet: "Fighter",
    die: /** @type {Die} */ ("DIE_D6"),
    hides: true,
  };
  // A token may be hidden or shown while the form is open. One that has left the scene counts as hidden.
  const wanted = () =>
    groups.flatMap(({ name, tokenIds }) =>
      tokenIds.map((id) => ({ id, name: name.trim(), hidden: !tokensIn(room, [id]).at(0)?.visible })),
    );
  const send = (/** @type {SendOptions} */ options) => {
    const names = new VisibleNames(game.session.characters);
    const adversaries = wanted();
    const several = (/** @type {string} */ name) =>
      adversaries.filter((each) => each.name === name && !each.hidden).length > 1;
    const made = adversaries.map(({ id, name, hidden }) => ({
      createCharacter: {
        name: hidden ? name : names.take(name, several(name)),
        kind: draft.kind,
        difficulty: draft.difficulty,
        skillSets: [{ name: draft.skillSet, die: draft.die }],
        hidden,
        metadata: withTokensHidden(withTokens({}, [id], draft.hides), hidden),
      },
    }));
    return game.table.batch({ commands: [...unlinking(room, game.session.characters, tokens), ...made] }, options);
  };
  const nameField = (/** @type {(typeof groups)[number]} */ group) => {
    const label = `Name for ${group.tokenName || "the unnamed"} (${counted(group.tokenIds.length, "token")})`;
    return text(groups.length > 1 ? label : "Name", group, "name", required);
  };
  const hint = () => {
    const hidden = wanted().filter((each) => each.hidden).length;
    if (tokens.length === 1) return hidden > 0 && "It starts hidden, like its token.";
    return `${hidden > 0 ? `${hidden} of them will start hidden. ` : ""}Those with the same name are numbered as players see them.`;
  };
  const kinds = choices.labelled(KINDS).filter(({ value }) => !isHero({ kind: value }));
  return {
    title: tokens.length > 1 ? `${tokens.length} adversaries` : "An adversary",
    body: () => [
      groups.map(nameField),
      hint() && h("p.hint", {}, hint()),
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
