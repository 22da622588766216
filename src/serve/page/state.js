// The page's one state. An action changes it at once, and the address, the requests and the drawing
// all follow from it. The settings are here, and each view keeps its own part.

/**
 * @typedef {import("./catalogue.js").Game} Game
 * @typedef {Record<string, string | undefined>} Fields The fields of the address's query.
 * @typedef {"push" | "replace"} Entry Whether a change is a step for Back to undo.
 *
 * @typedef {object} View
 * @property {(fields: Fields, memory?: any) => void} read Takes its state from an address.
 * @property {() => {fields: Fields, memory?: unknown}} write The memory is kept with the browser's
 *   history entry, but not in a link.
 * @property {(from: string) => void} changeRules Keeps what it can for another game.
 * @property {(game: Game) => Entry | undefined} advance Takes one step that an answer allows, such as
 *   the opponent's move, if there is one.
 * @property {() => boolean} isWaiting Whether actions on the board must wait for such a step.
 * @property {(game: Game, aim: import("./api.js").Aim) => void} [move] What a click on the board does.
 * @property {(game: Game | undefined) => boolean} draw It says whether it had anything to put on the stage.
 */

/** How long the user sees a move before the page makes the next. */
const PAUSE_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 550;

export const state = {
  view: "explore",
  rules: "standard",
  isUpsideDown: false,
  /** Why a click did nothing. It takes the place of the status line. */
  remark: "",
  /** What a change of rules could not keep. */
  rulesNote: "",
  /** @type {{message: string, field: string} | undefined} What is wrong with something typed or chosen. */
  mistake: undefined,
};

/** @type {Record<string, View>} */
export const views = {};

/** @type {Record<string, ((game: Game) => void)[]>} For each view, the actions that wait their turn. */
const waiting = {};
/** @type {Record<string, string>} The rules that each view was last shown under. A hidden one keeps its game. */
const rulesOf = {};
/** @type {() => void} */
let redraw;
let recorded = "";
let changedAt = 0;
/** @type {number | undefined} */
let pause;

/** The lessons are in standard Chomp, whatever the menu says. */
export function rulesInForce() {
  return state.view === "learn" ? "standard" : state.rules;
}

/**
 * The address of the view on show, with these fields.
 * @param {Fields} own
 */
export function address(own) {
  const fields = {
    view: state.view === "explore" ? undefined : state.view,
    rules: state.rules === "standard" ? undefined : state.rules,
    ...own,
    poison: state.isUpsideDown ? "bottom" : undefined,
  };
  const query = String(new URLSearchParams(/** @type {string[][]} */ (Object.entries(fields).filter(([, value]) => value !== undefined))));
  return location.pathname + (query && `?${query.replaceAll("%2C", ",").replaceAll("%3A", ":")}`);
}

/**
 * Writes the state into the browser's history.
 * @param {Entry} entry
 */
export function record(entry) {
  const { fields, memory } = views[state.view].write();
  const url = address(fields);
  const whole = url + JSON.stringify(memory);
  if (whole === recorded) return;
  recorded = whole;
  changedAt = performance.now();
  const isNew = entry === "push" && url !== location.pathname + location.search;
  try {
    history[isNew ? "pushState" : "replaceState"]({ memory }, "", url);
  } catch {
    // Browsers refuse a flood of entries. Play goes on, and the next change brings the address up to date.
  }
}

function dropMessages() {
  Object.assign(state, { remark: "", rulesNote: "", mistake: undefined });
}

function readAddress() {
  const fields = Object.fromEntries(new URLSearchParams(location.search));
  state.isUpsideDown = fields.poison === "bottom";
  state.rules = fields.rules ?? "standard";
  openIn(Object.hasOwn(views, fields.view) ? fields.view : "explore", fields, history.state?.memory);
  recorded = "";
  dropMessages();
  record("replace");
  update();
}

/**
 * Goes to a view, and gives it a new state.
 * @param {string} view
 * @param {Fields} fields
 * @param {unknown} [memory]
 */
export function openIn(view, fields, memory) {
  state.view = view;
  rulesOf[view] = state.rules;
  dropWaiting();
  views[view].read(fields, memory);
}

/**
 * Does what the user asked, at once.
 * @param {() => void} change
 * @param {Entry} entry
 */
export function act(change, entry = "push") {
  dropMessages();
  change();
  const from = rulesOf[state.view] ?? state.rules;
  rulesOf[state.view] = state.rules;
  if (from !== state.rules) views[state.view].changeRules(from);
  record(entry);
  update();
}

/**
 * Does what the user asked of the board. That is at once too, unless an earlier action still needs
 * an answer, as a position that was typed does.
 * @param {(game: Game) => void} change
 */
export function actInTurn(change) {
  dropMessages();
  (waiting[state.view] ??= []).push(change);
  update();
}

/** Forgets the actions that were meant for a board which will now never come. */
export function dropWaiting() {
  waiting[state.view] = [];
}

/**
 * Takes the view's next step, or else the user's. It says whether there was one.
 * @param {Game} game
 */
export function step(game) {
  const view = views[state.view];
  const entry = view.advance(game);
  const change = entry || view.isWaiting() ? undefined : waiting[state.view]?.shift();
  if (!entry && !change) return false;
  state.remark = "";
  change?.(game);
  record(entry ?? "push");
  return true;
}

/** Whether the user has had time to see the last move. If not, an update follows when they have. */
export function hasPaused() {
  const left = changedAt + PAUSE_MS - performance.now();
  if (left <= 0) return true;
  pause ??= setTimeout(() => {
    pause = undefined;
    update();
  }, left);
  return false;
}

export function isPausing() {
  return pause !== undefined;
}

/** Brings the requests and the drawing up to date with the state. */
export function update() {
  redraw();
}

/**
 * @param {Record<string, View>} all
 * @param {() => void} onUpdate
 */
export function start(all, onUpdate) {
  Object.assign(views, all);
  redraw = onUpdate;
  for (const view of Object.values(views)) view.read({});
  addEventListener("popstate", readAddress);
  readAddress();
}
