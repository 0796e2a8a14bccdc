/** Where Penny is, and this browser's token. The add-on's pages share theirs; the web app keeps its own. */

/** @typedef {{address: string, token: string}} Account */

export const isAddOn = location.protocol === "moz-extension:";

/** @returns {Promise<Account | null>} */
export async function loadAccount() {
  if (isAddOn) return (await browser.storage.local.get("account")).account ?? null;
  const token = localStorage.getItem("token");
  return token ? { address: location.origin, token } : null;
}

/** @param {Account | null} account */
export async function saveAccount(account) {
  if (!account) localStorage.clear(); // The draft, and messages that would go to whichever Penny is next.
  if (isAddOn) return browser.storage.local.set({ account });
  if (account) localStorage.setItem("token", account.token);
  dispatchEvent(new StorageEvent("storage", { key: "token" }));
}

/** @param {() => void} listener Called when this page or another pairs or signs out. */
export function watchAccount(listener) {
  if (isAddOn) browser.storage.local.onChanged.addListener((changes) => "account" in changes && listener());
  else addEventListener("storage", ({ key }) => (key ?? "token") === "token" && listener());
}
