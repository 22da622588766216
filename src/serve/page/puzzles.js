// Puzzles: find the one move that wins.
//
// The address has the `difficulty`, the puzzle's `position`, and in `moves` its answer, once found.

import { get, newSeed, probe, winning, wins } from "./api.js";
import * as board from "./board.js";
import { choice, element, enable, patch } from "./dom.js";
import { either, meanwhile, say } from "./notices.js";
import { isTurnedBack, resolve } from "./opening.js";
import { act, actInTurn, address, dropWaiting, openIn, state, update } from "./state.js";
import { played, told, written } from "./words.js";

/**
 * @typedef {import("./state.js").View} View
 * @typedef {import("./api.js").Move} Move
 */

/** After so many draws that all give the last puzzle, there is taken to be no other. */
const MOST_DRAWS = 20;

let difficulty = "";
/** @type {number[] | undefined} */
let puzzle;
/** @type {import("./opening.js").Opening | undefined} A puzzle that a link names. */
let opening;
/** @type {{seed: string, draws: number} | undefined} A new puzzle that is being drawn by lot. */
let lot;
/** @type {{tried?: Move, wrong?: Move, found?: Move, answer?: "asked" | "given"}} */
let progress = {};
/** @type {{link: string, isCopied: boolean} | undefined} */
let shared;

const unsolved = () => ({ difficulty, position: puzzle ? written(puzzle) : opening?.position });

function drawLot() {
  opening = undefined;
  lot = { seed: newSeed(), draws: 1 };
}

/** @type {View["read"]} */
export function read(fields, memory) {
  difficulty = choice("difficulty", fields.difficulty);
  puzzle = memory?.puzzle;
  progress = { found: memory?.found };
  lot = undefined;
  opening = memory ? undefined : { position: fields.position, moves: fields.moves };
  if (!memory && fields.position === undefined) drawLot();
}

/** @type {View["write"]} */
export function write() {
  const { found } = progress;
  return { fields: { ...unsolved(), moves: found ? played([found]) : opening?.moves }, memory: puzzle && { puzzle, found } };
}

/** @type {View["changeRules"]} */
export function changeRules() {
  read({ difficulty });
}

/** @type {View["isWaiting"]} */
export function isWaiting() {
  return Boolean(opening || lot || progress.tried);
}

/** @type {View["advance"]} */
export function advance(game) {
  if (opening) {
    const { replay, refusal } = resolve(opening, game);
    isTurnedBack(opening, refusal, false);
    if (!replay) return undefined;
    puzzle = replay.start;
    progress = { tried: replay.turns[0] };
    opening = undefined;
    return "replace";
  }
  if (lot) {
    const drawn = get("puzzle", { rules: game.rules, difficulty, seed: lot.seed })?.position;
    if (!drawn) return undefined;
    if (String(drawn) === String(puzzle)) {
      lot = lot.draws < MOST_DRAWS ? { seed: newSeed(), draws: lot.draws + 1 } : undefined;
      if (!lot) state.mistake = { message: "The tables here gave no other puzzle. Try other rules.", field: "difficulty" };
      return "replace";
    }
    const hadBoard = puzzle !== undefined;
    if (hadBoard) board.lookAt();
    puzzle = drawn;
    progress = {};
    lot = undefined;
    return hadBoard ? "push" : "replace";
  }
  const posed = puzzle && probe(game, puzzle, puzzle);
  const { tried, answer } = progress;
  if (posed && tried) {
    progress = wins(posed, tried) ? { found: tried } : { wrong: tried };
    return "replace";
  }
  if (!posed || answer !== "asked") return undefined;
  progress = { answer: "given" };
  board.lookAt(winning(posed)[0]);
  return "replace";
}

/** @type {NonNullable<View["move"]>} */
export function move(game, aim) {
  if (progress.found) state.remark = "This one is solved. Play it out, or choose a new puzzle.";
  else progress.tried = board.attempt(game, puzzle ?? [], aim);
}

/**
 * @param {import("./catalogue.js").Game} game
 * @param {import("./api.js").Probe | undefined} posed
 * @returns {import("./notices.js").Words[]}
 */
function verdict(game, posed) {
  const { tried, wrong, found, answer } = progress;
  const goal = game.weights ? "best" : "winning";
  if (found) return [`Solved! To ${told(found)} leaves ${written(found.leaves)}${game.weights ? "" : ", and your opponent is lost"}.`];
  if (tried) return [meanwhile()];
  if (posed && winning(posed).length === 0) return [`This position has no ${goal} move. Choose a new puzzle.`];
  if (wrong) return [`Not that one: after you ${told(wrong)}, ${game.weights ? "you score worse than you could" : "your opponent wins"}. Try again.`];
  return posed && answer ? [`The ${goal} move is to `, ...either(winning(posed)), "."] : [`Find the ${goal} move.`];
}

/** @type {View["draw"]} */
export function draw(game) {
  const isOpen = game && puzzle && !lot;
  const { tried, found, answer } = progress;
  const link = new URL(address(unsolved()), location.href).href;
  const own = isOpen && shared?.link === link ? shared : undefined;
  patch("difficulty", { value: difficulty });
  patch("puzzle-link", { href: link, hidden: !puzzle });
  patch("link-note", { textContent: !own ? "" : own.isCopied ? "The link is copied, without the answer." : `Copy this link: ${link}` });
  enable("puzzle-answer", isOpen && !found);
  enable("puzzle-play", isOpen);
  if (!isOpen || !puzzle) return false;

  const probed = found ? undefined : probe(game, puzzle, puzzle);
  say(...verdict(game, probed));
  const caption = game.weights && "Each cell shows its worth. Eat as little as you can.";
  board.draw({ game, probed, start: puzzle, position: found?.leaves ?? puzzle, before: puzzle, stars: Boolean(answer), tried, isYourTurn: !found, caption });
  return true;
}

element("difficulty").onchange = element("new-puzzle").onclick = () => act(() => {
  difficulty = element("difficulty").value;
  dropWaiting();
  drawLot();
}, "replace");
element("puzzle-answer").onclick = () => actInTurn(() => {
  if (!progress.found) progress = { answer: "asked" };
});
element("puzzle-play").onclick = () => actInTurn(() => {
  openIn("play", { level: "perfect" }, { start: puzzle, turns: progress.found ? [progress.found] : [] });
  board.lookAt();
});
element("puzzle-link").onclick = async (event) => {
  // With a key held, the click opens the link in another tab, as any link would.
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const link = new URL(address(unsolved()), location.href).href;
  // A page that did not come by HTTPS has no clipboard, and a browser may refuse it.
  const isCopied = await navigator.clipboard?.writeText(link).then(() => true, () => false);
  shared = { link, isCopied };
  update();
};
