// Numbers and small pieces, written as the terminal writes them.
import { el } from "./dom.js";

export const millis = (ns = 0) => ns / 1e6;

export function duration(ms) {
  const s = Math.round(ms / 1000);
  if (s >= 3600) return `${Math.floor(s / 3600)}h ${Math.floor(s / 60) % 60}m`;
  if (s >= 60) return `${Math.floor(s / 60)}m ${s % 60}s`;
  return ms >= 1000 ? `${s}s` : `${(Math.max(ms, 0) / 1000).toFixed(1)}s`;
}

export const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

// cost gives dollars, or tokens where the agent reports no cost.
export function cost({ cost_usd: usd = 0, tokens = 0 }) {
  if (usd > 0) return `$${usd.toFixed(usd >= 0.005 ? 2 : 4)}`;
  if (tokens >= 10000) return `${Math.floor(tokens / 1000)}k tokens`;
  return tokens > 0 ? count(Math.round(tokens), "token") : "";
}

export const rungOf = ({ model, thinking }) => [model, thinking].filter(Boolean).join("/");

export const clock = (time) => new Date(time).toLocaleTimeString([], { hourCycle: "h23" });

export const shorten = (text, limit) => (text.length > limit ? `${text.slice(0, limit - 1)}…` : text);

// advice sets the commands in one of pawl's own sentences as code.
export const advice = (text = "") => text.split("`").map((part, i) => (i % 2 ? el("code", {}, part) : part));

export const pill = (state, label = state) => el("span", { class: `pill ${state}` }, label);

export const taskAddress = (id) => `#task=${encodeURIComponent(id)}`;

export const taskLink = (id) => el("a", { class: "id", href: taskAddress(id) }, id);

// meter draws shares of a whole, each given as [class, share].
export function meter(...shares) {
  return el("span", { class: "meter" }, shares.map(([kind, share]) => {
    const part = el("i", { class: kind });
    part.style.width = `${100 * share}%`;
    return part;
  }));
}
