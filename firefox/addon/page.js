/** The page that the owner is looking at, for the chat. In the web app there is none. */

import { isAddOn, loadAccount } from "../app/lib/account.js";
import { listen } from "./listen.js";
import { inTab, snapshot } from "./snapshot.js";

/** @typedef {{id: number, title: string, url: string}} Tab */
/** @typedef {{text: string, title: string, url: string}} Selection */

/**
 * The active web page of this window, or the last one where Penny's own page is in front. Null if it cannot be read.
 * @param {(tab: Tab | null) => void} listener Called at the start, and on each change.
 * @param {AbortSignal} signal
 */
export function watchTab(listener, signal) {
  if (!isAddOn) return listener(null);
  let [latest, told] = [0, ""];

  async function look() {
    const mine = ++latest;
    const tab = await readableTab();
    if (mine !== latest || signal.aborted || JSON.stringify(tab) === told) return;
    told = JSON.stringify(tab);
    listener(tab);
  }

  const { tabs, permissions } = browser;
  /** @type {WebExtEvent<() => void>[]} */
  const events = [tabs.onActivated, tabs.onUpdated, tabs.onRemoved, permissions.onAdded, permissions.onRemoved];
  for (const event of events) listen(event, look, signal);
  look();
}

/** @param {number} tabId */
export async function readTab(tabId) {
  const { page } = await snapshot(tabId).catch(() => {
    throw new Error("That page can’t be read. It may have been closed, or Firefox keeps add-ons out of it.");
  });
  return page;
}

/**
 * Text that was right-clicked in this window. It waits for the chat to open, and is handed over once.
 * @param {(selection: Selection) => void} listener
 * @param {AbortSignal} signal
 */
export function watchSelection(listener, signal) {
  if (!isAddOn) return;

  async function take() {
    const { selection } = await browser.storage.session.get("selection");
    if (!selection || selection.windowId !== (await browser.windows.getCurrent()).id) return;
    const isForSidebar = (await browser.tabs.getCurrent()) && (await browser.sidebarAction.isOpen({}));
    if (isForSidebar || signal.aborted) return;
    listener({ text: selection.text, title: selection.title, url: selection.url });
    await browser.storage.session.remove("selection");
  }

  listen(browser.storage.session.onChanged, (changes) => changes.selection?.newValue && take(), signal);
  take();
}

/** @returns {Promise<Tab | null>} */
async function readableTab() {
  const hers = [browser.runtime.getURL(""), `${(await loadAccount())?.address}/`];
  const tabs = await browser.tabs.query({ currentWindow: true, hidden: false });
  const others = tabs.filter(({ url }) => !hers.some((start) => url?.startsWith(start)));
  const [{ id, title, url = "" } = {}] = others.sort((a, b) => (b.lastAccessed ?? 0) - (a.lastAccessed ?? 0));
  if (id === undefined || !/^https?:/.test(url)) return null;
  // Nothing is read here. Only by trying does one learn of a PDF, an error page or a site that Firefox protects.
  const isOpenToUs = await inTab(id, () => true).catch(() => false);
  return isOpenToUs ? { id, title: title || url, url } : null;
}
