/** Line icons on a grid of 24. */

const PATHS = {
  chat: "M5 5h14a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2h-7l-5 4v-4H5a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2z",
  spark: "M11 3l2 6 6 2-6 2-2 6-2-6-6-2 6-2zM19 17v4M17 19h4",
  book: "M12 6.5C10 5 7 4.5 3.5 5v13c3.5-.5 6.5 0 8.5 1.5 2-1.5 5-2 8.5-1.5V5C17 4.5 14 5 12 6.5zM12 6.5v13",
  clock: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3.5 2",
  sliders: "M4 7h9M17 7h3M4 17h3M11 17h9M15 5a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM9 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  list: "M9 6h11M9 12h11M9 18h11M4.5 6h.01M4.5 12h.01M4.5 18h.01",
  shield: "M12 3l8 3v5.5c0 4.5-3 8-8 9.5-5-1.5-8-5-8-9.5V6z",
  more: "M5 11.5v1M12 11.5v1M19 11.5v1",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5L20 20",
  plus: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 12.5l4.5 4.5L19 7.5",
  edit: "M4 20l1-4.5L16 4.5l3.5 3.5-11 11zM13.5 7l3.5 3.5",
  trash: "M4 7h16M9.5 7V4h5v3M6 7l1 13h10l1-13",
  up: "M8 10l4-7c1.5 0 2.5 1 2.2 2.8L13.7 9H19a1.6 1.6 0 0 1 1.5 2l-1.7 7.5A2 2 0 0 1 17 20H8zM8 10H4v10h4",
  down: "M8 14l4 7c1.5 0 2.5-1 2.2-2.8L13.7 15H19a1.6 1.6 0 0 0 1.5-2l-1.7-7.5A2 2 0 0 0 17 4H8zM8 14H4V4h4",
  send: "M12 19V5M6 11l6-6 6 6",
  stop: "M7 7h10v10H7z",
  reply: "M9 6l-5 5 5 5M4 11h10a6 6 0 0 1 6 6v1",
  copy: "M9 9h11v11H9zM15 9V4H4v11h5",
  clip: "M19 11.5l-7 7a4.6 4.6 0 0 1-6.5-6.5l7.5-7.5a3 3 0 0 1 4.3 4.3L10 16a1.4 1.4 0 0 1-2-2l6.5-6.5",
  page: "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6M9.5 17h4",
  globe: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18z",
  archive: "M3 5h18v4H3zM5 9v11h14V9M10 13h4",
  out: "M14 4h6v6M20 4l-9 9M18 14v6H4V6h6",
  back: "M14 6l-6 6 6 6",
  next: "M10 6l6 6-6 6",
  bell: "M5 17c1.5-1.5 1.5-4 1.5-7a5.5 5.5 0 0 1 11 0c0 3 0 5.5 1.5 7zM10 20.5h4",
  undo: "M4 5v5h5M4.5 10A8 8 0 1 1 5 16",
  alert: "M12 4l9.5 16h-19zM12 10v4.5M12 17.3v.01",
};

/** @typedef {keyof typeof PATHS} IconName */

const SVG = "http://www.w3.org/2000/svg";

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {IconName} name */
export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
}
