// The page's requests to pawl.
/** @import { Activity, Board, Diff, Order, PastRun, Receipt, SteerableTask, Transcript } from "./types.js" */

/**
 * @typedef {{ runs: PastRun[], task: SteerableTask, transcript: Transcript, diff: Diff, steer: Receipt }} Answers
 *   What each address under /api/ answers.
 * @typedef {object} Listeners What to do with each kind of event.
 * @property {(board: Board) => void} board
 * @property {(activity: Activity) => void} activity
 * @property {(message: string) => void} problem
 */

const pageQuery = new URLSearchParams(location.search);
const token = pageQuery.get("token") ?? "";
const reconnectMillis = 1000;

/** The run that the address names, if any. */
export const chosenRun = pageQuery.get("run") ?? "";

/**
 * @param {string} path
 * @param {Record<string, string>} query
 */
export const addressOf = (path, query) => `${path}?${new URLSearchParams({ token, ...query })}`;

/**
 * Gives the JSON that pawl answers, or throws its message. With an order it is a POST.
 * @template {keyof Answers} Name
 * @param {Name} name
 * @param {Record<string, string>} [query]
 * @param {Partial<Order>} [order]
 * @returns {Promise<Answers[Name]>}
 */
export async function request(name, query = {}, order) {
  const options = order && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(order),
  };
  const response = await fetch(addressOf(`/api/${name}`, query), options).catch(() => {
    throw new Error("pawl is not serving this page; `pawl web` serves it again.");
  });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.json();
}

/**
 * Follows pawl's events, and never gives up.
 * @param {Listeners} listeners
 * @param {(loss: { refused: boolean }) => void} lost Called each time that pawl cannot be reached.
 */
export function listen(listeners, lost) {
  const source = new EventSource(addressOf("/api/events", { run: chosenRun }));
  for (const [type, listener] of Object.entries(listeners)) {
    source.addEventListener(type, (event) => listener(JSON.parse(event.data)));
  }
  source.onerror = () => {
    lost({ refused: source.readyState === EventSource.CLOSED });
    source.close();
    setTimeout(() => listen(listeners, lost), reconnectMillis);
  };
}
