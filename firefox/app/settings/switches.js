import { View } from "../lib/view.js";

export class Switches extends View {}

customElements.define("penny-switches", Switches);
