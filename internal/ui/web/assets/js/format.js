// Numbers and small pieces, written as the terminal writes them.
import { el } from "./dom.js";

/** @typedef {{ cost_usd?: number, tokens?: number }} Usage */

export const millis = (nanoseconds = 0) => nanoseconds / 1e6;

/** @param {number} ms */
export function duration(ms) {
  const s = Math.round(ms / 1000);
  if (s >= 3600) return `${Math.floor(s / 3600)}h ${Math.floor(s / 60) % 60}m`;
  if (s >= 60) return `${Math.floor(s / 60)}m ${s % 60}s`;
  return ms >= 1000 ? `${s}s` : `${(Math.max(ms, 0) / 1000).toFixed(1)}s`;
}

/**
 * @param {number} n
 * @param {string} noun
 */
export const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

/**
 * Gives dollars, or tokens where the agent reports no cost.
 * @param {Usage} usage
 */
export function cost({ cost_usd: usd = 0, tokens = 0 }) {
  if (usd > 0) return `$${usd.toFixed(usd >= 0.005 ? 2 : 4)}`;
  if (tokens >= 10000) return `${Math.floor(tokens / 1000)}k tokens`;
  return tokens > 0 ? count(Math.round(tokens), "token") : "";
}

/** @param {{ model?: string, thinking?: string }} rung */
export const rungOf = ({ model, thinking }) => [model, thinking].filter(Boolean).join("/");

/** @param {string} time */
export const clock = (time) => new Date(time).toLocaleTimeString([], { hourCycle: "h23" });

/**
 * @param {string} text
 * @param {number} limit
 */
export const shorten = (text, limit) => (text.length > limit ? `${text.slice(0, limit - 1)}…` : text);

/** Sets the commands in one of pawl's own sentences as code. */
export const advice = (text = "") => text.split("`").map((part, i) => (i % 2 ? el("code", {}, part) : part));

/** @param {string | undefined} text */
export const quietNote = (text) => el("p", { class: "quiet" }, advice(text));

/** @param {string} state */
export const pill = (state, label = state) => el("span", { class: `pill ${state}` }, label);

/** @param {string} id */
export const taskAddress = (id) => `#task=${encodeURIComponent(id)}`;

/** @param {string} id */
export const taskLink = (id) => el("a", { class: "id", href: taskAddress(id) }, id);

/**
 * Draws shares of a whole.
 * @param {{ kind: string, share: number }[]} shares
 */
export function meter(...shares) {
  const parts = shares.map(({ kind, share }) => {
    const part = el("i", { class: kind });
    part.style.width = `${100 * share}%`;
    return part;
  });
  return el("span", { class: "meter" }, parts);
}
