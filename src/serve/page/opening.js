// Opening a position that comes as text, from a field or a link. The back end reads the notation,
// and says whether it can answer for the position, before the page lets go of the old one.

import { CANCELLED, expire, forgetFailures, isRefusal } from "./answers.js";
import { answerTo } from "./api.js";
import { MOST_CELLS, isDrawable } from "./board.js";
import { coverage, defaultBoard } from "./catalogue.js";
import { dropWaiting, state } from "./state.js";
import { sentence } from "./words.js";

/**
 * @typedef {object} Opening
 * @property {string} [position] Without one, the default board opens.
 * @property {string} [moves]
 * @property {string} [field] The control to show a refusal beside.
 * @property {boolean} [isTyped] Whether the user typed it, and so can go back by cancelling.
 * @property {boolean} [isCarried] Whether it is left from other rules, and so gives way to the default.
 */

/**
 * An opening for what the user typed. The server may have new tables for it by now.
 * @param {string} field
 * @param {string} position
 * @returns {Opening}
 */
export function typed(field, position) {
  dropWaiting();
  expire("tables");
  forgetFailures();
  return { field, position, isTyped: true };
}

/**
 * What a failure says, with what is covered if it is for lack of a table.
 * @param {import("./answers.js").Answer} answer
 * @param {import("./catalogue.js").Game | undefined} game
 */
export function explain({ status, body }, game) {
  const covered = game && (status === 404 || status === 413) ? coverage(game) : "";
  return `${sentence(String(body.error))} ${covered}`.trim();
}

/**
 * Gives the position and its moves once they are read, or else why they cannot be opened.
 * @param {Opening} opening
 * @param {import("./catalogue.js").Game} game
 * @param {boolean} needsBoard Whether the view is of no use for a position that is too large to draw.
 * @returns {{replay?: import("./api.js").Replay, refusal?: string}}
 */
export function resolve(opening, game, needsBoard = true) {
  const position = opening.position ?? defaultBoard(game);
  const answer = answerTo("game", { rules: game.rules, position, played: opening.moves ?? "" });
  if (answer?.status === 200) {
    const fits = !needsBoard || isDrawable(answer.body.start);
    return fits ? { replay: answer.body } : { refusal: `The page draws at most ${MOST_CELLS.toLocaleString("en")} cells. Choose a smaller board.` };
  }
  if (opening.isTyped && answer?.status === CANCELLED) return { refusal: explain(answer, game) };
  if (!answer || !isRefusal(answer)) return {};
  if (!opening.isCarried || opening.position === undefined) return { refusal: explain(answer, game) };
  state.rulesNote = `${position} cannot be opened under these rules, so the board is ${defaultBoard(game)}.`;
  opening.position = undefined;
  return resolve(opening, game, needsBoard);
}

/**
 * Shows a refusal, if there is one. It says whether the view can go back to what it had; if it had
 * nothing, the opening stays, in case a table for it comes.
 * @param {Opening} opening
 * @param {string | undefined} message
 * @param {boolean} hasBoard
 */
export function isTurnedBack({ field = "" }, message, hasBoard) {
  if (message) state.mistake = { message, field };
  else if (!hasBoard && state.mistake?.field === field) state.mistake = undefined;
  return Boolean(message) && hasBoard;
}
