/** The event page. Firefox wakes it only for listeners that were added as it loaded, so they are all added here. */

browser.runtime.onInstalled.addListener(({ reason }) => {
  const documentUrlPatterns = ["http://*/*", "https://*/*"];
  browser.menus.create({ id: "ask", title: "Ask Penny about this", contexts: ["selection"], documentUrlPatterns });
  if (reason === "install") browser.tabs.create({ url: "/index.html" });
});

browser.action.onClicked.addListener(() => browser.sidebarAction.toggle());

browser.menus.onClicked.addListener(async ({ selectionText: text, pageUrl: url }, tab) => {
  await browser.sidebarAction.open();
  const { windowId, title = "" } = tab ?? {};
  await browser.storage.session.set({ selection: { text, title, url, windowId } });
  for (const sidebar of browser.extension.getViews({ type: "sidebar", windowId })) sidebar.location.hash = "chat";
});
