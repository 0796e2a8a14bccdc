/** Builds elements. Strings become text, and nothing here parses HTML, so outside text cannot become markup. */

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * A name that starts with `on` adds a listener. `true` sets an attribute, and `false` or nothing leaves it out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} [attributes]
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * A link to another site. Anything but a web address stays text.
 * @param {string} url
 * @param {...Child} children
 */
export function link(url, ...children) {
  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? "")) return h("span", {}, ...children);
  return h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, ...children);
}

/** @param {string} url */
export function hostOf(url) {
  return URL.parse(url)?.hostname.replace(/^www\./, "") ?? "";
}
