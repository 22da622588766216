// The worker that answers the page's questions, so that solving never freezes the page.
//
// WebAssembly cannot wait for the network. So a call fails when it lacks bytes of a table, having
// named all that it can; they are fetched together, and the call is made again.

import { loadEngine } from "./engine.js";
import { Failure } from "./network.js";
import { isRaised, raiseFlag } from "./protocol.js";
import { Shelf } from "./shelf.js";
import { HostedFile, LASTING, fetchAll } from "./sources.js";

/**
 * @typedef {import("./protocol.js").Answer} Answer
 * @typedef {import("./protocol.js").Question} Question
 * @typedef {import("./engine.js").Source} Source
 */

/**
 * Budgets for solving, in estimated seconds. The least that gives the outcome is used, so that
 * nobody waits long for Grundy values and lengths that they did not ask for.
 */
const BUDGETS = [0.3, 3, 30, 300];
/** Solving is first reported after this long, and then this often. */
const REPORT_MS = 250;

const tell = (/** @type {import("./protocol.js").ToPage} */ message) => postMessage(message);
const shelf = new Shelf(() => tell({ tablesChanged: true }));
/** A host's security policy may forbid the worker to look at flags. */
const seesFlags = isRaised(raiseFlag());
/** @type {Awaited<ReturnType<typeof loadEngine>>} */
let engine;
let fetching = new AbortController();

/**
 * Reports the progress of one call, and gives whether the page still wants it.
 * @param {string} flag
 */
function reporter(flag) {
  let reportedAt = performance.now();
  return (/** @type {import("./protocol.js").Progress} */ progress) => {
    if (performance.now() - reportedAt < REPORT_MS) return true;
    tell({ progress });
    const isWanted = !seesFlags || isRaised(flag);
    // Looking at the flag can be slow on a busy machine, so the interval starts after it.
    reportedAt = performance.now();
    return isWanted;
  };
}

/**
 * Answers within one budget, fetching what it needs.
 * @param {Question} question
 * @param {number} seconds
 * @param {Map<Source, Failure>} failed The tables to do without. Any that fails is added.
 */
async function answerWithin({ url, kind, isScan, flag }, seconds, failed) {
  const mayUse = (/** @type {Source} */ source) => shelf.isCurrent(source) && !failed.has(source) && !(isScan && source.isRemote);
  /** @type {(source: Source, failure: Failure) => void} */
  const doWithout = (source, failure) => {
    failed.set(source, failure);
    shelf.setAside(source, failure, () => engine.ask(url, { seconds: 0, kind, mayUse: (other) => other === source }));
  };
  for (;;) {
    fetching.signal.throwIfAborted();
    const answer = engine.ask(url, { seconds, kind, mayUse, onProgress: reporter(flag) });
    const rounds = shelf.sources.map((source) => ({ source, jobs: source.takeJobs() })).filter(({ jobs }) => jobs.length > 0);
    if (rounds.length === 0) {
      const blamed = shelf.blamedBy(answer);
      if (!blamed || failed.has(blamed)) return answer;
      if (blamed instanceof HostedFile) blamed.forget();
      doWithout(blamed, new Failure(answer.body.error, blamed instanceof HostedFile ? 500 : LASTING));
      continue;
    }
    // A table in trouble still answers from the bytes that it has, but is not asked for more.
    const progress = { fetching: true, done: 0, total: 0 };
    const fetches = rounds.map(async ({ source, jobs }) => {
      const trouble = shelf.troubles.get(source);
      if (trouble) return failed.set(source, trouble);
      progress.total += jobs.length;
      const onDone = () => tell({ progress: { ...progress, done: ++progress.done } });
      await fetchAll(jobs, fetching.signal, onDone).catch((failure) => fetching.signal.aborted || doWithout(source, failure));
    });
    if (progress.total > 0) tell({ progress });
    await Promise.all(fetches);
  }
}

/**
 * @param {Question} question
 * @returns {Promise<Answer>}
 */
async function respond(question) {
  for (const source of shelf.sources) if (source instanceof HostedFile) source.trim();
  const dropped = new Promise((resolve) => fetching.signal.addEventListener("abort", resolve));
  /** @type {Map<Source, Failure>} */
  const failed = new Map();
  const budgets = BUDGETS.slice(question.kind ? -1 : 0);
  let answer = await answerWithin(question, budgets[0], failed);
  const isUncovered = () => answer.status === 404 || answer.status === 413;

  // Before a long solve or a refusal, a table that is about to open or to come back gets its chance.
  if (isUncovered() && (await Promise.race([shelf.settle(), dropped]))) {
    failed.clear();
    answer = await answerWithin(question, budgets[0], failed);
  }
  for (const seconds of budgets.slice(1)) if (answer.status === 413) answer = await answerWithin(question, seconds, failed);

  // The page makes do with the kinds that there are.
  if (question.kind && answer.status === 413) return respond({ ...question, kind: undefined });

  const [trouble] = failed.values();
  if (isUncovered() && trouble) return new Failure(describe(trouble), trouble.status === LASTING ? 500 : 0).answer;
  if (answer.status === 413) answer.body.error = `That is too large for this page: ${answer.body.error}. Try a smaller board.`;
  if (answer.status === 200 && question.url.startsWith("v1/tables")) {
    for (const table of answer.body.tables) table.remote = shelf.sources.find((source) => source.name === table.file && shelf.isCurrent(source))?.isRemote;
    answer.body.unread = [...shelf.troubles.values()].map(describe);
    answer.body.opening = shelf.isOpening;
  }
  return answer;
}

/** @param {Failure} trouble */
function describe({ message, status }) {
  return status === LASTING ? message : `${message.replace(/\.?$/, ".")} The page will try it again.`;
}

onmessage = async (/** @type {MessageEvent<import("./protocol.js").ToWorker>} */ { data }) => {
  if ("stopFetching" in data) return fetching.abort();
  fetching = new AbortController();
  try {
    if (!engine) {
      engine = await loadEngine(shelf.sources);
      shelf.openListed(engine.open);
    }
    tell({ answer: "file" in data ? shelf.openFile(data.file, engine.open) : await respond(data.question) });
  } catch (error) {
    if (error instanceof Failure) return tell({ answer: error.answer });
    if (error === fetching.signal.reason) return tell({ answer: new Failure("Cancelled.", 499).answer });
    // The module stops at a failed allocation, and cannot be called again after that.
    const isMemory = error instanceof WebAssembly.RuntimeError || error instanceof RangeError;
    tell({ answer: new Failure(`The solver stopped${isMemory ? ", perhaps for lack of memory" : ""} (${error}).`, 500).answer, isFatal: true });
  }
};
tell({ started: { seesFlags } });
