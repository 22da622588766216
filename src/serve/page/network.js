// Fetching with a time limit. Both back ends use it, and the static site's worker too.

/** Why something could not be done, in words for the user. */
export class Failure extends Error {
  /**
   * @param {string} message
   * @param {number} status As in HTTP, and 0 for a host that did not answer.
   * @param {number} wait The seconds that the host asked to be left alone.
   */
  constructor(message, status, wait = 0) {
    super(message);
    this.status = status;
    this.wait = wait;
  }

  /** The failure as plain data, which a worker can post. */
  get answer() {
    return { status: this.status, body: { error: this.message }, wait: this.wait };
  }
}

/**
 * Whether the same request may succeed later.
 * @param {number} status
 */
export function mayPass(status) {
  return [0, 408, 429, 502, 503, 504].includes(status);
}

/**
 * The seconds that a response's `Retry-After` asks for, whether as a number or as a date.
 * @param {Response} response
 */
export function retryAfter({ headers }) {
  const text = headers.get("Retry-After") ?? "";
  const seconds = /^\d+$/.test(text) ? Number(text) : (Date.parse(text) - Date.now()) / 1000;
  // A timer of more than 24 days would fire at once.
  return Math.min(Math.max(seconds || 0, 0), 86400);
}

/** Counts all that arrives. A request may be queued behind others, so their progress counts too. */
let arrivals = 0;

/**
 * Fetches a body. A slow link may take any time, but a silent one fails with the status 0.
 * @param {string} url
 * @param {RequestInit} init
 * @param {object} terms
 * @param {number} terms.seconds How long a silence may last.
 * @param {string} terms.unanswered The message for a request that fails or stalls.
 * @param {(response: Response) => void} [terms.inspect] It may throw a `Failure` to stop the download.
 */
export async function download(url, init, { seconds, unanswered, inspect }) {
  const request = new AbortController();
  const hangUp = () => request.abort();
  let heard = arrivals;
  let silence = 0;
  // Ticks are counted, and not time, as a worker hears nothing while it solves.
  const ticking = setInterval(() => {
    silence = heard === arrivals ? silence + 1 : 0;
    heard = arrivals;
    if (silence >= seconds) hangUp();
  }, 1000);
  init.signal?.addEventListener("abort", hangUp);
  try {
    init.signal?.throwIfAborted();
    const response = await fetch(url, { ...init, signal: request.signal });
    arrivals++;
    inspect?.(response);
    const pieces = [];
    const reader = response.body?.getReader();
    for (let piece; (piece = (await reader?.read())?.value); arrivals++) pieces.push(piece);
    const bytes = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
    let at = 0;
    for (const piece of pieces) {
      bytes.set(piece, at);
      at += piece.length;
    }
    return { response, bytes };
  } catch (error) {
    hangUp();
    throw error instanceof Failure ? error : new Failure(unanswered, 0);
  } finally {
    clearInterval(ticking);
    init.signal?.removeEventListener("abort", hangUp);
  }
}
