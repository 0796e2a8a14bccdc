/** One run: its steps, what it looked up, and each model call. */

import { api } from "../lib/api.js";
import { h, hostOf, link } from "../lib/dom.js";
import { counted, fold } from "../lib/fold.js";
import { icon } from "../lib/icons.js";
import { live } from "../lib/live.js";
import { socket } from "../lib/socket.js";
import { when } from "../lib/time.js";
import { badge, duration, facts, kindOf, titleOf, took } from "./words.js";

/** @import {Child} from "../lib/dom.js" */
/** @import {Run} from "./words.js" */

/** @typedef {{name: string, seconds: number | null, finished: boolean}} Step */
/** @typedef {{url: string, title: string, problem: string}} Visit */
/** @typedef {{host: string, sent: string}} Query */
/**
 * @typedef {object} Call
 * @property {number} id
 * @property {string} purpose
 * @property {string} model
 * @property {{role: string, content: string}[]} messages
 * @property {string} response
 * @property {string} thinking
 * @property {number | null} prompt_tokens
 * @property {number | null} reply_tokens
 * @property {number} seconds
 * @property {string} outcome
 * @property {string} error
 */

const BLANKED = "Its words were erased when you had me forget something, since any prompt may have held it.";

/**
 * @param {string} id
 * @param {AbortSignal} signal
 */
export function runPage(id, signal) {
  const inside = live(() => api.get(`/runs/${encodeURIComponent(id)}`), sections);
  socket.watch("runs", inside.load, signal);
  const back = h("a", { class: "back", href: "#log" }, icon("back"), "Prompt log");
  return h("div", { class: "page run" }, back, inside.element);
}

/** @param {{run: Run, steps: Step[], queries: Query[], pages: Visit[], problems: string[], calls: Call[]}} inside */
function sections({ run, steps, queries, pages, problems, calls }) {
  const longest = Math.max(...steps.map(({ seconds }) => seconds ?? 0), 0.001);
  return [
    h(
      "header",
      { class: "stack" },
      h("h1", { dir: "auto" }, titleOf(run)),
      h("p", { class: "row" }, badge(run.outcome), facts(kindOf(run), when(run.started), took(run))),
    ),
    section(
      "Steps",
      steps.map((each) => step(each, longest)),
      "card steps",
    ),
    section("Queries", queries.map(query)),
    section("Pages", pages.map(visit)),
    section(
      "Problems",
      problems.map((text) => h("li", {}, text)),
    ),
    section("Model calls", calls.map(call), "list folds") ||
      h("p", { class: "muted" }, run.finished ? "This run made no call to the model." : "No model call so far."),
  ];
}

/**
 * @param {string} title
 * @param {HTMLElement[]} items
 */
function section(title, items, look = "list") {
  return items.length > 0 && h("section", { class: "stack" }, h("h2", {}, title), h("ol", { class: look }, ...items));
}

/**
 * @param {Step} step
 * @param {number} longest
 */
function step({ name, seconds, finished }, longest) {
  const bar = h("span", { class: finished ? "bar" : "bar stopped" });
  bar.style.inlineSize = `${(100 * (seconds ?? 0)) / longest}%`;
  const time = seconds === null ? "not timed" : `${finished ? "" : "stopped at "}${duration(seconds)}`;
  return h("li", {}, h("code", {}, name), bar, h("span", { class: "muted" }, time));
}

/** @param {Query} query */
function query({ sent, host }) {
  return h(
    "li",
    {},
    icon("search"),
    h("div", { class: "grow" }, h("p", {}, h("bdi", {}, sent)), facts(`Sent to ${host}`)),
  );
}

/** @param {Visit} visit */
function visit({ url, title, problem }) {
  const note = problem ? h("p", { class: "error" }, `Not read. ${problem}`) : facts(hostOf(url));
  const words = h("div", { class: "grow" }, h("p", {}, link(url, h("bdi", {}, title || url))), note);
  return h("li", { "data-key": url }, icon("page"), words);
}

/** @param {Call} call */
function call(call) {
  const { prompt_tokens: read, reply_tokens: written } = call;
  const tokens = read !== null && written !== null && `${counted(read, "token")} in, ${written.toLocaleString()} out`;
  const about = facts(call.model, duration(call.seconds), tokens, !call.messages.length && "words erased");
  const summary = [h("span", { class: "grow" }, h("strong", {}, call.purpose), about), badge(call.outcome)];
  return h(
    "li",
    {},
    fold(`call-${call.id}`, summary, () => h("div", { class: "stack" }, ...exchange(call))),
  );
}

/**
 * @param {Call} call
 * @returns {Child[]}
 */
function exchange({ messages, thinking, response, error }) {
  if (!messages.length) return [h("p", { class: "muted" }, BLANKED)];
  return [
    ...messages.map(({ role, content }) => passage(`Input: ${role}`, content)),
    thinking && passage("Thinking", thinking),
    passage("Response", response, "response"),
    error && h("p", { class: "error" }, error),
  ];
}

/**
 * @param {string} label
 * @param {string} text
 * @param {string} [look]
 */
function passage(label, text, look) {
  const words = text ? h("pre", {}, text) : h("p", { class: "muted" }, "Nothing.");
  return h("div", { class: look }, h("h3", {}, label), words);
}
