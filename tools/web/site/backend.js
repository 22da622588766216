// The static site's back end. It takes the place of the server's file of this name, and puts the
// page's questions to a worker, one at a time.

/**
 * @typedef {import("./protocol.js").Answer} Answer
 * @typedef {import("./api.js").Wishes} Wishes
 */

const CANCELLED = { status: 499, body: { error: "Cancelled." } };

/** @type {Map<string, File>} The user's own tables, by name. A worker opens them as it starts. */
const files = new Map();
/** @type {Worker | undefined} */
let worker;
/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/** Ends the worker, with all that it has solved and fetched. The next question starts another. */
function discard() {
  worker?.terminate();
  worker = undefined;
}

/**
 * @param {string} url
 * @param {Wishes} wishes
 * @returns {Promise<Answer>}
 */
function exchange(url, { signal, onProgress, effort }) {
  const own = (worker ??= new Worker(new URL("worker.js", import.meta.url), { type: "module" }));
  let isSolving = false;
  return new Promise((resolve) => {
    /** @type {(answer: Answer, isSpoilt: boolean) => void} */
    const end = (answer, isSpoilt) => {
      signal.removeEventListener("abort", abandon);
      if (isSpoilt) discard();
      resolve(answer);
    };
    // A worker that is solving reads no messages, and a shared flag would need special headers.
    const abandon = () => (isSolving ? end(CANCELLED, true) : own.postMessage("abandon"));
    signal.addEventListener("abort", abandon);
    own.onmessage = (/** @type {MessageEvent<Answer | import("./protocol.js").Progress>} */ { data }) => {
      // Bytes may have been damaged on their way, so a second try fetches them again.
      if ("status" in data) return end(data, data.status === 500);
      isSolving = !data.fetching;
      if (signal.aborted) abandon();
      else onProgress(data);
    };
    own.onerror = () => end({ status: 0, body: { error: "This site's host is not answering. The page will go on when it is back." } }, true);
    own.postMessage(/** @satisfies {import("./protocol.js").Question} */ ({ url, effort, files: [...files.values()] }));
  });
}

/**
 * Does something once the worker is free. A user who cancels does not wait for that.
 * @param {AbortSignal} signal
 * @param {() => Promise<Answer>} work
 * @returns {Promise<Answer>}
 */
function inTurn(signal, work) {
  return new Promise((resolve) => {
    signal.addEventListener("abort", () => resolve(CANCELLED));
    queue = queue.then(() => (signal.aborted ? CANCELLED : work())).then(resolve, (error) => resolve({ status: 500, body: { error: String(error) } }));
  });
}

/** @type {import("./api.js").Backend["ask"]} */
export const ask = (url, wishes) => inTurn(wishes.signal, () => exchange(url, wishes));

/** @type {import("./api.js").Backend["openFile"]} */
export const openFile = (file, wishes) => inTurn(wishes.signal, async () => {
  const before = files.get(file.name);
  files.set(file.name, file);
  discard();
  const answer = await exchange("v1/tables", wishes);
  const table = answer.body.tables?.find((/** @type {{file: string}} */ each) => each.file === file.name);
  if (table) return { status: 200, body: table };
  if (before) files.set(file.name, before);
  else files.delete(file.name);
  discard();
  return answer.status === 200 ? { status: 400, body: { error: answer.body.unread.find((/** @type {string} */ why) => why.includes(file.name)) } } : answer;
});
