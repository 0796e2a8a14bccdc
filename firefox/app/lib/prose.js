/** Shows what she wrote. The server has parsed it, so there is only a tree of allowed elements to walk. */

import { h, hostOf, link } from "./dom.js";

/** @typedef {string | {tag: string, children: Prose[], value: string | number | null}} Prose */
/** @typedef {{n: number, url: string, title: string, quotes: string[], date?: string | null, kind?: string}} Source */

const PLAIN = "p h3 ul li blockquote pre hr tr th td strong em s code br".split(" ");
/** @type {Record<string, string>} */
const CAVEATS = {
  snippet: "search snippet",
  image: "image, as a model described it",
  photo: "photo, as a model described it",
  summary: "her notes from then",
};
const EDGE_WORDS = 4;
const MARGIN_PX = 8;
const LINGER_MS = 200;

/**
 * @param {Prose[]} nodes
 * @param {Source[]} [sources]
 */
export function prose(nodes, sources = []) {
  /**
   * @param {Prose} node
   * @returns {Node | string}
   */
  function build(node) {
    if (typeof node === "string") return node;
    const children = node.children.map(build);
    const source = node.tag === "cite" && sources.find(({ n }) => n === node.value);
    if (source) return citation(source);
    switch (node.tag) {
      case "a":
        return openLink(String(node.value), children);
      case "ol":
        return h("ol", { start: node.value }, ...children);
      case "aside":
        return h("p", { class: "aside" }, ...children);
      case "table":
        return h("div", { class: "table", tabindex: 0 }, h("table", {}, ...children));
      case "unconfirmed": {
        const title = "No source that I read bears this sentence out.";
        return h("span", { class: "unconfirmed", title }, h("span", {}, ...children), h("small", {}, "unconfirmed"));
      }
      default:
        return h(/** @type {"span"} */ (PLAIN.includes(node.tag) ? node.tag : "span"), {}, ...children);
    }
  }
  return h("div", { class: "prose", dir: "auto" }, ...nodes.map(build));
}

/** @param {Source[]} sources */
export function sourceList(sources) {
  const items = sources.map((source) =>
    h(
      "li",
      {},
      h("span", { class: "number" }, `${source.n}`),
      h("span", {}, link(atQuote(source.url, source.quotes[0]), titleOf(source)), " ", details(source)),
    ),
  );
  return h("ol", { class: "sources", "aria-label": "Sources", hidden: !items.length }, ...items);
}

/**
 * The address that opens a page at a quote. A long quote is named by its ends, which survives small differences.
 * @param {string} url
 * @param {string} [quote]
 */
export function atQuote(url, quote = "") {
  const words = quote.split(/\s+/).filter((word) => word && !/^[-#|…]+$/.test(word));
  if (!words.length) return url;
  const ends = words.length > 2 * EDGE_WORDS ? [words.slice(0, EDGE_WORDS), words.slice(-EDGE_WORDS)] : [words];
  const text = ends.map((end) => encodeURIComponent(end.join(" ").toWellFormed()).replaceAll("-", "%2D"));
  const [page] = url.split(":~:");
  return `${page}${page.includes("#") ? "" : "#"}:~:text=${text.join(",")}`;
}

/**
 * The host follows the label, unless the label begins with it.
 * @param {string} url
 * @param {(Node | string)[]} label
 */
function openLink(url, label) {
  const anchor = link(url, ...label);
  const origin = URL.parse(url)?.origin;
  if (`${anchor.textContent}/`.startsWith(`${origin}/`)) return anchor;
  return h("span", {}, anchor, " ", h("bdi", { class: "host" }, `(${hostOf(url)})`));
}

/** @param {Source} source */
const titleOf = (source) => h("bdi", {}, source.title.trim() || hostOf(source.url) || "Untitled");

/** @param {Source} source */
function details({ url, date, kind }) {
  const dated = date && new Date(date).toLocaleDateString([], { dateStyle: "medium", timeZone: "UTC" });
  return h("span", { class: "host" }, [hostOf(url), dated, CAVEATS[kind ?? ""]].filter(Boolean).join(" · "));
}

/**
 * A number that shows its quotes to a pointer, the keyboard or a finger.
 * @param {Source} source
 */
function citation(source) {
  const card = h(
    "span",
    { class: "quotes", popover: "auto" },
    ...source.quotes.map((quote) => link(atQuote(source.url, quote), h("q", { dir: "auto" }, quote))),
    h("span", {}, link(atQuote(source.url, source.quotes[0]), titleOf(source)), " ", details(source)),
  );
  const number = h("button", { type: "button", "aria-label": `Source ${source.n}: ${source.title}` }, `${source.n}`);
  const whole = h("span", { class: "citation" }, "\u2060", number, card);
  let leaving = 0;

  function show() {
    clearTimeout(leaving);
    card.togglePopover(true);
    const [at, { width, height }] = [number.getBoundingClientRect(), card.getBoundingClientRect()];
    const fitsAbove = at.top > height + 2 * MARGIN_PX;
    const top = fitsAbove ? at.top - height - MARGIN_PX : at.bottom + MARGIN_PX;
    card.style.top = `${top}px`;
    card.style.maxHeight = fitsAbove ? "" : `${innerHeight - top - MARGIN_PX}px`;
    card.style.left = `${Math.max(MARGIN_PX, Math.min(at.left - width / 2, innerWidth - width - MARGIN_PX))}px`;
  }
  const hide = () => card.isConnected && card.togglePopover(false);

  number.addEventListener("click", show);
  number.addEventListener("focus", () => number.matches(":focus-visible") && show());
  whole.addEventListener("focusout", ({ relatedTarget: next }) => {
    if (next instanceof Node && !whole.contains(next)) hide();
  });
  whole.addEventListener("pointerenter", ({ pointerType }) => pointerType === "mouse" && show());
  whole.addEventListener("pointerleave", ({ pointerType }) => {
    if (pointerType === "mouse") leaving = setTimeout(hide, LINGER_MS);
  });
  return whole;
}
