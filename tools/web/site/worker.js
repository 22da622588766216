// The worker that answers the page's questions, so that solving never freezes the page.
//
// WebAssembly cannot wait for the network. So a call fails when it lacks bytes of a table, having
// named all that it can; they are fetched together, and the call is made again.

import { loadEngine } from "./engine.js";
import { HostFailure, online, request } from "./protocol.js";
import { DiskFile, HostedFile, fetchAll } from "./sources.js";

/**
 * @typedef {import("./protocol.js").Answer} Answer
 * @typedef {import("./engine.js").Source} Source
 */

/**
 * Budgets for solving, in estimated seconds. The least that gives the outcome is used, so that
 * nobody waits long for Grundy values and lengths that they did not ask for.
 */
const BUDGETS = [0.3, 3, 30, 300];
/** Solving is first reported after this long, and then this often. */
const REPORT_MS = 250;

/** @type {{engine: Awaited<ReturnType<typeof loadEngine>>, sources: Source[], unopened: Set<Source>} | undefined} */
let loaded;
/** @type {string[]} Why each table that is not in use is not. */
const unread = [];
let abandoned = new AbortController();
let reportedAt = 0;

/** @param {import("./protocol.js").Progress} progress */
function reportSolving(progress) {
  if (performance.now() - reportedAt < REPORT_MS) return;
  reportedAt = performance.now();
  postMessage(progress);
}

/** @param {File[]} files */
async function load(files) {
  /** @type {Source[]} */
  const sources = files.map((file) => new DiskFile(file));
  const listing = request("tables.json", { cache: "no-cache" }).then((response) => online(response.text()));
  const [engine, listed] = await Promise.all([loadEngine(sources, reportSolving), listing]);
  for (const table of JSON.parse(listed)) {
    if (!files.some((file) => file.name === table.name)) sources.push(new HostedFile(table));
  }
  return { engine, sources, unopened: new Set(sources) };
}

/**
 * Makes a call until it wants no more bytes.
 * @param {Source[]} sources
 * @param {() => Answer} call
 */
async function withBytes(sources, call) {
  for (;;) {
    reportedAt = performance.now();
    const answer = call();
    const jobs = sources.flatMap((source) => (source instanceof HostedFile ? source.takeJobs() : []));
    if (jobs.length === 0) return answer;
    await fetchAll(jobs, abandoned.signal, (progress) => postMessage(progress));
  }
}

/** @param {unknown} error */
function failed(error) {
  if (error instanceof HostFailure) return { status: error.status, body: { error: error.message } };
  return { status: 500, body: { error: `The solver stopped, perhaps for lack of memory (${error}).` } };
}

/**
 * @param {import("./protocol.js").Question} question
 * @returns {Promise<Answer>}
 */
async function respond({ url, effort, files }) {
  const { engine, sources, unopened } = (loaded ??= await load(files));
  for (const source of sources) if (source instanceof HostedFile) source.trim();

  const openings = await Promise.all([...unopened].map(async (source) => {
    const answer = await withBytes([source], () => engine.open(source)).catch(failed);
    if (answer.status !== 0) unopened.delete(source);
    if (answer.status !== 0 && answer.status !== 200) unread.push(answer.body.error);
    return answer;
  }));
  const unanswered = openings.find(({ status }) => status === 0);
  if (unanswered) return unanswered;

  const budgets = BUDGETS.slice(effort === "thorough" ? -1 : 0);
  let answer;
  do {
    const seconds = /** @type {number} */ (budgets.shift());
    answer = await withBytes(sources, () => engine.ask(`/${url}`, seconds, effort === "scan"));
  } while (answer.status === 413 && budgets.length > 0);

  if (answer.status === 413) answer.body.error = `That is too large for this page: ${answer.body.error}. Try a smaller board.`;
  if (answer.status === 200 && url.startsWith("v1/tables")) {
    for (const table of answer.body.tables) table.remote = sources.find(({ name }) => name === table.file)?.isRemote;
    answer.body.unread = unread;
  }
  return answer;
}

onmessage = async ({ data }) => {
  if (data === "abandon") return abandoned.abort();
  abandoned = new AbortController();
  postMessage(await respond(data).catch(failed));
};
