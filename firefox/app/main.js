/** Shows the pages to a paired browser, and the pairing form to any other. */

import { loadAccount, watchAccount } from "./lib/account.js";
import { fill, h } from "./lib/dom.js";
import { socket } from "./lib/socket.js";
import { Pairing, pairByLink } from "./pairing.js";
import { Shell } from "./shell.js";

let problem = "";

async function show() {
  const account = await loadAccount();
  const screen = account ? new Shell() : new Pairing(problem);
  problem = account ? "This browser was signed out." : problem;
  fill(document.body, screen, h("div", { class: "toasts", role: "status" }));
  await socket.open();
}

problem = await pairByLink();
watchAccount(show);
addEventListener("hashchange", () => location.hash.startsWith("#pair=") && location.reload());
await show();
