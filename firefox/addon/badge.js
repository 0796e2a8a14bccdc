/** The toolbar button's badge: a question that waits for the owner, or else the number of unread thoughts. */

import { api } from "../app/lib/api.js";
import { socket } from "../app/lib/socket.js";

const [ASKING, UNREAD] = ["#b3261e", "#a3481f"];

/** @type {Set<string>} */
const questions = new Set();
let unread = 0;

export function keepBadge() {
  socket.on("approval", ({ id }) => questions.add(id) && show());
  socket.on("settled", ({ id }) => questions.delete(id) && show());
  socket.on("changed", ({ topics }) => topics.includes("thoughts") && count());
  socket.on("welcome", count);
  socket.on("lost", clearBadge);
}

export function clearBadge() {
  questions.clear();
  unread = 0;
  show();
}

async function count() {
  ({ unread } = await api.get("/thoughts/unread").catch(() => ({ unread: 0 })));
  show();
}

function show() {
  const [text, color, title] = questions.size
    ? ["?", ASKING, "Penny is waiting for your answer"]
    : [unread > 99 ? "99+" : `${unread || ""}`, UNREAD, unread ? `Penny: ${unread} unread` : "Penny"];
  browser.action.setBadgeText({ text });
  browser.action.setBadgeBackgroundColor({ color });
  browser.action.setTitle({ title });
}
