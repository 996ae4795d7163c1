// What can be shown of one task. Each function that is named for a pane gives that pane's blocks.
/** @import { CheckRun, Detail, Diff, Finding, Line, Reason, Setback, Transcript } from "./types.js" */
import { block, el } from "./dom.js";
import { clock, cost, count, duration, millis, pill, quietNote, rungOf } from "./format.js";

/** @param {Detail} task */
export function overviewPane(task) {
  const { state, why, remarks, setbacks } = task;
  const blocks = [block(factsRow, { state, facts: factsOf(task) })];
  if (why) blocks.push(block(whyCard, { state, why }));
  if (task.holding) blocks.push(block(quietNote, `Now ${task.holding}.`));
  if (task.work_ref) blocks.push(block(quietNote, `Its work is on \`${task.work_ref}\`.`));
  if (remarks) blocks.push(block(heading, "Remarks"), ...remarks.map((remark) => block(quietNote, remark)));
  if (setbacks) blocks.push(block(heading, "Setbacks"), ...setbacks.map((setback) => block(setbackEntry, setback)));
  return blocks;
}

/** @param {Detail} task */
export const checksPane = (task) => blocksOr("No check has run.", checkEntry, task.checks);

/** @param {Detail} task */
export const findingsPane = (task) =>
  blocksOr("The latest review, if any, found nothing.", findingEntry, task.findings);

/** @param {Transcript} transcript */
export function transcriptPane({ lines, earlier }) {
  const blocks = blocksOr("Nothing has happened yet.", transcriptLine, lines);
  if (earlier > 0) blocks.unshift(block(quietNote, `\`pawl log\` has ${count(earlier, "earlier line")}.`));
  return blocks;
}

/** @param {Diff} diff */
export function diffPane({ patch, cut }) {
  const blocks = [patch ? block(patchText, patch) : block(quietNote, "Nothing has changed.")];
  if (cut) blocks.push(block(quietNote, "`pawl diff` has the rest."));
  return blocks;
}

/**
 * Gives a block for each item, or a note if there is none.
 * @template Item
 * @param {string} note
 * @param {(item: Item) => Element} draw
 * @param {Item[]} [items]
 */
function blocksOr(note, draw, items = []) {
  return items.length > 0 ? items.map((item) => block(draw, item)) : [block(quietNote, note)];
}

/** @param {Detail} task */
function factsOf(task) {
  const facts = [
    task.stage ?? "",
    rungOf(task),
    task.attempts ? count(task.attempts, "attempt") : "",
    task.took_ns ? duration(millis(task.took_ns)) : "",
    cost(task),
    task.worker ?? "",
    task.commit.slice(0, 7),
  ];
  return facts.filter(Boolean);
}

/** @param {string} text */
export const heading = (text) => el("h3", {}, text);

/** @param {{ state: string, facts: string[] }} row */
function factsRow({ state, facts }) {
  const spans = facts.map((fact) => el("span", { class: "quiet" }, fact));
  return el("div", { class: "heading" }, pill(state), spans);
}

/** @param {{ state: string, why: Reason }} card */
function whyCard({ state, why }) {
  return el("div", { class: `need ${state}` }, el("p", { class: "message" }, why.message), quietNote(why.fix));
}

/** @param {Setback} setback */
function setbackEntry({ time, attempt, rung, code, message }) {
  const about = [clock(time), attempt && `attempt ${attempt}`, rungOf(rung), code].filter(Boolean).join(" · ");
  return el("div", { class: "entry" }, el("small", {}, about), el("p", { class: "message" }, message));
}

/** @param {CheckRun} check */
function checkEntry({ command, outcome, output, flaky }) {
  const result = pill(outcome === "passed" ? "complete" : "failed", flaky ? "flaky" : outcome.replaceAll("_", " "));
  const title = el("div", { class: "heading" }, result, el("code", {}, command));
  return el("div", { class: "entry" }, title, output && el("pre", {}, output));
}

/** @param {Finding} finding */
function findingEntry({ path, line, comment }) {
  const place = path && el("code", {}, line ? `${path}:${line}` : path);
  return el("div", { class: "entry" }, place, el("p", { class: "message" }, comment));
}

/** @param {Line} line */
function transcriptLine({ time, type, text }) {
  return el("div", { class: `line ${type}` }, el("time", {}, clock(time)), el("span", {}, text));
}

/** @param {string} patch */
function patchText(patch) {
  const lines = patch.split("\n").map((line) => el("span", { class: patchClass(line) }, `${line}\n`));
  return el("pre", { class: "patch" }, lines);
}

/** @param {string} line */
function patchClass(line) {
  if (/^(diff |index |--- |\+\+\+ |new file|deleted file)/.test(line)) return "file";
  return { "+": "added", "-": "removed", "@": "hunk" }[line[0]];
}
