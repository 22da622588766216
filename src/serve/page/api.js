// The routes that the page uses, and the shapes of their answers. docs/http.md describes them.
// Each function gives `undefined` until its answer has come.

import { want } from "./answers.js";
import { written } from "./words.js";

/**
 * @typedef {import("./catalogue.js").Game} Game
 * @typedef {{outcome: string | null, grundy: number | null, length: number | null, score?: number, score_text?: string}} Values
 * @typedef {{row: number | null, col: number | null}} Aim A bite, or the row or column to delete.
 * @typedef {Aim & {leaves: number[]}} Move
 * @typedef {Values & {winning_bites: Move[], winning_moves?: Move[], moves: (Move & Values)[]}} Probe
 *   Its moves are listed best first.
 *
 * @typedef {"first" | "second"} Player
 * @typedef {object} Replay
 * @property {number[]} start
 * @property {Move[]} turns
 * @property {Player | null} winner
 * @property {{turn: number, winner: Player | null, better: Move} | null} slip
 */

/**
 * @param {string} route
 * @param {Record<string, string>} query
 * @param {{kind?: string, isScan?: boolean, start?: number[]}} about Play began from `start`.
 */
export function answerTo(route, query, { kind, isScan, start } = {}) {
  const url = `v1/${route}?${new URLSearchParams(query)}`;
  return want({ url, kind, isScan, subject: start ? `${query.rules} ${start}` : url });
}

/** @type {(...question: Parameters<typeof answerTo>) => any} */
export function get(...question) {
  const answer = answerTo(...question);
  return answer?.status === 200 ? answer.body : undefined;
}

/**
 * @param {Game} game
 * @param {number[]} start
 * @param {number[]} rows
 * @param {{kind?: string, moves?: boolean}} wishes
 * @returns {Probe | undefined}
 */
export function probe({ rules }, start, rows, { kind, moves = true } = {}) {
  return get("probe", { rules, position: written(rows), moves: String(moves) }, { kind, start });
}

/** For a route that draws lots. WebAssembly has no random numbers of its own. */
export function newSeed() {
  return String(Math.floor(Math.random() * 2 ** 32));
}

/**
 * The winning moves, or under weighted rules the best ones.
 * @param {Probe} probed
 */
export function winning(probed) {
  return probed.winning_moves ?? probed.winning_bites;
}

/**
 * It goes by what the move leaves, as the back end lists only one of the moves that leave the same.
 * @param {Probe} probed
 * @param {Move} move
 */
export function wins(probed, move) {
  return winning(probed).some(({ leaves }) => String(leaves) === String(move.leaves));
}

/**
 * One of some values as text, exact even past 2^53; or "" if it is not known.
 * @param {Values | undefined} values
 * @param {string} kind
 */
export function value(values, kind) {
  const exact = kind === "score" ? values?.score_text : undefined;
  return String(exact ?? values?.[/** @type {keyof Values} */ (kind)] ?? "");
}
