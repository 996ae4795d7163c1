// The report: one board, from the data in its own file.
/** @import { ReportData } from "./types.js" */
import { boardView, withCards } from "./board.js";
import { byId, el } from "./dom.js";
import { drawerView } from "./drawer.js";
import { mustGet } from "./maps.js";
import { checksPane, findingsPane, overviewPane } from "./panes.js";

/** @type {ReportData} */
const reported = JSON.parse(byId("data").textContent);
const details = new Map(reported.details.map((detail) => [detail.id, detail]));

document.title = `${reported.board.plan} · pawl report`;
byId("controls").append(el("span", { class: "quiet" }, `Run ${reported.board.run}`));

const showBoard = boardView();
showBoard(withCards(reported.board));

const refreshDrawer = drawerView((id) => details.get(id), {
  Overview: (id) => overviewPane(mustGet(details, id)),
  Checks: (id) => checksPane(mustGet(details, id)),
  Findings: (id) => findingsPane(mustGet(details, id)),
});
refreshDrawer();
