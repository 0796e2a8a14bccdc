/** The owner's name, place and time zone. */

import { api, reason } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { attempt, field, toast } from "../lib/parts.js";
import { socket } from "../lib/socket.js";
import { View, loaded } from "../lib/view.js";
import { sectionHead } from "./section.js";

export class Profile extends View {
  #fields = {
    name: h("input", { required: true, maxlength: 200, autocomplete: "given-name" }),
    location: h("input", { required: true, maxlength: 200, autocomplete: "off", placeholder: "Your town" }),
    zone: h("input", { maxlength: 200, list: "zones", autocomplete: "off", placeholder: "Found from your place" }),
  };
  #problem = h("p", { class: "error grow", role: "alert" });
  #save = h("button", { class: "primary" }, "Save profile");
  #edited = false;

  connectedCallback() {
    const head = sectionHead("Profile", "Your place is looked up offline. Schedules follow your time zone.");
    const form = loaded(() => this.#refresh().then(() => this.#form()));
    fill(this, h("section", { class: "stack" }, head, form.element));
    socket.watch("settings", () => attempt(() => this.#refresh()), this.signal);
  }

  #form() {
    const { name, location, zone } = this.#fields;
    const zones = h(
      "datalist",
      { id: "zones" },
      ...Intl.supportedValuesOf("timeZone").map((value) => h("option", { value })),
    );
    // The old zone would otherwise move with the owner, unless they have just typed it.
    location.addEventListener("input", () => zone.value === zone.defaultValue && (zone.value = ""));
    return h(
      "form",
      { class: "card stack", oninput: () => (this.#edited = true), onsubmit: (event) => this.#submit(event) },
      h("div", { class: "columns" }, field("Name", name), field("Place", location), field("Time zone", zone), zones),
      h("div", { class: "row end" }, this.#problem, this.#save),
    );
  }

  async #refresh() {
    const profile = await api.get("/profile");
    if (!this.#edited) this.#show(profile);
  }

  /** @param {Record<string, string | null>} profile */
  #show(profile) {
    for (const [name, input] of Object.entries(this.#fields)) input.value = input.defaultValue = profile[name] ?? "";
    this.#edited = false;
  }

  /** @param {SubmitEvent} event */
  async #submit(event) {
    event.preventDefault();
    const typed = Object.fromEntries(Object.entries(this.#fields).map(([name, input]) => [name, input.value]));
    this.#problem.textContent = "";
    this.#save.textContent = "Saving…";
    try {
      this.#show(await api.put("/profile", typed));
      toast("Profile saved.");
    } catch (error) {
      this.#problem.textContent = reason(error);
    }
    this.#save.textContent = "Save profile";
  }
}

customElements.define("penny-profile", Profile);
