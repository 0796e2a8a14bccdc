/** One page, read in a hidden tab that goes nowhere without Penny's leave. */

import { closeTab, openTab } from "./hidden-tabs.js";
import { listen } from "./listen.js";
import { confined, isRedirect, isWeb, objection } from "./responses.js";
import { Settling } from "./settling.js";
import { snapshot } from "./snapshot.js";

/** @import {Failure} from "./responses.js" */
/** @import {Rendered} from "./snapshot.js" */

const LOOK_MS = 300;
/** Firefox may try https first, fail, and then load the address as it was given. */
const SECOND_TRY_MS = 1000;
const CANCEL = { cancel: true };

export class Visit {
  #ask;
  #isOver = false;
  /** @type {PromiseWithResolvers<Rendered | Failure>} */
  #outcome = Promise.withResolvers();
  /** @type {Set<number>} The tabs that the page has opened. */
  #offspring = new Set();
  /** @type {Set<string>} */
  #fetching = new Set();
  /** @type {{requestId: string, url: string} | null} The request for a new page, until it is answered. */
  #awaited = null;
  /** @type {{at: number, detail: string} | null} */
  #error = null;
  #settling = new Settling(performance.now());

  /** @param {(url: string) => Promise<void>} ask Resolves only if Penny allows that address. */
  constructor(ask) {
    this.#ask = ask;
  }

  /**
   * It ends only once the tab is closed.
   * @param {string} url
   */
  async read(url) {
    if (!isWeb(url)) return { failure: "not_web" };
    const tabId = await openTab();
    const watching = new AbortController();
    try {
      this.#watch(tabId, watching.signal);
      await browser.webRequest.handlerBehaviorChanged(); // Once this is answered, the listeners are in place.
      if (!this.#isOver) await browser.tabs.update(tabId, { url });
      this.#settle(tabId);
      return await this.#outcome.promise;
    } finally {
      this.end({ failure: "closed" });
      await closeTab(tabId).finally(() => watching.abort());
    }
  }

  /** @param {Rendered | Failure} outcome The first one counts. */
  end(outcome) {
    this.#isOver = true;
    this.#outcome.resolve(outcome);
  }

  /**
   * @param {number} tabId
   * @param {AbortSignal} signal
   */
  #watch(tabId, signal) {
    const { tabs, webNavigation, webRequest } = browser;
    const pages = { urls: ["<all_urls>"], types: ["main_frame"] };
    const [own, content] = [
      { ...pages, tabId },
      { ...pages, tabId, types: ["main_frame", "script", "xmlhttprequest"] },
    ];

    listen(webRequest.onBeforeRequest, (request) => this.#hold(request), signal, own, ["blocking"]);
    listen(webRequest.onHeadersReceived, (response) => this.#vet(response), signal, own, [
      "blocking",
      "responseHeaders",
    ]);
    listen(webRequest.onErrorOccurred, (request) => this.#noteError(request), signal, own);
    listen(tabs.onRemoved, (closed) => closed === tabId && this.end({ failure: "closed" }), signal);

    listen(webRequest.onBeforeRequest, ({ requestId }) => void this.#fetching.add(requestId), signal, content);
    listen(webRequest.onCompleted, ({ requestId }) => this.#fetching.delete(requestId), signal, content);
    listen(webRequest.onErrorOccurred, ({ requestId }) => this.#fetching.delete(requestId), signal, content);

    // What a service worker answers is not reported. Such a page gets no sandbox either, so it can open tabs.
    listen(webNavigation.onCommitted, (page) => page.tabId === tabId && this.#noteShown(page), signal);
    listen(webNavigation.onCreatedNavigationTarget, (opened) => this.#closeOffspring(tabId, opened), signal);
    listen(webRequest.onBeforeRequest, (to) => ({ cancel: this.#offspring.has(to.tabId) }), signal, pages, [
      "blocking",
    ]);
  }

  /** @param {{requestId: string, url: string}} request */
  async #hold({ requestId, url }) {
    [this.#awaited, this.#error] = [{ requestId, url }, null];
    if (!this.#isOver) await Promise.race([this.#ask(url), this.#outcome.promise]);
    return { cancel: this.#isOver };
  }

  /** @param {browser.webRequest._OnHeadersReceivedDetails} response */
  #vet({ requestId, url, statusCode, responseHeaders = [] }) {
    const failure = objection(url, statusCode, responseHeaders);
    if (failure) this.end(failure);
    if (this.#isOver) return CANCEL;
    if (isRedirect(statusCode)) return {};
    this.#answered(requestId);
    return { responseHeaders: confined(responseHeaders) };
  }

  /** @param {{requestId: string, error: string}} request */
  #noteError({ requestId, error }) {
    if (requestId !== this.#awaited?.requestId) return;
    if (!error.includes("ABORT")) this.#error = { at: performance.now(), detail: error };
    this.#answered(requestId);
  }

  /** @param {{frameId: number, url: string}} page */
  #noteShown({ frameId, url }) {
    if (frameId !== 0 || url !== this.#awaited?.url) return;
    this.#fetching.delete(this.#awaited.requestId);
    this.#answered(this.#awaited.requestId);
  }

  /** @param {string} requestId */
  #answered(requestId) {
    if (requestId === this.#awaited?.requestId) this.#awaited = null;
    this.#settling = new Settling(performance.now());
  }

  /**
   * @param {number} own
   * @param {{sourceTabId: number, tabId: number}} opened
   */
  #closeOffspring(own, { sourceTabId, tabId }) {
    if (sourceTabId !== own && !this.#offspring.has(sourceTabId)) return;
    this.#offspring.add(tabId);
    closeTab(tabId);
  }

  /** @param {number} tabId */
  async #settle(tabId) {
    while (!this.#isOver) {
      await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
      const seen = await snapshot(tabId).catch(() => null);
      const now = performance.now();
      if (this.#awaited) continue;
      if (this.#error) {
        if (now - this.#error.at >= SECOND_TRY_MS) this.end({ failure: "unreachable", detail: this.#error.detail });
      } else if (!seen || !isWeb(seen.page.url)) {
        if (this.#settling.isOverdue(now)) this.end({ failure: "unreadable" });
      } else if (this.#settling.isDone(now, seen.textLength, this.#fetching.size > 0)) this.end(seen.page);
    }
  }
}
