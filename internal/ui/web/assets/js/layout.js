// Lays out boxes that wait for one another, left to right. A box is {w, h, deps}, and gains x and y.

// tallestColumn is how many boxes stand in one column before it is folded.
const tallestColumn = 16;
const mostStacked = 6;
const shortestWrapped = 7;

// inOrder lists the boxes so that each follows its deps, and gives each its
// dependents as `nexts`. Boxes in or behind a cycle are left out.
export function inOrder(boxes) {
  const unmet = new Map(boxes.map((box) => [box, box.deps.length]));
  for (const box of boxes) box.nexts = [];
  for (const box of boxes) for (const dep of box.deps) dep.nexts.push(box);
  const order = boxes.filter((box) => box.deps.length === 0);
  for (const box of order) {
    for (const next of box.nexts) {
      unmet.set(next, unmet.get(next) - 1);
      if (unmet.get(next) === 0) order.push(next);
    }
  }
  return order;
}

// dropImplied removes each dependency that a longer way already implies.
export function dropImplied(boxes) {
  const bit = new Map(boxes.map((box, i) => [box, 1n << BigInt(i)]));
  const before = new Map();
  for (const box of inOrder(boxes)) {
    const implied = box.deps.reduce((bits, dep) => bits | before.get(dep), 0n);
    box.deps = box.deps.filter((dep) => !(implied & bit.get(dep)));
    before.set(box, box.deps.reduce((bits, dep) => bits | bit.get(dep), implied));
  }
}

// arrange places the boxes and gives their size. Unconnected parts are set in
// rows of at most space.width, with space.x and space.y between boxes. With
// space.stacked a few parts go one below another, where they do not read as a chain.
export function arrange(boxes, space) {
  const parts = connectedParts(inOrder(boxes)).map((part) => ({ boxes: part, ...layer(part, space) }));
  parts.sort((a, b) => b.h - a.h);
  const width = space.stacked && parts.length <= mostStacked ? 0 : space.width;
  return shelve(parts, parts.reduce((widest, part) => Math.max(widest, part.w), width), space.x, space.y);
}

function connectedParts(order) {
  const partOf = new Map();
  const parts = [];
  for (const first of order) {
    if (!partOf.has(first)) {
      parts.push([]);
      const reached = new Set([first]);
      for (const box of reached) {
        partOf.set(box, parts.at(-1));
        for (const other of [...box.deps, ...box.nexts]) reached.add(other);
      }
    }
    partOf.get(first).push(first);
  }
  return parts;
}

// shelve sets blocks of boxes, each {boxes, w, h}, in rows.
function shelve(blocks, width, gapX, gapY) {
  const size = { w: 0, h: 0 };
  let [x, y] = [0, 0];
  for (const block of blocks) {
    if (x > 0 && x + block.w > width) [x, y] = [0, size.h + gapY];
    for (const box of block.boxes) [box.x, box.y] = [box.x + x, box.y + y];
    [size.w, size.h] = [Math.max(size.w, x + block.w), Math.max(size.h, y + block.h)];
    x += block.w + gapX;
  }
  return size;
}

function layer(part, space) {
  const columns = columnsOf(part);
  for (const column of columns) stack(column, (box) => box.deps, space.y);
  // A second pass each way draws boxes towards what waits for them, which undoes most crossings.
  for (const column of columns.toReversed()) stack(column, (box) => [...box.deps, ...box.nexts], space.y);
  for (const column of columns) stack(column, (box) => (box.deps.length ? box.deps : box.nexts), space.y);
  const top = part.reduce((least, box) => Math.min(least, box.y), Infinity);
  for (const box of part) [box.x, box.y] = [0, box.y - top];
  const blocks = columns.map((boxes) => ({
    boxes, w: Math.max(...boxes.map((box) => box.w)), h: Math.max(...boxes.map((box) => box.y + box.h)),
  }));
  // Something close to a chain reads well in lines, like text. A wide graph does not.
  const chain = columns.length >= shortestWrapped && part.length < 1.5 * columns.length;
  return shelve(blocks, chain ? space.width : Infinity, space.x, 2 * space.y);
}

function columnsOf(part) {
  const ranks = [];
  for (const box of part) box.rank = box.deps.reduce((rank, dep) => Math.max(rank, dep.rank + 1), 0);
  for (const box of part) {
    if (box.deps.length === 0 && box.nexts.length > 0) box.rank = box.nexts.reduce((rank, next) => Math.min(rank, next.rank - 1), Infinity);
    (ranks[box.rank] ??= []).push(box);
  }
  return ranks.flatMap((rank) => {
    const folds = Math.ceil(rank.length / Math.max(tallestColumn, Math.sqrt(rank.length)));
    const end = (fold) => Math.round((fold * rank.length) / folds);
    return Array.from({ length: folds }, (_, i) => rank.slice(end(i), end(i + 1)));
  });
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

// stack sets each box of a column as near to the middle of its neighbours as the others allow.
function stack(column, neighbours, gap) {
  const wanted = new Map(column.map((box) => {
    const placed = neighbours(box).filter((other) => other.y !== undefined);
    return [box, placed.length ? mean(placed.map((other) => other.y + other.h / 2)) : 0];
  }));
  column.sort((a, b) => wanted.get(a) - wanted.get(b));
  let y = 0;
  for (const box of column) [box.y, y] = [y, y + box.h + gap];
  const shift = mean(column.map((box) => wanted.get(box) - box.y - box.h / 2));
  for (const box of column) box.y += shift;
}
