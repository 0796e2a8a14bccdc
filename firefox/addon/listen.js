/**
 * Listens to one of the browser's events until the signal aborts, as `addEventListener` can.
 * @template {(...args: any[]) => any} Listener
 * @param {{addListener(listener: Listener, ...rest: any[]): void, removeListener(listener: Listener): void}} event
 * @param {NoInfer<Listener>} listener
 * @param {AbortSignal} [signal]
 * @param {...unknown} options What that event's `addListener` takes after the listener.
 */
export function listen(event, listener, signal, ...options) {
  if (signal?.aborted) return;
  event.addListener(listener, ...options);
  signal?.addEventListener("abort", () => event.removeListener(listener));
}
