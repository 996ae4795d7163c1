// The report: one board, from the data in its own file.
import { boardView, withCards } from "./board.js";
import { byId, el } from "./dom.js";
import { drawerView } from "./drawer.js";
import { checksPane, findingsPane, overviewPane } from "./panes.js";

const reported = JSON.parse(byId("data").textContent);
const details = new Map(reported.details.map((detail) => [detail.id, detail]));
const ofDetail = (pane) => (id) => pane(details.get(id));

document.title = `${reported.board.plan} · pawl report`;
byId("controls").append(el("span", { class: "quiet" }, `Run ${reported.board.run}`));
boardView()(withCards(reported.board));
drawerView((id) => details.get(id), { Overview: ofDetail(overviewPane), Checks: ofDetail(checksPane), Findings: ofDetail(findingsPane) })();
