/** Who was sent something, and on demand what. */

import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { fold } from "../lib/fold.js";
import { paged } from "../lib/live.js";
import { moment } from "./days.js";

/** @typedef {{host: string, here: boolean, requests: number, purposes: Record<string, number>}} Host */
/** @typedef {{time: string, purpose: string, sent: string, run_id: string | null}} Entry */
/** @typedef {{days: number, until?: string}} Period */

const SHOWN = 10;
const MORE = 100;

/** @type {Record<string, [one: string, many: string]>} */
const PURPOSES = {
  search: ["search query", "search queries"],
  page: ["page request", "page requests"],
  browser: ["visit in your browser", "visits in your browser"],
  weather: ["weather request", "weather requests"],
  model: ["model request", "model requests"],
  relayed: ["model request passed on to a cloud", "model requests passed on to a cloud"],
  embedding: ["batch of texts to embed", "batches of texts to embed"],
  vision: ["image to describe", "images to describe"],
  index: ["request to the index", "requests to the index"],
  download: ["model download", "model downloads"],
  channel: ["connection or chat message", "connections and chat messages"],
  mail: ["mail request", "mail requests"],
  github: ["GitHub request", "GitHub requests"],
  git: ["push", "pushes"],
  watch: ["check for a watch", "checks for watches"],
  image: ["prompt to draw", "prompts to draw"],
  mcp: ["call of an MCP server", "calls of an MCP server"],
};

/**
 * @param {string} purpose
 * @param {number} count
 */
const named = (purpose, count) => (PURPOSES[purpose] ?? [`${purpose} request`, `${purpose} requests`])[+(count !== 1)];

/**
 * @param {Host[]} hosts
 * @param {Period} period
 * @returns {HTMLElement}
 */
export function hostList(hosts, period, shown = SHOWN) {
  const [first, rest] = [hosts.slice(0, shown), hosts.slice(shown)];
  const more =
    rest.length > 0 &&
    fold(`after-${first[0].host}`, [h("span", { class: "muted" }, `${rest.length.toLocaleString()} more`)], () =>
      hostList(rest, period, MORE),
    );
  const rows = first.map((host) => h("li", {}, row(host, period)));
  return h("ul", { class: "list folds" }, ...rows, more && h("li", { class: "more" }, more));
}

/**
 * @param {Host} host
 * @param {Period} period
 */
function row({ host, purposes }, period) {
  const what = Object.entries(purposes).map(([purpose, count]) => `${count.toLocaleString()} ${named(purpose, count)}`);
  const summary = h("span", { class: "grow" }, h("strong", {}, host), h("span", { class: "muted" }, what.join(", ")));
  const entries = () =>
    paged(
      (before) => api.get("/ledger/entries", { ...period, host, before }),
      ({ entries }) => h("ol", { class: "entries" }, ...entries.map(entry)),
    ).element;
  return fold(host, [summary], entries);
}

/** @param {Entry} entry */
function entry({ time, purpose, sent, run_id }) {
  return h(
    "li",
    {},
    h("time", { class: "muted", datetime: time }, moment(time)),
    sent ? h("code", { class: "grow" }, sent) : h("span", { class: "grow muted" }, `One ${named(purpose, 1)}`),
    run_id && h("a", { href: `#log/${run_id}` }, "See the run"),
  );
}
