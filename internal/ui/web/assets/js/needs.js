// What needs a person.
import { byId, el, list } from "./dom.js";
import { advice, pill, taskLink } from "./format.js";

const mostNeeds = 12;

export const needsOf = (board) => board.tasks.filter((task) => task.choices);

// drawNeeds gives each need the form that steering makes, or else the command that goes on.
export function drawNeeds(board, steering) {
  const needs = needsOf(board).map(({ id, title, state, why, choices }) => ({ run: board.run, id, title, state, why, choices }));
  // A proposal holds nothing up.
  needs.sort((a, b) => (a.why.code === "proposal") - (b.why.code === "proposal"));
  const shown = needs.slice(0, mostNeeds);
  if (board.held) shown.unshift({ title: "The run waits", state: "waiting", why: board.held });
  if (needs.length > mostNeeds) shown.push({ more: needs.length - mostNeeds });
  list(byId("needs"), shown, (need) =>
    need.more ? el("p", { class: "quiet" }, `${need.more} more need you; the list of tasks has them.`) : needCard(need, steering));
}

function needCard(need, steering) {
  const steerable = steering && need.id;
  return el("article", { class: `panel need ${need.state}` },
    el("div", { class: "heading" },
      pill(need.state, need.state === "failed" ? "failed" : "needs you"), need.id && taskLink(need.id), el("h2", {}, need.title)),
    el("p", { class: "message" }, need.why.message),
    (!steerable || need.why.code === "task_budget") && el("p", { class: "quiet" }, advice(need.why.fix)),
    steerable && steering(need));
}
