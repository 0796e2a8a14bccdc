import { View } from "../lib/view.js";

export class MemoryView extends View {}

customElements.define("penny-memory", MemoryView);
