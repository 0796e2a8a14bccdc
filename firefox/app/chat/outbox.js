/** Messages on their way. Each is held, and sent again under its own id, until she says that she has it. */

import { socket } from "../lib/socket.js";
import { dropUnsent, keepUnsent, keptUnsent, quoteOf, restore } from "./draft.js";

/** @import {Draft} from "./draft.js" */
/** @import {Attached} from "./history.js" */

/** @typedef {{id: number, title: string, url: string}} Tab */
/** @typedef {{id: string, draft: Draft, attachments: Attached[], frame?: import("../lib/socket.js").Frame}} Outgoing */

const MAX_FRAME_BYTES = 32_000_000;

/** Tells of `change`, of a message `received`, and of one `returned` to the draft with the reason. */
class Outbox extends EventTarget {
  /** @type {Map<string, Outgoing>} */
  messages = new Map();
  /** Not while the socket first connects: what is sent then only has to wait. */
  isCutOff = false;
  #packing = Promise.resolve();

  constructor() {
    super();
    socket.on("welcome", () => this.#sendAgain());
    socket.on("lost", () => (this.isCutOff = true));
    socket.on("problem", ({ id, text }) => this.#giveBack(id, text));
    socket.on("received", ({ id, run_id: runId, testing }) => {
      const message = this.messages.get(id);
      this.#drop(id);
      if (message) this.#tell("received", { message, runId, testing });
    });
  }

  /**
   * @param {Draft} draft
   * @param {Tab | null} tab It is read now, and at no other time.
   * @param {string} id Sorts by time.
   */
  send(draft, tab, id = `${Date.now()}-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`) {
    /** @type {Attached[]} */
    const attachments = draft.files.map(({ name }) => ({ form: "file", name }));
    if (tab) attachments.unshift({ form: "page", name: tab.title });
    if (draft.selection) attachments.unshift({ form: "selection", name: draft.selection.title });
    /** @type {Outgoing} */
    const message = { id, draft, attachments };
    this.messages.set(id, message);
    keepUnsent({ id, text: draft.text, quoteId: draft.quote?.id ?? null, hadMore: attachments.length > 0 });
    this.#tell("change");
    this.#packing = this.#packing
      .then(async () => void socket.send((message.frame = await pack(id, draft, tab))))
      .catch((error) => this.#giveBack(id, error.message));
  }

  #sendAgain() {
    this.isCutOff = false;
    for (const { frame } of this.messages.values()) if (frame) socket.send(frame);
    for (const { id, text, quoteId, hadMore } of keptUnsent().filter(({ id }) => !this.messages.has(id))) {
      const draft = { text, quote: quoteOf(quoteId), files: [], selection: null };
      if (!hadMore) {
        this.send(draft, null, id);
        continue;
      }
      this.messages.set(id, { id, draft, attachments: [] });
      this.#giveBack(id, "This may not have reached me. If it is not above, attach its files and send it again.");
    }
  }

  /**
   * @param {string} id
   * @param {string} why
   */
  #giveBack(id, why) {
    const message = this.messages.get(id);
    if (!message) return;
    restore(message.draft);
    this.#drop(id);
    this.#tell("returned", why);
    this.#tell("change");
  }

  /** @param {string} id */
  #drop(id) {
    this.messages.delete(id);
    dropUnsent(id);
  }

  /**
   * @param {string} type
   * @param {unknown} [detail]
   */
  #tell(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

/**
 * @param {string} id
 * @param {Draft} draft
 * @param {Tab | null} tab
 */
async function pack(id, { text, quote, files, selection }, tab) {
  const page = tab && (await (await import("../../addon/page.js")).readTab(tab.id));
  const frame = {
    type: "message",
    id,
    text: text.toWellFormed(),
    reply_to: quote?.id,
    files: await Promise.all(files.map(encoded)),
    page: page && wellFormed(page),
    selection: selection && wellFormed(selection),
  };
  if (new Blob([JSON.stringify(frame)]).size > MAX_FRAME_BYTES)
    throw new Error("That is too much for one message. Send the page and the files one after the other.");
  return frame;
}

/** @param {Record<string, string>} texts A text that was cut short may end in half an emoji. */
const wellFormed = (texts) => Object.fromEntries(Object.entries(texts).map(([k, text]) => [k, text.toWellFormed()]));

/** @param {File} file */
function encoded(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, mime: file.type, data: String(reader.result).split(",").at(-1) });
    reader.onerror = () => reject(new Error(`“${file.name}” can’t be read. Attach files, not folders.`));
    reader.readAsDataURL(file);
  });
}

export const outbox = new Outbox();
