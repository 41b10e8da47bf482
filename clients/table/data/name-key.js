/**
 * Folds a name as the engine's `nameKey` does, so that names which look alike are equal.
 * @param {string} name
 */
export function nameKey(name) {
  return name
    .replace(/[‘’‚‛ʼ′]/g, "'")
    .replace(/[“”„‟″]/g, '"')
    .normalize("NFKD")
    .toLowerCase()
    .toUpperCase()
    .replace(/[\p{White_Space}\u2800]/gu, " ")
    .replace(/[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu, "")
    .replace(/\p{Dash}/gu, "-")
    .replaceAll("I\u0307", "I")
    .replace(/ +/g, " ")
    .trim();
}
