// Each browser draws its own labels, as local items. The shared scene, and so Owlbear's undo, is never touched.

/** @import { Character } from "../../js/types/schema.js" */
/** @import { Game } from "../../table/game/game.js" */
/** @import { Room } from "../room.js" */
import OBR, { buildLabel } from "@owlbear-rodeo/sdk";
import { isCommon, isFriendly, nameOf } from "../../table/data/format.js";
import { isMob, standingLabel } from "../../table/data/mobs.js";
import { namespaced } from "../config.js";
import { publiclyLinked } from "../links.js";
import { Synced } from "../retry.js";

const LABEL = namespaced("label");
const MAX_CONDITIONS = 4;
const LONGEST_LINE = 32;

/** Each is dark enough for white text. */
const COLOURS = { adversary: "#1b2733", friend: "#0e5c53", turn: "#7a5408", defence: "#a03a1c" };

/** @typedef {{ tokenId: string, text: string, colour: string, place: unknown }} Label */

const shown = new Synced(async (/** @type {{ scene: number, labels?: Label[] }} */ { labels }) => {
  if (!labels) return; // no scene is open, and Owlbear has dropped the local items
  const missing = new Map(labels.map((label) => [JSON.stringify(label), label]));
  const drawn = await OBR.scene.local.getItems(({ metadata }) => LABEL in metadata);
  const stale = drawn.filter(({ metadata }) => !missing.delete(String(metadata[LABEL])));
  // Each label needs a call for its token's bounds. Add those that got them, so that a retry has fewer to ask for.
  const building = Promise.allSettled([...missing].map(build));
  if (stale.length > 0) await OBR.scene.local.deleteItems(stale.map(({ id }) => id));
  const results = await building;
  const built = results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
  if (built.length > 0) await OBR.scene.local.addItems(built);
  for (const result of results) if (result.status === "rejected") throw result.reason;
});

/**
 * @param {Game | undefined} game
 * @param {Room} room
 */
export function showLabels(game, room) {
  const labelsIn = (/** @type {Game} */ game) =>
    publiclyLinked(game, room).map(({ token: { id, position, scale, rotation }, character }) => ({
      tokenId: id,
      place: [position, scale, rotation],
      ...appearanceOf(game, character),
    }));
  shown.set({ scene: room.scenes, labels: room.items && (game ? labelsIn(game) : []) });
}

/**
 * A label's text and colour. It uses only what players may see of any character.
 * @param {Game} game
 * @param {Character} character
 */
function appearanceOf(game, character) {
  const { id, ally, stress, maxStress, conditions, takenOut, play } = character;
  const active = id === game.session.scene.activeCharacterId;
  const unlisted = conditions.length - MAX_CONDITIONS;
  const lines = [
    shortened(nameOf(character)),
    ally && "Ally",
    active && "Taking a turn",
    play.defence && "Defending",
    takenOut && "Taken out",
    isMob(character) && standingLabel(character),
    !isCommon(character) && `Stress ${stress}/${maxStress}`,
    ...conditions.slice(0, MAX_CONDITIONS).map(({ name, severity }) => `${shortened(name)} ${severity}`),
    unlisted > 0 && `and ${unlisted} more`,
  ];
  return {
    text: lines.filter(Boolean).join("\n"),
    colour: COLOURS[play.defence ? "defence" : active ? "turn" : isFriendly(character) ? "friend" : "adversary"],
  };
}

/** @param {string} name */
function shortened(name) {
  const letters = [...name];
  return letters.length > LONGEST_LINE ? `${letters.slice(0, LONGEST_LINE - 1).join("")}…` : name;
}

/** @param {[string, Label]} label A label and its key. */
async function build([key, { tokenId, text, colour }]) {
  const { center, min } = await OBR.scene.items.getItemBounds([tokenId]);
  return buildLabel()
    .plainText(text)
    .fontSize(14)
    .lineHeight(1.2)
    .padding(6)
    .backgroundColor(colour)
    .maxViewScale(2)
    .position({ x: center.x, y: min.y })
    .attachedTo(tokenId)
    .disableAttachmentBehavior(["ROTATION", "SCALE", "COPY"])
    .disableHit(true)
    .locked(true)
    .metadata({ [LABEL]: key })
    .build();
}
