/** The ledger: what left this machine, what stayed on it, and who got it. */

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted } from "../lib/fold.js";
import { live } from "../lib/live.js";
import { choices, pageHead, state } from "../lib/parts.js";
import { socket } from "../lib/socket.js";
import { View } from "../lib/view.js";
import { chart } from "./chart.js";
import { longDay } from "./days.js";
import { hostList } from "./hosts.js";

/** @import {Child} from "../lib/dom.js" */
/** @import {Day} from "./chart.js" */
/** @import {Host, Period} from "./hosts.js" */

/** @typedef {{zone: string, days: Day[], hosts: Host[], period: Period}} Ledger */

const SPANS = { 7: "7 days", 30: "30 days", 90: "90 days" };
const PASSED_ON =
  "A server here may pass things on: a search server to its engines, a chat bridge to its service, " +
  "and a model server to a cloud model, if you chose one.";

export class PrivacyView extends View {
  #days = 7;
  /** @type {string | null} */
  #day = null;
  #ledger = live(
    () => this.#fetch(),
    (ledger) => this.#draw(ledger),
  );

  connectedCallback() {
    const spans = choices("Period", /** @type {Record<string, string>} */ (SPANS), `${this.#days}`, (days) => {
      this.#days = Number(days);
      this.#choose(null);
    });
    const head = pageHead("Privacy", "All that I send is noted here before it goes.", spans);
    fill(this, h("div", { class: "page" }, head, this.#ledger.element));
    socket.watch("runs", this.#ledger.load, this.signal);
  }

  /** @param {string | null} day */
  #choose(day) {
    this.#day = day;
    this.#ledger.load();
  }

  /** @returns {Promise<Ledger>} */
  async #fetch() {
    const whole = { days: this.#days };
    const one = this.#day && { days: 1, until: this.#day };
    const [ledger, narrowed] = await Promise.all([api.get("/ledger", whole), one && api.get("/ledger", one)]);
    return { ...ledger, hosts: (narrowed ?? ledger).hosts, period: one || whole };
  }

  /**
   * @param {Ledger} ledger
   * @returns {Child[]}
   */
  #draw({ zone, days, hosts, period }) {
    if (!days.some(({ away, here }) => away + here))
      return [state("shield", "Nothing was sent", `I sent nothing to anyone in the last ${days.length} days.`)];
    const [away, here] = [false, true].map((isHere) => hosts.filter((host) => host.here === isHere));
    const all = h("button", { class: "quiet", onclick: () => this.#choose(null) }, "Show all days");
    return [
      h(
        "section",
        { class: "card stack" },
        h(
          "div",
          { class: "row span" },
          h("h2", { class: "grow" }, period.until ? longDay(period.until) : `The last ${days.length} days`),
          period.until && all,
        ),
        h("dl", { class: "totals" }, total("away", "Left this machine", away), total("here", "Stayed here", here)),
        chart(days, period.until ?? null, (day) => this.#choose(day)),
      ),
      h(
        "section",
        { class: "stack" },
        h("h2", {}, "Sent to other machines"),
        away.length ? hostList(away, period) : h("p", { class: "card muted" }, "Nothing."),
      ),
      here.length > 0 &&
        h(
          "section",
          { class: "stack" },
          h("h2", {}, "Sent to servers on this machine"),
          hostList(here, period),
          h("p", { class: "muted" }, PASSED_ON),
        ),
      h("p", { class: "muted" }, `Days and times are in ${zone}.`),
    ];
  }
}

/**
 * @param {"away" | "here"} where
 * @param {string} label
 * @param {Host[]} hosts
 */
function total(where, label, hosts) {
  const requests = hosts.reduce((sum, host) => sum + host.requests, 0);
  return h(
    "div",
    {},
    h("dt", { class: "muted" }, h("span", { class: `swatch ${where}` }), label),
    h(
      "dd",
      {},
      h("strong", {}, requests.toLocaleString()),
      h("span", { class: "muted" }, ` to ${counted(hosts.length, "host")}`),
    ),
  );
}

customElements.define("penny-privacy", PrivacyView);
