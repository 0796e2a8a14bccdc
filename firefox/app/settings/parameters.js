/** All runtime parameters, as the server declares them: folded by group, and searchable. */

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted, fold } from "../lib/fold.js";
import { attempt, searchBox } from "../lib/parts.js";
import { socket } from "../lib/socket.js";
import { View, loaded } from "../lib/view.js";
import { ParameterRow } from "./parameter.js";
import { sectionHead } from "./section.js";

/** @import {Parameter} from "./parameter.js" */

class Group {
  #count = h("span", { class: "muted" });
  #rows;

  /**
   * @param {string} title
   * @param {Parameter[]} parameters
   */
  constructor(title, parameters) {
    this.#rows = new Map(parameters.map((parameter) => [parameter.name, new ParameterRow(parameter)]));
    const rows = () => h("div", {}, ...this.#rows.values().map((row) => row.element));
    this.element = fold(title, [h("strong", {}, title), this.#count], rows);
    this.show(parameters);
  }

  /** @param {Parameter[]} parameters */
  show(parameters) {
    for (const parameter of parameters) this.#rows.get(parameter.name)?.show(parameter);
    const changed = parameters.filter(({ origin }) => origin !== "default").length;
    this.#count.textContent = changed
      ? `${changed} of ${parameters.length} changed`
      : counted(parameters.length, "parameter");
  }

  /** @param {string[]} words */
  narrow(words) {
    const rows = [...this.#rows.values()];
    for (const row of rows) row.element.hidden = !row.matches(words);
    this.element.hidden = rows.every((row) => row.element.hidden);
    this.element.open = words.length > 0;
  }
}

export class Parameters extends View {
  /** @type {Map<string, Group>} */
  #groups = new Map();
  #none = h("p", { class: "muted", role: "status" });

  connectedCallback() {
    const search = searchBox("Search parameters", (typed) => this.#narrow(typed));
    const head = sectionHead("Parameters", "How I search, recall, think and speak up. The defaults suit most.", search);
    const list = loaded(async () => {
      await this.#refresh();
      return h("div", { class: "list folds" }, ...this.#groups.values().map((group) => group.element));
    });
    fill(this, h("section", { class: "stack" }, head, list.element, this.#none));
    socket.watch("settings", () => attempt(() => this.#refresh()), this.signal);
  }

  async #refresh() {
    /** @type {{parameters: Parameter[]}} */
    const { parameters } = await api.get("/parameters");
    for (const title of new Set(parameters.map(({ group }) => group))) {
      const members = parameters.filter(({ group }) => group === title);
      if (this.#groups.has(title)) this.#groups.get(title)?.show(members);
      else this.#groups.set(title, new Group(title, members));
    }
  }

  /** @param {string} typed */
  #narrow(typed) {
    const groups = [...this.#groups.values()];
    for (const group of groups) group.narrow(typed.toLowerCase().split(/\s+/).filter(Boolean));
    const found = groups.some((group) => !group.element.hidden);
    this.#none.textContent = found ? "" : `No parameter matches “${typed}”. Keys and addresses are set in .env.`;
  }
}

customElements.define("penny-parameters", Parameters);
