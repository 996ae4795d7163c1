// The panel for one task. The address says which, so it can be linked to and survives a reload.
/** @import { Block } from "./dom.js" */
/** @import { Task } from "./types.js" */
import { block, byId, byIdAs, el, listBlocks, setText } from "./dom.js";
import { quietNote } from "./format.js";

const restMillis = 200;
// A transcript that is scrolled to within this many pixels of its end stays at its end.
const nearEnd = 40;

const taskInAddress = () => new URLSearchParams(location.hash.slice(1)).get("task") ?? "";

/**
 * Gives a function that brings the drawer up to date.
 * @param {(id: string) => Task | undefined} findTask
 * @param {Record<string, (id: string) => Block[] | Promise<Block[]>>} panes What each tab shows of a task, by its name.
 */
export function drawerView(findTask, panes) {
  const drawer = byIdAs("drawer", HTMLDialogElement);
  const pane = byId("pane");
  let [tab] = Object.keys(panes);
  let loading = false;
  let stale = false;

  /**
   * @param {string} id
   * @param {string} name
   */
  async function load(id, name) {
    const blocks = await Promise.resolve(panes[name](id)).catch((error) => [block(quietNote, error.message)]);
    if (id !== taskInAddress() || name !== tab) return;
    const atEnd = pane.scrollTop + pane.clientHeight > pane.scrollHeight - nearEnd;
    listBlocks(pane, blocks);
    if (atEnd && name === "Transcript") pane.scrollTop = pane.scrollHeight;
  }

  async function refresh() {
    const task = findTask(taskInAddress());
    if (!task) {
      drawer.close();
      return;
    }
    setText(byId("drawer-title"), `${task.id} ${task.title}`);
    for (const button of byId("tabs").children) button.ariaPressed = String(button.textContent === tab);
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

  /** @param {string} name */
  function show(name) {
    tab = name;
    listBlocks(pane, []);
    refresh();
  }

  for (const name of Object.keys(panes)) {
    byId("tabs").append(el("button", { type: "button", "data-tab": name, click: () => show(name) }, name));
  }
  byId("drawer-close").addEventListener("click", dismiss);
  drawer.addEventListener("click", (event) => {
    if (event.target === drawer) dismiss();
  });
  drawer.addEventListener("cancel", dismiss);
  addEventListener("hashchange", () => show(tab));
  return refresh;
}
