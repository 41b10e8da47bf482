/** @import { Character, ListOptionsResponse } from "../../js/types/schema.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Game } from "./game.js" */
import { withNames } from "../requests/known-names.js";
import { Query } from "../requests/query.js";
import { worded } from "../ui/dom.js";

/** @typedef {ReturnType<typeof optionsOf>} Options */

/**
 * Asks the server which of a character's moves are unavailable (closed), and why. Until it answers, all count as
 * available.
 * @param {Game} game
 * @param {Character} character
 */
export function optionsOf(game, { id }) {
  /** @type {Query<ListOptionsResponse>} */
  const query = game.memo(`options ${id}`, () => new Query());
  const { value, refusal, failed } = query.get(id, game.version, () => game.table.listOptions(id));
  const find = (/** @type {string} */ verb, boost = "", cost = "COST_UNSPECIFIED") =>
    value?.options.find((each) => !each.open && each.verb === verb && each.boost === boost && each.cost === cost);
  return {
    awaited: !value && !refusal && !failed,
    /** Whether the server has said that a verb is available. */
    isOpen: (/** @type {string} */ verb) => Boolean(value) && !find(verb),
    /** @type {(verb: string, boost?: string, cost?: string) => Child} */
    closed: (verb, boost, cost) => {
      const { message, metadata = {} } = find(verb, boost, cost) ?? {};
      return message && worded(withNames(message, metadata));
    },
    /** @type {(verb: string, boost?: string, cost?: string) => string | undefined} */
    reason: (verb, boost, cost) => find(verb, boost, cost)?.reason,
  };
}
