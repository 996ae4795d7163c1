// The dependency graph. It is laid out when its shape changes, and only recoloured otherwise.
import { byId, setAttribute, setText, svg } from "./dom.js";
import { cost, shorten, taskAddress } from "./format.js";
import { longestLabel, sceneOf, sizes } from "./scene.js";

const margin = 4;
// smallestScale is how far the graph shrinks to fit before it scrolls.
const smallestScale = 0.72;
const glyphs = { complete: "✓", waiting: "?", failed: "!", skipped: "–" };
const arrowKeys = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

let scene, sceneKey;

// drawGraph dims the tasks that do not match.
export function drawGraph(board, titles, matches) {
  const holder = byId("graph");
  const key = JSON.stringify([board.run, titles, holder.offsetWidth, board.graph.deps, board.tasks.map((task) => [task.id, task.title, task.group])]);
  const fresh = key !== sceneKey;
  if (fresh) {
    const width = holder.offsetWidth - 2 * margin - 16;
    [scene, sceneKey] = [sceneOf(board, titles ? sizes.titles : sizes.compact, width), key];
    holder.replaceChildren(picture(board, titles, width));
  }
  recolour(board, titles, matches);
  if (fresh) reveal(holder, holder.querySelector(".waiting, .failed") ?? holder.querySelector(".running:not(.queued)"));
}

function picture(board, titles, width) {
  const [w, h] = [scene.w + 2 * margin, scene.h + 2 * margin];
  const scale = Math.min(titles ? 1.1 : 1.25, Math.max(smallestScale, width / w));
  for (const edge of scene.edges) edge.element = svg("path", { d: route(edge.from, edge.to) });
  for (const node of scene.nodes) if (node.frame) node.element = node.isTask ? taskNode(node, board.tasks[node.index], titles) : joinNode(node);
  scene.nodes[0]?.element?.setAttribute("tabindex", 0);
  // Edges between frames pass behind other frames.
  const between = (edge) => !edge.from.frame && !edge.to.frame;
  return svg("svg", { class: titles ? "titles" : "compact", viewBox: `${-margin} ${-margin} ${w} ${h}`, width: w * scale, height: h * scale, keydown: moveFocus },
    scene.edges.filter(between).map((edge) => edge.element),
    scene.frames.filter((frame) => frame.name).map((frame) => frameBox(frame, titles ? sizes.titles : sizes.compact)),
    scene.edges.filter((edge) => !between(edge)).map((edge) => edge.element),
    scene.nodes.map((node) => node.element));
}

function route(from, to) {
  const [x1, y1, x2, y2] = [from.x + from.w, from.y + from.h / 2, to.x, to.y + to.h / 2];
  if (x2 < x1) return `M${x1} ${y1}h4V${to.y - 4}H${x2 - 4}V${y2}h4`; // on to the next line
  const middle = (x1 + x2) / 2;
  return `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2} ${y2}`;
}

const frameBox = ({ x, y, w, h, name }, { pad }) =>
  svg("g", { class: "frame" },
    svg("rect", { x, y, width: w, height: h, rx: pad }),
    svg("text", { x: x + pad, y: y + pad + 9 }, shorten(name, longestLabel)),
    svg("title", {}, name));

const joinNode = ({ x, y, w }) => svg("circle", { cx: x + w / 2, cy: y + w / 2, r: w / 2 });

function taskNode(node, task, titles) {
  node.tip = svg("title");
  node.label = svg("text", titles ? { class: "sub", x: 10, y: 36 } : { x: node.w / 2, y: node.h / 2 + 3.5 });
  return svg("a", { href: taskAddress(task.id), tabindex: -1, transform: `translate(${node.x} ${node.y})`, "data-task": task.id },
    node.tip,
    svg("rect", { width: node.w, height: node.h, rx: titles ? 7 : 5 }),
    titles && svg("text", { x: 10, y: 19 }, fitted(task.title, node.w - 20)),
    node.label);
}

const ruler = Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), { font: "600 12px system-ui, sans-serif" });

// fitted shortens a title to a width.
function fitted(title, width) {
  let limit = Math.min(title.length, 48);
  while (ruler.measureText(shorten(title, limit)).width > width) limit--;
  return shorten(title, limit);
}

function recolour(board, titles, matches) {
  const { critical } = board.graph;
  const after = new Map(critical.map((index, i) => [index, critical[i + 1]]));
  for (const { element, pairs } of scene.edges) {
    const passed = pairs.every(([, to]) => board.tasks[to]?.state !== "pending");
    setAttribute(element, "class", pairs.some(([from, to]) => after.get(from) === to) ? "edge critical" : passed && !titles ? "edge passed" : "edge");
  }
  for (const node of scene.nodes.filter((other) => other.element)) {
    const task = board.tasks[node.index];
    const marks = [task ? `node ${task.state}` : "join", after.has(node.index) && "critical", task?.queued && "queued", task && !matches(task) && "dim"];
    setAttribute(node.element, "class", marks.filter(Boolean).join(" "));
    if (!task) continue;
    const standing = task.state === "running" ? `${task.queued ? "to " : ""}${task.stage}` : task.state;
    setText(node.tip, `${task.id} ${task.title}: ${standing}`);
    const note = task.state === "complete" ? `✓ ${cost(task) || "landed"}` : standing;
    setText(node.label, titles ? `${shorten(task.id, 25 - note.length)} · ${note}` : glyphs[task.state] ?? task.id.match(/\d{1,2}$/)?.[0] ?? "");
  }
}

export const revealMatch = () => reveal(byId("graph"), byId("graph").querySelector(".node:not(.dim)"));

// reveal scrolls the graph, but not the page, to a node.
function reveal(holder, element) {
  if (!element) return;
  const [node, view] = [element.getBoundingClientRect(), holder.getBoundingClientRect()];
  if (node.right > view.right || node.left < view.left) holder.scrollLeft += node.left - view.left - view.width / 2;
  if (node.bottom > view.bottom || node.top < view.top) holder.scrollTop += node.top - view.top - view.height / 2;
}

// moveFocus takes an arrow key to the nearest task that way.
function moveFocus(event) {
  const direction = arrowKeys[event.key];
  const from = scene.nodes.find((node) => node.element === event.target);
  if (!direction || !from) return;
  event.preventDefault();
  const distance = (node) => {
    const [dx, dy] = [node.x - from.x, node.y - from.y];
    const ahead = dx * direction[0] + dy * direction[1];
    return node.isTask && ahead > 0 ? ahead + 3 * Math.abs(dx * direction[1] + dy * direction[0]) : Infinity;
  };
  const to = scene.nodes.reduce((best, node) => (distance(node) < distance(best) ? node : best), from);
  from.element.setAttribute("tabindex", -1);
  to.element.setAttribute("tabindex", 0);
  to.element.focus();
}
