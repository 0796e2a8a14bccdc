/** Where a message is written, with whatever goes along. */

import { isAddOn } from "../lib/account.js";
import { fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { iconButton } from "../lib/parts.js";
import { socket } from "../lib/socket.js";
import { Completion } from "./completion.js";
import { draft, saveDraft } from "./draft.js";
import { live } from "./live.js";
import { chip } from "./message.js";
import { outbox } from "./outbox.js";

/** @import {Child} from "../lib/dom.js" */
/** @import {Draft} from "./draft.js" */
/** @import {Tab} from "./outbox.js" */

const MAX_FILES = 10;
const MAX_MEGABYTES = 20;
const EXCERPT_CHARS = 300;
const OFFLINE = "Not sent, since Penny can’t be reached. Your message stays here.";
/** Safari ends a composition before the Enter that confirms it, and marks that key thus. */
const COMPOSING = 229;

export class Composer {
  #box = h("textarea", { rows: 1, dir: "auto", placeholder: "Message Penny", "aria-label": "Message" });
  #along = h("div", { class: "along" });
  #problem = h("p", { class: "error", role: "alert" });
  #picker = h("input", { type: "file", multiple: true, hidden: true });
  #include = h("input", { type: "checkbox", role: "switch", "aria-label": "Include page content" });
  #title = h("bdi");
  #page = h("label", { class: "include", hidden: true }, this.#include, h("span", {}, "Include page"), this.#title);
  #send = h("button", { class: "primary", title: "Send", "aria-label": "Send" }, icon("send"));
  #stop = iconButton("stop", "Stop", () => live.turn && socket.send({ type: "stop", run_id: live.turn.run_id }));
  /** @type {Tab | null} */
  #tab = null;
  completion = new Completion(this.#box);
  element = h(
    "form",
    { class: "composer" },
    this.completion.element,
    this.#problem,
    this.#page,
    h(
      "div",
      { class: "sheet" },
      this.#along,
      iconButton("clip", "Attach files", () => this.#picker.click()),
      this.#box,
      this.#stop,
      this.#send,
    ),
    this.#picker,
  );

  /** @param {AbortSignal} signal */
  start(signal) {
    const box = this.#box;
    box.addEventListener("input", () => this.#edit({ text: box.value }));
    box.addEventListener("keydown", (event) => this.#key(event));
    box.addEventListener("paste", (event) => {
      // A word processor copies a picture of its text along with the text.
      if (!event.clipboardData?.files.length || event.clipboardData.types.includes("text/rtf")) return;
      event.preventDefault();
      this.attach([...event.clipboardData.files]);
    });
    this.#picker.addEventListener("change", () => {
      this.attach([...(this.#picker.files ?? [])]);
      this.#picker.value = "";
    });
    this.#include.addEventListener("change", () => this.#show());
    this.element.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit();
    });
    outbox.addEventListener("returned", (event) => this.#show(/** @type {CustomEvent} */ (event).detail), { signal });
    live.addEventListener("change", () => (this.#stop.hidden = !live.turn), { signal });
    socket.on("erased", () => this.#show(), signal);
    socket.on("welcome", () => this.#show(this.#problem.textContent === OFFLINE ? "" : undefined), signal);
    addEventListener("resize", () => this.#fit(), { signal });
    this.#stop.hidden = !live.turn;
    this.#show();
    if (!matchMedia("(pointer: coarse)").matches) box.focus(); // A phone would raise its keyboard.
    if (isAddOn) this.#watchBrowser(signal);
  }

  /** @param {Partial<Draft>} change */
  write(change) {
    this.#edit(change);
    this.#box.focus();
  }

  /** @param {File[]} added */
  attach(added) {
    const files = [...draft.files, ...added];
    if (files.length > MAX_FILES) return this.#show(`I take ${MAX_FILES} files at a time. Send the rest afterwards.`);
    if (files.reduce((bytes, { size }) => bytes + size, 0) > MAX_MEGABYTES * 1e6)
      return this.#show(`One message takes ${MAX_MEGABYTES} MB of files. Attach a smaller copy, or a part.`);
    this.write({ files });
  }

  /** @param {AbortSignal} signal */
  async #watchBrowser(signal) {
    const { watchSelection, watchTab } = await import("../../addon/page.js");
    if (signal.aborted) return;
    watchSelection((selection) => this.write({ selection }), signal);
    watchTab((tab) => {
      // The owner agreed to one page, and not to whichever comes next.
      if (tab?.url !== this.#tab?.url) this.#include.checked = false;
      this.#tab = tab;
      this.#page.hidden = !tab;
      this.#title.textContent = this.#page.title = tab?.title ?? "";
      this.#show();
    }, signal);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (event.isComposing || event.keyCode === COMPOSING) return;
    if (this.completion.takes(event)) return event.preventDefault();
    if (event.key === "Escape") this.#edit({ quote: null });
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    this.#submit();
  }

  get #isEmpty() {
    return !(draft.text.trim() || draft.files.length || draft.selection || this.#include.checked);
  }

  #submit() {
    if (this.#isEmpty) return;
    if (outbox.isCutOff) return this.#show(OFFLINE);
    outbox.send({ ...draft }, this.#include.checked ? this.#tab : null);
    this.#include.checked = false;
    this.write({ text: "", quote: null, files: [], selection: null });
    this.element.dispatchEvent(new Event("sent"));
  }

  /** @param {Partial<Draft>} change */
  #edit(change) {
    Object.assign(draft, change);
    saveDraft();
    this.#show("");
    this.completion.update();
  }

  /** @param {string} [problem] Left out, the one that is shown stays. */
  #show(problem) {
    const { text, quote, selection, files } = draft;
    if (problem !== undefined) this.#problem.textContent = problem;
    if (this.#box.value !== text) this.#box.value = text;
    this.#send.disabled = this.#isEmpty;
    /** @type {(label: string, change: Partial<Draft>) => HTMLElement} */
    const remove = (label, change) => iconButton("close", label, () => this.write(change));
    fill(
      this.#along,
      quote && excerpt("Replying to", quote.text, remove("Remove the quote", { quote: null })),
      selection && excerpt(selection.title, selection.text, remove("Remove the selection", { selection: null })),
      ...files.map((file) =>
        chip(
          { form: "file", name: file.name },
          remove(`Remove ${file.name}`, { files: files.filter((f) => f !== file) }),
        ),
      ),
    );
    this.#fit();
  }

  #fit() {
    this.#box.style.height = "auto";
    this.#box.style.height = `${this.#box.scrollHeight}px`;
  }
}

/**
 * @param {string} title
 * @param {string} text
 * @param {Child} button
 */
function excerpt(title, text, button) {
  const words = h("p", { class: "quoted" }, h("b", {}, title), " ", h("bdi", {}, text.slice(0, EXCERPT_CHARS)));
  return h("div", { class: "excerpt" }, words, button);
}
