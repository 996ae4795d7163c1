// The live page: it draws each board that pawl sends.
/** @import { FullBoard } from "./board.js" */
/** @import { Activity, Board, PastRun, SteerableTask } from "./types.js" */
import { drawActivity } from "./activity.js";
import { listen, request } from "./api.js";
import { boardView, withCards } from "./board.js";
import { block, byId, el, list, setText } from "./dom.js";
import { drawerView } from "./drawer.js";
import { advice, duration, millis } from "./format.js";
import { needsOf } from "./needs.js";
import { checksPane, diffPane, findingsPane, heading, overviewPane, transcriptPane } from "./panes.js";
import { drawControls, taskForm } from "./steer.js";

// The clock is all that moves on an idle page, and each step of it costs a frame.
const clockMillis = 5000;

/** @type {{ board?: FullBoard, activity: Activity, runs: PastRun[], received: number, connected: boolean }} */
const shown = { activity: { actions: {}, story: [] }, runs: [], received: 0, connected: false };

const shownRun = () => shown.board?.run ?? "";

/**
 * @template {"task" | "transcript" | "diff"} Name
 * @param {Name} name
 * @param {string} task
 */
const requestAbout = (name, task) => request(name, { run: shownRun(), task });

/** @param {SteerableTask} task */
function steerableOverview(task) {
  const { id, choices } = task;
  if (!choices) return overviewPane(task);
  const form = block(taskForm, { run: shownRun(), id, choices, byHand: choices.includes("retry") });
  return [...overviewPane(task), block(heading, "Steer"), form];
}

const showBoard = boardView(taskForm);
const refreshDrawer = drawerView((id) => shown.board?.tasks.find((task) => task.id === id), {
  Overview: (id) => requestAbout("task", id).then(steerableOverview),
  Transcript: (id) => requestAbout("transcript", id).then(transcriptPane),
  Checks: (id) => requestAbout("task", id).then(checksPane),
  Findings: (id) => requestAbout("task", id).then(findingsPane),
  Diff: (id) => requestAbout("diff", id).then(diffPane),
});

/** @param {string} text */
function announce(text) {
  byId("banner").hidden = !text;
  list(byId("banner"), [text], (words) => el("span", {}, advice(words)));
}

let frameRequested = false;
let boardChanged = false;

/** Draws once for each frame, however many events came, and not at all while the tab is hidden. */
function redraw() {
  if (!frameRequested) requestAnimationFrame(drawFrame);
  frameRequested = true;
}

function drawFrame() {
  frameRequested = false;
  if (!shown.board) return;
  if (boardChanged) showBoard(shown.board);
  boardChanged = false;
  drawControls(shown.board, shown.runs);
  drawActivity(shown.board, shown.activity);
  refreshDrawer();
}

/** @param {Board} board */
function onBoard(board) {
  if (board.run !== shown.board?.run || !shown.connected) {
    request("runs").then(onRuns, (error) => announce(error.message));
  }
  shown.board = withCards(board);
  shown.received = Date.now();
  shown.connected = true;
  const needs = needsOf(shown.board).length + (board.held ? 1 : 0);
  document.title = `${needs ? `(${needs}) ` : ""}${board.plan} · ${board.state} · pawl`;
  announce("");
  boardChanged = true;
  redraw();
}

/** @param {PastRun[]} runs */
function onRuns(runs) {
  shown.runs = runs;
  redraw();
}

/** @param {Activity} activity */
function onActivity(activity) {
  shown.activity = activity;
  redraw();
}

/** @param {{ refused: boolean }} loss */
function onLost({ refused }) {
  shown.connected = false;
  announce(
    refused
      ? "pawl refused this page. Open the address that `pawl web` prints."
      : "pawl has exited, so this is the last that it sent. " +
          "The page reconnects once `pawl web` or `pawl resume --web` runs.",
  );
}

listen({ board: onBoard, activity: onActivity, problem: announce }, onLost);

setInterval(() => {
  if (shown.connected && shown.board?.live && !document.hidden && !frameRequested) {
    setText(byId("elapsed"), duration(millis(shown.board.took_ns) + Date.now() - shown.received));
  }
}, clockMillis);
