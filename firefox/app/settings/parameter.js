/** One parameter's row. It is saved when it is changed, and the server alone judges the value. */

import { api, reason } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { iconButton } from "../lib/parts.js";

/**
 * @typedef {object} Parameter
 * @property {string} name
 * @property {string} group
 * @property {string} help
 * @property {"boolean" | "integer" | "number" | "string"} type
 * @property {string[]} choices
 * @property {string} value
 * @property {string} default
 * @property {string} unset
 * @property {"default" | "environment" | "set here"} origin
 */

const ORIGINS = { default: "", environment: "From the environment", "set here": "Set by you" };

export class ParameterRow {
  #parameter;
  #control;
  #origin = h("span", { class: "badge" });
  #problem;
  #reset;

  /** @param {Parameter} parameter */
  constructor(parameter) {
    const { name, help } = (this.#parameter = parameter);
    const label = name[0] + name.slice(1).toLowerCase().replaceAll("_", " ");
    this.#control = Object.assign(controlFor(parameter), { id: name });
    this.#control.setAttribute("aria-describedby", `${name}-help ${name}-problem`);
    this.#control.addEventListener("change", () => this.#send(api.put, { value: this.#typed }));
    this.#problem = h("p", { class: "error", role: "alert", id: `${name}-problem` });
    this.#reset = iconButton("undo", `Reset ${label} to ${parameter.unset}`, () => {
      this.#control.focus();
      return this.#send(api.delete);
    });
    const explained = help.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
    this.element = h(
      "div",
      { class: "parameter" },
      h(
        "div",
        { class: "grow" },
        h("p", { class: "row" }, h("label", { for: name }, label), this.#origin),
        h("p", { class: "muted", id: `${name}-help` }, ...explained, ` Default: ${parameter.default}.`),
      ),
      h("div", { class: "control" }, this.#reset, this.#control),
      this.#problem,
    );
    this.#typed = parameter.value;
    this.show(parameter);
  }

  /** @param {string[]} words In lower case. */
  matches(words) {
    const { name, group, help, origin } = this.#parameter;
    const text = `${name} ${group} ${help} ${ORIGINS[origin]}`.toLowerCase();
    return words.every((word) => text.includes(word));
  }

  /**
   * What is being typed stays.
   * @param {Parameter} parameter
   */
  show(parameter) {
    if (this.#typed === this.#parameter.value) this.#typed = parameter.value;
    this.#parameter = parameter;
    fill(this.#origin, ORIGINS[parameter.origin]);
    this.#origin.hidden = parameter.origin === "default";
    this.#reset.hidden = parameter.origin !== "set here";
  }

  get #typed() {
    const control = this.#control;
    return control.type === "checkbox" && "checked" in control ? String(control.checked) : control.value;
  }

  set #typed(value) {
    const control = this.#control;
    if (control.type === "checkbox" && "checked" in control) control.checked = value === "true";
    else control.value = value;
  }

  /**
   * @param {typeof api.put} request
   * @param {{value: string}} [body]
   */
  async #send(request, body) {
    const sent = this.#typed;
    try {
      const saved = await request(`/parameters/${this.#parameter.name}`, body);
      this.show(saved);
      if (this.#typed === sent) this.#typed = saved.value;
      this.#complain("");
    } catch (error) {
      this.#complain(reason(error));
    }
  }

  /** @param {string} problem */
  #complain(problem) {
    this.#problem.textContent = problem;
    this.#control.ariaInvalid = String(Boolean(problem));
    if (problem) this.#problem.scrollIntoView({ block: "nearest" });
  }
}

/** @param {Parameter} parameter */
function controlFor({ type, choices, default: usual }) {
  if (type === "boolean") return h("input", { type: "checkbox", role: "switch" });
  if (choices.length) return h("select", {}, ...choices.map((choice) => h("option", {}, choice)));
  // A field of type `number` would turn a slip into an empty value, and change under a scrolling wheel.
  const inputmode = { integer: "numeric", number: "decimal", string: "text" }[type];
  return h("input", { inputmode, autocomplete: "off", spellcheck: "false", class: usual.length > 12 && "long" });
}
