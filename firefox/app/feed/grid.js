/** The cards of one shelf or search. A thought that is read stays in its place until the owner leaves the shelf. */

import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { attempt } from "../lib/parts.js";
import { Card } from "./card.js";
import { read } from "./reading.js";

/** @import {Thought} from "./card.js" */

const PAGE = 24;
const LARGEST_PAGE = 200;

export class Grid {
  /** @type {Map<number, Card>} */
  #cards = new Map();
  /** @type {number | null} */
  #next = null;
  #grid = h("div", { class: "thoughts" });
  #more = h("button", { type: "button", onclick: () => attempt(() => this.#extend()) }, "Show more");
  #query;
  #empty;
  #signal;
  hasNew = false;

  /**
   * @param {{shelf: string, q: string}} query
   * @param {HTMLElement} empty
   * @param {AbortSignal} signal
   */
  constructor(query, empty, signal) {
    this.#query = query;
    this.#empty = empty;
    this.#signal = signal;
    this.element = h("div", { class: "stack shelf" }, this.#grid, empty, this.#more);
  }

  get newest() {
    return Math.max(0, ...this.#cards.keys());
  }

  /** Adds what has come, and drops what was forgotten. */
  async refresh() {
    const shown = [...this.#cards.values()];
    const { cards, next } = await api.get("/thoughts/feed", { ...this.#query, limit: PAGE });
    const current = await this.#lookUp(shown.map(({ thought }) => thought.id));
    for (const { thought, element } of shown) {
      if (current.some(({ id }) => id === thought.id)) continue;
      element.remove();
      this.#cards.delete(thought.id);
    }
    // Where the first page ends among cards that are shown already, what follows them still follows.
    if (!this.#cards.has(next) || !this.#cards.has(this.#next ?? next)) this.#next = next;
    this.#show([...cards, ...current]);
  }

  /**
   * @param {number[]} ids
   * @returns {Promise<Thought[]>} Those that still exist.
   */
  async #lookUp(ids) {
    if (!ids.length) return [];
    const { cards } = await api.get(`/thoughts/cards?id=${ids.slice(0, LARGEST_PAGE).join("&id=")}`);
    return [...cards, ...(await this.#lookUp(ids.slice(LARGEST_PAGE)))];
  }

  async #extend() {
    const last = this.#grid.lastElementChild;
    const { cards, next } = await api.get("/thoughts/feed", { ...this.#query, limit: PAGE, before: this.#next });
    this.#next = next;
    this.#show(cards);
    last?.nextElementSibling?.querySelector("button")?.focus();
  }

  /** @param {Thought[]} thoughts */
  #show(thoughts) {
    for (const thought of thoughts) {
      const card = this.#cards.get(thought.id);
      if (card) card.show(thought);
      else this.#cards.set(thought.id, new Card(thought, () => attempt(() => read(thought.id, this.#signal))));
    }
    const ordered = [...this.#cards.values()].sort(
      ({ thought: a }, { thought: b }) => Date.parse(b.time) - Date.parse(a.time) || b.id - a.id,
    );
    // Only newcomers are placed, since moving a card would take the focus from it.
    for (const [place, { element }] of ordered.entries()) {
      if (!element.parentNode) this.#grid.insertBefore(element, this.#grid.children[place] ?? null);
    }
    this.#grid.hidden = !ordered.length;
    this.#empty.hidden = ordered.length > 0;
    this.#more.hidden = this.#next === null;
    this.hasNew = ordered.some(({ thought }) => thought.is_new);
  }
}
