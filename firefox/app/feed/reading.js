/** One thought in full. Opening it is reading it. */

import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { iconButton, modal } from "../lib/parts.js";
import { prose, sourceList } from "../lib/prose.js";
import { when } from "../lib/time.js";
import { byline, picture, Thumbs, tint } from "./card.js";

/**
 * @param {number | string} id
 * @param {AbortSignal} signal
 */
export async function read(id, signal) {
  const thought = await api.get(`/thoughts/${encodeURIComponent(id)}`);
  if (signal.aborted || document.querySelector("dialog.reading")) return;
  const title = thought.title.trim() || "Untitled";
  const cover = thought.pictured ? picture(thought.id, () => cover?.remove()) : null;
  const talk = () => (location.hash = `chat/about/${thought.id}`);
  const dialog = modal(
    title,
    iconButton("close", "Close", () => dialog.close()),
    cover,
    h(
      "div",
      { class: "stack" },
      h(
        "header",
        {},
        h("p", { class: "byline", dir: "auto" }, byline(thought)),
        h("h2", { dir: "auto" }, title),
        h("p", { class: "muted" }, when(thought.time), thought.shared && " · Sent to you"),
      ),
      prose(thought.prose, thought.sources),
      sourceList(thought.sources),
      thought.set_aside && h("p", { class: "muted" }, `Why I didn’t send it: ${thought.set_aside}`),
    ),
    h(
      "footer",
      {},
      new Thumbs(thought).element,
      h("button", { type: "button", class: "primary", onclick: talk }, icon("chat"), "Talk about this"),
    ),
  );
  dialog.className = "reading";
  dialog.dataset.tint = `${tint(thought)}`;
  await api.post(`/thoughts/${thought.id}/read`);
}
