// What the back end can answer: its tables, its games, and whether it solves.

import { expire, want } from "./answers.js";
import { absent } from "./moves.js";

/**
 * @typedef {{rules: string, symmetric?: boolean, weights?: number[][], weights_text?: string[][]}} Game
 * @typedef {{file: string, rules: string, rows: number, cols: number, domain: string, cells: number, remote?: boolean}} Table
 * @typedef {object} Catalogue
 * @property {Table[]} tables
 * @property {Game[]} games
 * @property {object | null} solve
 * @property {string[]} [unread] On the static site, why each table that is not in use is not.
 * @property {boolean} [opening] Whether the static site is still opening some tables.
 */

/** Games to offer if the back end solves. An address may name any other of their sorts. */
const SOLVED = ["bounded:2", "bounded:3", "skew:2,1", "crosses"];
const SOLVABLE = /^(crosses|bounded:[1-9]\d*|skew:[1-9]\d*(,[1-9]\d*)*)$/;

/** @type {Catalogue} It has no games until the back end has answered. */
export let catalogue = { tables: [], games: [], solve: null };

/** Takes in the latest list. Other tables may have other kinds of value, or cover more. */
export function refresh() {
  const answer = want({ url: "v1/tables?" });
  if (answer?.status !== 200 || answer.body === catalogue) return;
  if (JSON.stringify(answer.body) !== JSON.stringify(catalogue)) expire("probe");
  catalogue = answer.body;
}

export function offered() {
  return [...new Set([...catalogue.games.map((game) => game.rules), ...(catalogue.solve ? SOLVED : [])])];
}

/**
 * @param {string} rules
 * @returns {Game | undefined}
 */
export function gameOf(rules) {
  const stored = catalogue.games.find((game) => game.rules === rules);
  return stored ?? (catalogue.solve && SOLVABLE.test(rules) ? { rules } : undefined);
}

/** @param {Game} game */
export function tablesOf(game) {
  return catalogue.tables.filter((table) => table.rules === game.rules);
}

/**
 * Whether a table holds the whole of a rectangle.
 * @param {Game} game
 * @param {Table} table
 * @param {number} rows
 * @param {number} cols
 */
function holds(game, table, rows, cols) {
  if (table.domain === "cells") return rows * cols <= table.cells;
  return (rows <= table.rows && cols <= table.cols) || Boolean(game.symmetric && cols <= table.rows && rows <= table.cols);
}

/**
 * The largest rectangle up to 4x7 that can be answered.
 * @param {Game} game
 */
export function defaultBoard(game) {
  const skew = absent(game);
  const isAnswered = (/** @type {number} */ rows, /** @type {number} */ cols) =>
    (catalogue.solve && !game.weights) || tablesOf(game).some((table) => holds(game, table, rows, cols));
  let best = { rows: Math.max(1, skew.length), cols: skew[0] ?? 1 };
  const least = best;
  for (let rows = Math.max(4, least.rows); rows >= least.rows; rows--) {
    for (let cols = Math.max(7, least.cols); cols >= least.cols; cols--) {
      if (rows * cols > best.rows * best.cols && isAnswered(rows, cols)) best = { rows, cols };
    }
  }
  return `${best.rows}x${best.cols}`;
}

/**
 * A sentence on what the tables cover, or nothing if the game has none.
 * @param {Game} game
 */
export function coverage(game) {
  const tables = tablesOf(game);
  const name = (/** @type {Table} */ table) => (table.domain === "cells" ? `any position of up to ${table.cells} cells` : `${table.rows}x${table.cols}`);
  /** @type {(outer: Table, inner: Table) => boolean} */
  const exceeds = (outer, inner) => outer.cells > inner.cells && (inner.domain === "cells" ? outer.domain === "cells" : holds(game, outer, inner.rows, inner.cols));
  const names = new Set(tables.filter((table) => !tables.some((other) => exceeds(other, table))).map(name));
  return names.size > 0 ? `The tables here cover ${new Intl.ListFormat("en-GB").format(names)}.` : "";
}
