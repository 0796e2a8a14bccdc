import { View } from "../lib/view.js";

export class ChatView extends View {}

customElements.define("penny-chat", ChatView);
