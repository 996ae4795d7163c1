// What needs a person.
/** @import { FullBoard } from "./board.js" */
/** @import { Reason } from "./types.js" */
import { block, byId, el, listBlocks } from "./dom.js";
import { pill, quietNote, taskLink } from "./format.js";

/**
 * @typedef {{ run: string, id: string, choices: string[] }} Steerable A task, and what a person may choose for it.
 * @typedef {(task: Steerable) => Element} Steering Makes a task's form.
 * @typedef {{ title: string, state: string, why?: Reason, task?: Steerable }} Need Without a task, it is the run's.
 */

const mostNeeds = 12;

/**
 * @param {FullBoard} board
 * @returns {Need[]} The needs of its tasks.
 */
export function needsOf({ run, tasks }) {
  return tasks.flatMap(({ id, title, state, why, choices }) =>
    choices ? { title, state, why, task: { run, id, choices } } : [],
  );
}

/**
 * Gives each need the form that steering makes, or else the command that goes on.
 * @param {FullBoard} board
 * @param {Steering} [steering]
 */
export function drawNeeds(board, steering) {
  /** @param {Need} need */
  const card = (need) => needCard(need, steering);
  // A proposal holds nothing up, so it goes last.
  const needs = needsOf(board).sort((a, b) => Number(a.why?.code === "proposal") - Number(b.why?.code === "proposal"));
  const blocks = needs.slice(0, mostNeeds).map((need) => block(card, need));
  if (board.held) blocks.unshift(block(card, { title: "The run waits", state: "waiting", why: board.held }));
  if (needs.length > mostNeeds) {
    blocks.push(block(quietNote, `${needs.length - mostNeeds} more need you; the list of tasks has them.`));
  }
  listBlocks(byId("needs"), blocks);
}

/**
 * @param {Need} need
 * @param {Steering} [steering]
 */
function needCard({ title, state, why, task }, steering) {
  const form = task && steering?.(task);
  const label = pill(state, state === "failed" ? "failed" : "needs you");
  return el(
    "article",
    { class: `panel need ${state}` },
    el("div", { class: "heading" }, label, task && taskLink(task.id), el("h2", {}, title)),
    el("p", { class: "message" }, why?.message),
    (!form || why?.code === "task_budget") && quietNote(why?.fix),
    form,
  );
}
