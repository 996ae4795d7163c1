// Draws a whole board, for the live page and for the report alike.
import { drawCosts } from "./costs.js";
import { byId } from "./dom.js";
import { drawGraph, revealMatch } from "./graph.js";
import { drawNeeds } from "./needs.js";
import { drawSummary } from "./summary.js";
import { drawRemarks, drawTable } from "./table.js";
import { drawTimeline } from "./timeline.js";

// mostTitled is the largest plan whose graph shows titles unasked.
const mostTitled = 32;

// boardView gives a function that draws a board. steering, if given, makes a task's form.
export function boardView(steering) {
  let board, titles, allRows;
  const titled = () => titles ?? (board.tasks.length <= mostTitled && innerWidth > 700);

  function draw() {
    if (!board) return;
    const wanted = byId("find").value.trim().toLowerCase();
    const matches = (task) => `${task.id} ${task.title} ${task.state}`.toLowerCase().includes(wanted);
    byId("board").hidden = false;
    // These two measure the page, so they go before anything changes it.
    drawGraph(board, titled(), matches);
    drawTimeline(board);
    byId("titles").ariaPressed = titled();
    drawSummary(board);
    drawNeeds(board, steering);
    drawCosts(board);
    drawRemarks(board.remarks);
    drawTable(board.tasks.filter(matches), allRows);
  }

  const on = (target, type, change) => target.addEventListener(type, () => {
    change?.();
    draw();
  });
  on(window, "resize");
  on(byId("find"), "input");
  byId("find").addEventListener("input", revealMatch);
  byId("find").addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    byId("tasks").querySelector("a")?.click();
  });
  on(byId("titles"), "click", () => (titles = !titled()));
  on(byId("all-tasks"), "click", () => (allRows = true));
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, textarea")) return;
    event.preventDefault();
    byId("find").focus();
  });

  return (next) => {
    board = next;
    draw();
  };
}

// withCards gives the board with each card folded into its task.
export const withCards = (board) => ({ ...board, tasks: board.tasks.map((task, i) => ({ ...task, ...board.cards[i] })) });
