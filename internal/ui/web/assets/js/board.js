// Draws a whole board, for the live page and for the report alike.
/** @import { Steering } from "./needs.js" */
/** @import { Board, Card, Task } from "./types.js" */
import { drawCosts } from "./costs.js";
import { byId, byIdAs } from "./dom.js";
import { drawGraph, revealMatch } from "./graph.js";
import { drawNeeds } from "./needs.js";
import { drawSummary } from "./summary.js";
import { drawRemarks, drawTable } from "./table.js";
import { drawTimeline } from "./timeline.js";

/**
 * @typedef {Task & Card} FullTask
 * @typedef {Omit<Board, "tasks"> & { tasks: FullTask[] }} FullBoard A board with each card folded into its task.
 */

// The graph shows titles unasked for a plan of at most this many tasks, in a window that is wider than this.
const mostTitled = 32;
const narrowWindow = 700;

/**
 * Gives a function that draws a board.
 * @param {Steering} [steering]
 * @returns {(board: FullBoard) => void}
 */
export function boardView(steering) {
  const find = byIdAs("find", HTMLInputElement);
  /** @type {FullBoard} */
  let board;
  /** @type {boolean | undefined} */
  let titlesChosen;
  let allRows = false;
  const showsTitles = () => titlesChosen ?? (board.tasks.length <= mostTitled && innerWidth > narrowWindow);

  function draw() {
    if (!board) return;
    const wanted = find.value.trim().toLowerCase();
    /** @param {Task} task */
    const matches = (task) => `${task.id} ${task.title} ${task.state}`.toLowerCase().includes(wanted);
    byId("board").hidden = false;
    // These two measure the page, so they go before anything changes it.
    drawGraph(board, showsTitles(), matches);
    drawTimeline(board);
    byId("titles").ariaPressed = String(showsTitles());
    drawSummary(board);
    drawNeeds(board, steering);
    drawCosts(board);
    drawRemarks(board.remarks);
    drawTable(board.tasks.filter(matches), allRows);
  }

  addEventListener("resize", draw);
  find.addEventListener("input", () => {
    draw();
    revealMatch();
  });
  find.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    byId("tasks").querySelector("a")?.click();
  });
  byId("titles").addEventListener("click", () => {
    titlesChosen = !showsTitles();
    draw();
  });
  byId("all-tasks").addEventListener("click", () => {
    allRows = true;
    draw();
  });
  addEventListener("keydown", (event) => {
    const typing = event.target instanceof Element && event.target.matches("input, textarea");
    if (event.key !== "/" || typing) return;
    event.preventDefault();
    find.focus();
  });

  return (next) => {
    board = next;
    draw();
  };
}

/**
 * @param {Board} board
 * @returns {FullBoard}
 */
export function withCards(board) {
  return { ...board, tasks: board.tasks.map((task, i) => ({ ...task, ...board.cards[i] })) };
}
