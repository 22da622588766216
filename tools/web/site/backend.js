// The static site's back end. It takes the place of the server's file of this name, and puts the
// page's questions to a worker, one at a time. The worker holds all that has been solved and
// fetched, so it outlives the questions that are dropped.

import { HOST_DOWN, SILENT_SECONDS, fetchFile } from "./host.js";
import { Failure } from "./network.js";
import { lowerFlag, raiseFlag } from "./protocol.js";

/**
 * @typedef {import("./protocol.js").Answer} Answer
 * @typedef {import("./protocol.js").ToWorker} ToWorker
 */

const DROPPED = new Failure("Cancelled.", 499).answer;

/** @type {Map<string, File>} The user's own tables, by name, for a worker that starts afresh. */
const files = new Map();
/** @type {Worker | undefined} */
let worker;
/** A host's security policy may hide flags from the worker. Then only its end stops its solving. */
let seesFlags = true;
/** @type {Promise<unknown>} */
let queue = Promise.resolve();
/** @type {((answer: Answer) => void) | undefined} */
let onAnswer;
/** @type {((progress: import("./protocol.js").Progress) => void) | undefined} It is the latest question's, which waits for the work. */
let onProgress;
/** @type {{subject?: string, flag: string, isSolving?: boolean} | undefined} The question that the worker has. */
let current;

/** @param {Answer} answer For the question that the worker had. */
function endWorker(answer) {
  worker?.terminate();
  worker = undefined;
  onAnswer?.(answer);
}

/** A browser does not say why a worker failed to start, so its files are fetched to find out. */
async function whyNotStarted() {
  try {
    await Promise.all(["worker.js", "engine.js", "shelf.js", "sources.js"].map((name) => fetchFile(name, name)));
  } catch (error) {
    return /** @type {Failure} */ (error);
  }
  return new Failure("The solver did not start. If trying again does not help, update your browser.", 500);
}

/**
 * @param {ToWorker} message
 * @returns {Promise<Answer>}
 */
function exchange(message) {
  worker?.postMessage(message);
  return new Promise((resolve) => (onAnswer = resolve));
}

/** Starts a worker, and gives the failure if it does not start. */
async function startWorker() {
  const own = (worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" }));
  const stalled = setTimeout(() => endWorker(new Failure(HOST_DOWN, 0).answer), 2000 * SILENT_SECONDS);
  own.onerror = async () => {
    clearTimeout(stalled);
    const { answer } = await whyNotStarted();
    if (own === worker) endWorker(answer);
  };
  own.onmessage = (/** @type {MessageEvent<import("./protocol.js").ToPage>} */ { data }) => {
    if ("progress" in data && current) current.isSolving = !data.progress.fetching;
    if ("progress" in data) return onProgress?.(data.progress);
    if ("tablesChanged" in data) return backend.onTablesChanged?.();
    if ("answer" in data) return data.isFatal ? endWorker(data.answer) : onAnswer?.(data.answer);
    clearTimeout(stalled);
    seesFlags = data.started.seesFlags;
    onAnswer?.({ status: 200, body: {} });
  };
  /** @type {Answer} */
  const started = await new Promise((resolve) => (onAnswer = resolve));
  for (const file of files.values()) if (worker) await exchange({ file });
  return worker ? undefined : started.status === 200 ? DROPPED : started;
}

/**
 * Does something once the worker is free.
 * @param {() => Promise<Answer>} work
 * @returns {Promise<Answer>}
 */
function inTurn(work) {
  const answer = queue.then(async () => (worker ? undefined : await startWorker()) ?? work());
  queue = answer;
  return answer;
}

function stopSolving() {
  if (!current) return;
  if (seesFlags) lowerFlag(current.flag);
  else if (current.isSolving) endWorker(DROPPED);
}

/** @type {import("./answers.js").Backend} */
export const backend = {
  stopSolving,

  ask({ subject, ...question }, signal, report) {
    onProgress = report;
    // The page has dropped the question before this one. Its solving goes on unless it is in the way.
    if (subject !== undefined && subject !== current?.subject) stopSolving();
    return inTurn(async () => {
      if (signal.aborted) return DROPPED;
      const flag = raiseFlag();
      const stopFetching = () => worker?.postMessage(/** @satisfies {ToWorker} */ ({ stopFetching: true }));
      current = { subject, flag };
      signal.addEventListener("abort", stopFetching);
      const answer = await exchange({ question: { ...question, flag } });
      signal.removeEventListener("abort", stopFetching);
      current = undefined;
      lowerFlag(flag);
      return answer;
    });
  },

  async openFile(file) {
    const answer = await inTurn(() => exchange({ file }));
    if (answer.status === 200) files.set(file.name, file);
    return answer;
  },
};
