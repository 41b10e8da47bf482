// One seat, as a director manages it.

/** @import { Role, Seat } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
import { choices, enumLabel, isFriendly, nameOf } from "../data/format.js";
import { untilAnswered } from "../requests/retry.js";
import { allSeats, removeSeat } from "../requests/seats.js";
import { button } from "../ui/buttons.js";
import { h } from "../ui/dom.js";
import { chips, text } from "../ui/fields.js";
import { Edits } from "./edits.js";
import { invitationView, linkField, linkTo, rememberLink } from "./links.js";

const ROLES = ["ROLE_PLAYER", "ROLE_SPECTATOR", "ROLE_DIRECTOR"];

/** @param {{ name: string }} seat */
export function seatName({ name }) {
  return name.trim() || "Unnamed seat";
}

/**
 * A seat's role, and whom it plays.
 * @param {Game} game
 * @param {{ role: Role, characterIds: string[] }} seat
 */
export function seatSummary(game, { role, characterIds }) {
  const played = game.session.characters.filter(({ id }) => role === "ROLE_PLAYER" && characterIds.includes(id));
  return [enumLabel(role), ...played.map(nameOf)].join(" · ");
}

/**
 * The fields of a seat's role and characters.
 * @param {Game} game
 * @param {{ role: Role, characterIds: string[] }} draft
 */
export function roleFields(game, draft) {
  const characters = game.session.characters.filter(isFriendly).map((character) => ({
    value: character.id,
    label: nameOf(character),
    note: character.hidden ? "Ally, once revealed" : character.ally ? "Ally" : undefined,
  }));
  return [
    chips("Role", draft, "role", choices.enums(ROLES)),
    draft.role === "ROLE_PLAYER" && chips("Characters", draft, "characterIds", characters),
  ];
}

/**
 * @param {Game} game
 * @param {Seat} opened The seat when the dialog opens.
 * @param {() => void} [changed] Called after each write.
 * @returns {Dialog}
 */
export function seatDialog(game, opened, changed) {
  const { dialogs, page, roster } = game;
  const { id } = opened;
  const own = id === game.seat.id;
  roster.setSeat(id, opened);
  const current = () => roster.seats?.find((seat) => seat.id === id);
  const edits = new Edits(game, opened, current);
  const { draft } = edits;
  let replaced = false;

  /** @param {Seat} [seat] The seat after a write. Left out if it was removed. */
  const show = (seat) => {
    roster.setSeat(id, seat);
    changed?.();
  };
  const save = async () => {
    const saved = await untilAnswered(async () => {
      // Read it again first, since its player may just have created a character.
      const live = (await allSeats(game.table)).find((seat) => seat.id === id);
      roster.setSeat(id, live);
      const fields = edits.changesTo(live);
      return fields ? (await game.table.updateSeat(id, fields)).seat : live;
    });
    show(saved);
    if (own) game.refreshSeat().catch(() => {}); // the next poll tries again
  };
  /** @type {Dialog} */
  const removal = {
    title: `Remove the seat of ${seatName(opened)}`,
    body: () => h("p", {}, "They leave the table at once, and their link stops working. Their characters stay."),
    confirm: "Remove",
    run: async () => {
      await removeSeat(game.table, id);
      show();
      dialogs.close(dialog);
    },
  };
  /** @type {Dialog} */
  const replacement = {
    title: `A new link for ${seatName(opened)}`,
    body: () => [
      h("p", {}, "The old link stops working. The seat keeps its name, role and characters."),
      !current()?.claimable && h("p", {}, "Whoever has the seat now is sent away until they open the new link."),
    ],
    confirm: "Replace the link",
    run: async () => {
      const unseat = !current()?.claimable;
      const issued = await untilAnswered(() => game.table.replaceSeatToken(id, { unseat }));
      rememberLink(game, issued);
      show(issued.seat);
      replaced = true;
    },
  };
  const body = () => {
    const seat = current();
    if (!seat) return [h("p.problem", { role: "status" }, "This seat has been removed."), text("Name", draft, "name")];
    const link = linkTo(game, seat);
    const expired = seat.expireTime && Date.parse(seat.expireTime) < Date.now();
    return [
      edits.reconcile(),
      text("Name", draft, "name", { required: Boolean(opened.name) }),
      !own && roleFields(game, draft),
      replaced
        ? invitationView(game, seat)
        : link && linkField(own ? "Your own link, for another device" : "Link", link),
      !own &&
        h(
          "div.buttons",
          {},
          // A page that seats people itself has its own way to give a seat back.
          (seat.claimable || !page.seating) &&
            button("Replace the link…", () => dialogs.open(replacement), {
              closed: expired ? "This seat has expired." : undefined,
            }),
          button("Remove this seat…", () => dialogs.open(removal)),
        ),
    ];
  };
  /** @type {Dialog} */
  const dialog = {
    title: seatName(opened),
    body,
    draft,
    unsaved: edits.isDirty,
    caution: () =>
      draft.role === "ROLE_DIRECTOR" && edits.edited.includes("role")
        ? "A director sees every secret, and can remove your seat or delete the game."
        : undefined,
    confirm: "Save",
    run: save,
  };
  return dialog;
}
