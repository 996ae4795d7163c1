// The only ways in which data becomes part of the page: as text or as an attribute's value.

export const byId = (id) => document.getElementById(id);

// Control characters and changes of direction could disguise what an agent wrote.
const disguises = /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu;
const asText = (value) => String(value).replaceAll("\r", "").replace(disguises, "\ufffd");

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat()) {
    if (child || child === 0) node.append(child instanceof Node ? child : asText(child));
  }
  return node;
}

// el makes an element. An attribute whose value is a function is a listener, and empty children are left out.
export const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export function setText(node, value) {
  const text = asText(value);
  if (node.textContent !== text) node.textContent = text;
}

export function setAttribute(node, name, value) {
  if (node.getAttribute(name) !== value) node.setAttribute(name, value);
}

const listed = new WeakMap();

// list makes the container's children match the items. An item that has not
// changed keeps its element, and with that its focus and what was typed in it.
export function list(container, items, draw) {
  const before = listed.get(container) ?? new Map();
  const after = new Map();
  for (const item of items) {
    let key = JSON.stringify(item);
    while (after.has(key)) key += "+";
    after.set(key, before.get(key) ?? draw(item));
  }
  for (const [key, node] of before) if (!after.has(key)) node.remove();
  let next = container.firstChild;
  for (const node of after.values()) {
    if (node === next) next = next.nextSibling;
    else container.insertBefore(node, next);
  }
  listed.set(container, after);
}
