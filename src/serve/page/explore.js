// Explore: any position, with what each move leaves.
//
// The address has `position` and `show`. The line that led there is kept with the history entry, so
// that a link is to the position alone.

import { probe, value, winning } from "./api.js";
import * as board from "./board.js";
import { catalogue } from "./catalogue.js";
import { all, choice, element, enable, fill, make, patch } from "./dom.js";
import { eaten, isOver } from "./moves.js";
import { either, meanwhile, say } from "./notices.js";
import { isTurnedBack, resolve, typed } from "./opening.js";
import { act, actInTurn, hasPaused, openIn, state, update } from "./state.js";
import { written } from "./words.js";

/**
 * @typedef {import("./state.js").View} View
 * @typedef {import("./catalogue.js").Game} Game
 */

const NAMES = { outcome: "Outcome", grundy: "Grundy", length: "Length", score: "Score" };
const HELP = {
  outcome: "A star marks a winning bite. In a P-position the player to move loses; in an N-position they win.",
  score: "A star marks a best bite. The score is what the player to move will eat, less what the other will, so lower is better for them.",
};

const field = element("position");
/** @type {number[][]} The positions from the one that was opened, with those that Redo leads to. */
let line = [];
let at = 0;
/** @type {string | undefined} */
let show;
/** @type {import("./opening.js").Opening | undefined} */
let opening;
/** @type {"starting" | "playing" | undefined} Whether the main line is being played out. */
let mainLine;
/** Whether the field has the user's own text, which the position must not overwrite. */
let isEdited = false;

const text = () => (line.length > 0 ? written(line[at]) : opening?.position);

/** @type {View["read"]} */
export function read(fields, memory) {
  ({ line, at } = memory ?? { line: [], at: 0 });
  opening = memory ? undefined : { position: fields.position, field: "position" };
  show = fields.show;
  mainLine = undefined;
  isEdited = false;
  field.value = text() ?? "";
}

/** @type {View["write"]} */
export function write() {
  return { fields: { position: text(), show }, memory: line.length > 0 ? { line, at } : undefined };
}

/** @type {View["changeRules"]} */
export function changeRules() {
  opening = { position: opening?.position ?? text(), field: "position", isCarried: true };
  line = [];
  mainLine = undefined;
}

/** @type {View["isWaiting"]} */
export function isWaiting() {
  return opening !== undefined;
}

/** @param {import("./api.js").Move} move */
function extend({ leaves }) {
  line = [...line.slice(0, ++at), leaves];
}

/** @type {View["advance"]} */
export function advance(game) {
  if (opening) {
    const hadBoard = line.length > 0;
    const { replay, refusal } = resolve(opening, game, false);
    if (!replay) {
      if (!isTurnedBack(opening, refusal, hadBoard)) return undefined;
      isEdited = true;
    } else {
      state.mistake = undefined;
      if (hadBoard && !isEdited) board.lookAt();
      line = [replay.start];
      at = 0;
    }
    opening = undefined;
    return hadBoard ? "push" : "replace";
  }
  if (mainLine && isOver(game, line[at])) mainLine = undefined;
  const best = mainLine && probe(game, line[0], line[at])?.moves[0];
  const isFirst = mainLine === "starting";
  if (!best || !(isFirst || hasPaused())) return undefined;
  mainLine = "playing";
  extend(best);
  board.follow(best);
  // Back returns to where the main line began.
  return isFirst ? "push" : "replace";
}

/** The user steers the board, so the main line stops, and the field shows the position again. */
function takeOver() {
  mainLine = undefined;
  isEdited = false;
}

/** @type {NonNullable<View["move"]>} */
export function move(game, aim) {
  takeOver();
  const made = board.attempt(game, line[at], aim);
  if (made) extend(made);
}

/**
 * @param {Game} game
 * @param {import("./api.js").Probe | undefined} probed
 * @returns {import("./notices.js").Words[]}
 */
function verdict(game, probed) {
  if (!probed) return [meanwhile()];
  const moves = either(winning(probed));
  if (game.weights) return moves.length > 0 ? [`The score is ${value(probed, "score")}. Best: `, ...moves, "."] : ["Nothing is left to eat."];
  return moves.length > 0 ? ["The player to move wins: ", ...moves, "."] : ["The player to move loses, against best play."];
}

/**
 * The answer for the position. The static site solves for more kinds of value if they are to show.
 * @param {Game} game
 * @param {string} kind
 */
function lookUp(game, kind) {
  const moves = board.isDrawable(line[0]);
  const quick = probe(game, line[0], line[at], { moves });
  const isLacking = quick && catalogue.solve && kind !== "nothing" && !value(quick, kind);
  const thorough = isLacking ? probe(game, line[0], line[at], { moves, kind }) : quick;
  return { probed: thorough ?? quick, isFinal: Boolean(thorough) };
}

/**
 * @param {Game} game
 * @param {string} kind
 */
function caption(game, kind) {
  const [first, second] = eaten(game, line.slice(0, at + 1));
  const legend = kind === "nothing" ? "Each cell shows its worth." : "A cell's worth is in its corner, and the score that its bite leaves is in the middle.";
  return `Eaten: ${first} by the first player, ${second} by the second. ${legend}`;
}

/** @type {View["draw"]} */
export function draw(game) {
  const main = game?.weights ? "score" : "outcome";
  const isOffered = (/** @type {string} */ kind) => kind === "nothing" || (kind === "score") === (main === "score");
  const kind = [choice("show", show)].find(isOffered) ?? main;
  for (const option of /** @type {HTMLOptionElement[]} */ (all("#show option"))) patch(option, { disabled: !isOffered(option.value) });
  patch("show", { value: kind });
  patch("help", { textContent: `${HELP[main]} The main line is best play by both.` });
  if (!isEdited && !opening && document.activeElement !== field) patch(field, { value: text() });

  const isOpen = game && !opening;
  const hasBoard = isOpen && board.isDrawable(line[0]);
  const { probed, isFinal } = isOpen ? lookUp(game, kind) : {};
  const isLacking = isFinal && kind !== "nothing" && !value(probed, kind);
  const lack = `No table here has ${kind === "length" ? "lengths" : "Grundy values"} for this position${catalogue.solve ? ", and solving for them would take too long" : ""}, so the cells show outcomes.`;
  const tooLarge = `The board is not drawn, as it has more than ${board.MOST_CELLS.toLocaleString("en")} cells.`;
  patch("show-note", { textContent: isOpen && !hasBoard ? tooLarge : isLacking ? lack : "" });
  const values = Object.entries(NAMES).map(([each, name]) => [name, value(probed, each)]).filter(([, known]) => known);
  fill("values", values, ([name, known]) => {
    const pair = make("div");
    pair.append(make("dt", name), make("dd", known));
    return pair;
  });
  patch("main-line", { textContent: mainLine ? "Stop" : "Play out the main line" });
  enable("main-line", hasBoard && !isOver(game, line[at]));
  enable("undo", isOpen && at > 0);
  enable("redo", isOpen && at + 1 < line.length);
  enable("play-from", hasBoard);
  if (!isOpen) return false;

  say(...verdict(game, probed));
  const shown = kind === "nothing" || value(probed, kind) ? kind : main;
  const scene = { game, probed, start: line[0], position: line[at], before: line[at - 1], isYourTurn: true };
  if (hasBoard) board.draw({ ...scene, show: shown, stars: kind !== "nothing", caption: game.weights && caption(game, kind) });
  else board.clear();
  return true;
}

/** @param {number} steps */
function go(steps) {
  takeOver();
  if (line[at + steps]) at += steps;
}

field.oninput = () => (isEdited = true);
field.onblur = () => setTimeout(update);
element("explore-form").onsubmit = (event) => {
  event.preventDefault();
  // A phone's keyboard would hide the answer.
  if (matchMedia("(pointer: coarse)").matches) field.blur();
  act(() => {
    takeOver();
    opening = typed("position", field.value);
  });
};
element("show").onchange = () => act(() => (show = element("show").value), "replace");
element("undo").onclick = () => actInTurn(() => go(-1));
element("redo").onclick = () => actInTurn(() => go(1));
element("main-line").onclick = () => actInTurn(() => {
  const starts = !mainLine && board.isDrawable(line[0]);
  takeOver();
  if (!starts) return;
  mainLine = "starting";
  board.lookAt();
});
element("play-from").onclick = () => actInTurn(() => {
  if (!board.isDrawable(line[0])) return;
  takeOver();
  openIn("play", { level: element("level").value }, { start: line[at], turns: [] });
  board.lookAt();
});
