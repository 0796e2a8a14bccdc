/** Offers the commands that begin with what has been typed. */

import { fill, h } from "../lib/dom.js";

export class Completion {
  element = h("div", { id: "commands", class: "commands", role: "listbox", "aria-label": "Commands", hidden: true });
  /** @type {Record<string, string>} */
  commands = {};
  /** @type {string[]} */
  #names = [];
  #chosen = 0;
  #box;

  /** @param {HTMLTextAreaElement} box */
  constructor(box) {
    this.#box = box;
    box.setAttribute("aria-controls", this.element.id);
    box.ariaAutoComplete = "list";
    box.addEventListener("blur", () => this.#offer([]));
    this.element.addEventListener("mousedown", (event) => event.preventDefault());
  }

  update() {
    const typed = /^\/(\w*)$/.exec(this.#box.value)?.[1].toLowerCase();
    this.#offer(typed === undefined ? [] : Object.keys(this.commands).filter((name) => name.startsWith(typed)));
  }

  /**
   * Whether the key was for the list. Enter on a command that is typed in full sends it.
   * @param {KeyboardEvent} event
   */
  takes({ key, shiftKey }) {
    const [count, name] = [this.#names.length, this.#names[this.#chosen]];
    if (!count || shiftKey) return false;
    if (key === "ArrowDown") this.#offer(this.#names, (this.#chosen + 1) % count);
    else if (key === "ArrowUp") this.#offer(this.#names, (this.#chosen + count - 1) % count);
    else if (key === "Escape") this.#offer([]);
    else if (key === "Tab" || (key === "Enter" && this.#box.value !== `/${name}`)) this.#complete(name);
    else return false;
    return true;
  }

  /** @param {string} name */
  #complete(name) {
    this.#box.value = `/${name} `;
    this.#box.dispatchEvent(new Event("input"));
  }

  /** @param {string[]} names */
  #offer(names, chosen = 0) {
    [this.#names, this.#chosen] = [names, chosen];
    const options = names.map((name, n) =>
      h(
        "div",
        { id: `command-${n}`, role: "option", "aria-selected": `${n === chosen}`, onclick: () => this.#complete(name) },
        h("code", {}, `/${name}`),
        h("span", { class: "muted" }, this.commands[name].replaceAll("`", "")),
      ),
    );
    fill(this.element, ...options);
    this.element.hidden = !names.length;
    options[chosen]?.scrollIntoView({ block: "nearest" });
    if (names.length) this.#box.setAttribute("aria-activedescendant", options[chosen].id);
    else this.#box.removeAttribute("aria-activedescendant");
  }
}
