// What the page and its worker say to each other.

/**
 * @typedef {{url: string, effort: "thorough" | "scan" | undefined, files: File[]}} Question
 * @typedef {{done: number, total: number, kind?: string, fetching?: boolean}} Progress
 * @typedef {{status: number, body: any}} Answer A status of 0 means that the host did not answer.
 */

/** Why the host gave no bytes. */
export class HostFailure extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status = 502) {
    super(message);
    this.status = status;
  }
}

/**
 * Waits for the network, and gives any failure of it as one that may pass.
 * @template T
 * @param {Promise<T>} promise
 */
export function online(promise) {
  return promise.catch(() => Promise.reject(new HostFailure("This site's host is not answering. The page will go on when it is back.", 0)));
}

/**
 * Starts to fetch one of the site's files.
 * @param {string} path
 * @param {RequestInit} options
 */
export async function request(path, options = {}) {
  const response = await online(fetch(path, options));
  if (response.ok) return response;
  const mayPass = response.status >= 500 || response.status === 429;
  throw new HostFailure(`This site's host gives the status ${response.status} for ${decodeURIComponent(path)}.`, mayPass ? 0 : 502);
}
