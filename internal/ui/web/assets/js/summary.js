// The header and the figures under it.
import { byId, el, list, setText } from "./dom.js";
import { advice, clock, cost, duration, meter, millis, pill } from "./format.js";

const statesInOrder = ["complete", "skipped", "running", "waiting", "failed", "blocked", "pending"];

export function drawSummary(board) {
  setText(byId("plan"), board.plan);
  setText(byId("branch"), board.from ? `${board.from} → ${board.branch}` : board.branch);
  list(byId("state"), [board.state], (state) => pill(state));
  const tasks = board.tasks.filter((task) => task.origin !== "proposal");
  const counts = statesInOrder
    .map((state) => [state, tasks.filter((task) => task.state === state).length])
    .filter(([, n]) => n > 0);
  byId("summary").replaceChildren(
    progress(counts, tasks.length),
    figure(board.live ? "Elapsed" : "Took", duration(millis(board.took_ns)), "elapsed"),
    board.live ? figure("Time left", board.left_ns ? `≈ ${duration(millis(board.left_ns))}` : "–") : figure("Started", started(board)),
    figure("Cost", cost(board) || "–"),
    ...notes(board).map((note) => el("p", { class: "note quiet" }, note)),
  );
}

const started = (board) => new Date(board.began).toLocaleDateString([], { dateStyle: "medium" });

function progress(counts, total) {
  const complete = counts.find(([state]) => state === "complete")?.[1] ?? 0;
  return el("div", { class: "progress" },
    el("div", { class: "heading" },
      el("strong", {}, complete, el("small", {}, ` of ${total} complete`)),
      counts.filter(([state]) => state !== "complete").map(([state, n]) => el("span", { class: `key ${state}` }, `${n} ${state}`))),
    meter(...counts.map(([state, n]) => [state, n / total])));
}

const figure = (label, value, id) => el("div", { class: "figure" }, el("small", {}, label), el("strong", { id }, value));

function notes(board) {
  const rests = (board.pauses ?? []).map((pause) => `${pause.agent}${pause.model ? ` (${pause.model})` : ""} rests until ${clock(pause.until)}: ${pause.why.message}`);
  return board.next ? [...rests, advice(board.next)] : rests;
}
