/** The owner's days and hours. They come from her as they are to be read, whatever this browser's zone is. */

/**
 * @param {string} time A day, or a time with its offset.
 * @param {Intl.DateTimeFormatOptions} options
 */
function asGiven(time, options) {
  const wall = time.includes("T") ? `${time.slice(0, 19)}Z` : time;
  return new Date(wall).toLocaleString([], { ...options, timeZone: "UTC" });
}

/** @param {string} day */
export const shortDay = (day) => asGiven(day, { day: "numeric", month: "short" });

/** @param {string} day */
export const longDay = (day) => asGiven(day, { weekday: "long", day: "numeric", month: "long" });

/** @param {string} time */
export const moment = (time) => asGiven(time, { day: "numeric", month: "short", hour: "numeric", minute: "2-digit" });
