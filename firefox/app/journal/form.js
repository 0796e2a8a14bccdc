/** Adds to today's entry. */

import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { field, formModal } from "../lib/parts.js";
import { SCORES, SERIES, TITLES } from "./chart.js";

const TEXTS = {
  wins: "What went well? One a line",
  blockers: "What got in your way? One a line",
  note: "Notes",
  remember_tomorrow: "To remember tomorrow",
};
const ENDS = { mood: "1 is low, 5 is great", energy: "1 is drained, 5 is full" };

/** @param {() => unknown} saved */
export function write(saved) {
  const boxes = Object.entries(TEXTS).map(([name, label]) =>
    field(label, h("textarea", { name, rows: name === "remember_tomorrow" ? 1 : 2, dir: "auto" })),
  );

  async function submit() {
    const entry = Object.fromEntries(new FormData(dialog.querySelector("form") ?? undefined));
    if (!Object.values(entry).join("").trim()) throw new Error("Give a score, or write a few words.");
    await api.post("/verbs/journal", { action: "write", entry });
    saved();
  }

  const dialog = formModal({ title: "Add to today", action: "Save", submit }, ...SERIES.map(rating), ...boxes);
  dialog.setAttribute("closedby", "closerequest"); // A stray click must not cost what was written.
}

/** @param {"mood" | "energy"} name */
function rating(name) {
  const options = [...SCORES.map(String), ""].map((value) =>
    h("label", {}, h("input", { type: "radio", name: `${name}_score`, value, checked: !value }), value || "Skip"),
  );
  const legend = h("legend", {}, `${TITLES[name]} `, h("span", { class: "muted" }, ENDS[name]));
  return h("fieldset", { class: "rating" }, legend, ...options);
}
