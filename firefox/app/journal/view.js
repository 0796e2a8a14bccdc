/** The journal: its trends, and its days. */

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { paged } from "../lib/live.js";
import { pageHead, state } from "../lib/parts.js";
import { socket } from "../lib/socket.js";
import { View } from "../lib/view.js";
import { longDay } from "../privacy/days.js";
import { chart, sample, scoresOf, SERIES, TITLES } from "./chart.js";
import { write } from "./form.js";

/** @import {Point} from "./chart.js" */
/** @typedef {{average: number | null, direction: string | null}} Trend */
/** @typedef {{days: Point[], mood: Trend, energy: Trend, recurring_blockers: {text: string, days: number}[]}} Trends */
/** @typedef {"mood_text" | "energy_text" | "note" | "remember_tomorrow" | "project"} Text */
/** @typedef {Point & Record<Text, string> & {wins: string[], blockers: string[]}} Day */

export class JournalView extends View {
  #list = paged(fetchPage, ({ days, trends }) => (days.length ? filled(days, trends) : nothingYet()));

  connectedCallback() {
    const add = h("button", { class: "primary", onclick: () => write(this.#list.load) }, icon("plus"), "Add to today");
    const head = pageHead("Journal", "Your days, in your own words. I never search with them.", add);
    fill(this, h("div", { class: "page" }, head, this.#list.element));
    socket.watch("runs", this.#list.load, this.signal); // Every entry is written by a run.
  }
}

/**
 * @param {string | undefined} before
 * @returns {Promise<{days: Day[], older: string | null, trends: Trends}>}
 */
async function fetchPage(before) {
  const [page, trends] = await Promise.all([api.get("/journal", { before }), api.get("/journal/trends")]);
  return { ...page, trends };
}

function nothingYet() {
  return state("edit", "No entries yet", "Note how today went, here or with /journal in any chat. Trends follow.");
}

/**
 * @param {Day[]} days
 * @param {Trends} trends
 */
function filled(days, trends) {
  const thisYear = trends.days[trends.days.length - 1].date.slice(0, 4);
  const list = h("ul", { class: "list" }, ...days.map((day) => entry(day, thisYear)));
  return h("div", { class: "stack" }, overview(trends), h("h2", {}, "Entries"), list);
}

/** @param {Trends} trends */
function overview(trends) {
  const averages = SERIES.map((name) => {
    const { average, direction } = trends[name];
    const words = average ? ["on average", direction].filter(Boolean).join(", ") : "no scores";
    const figure = h("dd", {}, h("strong", {}, average?.toFixed(1) ?? "–"), " ", h("span", { class: "muted" }, words));
    return h("div", {}, h("dt", { class: "row" }, sample(name), TITLES[name]), figure);
  });
  const recurring = trends.recurring_blockers.map(({ text, days }) => `${text} (${days} days)`);
  return h(
    "section",
    { class: "card stack" },
    h("h2", {}, `The last ${trends.days.length} days`),
    h("dl", { class: "averages" }, ...averages),
    chart(trends.days),
    facts({ "Keeps coming back": recurring }),
  );
}

/**
 * @param {Day} day
 * @param {string} thisYear
 */
function entry(day, thisYear) {
  const title = longDay(day.date) + (day.date.startsWith(thisYear) ? "" : ` ${day.date.slice(0, 4)}`);
  const badges = scoresOf(day).map((text) => h("span", { class: "badge" }, text));
  return h(
    "li",
    { class: "day", "data-key": day.date },
    h("div", { class: "row" }, h("h3", { class: "grow" }, title), ...badges),
    day.note && h("p", { dir: "auto" }, day.note),
    facts({
      Mood: [day.mood_text],
      Energy: [day.energy_text],
      Wins: day.wins,
      Blockers: day.blockers,
      "For tomorrow": [day.remember_tomorrow],
      Project: [day.project],
    }),
  );
}

/** @param {Record<string, string[]>} lists Empty ones are left out. */
function facts(lists) {
  const rows = Object.entries(lists).flatMap(([name, items]) =>
    items.some(Boolean)
      ? [h("dt", { class: "muted" }, name), ...items.map((item) => h("dd", { dir: "auto" }, item))]
      : [],
  );
  return rows.length > 0 && h("dl", { class: "facts" }, ...rows);
}

customElements.define("penny-journal", JournalView);
