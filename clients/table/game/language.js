/** @import { Table } from "../../js/src/table.js" */

/**
 * The tag of the language in which the server answers a request for another: that one, or else a variant of it, or else
 * English.
 * @param {Table} table
 * @param {string} wanted
 */
export async function offeredLanguage(table, wanted) {
  if (!wanted) return "en";
  const offered = await table.listLanguages().catch(() => undefined);
  const tags = offered?.languages.map(({ tag }) => tag) ?? [wanted];
  const primary = (/** @type {string} */ tag) => tag.toLowerCase().split("-")[0];
  return tags.find((tag) => tag === wanted) ?? tags.find((tag) => primary(tag) === primary(wanted)) ?? "en";
}
