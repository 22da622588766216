// What the back end can answer: its tables, its games, and whether it solves.

import { Failure } from "./api.js";

/**
 * @typedef {{rules: string, weights?: number[][], weights_text?: string[][]}} Game
 * @typedef {{file: string, rules: string, rows: number, cols: number, remote?: boolean}} Table
 */

/** Games to offer if the back end solves. An address may name any other of their sorts. */
const SOLVED = ["bounded:2", "bounded:3", "skew:2,1", "crosses"];
const SOLVABLE = /^(crosses|bounded:[1-9]\d*|skew:[1-9]\d*(,[1-9]\d*)*)$/;

/** @type {{tables: Table[], games: Game[], solve: object | null, unread?: string[]}} */
export let catalogue = { tables: [], games: [{ rules: "standard" }], solve: null };

/** @param {import("./api.js").Asker} ask */
export async function refresh(ask) {
  catalogue = await ask.get("tables");
}

export function offered() {
  return [...new Set([...catalogue.games.map((game) => game.rules), ...(catalogue.solve ? SOLVED : [])])];
}

/**
 * @param {string} rules
 * @returns {Game}
 */
export function gameOf(rules) {
  const game = catalogue.games.find((each) => each.rules === rules);
  if (game || (catalogue.solve && SOLVABLE.test(rules))) return game ?? { rules };
  throw new Failure(`There is no table here for ${rules} rules. Choose others under Rules.`, 404);
}

/** @param {Game} game */
export function tablesOf(game) {
  return catalogue.tables.filter((table) => table.rules === game.rules);
}

/**
 * The rows of the cells that are absent under skew rules.
 * @param {Game} game
 */
export function absent({ rules }) {
  return rules.startsWith("skew:") ? rules.slice(5).split(",").map(Number) : [];
}

/**
 * The largest rectangle up to 4x7 that can be answered.
 * @param {Game} game
 */
export function defaultBoard(game) {
  const skew = absent(game);
  const [rows, cols] = [Math.max(4, skew.length), Math.max(7, skew[0] ?? 0)];
  if (catalogue.solve && !game.weights) return `${rows}x${cols}`;
  const table = tablesOf(game).reduce((a, b) => (a.rows * a.cols >= b.rows * b.cols ? a : b));
  return `${Math.min(rows, table.rows)}x${Math.min(cols, table.cols)}`;
}
