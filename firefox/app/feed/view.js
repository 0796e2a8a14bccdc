/** What she found while you were away. `#thoughts/12` opens one. */

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { attempt, choices, pageHead, searchBox, state } from "../lib/parts.js";
import { socket } from "../lib/socket.js";
import { loaded, View } from "../lib/view.js";
import { Grid } from "./grid.js";
import { read } from "./reading.js";

export class FeedView extends View {
  /** @type {"new" | "archive"} */
  #shelf = "new";
  #words = "";
  /** @type {Grid | undefined} */
  #grid;
  #readAll = h("button", { type: "button", hidden: true }, icon("check"), "Mark all read");
  #shelves = choices("Shelf", { new: "New", archive: "Archive" }, this.#shelf, (shelf) => this.#turnTo(shelf, ""));
  #search = searchBox("Search", (words) => this.#turnTo(this.#shelf, words));
  /** @type {ReturnType<typeof loaded> | undefined} */
  #body;

  connectedCallback() {
    this.#body = loaded(async () => {
      const query = { shelf: this.#words ? "all" : this.#shelf, q: this.#words };
      const grid = (this.#grid = new Grid(query, this.#emptiness(), this.signal));
      await this.#refresh();
      return grid.element;
    });
    this.#readAll.addEventListener("click", () => attempt(() => this.#markAllRead()));
    const head = pageHead("Thoughts", "Found while you were away.", this.#readAll);
    const tools = h("div", { class: "row" }, this.#shelves, h("div", { class: "grow" }, this.#search));
    fill(this, h("div", { class: "page wide" }, head, tools, this.#body.element));
    socket.watch("thoughts", () => this.#catchUp(), this.signal);
    if (this.detail) attempt(() => read(this.detail, this.signal));
  }

  /**
   * @param {"new" | "archive"} shelf
   * @param {string} words
   */
  #turnTo(shelf, words) {
    [this.#shelf, this.#words] = [shelf, words];
    if (!words) this.#search.value = "";
    // A search goes through both shelves, so neither is shown as chosen.
    const [fresh, archive] = this.#shelves.children;
    fresh.ariaPressed = String(!words && shelf === "new");
    archive.ariaPressed = String(!words && shelf === "archive");
    this.#body?.load();
  }

  async #refresh() {
    await this.#grid?.refresh();
    this.#readAll.hidden = Boolean(this.#words) || !this.#grid?.hasNew;
  }

  #catchUp() {
    if (this.#grid?.element.isConnected) attempt(() => this.#refresh());
    else this.#body?.load();
  }

  async #markAllRead() {
    await api.post("/thoughts/read", { up_to: this.#grid?.newest });
    this.#shelves.querySelector("button")?.focus();
    await this.#body?.load();
  }

  #emptiness() {
    if (this.#words) return state("search", "No thought matches", "Try fewer words, or a part of one.");
    if (this.#shelf === "archive")
      return state(
        "archive",
        "The archive is empty",
        "Thoughts come here once you have read them, or I have sent them.",
      );
    const likes = h("a", { href: "#memory" }, "Tell me what you like");
    return state("spark", "Nothing new", "I look into what you like while you’re away, and put it here.", likes);
  }
}

customElements.define("penny-feed", FeedView);
