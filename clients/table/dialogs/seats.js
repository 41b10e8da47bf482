/** @import { Role, Seat } from "../../js/types/schema.js" */
/** @import { Game } from "../game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
import { choices, enumLabel, isHero } from "../format.js";
import { Query } from "../query.js";
import { button, command } from "../ui/buttons.js";
import { h, redraw } from "../ui/dom.js";
import { chips, group, text } from "../ui/fields.js";
import { dirtyCheck } from "./edits.js";

export const ROLES = ["ROLE_PLAYER", "ROLE_SPECTATOR", "ROLE_DIRECTOR"];

/**
 * The server shows a token once, so the links are here only for as long as the page is.
 * @param {Game} game
 * @returns {Map<string, { link: string, copied: boolean }>} By seat.
 */
function linksOf(game) {
  const link = game.page.ownLink;
  return game.memo("links", () => new Map(link ? [[game.seat.id, { link, copied: false }]] : []));
}

/** @param {Game} game */
export function heroesOf(game) {
  return choices.byId(game.session.characters.filter(isHero));
}

/** @param {Game} game */
export async function allSeats({ table }) {
  const all = [];
  for await (const seat of table.seats()) all.push(seat);
  return all;
}

/**
 * Hands out seats, and lists them.
 * @param {Game} game
 * @returns {Dialog}
 */
export function seatsDialog(game) {
  const { table, sender, page } = game;
  const links = linksOf(game);
  const draft = { name: "", role: /** @type {Role} */ ("ROLE_PLAYER"), characterIds: /** @type {string[]} */ ([]) };
  /** @type {Query<Seat[]>} */
  const list = new Query();
  /** @type {Seat | undefined} */
  let newest;
  let edits = 0;

  const invite = async () => {
    const characterIds = draft.role === "ROLE_PLAYER" ? draft.characterIds : [];
    const name = draft.name.trim() || (characterIds[0] ? game.nameOf(characterIds[0]) : enumLabel(draft.role));
    newest = undefined;
    const made = table.createSeat({ name, role: draft.role, characterIds, claimable: page.claimable });
    const { seat, token } = await made.finally(() => edits++);
    links.set(seat.id, { link: page.linkFor(token), copied: false });
    newest = seat;
    Object.assign(draft, { name: "", characterIds: [] });
  };

  const seatRow = (/** @type {Seat} */ seat) => {
    const played = seat.characterIds.filter((id) => game.character(id)).map((id) => game.nameOf(id));
    const role = seat.id === game.seat.id ? "You" : enumLabel(seat.role);
    const note = [role, ...played, seat.claimable && "not yet claimed"].filter(Boolean).join(" · ");
    const open = () => game.dialogs.open(seatDialog(game, seat, () => edits++));
    return h("li", { key: seat.id }, button(seat.name || "Unnamed seat", open, { class: "move", note }));
  };

  const body = () => {
    const { value: seats = [], refusal } = list.get("seats", edits, () => allSeats(game));
    const fresh = newest && links.get(newest.id);
    return [
      chips("Role", draft, "role", choices.enums(ROLES)),
      draft.role === "ROLE_PLAYER" && chips("Characters", draft, "characterIds", heroesOf(game)),
      text("Who is it for?", draft, "name"),
      command(sender, "Make an invitation", invite, { class: "primary", submit: true, draft }),
      h(
        "div",
        { "aria-live": "polite" },
        fresh && h("div.inset.stack", {}, linkField(`Invitation for ${newest?.name}`, fresh), advice(game, fresh.link)),
      ),
      group("At the table", h("ul.tables", {}, seats.map(seatRow)), refusal && h("p.problem", {}, refusal.message)),
    ];
  };
  return { title: "Invite", body };
}

/**
 * One seat: its link, its characters, and its removal.
 * @param {Game} game
 * @param {Seat} seat
 * @param {() => void} changed
 * @returns {Dialog}
 */
export function seatDialog(game, seat, changed) {
  const { table, dialogs, page } = game;
  const links = linksOf(game);
  const own = seat.id === game.seat.id;
  const name = seat.name || "Unnamed seat";
  const draft = { name: seat.name, characterIds: [...seat.characterIds] };
  const spent = page.claimable && !seat.claimable;
  const invitation = spent ? undefined : links.get(seat.id);

  // Its player may have created a character meanwhile, so apply only this form's additions and removals to the current
  // list.
  const save = async () => {
    const now = (await allSeats(game)).find(({ id }) => id === seat.id)?.characterIds ?? [];
    const added = draft.characterIds.filter((id) => !seat.characterIds.includes(id));
    const kept = now.filter((id) => draft.characterIds.includes(id) || !seat.characterIds.includes(id));
    await table
      .updateSeat(seat.id, { name: draft.name, characterIds: [...new Set([...kept, ...added])] })
      .finally(changed);
  };
  /** @type {Dialog} */
  const removal = {
    title: `Remove the seat of ${name}`,
    body: () => h("p", {}, "They leave the table at once, and their link stops working. Their characters stay."),
    confirm: "Remove",
    run: async () => {
      await table.deleteSeat(seat.id).finally(changed);
      links.delete(seat.id);
      dialogs.close(dialog);
    },
  };
  /** @type {Dialog} */
  const dialog = {
    title: name,
    body: () => [
      text("Name", draft, "name"),
      seat.role === "ROLE_PLAYER" && chips("Plays", draft, "characterIds", heroesOf(game)),
      invitation && linkField(own ? "Your own link, for another device" : "Link", invitation),
      !own &&
        h(
          "div.buttons",
          {},
          button("Remove this seat…", () => dialogs.open(removal)),
        ),
    ],
    draft,
    unsaved: dirtyCheck(draft),
    confirm: "Save",
    run: save,
  };
  return dialog;
}

/**
 * @param {Game} game
 * @param {string} link
 */
function advice({ page }, link) {
  const local = ["127.0.0.1", "localhost", "[::1]"].includes(new URL(link).hostname);
  return h(
    "p.hint",
    {},
    page.claimable ? "The first to open this link takes the seat." : "Whoever has this link has the seat.",
    " Send it now: the server never shows it again.",
    local && " At this address it works only on this computer.",
  );
}

/**
 * @param {string} label
 * @param {{ link: string, copied: boolean }} invitation
 */
export function linkField(label, invitation) {
  const copy = async (/** @type {Event} */ { currentTarget }) => {
    /** @type {Element} */ (currentTarget).parentElement?.querySelector("input")?.select();
    // A frame or a plain-HTTP page may have no clipboard. The link is then selected, for the user to copy.
    invitation.copied = await navigator.clipboard?.writeText(invitation.link).then(
      () => true,
      () => false,
    );
    redraw();
  };
  const input = h("input", { readonly: true, value: invitation.link });
  return h(
    "div.link",
    {},
    h("label.field", {}, h("span", {}, label), input),
    button(invitation.copied ? "Copied" : "Copy", copy),
  );
}
