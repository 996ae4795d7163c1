// The panel for one task. The address says which, so it can be linked to and survives a reload.
import { byId, el, list, setText } from "./dom.js";
import { block, drawBlock } from "./panes.js";

const restMillis = 200;

const taskInAddress = () => new URLSearchParams(location.hash.slice(1)).get("task");

// drawerView gives a function that brings the drawer up to date. panes maps each
// tab's name to a function from a task's id to its blocks; a block of kind
// "steering" is drawn by steering.
export function drawerView(findTask, panes, steering) {
  const [drawer, pane] = [byId("drawer"), byId("pane")];
  let [tab] = Object.keys(panes);
  let loading, stale;

  async function load(id, name) {
    const found = await Promise.resolve(panes[name](id)).catch((error) => [block("quiet", error.message)]);
    if (id !== taskInAddress() || name !== tab) return;
    const atEnd = pane.scrollTop + pane.clientHeight > pane.scrollHeight - 40;
    list(pane, found, (item) => (item.kind === "steering" ? steering(item.data) : drawBlock(item)));
    if (atEnd && name === "Transcript") pane.scrollTop = pane.scrollHeight;
  }

  async function refresh() {
    const task = findTask(taskInAddress());
    if (!task) return drawer.close();
    setText(byId("drawer-title"), `${task.id} ${task.title}`);
    for (const button of byId("tabs").children) button.ariaPressed = button.textContent === tab;
    if (!drawer.open) drawer.showModal();
    // One request at a time, and one more if something changed meanwhile.
    stale = loading;
    if (loading) return;
    loading = true;
    await load(task.id, tab);
    loading = false;
    if (stale) setTimeout(refresh, restMillis);
  }

  function dismiss() {
    history.replaceState(null, "", location.pathname + location.search);
    drawer.close();
  }

  function show(name) {
    tab = name;
    list(pane, [], drawBlock);
    refresh();
  }

  byId("tabs").append(...Object.keys(panes).map((name) => el("button", { type: "button", "data-tab": name, click: () => show(name) }, name)));
  byId("drawer-close").addEventListener("click", dismiss);
  drawer.addEventListener("click", (event) => event.target === drawer && dismiss());
  drawer.addEventListener("cancel", dismiss);
  addEventListener("hashchange", () => show(tab));
  return refresh;
}
