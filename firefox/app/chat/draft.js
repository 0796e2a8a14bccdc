/** What has been typed and has not reached her. Its words outlast a reload; files and pages only a change of view. */

/** @typedef {{id: number, text: string}} Quote */
/** @typedef {{text: string, title: string, url: string}} Selection */
/** @typedef {{text: string, quote: Quote | null, files: File[], selection: Selection | null}} Draft */
/** @typedef {{id: string, text: string, quoteId: number | null, hadMore: boolean}} Kept */

const DRAFT = "draft";
const UNSENT = "unsent/";
/** Wider than what she takes for a request to forget. Such words must not be written to the browser's disk. */
const FORGETTING = /^\W*((test|private|please|can you|could you)\W+)*forg/i;

/** @param {number | null | undefined} id The quoted words are not kept, since they may be forgotten meanwhile. */
export const quoteOf = (id) => (id ? { id, text: "An earlier message" } : null);

const kept = read(DRAFT);

/** @type {Draft} */
export const draft = { text: kept?.text ?? "", quote: quoteOf(kept?.quoteId), files: [], selection: null };

export function saveDraft() {
  write(DRAFT, draft.text || draft.quote ? { text: draft.text, quoteId: draft.quote?.id ?? null } : null);
}

/**
 * Puts a message back that did not get through, ahead of whatever was typed since.
 * @param {Draft} unsent
 */
export function restore({ text, quote, files, selection }) {
  draft.text = [text, draft.text].filter(Boolean).join("\n");
  draft.files = [...files, ...draft.files];
  draft.quote ??= quote;
  draft.selection ??= selection;
  saveDraft();
}

/** @param {Kept} message */
export const keepUnsent = (message) => write(UNSENT + message.id, message);

/** @param {string} id */
export const dropUnsent = (id) => write(UNSENT + id, null);

/** @returns {Kept[]} */
export const keptUnsent = () =>
  Object.keys(localStorage)
    .sort()
    .flatMap((key) => (key.startsWith(UNSENT) && read(key)) || []);

/** @param {string} key */
function read(key) {
  try {
    return JSON.parse(localStorage.getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {{text: string, quoteId: number | null} | null} value
 */
function write(key, value) {
  try {
    if (value && !FORGETTING.test(value.text)) return localStorage.setItem(key, JSON.stringify(value));
  } catch {
    // The storage is full. The words are still on the page.
  }
  localStorage.removeItem(key);
}
