// Numbers for characters that share a name. Only characters that players can see are counted, and a hidden one gets its
// number when it is revealed, so that no number or gap shows that something is hidden.

/** @import { Character } from "../../js/types/schema.js" */

/** The names that players can see. */
export class VisibleNames {
  #taken;

  /** @param {Character[]} characters */
  constructor(characters) {
    this.#taken = new Set(characters.filter(({ hidden }) => !hidden).map(({ name }) => name));
  }

  /**
   * Names a character that is coming into view. It keeps its name if that is free, and otherwise gets the next free
   * number. "Guard" and "Guard 1" count as the same name.
   * @param {string} name
   * @param {boolean} [several] Namesakes appear with it, so even the first is numbered.
   */
  take(name, several = false) {
    const [, stem, number] = /^(.*?)(?: ([1-9]\d{0,5}))?$/s.exec(name) ?? [];
    const isFree = (/** @type {number} */ n) => !this.#taken.has(`${stem} ${n}`) && !(n === 1 && this.#taken.has(stem));
    let n = Number(number ?? 1);
    if (!isFree(n) || several) {
      while (!isFree(n)) n++;
      name = `${stem} ${n}`;
    }
    this.#taken.add(name);
    return name;
  }
}
