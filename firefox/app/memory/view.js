/** All that she has learned, kind by kind. `#memory/fact` opens one. */

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { choices, pageHead, searchBox, state } from "../lib/parts.js";
import { socket } from "../lib/socket.js";
import { loaded, View } from "../lib/view.js";
import { entryRow } from "./entry.js";
import { editPreference } from "./forms.js";

/** @import {Entry, Kind} from "./entry.js" */

const PAGE = 50;
/** @type {Record<Kind, string>} */
const TITLES = {
  preference: "Likes",
  fact: "Facts",
  decision: "Decisions",
  thread: "Threads",
  insight: "Insights",
  knowledge: "Knowledge",
  note: "Notes",
};
/** @type {Record<Kind, string>} */
const HOW_THEY_COME = {
  preference: "I pick up likes and dislikes as we talk. You can also add them here.",
  fact: "I note what you tell me about yourself. /remember saves something at once.",
  decision: "I note what you decide, and why. /decide saves one at once.",
  thread: "Matters that you have left open, like a flat to find, are kept here.",
  insight: "I note how you like to be spoken to.",
  knowledge: "I keep a summary of each page that I read for you.",
  note: "Agents that you connect can save notes here.",
};
const KINDS = /** @type {Kind[]} */ (Object.keys(TITLES));

export class MemoryView extends View {
  /** @type {Kind} */
  #kind = "preference";
  #words = "";
  #offset = 0;
  #counts = KINDS.map(() => h("span", { class: "count" }));
  #ended = h("input", { type: "checkbox", role: "switch", onchange: () => this.#turnTo(0) });
  #past = h("label", { class: "row muted" }, this.#ended, "Show what no longer holds");
  /** @type {ReturnType<typeof loaded> | undefined} */
  #body;

  connectedCallback() {
    this.#kind = KINDS.find((kind) => kind === this.detail) ?? this.#kind;
    const kinds = choices("Kind", TITLES, this.#kind, (kind) => {
      this.#kind = kind;
      this.#turnTo(0);
    });
    for (const [index, count] of this.#counts.entries()) kinds.children[index].append(count);
    const search = searchBox("Search my memory", (words) => {
      this.#words = words;
      this.#turnTo(0);
    });
    const addLike = () => editPreference(null, () => /** @type {HTMLElement} */ (kinds.children[0]).click());
    const add = h("button", { type: "button", onclick: addLike }, icon("plus"), "Add a like");
    this.#body = loaded(() => this.#list());
    this.#body.element.tabIndex = -1;
    const head = pageHead("Memory", "What I know, and from where.", add);
    const tools = h("div", { class: "row between" }, kinds, this.#past);
    fill(this, h("div", { class: "page" }, head, h("div", { class: "stack" }, search, tools), this.#body.element));
    socket.watch("memory", () => this.#refresh(), this.signal);
  }

  /** @param {number} offset */
  #turnTo(offset) {
    this.#offset = offset;
    return this.#body?.load();
  }

  /** The focus returns to the same button of the same entry, or else to the list. */
  async #refresh() {
    const list = this.#body?.element;
    const focused = list?.contains(document.activeElement) ? document.activeElement : null;
    const id = focused?.closest("li")?.dataset.id;
    await this.#body?.load();
    if (!focused || document.activeElement !== document.body) return;
    const buttons = list?.querySelectorAll(`li[data-id="${id}"] button`) ?? [];
    const same = [...buttons].find(({ ariaLabel }) => ariaLabel === focused.ariaLabel);
    /** @type {HTMLElement | undefined} */ (same ?? list)?.focus({ preventScroll: true });
  }

  /** @returns {Promise<HTMLElement>} */
  async #list() {
    const [kind, offset] = [this.#kind, this.#offset];
    this.#past.hidden = ["preference", "knowledge", "note"].includes(kind);
    const query = { q: this.#words, ended: this.#ended.checked, limit: PAGE, offset };
    /** @type {{entries: Entry[], counts: Record<Kind, number>}} */
    const { entries, counts } = await api.get(`/learned/${kind}`, query);
    if (query.q === this.#words)
      for (const [index, count] of this.#counts.entries()) count.textContent = counts[KINDS[index]].toLocaleString();
    if (!entries.length && offset && offset === this.#offset) {
      this.#offset -= PAGE;
      return this.#list();
    }
    if (!entries.length) return this.#emptiness(kind, counts);
    // A dialog gives the focus back as it closes, which is just after it has reported the change.
    const changed = () => setTimeout(() => this.#refresh());
    const list = h("ul", { class: "list" }, ...entries.map((entry) => entryRow(kind, entry, changed)));
    return h("div", { class: "stack" }, list, counts[kind] > PAGE && this.#pager(offset, counts[kind]));
  }

  /**
   * @param {number} offset
   * @param {number} total
   */
  #pager(offset, total) {
    const end = Math.min(offset + PAGE, total);
    /** @param {number} to */
    const turn = (to) => async () => {
      await this.#turnTo(to);
      this.#body?.element.focus({ preventScroll: true });
      this.scrollIntoView();
    };
    return h(
      "div",
      { class: "row between" },
      h("button", { type: "button", disabled: !offset, onclick: turn(offset - PAGE) }, "Newer"),
      h("p", { class: "muted" }, `${offset + 1}–${end} of ${total.toLocaleString()}`),
      h("button", { type: "button", disabled: end === total, onclick: turn(end) }, "Older"),
    );
  }

  /**
   * @param {Kind} kind
   * @param {Record<Kind, number>} counts
   */
  #emptiness(kind, counts) {
    if (!this.#words) return state("book", "Nothing here yet", HOW_THEY_COME[kind]);
    const others = KINDS.filter((other) => counts[other]).map((other) => TITLES[other]);
    const hint = others.length ? `There is something under ${new Intl.ListFormat("en").format(others)}.` : "";
    return state("search", "No match here", hint || "Try fewer words, or a part of one.");
  }
}

customElements.define("penny-memory", MemoryView);
