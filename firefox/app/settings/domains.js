/** Which sites she may open in the owner's browser. */

import { api, reason } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { live } from "../lib/live.js";
import { attempt, choices, iconButton, searchBox, toast } from "../lib/parts.js";
import { socket } from "../lib/socket.js";
import { View } from "../lib/view.js";
import { sectionHead } from "./section.js";

/** @typedef {"allowed" | "blocked"} Permission */
/** @typedef {{domain: string, permission: Permission}} Rule */

const SHOWN = 50;
const FEW = 8;
const PERMISSIONS = { allowed: "Allow", blocked: "Block" };
/** @type {Record<string, string>} */
const OTHERS = {
  restrict: "I ask before I first open any other site.",
  allow_all: "I open any other site without asking.",
};

export class Domains extends View {
  #name = h("input", {
    type: "text",
    class: "grow",
    placeholder: "example.org",
    "aria-label": "Site to allow or block",
    autocapitalize: "none",
    spellcheck: "false",
    maxlength: 8000,
    required: true,
  });
  #others = h("p", { class: "muted" });
  #finder = searchBox("Find a site", () => this.#rules.load());
  /** A choice shows at once, so the list is drawn again after each, even one that failed. */
  #edits = 0;
  #rules = live(
    async () => ({
      ...(await api.get("/domains")),
      wanted: this.#finder.value.trim().toLowerCase(),
      edits: this.#edits,
    }),
    (data) => [this.#list(data)],
  );

  connectedCallback() {
    const about = "Where I may read in your browser, signed in as you. A rule covers subdomains too.";
    const head = sectionHead("Sites", about);
    this.#finder.hidden = true;
    fill(this, h("section", { class: "stack" }, head, this.#form(), this.#finder, this.#rules.element, this.#others));
    for (const topic of /** @type {const} */ (["domains", "settings"])) {
      socket.watch(topic, this.#rules.load, this.signal);
    }
  }

  #form() {
    const problem = h("p", { class: "error", role: "alert" });
    const buttons = Object.entries(PERMISSIONS).map(([value, label]) => h("button", { value }, label));
    this.#name.style.flexBasis = "7rem";
    const form = h("form", { class: "stack" }, h("div", { class: "row" }, this.#name, ...buttons), problem);
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      const permission = event.submitter?.getAttribute("value") ?? "allowed";
      try {
        /** @type {Rule} */
        const rule = await api.put("/domains", { domain: this.#name.value, permission });
        this.#name.value = problem.textContent = "";
        toast(`${rule.domain} is ${rule.permission}.`);
        await this.#rules.load();
      } catch (error) {
        problem.textContent = reason(error);
      }
    });
    return form;
  }

  /**
   * @param {{domains: Rule[], mode: string, wanted: string}} data
   * @returns {HTMLElement}
   */
  #list({ domains, mode, wanted }) {
    const found = domains.filter((rule) => rule.domain.includes(wanted));
    this.#others.textContent = OTHERS[mode] ?? "";
    this.#finder.hidden = domains.length <= FEW && !wanted;

    const rows = found.slice(0, SHOWN).map((rule) => this.#row(rule));
    const note = (/** @type {string} */ text) => rows.push(h("li", { class: "muted" }, text));
    if (!found.length) note(wanted ? "No site matches that." : "No site is allowed or blocked yet.");
    if (found.length > SHOWN) note(`And ${(found.length - SHOWN).toLocaleString()} more. Search to find one.`);
    return h("ul", { class: "list" }, ...rows);
  }

  /** @param {Rule} rule */
  #row({ domain, permission }) {
    const choice = choices(domain, PERMISSIONS, permission, async (chosen) => {
      await attempt(() => api.put("/domains", { domain, permission: chosen }));
      this.#edits++;
      await this.#rules.load();
    });
    const remove = iconButton("trash", `Remove ${domain}`, async () => {
      await api.delete(`/domains/${encodeURIComponent(domain)}`);
      toast(`I removed the rule for ${domain}.`);
      await this.#rules.load();
    });
    const name = h("span", { class: "grow" }, domain);
    name.style.overflowWrap = "anywhere";
    name.style.flexBasis = "7rem";
    return h("li", { class: "row end", "data-key": domain }, name, choice, remove);
  }
}

customElements.define("penny-domains", Domains);
