/** When a page's scripts are done. Times are in milliseconds. */

/** A hidden tab's timers fire only once a second. */
const STEADY_MS = 1300;
/** A page with hardly any text is more likely a frame that is still to be filled. */
const [SPARSE_CHARS, SPARSE_STEADY_MS] = [200, 3000];
/** So that a clock or a counter on the page does not count as news. */
const DRIFT = 0.01;
/** Some pages never rest, or keep a request open for good. */
const PATIENCE_MS = 15_000;

export class Settling {
  #length = 0;
  #began;
  #stirred;

  /** @param {number} now When the page began to arrive. */
  constructor(now) {
    this.#began = this.#stirred = now;
  }

  /** @param {number} now */
  isOverdue(now) {
    return now - this.#began >= PATIENCE_MS;
  }

  /**
   * @param {number} now
   * @param {number} length Of the page's text.
   * @param {boolean} isFetching Whether the page, a script or a script's data is still on its way.
   */
  isDone(now, length, isFetching) {
    if (isFetching || Math.abs(length - this.#length) > this.#length * DRIFT)
      [this.#length, this.#stirred] = [length, now];
    return this.isOverdue(now) || now - this.#stirred >= (length < SPARSE_CHARS ? SPARSE_STEADY_MS : STEADY_MS);
  }
}
