/** Parts of a page that are fetched again and again, without disturbing whoever is using them. */

import { reason } from "./api.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { skeleton, state } from "./parts.js";

/** @import {Child} from "./dom.js" */

const FOCUSABLE = "a, button, summary";

/**
 * Like `loaded`, but it is drawn anew only when the data differs. Then whatever has a `data-key` stays open, and
 * keeps the focus within it.
 * @template Data
 * @param {() => Promise<Data>} fetch
 * @param {(data: Data) => Child[]} draw
 */
export function live(fetch, draw) {
  const element = h("div", { class: "stack", tabindex: -1 }, skeleton());
  let [latest, drawn] = [0, ""];

  async function load() {
    const mine = ++latest;
    element.ariaBusy = "true";
    try {
      const data = await fetch();
      if (mine !== latest) return;
      const now = JSON.stringify(data);
      // A dialog gives the focus back to the button that opened it, which must still be there.
      const dialog = drawn && document.querySelector("dialog[open]");
      if (dialog) dialog.addEventListener("close", load);
      else if (now !== drawn) {
        redraw(element, draw(data));
        drawn = now;
      }
    } catch (error) {
      if (mine !== latest) return;
      redraw(element, [state("alert", "That didn’t load", reason(error), h("button", { onclick: load }, "Try again"))]);
      drawn = "";
    }
    element.ariaBusy = "false";
  }

  load();
  return { element, load };
}

/**
 * @param {HTMLElement} element
 * @param {Child[]} children
 */
function redraw(element, children) {
  const keyed = (/** @type {string} */ key) => element.querySelector(`[data-key="${CSS.escape(key)}"]`);
  const keyOf = (/** @type {Element | null} */ each) => each?.getAttribute("data-key") ?? "";
  const controls = (/** @type {Element | null} */ each) =>
    /** @type {HTMLElement[]} */ ([...(each?.querySelectorAll(FOCUSABLE) ?? [])]);

  const open = [...element.querySelectorAll("details[open][data-key]")].map(keyOf);
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  const holder = focused?.closest("[data-key]") ?? null;
  const place = controls(holder).findIndex((each) => each === focused);
  fill(element, ...children);
  for (const key of open) keyed(key)?.setAttribute("open", "");
  if (!focused) return;
  const heirs = controls(keyed(keyOf(holder)));
  const namesake = heirs.find((each) => focused.ariaLabel && each.ariaLabel === focused.ariaLabel);
  (namesake ?? heirs[place] ?? element).focus({ preventScroll: true });
}

/**
 * A live list that goes back in time a page at a time.
 * @template {{older: string | null}} Data
 * @param {(before: string | undefined) => Promise<Data>} fetch
 * @param {(data: Data) => Child} draw
 * @param {string[]} [trail] The bookmarks of the pages turned so far. It is kept up to date.
 */
export function paged(fetch, draw, trail = []) {
  /** @param {string | null} older Null to go back. */
  async function turn(older) {
    if (older) trail.push(older);
    else trail.pop();
    await list.load();
    list.element.focus({ preventScroll: true });
    if (list.element.getBoundingClientRect().top < 0) list.element.scrollIntoView();
  }

  /** @param {string | null} older */
  const buttons = (older) =>
    h(
      "div",
      { class: "row end", "data-key": "pages" },
      h("button", { disabled: !trail.length, onclick: () => turn(null) }, icon("back"), "Newer"),
      h("button", { disabled: !older, onclick: () => turn(older) }, "Older", icon("next")),
    );

  const list = live(
    async () => ({ turned: trail.length, data: await fetch(trail.at(-1)) }),
    ({ turned, data }) => [draw(data), Boolean(turned || data.older) && buttons(data.older)],
  );
  return list;
}
