// A small virtual DOM. Views are functions of the state, and each redraw patches the page to match, so an element that
// stays keeps its focus, caret and scroll position. A string only ever becomes a text node or an attribute's value.

import { splitAtRuns, splitSummary } from "./bidi.js";

/** @typedef {{ tag: string, props: Record<string, any>, children: Child[] }} View */
/** @typedef {View | string | number | false | null | undefined | ArrayLike<any>} Child */
/** @typedef {{ node: any, tag: string, props: Record<string, any>, children: Map<string, Drawn> }} Drawn */

const SVG_TAGS = new Set(["svg", "path", "text"]);
/** The elements whose text is not searched for right-to-left runs: a bdi is one, and the rest can hold no element. */
const PLAIN_TEXT_TAGS = new Set(["bdi", "option", "textarea", "text"]);
const LIVE_PROPERTIES = ["value", "valueAsNumber", "checked"];

/** @type {WeakMap<object, { deps: unknown[], view: View }>} */
const cachedViews = new WeakMap();

/** @type {() => void} */
let draw = () => {};
let due = false;
let serverLanguage = "en";

/**
 * Describes an element. The tag may carry classes: `p.hint`. Besides attributes, `props` takes `on…` handlers, after
 * which the page is redrawn; `key`, which identifies an item of a list; `style`, an object; and `created`, a callback.
 * @param {string} selector
 * @param {Record<string, any>} [props]
 * @param {...Child} children
 * @returns {View}
 */
export function h(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const names = [...classes, props.class].flat().filter(Boolean).join(" ");
  if (!PLAIN_TEXT_TAGS.has(tag)) children = children.map(isolateRuns);
  return { tag, props: { ...props, class: names || undefined }, children };
}

/**
 * Returns the same view of an object until one of `deps` changes, as React's `memo` does, so that a redraw skips it.
 * It is for the items of long lists. The object must not be altered, and the view must hold no form field.
 * @param {object} owner
 * @param {unknown[]} deps
 * @param {() => View} render
 */
export function cached(owner, deps, render) {
  const hit = cachedViews.get(owner);
  if (hit?.deps.every((dep, index) => dep === deps[index])) return hit.view;
  const view = render();
  cachedViews.set(owner, { deps, view });
  return view;
}

/**
 * Sets the language that `worded` marks.
 * @param {string} tag
 */
export function setServerLanguage(tag) {
  serverLanguage = tag;
}

/**
 * Marks text that the server has worded with its language, for screen readers, fonts and hyphenation.
 * @param {Child} text
 * @returns {Child}
 */
export function worded(text) {
  return text && serverLanguage !== "en" ? h("span", { lang: serverLanguage }, text) : text;
}

/**
 * An event's summary, in which no right-to-left name reorders the rest.
 * @param {{ summary: string }} event
 */
export const summaryOf = (event) => worded(isolated(splitSummary(event)));

/**
 * @param {Child} child
 * @returns {Child}
 */
function isolateRuns(child) {
  if (Array.isArray(child)) return child.map(isolateRuns);
  return typeof child === "string" ? isolated(splitAtRuns(child)) : child;
}

/**
 * Puts the parts at odd indexes in a bdi. One span holds them all, so that a flex container still has one item.
 * @param {string[]} parts
 */
function isolated(parts) {
  if (parts.length === 1) return parts[0];
  return h("span", {}, ...parts.map((part, index) => (index % 2 ? h("bdi", {}, part) : part)));
}

/**
 * @param {Element} root
 * @param {() => Child} view
 */
export function mount(root, view) {
  /** @type {Drawn} */
  const top = { node: root, tag: "", props: {}, children: new Map() };
  root.replaceChildren();
  draw = () => {
    const focused = /** @type {HTMLElement | null} */ (document.activeElement);
    const region = /** @type {HTMLElement | null} */ (focused?.parentElement?.closest("[tabindex='-1']"));
    patchChildren(top, [view()]);
    // Moving an element blurs it, and removing it would send the keyboard back to the top of the page.
    if (focused !== root && document.activeElement === root) {
      (focused?.isConnected ? focused : region)?.focus({ preventScroll: true });
    }
  };
  draw();
}

export function redraw() {
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    draw();
  });
}

/**
 * Keys each child by its `key` or its index. An omitted child still takes up an index, so its siblings' keys are
 * stable.
 * @param {Child[]} children
 * @returns {[string, View][]}
 */
function slots(children, path = "") {
  return children.flatMap((child, index) => {
    if (Array.isArray(child)) return slots(child, `${path}${index}.`);
    if (child === false || child === null || child === undefined || child === "") return [];
    const view = /** @type {View} */ (typeof child === "object" ? child : { tag: "", props: { text: child } });
    const key = view.props.key === undefined ? index : `=${view.props.key}`;
    return [[`${path}${key} ${view.tag}`, view]];
  });
}

/**
 * @param {Drawn} parent
 * @param {Child[]} children
 */
function patchChildren(parent, children) {
  const wanted = new Map(slots(children));
  for (const [slot, { node }] of parent.children) {
    if (wanted.has(slot)) continue;
    parent.children.delete(slot);
    node.remove();
  }
  let next = parent.node.firstChild;
  for (const [slot, view] of wanted) {
    const drawn = parent.children.get(slot) ?? create(view);
    parent.children.set(slot, drawn);
    patch(drawn, view);
    if (drawn.node === next) next = next.nextSibling;
    else parent.node.insertBefore(drawn.node, next);
  }
}

/**
 * @param {View} view
 * @returns {Drawn}
 */
function create({ tag, props }) {
  const namespace = SVG_TAGS.has(tag) ? "http://www.w3.org/2000/svg" : "http://www.w3.org/1999/xhtml";
  const node = tag ? document.createElementNS(namespace, tag) : document.createTextNode("");
  if (props.created) queueMicrotask(() => props.created(node));
  return { node, tag, props: {}, children: new Map() };
}

/**
 * @param {Drawn} drawn
 * @param {View} view
 */
function patch(drawn, { tag, props, children }) {
  const { node, props: before } = drawn;
  if (props === before) return; // a view from `cached`
  drawn.props = props;
  if (!tag) {
    if (props.text !== before.text) node.data = props.text;
    return;
  }
  for (const name of Object.keys({ ...before, ...props })) {
    if (props[name] !== before[name]) setProp(node, name, props[name]);
  }
  patchChildren(drawn, children);
  // Compare these with the element itself, since the user changes them too. Set them last, once a select has its
  // options.
  for (const name of LIVE_PROPERTIES) {
    if (!(name in props)) continue;
    if (Object.is(node[name], props[name]) && name in before) continue;
    if (tag === "textarea" && node === document.activeElement) setTextKeepingCaret(node, props[name]);
    else node[name] = props[name];
  }
}

/**
 * Setting a value moves the caret to its end. This leaves it in its line instead, if that line is still there, so that
 * a merge can add or remove others while the user types.
 * @param {HTMLTextAreaElement} area
 * @param {string} text
 */
function setTextKeepingCaret(area, text) {
  const { value, selectionStart, selectionEnd } = area;
  const lineStart = value.slice(0, selectionStart).lastIndexOf("\n") + 1;
  const [line] = value.slice(lineStart).split("\n");
  const shift = `\n${text}\n`.indexOf(`\n${line}\n`) - lineStart;
  area.value = text;
  if (shift >= -lineStart) area.setSelectionRange(selectionStart + shift, selectionEnd + shift);
}

/**
 * @param {any} node
 * @param {string} name
 * @param {any} value
 */
function setProp(node, name, value) {
  if (name === "key" || name === "created" || LIVE_PROPERTIES.includes(name)) return;
  if (name.startsWith("on")) {
    node[name] = value ? (/** @type {Event} */ event) => void (value(event), redraw()) : null;
  } else if (name === "style") {
    for (const [property, setting] of Object.entries(value ?? {})) node.style.setProperty(property, setting);
  } else if (value === undefined || (value === false && !name.startsWith("aria-"))) {
    node.removeAttribute(name);
  } else {
    node.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
  }
}
