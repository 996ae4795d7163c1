// The live page: it draws each board that pawl sends.
import { drawActivity } from "./activity.js";
import { listen, request } from "./api.js";
import { boardView, withCards } from "./board.js";
import { byId, el, list, setText } from "./dom.js";
import { drawerView } from "./drawer.js";
import { advice, duration, millis } from "./format.js";
import { needsOf } from "./needs.js";
import { block, checksPane, diffPane, findingsPane, overviewPane, transcriptPane } from "./panes.js";
import { drawControls, taskForm } from "./steer.js";

// The clock is all that moves on an idle page, and each step of it costs a frame.
const clockMillis = 5000;

const shown = { board: undefined, activity: { actions: {}, story: [] }, runs: [], received: 0, connected: false };

const fetched = (name, pane) => async (task) => pane(await request(name, { run: shown.board.run, task }));

function steerableOverview(task) {
  const { id, choices } = task;
  if (!choices) return overviewPane(task);
  return [...overviewPane(task), block("heading", "Steer"), block("steering", { run: shown.board.run, id, choices, byHand: choices.includes("retry") })];
}

const showBoard = boardView(taskForm);
const refreshDrawer = drawerView((id) => shown.board?.tasks.find((task) => task.id === id), {
  Overview: fetched("task", steerableOverview),
  Transcript: fetched("transcript", transcriptPane),
  Checks: fetched("task", checksPane),
  Findings: fetched("task", findingsPane),
  Diff: fetched("diff", diffPane),
}, taskForm);

function announce(text) {
  byId("banner").hidden = !text;
  list(byId("banner"), [text], (words) => el("span", {}, advice(words)));
}

let due;

// redraw draws once for each frame, however many events came, and not at all while the tab is hidden.
function redraw(boardChanged) {
  if (!due) {
    requestAnimationFrame(() => {
      if (due.boardChanged) showBoard(shown.board);
      due = undefined;
      drawControls(shown.board, shown.runs);
      drawActivity(shown.board, shown.activity);
      refreshDrawer();
    });
  }
  due = { boardChanged: boardChanged || due?.boardChanged };
}

function onBoard(board) {
  if (board.run !== shown.board?.run || !shown.connected) {
    request("runs").then((runs) => {
      shown.runs = runs;
      redraw();
    }, (error) => announce(error.message));
  }
  Object.assign(shown, { board: withCards(board), received: Date.now(), connected: true });
  const needs = needsOf(shown.board).length + (board.held ? 1 : 0);
  document.title = `${needs ? `(${needs}) ` : ""}${board.plan} · ${board.state} · pawl`;
  announce("");
  redraw(true);
}

function onActivity(activity) {
  shown.activity = activity;
  redraw();
}

function onLost({ refused }) {
  shown.connected = false;
  announce(refused
    ? "pawl refused this page. Open the address that `pawl web` prints."
    : "pawl has exited, so this is the last that it sent. The page reconnects once `pawl web` or `pawl resume --web` runs.");
}

listen({ board: onBoard, activity: onActivity, problem: announce }, onLost);

setInterval(() => {
  if (shown.connected && shown.board.live && !document.hidden && !due) {
    setText(byId("elapsed"), duration(millis(shown.board.took_ns) + Date.now() - shown.received));
  }
}, clockMillis);
