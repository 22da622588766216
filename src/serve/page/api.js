// Calls to the server, and what the views share.

/**
 * @typedef {{outcome: string | null, grundy: number | null, length: number | null, score?: number}} Values
 * @typedef {{row: number | null, col: number | null, leaves: number[], type?: string}} Move
 * @typedef {Values & {position: number[], winning_bites: Move[], winning_moves?: Move[], moves: (Move & Values)[]}} Probe
 * @typedef {{rules: string, symmetric: boolean, weights?: number[][]}} Game
 * @typedef {{rules: string, rows: number, cols: number}} Table
 */

/** The server's tables, and the game that is chosen. */
export const state = {
  /** @type {Table[]} */
  tables: [],
  /** @type {Game} */
  game: { rules: "standard", symmetric: true },
  /** Counts what the user has begun, so that an answer to something older is dropped. */
  epoch: 0,
};

/** Thrown in place of an answer that nobody waits for any more. */
class Outdated extends Error {}

/**
 * @param {string} id
 * @returns {HTMLElement & {value: string, disabled: boolean}}
 */
export function element(id) {
  return /** @type {any} */ (document.getElementById(id));
}

/**
 * Makes an element. Text is only ever set as text.
 * @param {string} tag
 * @param {string | number} text
 * @param {string} className
 */
export function make(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: String(text), className });
}

/**
 * Begins something for the user, in place of whatever was under way, and shows its failure.
 * @param {() => Promise<void>} work
 */
export async function begin(work) {
  const epoch = ++state.epoch;
  element("error").hidden = true;
  element("stage").ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Outdated)) {
      element("error").textContent = error instanceof Error ? error.message : String(error);
      element("error").hidden = false;
    }
  }
  if (epoch === state.epoch) element("stage").ariaBusy = "false";
}

/**
 * @template T
 * @param {Promise<T>} promise
 */
async function unlessOutdated(promise) {
  const epoch = state.epoch;
  await promise.catch(() => {});
  if (epoch !== state.epoch) throw new Outdated();
  return promise;
}

/** Lets the user see a move before the next is made. */
export function pause() {
  const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
  return unlessOutdated(new Promise((resolve) => setTimeout(resolve, still ? 0 : 550)));
}

/**
 * @param {string} route
 * @param {Record<string, string>} query
 */
export async function get(route, query = {}) {
  const url = `v1/${route}?${new URLSearchParams({ rules: state.game.rules, ...query })}`;
  const body = await unlessOutdated(fetch(url).then((response) => response.json()));
  if (body.error) throw new Error(body.error);
  return body;
}

/**
 * @param {string | number[]} position
 * @param {string} rules
 * @returns {Promise<Probe>}
 */
export function probe(position, rules = state.game.rules) {
  return get("probe", { position: typeof position === "string" ? position : written(position), moves: "true", rules });
}

/** @param {number[]} rows */
export function written(rows) {
  return rows.join(",") || "0";
}

/** @param {Move} move */
export function told(move) {
  if (move.col === null) return `delete row ${move.row}`;
  return move.row === null ? `delete column ${move.col}` : `bite (${move.row},${move.col})`;
}

/** @param {Probe} probed */
export function winning(probed) {
  return probed.winning_moves ?? probed.winning_bites;
}

/** The largest rectangle up to 4x7 that the chosen game has a table for. */
export function defaultBoard() {
  const own = state.tables.filter((table) => table.rules === state.game.rules);
  const table = own.reduce((a, b) => (a.rows * a.cols >= b.rows * b.cols ? a : b));
  const skew = absent();
  const [rows, cols] = [Math.max(4, skew.length), Math.max(7, skew[0] ?? 0)];
  return `${Math.min(rows, table.rows)}x${Math.min(cols, table.cols)}`;
}

/**
 * The rows of the cells that are absent under skew rules.
 * @param {string} rules
 */
export function absent(rules = state.game.rules) {
  return rules.startsWith("skew:") ? rules.slice(5).split(",").map(Number) : [];
}

/**
 * Puts the view's state in the address, so that a link to it shows the same.
 * @param {Record<string, string | null>} fields
 */
export function remember(fields) {
  const query = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(fields)) {
    if (value === null) query.delete(name);
    else query.set(name, value);
  }
  history.replaceState(null, "", `?${query}`.replaceAll("%2C", ","));
}
