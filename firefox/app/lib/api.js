/** Penny's HTTP API. Every failure is an `ApiError` whose message is fit to show. */

import { loadAccount, saveAccount } from "./account.js";

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if she could not be reached.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {{address: string, token?: string}} to
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 */
export async function call({ address, token }, method, path, body) {
  const response = await fetch(`${address}/api${path}`, {
    method,
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify(body),
    credentials: "omit",
  }).catch(() => {
    throw new ApiError("Penny can’t be reached. Check that “penny serve” is running.", 0);
  });
  if (response.ok) return response;
  const told = await response.json().catch(() => ({}));
  const detail = String(told.detail ?? `Penny answered ${response.status}.`);
  throw new ApiError(detail.replace(/`([^`]+)`/g, "“$1”"), response.status);
}

/**
 * A token that she no longer knows signs this browser out.
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 */
async function signed(method, path, body) {
  const account = await loadAccount();
  if (!account) throw new ApiError("This browser is not paired.", 401);
  try {
    return await call(account, method, path, body);
  } catch (error) {
    const refused = error instanceof ApiError && error.status === 401;
    if (refused && (await loadAccount())?.token === account.token) await saveAccount(null);
    throw error;
  }
}

/**
 * @param {string} method
 * @returns {(path: string, body?: unknown) => Promise<any>}
 */
const json = (method) => async (path, body) => {
  const response = await signed(method, path, body);
  return response.status === 204 ? null : response.json();
};

export const api = {
  /**
   * @param {string} path
   * @param {Record<string, string | number | boolean | null | undefined>} [query] Empty values are left out.
   */
  get(path, query = {}) {
    const given = Object.entries(query).flatMap(([name, value]) => ((value ?? "") === "" ? [] : [[name, `${value}`]]));
    return json("GET")(given.length ? `${path}?${new URLSearchParams(given)}` : path);
  },
  post: json("POST"),
  put: json("PUT"),
  delete: json("DELETE"),
  /** @param {string} path */
  blob: async (path) => (await signed("GET", path)).blob(),
};

/** @param {unknown} error */
export const reason = (error) => (error instanceof Error ? error.message : String(error));
