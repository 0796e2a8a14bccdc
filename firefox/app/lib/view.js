/** What every page is built on. */

import { reason } from "./api.js";
import { fill, h } from "./dom.js";
import { skeleton, state } from "./parts.js";
import { socket } from "./socket.js";

/** @import {Child} from "./dom.js" */

export class View extends HTMLElement {
  #leaving = new AbortController();
  /** What follows the page's name in the address: `12` in `#log/12`. */
  detail = "";

  /** Give it to listeners, so that they end with the page. */
  get signal() {
    return this.#leaving.signal;
  }

  disconnectedCallback() {
    this.#leaving.abort();
  }
}

/**
 * A part of a page that is fetched, with its loading and error states. Only the latest load is shown, and one that
 * failed is tried again when she is back.
 * @param {() => Promise<Child>} content
 */
export function loaded(content) {
  const element = h("div", { class: "stack" }, skeleton());
  let latest = 0;
  let retrying = new AbortController();

  async function load() {
    const mine = ++latest;
    retrying.abort();
    const { signal } = (retrying = new AbortController());
    element.ariaBusy = "true";
    const shown = await content().catch((error) => {
      socket.on("welcome", () => (element.isConnected ? load() : retrying.abort()), signal);
      const retry = h("button", { onclick: load }, "Try again");
      return state("alert", "That didn’t load", reason(error), retry);
    });
    if (mine !== latest) return;
    fill(element, shown);
    element.ariaBusy = "false";
  }

  load();
  return { element, load };
}
