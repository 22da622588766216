// Fetching the site's files, and putting into words what a host does wrong.

import { Failure, download, mayPass, retryAfter } from "./network.js";

/** A request fails when nothing has arrived for this long. */
export const SILENT_SECONDS = 10;
export const HOST_DOWN = "This site's host is not answering. The page will go on when it is back.";

/**
 * @param {string} url
 * @param {string} name What messages call the file.
 * @param {RequestInit} init
 * @param {{unanswered?: string, inspect?: (response: Response) => void}} terms As for `download`.
 */
export async function fetchFile(url, name, init = {}, { unanswered = HOST_DOWN, inspect } = {}) {
  /** @param {Response} response */
  function check(response) {
    const { ok, status, headers } = response;
    if (!ok) throw new Failure(`The host gives the status ${status} for ${name}.`, mayPass(status) || status >= 500 ? 0 : 500, retryAfter(response));
    // Many hosts answer for a missing file with their front page.
    if (headers.get("Content-Type")?.startsWith("text/html")) {
      throw new Failure(`The host sends a web page in place of ${name}. The site's owner should check that the file was uploaded.`, 500);
    }
    inspect?.(response);
  }
  return (await download(url, init, { seconds: SILENT_SECONDS, unanswered, inspect: check })).bytes;
}
