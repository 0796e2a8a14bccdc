/** The files that she made: a picture or a player where one fits, and a way to download each. */

import { api, reason } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";

/** @typedef {{name: string, type: string, size: number, path: string}} MadeFile */

const RELEASE_AFTER_MS = 60_000;

/**
 * @param {MadeFile[]} files
 * @param {string | null} runId
 */
export const madeFiles = (files, runId) => files.map((file, n) => madeFile(file, `/files/${runId}/${n}`));

/**
 * Runs `act` once, when `element` is about to be seen.
 * @param {Element} element
 * @param {() => unknown} act
 */
export function whenSeen(element, act) {
  const nearing = new IntersectionObserver((seen) => {
    if (!seen.some(({ isIntersecting }) => isIntersecting)) return;
    nearing.disconnect();
    act();
  });
  nearing.observe(element);
}

/**
 * @param {MadeFile} file
 * @param {string} route It needs the token, so no element can name it as its source.
 */
function madeFile(file, route) {
  const problem = h("span", { class: "problem-note", role: "status" });
  /** @param {(address: string) => void} use */
  const fetched = (use) =>
    api.blob(route).then(
      (blob) => {
        problem.textContent = "";
        use(URL.createObjectURL(blob));
      },
      (error) => (problem.textContent = reason(error)),
    );
  const download = () =>
    fetched((href) => {
      h("a", { href, download: file.name }).click();
      setTimeout(() => URL.revokeObjectURL(href), RELEASE_AFTER_MS);
    });
  const button = h(
    "button",
    { class: "chip", title: `Download ${file.path}`, onclick: download },
    icon("clip"),
    h("span", {}, h("bdi", {}, file.name)),
    h("small", {}, sizeOf(file.size)),
  );
  const frame = h("div", { class: "made" }, button, problem);
  const shown = viewer(file);
  if (shown) whenSeen(frame, () => fetched((src) => frame.prepend(Object.assign(shown, { src }))));
  return frame;
}

/** @param {MadeFile} file */
function viewer({ name, type }) {
  const kind = type.split("/")[0];
  if (kind === "audio" || kind === "video") return h(kind, { controls: true, "aria-label": name });
  return kind === "image" ? h("img", { alt: `Her picture, ${name}` }) : null;
}

/** @param {number} bytes */
const sizeOf = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);
