// What is going on in a run right now, and what has just happened.
/** @import { FullBoard } from "./board.js" */
/** @import { Activity, Line } from "./types.js" */
import { block, byId, el, list, listBlocks } from "./dom.js";
import { clock, count, pill, rungOf, taskLink } from "./format.js";

/**
 * @param {FullBoard} board
 * @param {Activity} activity
 */
export function drawActivity(board, { actions, story }) {
  byId("active-panel").hidden = !board.live;
  byId("story-panel").hidden = !board.live;

  const running = board.tasks.filter((task) => task.state === "running" && !task.queued);
  const rows = running.map((task) => {
    const doing = Object.hasOwn(actions, task.id) ? actions[task.id] : task.title;
    return block(runningRow, { id: task.id, stage: task.stage ?? "", rung: rungOf(task), doing });
  });
  const queued = board.tasks.filter((task) => task.queued).length;
  if (queued > 0) rows.push(block(noteRow, `${count(queued, "started task")} queued for the next step`));
  if (rows.length === 0) rows.push(block(noteRow, "No task is running."));
  listBlocks(byId("active"), rows);

  list(byId("story"), story.toReversed(), storyRow);
}

/** @param {{ id: string, stage: string, rung: string, doing: string }} row */
function runningRow({ id, stage, rung, doing }) {
  return el(
    "li",
    {},
    taskLink(id),
    pill(stage),
    el("span", { class: "grow" }, doing),
    el("small", { class: "wide" }, rung),
  );
}

/** @param {string} text */
const noteRow = (text) => el("li", { class: "quiet" }, text);

/** @param {Line} line */
function storyRow({ time, type, task, text }) {
  // The summary above has the totals.
  const withoutTotals = type === "landed" ? text.replace(/ \| Total: [^|]*\|[^|]*$/, "") : text;
  return el(
    "li",
    { class: `line ${type}` },
    el("time", {}, clock(time)),
    task && taskLink(task),
    el("span", { class: "grow" }, withoutTotals),
  );
}
