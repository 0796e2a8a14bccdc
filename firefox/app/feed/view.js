import { View } from "../lib/view.js";

export class FeedView extends View {}

customElements.define("penny-feed", FeedView);
