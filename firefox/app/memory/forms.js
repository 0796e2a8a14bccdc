/** Adding, correcting and forgetting. */

import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { choices, field, formModal, toast } from "../lib/parts.js";
import { loaded } from "../lib/view.js";

/** @import {Entry, Kind} from "./entry.js" */
/** @typedef {{title: string, count: number, examples: {text: string}[]}} Group */

/**
 * @param {Entry | null} entry Without one, a new like or dislike.
 * @param {() => unknown} changed
 */
export function editPreference(entry, changed) {
  let valence = entry?.valence ?? "like";
  const topic = h("input", { required: true, maxlength: 200, autofocus: true, dir: "auto", value: entry?.text });
  async function submit() {
    const body = { text: topic.value, valence };
    await (entry ? api.put(`/learned/preference/${entry.id}`, body) : api.post("/learned/preference", body));
    changed();
  }
  formModal(
    { title: entry ? "Correct this" : "Add a like or a dislike", action: entry ? "Save" : "Add", submit },
    choices("Leaning", { like: "I like", dislike: "I dislike" }, valence, (chosen) => (valence = chosen)),
    field("Topic", topic, "I look into what you like, and keep clear of what you don’t."),
  );
}

/**
 * @param {Kind} kind
 * @param {Entry} entry
 * @param {() => unknown} changed
 */
export function correct(kind, entry, changed) {
  if (kind === "preference") return editPreference(entry, changed);
  const isPage = kind === "knowledge";
  const text = h("textarea", { required: true, maxlength: 2000, rows: isPage ? 8 : 3, dir: "auto" }, entry.text);
  const reason = h("input", { maxlength: 2000, dir: "auto", value: entry.reason });
  async function submit() {
    await api.put(`/learned/${kind}/${entry.id}`, { text: text.value, reason: reason.value });
    changed();
  }
  formModal(
    { title: "Correct this", action: "Save", submit },
    isPage
      ? field("Summary", text, "If I read the page again, I build on what you write here.")
      : field("What holds now", text, "I keep the old wording as something that no longer holds."),
    (kind === "decision" || Boolean(entry.reason)) && field("Because", reason),
  );
}

/**
 * Nothing can be erased before what goes with it has been shown.
 * @param {Kind} kind
 * @param {Entry} entry
 * @param {() => unknown} changed
 */
export function forget(kind, entry, changed) {
  const path = `/learned/${kind}/${entry.id}/forget`;
  let isShown = false;
  const loss = loaded(async () => {
    const { groups } = await api.post(path, {});
    isShown = true;
    return h("div", { class: "loss", tabindex: 0, role: "group", "aria-label": "What goes" }, ...groups.map(group));
  });
  async function submit() {
    if (!isShown) throw new Error("Wait until I have shown you what goes with it.");
    await api.post(path, { confirm: true });
    toast("Forgotten.");
    changed();
  }
  formModal(
    { title: "Forget this?", action: "Forget for good", danger: true, submit },
    h("p", {}, "All of this is erased, and can’t be brought back:"),
    loss.element,
    h(
      "p",
      { class: "muted" },
      "The texts in the prompt log and my replies to commands are cleared too. Your backups and exports keep it.",
    ),
  );
}

/** @param {Group} group */
function group({ title, count, examples }) {
  const more = count - examples.length;
  return h(
    "section",
    {},
    h("h3", {}, title, " ", h("span", { class: "badge" }, count.toLocaleString())),
    examples.length > 0 &&
      h(
        "ul",
        {},
        ...examples.map(({ text }) => h("li", { dir: "auto" }, text)),
        more > 0 && h("li", {}, `and ${more.toLocaleString()} more`),
      ),
  );
}
