import { View } from "../lib/view.js";

export class LogView extends View {}

customElements.define("penny-log", LogView);
