/** The runs, newest first. `#log/RUN_ID` shows the inside of one. */

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted } from "../lib/fold.js";
import { paged } from "../lib/live.js";
import { choices, pageHead, state } from "../lib/parts.js";
import { socket } from "../lib/socket.js";
import { when } from "../lib/time.js";
import { View } from "../lib/view.js";
import { runPage } from "./run.js";
import { GRAPHS, badge, facts, kindOf, titleOf, took } from "./words.js";

/** @import {Run} from "./words.js" */

/** @type {Record<string, string>} */
const FILTERS = { "": "All", ...GRAPHS };

const start = () => ({ graph: "", trail: /** @type {string[]} */ ([]) });

/** Where the list was left, for the way back from a run. */
let place = start();

export class LogView extends View {
  connectedCallback() {
    fill(this, this.detail ? runPage(this.detail, this.signal) : this.#list());
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    if (!location.hash.startsWith("#log")) place = start();
  }

  #list() {
    const list = paged(
      (before) => api.get("/runs", { graph: place.graph, before }),
      ({ runs }) =>
        runs.length
          ? h("ul", { class: "list runs" }, ...runs.map(row))
          : state("list", "No runs here", "Each time that I answer, learn or think, you can see here how it went."),
      place.trail,
    );
    const filter = choices("Kind of run", FILTERS, place.graph, (graph) => {
      place.graph = graph;
      place.trail.length = 0;
      list.load();
    });
    socket.watch("runs", list.load, this.signal);
    const head = pageHead("Prompt log", "Each run, with all that the model was told and all that it said.");
    return h("div", { class: "page" }, head, filter, list.element);
  }
}

/** @param {Run} run */
function row(run) {
  return h(
    "li",
    { "data-key": run.id },
    h(
      "a",
      { class: "grow", href: `#log/${run.id}` },
      h("span", { class: run.about ? "about" : "about unasked", dir: "auto" }, titleOf(run)),
      facts(kindOf(run), when(run.started), took(run), run.calls > 0 && counted(run.calls, "model call")),
    ),
    badge(run.outcome),
  );
}

customElements.define("penny-log", LogView);
