import { h } from "../lib/dom.js";

/**
 * @param {string} title
 * @param {string} text
 * @param {...import("../lib/dom.js").Child} actions
 */
export function sectionHead(title, text, ...actions) {
  const words = h("div", { class: "grow" }, h("h2", {}, title), h("p", { class: "muted" }, text));
  return h("header", { class: "page-head" }, words, ...actions);
}
