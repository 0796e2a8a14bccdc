/** Serves Penny's `visit` frames. channels/browser/tab_frames.py describes them. */

import { socket } from "../app/lib/socket.js";
import { closeLeftovers } from "./hidden-tabs.js";
import { hasToolUse, watchToolUse } from "./tool-use.js";
import { Visit } from "./visit.js";

/** @type {Map<string, {visit: Visit, held: (() => void)[]}>} */
const underWay = new Map();

export function serveVisits() {
  socket.on("visit", serve);
  socket.on("proceed", ({ id, number }) => underWay.get(id)?.held[number]?.());
  socket.on("leave", ({ id }) => underWay.get(id)?.visit.end({ failure: "closed" }));
  socket.on("lost", endVisits);
  socket.on("welcome", announce);
  socket.on("welcome", closeLeftovers); // By now a starting browser has restored its tabs.
  watchToolUse(announce);
  browser.runtime.onSuspend.addListener(endVisits);
  closeLeftovers();
}

export function endVisits() {
  for (const { visit } of underWay.values()) visit.end({ failure: "closed" });
}

async function announce() {
  const enabled = await hasToolUse();
  socket.send({ type: "tool_use", enabled });
  if (!enabled) endVisits();
}

/** @param {{id: string, url: string}} frame */
async function serve({ id, url }) {
  /** @type {(() => void)[]} */
  const held = [];
  const visit = new Visit(
    (next) => new Promise((allow) => socket.send({ type: "navigation", id, number: held.push(allow) - 1, url: next })),
  );
  underWay.set(id, { visit, held });
  /** @type {import("./snapshot.js").Rendered | import("./responses.js").Failure} */
  const outcome = (await hasToolUse())
    ? await visit.read(url).catch(() => ({ failure: "unreachable" }))
    : { failure: "off" };
  underWay.delete(id);
  if ("html" in outcome) return socket.send({ type: "visited", id, ...outcome });
  const detail = /^[\w./+-]{1,80}(?=;|$)/.exec(outcome.detail ?? "")?.[0];
  return socket.send({ type: "visit_failed", id, failure: outcome.failure, detail });
}
