/** The answer that she is working on. */

import { fill, h } from "../lib/dom.js";
import { prose } from "../lib/prose.js";
import { channelName } from "./message.js";

export class RunningTurn {
  #draft = h("div", { class: "draft", "aria-hidden": "true", inert: true });
  #status = h("span", { role: "status" });
  #mark = h("span", { class: "badge" }, "Draft, not yet checked");
  element = h(
    "div",
    { class: "message hers working", hidden: true },
    this.#draft,
    h("footer", {}, h("span", { class: "pulse" }), this.#status, this.#mark),
  );

  /** @param {import("./live.js").Turn | null} turn */
  show(turn) {
    this.element.hidden = !turn;
    this.#draft.hidden = this.#mark.hidden = !turn?.draft.length;
    fill(this.#draft, turn && prose(turn.draft));
    const where = turn && turn.channel !== "browser" ? ` (${channelName(turn.channel)})` : "";
    const status = turn ? `${turn.status || "Thinking…"}${where}` : "";
    if (this.#status.textContent !== status) this.#status.textContent = status;
  }
}
