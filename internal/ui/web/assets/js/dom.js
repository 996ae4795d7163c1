// The only ways in which data becomes part of the page: as text or as an attribute's value.

/**
 * @typedef {Node | string | number | false | undefined} Child Those that are empty, false or undefined are left out.
 * @typedef {(Child | Child[])[]} Children
 * @typedef {Record<string, string | number | boolean | undefined | ((event: never) => void)>} Attributes
 *   A function is a listener for the event of that name. Those that are false or undefined are left out.
 */

/**
 * Gives an element that the page must have, and that must be of this type.
 * @template {HTMLElement} Type
 * @param {string} id
 * @param {new () => Type} type
 */
export function byIdAs(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${type.name} with the id ${id}`);
  return element;
}

/** @param {string} id */
export const byId = (id) => byIdAs(id, HTMLElement);

// Control characters and changes of direction could disguise what an agent wrote.
const disguises = /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu;

/** @param {string | number} value */
const asText = (value) => String(value).replaceAll("\r", "").replace(disguises, "\ufffd");

/**
 * @template {Element} Type
 * @param {Type} node
 * @param {Attributes} attributes
 * @param {Children} children
 */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, /** @type {EventListener} */ (value));
    else if (value !== undefined && value !== false) node.setAttribute(name, String(value));
  }
  for (const child of children.flat()) {
    if (child || child === 0) node.append(child instanceof Node ? child : asText(child));
  }
  return node;
}

/**
 * Makes an HTML element.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Children} children
 */
export const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/**
 * Makes an SVG element.
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} [attributes]
 * @param {Children} children
 * @returns {SVGElement}
 */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * @param {Element} node
 * @param {string} value
 */
export function setText(node, value) {
  const text = asText(value);
  if (node.textContent !== text) node.textContent = text;
}

/**
 * @param {Element} node
 * @param {string} name
 * @param {string} value
 */
export function setAttribute(node, name, value) {
  if (node.getAttribute(name) !== value) node.setAttribute(name, value);
}

/**
 * For each container that `list` has filled, its elements by the JSON of their items.
 * @type {WeakMap<Element, Map<string, Element>>}
 */
const listed = new WeakMap();

/**
 * Makes the container's children match the items. An item that has not changed keeps its element, and with that its
 * focus and what was typed in it.
 * @template Item
 * @param {Element} container
 * @param {Item[]} items
 * @param {(item: Item) => Element} draw
 */
export function list(container, items, draw) {
  const before = listed.get(container);
  /** @type {Map<string, Element>} */
  const after = new Map();
  for (const item of items) {
    let key = JSON.stringify(item);
    while (after.has(key)) key += "+";
    after.set(key, before?.get(key) ?? draw(item));
  }
  for (const [key, node] of before ?? []) {
    if (!after.has(key)) node.remove();
  }
  let next = container.firstChild;
  for (const node of after.values()) {
    if (node === next) next = node.nextSibling;
    else container.insertBefore(node, next);
  }
  listed.set(container, after);
}

/**
 * @typedef {object} Block One of a list's items, where they are of several kinds.
 * @property {string} kind
 * @property {unknown} data
 * @property {() => Element} draw
 */

/**
 * Gives a block that a named function draws from data.
 * @template Data
 * @param {(data: Data) => Element} draw
 * @param {NoInfer<Data>} data
 * @returns {Block}
 */
export const block = (draw, data) => ({ kind: draw.name, data, draw: () => draw(data) });

/**
 * Does what `list` does, for blocks.
 * @param {Element} container
 * @param {Block[]} blocks
 */
export const listBlocks = (container, blocks) => list(container, blocks, (item) => item.draw());
