/** The conversation on the page. An element that has not changed is left alone, with its focus and its selection. */

import { h } from "../lib/dom.js";
import { day } from "../lib/time.js";
import { message, outgoingMessage, passingMessage } from "./message.js";

/** @import {Entry} from "./history.js" */
/** @import {Note} from "./live.js" */
/** @import {Outgoing} from "./outbox.js" */

/** @typedef {[key: string, build: () => HTMLElement]} Row */

export class Transcript {
  element = h("div", { class: "transcript" });
  /** @type {Map<string, HTMLElement>} */
  #shown = new Map();
  /** @type {WeakMap<Entry, string>} */
  #keys = new WeakMap();
  #actions;

  /** @param {Parameters<typeof message>[1]} actions */
  constructor(actions) {
    this.#actions = actions;
  }

  /**
   * @param {Entry[]} entries
   * @param {Note[]} notes
   * @param {Outgoing[]} unsent
   */
  show(entries, notes, unsent) {
    const newest = Math.max(0, ...entries.map(({ id }) => id));
    const placed = Map.groupBy(notes, (note) => entries.findLastIndex(({ id }) => id <= (note.after ??= newest)));
    const notesAfter = (/** @type {number} */ index) => (placed.get(index) ?? []).map(noteRow);
    this.#arrange([
      ...notesAfter(-1),
      ...entries.flatMap((entry, n) => [...dividers(entry, entries[n - 1]), this.#row(entry), ...notesAfter(n)]),
      ...unsent.map((each) => /** @type {Row} */ ([each.id, () => outgoingMessage(each, "Sending…")])),
    ]);
  }

  /**
   * @param {Entry} entry
   * @returns {Row}
   */
  #row(entry) {
    const key = this.#keys.get(entry) ?? JSON.stringify(entry);
    this.#keys.set(entry, key);
    return [key, () => Object.assign(message(entry, this.#actions), { id: `message-${entry.id}` })];
  }

  /** @param {Row[]} rows */
  #arrange(rows) {
    const focused = document.activeElement;
    const [within, label] = [focused?.closest(".message")?.id, focused?.ariaLabel];
    const wanted = new Map(rows.map(([key, build]) => [key, this.#shown.get(key) ?? build()]));
    for (const [key, element] of this.#shown) if (!wanted.has(key)) element.remove();
    let next = this.element.firstElementChild;
    for (const element of wanted.values()) {
      if (element === next) next = next.nextElementSibling;
      else this.element.insertBefore(element, next);
    }
    this.#shown = wanted;
    if (within && !focused?.isConnected)
      [...this.element.querySelectorAll("button")]
        .find((b) => b.ariaLabel === label && b.closest(`#${within}`))
        ?.focus();
  }
}

/**
 * @param {Entry} entry
 * @param {Entry | undefined} before
 * @returns {Row[]}
 */
function dividers({ time }, before) {
  if (before && new Date(before.time).toDateString() === new Date(time).toDateString()) return [];
  const name = day(time);
  return [[name, () => h("h2", { class: "day" }, name)]];
}

/**
 * @param {Note} note
 * @returns {Row}
 */
function noteRow({ key, said }) {
  return [key, () => ("prose" in said ? passingMessage(said) : outgoingMessage(said, "Test mode"))];
}
