import { View } from "../lib/view.js";

export class SettingsView extends View {}

customElements.define("penny-settings", SettingsView);
