/** The part of the shared history that a page has loaded, oldest first. */

import { api, reason } from "../lib/api.js";

/** @import {Prose, Source} from "../lib/prose.js" */
/** @import {MadeFile} from "./files.js" */

/** @typedef {{form: "file" | "page" | "selection", name: string, url?: string | null}} Attached */

/**
 * @typedef {object} Entry
 * @property {number} id
 * @property {"user" | "assistant"} role
 * @property {string} text
 * @property {string} time
 * @property {string} channel
 * @property {string} kind
 * @property {string | null} run_id
 * @property {string | null} speaker
 * @property {string | null} reaction
 * @property {string | null} quoted
 * @property {boolean} waiting
 * @property {Attached[]} attachments
 * @property {(Source & {image: string | null})[]} sources
 * @property {MadeFile[]} files
 * @property {Prose[] | null} prose
 */

export class History {
  /** @type {Entry[] | null} Null until it has loaded. */
  entries = null;
  hasOlder = false;
  testing = false;
  problem = "";
  #changed;
  #queue = Promise.resolve();
  #isDue = false;
  #isStale = false;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  /** Fetches the newest messages again. Older ones stay, unless there would be a gap. */
  refresh() {
    if (this.#isDue) return this.#queue;
    this.#isDue = true;
    return this.#inTurn(async () => {
      const held = (!this.#isStale && this.entries) || [];
      this.#isDue = this.#isStale = false;
      const { messages, next, testing } = await api.get("/transcript").catch((error) => {
        this.#isStale ||= !held.length;
        throw error;
      });
      const joint = held.findIndex(({ id }) => id === next);
      this.entries = [...held.slice(0, Math.max(joint, 0)), ...messages.reverse()];
      if (joint <= 0) this.hasOlder = next !== null;
      this.testing = testing;
    });
  }

  /** For when any message may have gone. */
  startOver() {
    this.#isStale = true;
    return this.refresh();
  }

  loadOlder() {
    const before = this.entries?.[0]?.id;
    return this.#inTurn(async () => {
      if (!this.hasOlder || !this.entries || this.entries[0].id !== before) return;
      const { messages, next } = await api.get("/transcript", { before });
      this.entries = [...messages.reverse(), ...this.entries];
      this.hasOlder = next !== null;
    });
  }

  /**
   * One fetch at a time, so that a slow answer cannot bring back what a later one has dropped.
   * @param {() => Promise<void>} work
   */
  #inTurn(work) {
    return (this.#queue = this.#queue.then(async () => {
      this.problem = await work().then(() => "", reason);
      this.#changed();
    }));
  }
}
