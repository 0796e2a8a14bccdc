/** How runs are named and marked. */

import { h } from "../lib/dom.js";

/**
 * @typedef {object} Run
 * @property {string} id
 * @property {string} graph
 * @property {string} started
 * @property {string | null} finished
 * @property {string | null} outcome
 * @property {string | null} about
 * @property {boolean} private
 * @property {number} calls
 */

/** @type {Record<string, string>} */
export const GRAPHS = {
  chat: "Chat",
  command: "Command",
  schedule: "Schedule",
  thinking: "Thinking",
  history: "History",
  notify: "Notify",
};

/** @type {Record<string, string>} */
const WORK = {
  schedule: "A scheduled task",
  thinking: "Looking for something new",
  history: "Learning from our conversations",
  notify: "Choosing whether to say something",
  synthesize: "Tidying what I have learned",
};

/** @type {Record<string, string>} */
const TONES = {
  ok: "good",
  done: "good",
  answered: "good",
  quoted: "warn",
  unusable: "warn",
  "nothing found": "warn",
  "no model": "bad",
  failed: "bad",
};

/** @param {Run} run */
export const titleOf = (run) => run.about || (WORK[run.graph] ?? "Its message is not kept");

/** @param {Run} run */
export const kindOf = (run) => (run.private ? "Private chat" : (GRAPHS[run.graph] ?? run.graph));

/** @param {string | null} outcome Null while a run is under way, or waits to go on. */
export const badge = (outcome) => h("span", { class: `badge ${TONES[outcome ?? ""] ?? ""}` }, outcome ?? "unfinished");

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  return seconds < 120 ? `${seconds.toFixed(1)} s` : `${Math.round(seconds / 60)} min`;
}

/** @param {Run} run */
export function took({ started, finished }) {
  const seconds = finished ? (Date.parse(finished) - Date.parse(started)) / 1000 : 0;
  return seconds > 0 && duration(seconds);
}

/** @param {...(string | Node | false)} parts */
export function facts(...parts) {
  const given = parts.filter(Boolean);
  return h("span", { class: "muted facts" }, ...given.flatMap((part, index) => [index > 0 && " · ", part]));
}
