/** Which responses a hidden tab may show, and on what terms. */

/** @typedef {browser.webRequest.HttpHeaders} Headers */
/** @typedef {{failure: string, detail?: string}} Failure As in channels/browser/tab_frames.py. */

const PAGE = /^(text\/html|application\/xhtml\+xml|text\/plain)\s*(;[^,]*)?$/i;
const REDIRECTS = [301, 302, 303, 307, 308];
const NOT_MODIFIED = 304;
const NO_CONTENT = [204, 205];
/** No downloads, new windows, dialogs or other programs, in the page or in its frames. */
const SANDBOX = "sandbox allow-scripts allow-same-origin allow-forms";
/** Firefox refuses a sandboxed page that has an opener policy. */
const REPLACED = /^(cache-control|x-content-type-options|cross-origin-opener-policy)$/i;

/**
 * @param {Headers} headers
 * @param {string} wanted
 */
const values = (headers, wanted) =>
  headers.filter(({ name }) => name.toLowerCase() === wanted).map(({ value = "" }) => value.trim());

/** @param {string} url */
export const isWeb = (url) => /^https?:/i.test(url);

/** @param {number} status */
export const isRedirect = (status) => REDIRECTS.includes(status);

/**
 * @param {string} url
 * @param {number} status
 * @param {Headers} headers
 * @returns {Failure | null}
 */
export function objection(url, status, headers) {
  const [location] = values(headers, "location");
  if (isRedirect(status) && location)
    return isWeb(URL.parse(location, url)?.href ?? "") ? null : { failure: "not_web" };
  if (status === NOT_MODIFIED) return null;
  if (status >= 300 || NO_CONTENT.includes(status)) return { failure: "status", detail: `${status}` };
  const types = values(headers, "content-type");
  const isShown = values(headers, "content-disposition").every((value) => /^(inline|filename)/i.test(value));
  return isShown && types.length && types.every((type) => PAGE.test(type))
    ? null
    : { failure: "file", detail: types[0] };
}

/**
 * @param {Headers} headers
 * @returns {Headers}
 */
export function confined(headers) {
  return [
    ...headers.filter(({ name }) => !REPLACED.test(name)),
    { name: "Content-Security-Policy", value: SANDBOX },
    { name: "X-Content-Type-Options", value: "nosniff" },
    // From the cache, the sandbox would come back on the owner's own visit.
    { name: "Cache-Control", value: "no-store" },
  ];
}
