/** Penny's own tabs. Each is marked in the session, so it is found again after a crash or a restart. */

const MARK = "penny";
/** Firefox lists a closed tab only once its process has let go of it. */
const LISTED_MS = 1500;

/** @type {Set<number>} */
const inUse = new Set();

export async function openTab() {
  const { id } = await browser.tabs.create({ url: "about:blank", active: false, muted: true });
  const tabId = /** @type {number} */ (id);
  inUse.add(tabId);
  try {
    await browser.sessions.setTabValue(tabId, MARK, "hidden");
    await browser.tabs.hide(tabId);
  } catch (error) {
    await closeTab(tabId);
    throw error;
  }
  return tabId;
}

/** @param {number} tabId */
export async function closeTab(tabId) {
  try {
    const { url } = await browser.tabs.get(tabId);
    await browser.tabs.remove(tabId);
    setTimeout(() => forget(url), LISTED_MS);
  } catch {
    // It was closed already.
  }
  inUse.delete(tabId);
}

export async function closeLeftovers() {
  for (const { id } of await browser.tabs.query({ muted: true }))
    if (id && (await browser.sessions.getTabValue(id, MARK).catch(() => null)) && !inUse.has(id)) await closeTab(id);
}

/**
 * Or "reopen closed tab" would bring back Penny's in place of the owner's own.
 * @param {string | undefined} url
 */
async function forget(url) {
  for (const { tab } of await browser.sessions.getRecentlyClosed())
    if (tab?.hidden && tab.url === url && tab.windowId && tab.sessionId)
      return browser.sessions.forgetClosedTab(tab.windowId, tab.sessionId);
}
