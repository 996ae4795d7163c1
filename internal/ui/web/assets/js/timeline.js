// The timeline: a lane for each workspace, with one path for each kind of step, so thousands of steps draw quickly.
import { byId, el, setText, svg } from "./dom.js";
import { duration, millis, shorten, taskAddress } from "./format.js";

const barLetterWidth = 6.2;
const tickSeconds = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 43200, 86400];

export function drawTimeline(board) {
  const holder = byId("timeline");
  if (board.lanes.length === 0) {
    holder.replaceChildren(el("p", { class: "quiet" }, "No step has run yet."));
    return;
  }
  const names = board.lanes.map(laneName);
  const left = 12 + barLetterWidth * Math.max(...names.map((name) => name.length));
  const [width, pitch] = [holder.offsetWidth, board.lanes.length > 12 ? 17 : 24];
  const span = Math.max(1, millis(board.took_ns));
  const xOf = (ms) => left + (ms / span) * (width - left);
  const height = pitch * board.lanes.length;
  holder.replaceChildren(svg("svg", { width, height: height + 20, role: "img", "aria-label": "The steps that ran in each workspace" },
    ticks(span, width - left).map((ms) => svg("g", { class: "tick", transform: `translate(${xOf(ms)} 0)` },
      svg("path", { d: `M0 0V${height + 4}` }), svg("text", { y: height + 16 }, ms ? duration(ms).replace(/ 0.$/, "") : 0))),
    board.lanes.map((lane, i) => drawLane(board, lane, names[i], { y: i * pitch, h: pitch - 4, xOf }))));
}

function laneName({ worker, slot }) {
  if (slot === 0) return "now";
  return worker ? `${shorten(worker, 16)} · ${slot}` : `slot ${slot}`;
}

function ticks(span, width) {
  const least = (span * 80) / width;
  const step = 1000 * (tickSeconds.find((seconds) => 1000 * seconds >= least) ?? 86400 * Math.ceil(least / 86400000));
  return Array.from({ length: Math.ceil((span - least / 4) / step) }, (_, i) => i * step);
}

function drawLane(board, lane, name, { y, h, xOf }) {
  const outlines = new Map();
  const labels = [];
  for (const bar of lane.bars) {
    const [x, w] = [xOf(bar.start), Math.max(1, xOf(bar.end) - xOf(bar.start) - 1)];
    const kind = bar.setback ? "setback" : bar.kind;
    outlines.set(kind, `${outlines.get(kind) ?? ""}M${x.toFixed(1)} 0h${w.toFixed(1)}v${h}h${-w.toFixed(1)}z`);
    const label = board.tasks[bar.task]?.id ?? bar.kind;
    if (w > 6 + barLetterWidth * label.length) labels.push(svg("text", { class: "on-bar", x: x + 4, y: h / 2 + 3.5 }, label));
  }
  const tip = svg("title");
  const barAt = (event) => lane.bars.findLast((bar) => xOf(bar.start) <= event.offsetX + 1);
  const describe = (event) => {
    const bar = barAt(event);
    if (bar) setText(tip, `${board.tasks[bar.task]?.id ?? ""} ${bar.kind}, ${duration(bar.end - bar.start)}`);
  };
  const open = (event) => {
    const task = board.tasks[barAt(event)?.task];
    if (task) location.hash = taskAddress(task.id);
  };
  return svg("g", { class: "lane", transform: `translate(0 ${y})` },
    svg("text", { y: h / 2 + 3.5 }, name),
    svg("g", { class: "bars", pointermove: describe, click: open }, tip, [...outlines].map(([kind, d]) => svg("path", { class: kind, d })), labels));
}
