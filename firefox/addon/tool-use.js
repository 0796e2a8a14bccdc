/** This browser's "tool use" switch. It counts only while the add-on may see every site, or a redirect could go unseen. */

import { listen } from "./listen.js";

const EVERY_SITE = { origins: ["http://*/*", "https://*/*"] };

/** @returns {Promise<boolean>} */
export async function hasToolUse() {
  const { toolUse } = await browser.storage.local.get("toolUse");
  return Boolean(toolUse) && browser.permissions.contains(EVERY_SITE);
}

/** @param {boolean} wanted Turn it on straight from a click, or Firefox will not ask for the permission. */
export async function setToolUse(wanted) {
  const toolUse = wanted && (await browser.permissions.request(EVERY_SITE));
  await browser.storage.local.set({ toolUse });
  return toolUse;
}

/**
 * @param {() => unknown} listener
 * @param {AbortSignal} [signal]
 */
export function watchToolUse(listener, signal) {
  listen(browser.storage.local.onChanged, (changes) => "toolUse" in changes && listener(), signal);
  listen(browser.permissions.onAdded, listener, signal);
  listen(browser.permissions.onRemoved, listener, signal);
}
