// Turns a board's graph into frames (its groups), nodes (tasks and joins) and edges, each with a place.
import { arrange, dropImplied, inOrder } from "./layout.js";

export const sizes = {
  titles: { w: 186, h: 46, x: 22, y: 10, pad: 10, label: 20, between: { x: 34, y: 16 } },
  compact: { w: 18, h: 18, x: 8, y: 4, pad: 6, label: 15, between: { x: 28, y: 10 } },
};
const joinSize = 8;
const labelLetterWidth = 6.2;
export const longestLabel = 18;

export function sceneOf(board, size, width) {
  const grouped = framed(board, size, (task) => task.group ?? "");
  // Groups that wait for each other in turns cannot be drawn apart.
  const { frames, nodes, edges } = inOrder(grouped.frames).length === grouped.frames.length ? grouped : framed(board, size, () => "");
  for (const frame of frames) fitFrame(frame, size, frames.length > 1 ? Math.min(width, 5 * (size.w + size.x) + 60) : width);
  dropImplied(frames);
  const whole = arrange(frames, { ...size.between, width });
  for (const frame of frames) {
    for (const node of frame.nodes) [node.x, node.y] = [node.x + frame.x, node.y + frame.y];
  }
  const implied = ({ from, to }) => (from.frame && from.frame === to.frame ? !to.deps.includes(from) : !from.frame && !to.frame && !to.deps.includes(from));
  return { ...whole, frames, nodes, edges: edges.filter((edge) => !implied(edge)) };
}

function framed(board, size, groupOf) {
  const { deps } = board.graph;
  const byName = new Map();
  const nodes = deps.map((_, index) => ({ index, isTask: index < board.tasks.length, deps: [], w: joinSize, h: joinSize }));
  board.tasks.forEach((task, index) => {
    const name = groupOf(task);
    if (!byName.has(name)) byName.set(name, { name, nodes: [], deps: [] });
    Object.assign(nodes[index], { w: size.w, h: size.h, frame: byName.get(name) }).frame.nodes.push(nodes[index]);
  });
  const frames = [...byName.values()];
  const shapes = placeJoins(nodes, deps, frames[0]);
  return { frames, nodes, edges: connect(nodes, deps, shapes) };
}

// placeJoins gives the shape that stands for each node. A join of a whole group is
// that group's frame, one that nothing waits for has none, and any other is a dot.
function placeJoins(nodes, deps, anyFrame) {
  const awaited = new Set(deps.flat());
  const shapes = nodes.map((node) => {
    if (node.isTask) return node;
    if (!awaited.has(node.index) || deps[node.index].length === 0) return undefined;
    const members = deps[node.index].map((dep) => nodes[dep]).filter((dep) => dep.isTask);
    const frame = members.at(-1)?.frame ?? anyFrame;
    if (members.length === frame.nodes.length && members.every((member) => member.frame === frame)) return frame;
    return Object.assign(node, { frame });
  });
  for (const node of nodes) if (!node.isTask) node.frame?.nodes.push(node);
  return shapes;
}

// connect gives the edges, each with the pairs of nodes that it stands for, and fills in the deps of nodes and frames.
function connect(nodes, deps, shapes) {
  const edges = new Map();
  const frameOf = (shape) => shape.frame ?? shape;
  const waitsAsWhole = wholeWaits(nodes, deps);
  shapes.forEach((shape, index) => {
    for (const dep of shape ? deps[index] : []) {
      const from = shapes[dep];
      if (!from) continue;
      const inside = frameOf(from) === frameOf(shape);
      if (inside && !(from.frame && shape.frame)) continue;
      const to = !inside && waitsAsWhole(frameOf(shape), dep) ? frameOf(shape) : shape;
      if (!edges.has(to)) edges.set(to, new Map());
      if (!edges.get(to).has(from)) {
        edges.get(to).set(from, { from, to, pairs: [] });
        if (inside) to.deps.push(from);
        else if (!frameOf(to).deps.includes(frameOf(from))) frameOf(to).deps.push(frameOf(from));
      }
      edges.get(to).get(from).pairs.push([dep, index]);
    }
  });
  return [...edges.values()].flatMap((into) => [...into.values()]);
}

// wholeWaits gives a test of whether all of a frame's first tasks wait for a node.
function wholeWaits(nodes, deps) {
  const firsts = new Map();
  return (frame, dep) => {
    if (!firsts.has(frame)) firsts.set(frame, frame.nodes.filter((node) => !deps[node.index].some((other) => nodes[other].frame === frame)));
    return firsts.get(frame).every((node) => deps[node.index].includes(dep));
  };
}

function fitFrame(frame, size, width) {
  const [pad, label] = frame.name ? [size.pad, size.label] : [0, 0];
  dropImplied(frame.nodes);
  const inner = arrange(frame.nodes, { x: size.x, y: size.y, width: width - 2 * pad, stacked: true });
  for (const node of frame.nodes) [node.x, node.y] = [node.x + pad, node.y + pad + label];
  frame.w = Math.max(inner.w, labelLetterWidth * Math.min(frame.name.length, longestLabel)) + 2 * pad;
  frame.h = inner.h + 2 * pad + label;
}
