// Play: a game against the table.
//
// The address has the `position` that it began from, its `moves`, the `level`, and who went `first`.
// The form is the user's, for the next game. Only a game that comes from elsewhere fills it in.

import { get, newSeed, probe, value, winning } from "./api.js";
import * as board from "./board.js";
import { defaultBoard, gameOf } from "./catalogue.js";
import { choice, element, enable, fill, make, patch } from "./dom.js";
import { eaten, isOver } from "./moves.js";
import { meanwhile, say } from "./notices.js";
import { isTurnedBack, resolve, typed } from "./opening.js";
import { act, actInTurn, hasPaused, openIn, record, state } from "./state.js";
import { played, told, written } from "./words.js";

/**
 * @typedef {import("./state.js").View} View
 * @typedef {import("./catalogue.js").Game} Game
 * @typedef {import("./api.js").Replay} Replay
 * @typedef {import("./api.js").Move} Move
 */

/** @type {number[] | undefined} */
let start;
/** @type {Move[]} */
let turns = [];
let level = "";
/** The level that the opponent last moved at. The game keeps it, if it is left for a new one. */
let playedLevel = "";
let youStart = true;
let seed = newSeed();
/** @type {"asked" | "given" | undefined} */
let hint;
/** @type {(import("./opening.js").Opening & {youStart: boolean}) | undefined} */
let opening;
/** Whether the user has chosen a start in the form since it was filled in. */
let isFormEdited = false;
/** @type {number[] | undefined} The position before the move that decided the game. */
let beforeSlip;
/** @type {Map<string, string | undefined>} The moves of each game that was left for other rules. */
const left = new Map();

const positions = () => [start ?? [], ...turns.map((turn) => turn.leaves)];
const position = () => positions()[turns.length];
const isYours = (/** @type {number} */ turn) => (turn % 2 === 0) === youStart;
const yourLast = () => turns.findLastIndex((_, turn) => isYours(turn));

/** @param {number[]} rows */
function fillForm(rows) {
  if (isFormEdited) return;
  const isRectangle = rows.length > 0 && rows[0] === rows.at(-1);
  const isStaircase = rows.length > 0 && rows.every((length, row) => length === rows.length - row);
  patch("shape", { value: isRectangle ? "rectangle" : isStaircase ? "staircase" : "typed" });
  patch("start", { value: isRectangle ? `${rows.length}x${rows[0]}` : isStaircase ? `${rows.length}` : written(rows) });
}

/** @param {Move[]} moves */
function setTurns(moves) {
  turns = moves;
  seed = newSeed();
  hint = undefined;
}

/** @type {View["read"]} */
export function read(fields, memory) {
  level = playedLevel = choice("level", fields.level);
  youStart = choice("first", fields.first) === "you";
  start = memory?.start;
  setTurns(memory?.turns ?? []);
  opening = memory ? undefined : { position: fields.position, moves: fields.moves, youStart };
  patch("level", { value: level });
  patch("first", { value: youStart ? "you" : "table" });
  isFormEdited = false;
  if (start) fillForm(start);
}

/** @type {View["write"]} */
export function write() {
  const game = start ? { position: written(start), moves: played(turns) } : { position: opening?.position, moves: opening?.moves };
  return { fields: { ...game, level, first: youStart ? undefined : "table" }, memory: start && { start, turns } };
}

/** @type {View["changeRules"]} */
export function changeRules(from) {
  const text = opening?.position ?? (start && written(start));
  if (!opening) left.set(`${from} ${text} ${youStart}`, played(turns));
  youStart = opening?.youStart ?? youStart;
  opening = { position: text, moves: left.get(`${state.rules} ${text} ${youStart}`), youStart, isCarried: true };
  start = undefined;
  setTurns([]);
}

/** @type {View["isWaiting"]} */
export function isWaiting() {
  return opening !== undefined;
}

/** @type {View["advance"]} */
export function advance(game) {
  if (opening) {
    const hadBoard = start !== undefined;
    const { replay, refusal } = resolve(opening, game);
    if (replay) {
      level = playedLevel;
      if (hadBoard) record("replace");
      state.mistake = undefined;
      start = replay.start;
      setTurns(replay.turns);
      youStart = opening.youStart;
      level = playedLevel = element("level").value;
      if (opening.isTyped) board.lookAt();
      else fillForm(start);
    } else if (!isTurnedBack(opening, refusal, hadBoard)) {
      return undefined;
    }
    opening = undefined;
    return hadBoard ? "push" : "replace";
  }
  if (!start || isOver(game, position())) return undefined;
  if (isYours(turns.length)) {
    const best = hint === "asked" && probe(game, start, position())?.moves[0];
    if (!best) return undefined;
    hint = "given";
    board.lookAt(best);
    return "replace";
  }
  const reply = get("reply", { rules: game.rules, position: written(position()), level, seed }, { start });
  if (!reply || !hasPaused()) return undefined;
  setTurns([...turns, reply.move]);
  playedLevel = level;
  board.follow(reply.move);
  // Back then goes to before the user's move, and not to a turn that the opponent takes at once.
  return "replace";
}

/** @type {NonNullable<View["move"]>} */
export function move(game, aim) {
  if (isOver(game, position())) {
    state.remark = "The game is over. Take a move back, or start a new game.";
  } else if (!isYours(turns.length)) {
    state.remark = "Wait for your opponent's move.";
  } else {
    const made = board.attempt(game, position(), aim);
    if (made) setTurns([...turns, made]);
  }
}

/** @param {Game} game */
function totals(game) {
  const [first, second] = eaten(game, positions());
  return youStart ? { yours: first, theirs: second } : { yours: second, theirs: first };
}

/** @param {Game} game */
function result(game) {
  if (!game.weights) return isYours(turns.length) ? "You have no move left. You lose." : "Your opponent has no move left. You win!";
  const { yours, theirs } = totals(game);
  return `You ate ${yours}, and your opponent ${theirs}. ${yours === theirs ? "A draw." : yours < theirs ? "You win!" : "You lose."}`;
}

/** @param {Replay} replay */
function review({ winner, slip }) {
  const youWon = winner === (youStart ? "first" : "second");
  if (!slip) return winner === null ? "Neither side ever had a win." : `${youWon ? "Your opponent" : "You"} never had a winning move.`;
  const who = isYours(slip.turn - 1) ? "You" : "Your opponent";
  const cost = winner === null ? "gave up a win" : slip.winner === null ? "gave up a draw" : "lost the game";
  return `The move that ${cost}: move ${slip.turn}, ${told(turns[slip.turn - 1])}. ${who} should have chosen to ${told(slip.better)}.`;
}

/**
 * @param {Game} game
 * @param {import("./api.js").Probe} probed
 * @returns {import("./notices.js").Words[]}
 */
function advice(game, probed) {
  const [best] = probed.moves;
  if (!game.weights) return winning(probed).length > 0 ? ["Hint: ", best, "."] : ["Nothing wins against best play. Try to ", best, "."];
  const { yours, theirs } = totals(game);
  const excess = yours - theirs + BigInt(value(probed, "score"));
  const outcome = excess < 0 ? `you win by ${-excess}` : excess > 0 ? `you still lose by ${excess}` : "it is a draw";
  return ["Hint: ", best, `. With best play ${outcome}.`];
}

/** @type {View["draw"]} */
export function draw(game) {
  const isOpen = game && !opening;
  const hasEnded = isOpen && isOver(game, position());
  const isYourTurn = Boolean(isOpen && !hasEnded && isYours(turns.length));
  /** @type {Replay | undefined} */
  const replay = hasEnded ? get("game", { rules: game.rules, position: written(start ?? []), played: played(turns) ?? "" }, { start }) : undefined;
  beforeSlip = replay?.slip ? positions()[replay.slip.turn - 1] : undefined;

  const log = turns.map((turn, at) => `${isYours(at) ? "You" : "Opponent"}: ${told(turn)}, leaving ${written(turn.leaves)}`);
  if (fill("log", log, (entry) => make("li", entry))) element("log").scrollTop = element("log").scrollHeight;
  patch("review", { textContent: replay ? review(replay) : "" });
  patch("show-slip", { hidden: !beforeSlip });
  enable("hint", isYourTurn);
  enable("take-back", isOpen && yourLast() >= 0);
  if (!isOpen || !start) return false;

  // It is asked for before any hint, so that solving goes on while the user thinks.
  const probed = isYourTurn ? probe(game, start, position()) : undefined;
  const last = turns.at(-1);
  if (hasEnded) say(result(game));
  else if (!isYourTurn) say(meanwhile("Your opponent is choosing…"));
  else if (hint) say(...(probed ? advice(game, probed) : [meanwhile()]));
  else say(...(last ? ["Your opponent chose to ", last, ". "] : []), "Your move.");

  const sums = game.weights && totals(game);
  const caption = sums && `Eaten: ${sums.yours} by you, ${sums.theirs} by your opponent. Each cell shows its worth, and the lower total wins.`;
  board.draw({ game, probed, start, position: position(), before: positions().at(-2), stars: Boolean(hint), isYourTurn, caption });
  return true;
}

function newGame() {
  let text = element("start").value;
  if (element("shape").value === "staircase") {
    if (!/^\s*[1-9]\d?\s*$/.test(text)) {
      state.mistake = { message: "A staircase needs its number of steps, from 1 to 99, such as 5.", field: "start" };
      return;
    }
    const steps = Number(text);
    text = Array.from({ length: steps }, (_, row) => steps - row).join(",");
  }
  opening = { ...typed("start", text), youStart: element("first").value === "you" };
}

element("play-form").onsubmit = (event) => {
  event.preventDefault();
  act(newGame);
};
element("start").oninput = () => (isFormEdited = true);
element("shape").onchange = () => {
  const game = gameOf(state.rules);
  isFormEdited = true;
  element("start").value = { staircase: "5", typed: "7,5,5,2" }[element("shape").value] ?? (game ? defaultBoard(game) : "4x7");
};
element("level").onchange = () => act(() => {
  const game = gameOf(state.rules);
  // Once a game is over, the menu is for the next one.
  if (!start || !game || !isOver(game, position())) level = element("level").value;
}, "replace");
element("hint").onclick = () => actInTurn((game) => {
  if (!isOver(game, position()) && isYours(turns.length)) hint = "asked";
});
element("take-back").onclick = () => actInTurn(() => {
  if (yourLast() < 0) return;
  setTurns(turns.slice(0, yourLast()));
  level = element("level").value;
});
element("show-slip").onclick = () => act(() => {
  openIn("explore", {}, { line: [beforeSlip], at: 0 });
  board.lookAt();
});
