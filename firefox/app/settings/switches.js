/** The add-on's switches, which hold for this browser alone. The web app has none. */

import { hasToolUse, setToolUse, watchToolUse } from "../../addon/tool-use.js";
import { isAddOn } from "../lib/account.js";
import { fill, h } from "../lib/dom.js";
import { attempt, toast } from "../lib/parts.js";
import { View } from "../lib/view.js";

const HELP =
  "Lets me read a page in a hidden tab, signed in as you, when I can’t fetch it myself or you ask me to. " +
  "Your rules under Sites decide where I may go.";

export class Switches extends View {
  connectedCallback() {
    this.hidden = !isAddOn;
    if (!isAddOn) return;
    const toolUse = h("input", {
      type: "checkbox",
      role: "switch",
      id: "tool-use",
      "aria-describedby": "tool-use-help",
    });
    const show = async () => (toolUse.checked = await hasToolUse());
    toolUse.addEventListener("change", async () => {
      const wanted = toolUse.checked;
      await attempt(async () => {
        if ((await setToolUse(wanted)) !== wanted) toast("Tool use stays off until Firefox lets me access websites.");
      });
      await show();
    });
    const words = h(
      "div",
      { class: "grow" },
      h("label", { for: toolUse.id }, h("strong", {}, "Tool use")),
      h("p", { class: "muted", id: "tool-use-help" }, HELP),
    );
    const list = h("ul", { class: "list" }, h("li", {}, words, toolUse));
    fill(this, h("section", { class: "stack" }, h("h2", {}, "This browser"), list));
    watchToolUse(show, this.signal);
    show();
  }
}

customElements.define("penny-switches", Switches);
