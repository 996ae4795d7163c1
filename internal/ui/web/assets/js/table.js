// The list of tasks, and the remarks on them.
/** @import { FullTask } from "./board.js" */
/** @import { TaskRemark } from "./types.js" */
import { byId, el, list, setText } from "./dom.js";
import { advice, cost, duration, millis, pill, rungOf, taskLink } from "./format.js";

const firstRows = 50;

/**
 * Lists all the tasks, or only the first of them with those that need a person.
 * @param {FullTask[]} tasks
 * @param {boolean} all
 */
export function drawTable(tasks, all) {
  const shown = tasks.filter((task, i) => all || i < firstRows || task.choices);
  list(byId("tasks"), shown.map(cellsOf), taskRow);
  byId("all-tasks").hidden = shown.length === tasks.length;
  setText(byId("all-tasks"), `Show all ${tasks.length}`);
}

/**
 * Gives only what a row shows, so that no other change redraws it.
 * @param {FullTask} task
 */
function cellsOf(task) {
  const { id, title, state, attempts, commit } = task;
  const took = task.took_ns ? duration(millis(task.took_ns)) : "";
  return { id, title, state, attempts, commit, rung: rungOf(task), cost: cost(task), took };
}

/** @param {ReturnType<typeof cellsOf>} row */
function taskRow(row) {
  return el(
    "tr",
    {},
    el("td", {}, taskLink(row.id), " ", row.title),
    el("td", {}, pill(row.state)),
    el("td", { class: "wide" }, row.rung),
    el("td", { class: "wide number" }, row.attempts || ""),
    el("td", { class: "wide number" }, row.took),
    el("td", { class: "number" }, row.cost),
    el("td", { class: "wide id" }, row.commit.slice(0, 7)),
  );
}

/** @param {TaskRemark[]} [remarks] */
export function drawRemarks(remarks = []) {
  byId("remarks-panel").hidden = remarks.length === 0;
  list(byId("remarks"), remarks, ({ task, text }) => el("li", {}, taskLink(task), el("span", {}, advice(text))));
}
