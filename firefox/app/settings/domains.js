import { View } from "../lib/view.js";

export class Domains extends View {}

customElements.define("penny-domains", Domains);
