/** Who the owner is, which browsers, apps and sites are trusted, and how she is tuned. */

import { isAddOn } from "../lib/account.js";
import { fill, h } from "../lib/dom.js";
import { pageHead } from "../lib/parts.js";
import { View } from "../lib/view.js";
import { Apps } from "./apps.js";
import { Devices } from "./devices.js";
import { Domains } from "./domains.js";
import { Parameters } from "./parameters.js";
import { Profile } from "./profile.js";

/** The switches need the add-on's own modules, which the web app does not serve. */
const addOn = isAddOn && (await import("./switches.js"));

export class SettingsView extends View {
  connectedCallback() {
    const head = pageHead("Settings", "Changes hold at once, on every device.");
    const sections = [new Profile(), addOn && new addOn.Switches(), new Parameters(), new Domains(), new Devices()];
    fill(this, h("div", { class: "page" }, head, ...sections, new Apps()));
  }
}

customElements.define("penny-settings", SettingsView);
