/** @import { Sender } from "../requests/sender.js" */
import { whileBusy } from "./buttons.js";
import { h } from "./dom.js";

/**
 * Has the browser save a file.
 * @param {string} name
 * @param {Blob} content
 */
export function download(name, content) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/**
 * A file input that looks like a button. It runs `work` on the chosen file through the sender.
 * @param {Sender} sender
 * @param {string} label
 * @param {(file: File) => Promise<unknown>} work
 */
export function fileButton(sender, label, work) {
  const onchange = async (/** @type {{ target: HTMLInputElement }} */ { target }) => {
    const file = target.files?.[0];
    if (file) await sender.attempt(() => whileBusy(target.parentElement ?? target, () => work(file)));
    target.value = ""; // so that choosing the same file again, once it is mended, fires this again
  };
  return h("label.file-button", {}, h("input", { type: "file", onchange }), h("span", {}, label));
}
