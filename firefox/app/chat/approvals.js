import { View } from "../lib/view.js";

export class Approvals extends View {}

customElements.define("penny-approvals", Approvals);
