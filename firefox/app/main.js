/** Shows the pages to a paired browser, and the pairing form to any other. */

import { Consent, consentInAddress } from "./consent.js";
import { loadAccount, watchAccount } from "./lib/account.js";
import { fill, h } from "./lib/dom.js";
import { socket } from "./lib/socket.js";
import { Pairing, pairByLink } from "./pairing.js";
import { Shell } from "./shell.js";

const consent = consentInAddress();
let problem = "";

async function show() {
  const account = await loadAccount();
  const screen = account ? new (consent ? Consent : Shell)() : new Pairing(problem);
  problem = account ? "This browser was signed out." : problem;
  fill(document.body, screen, h("div", { class: "toasts", role: "status" }));
  if (!consent) await socket.open();
}

problem = await pairByLink();
watchAccount(show);
addEventListener("hashchange", () => {
  if (location.hash.startsWith("#pair=") || consentInAddress() !== consent) location.reload();
});
await show();
