import { View } from "../lib/view.js";

export class PrivacyView extends View {}

customElements.define("penny-privacy", PrivacyView);
