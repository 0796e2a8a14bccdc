/** The one socket of this page, kept open. After each `welcome`, whatever shows live data catches up. */

import { loadAccount } from "./account.js";
import { api } from "./api.js";

/** As in channels/browser/frames.py. */
export const PROTOCOL = 1;
const HEARTBEAT_MS = 20_000;
const LONGEST_PAUSE_MS = 5_000;

/** @typedef {{type: string, [field: string]: any}} Frame */

class Socket {
  /** @type {WebSocket | null} */
  #current = null;
  #events = new EventTarget();
  #failures = 0;
  #answered = true;
  /** Whether she answered a request just before this attempt to connect. */
  #answersHttp = false;
  #retry = 0;
  #beat = 0;
  isOpen = false;

  /**
   * @param {string} type A frame's, or `lost` when the connection is: `refused` if only the socket fails.
   * @param {(frame: any) => unknown} listener
   * @param {AbortSignal} [signal]
   */
  on(type, listener, signal) {
    this.#events.addEventListener(type, (event) => listener(/** @type {CustomEvent} */ (event).detail), { signal });
  }

  /**
   * @param {string} topic
   * @param {() => unknown} listener Called when the topic has changed, or may have: by forgetting, or unheard.
   * @param {AbortSignal} [signal]
   */
  watch(topic, listener, signal) {
    this.on("changed", ({ topics }) => topics.includes(topic) && listener(), signal);
    for (const type of ["erased", "welcome"]) this.on(type, () => listener(), signal);
  }

  /**
   * @param {Frame} frame
   * @returns {boolean} False if there is no connection.
   */
  send(frame) {
    if (this.isOpen) this.#current?.send(JSON.stringify(frame));
    return this.isOpen;
  }

  /** Connects with the stored account, in place of any earlier connection. */
  async open() {
    const account = await loadAccount();
    this.#drop();
    if (!account) return;
    const socket = new WebSocket(`${account.address.replace(/^http/, "ws")}/ws`, ["penny", `bearer.${account.token}`]);
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = () => this.#lost();
    this.#current = socket;
    this.#answered = true;
    this.#beat = setInterval(() => this.#heartbeat(), HEARTBEAT_MS);
  }

  /** @param {Frame} frame */
  #receive(frame) {
    this.#answered = true;
    if (frame.type === "welcome") {
      this.#answersHttp = false;
      this.#failures = 0;
      this.isOpen = true;
    }
    this.#events.dispatchEvent(new CustomEvent(frame.type, { detail: frame }));
  }

  #heartbeat() {
    if (!this.#answered && !this.#current?.bufferedAmount) return this.#lost();
    this.#answered = false;
    this.send({ type: "heartbeat" });
  }

  #lost() {
    this.#drop();
    this.#events.dispatchEvent(new CustomEvent("lost", { detail: { refused: this.#answersHttp } }));
    this.#retryLater();
  }

  /** HTTP goes first. It tells a revoked token from a server that is down, and Firefox delays a socket that has failed. */
  #retryLater() {
    const again = () =>
      api.get("/devices").then(
        () => {
          this.#answersHttp = true;
          this.open();
        },
        ({ status }) => {
          this.#answersHttp = false;
          if (status !== 401 && !this.#current) this.#lost();
        },
      );
    clearTimeout(this.#retry);
    this.#retry = setTimeout(again, Math.min(250 * 2 ** this.#failures++, LONGEST_PAUSE_MS));
  }

  #drop() {
    clearTimeout(this.#retry);
    clearInterval(this.#beat);
    this.isOpen = false;
    if (!this.#current) return;
    this.#current.onclose = this.#current.onmessage = null;
    this.#current.close();
    this.#current = null;
  }
}

export const socket = new Socket();
