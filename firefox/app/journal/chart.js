/** Mood and energy by day. Each day is a button that says its scores, and a line breaks where there is none. */

import { h } from "../lib/dom.js";
import { svg } from "../lib/icons.js";
import { toolbar } from "../lib/parts.js";
import { longDay, shortDay } from "../privacy/days.js";

/** @typedef {{date: string, mood_score: number | null, energy_score: number | null}} Point */

export const SERIES = /** @type {const} */ (["mood", "energy"]);
export const TITLES = { mood: "Mood", energy: "Energy" };
export const SCORES = [1, 2, 3, 4, 5];
const HINT = "Choose a day to see its scores. A gap is a day without one.";

/** @param {Point} point */
export function scoresOf(point) {
  return SERIES.flatMap((name) => (point[`${name}_score`] ? [`${TITLES[name]} ${point[`${name}_score`]} of 5`] : []));
}

/** @param {Point[]} points */
export function chart(points) {
  const caption = h("figcaption", { class: "muted" }, HINT);
  const buttons = points.map((point, index) => {
    const label = `${longDay(point.date)}: ${scoresOf(point).join(", ") || "no scores"}`;
    const tell = () => (caption.textContent = label);
    const use = { tabindex: index === points.length - 1 ? 0 : -1, onfocus: tell, onpointerenter: tell, onclick: tell };
    return h("button", { "aria-label": label, ...use });
  });
  const levels = SCORES.map((score) => svg("line", { class: "level", x2: "100%", y1: y(score), y2: y(score) }));
  const drawing = svg(
    "svg",
    { "aria-hidden": "true" },
    ...levels,
    ...SERIES.map((name) => series(name, points)).reverse(),
  );
  const ends = [points[0], points[points.length - 1]].map(({ date }) => h("span", {}, shortDay(date)));
  return h(
    "figure",
    { class: "trend", "data-key": "chart" },
    h("div", { class: "scale muted", "aria-hidden": "true" }, ...SCORES.map((score) => h("span", {}, `${score}`))),
    h("div", { class: "plot" }, drawing, toolbar("days", "Mood and energy by day", buttons)),
    h("p", { class: "axis muted" }, ...ends),
    caption,
  );
}

/**
 * A sample of that series' line, for the legend.
 * @param {"mood" | "energy"} name
 */
export function sample(name) {
  const line = svg("line", { x2: "100%", y1: "50%", y2: "50%" });
  return svg("svg", { class: `sample ${name}`, "aria-hidden": "true" }, line, mark(name, "50%", "50%"));
}

/** @param {number} score */
const y = (score) => `${(100 * (SCORES.length + 0.5 - score)) / SCORES.length}%`;

/**
 * Energy's ring is wider than mood's dot, so that both show where they meet.
 * @param {"mood" | "energy"} name
 * @param {string} cx
 * @param {string} cy
 */
const mark = (name, cx, cy) => svg("circle", { cx, cy, r: name === "mood" ? 3 : 5 });

/**
 * @param {"mood" | "energy"} name
 * @param {Point[]} points
 */
function series(name, points) {
  const x = (/** @type {number} */ index) => `${(100 * (index + 0.5)) / points.length}%`;
  const scores = points.map((point) => point[`${name}_score`]);
  const lines = scores.flatMap((score, at) => {
    const next = scores[at + 1];
    return score && next ? [svg("line", { x1: x(at), y1: y(score), x2: x(at + 1), y2: y(next) })] : [];
  });
  const marks = scores.flatMap((score, at) => (score ? [mark(name, x(at), y(score))] : []));
  return svg("g", { class: name }, ...lines, ...marks);
}
