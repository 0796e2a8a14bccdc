/** Requests by day. Each bar is a button that says its numbers, and the arrow keys move between them. */

import { h } from "../lib/dom.js";
import { toolbar } from "../lib/parts.js";
import { longDay, shortDay } from "./days.js";

/** @typedef {{day: string, away: number, here: number}} Day */

/**
 * @param {Day[]} days
 * @param {string | null} chosen
 * @param {(day: string | null) => unknown} choose
 */
export function chart(days, chosen, choose) {
  const most = Math.max(...days.map(({ away, here }) => away + here), 1);
  const last = days[days.length - 1];

  /**
   * @param {"away" | "here"} where
   * @param {number} requests
   */
  function part(where, requests) {
    const element = h("span", { class: where });
    element.style.blockSize = `${(100 * requests) / most}%`;
    return requests > 0 && element;
  }

  const bars = days.map(({ day, away, here }) => {
    const label = `${longDay(day)}: ${away.toLocaleString()} left this machine, ${here.toLocaleString()} stayed`;
    const attributes = { title: label, "aria-label": label, "aria-pressed": String(day === chosen) };
    const use = { tabindex: day === (chosen ?? last.day) ? 0 : -1, onclick: () => choose(day === chosen ? null : day) };
    return h("button", { ...attributes, ...use }, part("here", here), part("away", away));
  });

  return h(
    "figure",
    { class: "chart", "data-key": "chart" },
    h(
      "figcaption",
      { class: "muted" },
      `Requests a day, up to ${most.toLocaleString()}. Choose a day to see it alone.`,
    ),
    toolbar("bars", "Days", bars),
    h("p", { class: "axis muted" }, h("span", {}, shortDay(days[0].day)), h("span", {}, shortDay(last.day))),
  );
}
