// What can be shown of one task. Each function gives a pane's blocks, as {kind, data}.
import { el } from "./dom.js";
import { advice, clock, cost, count, duration, millis, pill, rungOf } from "./format.js";

const drawers = {
  quiet: (text) => el("p", { class: "quiet" }, advice(text)),
  heading: (text) => el("h3", {}, text),
  facts: ({ state, facts }) => el("div", { class: "heading" }, pill(state), facts.map((fact) => el("span", { class: "quiet" }, fact))),
  why: ({ state, why }) => el("div", { class: `need ${state}` }, el("p", { class: "message" }, why.message), el("p", { class: "quiet" }, advice(why.fix))),
  setback: ({ time, attempt, rung, code, message }) =>
    el("div", { class: "entry" },
      el("small", {}, [clock(time), attempt && `attempt ${attempt}`, rungOf(rung), code].filter(Boolean).join(" · ")), el("p", { class: "message" }, message)),
  check: ({ command, outcome, output, flaky }) =>
    el("div", { class: "entry" },
      el("div", { class: "heading" }, pill(outcome === "passed" ? "complete" : "failed", flaky ? "flaky" : outcome.replaceAll("_", " ")), el("code", {}, command)),
      output && el("pre", {}, output)),
  finding: ({ path, line, comment }) =>
    el("div", { class: "entry" }, path && el("code", {}, line ? `${path}:${line}` : path), el("p", { class: "message" }, comment)),
  line: ({ time, type, text }) => el("div", { class: `line ${type}` }, el("time", {}, clock(time)), el("span", {}, text)),
  patch: (patch) => el("pre", { class: "patch" }, patch.split("\n").map((line) => el("span", { class: patchClass(line) }, `${line}\n`))),
};

function patchClass(line) {
  if (/^(diff |index |--- |\+\+\+ |new file|deleted file)/.test(line)) return "file";
  return { "+": "added", "-": "removed", "@": "hunk" }[line[0]];
}

export const block = (kind, data) => ({ kind, data });

export const drawBlock = ({ kind, data }) => drawers[kind](data);

const blocks = (kind, items = [], otherwise) => (items.length || !otherwise ? items.map((item) => block(kind, item)) : [block("quiet", otherwise)]);

export function overviewPane(task) {
  const facts = [task.stage, rungOf(task), task.attempts && count(task.attempts, "attempt"), task.took_ns && duration(millis(task.took_ns)),
    cost(task), task.worker, task.commit.slice(0, 7)];
  return [
    block("facts", { state: task.state, facts: facts.filter(Boolean) }),
    task.why && block("why", { state: task.state, why: task.why }),
    task.holding && block("quiet", `Now ${task.holding}.`),
    task.work_ref && block("quiet", `Its work is on \`${task.work_ref}\`.`),
    task.remarks && block("heading", "Remarks"), ...blocks("quiet", task.remarks),
    task.setbacks && block("heading", "Setbacks"), ...blocks("setback", task.setbacks),
  ].filter(Boolean);
}

export const checksPane = (task) => blocks("check", task.checks, "No check has run.");

export const findingsPane = (task) => blocks("finding", task.findings, "The latest review, if any, found nothing.");

export const transcriptPane = ({ lines, earlier }) =>
  [earlier > 0 && block("quiet", `\`pawl log\` has ${count(earlier, "earlier line")}.`), ...blocks("line", lines, "Nothing has happened yet.")].filter(Boolean);

export const diffPane = ({ patch, cut }) =>
  [patch ? block("patch", patch) : block("quiet", "Nothing has changed."), cut && block("quiet", "`pawl diff` has the rest.")].filter(Boolean);
