/** Times as people say them, in the browser's language and zone. */

import { h } from "./dom.js";

const DAY_MS = 86_400_000;

/** @param {Date} date */
const midnight = (date) => new Date(date).setHours(0, 0, 0, 0);

/** @param {string | Date} time */
export function day(time) {
  const [date, now] = [new Date(time), new Date()];
  const named = { [-1]: "Yesterday", 0: "Today", 1: "Tomorrow" }[Math.round((midnight(date) - midnight(now)) / DAY_MS)];
  const year = date.getFullYear() === now.getFullYear() ? undefined : "numeric";
  return (
    named ?? date.toLocaleDateString([], { weekday: year ? undefined : "short", day: "numeric", month: "short", year })
  );
}

/** @param {string | Date} time */
export const hour = (time) => new Date(time).toLocaleTimeString([], { timeStyle: "short" });

/**
 * @param {string} time
 * @param {string} [text]
 */
export function when(time, text = `${day(time)}, ${hour(time)}`) {
  return h("time", { datetime: time, title: new Date(time).toLocaleString() }, text);
}
