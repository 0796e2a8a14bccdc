/** What she is to do or say at set times. */

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { live } from "../lib/live.js";
import { formModal, iconButton, pageHead, state } from "../lib/parts.js";
import { socket } from "../lib/socket.js";
import { View } from "../lib/view.js";
import { edit, inWords } from "./form.js";

/** @import {Schedule} from "./form.js" */

export class SchedulesView extends View {
  #list = live(
    () => api.get("/schedules"),
    ({ schedules, zone }) => (schedules.length ? this.#listed(schedules, zone) : [nothingYet()]),
  );

  connectedCallback() {
    const add = h("button", { class: "primary", onclick: () => edit(null, this.#list.load) }, icon("plus"), "New");
    const head = pageHead("Schedules", "What I look up for you, and remind you of, at set times.", add);
    fill(this, h("div", { class: "page" }, head, this.#list.element));
    for (const topic of ["schedules", "settings"]) socket.watch(topic, this.#list.load, this.signal);
  }

  /**
   * @param {Schedule[]} schedules
   * @param {string} zone
   * @returns {HTMLElement[]}
   */
  #listed(schedules, zone) {
    const soonest = schedules.toSorted((one, other) => Date.parse(one.next_run) - Date.parse(other.next_run));
    return [
      h("ul", { class: "list" }, ...soonest.map((schedule) => row(schedule, this.#list.load))),
      h("p", { class: "muted" }, `Times are in ${zone}. `, h("a", { href: "#settings" }, "Change your zone")),
    ];
  }
}

function nothingYet() {
  return state("clock", "Nothing scheduled", "I can bring you the forecast each morning, or remind you to call home.");
}

/**
 * @param {Schedule} schedule
 * @param {() => unknown} changed
 */
function row(schedule, changed) {
  const { id, number, kind, task, failing, next_run } = schedule;
  const { repeat, next } = inWords(schedule);
  return h(
    "li",
    { class: "schedule", "data-key": id },
    h("span", { class: "kind", role: "img", "aria-label": kind }, icon(kind === "task" ? "search" : "bell")),
    h(
      "div",
      { class: "grow" },
      h("p", { class: "task", dir: "auto" }, task),
      h("p", { class: "muted" }, repeat),
      h("p", { class: "muted" }, h("time", { datetime: next_run }, next)),
      failing &&
        h(
          "p",
          { class: "row muted failing" },
          h("span", { class: "badge bad" }, "Failing"),
          h("span", {}, "I keep trying. ", h("a", { href: "#log" }, "See the log")),
        ),
    ),
    h(
      "div",
      { class: "actions" },
      iconButton("edit", `Edit ${kind} ${number}`, () => edit(schedule, changed)),
      iconButton("trash", `Delete ${kind} ${number}`, () => remove(schedule, changed)),
    ),
  );
}

/**
 * @param {Schedule} schedule
 * @param {() => unknown} changed
 */
function remove({ id, kind, task }, changed) {
  const submit = () => api.delete(`/schedules/${id}`).then(changed);
  formModal({ title: `Delete this ${kind}?`, action: "Delete", danger: true, submit }, h("p", { dir: "auto" }, task));
}

customElements.define("penny-schedules", SchedulesView);
