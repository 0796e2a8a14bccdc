/** The other programs that may use her memory. */

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { live } from "../lib/live.js";
import { formModal, iconButton } from "../lib/parts.js";
import { socket } from "../lib/socket.js";
import { day, when } from "../lib/time.js";
import { View } from "../lib/view.js";
import { sectionHead } from "./section.js";

/** @typedef {{id: number, name: string, scopes: string[], connected: string, last_used: string | null}} App */

const NONE = "None yet. Give an MCP client my address with /mcp after it, and I’ll ask you before it gets in.";

export class Apps extends View {
  #list = live(
    () => api.get("/apps"),
    (/** @type {{apps: App[], scopes: Record<string, string>}} */ { apps, scopes }) => [
      apps.length
        ? h("ul", { class: "list" }, ...apps.map((app) => this.#row(app, scopes)))
        : h("p", { class: "card muted" }, NONE),
    ],
  );

  connectedCallback() {
    const head = sectionHead("Connected apps", "Other agents that use my memory. Each can do only what you allowed.");
    fill(this, h("section", { class: "stack" }, head, this.#list.element));
    socket.watch("apps", this.#list.load, this.signal);
  }

  /**
   * @param {App} app
   * @param {Record<string, string>} meanings
   * @returns {HTMLElement}
   */
  #row(app, meanings) {
    const { id, name, scopes, connected, last_used } = app;
    const used = last_used ? [" · Last used: ", when(last_used)] : [" · Never used"];
    const badges = scopes.map((scope) => h("span", { class: "badge", title: meanings[scope] }, scope));
    return h(
      "li",
      { "data-key": id },
      h(
        "div",
        { class: "grow" },
        h("p", { class: "row" }, h("bdi", {}, name), ...badges),
        h("p", { class: "muted" }, "Connected: ", when(connected, day(connected)), ...used),
      ),
      iconButton("trash", `Revoke ${name}`, () => this.#revoke(app)),
    );
  }

  /** @param {App} app */
  #revoke({ id, name }) {
    const submit = () => api.delete(`/apps/${id}`).then(this.#list.load);
    const text = h("p", {}, `“${name}” loses its access at once. The notes that it saved stay.`);
    formModal({ title: "Revoke this app?", action: "Revoke", danger: true, submit }, text);
  }
}

customElements.define("penny-apps", Apps);
