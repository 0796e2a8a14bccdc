/** What an empty chat says. */

import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";

/** @typedef {{model: string, offer: string | null, search: string, commands: Record<string, string>}} About */

const QUESTIONS = ["Why is the sky blue?", "Remind me in an hour to stretch"];

/**
 * @param {About | null} about
 * @param {(text: string) => void} suggest
 */
export function welcome(about, suggest) {
  const suggestions = [...QUESTIONS, about?.offer ? "/model download" : "/commands"];
  return h(
    "div",
    { class: "welcome" },
    h("img", { src: "icon.svg", alt: "" }),
    h("h2", {}, "Hello, I’m Penny"),
    h("p", {}, "Ask me anything. I look it up, check each sentence against its source, and remember what you tell me."),
    h(
      "div",
      { class: "row" },
      ...suggestions.map((text) => h("button", { type: "button", onclick: () => suggest(text) }, text)),
    ),
    about &&
      h(
        "ul",
        { class: "list muted" },
        h("li", {}, icon("spark"), `Model: ${about.model.replace(/\.$/, "")}.`),
        about.offer && h("li", {}, icon("plus"), `/model download fetches ${about.offer}.`),
        h("li", {}, icon("shield"), about.search),
      ),
  );
}
