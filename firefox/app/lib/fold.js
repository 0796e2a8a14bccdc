/** A line that opens to show more. `styles/folds.css` has its looks. */

import { h } from "./dom.js";
import { icon } from "./icons.js";

/** @import {Child} from "./dom.js" */

/**
 * @param {string} key By which a live list keeps it open.
 * @param {Child[]} summary
 * @param {() => Node} content Called when it is first opened.
 */
export function fold(key, summary, content) {
  const details = h("details", { class: "fold", "data-key": key }, h("summary", {}, icon("next"), ...summary));
  details.addEventListener("toggle", () => details.append(content()), { once: true });
  return details;
}

/**
 * @param {number} number
 * @param {string} noun
 */
export const counted = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
