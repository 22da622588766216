// The back end's answers. Views never wait: they say what they want, and draw what has come.
//
// After each drawing, the first answer that is wanted and missing is asked for. A request whose
// answer is no longer wanted is dropped.

import { backend } from "./backend.js";
import { mayPass } from "./network.js";
import { update } from "./state.js";

/**
 * @typedef {object} Question
 * @property {string} url
 * @property {string} [kind] For the static site: a kind of value that is worth a wait.
 * @property {boolean} [isScan] For the static site: it takes too many lookups to use a large table.
 * @property {string} [subject] Solving for one question also serves the others of its subject.
 *
 * @typedef {{status: number, body: any, wait?: number}} Answer It is as in `Failure`, or has the status 200.
 * @typedef {{done?: number, total?: number, kind?: string, fetching?: boolean}} Progress
 *
 * @typedef {object} Backend
 * @property {(question: Question, signal: AbortSignal, onProgress: (progress: Progress) => void) => Promise<Answer>} ask
 * @property {(file: File) => Promise<Answer>} [openFile]
 * @property {() => void} [stopSolving]
 * @property {() => void} [onTablesChanged] The page sets it, and the back end may call it.
 */

/** Answers that come sooner than this show no progress, which would only flicker. */
const SLOW_MS = 400;
const RETRY_SECONDS = 1.5;
const MOST_KEPT = 100;
export const CANCELLED = 499;

/** @type {Map<string, Answer & {isStale?: boolean}>} The one that was wanted last is last. */
const known = new Map();
/** @type {Map<string, Question>} */
const wanted = new Map();
/** @type {{key: string, request: AbortController, isSlow: boolean, progress: Progress} | undefined} */
let asking;

/**
 * The answer, good or bad, if it has come. A stale one serves until it is replaced.
 * @param {Question} question
 */
export function want(question) {
  const key = `${question.url} ${question.kind ?? ""}`;
  const answer = known.get(key);
  wanted.set(key, question);
  known.delete(key);
  if (answer) known.set(key, answer);
  return answer;
}

export function forgetWants() {
  wanted.clear();
}

/**
 * Has a route's answers asked for again when they are next wanted, and all failures with them.
 * @param {string} route
 */
export function expire(route) {
  for (const [key, answer] of known) {
    const isFinal = answer.status === CANCELLED || mayPass(answer.status);
    if (answer.status === 200 ? key.startsWith(`v1/${route}?`) : !isFinal) answer.isStale = true;
  }
}

/** Starts and stops requests, so that they follow what is wanted. */
export function askNext() {
  for (const [key, { status }] of known) {
    if (!wanted.has(key) && (status !== 200 || known.size > MOST_KEPT)) known.delete(key);
  }
  const keys = [...wanted.keys()];
  const key = keys.find((each) => !known.has(each)) ?? keys.find((each) => known.get(each)?.isStale);
  if (key === asking?.key) return;
  asking?.request.abort();
  asking = undefined;
  if (key) ask(key, /** @type {Question} */ (wanted.get(key)));
}

/**
 * @param {string} key
 * @param {Question} question
 */
async function ask(key, question) {
  const own = { key, request: new AbortController(), isSlow: false, progress: {} };
  asking = own;
  const slow = setTimeout(() => {
    own.isSlow = true;
    update();
  }, SLOW_MS);
  const answer = await backend.ask(question, own.request.signal, (progress) => {
    own.progress = progress;
    // Work has begun, so the failure of an earlier try no longer stands.
    if (own === asking && known.get(key)?.status !== 200) known.delete(key);
    if (own.isSlow) update();
  });
  clearTimeout(slow);
  if (own === asking) finish(key, answer);
}

/**
 * @param {string} key
 * @param {Answer} answer
 */
function finish(key, answer) {
  const kept = { ...answer, isStale: false };
  asking = undefined;
  known.set(key, kept);
  if (mayPass(answer.status)) {
    setTimeout(() => {
      kept.isStale = true;
      update();
    }, 1000 * Math.max(RETRY_SECONDS, answer.wait ?? 0));
  }
  update();
}

export function cancel() {
  if (!asking) return;
  asking.request.abort();
  backend.stopSolving?.();
  finish(asking.key, { status: CANCELLED, body: { error: "Cancelled." } });
}

/** Has everything that failed asked for afresh, as the user has asked for it again. */
export function forgetFailures() {
  for (const [key, { status }] of known) if (status !== 200) known.delete(key);
}

/**
 * Whether the answer says that the question itself is at fault, so that asking again is no use.
 * @param {Answer} answer
 */
export function isRefusal({ status }) {
  return status >= 400 && status < CANCELLED && !mayPass(status);
}

/** The first answer that is wanted and is a failure. */
export function failure() {
  return [...wanted.keys()].map((key) => known.get(key)).find((answer) => answer && answer.status !== 200);
}

export function isAsking() {
  return asking !== undefined;
}

/** How far a slow request has got, unless an earlier answer stands in for it. */
export function progress() {
  return asking?.isSlow && !known.has(asking.key) ? asking.progress : undefined;
}
