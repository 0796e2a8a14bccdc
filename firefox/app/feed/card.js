/** A thought as a card, and the parts that its modal shares. */

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { iconButton, toast } from "../lib/parts.js";
import { day, when } from "../lib/time.js";

/**
 * @typedef {{id: number, title: string, excerpt: string, hosts: string[], time: string, seed: string,
 *   seed_kind: string, valence: "like" | "dislike" | null, is_new: boolean, pictured: boolean}} Thought
 */

const TINTS = 6;

/** @param {Thought} thought */
export function byline({ seed, seed_kind: kind }) {
  if (kind === "private") return "Something on your mind";
  if (!seed) return "While exploring";
  return { like: `Because you like ${seed}`, free: `While exploring ${seed}` }[kind] ?? `You asked about ${seed}`;
}

/**
 * One topic always has the same colour.
 * @param {Thought} thought
 */
export function tint({ seed }) {
  return [...seed].reduce((sum, sign) => (sum * 31 + sign.charCodeAt(0)) % 9973, 0) % TINTS;
}

/**
 * It comes from Penny, with the token, which a plain `src` could not send.
 * @param {number} id
 * @param {() => void} missing
 */
export function picture(id, missing) {
  const frame = h("div", { class: "picture" });
  api.blob(`/thoughts/${id}/image`).then((blob) => {
    const image = h("img", { src: URL.createObjectURL(blob), alt: "" });
    image
      .decode()
      .then(() => fill(frame, image), missing)
      .finally(() => URL.revokeObjectURL(image.src));
  }, missing);
  return frame;
}

export class Thumbs {
  /** @type {Thought["valence"]} */
  #valence = null;
  #thought;
  #like = iconButton("up", "More like this", () => this.#rate("like"));
  #dislike = iconButton("down", "Less like this", () => this.#rate("dislike"));
  element = h("div", { class: "thumbs" }, this.#like, this.#dislike);

  /** @param {Thought} thought */
  constructor(thought) {
    this.#thought = thought;
    this.show(thought.valence);
  }

  /** @param {Thought["valence"]} valence */
  show(valence) {
    this.#valence = valence;
    this.#like.ariaPressed = String(valence === "like");
    this.#dislike.ariaPressed = String(valence === "dislike");
  }

  /** @param {"like" | "dislike"} pressed A second press takes it back. */
  async #rate(pressed) {
    const valence = pressed === this.#valence ? null : pressed;
    const { id, seed, seed_kind: kind } = this.#thought;
    await api.post(`/thoughts/${id}/reaction`, { valence });
    this.show(valence);
    if (valence === "like" && kind === "free" && seed) toast(`“${seed}” is now among your likes, in Memory.`);
  }
}

/** It outlives a refresh, and so keeps its picture and the focus. */
export class Card {
  #thumbs;
  #new = h("span", { class: "new", role: "img", "aria-label": "New", title: "New" });

  /**
   * @param {Thought} thought
   * @param {() => void} open
   */
  constructor(thought, open) {
    const { id, title, excerpt, hosts, time } = thought;
    const cover = thought.pictured ? picture(id, () => cover?.remove()) : null;
    const from = [hosts[0], hosts.length > 1 && `+${hosts.length - 1}`].filter(Boolean).join(" ");
    this.thought = thought;
    this.#thumbs = new Thumbs(thought);
    this.element = h(
      "article",
      { class: "thought", "data-tint": tint(thought) },
      cover,
      h(
        "header",
        {},
        icon("spark"),
        h("p", { class: "byline", dir: "auto" }, byline(thought)),
        h("h2", { dir: "auto" }, h("button", { type: "button", onclick: open }, title.trim() || "Untitled")),
      ),
      h("p", { class: "excerpt", dir: "auto" }, excerpt),
      h(
        "footer",
        {},
        this.#new,
        h("p", { class: "muted" }, when(time, day(time)), from && ` · ${from}`),
        this.#thumbs.element,
      ),
    );
    this.show(thought);
  }

  /** @param {Thought} thought */
  show(thought) {
    this.thought = thought;
    this.#new.hidden = !thought.is_new;
    this.#thumbs.show(thought.valence);
  }
}
