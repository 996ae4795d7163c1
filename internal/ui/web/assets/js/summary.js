// The header and the figures under it.
/** @import { FullBoard } from "./board.js" */
/** @import { Cooldown, Task } from "./types.js" */
import { byId, el, list, setText } from "./dom.js";
import { advice, clock, cost, duration, meter, millis, pill } from "./format.js";

const statesInOrder = ["complete", "skipped", "running", "waiting", "failed", "blocked", "pending"];

/** @param {FullBoard} board */
export function drawSummary(board) {
  setText(byId("plan"), board.plan);
  setText(byId("branch"), board.from ? `${board.from} → ${board.branch}` : board.branch);
  list(byId("state"), [board.state], (state) => pill(state));
  byId("summary").replaceChildren(
    progress(board.tasks.filter((task) => task.origin !== "proposal")),
    figure(board.live ? "Elapsed" : "Took", duration(millis(board.took_ns)), "elapsed"),
    board.live ? figure("Time left", timeLeft(board)) : figure("Started", started(board)),
    figure("Cost", cost(board) || "–"),
    ...notes(board).map((note) => el("p", { class: "note quiet" }, note)),
  );
}

/** @param {FullBoard} board */
const timeLeft = (board) => (board.left_ns ? `≈ ${duration(millis(board.left_ns))}` : "–");

/** @param {FullBoard} board */
const started = (board) => new Date(board.began).toLocaleDateString([], { dateStyle: "medium" });

/** @param {Task[]} tasks */
function progress(tasks) {
  /** @param {string} state */
  const countOf = (state) => tasks.filter((task) => task.state === state).length;
  const states = statesInOrder.filter((state) => countOf(state) > 0);
  const tally = el("strong", {}, countOf("complete"), el("small", {}, ` of ${tasks.length} complete`));
  const keys = states
    .filter((state) => state !== "complete")
    .map((state) => el("span", { class: `key ${state}` }, `${countOf(state)} ${state}`));
  const shares = states.map((state) => ({ kind: state, share: countOf(state) / tasks.length }));
  return el("div", { class: "progress" }, el("div", { class: "heading" }, tally, keys), meter(...shares));
}

/**
 * @param {string} label
 * @param {string} value
 * @param {string} [id]
 */
function figure(label, value, id) {
  return el("div", { class: "figure" }, el("small", {}, label), el("strong", { id }, value));
}

/** @param {FullBoard} board */
function notes(board) {
  const rests = (board.pauses ?? []).map(describePause);
  return board.next ? [...rests, advice(board.next)] : rests;
}

/** @param {Cooldown} pause */
function describePause({ agent, model, until, why }) {
  const who = model ? `${agent} (${model})` : agent;
  return `${who} rests until ${clock(until)}: ${why.message}`;
}
