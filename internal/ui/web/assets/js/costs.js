// What the run cost, by task and by rung.
import { byId, el, list } from "./dom.js";
import { cost, meter, taskLink } from "./format.js";

const dearest = 8;

export function drawCosts(board) {
  const amount = (task) => (board.cost_usd > 0 ? task.cost_usd : task.tokens) ?? 0;
  const paid = board.tasks.filter((task) => amount(task) > 0).sort((a, b) => amount(b) - amount(a));
  const rows = paid.slice(0, dearest).map((task) => ({ id: task.id, share: amount(task) / amount(paid[0]), cost: cost(task) }));
  if (paid.length > dearest) rows.push({ note: `${paid.length - dearest} more`, cost: cost(total(paid.slice(dearest))) });
  if (paid.length === 0) rows.push({ note: "No agent has reported a cost." });
  list(byId("costs"), rows, (row) =>
    el("li", {}, row.id ? [taskLink(row.id), meter(["build", row.share])] : el("span", { class: "quiet grow" }, row.note), el("span", { class: "number" }, row.cost)));
  list(byId("rungs"), board.rungs, rungRow);
}

const total = (tasks) => tasks.reduce(
  (sum, { cost_usd = 0, tokens = 0 }) => ({ cost_usd: sum.cost_usd + cost_usd, tokens: sum.tokens + tokens }), { cost_usd: 0, tokens: 0 });

function rungRow({ name, attempts, landed, cost_usd, tokens = 0 }) {
  const share = attempts ? landed / attempts : 0;
  return el("tr", {},
    el("td", {}, name),
    el("td", {}, attempts ? `${landed} of ${attempts} · ${Math.round(100 * share)}%` : "none over yet", meter(["complete", share])),
    el("td", { class: "number" }, cost({ cost_usd, tokens }) || "–"),
    el("td", { class: "number" }, (landed > 0 && cost({ cost_usd: cost_usd / landed, tokens: tokens / landed })) || "–"));
}
