// The list of tasks, and the remarks on them.
import { byId, el, list, setText } from "./dom.js";
import { advice, cost, duration, millis, pill, rungOf, taskLink } from "./format.js";

const firstRows = 50;

// drawTable lists the tasks, or only the first of them with those that need a person.
export function drawTable(tasks, all) {
  const shown = tasks.filter((task, i) => all || i < firstRows || task.choices);
  const rows = shown.map(({ id, title, state, attempts, commit, ...task }) =>
    ({ id, title, state, attempts, commit, rung: rungOf(task), cost: cost(task), took: task.took_ns && duration(millis(task.took_ns)) }));
  list(byId("tasks"), rows, taskRow);
  byId("all-tasks").hidden = shown.length === tasks.length;
  setText(byId("all-tasks"), `Show all ${tasks.length}`);
}

const taskRow = (row) =>
  el("tr", {},
    el("td", {}, taskLink(row.id), " ", row.title),
    el("td", {}, pill(row.state)),
    el("td", { class: "wide" }, row.rung),
    el("td", { class: "wide number" }, row.attempts || ""),
    el("td", { class: "wide number" }, row.took),
    el("td", { class: "number" }, row.cost),
    el("td", { class: "wide id" }, row.commit.slice(0, 7)));

export function drawRemarks(remarks = []) {
  byId("remarks-panel").hidden = remarks.length === 0;
  list(byId("remarks"), remarks, ({ task, text }) => el("li", {}, taskLink(task), el("span", {}, advice(text))));
}
