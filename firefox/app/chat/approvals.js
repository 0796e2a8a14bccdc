/** Requests that wait for the owner's yes, above whichever page is shown. */

import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { toast } from "../lib/parts.js";
import { socket } from "../lib/socket.js";
import { View } from "../lib/view.js";

/** A click that was meant for whatever stood there a moment ago must not approve anything. */
const ARMING_MS = 600;

export class Approvals extends View {
  /** @type {Map<string, {card: HTMLElement, ticking: number}>} */
  #open = new Map();
  #arming = 0;

  connectedCallback() {
    const { signal } = this;
    const closeAll = () => [...this.#open.keys()].forEach((id) => this.#close(id));
    socket.on("approval", (request) => this.#ask(request), signal);
    socket.on("problem", ({ id, text }) => this.#close(id) && toast(text), signal);
    socket.on("lost", closeAll, signal);
    socket.on("welcome", closeAll, signal);
    socket.on(
      "settled",
      ({ id, outcome }) =>
        this.#close(id) && outcome === "expired" && toast("No answer came in time, so I did not do it."),
      signal,
    );
    signal.addEventListener("abort", closeAll);
  }

  /** @param {{id: string, text: string, seconds_left: number}} request */
  #ask({ id, text, seconds_left: seconds }) {
    const ends = Date.now() + seconds * 1000;
    const left = h("span", { class: "muted", role: "timer" });
    const tick = () => (left.textContent = `${Math.max(0, Math.ceil((ends - Date.now()) / 1000))} s left`);
    const decide = (/** @type {boolean} */ approve) => () => socket.send({ type: "decision", id, approve });
    const approve = h("button", { class: "primary", onclick: decide(true) }, "Approve");
    const card = h(
      "div",
      { class: "approval card", role: "group", "aria-label": "Approval" },
      h("h2", {}, icon("shield"), "May I?"),
      h("p", { class: "request", role: "alert" }, text),
      h("div", { class: "row end" }, left, h("button", { onclick: decide(false) }, "Deny"), approve),
    );
    tick();
    this.#open.set(id, { card, ticking: setInterval(tick, 1000) });
    this.append(card);
    this.#arm();
  }

  /**
   * Whether it was open. The next request may move into its place, so that one is armed anew.
   * @param {string} id
   */
  #close(id) {
    const open = this.#open.get(id);
    if (!open) return false;
    clearInterval(open.ticking);
    open.card.remove();
    this.#arm();
    return this.#open.delete(id);
  }

  #arm() {
    const buttons = /** @type {NodeListOf<HTMLButtonElement>} */ (this.querySelectorAll("button.primary"));
    for (const button of buttons) button.disabled = true;
    clearTimeout(this.#arming);
    this.#arming = setTimeout(() => buttons.forEach((button) => (button.disabled = false)), ARMING_MS);
  }
}

customElements.define("penny-approvals", Approvals);
