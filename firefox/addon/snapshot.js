/** A page as it is shown, without what was typed into it. */

/** As in core/browsing.py. */
const MAX_HTML_CHARS = 5_000_000;

/** @typedef {{url: string, title: string, html: string}} Rendered */
/** @typedef {{page: Rendered, textLength: number}} Snapshot */

/**
 * @template Result
 * @param {number} tabId
 * @param {(...args: any[]) => Result} func It is sent as text, so it can use nothing from around it.
 * @param {...unknown} args
 * @returns {Promise<Result>}
 */
export async function inTab(tabId, func, ...args) {
  const [top] = await browser.scripting.executeScript({ target: { tabId }, func, args, injectImmediately: true });
  if (!top || top.error) throw new Error("No script may run in that tab.");
  return /** @type {Result} */ (top.result);
}

/**
 * @param {number} tabId
 * @returns {Promise<Snapshot>}
 */
export const snapshot = (tabId) => inTab(tabId, serialise, MAX_HTML_CHARS);

/**
 * Attributes are kept by name, because scripts copy form values and tokens into ones of their own.
 * @param {number} limit
 */
function serialise(limit) {
  const LEFT_OUT = /^(script|style|noscript|template|svg|canvas|iframe|object|embed|input|textarea|select|output)$/;
  const EMPTY = /^(area|base|br|col|hr|img|link|meta|source|track|wbr)$/;
  const KEPT = /^(id|class|role|lang|href|rel|src|alt|title|width|height|datetime|colspan|rowspan|start|item\w+)$/;
  const KEPT_ON_META = /^(name|property|itemprop|content)$/;
  const FIELD = /^(textbox|searchbox|combobox|spinbutton)$/;
  const SECRET = /csrf|xsrf|token|nonce|session|secret/i;
  let html = "<!doctype html>";
  let textLength = 0;

  /** @param {string} text */
  const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");

  /** @param {Element} element */
  function isLeftOut(element) {
    const name = element.localName;
    if (name === "meta") return SECRET.test(element.getAttribute("name") ?? "");
    if (LEFT_OUT.test(name) || FIELD.test(element.getAttribute("role") ?? "")) return true;
    if (element instanceof HTMLElement && element.isContentEditable) return true;
    return !element.closest("head") && getComputedStyle(element).display === "none";
  }

  /** @param {Element} element */
  function shownIn(element) {
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    return assigned.length ? assigned : (element.shadowRoot ?? element).childNodes;
  }

  /** @param {Node} node */
  function write(node) {
    if (html.length >= limit) return;
    if (node instanceof Text) writeText(node.data);
    else if (node instanceof HTMLScriptElement && node.type === "application/ld+json")
      html += `<script type="${node.type}">${node.text.replaceAll("<", "\\u003c")}</script>`;
    else if (node instanceof HTMLInputElement && node.type === "password" && node.checkVisibility())
      html += '<input type="password">'; // By this Penny tells a login from the page that she asked for.
    else if (node instanceof Element && !isLeftOut(node)) writeElement(node);
  }

  /** @param {string} text */
  function writeText(text) {
    html += escaped(text);
    textLength += text.trim().length;
  }

  /** @param {Element} element */
  function writeElement(element) {
    const tag = element.localName;
    html += `<${tag}`;
    for (const { name, value } of element.attributes) {
      const isKept = (tag === "meta" ? KEPT_ON_META : KEPT).test(name) && !/^\s*(data|javascript):/i.test(value);
      if (isKept) html += ` ${name}="${escaped(value)}"`;
    }
    html += ">";
    if (EMPTY.test(tag)) return;
    for (const child of shownIn(element)) write(child);
    html += `</${tag}>`;
  }

  write(document.documentElement);
  const title = document.title.slice(0, 500).toWellFormed();
  return { page: { url: location.href, title, html: html.slice(0, limit).toWellFormed() }, textLength };
}
