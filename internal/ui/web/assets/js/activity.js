// What is going on in a run right now, and what has just happened.
import { byId, el, list } from "./dom.js";
import { clock, count, pill, rungOf, taskLink } from "./format.js";

export function drawActivity(board, { actions, story }) {
  const running = board.tasks.filter((task) => task.state === "running" && !task.queued);
  const queued = board.tasks.filter((task) => task.queued).length;
  byId("active-panel").hidden = byId("story-panel").hidden = !board.live;
  const rows = running.map((task) => ({ id: task.id, stage: task.stage, rung: rungOf(task), doing: Object.hasOwn(actions, task.id) ? actions[task.id] : task.title }));
  if (queued) rows.push({ doing: `${count(queued, "started task")} queued for the next step` });
  list(byId("active"), rows.length ? rows : [{ doing: "No task is running." }], ({ id, stage, rung, doing }) =>
    id
      ? el("li", {}, taskLink(id), pill(stage), el("span", { class: "grow" }, doing), el("small", { class: "wide" }, rung))
      : el("li", { class: "quiet" }, doing));
  list(byId("story"), story.toReversed(), ({ time, type, task, text }) =>
    el("li", { class: `line ${type}` }, el("time", {}, clock(time)), task && taskLink(task),
      // The summary above has the totals.
      el("span", { class: "grow" }, type === "landed" ? text.replace(/ \| Total: [^|]*\|[^|]*$/, "") : text)));
}
