/** The chat: every channel's messages, live, above the composer. */

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { attempt, skeleton, state } from "../lib/parts.js";
import { socket } from "../lib/socket.js";
import { View } from "../lib/view.js";
import { Composer } from "./composer.js";
import { History } from "./history.js";
import { live } from "./live.js";
import { outbox } from "./outbox.js";
import { Transcript } from "./transcript.js";
import { RunningTurn } from "./turn.js";
import { welcome } from "./welcome.js";

/** @import {Outgoing} from "./outbox.js" */

const AWAY_PX = 400;

export class ChatView extends View {
  #history = new History(() => this.#show());
  #composer = new Composer();
  #turn = new RunningTurn();
  #transcript = new Transcript({
    quote: (quote) => this.#composer.write({ quote }),
    stop: (runId) => socket.send({ type: "stop", run_id: runId }),
  });
  #older = h("button", { class: "quiet older", onclick: () => this.#history.loadOlder() }, "Earlier messages");
  #state = h("div", { class: "instead" });
  #scroller = h(
    "div",
    { class: "scroller", role: "region", "aria-label": "Conversation", tabindex: 0 },
    h("div", { class: "column" }, this.#older, this.#state, this.#transcript.element, this.#turn.element),
  );
  #latest = h("button", { class: "latest", hidden: true, onclick: () => this.#toEnd() }, "Latest ↓");
  #testing = h("p", { class: "testing", hidden: true }, "Test mode: nothing here is remembered. Send /test to leave.");
  #spoken = h("p", { class: "unseen", role: "status" });
  /** @type {import("./welcome.js").About | null} */
  #about = null;
  /** @type {Map<Outgoing, string>} Received, and shown as they were until the history has them. By their runs. */
  #landing = new Map();
  /** @type {import("./live.js").Turn | null} */
  #running = null;
  #instead = "";

  connectedCallback() {
    const { signal } = this;
    const dock = h("div", { class: "dock" }, this.#latest, this.#testing, this.#composer.element);
    fill(this, h("h1", { class: "unseen" }, "Chat"), this.#scroller, dock, this.#spoken);
    this.#composer.start(signal);
    this.#composer.element.addEventListener("sent", () => this.#toEnd());
    this.#takeDrops();
    this.#watchScrolling();

    socket.on("changed", ({ topics }) => topics.includes("messages") && this.#history.refresh(), signal);
    socket.on("erased", () => this.#startOver(), signal);
    socket.on("welcome", () => this.#startOver(), signal);
    live.addEventListener("change", () => this.#follow(), { signal });
    outbox.addEventListener("change", () => this.#show(), { signal });
    outbox.addEventListener("received", (event) => this.#land(/** @type {CustomEvent} */ (event).detail), { signal });
    this.#follow();
    this.#startOver();
    const thought = /^about\/(\d+)$/.exec(this.detail)?.[1];
    if (thought) attempt(() => this.#talkAbout(thought));
  }

  async #startOver() {
    this.#spoken.textContent = "";
    this.#history.startOver();
    this.#about = await api.get("/about").catch(() => this.#about);
    this.#composer.completion.commands = this.#about?.commands ?? {};
    this.#show();
  }

  /** @param {string} thought */
  async #talkAbout(thought) {
    history.replaceState(null, "", "#chat");
    const { message_id: id, title } = await api.post(`/thoughts/${thought}/talk`);
    this.#composer.write({ quote: { id, text: title } });
  }

  /** A draft stays until the history has its answer, so that nothing jumps in between. */
  async #follow() {
    const ended = this.#running;
    if (ended && ended.run_id !== live.turn?.run_id && socket.isOpen) {
      await this.#history.refresh();
      this.#spoken.textContent = this.#answerTo(ended.run_id)?.text ?? "";
    }
    this.#running = live.turn;
    this.#show();
  }

  /** @param {{message: Outgoing, runId: string | null, testing: boolean}} received */
  async #land({ message, runId, testing }) {
    if (runId && !testing) this.#landing.set(message, runId);
    await this.#history.refresh();
    this.#landing.delete(message);
    this.#show();
  }

  /** @param {string} runId */
  #answerTo(runId) {
    return this.#history.entries?.findLast(({ role, run_id }) => role === "assistant" && run_id === runId);
  }

  #show() {
    const { entries, hasOlder, testing } = this.#history;
    const landing = [...this.#landing].filter(([, runId]) => !entries?.some(({ run_id }) => run_id === runId));
    const unsent = [...landing.map(([message]) => message), ...outbox.messages.values()];
    const turn = this.#running && !this.#answerTo(this.#running.run_id) ? this.#running : null;
    this.#transcript.show(entries ?? [], entries ? live.notes : [], unsent);
    this.#turn.show(turn);
    this.#older.hidden = !hasOlder;
    this.#testing.hidden = !testing;
    this.#showState(!this.#transcript.element.childElementCount && !turn);
  }

  /** @param {boolean} isEmpty */
  #showState(isEmpty) {
    const { entries, problem } = this.#history;
    const instead = JSON.stringify([isEmpty, !entries, problem, this.#about]);
    if (instead === this.#instead) return;
    this.#instead = instead;
    this.#scroller.ariaBusy = String(!entries && !problem);
    const retry = h("button", { onclick: () => this.#startOver() }, "Try again");
    if (!entries) fill(this.#state, problem ? state("alert", "That didn’t load", problem, retry) : skeleton());
    else fill(this.#state, isEmpty && welcome(this.#about, (text) => this.#composer.write({ text })));
  }

  /** The column is laid out from its end, so there `scrollTop` is 0, and it stays put as messages come. */
  #toEnd() {
    this.#scroller.scrollTop = 0;
  }

  #watchScrolling() {
    const scroller = this.#scroller;
    scroller.addEventListener("scroll", () => {
      const above = scroller.scrollHeight - scroller.clientHeight + scroller.scrollTop;
      this.#latest.hidden = scroller.scrollTop > -AWAY_PX;
      if (above < AWAY_PX && this.#history.hasOlder && !this.#history.problem) this.#history.loadOlder();
    });
  }

  #takeDrops() {
    this.addEventListener("dragover", (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      this.classList.add("dropping");
    });
    this.addEventListener("dragleave", () => this.classList.remove("dropping"));
    this.addEventListener("drop", (event) => {
      this.classList.remove("dropping");
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      this.#composer.attach([...event.dataTransfer.files]);
    });
  }
}

customElements.define("penny-chat", ChatView);
