/** @import { ContextMenuItem } from "@owlbear-rodeo/sdk" */
/** @import { MenuAction } from "../shared-state.js" */
import OBR from "@owlbear-rodeo/sdk";
import { namespaced } from "../config.js";
import { bestEffort, isCallFailure, Synced } from "../retry.js";
import { shared, updateShared } from "../shared-state.js";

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
      bestEffort(
        () => OBR.action.open(),
        () => Boolean(shared.menuAction),
      );
    },
  };
}

const ENTRIES = [entry("link", "Link to a character", 1), entry("adversary", "Make an adversary", 20)];

let offered = false;

const menu = new Synced(async (/** @type {boolean} */ offered) => {
  for (const item of ENTRIES) await (offered ? OBR.contextMenu.create(item) : OBR.contextMenu.remove(item.id));
});

/**
 * Puts the director's entries in the context menu, or takes them out.
 * @param {boolean} directing
 */
export function showMenu(directing) {
  if (directing !== offered) menu.set((offered = directing));
}

// The SDK does not await Owlbear's reply to `create`, so its failure shows up only as an unhandled rejection.
addEventListener("unhandledrejection", (event) => {
  if (!isCallFailure(event.reason)) return;
  event.preventDefault();
  menu.resendLater();
});
