// The address is the page's state. Every control names a new address, and a view draws it from
// the back end's answers alone. So Back, Forward, a reload and a link all work the same way, and
// a failure can leave nothing half done.

import { Asker, Failure } from "./api.js";
import { element } from "./dom.js";
import { hideFailure, hideProgress, showFailure, showProgress } from "./notices.js";

/**
 * @typedef {Record<string, string | undefined>} Place The fields of the address's query.
 *
 * @typedef {object} Step
 * @property {Place} place
 * @property {any} [memory] Kept with the browser's history entry, but not in a link.
 * @property {boolean} [replaces] Whether it overwrites the entry, so that Back skips the old one.
 * @property {boolean} [autoplays] Whether the view goes on by itself from here.
 *
 * @typedef {object} Screen All that is needed to show a step. Nothing is shown until `draw`.
 * @property {() => void} draw
 * @property {Place} [place] The place with its blanks filled in.
 * @property {(ask: Asker) => Promise<Step>} [next] The step that follows by itself, as a reply does.
 *
 * @typedef {object} Views
 * @property {(place: Place) => void} frame Shows what needs no answer: the tab and its controls.
 * @property {(step: Step, ask: Asker, afresh: boolean) => Promise<Screen>} load
 * @property {() => void} blank Takes every board and verdict away.
 *
 * @typedef {object} Task
 * @property {(wishes: import("./api.js").Wishes) => Promise<void>} work
 * @property {string} [field] The control to show a failure beside.
 * @property {boolean} [isAutomatic]
 * @property {boolean} [blanks] Whether what is on show is no longer what the address says.
 */

const RETRY_MS = 1500;

/** @type {Views} */
let views;
/** @type {Screen | undefined} */
let shown;
/** Of the one task in progress. A new task takes its place. */
let running = new AbortController();

/** @returns {Place} */
export function here() {
  return Object.fromEntries(new URLSearchParams(location.search));
}

/** @param {Place} place */
export function address(place) {
  const fields = Object.entries(place).filter(([, value]) => value !== undefined);
  const query = String(new URLSearchParams(/** @type {string[][]} */ (fields)));
  return location.pathname + (query && `?${query.replaceAll("%2C", ",").replaceAll("%3A", ":")}`);
}

/** @param {Place} place */
export function rulesOf(place) {
  return place.view === "learn" ? "standard" : (place.rules ?? "standard");
}

/**
 * A place in another view, with the same settings.
 * @param {string} view
 * @param {Place} fields
 * @returns {Place}
 */
export function inView(view, fields = {}) {
  const { rules, poison } = here();
  return { view: view === "explore" ? undefined : view, rules, ...fields, poison };
}

/**
 * Goes somewhere at once. If it cannot be shown, the failure is all that the page shows.
 * @param {Step} step
 * @param {string} [field]
 */
export function go(step, field) {
  record(step);
  showAddress(field);
}

/**
 * Goes somewhere only once it can be shown. If it cannot, the page stays as it was.
 * @param {Step | ((ask: Asker) => Promise<Step>)} step
 * @param {string} [field]
 */
export function attempt(step, field) {
  run({ field, work: (wishes) => arrive(step, wishes) });
}

/**
 * Changes a setting of the place that is on show.
 * @param {Place} changes
 */
export function amend(changes) {
  attempt({ place: { ...here(), ...changes }, memory: history.state, replaces: true });
}

/** @param {Views} given */
export function start(given) {
  views = given;
  addEventListener("popstate", () => showAddress());
  element("cancel").onclick = () => running.abort(new Failure("Cancelled.", 499));
  showAddress();
}

/** @param {Step} step */
function record({ place, memory = null, replaces }) {
  const isNew = !replaces && address(place) !== address(here());
  history[isNew ? "pushState" : "replaceState"](memory, "", address(place));
}

/** @param {string} [field] */
function showAddress(field) {
  const step = { place: here(), memory: history.state, replaces: true };
  views.frame(step.place);
  run({ field: field ?? (step.place.view ? undefined : "position"), blanks: true, work: (wishes) => arrive(step, wishes, true) });
}

/**
 * @param {Step | ((ask: Asker) => Promise<Step>)} given
 * @param {import("./api.js").Wishes} wishes
 */
async function arrive(given, wishes, afresh = false) {
  const step = typeof given === "function" ? await given(new Asker(rulesOf(here()), wishes)) : given;
  const screen = await views.load(step, new Asker(rulesOf(step.place), wishes), afresh);
  wishes.signal.throwIfAborted();
  record({ ...step, place: screen.place ?? step.place });
  views.frame(here());
  shown = screen;
  screen.draw();
}

function blank() {
  shown = undefined;
  views.blank();
}

/**
 * @param {Task} task
 * @param {boolean} isRetry A failure stays on show until its retry succeeds.
 */
async function run(task, isRetry = false) {
  running.abort();
  const own = (running = new AbortController());
  if (!isRetry && !task.isAutomatic) hideFailure();
  hideProgress();
  element("stage").ariaBusy = "true";
  const onProgress = (/** @type {import("./api.js").Progress} */ progress) => {
    if (task.blanks && shown) blank();
    showProgress(progress);
  };
  let goesOn = true;
  try {
    await task.work({ signal: own.signal, onProgress });
    if (isRetry) hideFailure();
  } catch (error) {
    if (own !== running) return;
    if (task.blanks) blank();
    // A step of the user's that came to nothing must not stop the game that it interrupted.
    goesOn = !report(error, task) && !task.isAutomatic;
  }
  hideProgress();
  const next = goesOn ? shown?.next : undefined;
  if (next) run({ isAutomatic: true, work: (wishes) => arrive(next, wishes) });
  else element("stage").ariaBusy = "false";
}

/**
 * Shows a failure, and says whether the task will be tried again by itself.
 * @param {unknown} error
 * @param {Task} task
 */
function report(error, task) {
  const { message, status } = error instanceof Failure ? error : new Failure(String(error), 500);
  const [failed, retry] = [running, () => run(task, true)];
  const mayPass = status === 0 || status === 503;
  // A refusal would only be repeated.
  const isRefusal = status >= 400 && status < 499 && !task.isAutomatic;
  showFailure(message, task.field, isRefusal ? undefined : retry);
  if (mayPass) setTimeout(() => failed === running && retry(), RETRY_MS);
  return mayPass;
}
