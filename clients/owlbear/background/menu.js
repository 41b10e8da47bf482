/** @import { ContextMenuItem } from "@owlbear-rodeo/sdk" */
/** @import { MenuAction } from "../shared-state.js" */
import OBR from "@owlbear-rodeo/sdk";
import { namespaced } from "../config.js";
import { backOff, errorNameOf, syncLatest, withRetry } from "../retry.js";
import { updateShared } from "../shared-state.js";

/**
 * @param {MenuAction["task"]} task
 * @param {string} label
 * @param {number} max How many tokens it takes.
 * @returns {ContextMenuItem}
 */
function entry(task, label, max) {
  const icon = new URL("table/icon.svg", location.href).href;
  const every = [{ key: "layer", value: "MAP", operator: /** @type {const} */ ("!=") }];
  return {
    id: namespaced(task),
    icons: [{ icon, label, filter: { max, every } }],
    onClick({ items }) {
      updateShared({ menuAction: { task, tokenIds: items.map(({ id }) => id) } });
      withRetry(() => OBR.action.open());
    },
  };
}

const ENTRIES = [entry("link", "Link to a character", 1), entry("adversary", "Make an adversary", 20)];

let offered = false;
let refusals = 0;

const send = syncLatest(async (/** @type {{ offered: boolean, refusals: number }} */ { offered }) => {
  for (const item of ENTRIES) await (offered ? OBR.contextMenu.create(item) : OBR.contextMenu.remove(item.id));
});

/**
 * Puts the director's entries in the context menu, or takes them out.
 * @param {boolean} directing
 */
export function showMenu(directing) {
  if (directing !== offered) send({ offered: (offered = directing), refusals });
}

// The SDK does not await Owlbear's reply to `create`, so a rate limit shows up only as an unhandled rejection.
addEventListener("unhandledrejection", async (event) => {
  if (errorNameOf(event.reason) !== "RateLimitHit") return;
  event.preventDefault();
  const before = refusals;
  await backOff(before);
  if (refusals === before) send({ offered, refusals: ++refusals });
});
