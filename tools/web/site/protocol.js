// What the page and its worker say to each other.

/**
 * @typedef {{status: number, body: any, wait?: number}} Answer
 * @typedef {{done: number, total: number, kind?: string, fetching?: boolean}} Progress
 *
 * @typedef {object} Question
 * @property {string} url
 * @property {string} [kind]
 * @property {boolean} [isScan]
 * @property {string} flag The page lowers it to stop solving.
 *
 * @typedef {{question: Question} | {file: File} | {stopFetching: true}} ToWorker
 * @typedef {{answer: Answer, isFatal?: boolean} | {progress: Progress} | {started: {seesFlags: boolean}} | {tablesChanged: true}} ToPage
 */

// A worker that is solving reads no messages, and shared memory would need special headers from the
// host. But it can see whether a blob's URL has been revoked, so such a URL serves as a flag.

export function raiseFlag() {
  return URL.createObjectURL(new Blob());
}

/** @param {string} flag */
export function lowerFlag(flag) {
  URL.revokeObjectURL(flag);
}

/** @param {string} flag */
export function isRaised(flag) {
  const request = new XMLHttpRequest();
  request.open("GET", flag, false);
  try {
    request.send();
    return true;
  } catch {
    return false;
  }
}
