/** Trades a short code for this browser's own token. */

import { consentInAddress } from "./consent.js";
import { isAddOn, saveAccount } from "./lib/account.js";
import { api, call, reason } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { field } from "./lib/parts.js";

const USUAL_ADDRESS = "http://127.0.0.1:9090";

function suggestedName() {
  const agent = navigator.userAgent;
  const [program = "Browser"] = ["Firefox", "Edg", "Chrome", "Safari"].filter((name) => agent.includes(name));
  const system = /Android|iPhone|iPad|Mac|Windows|Linux/.exec(agent.replace("Linux; Android", "Android"));
  return `${program.replace("Edg", "Edge")}${isAddOn ? " add-on" : ""}${system ? ` on ${system[0]}` : ""}`;
}

/**
 * @param {string} typed The address, with or without its scheme.
 * @param {string} code
 * @param {string} name
 */
async function pair(typed, code, name) {
  const url = URL.parse(typed.includes("://") ? typed : `http://${typed}`);
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error(`The address should look like ${USUAL_ADDRESS}.`);
  const response = await call({ address: url.origin }, "POST", "/pair", { code, name });
  const token = (await response.json().catch(() => null))?.token;
  if (!token) throw new Error("Something other than Penny answers there. Use the address that “penny pair” shows.");
  await saveAccount({ address: url.origin, token });
}

/**
 * `penny open` puts a code in the address. A browser that is paired already stays the device that it is.
 * @returns {Promise<string>} What went wrong, if anything.
 */
export async function pairByLink() {
  const code = /^#pair=([\w-]+)$/.exec(location.hash)?.[1];
  if (!code || isAddOn) return "";
  history.replaceState(null, "", location.pathname);
  const paired = api.get("/devices").catch(() => pair(location.origin, code, suggestedName()));
  return paired.then(() => "", reason);
}

export class Pairing extends HTMLElement {
  #problem = h("p", { class: "error", role: "alert" });

  constructor(problem = "") {
    super();
    this.#problem.textContent = problem;
  }

  connectedCallback() {
    const code = h("input", { name: "code", required: true, maxlength: 40, autocomplete: "off", spellcheck: "false" });
    const name = h("input", { name: "name", required: true, maxlength: 60, value: suggestedName() });
    const address = h("input", { name: "address", required: true, value: isAddOn ? USUAL_ADDRESS : location.origin });
    const form = h(
      "form",
      { class: "stack" },
      h("img", { src: "icon.svg", alt: "" }),
      h("h1", {}, "Pair with Penny"),
      consentInAddress() && h("p", {}, "An app asks to use her memory. Pair this browser, and then you can answer."),
      h(
        "p",
        { class: "muted" },
        "Run ",
        h("code", {}, "penny pair"),
        " on her machine, and type the code that it shows.",
      ),
      field("Code", code),
      field("Name of this device", name),
      isAddOn && field("Her address", address),
      this.#problem,
      h("button", { class: "primary" }, "Pair"),
    );
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      pair(address.value.trim(), code.value, name.value).catch((error) => (this.#problem.textContent = reason(error)));
    });
    document.title = "Pair with Penny";
    fill(this, h("main", {}, form));
    code.focus();
  }
}

customElements.define("penny-pairing", Pairing);
