// What is going on in a run right now, and what has just happened.
import { byId, el, list } from "./dom.js";
import { clock, pill, rungOf, taskLink } from "./format.js";

export function drawActivity(board, { actions, story }) {
  const running = board.tasks.filter((task) => task.state === "running");
  byId("active-panel").hidden = byId("story-panel").hidden = !board.live;
  const rows = running.map((task) => ({ id: task.id, stage: task.stage, rung: rungOf(task), doing: Object.hasOwn(actions, task.id) ? actions[task.id] : task.title }));
  list(byId("active"), rows.length ? rows : [{}], ({ id, stage, rung, doing }) =>
    id
      ? el("li", {}, taskLink(id), pill(stage), el("span", { class: "grow" }, doing), el("small", { class: "wide" }, rung))
      : el("li", { class: "quiet" }, "No task is running."));
  list(byId("story"), story.toReversed(), ({ time, type, task, text }) =>
    el("li", { class: `line ${type}` }, el("time", {}, clock(time)), task && taskLink(task), el("span", { class: "grow" }, text)));
}
