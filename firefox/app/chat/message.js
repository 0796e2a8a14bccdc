/** How one message looks. */

import { api } from "../lib/api.js";
import { h, link } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { iconButton, toast } from "../lib/parts.js";
import { prose, sourceList } from "../lib/prose.js";
import { hour, when } from "../lib/time.js";
import { madeFiles, whenSeen } from "./files.js";

/** @import {Child} from "../lib/dom.js" */
/** @import {Quote} from "./draft.js" */
/** @import {Attached, Entry} from "./history.js" */
/** @import {Passing} from "./live.js" */
/** @import {Outgoing} from "./outbox.js" */

const NO_WORDS = "📎";
const THUMBS = /** @type {const} */ ([
  ["up", "👍", "Good answer"],
  ["down", "👎", "Poor answer"],
]);
const FORMS = /** @type {const} */ ({ file: "clip", page: "globe", selection: "page" });

/** @param {string} channel */
export const channelName = (channel) => (channel === "api" ? "API" : channel[0].toUpperCase() + channel.slice(1));

/**
 * @param {Entry} entry
 * @param {{quote: (quote: Quote) => void, stop: (runId: string) => void}} actions
 */
export function message(entry, { quote, stop }) {
  const { id, text, sources, run_id: runId } = entry;
  const body = entry.prose ? prose(entry.prose, sources) : bubble(text, entry.quoted, entry.attachments);
  const foot = h(
    "footer",
    {},
    when(entry.time, hour(entry.time)),
    ...marks(entry).map((mark) => h("span", { class: "badge" }, mark)),
    entry.waiting && runId && h("button", { class: "quiet withdraw", onclick: () => stop(runId) }, "Cancel"),
    h(
      "span",
      { class: "actions" },
      ...(entry.prose ? thumbs(entry) : []),
      copyButton(entry),
      iconButton("reply", "Reply", () => quote({ id, text: entry.prose ? wordsOf(body) : text })),
    ),
  );
  if (!entry.prose) return article("mine", body, foot);
  const pictured = sources.some(({ image }) => image) && picture(id);
  return article("hers", body, ...madeFiles(entry.files, runId), pictured, sourceList(sources), foot);
}

/**
 * @param {Outgoing} outgoing
 * @param {string} remark
 */
export function outgoingMessage({ draft, attachments }, remark) {
  return article("mine", bubble(draft.text, draft.quote?.text, attachments), h("footer", {}, remark));
}

/** @param {Passing} reply */
export function passingMessage(reply) {
  const foot = h("footer", {}, "Not kept in the history", h("span", { class: "actions" }, copyButton(reply)));
  const files = madeFiles(reply.files, reply.id);
  return article("hers", prose(reply.prose, reply.sources), ...files, sourceList(reply.sources), foot);
}

/**
 * @param {Attached} attached
 * @param {...Child} more
 */
export function chip({ form, name, url }, ...more) {
  const label = h("bdi", {}, form === "selection" ? `Selection from ${name}` : name || "File");
  return h("span", { class: "chip", title: name }, icon(FORMS[form]), link(url ?? "", label), ...more);
}

/**
 * @param {"mine" | "hers"} whose
 * @param {...Child} children
 */
function article(whose, ...children) {
  return h("article", { class: `message ${whose}`, "aria-label": whose === "mine" ? "You" : "Penny" }, ...children);
}

/**
 * @param {string} text
 * @param {string | null | undefined} quoted
 * @param {Attached[]} attachments
 */
function bubble(text, quoted, attachments) {
  const words = attachments.length && text.endsWith(NO_WORDS) ? text.slice(0, -NO_WORDS.length) : text;
  return h(
    "div",
    { class: "bubble" },
    quoted && h("p", { class: "quoted", dir: "auto" }, quoted),
    ...attachments.map((each) => chip(each)),
    words && h("p", { dir: "auto" }, words),
  );
}

/** @param {Entry} entry */
function marks({ kind, channel, speaker }) {
  if (kind === "imported") return [speaker ? `Imported · ${speaker}` : "Imported"];
  const unasked = kind === "unprompted";
  const isElsewhere = channel !== "browser" && !(unasked && channel === "api");
  return [unasked && "Unprompted", kind === "private" && "Private", isElsewhere && channelName(channel)].filter(
    Boolean,
  );
}

/** @param {Entry} entry */
function thumbs(entry) {
  const buttons = THUMBS.map(([name, emoji, label]) =>
    iconButton(name, label, async () => {
      const chosen = entry.reaction?.startsWith(emoji) ? null : emoji;
      await api.post(`/messages/${entry.id}/reaction`, { emoji: chosen });
      entry.reaction = chosen;
      press(buttons, chosen);
    }),
  );
  press(buttons, entry.reaction);
  return buttons;
}

/**
 * @param {HTMLElement[]} buttons
 * @param {string | null} reaction
 */
function press(buttons, reaction) {
  for (const [n, [, emoji]] of THUMBS.entries()) buttons[n].ariaPressed = String(!!reaction?.startsWith(emoji));
}

/** @param {Pick<Passing, "text" | "sources">} said */
function copyButton({ text, sources }) {
  const listed = sources.map(({ n, title, url }) => `[${n}] ${title} ${url.startsWith("penny:") ? "" : url}`.trim());
  return iconButton("copy", "Copy", async () => {
    if (!navigator.clipboard) throw new Error("This browser lets only HTTPS pages copy. Select the text instead.");
    await navigator.clipboard.writeText(`${text}\n\n${listed.join("\n")}`.trim());
    toast("Copied");
  });
}

/** @param {HTMLElement} body */
function wordsOf(body) {
  const copy = /** @type {HTMLElement} */ (body.cloneNode(true));
  for (const mark of copy.querySelectorAll(".citation, small")) mark.remove();
  for (const block of copy.querySelectorAll("p, h3, pre, td, th, br")) block.after(" ");
  return copy.textContent.trim();
}

/**
 * Fetched from Penny once it is about to be seen.
 * @param {number} id
 */
function picture(id) {
  const frame = h("div", { class: "picture" });
  whenSeen(frame, async () => {
    const blob = await api.blob(`/messages/${id}/image`).catch(() => null);
    if (!blob) return frame.remove();
    const image = h("img", { src: URL.createObjectURL(blob), alt: "A picture from one of the sources" });
    await image.decode().then(
      () => frame.append(image),
      () => frame.remove(),
    );
    URL.revokeObjectURL(image.src);
  });
  return frame;
}
