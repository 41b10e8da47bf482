// The links to seats. The server shows a token once, so they are kept only for as long as the page is.

/** @import { Seat } from "../../js/types/schema.js" */
/** @import { Game } from "../game/game.js" */
import { button } from "../ui/buttons.js";
import { h, redraw } from "../ui/dom.js";

/**
 * @param {Game} game
 * @returns {Map<string, { link: string, copied: boolean, claimable?: boolean }>} By seat.
 */
function linksOf(game) {
  const link = game.page.ownLink;
  return game.memo("links", () => new Map(link ? [[game.seat.id, { link, copied: false }]] : []));
}

/**
 * @param {Game} game
 * @param {{ seat: Seat, token: string }} issued
 */
export function rememberLink(game, { seat, token }) {
  linksOf(game).set(seat.id, { link: game.page.linkFor(token), copied: false, claimable: seat.claimable });
}

/**
 * A seat's link, if this page has it and it has not been claimed.
 * @param {Game} game
 * @param {Seat} seat
 */
export function linkTo(game, seat) {
  const link = linksOf(game).get(seat.id);
  return link?.claimable && !seat.claimable ? undefined : link;
}

/**
 * A link that was just made, with what to do with it.
 * @param {Game} game
 * @param {Seat} seat
 */
export function invitationView(game, seat) {
  const invitation = linkTo(game, seat);
  if (!invitation) return h("p.inset", {}, `The invitation for ${seat.name} has been claimed.`);
  const local = ["127.0.0.1", "localhost", "[::1]"].includes(new URL(invitation.link).hostname);
  const advice = h(
    "p.hint",
    {},
    invitation.claimable ? "The first to open this link takes the seat." : "Whoever has this link has the seat.",
    " Send it now: the server never shows it again.",
    local && " At this address it works only on this computer.",
  );
  return h("div.inset.stack", {}, linkField(`Invitation for ${seat.name}`, invitation), advice);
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
