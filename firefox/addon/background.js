/** The event page. Firefox wakes it only for listeners that were added as it loaded, so nothing here is put off. */

import { loadAccount, watchAccount } from "../app/lib/account.js";
import { socket } from "../app/lib/socket.js";
import { clearBadge, keepBadge } from "./badge.js";
import { setToolUse } from "./tool-use.js";
import { endVisits, serveVisits } from "./visits.js";

/** Firefox suspends the page after 30 s without a call to its API. Traffic on a socket does not count. */
const AWAKE_MS = 20_000;
let awake = 0;

async function connect() {
  const account = await loadAccount();
  clearInterval(awake);
  if (account) {
    awake = setInterval(() => browser.runtime.getPlatformInfo(), AWAKE_MS);
    browser.alarms.create("wake", { periodInMinutes: 0.5 });
  } else {
    browser.alarms.clear("wake");
    setToolUse(false); // The next Penny that it is paired with may be another.
  }
  endVisits();
  clearBadge();
  await socket.open();
}

// Being woken is all that these two are for.
browser.runtime.onStartup.addListener(() => {});
browser.alarms.onAlarm.addListener(() => {});

browser.runtime.onInstalled.addListener(
  ({ reason }) => reason === "install" && browser.tabs.create({ url: "/index.html" }),
);
browser.action.onClicked.addListener(() => browser.sidebarAction.toggle());

browser.menus.removeAll().then(() => {
  const documentUrlPatterns = ["http://*/*", "https://*/*"];
  browser.menus.create({ id: "ask", title: "Ask Penny about this", contexts: ["selection"], documentUrlPatterns });
});
browser.menus.onClicked.addListener(async ({ selectionText: text, pageUrl: url }, tab) => {
  await browser.sidebarAction.open();
  const { windowId, title = "" } = tab ?? {};
  await browser.storage.session.set({ selection: { text, title, url, windowId } });
  for (const sidebar of browser.extension.getViews({ type: "sidebar", windowId })) sidebar.location.hash = "chat";
});

keepBadge();
serveVisits();
watchAccount(connect);
connect();
