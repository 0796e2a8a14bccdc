/** An app asks to use her memory, and the owner answers. */

import { api, reason } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { skeleton, state } from "./lib/parts.js";

/** @typedef {{name: string, scopes: Record<string, string>, redirect_uri: string, destination: string}} Asking */

/** The request that `/authorize` has put in the address, if any. */
export const consentInAddress = () => /^#connect=(\w+)$/.exec(location.hash)?.[1];

export class Consent extends HTMLElement {
  #path = `/consents/${consentInAddress()}`;

  connectedCallback() {
    document.title = "Connect an app · Penny";
    this.#show(skeleton());
    api.get(this.#path).then(
      (asking) => this.#show(this.#form(asking)),
      (error) => this.#end("alert", "Nothing to answer", reason(error)),
    );
  }

  /** @param {HTMLElement} content */
  #show(content) {
    fill(this, h("main", {}, content));
  }

  /**
   * @param {import("./lib/icons.js").IconName} picture
   * @param {string} title
   * @param {string} text
   */
  #end(picture, title, text) {
    this.#show(state(picture, title, text, h("a", { href: "#settings" }, "Open Penny’s settings")));
  }

  /** @param {Asking} asking */
  #form({ name, scopes, redirect_uri, destination }) {
    const boxes = Object.keys(scopes).map((value) => h("input", { type: "checkbox", value, checked: true }));
    const ticked = () => boxes.filter((box) => box.checked).map((box) => box.value);
    const problem = h("p", { class: "error", role: "alert" });
    const allow = h("button", { class: "primary", onclick: () => answer(true) }, "Allow");
    const deny = h("button", { onclick: () => answer(false) }, "Deny");

    const answer = async (/** @type {boolean} */ approve) => {
      allow.disabled = deny.disabled = true;
      try {
        const { redirect } = await api.post(this.#path, { approve, scopes: ticked() });
        // An app's own scheme leaves this page standing.
        this.#end("shield", approve ? "Allowed" : "Denied", "You can close this tab, and go back to the app.");
        location.replace(redirect);
      } catch (error) {
        problem.textContent = reason(error);
        [allow.disabled, deny.disabled] = [!ticked().length, false];
      }
    };

    return h(
      "div",
      { class: "stack" },
      h("img", { src: "icon.svg", alt: "" }),
      h("h1", {}, "Connect “", h("bdi", {}, name), "”?"),
      h("p", { class: "muted" }, "The app chose that name itself. Allow it only if you have just asked it to connect."),
      h(
        "div",
        {
          class: "list",
          role: "group",
          "aria-label": "What it may do",
          onchange: () => (allow.disabled = !ticked().length),
        },
        ...boxes.map((box) => h("label", {}, box, scopes[box.value])),
      ),
      h("p", {}, "Access goes to ", h("strong", {}, destination), "."),
      h("pre", {}, redirect_uri),
      h("p", { class: "muted" }, "It may pass what it reads to its own model. You can revoke it in Settings."),
      problem,
      h("div", { class: "row end" }, deny, allow),
    );
  }
}

customElements.define("penny-consent", Consent);
