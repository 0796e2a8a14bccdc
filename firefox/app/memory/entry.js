/** One thing that she knows, with where it came from. */

import { api } from "../lib/api.js";
import { h, hostOf, link } from "../lib/dom.js";
import { counted } from "../lib/fold.js";
import { icon } from "../lib/icons.js";
import { iconButton } from "../lib/parts.js";
import { day, when } from "../lib/time.js";
import { correct, forget } from "./forms.js";

/**
 * @typedef {"preference" | "fact" | "decision" | "thread" | "insight" | "knowledge" | "note"} Kind
 * @typedef {{how: "said" | "reacted" | "asked", quote: string, channel: string, time: string}} Provenance
 * @typedef {{id: number, text: string, time: string, by_owner: boolean, provenance: Provenance | null,
 *   valence: "like" | "dislike" | null, mentions: number | null, reason: string | null, project: string | null,
 *   thumbs: {like?: number, dislike?: number}, author: string | null, tags: string[], confidence: number | null,
 *   questions: string[],
 *   ended: string | null, replaced_by: string | null, title: string | null, url: string | null}} Entry
 */

const VERBS = { said: "You said", reacted: "You reacted to", asked: "Read when you asked" };
/** @type {Record<string, string>} */
const PLACES = {
  api: "through the API",
  browser: "in a browser",
  discord: "on Discord",
  import: "in an imported chat",
  signal: "on Signal",
  telegram: "on Telegram",
  terminal: "in the terminal",
};

/**
 * @param {Kind} kind
 * @param {Entry} entry
 * @param {() => unknown} changed
 */
export function entryRow(kind, entry, changed) {
  const { text, valence, reason, url, title, ended, replaced_by: successor } = entry;
  const close = async () => {
    await api.put(`/learned/thread/${entry.id}/closed`, { closed: !ended });
    changed();
  };
  const closable = kind === "thread" && !successor;
  return h(
    "li",
    { class: ended ? "entry ended" : "entry", "data-id": entry.id },
    valence &&
      h(
        "span",
        { class: `leaning ${valence}`, role: "img", "aria-label": `You ${valence}` },
        icon(valence === "like" ? "up" : "down"),
      ),
    h(
      "div",
      { class: "told" },
      url && h("p", { class: "what", dir: "auto" }, link(url, title?.trim() || hostOf(url) || url)),
      h("p", { class: url ? "" : "what", dir: "auto" }, text),
      reason && h("p", { dir: "auto" }, `Because ${reason.replace(/^because /i, "")}`),
      quotation(entry),
      entry.questions.length > 0 && h("p", { class: "muted", dir: "auto" }, `Answers: ${entry.questions.join(" · ")}`),
      successor && h("p", { class: "muted" }, "Replaced by ", h("q", { dir: "auto" }, successor)),
      h("p", { class: "muted details" }, ...details(kind, entry)),
    ),
    h(
      "div",
      { class: "actions" },
      closable && (ended ? iconButton("undo", "Reopen", close) : iconButton("check", "Close thread", close)),
      !ended && kind !== "note" && iconButton("edit", "Correct", () => correct(kind, entry, changed)),
      iconButton("trash", "Forget", () => forget(kind, entry, changed)),
    ),
  );
}

/** @param {Entry} entry */
function quotation({ provenance: from }) {
  return from && h("p", { class: "muted" }, `${VERBS[from.how]} `, h("q", { dir: "auto" }, from.quote));
}

/**
 * @param {Kind} kind
 * @param {Entry} entry
 */
function details(kind, entry) {
  const { provenance: from, time, by_owner: own, mentions, thumbs, project, ended, url, author } = entry;
  const said = from?.time ?? time;
  const notes = [
    from && `, ${PLACES[from.channel] ?? from.channel}`,
    own && (url ? " · Corrected by you" : !from && " · Added by you"),
    (mentions ?? 0) > 1 && ` · ${mentions} mentions`,
    thumbs.like ? ` · ${counted(thumbs.like, "thumb")} up` : null,
    thumbs.dislike ? ` · ${counted(thumbs.dislike, "thumb")} down` : null,
    url && ` · ${url}`,
    author && ` · Saved by ${author}, ${Math.round(100 * (entry.confidence ?? 0))}% sure`,
  ];
  return [
    h("span", {}, when(said, day(said)), ...notes),
    project && h("span", { class: "badge" }, `#${project}`),
    ...entry.tags.map((tag) => h("span", { class: "badge" }, `#${tag}`)),
    ended && h("span", { class: "badge warn" }, `${kind === "thread" ? "Closed" : "Replaced"}: ${day(ended)}`),
  ];
}
