/** What no history holds: the running turn, and words that only pass by. It is kept up while another page is shown. */

import { socket } from "../lib/socket.js";
import { draft, quoteOf } from "./draft.js";
import { outbox } from "./outbox.js";

/** @import {Prose, Source} from "../lib/prose.js" */
/** @import {MadeFile} from "./files.js" */
/** @import {Outgoing} from "./outbox.js" */

/** @typedef {{run_id: string, channel: string, status: string, draft: Prose[]}} Turn */
/** @typedef {{id: string, text: string, prose: Prose[], sources: Source[], files: MadeFile[]}} Passing */
/** @typedef {{key: string, said: Passing | Outgoing, after?: number}} Note `after` is the newest message before it. */

class Live extends EventTarget {
  /** @type {Turn | null} */
  turn = null;
  /** @type {Note[]} */
  notes = [];
  /** @type {Set<string>} Runs in test mode that have yet to reply. */
  #awaited = new Set();

  constructor() {
    super();
    socket.on("working", ({ turn }) => this.#show(turn));
    socket.on("lost", () => this.#show(null));
    socket.on("erased", () => this.#clear());
    socket.on("welcome", () => {
      this.#clear(); // Something may have been forgotten meanwhile.
      if (this.#awaited.size) socket.send({ type: "catch_up", run_ids: [...this.#awaited].slice(-100) });
    });
    socket.on("passing", (reply) => {
      this.#awaited.delete(reply.id);
      this.#add({ key: `reply ${reply.id}`, said: reply });
    });
    outbox.addEventListener("received", (event) => {
      const { message, runId, testing } = /** @type {CustomEvent} */ (event).detail;
      if (!testing) return;
      const reply = this.notes.findIndex(({ key }) => key === `reply ${runId}`);
      if (reply < 0) this.#awaited.add(runId);
      this.#add({ key: `asked ${runId}`, said: { ...message, frame: undefined } }, reply);
    });
  }

  /**
   * @param {Note} note
   * @param {number} [before] An index among the notes.
   */
  #add(note, before = -1) {
    if (this.notes.some(({ key }) => key === note.key)) return;
    this.notes.splice(before < 0 ? this.notes.length : before, 0, note);
    this.#show(this.turn);
  }

  #clear() {
    this.notes = [];
    draft.quote = quoteOf(draft.quote?.id);
    this.#show(this.turn);
  }

  /** @param {Turn | null} turn */
  #show(turn) {
    this.turn = turn;
    this.dispatchEvent(new Event("change"));
  }
}

export const live = new Live();
