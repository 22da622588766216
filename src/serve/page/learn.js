// Learn: three lessons in standard Chomp, each of which is played. Only winning bites are let through.
//
// The address has the `lesson` and its `moves`, and `stolen` once the stealing argument is made.

import { probe, wins } from "./api.js";
import * as board from "./board.js";
import { element, make, patch } from "./dom.js";
import { isOver } from "./moves.js";
import { meanwhile, say } from "./notices.js";
import { isTurnedBack, resolve } from "./opening.js";
import { act, dropWaiting, hasPaused, state } from "./state.js";
import { played, told, written } from "./words.js";

/**
 * @typedef {import("./state.js").View} View
 * @typedef {import("./api.js").Move} Move
 * @typedef {object} Lesson
 * @property {string} name
 * @property {string} title
 * @property {string} text
 * @property {number[]} start
 * @property {(faced: number[]) => string} nudge What to say after a bite that the lesson rejects.
 * @property {string} moral
 * @property {boolean} [steals] Whether it opens with the stealing argument.
 */

/** @type {Lesson[]} */
const LESSONS = [
  {
    name: "two-rows",
    title: "Two rows",
    text: "Leave the poison's row exactly one cell longer than the other. Any bite spoils that shape, and one bite always restores it. The poison alone has that shape too.",
    start: [7, 7],
    nudge: ([long, short = 0]) => `The rows are ${long} and ${short}. Make them differ by exactly one.`,
    moral: "You restored the shape every time, so your opponent faced it last. This wins every bar of two rows.",
  },
  {
    name: "mirroring",
    title: "Mirroring",
    text: "On a square, bite the cell diagonally next to the poison. That leaves two equal arms. Whatever your opponent takes from one, take from the other.",
    start: [6, 6, 6, 6, 6, 6],
    nudge: (faced) => (faced[1] > 1 ? "Start with row 2, column 2." : "Make the two arms equally long again."),
    moral: "You always had a reply, so your opponent ran out first. This wins every square but the lone poison.",
  },
  {
    name: "stealing",
    title: "Stealing",
    text: "The first player wins every rectangle but the lone poison. Try the far corner. Either that wins, or your opponent has a winning reply, and then you could have made that bite first.",
    start: [5, 5, 5],
    nudge: () => "The argument gives no strategy for the rest, so follow the stars.",
    moral: "Stealing shows that a winning bite exists, but not which. Finding it is what the tables are for.",
    steals: true,
  },
];

let lesson = LESSONS[0];
/** @type {Move[]} */
let turns = [];
let isStolen = false;
/** @type {import("./opening.js").Opening | undefined} */
let opening;
/** @type {Move | undefined} A bite that waits to be judged. */
let tried;
let wasWrong = false;

const positions = () => [lesson.start, ...turns.map((turn) => turn.leaves)];
const position = () => positions()[turns.length];
/** In the stealing argument, the user takes the far corner and sees the reply that beats it. */
const isArguing = () => Boolean(lesson.steals) && !isStolen;
const isYourTurn = () => (isArguing() ? turns.length === 0 : turns.length % 2 === 0);

/** @type {View["read"]} */
export function read(fields, memory) {
  lesson = LESSONS.find((each) => each.name === fields.lesson) ?? LESSONS[0];
  isStolen = Boolean(fields.stolen);
  turns = memory?.turns ?? [];
  opening = fields.moves && !memory ? { position: written(lesson.start), moves: fields.moves } : undefined;
  tried = undefined;
  wasWrong = false;
}

/** @type {View["write"]} */
export function write() {
  const fields = { lesson: lesson.name, stolen: isStolen ? "yes" : undefined, moves: opening?.moves ?? played(turns) };
  return { fields, memory: opening ? undefined : { turns } };
}

/** @type {View["changeRules"]} */
export function changeRules() {}

/** @type {View["isWaiting"]} */
export function isWaiting() {
  return Boolean(opening || tried);
}

/** @type {View["advance"]} */
export function advance(game) {
  if (opening) {
    const { replay, refusal } = resolve(opening, game);
    isTurnedBack(opening, refusal, false);
    if (!replay) return undefined;
    turns = replay.turns;
    opening = undefined;
    return "replace";
  }
  const probed = probe(game, lesson.start, position());
  if (probed && tried) {
    wasWrong = !wins(probed, tried);
    if (!wasWrong) turns = [...turns, tried];
    tried = undefined;
    return "push";
  }
  // The best move is the longest defence, or the reply that beats the corner.
  const reply = turns.length % 2 === 1 && probed?.moves[0];
  if (!reply || !hasPaused()) return undefined;
  turns = [...turns, reply];
  board.follow(reply);
  return "replace";
}

/** @type {NonNullable<View["move"]>} */
export function move(game, aim) {
  if (!isYourTurn()) {
    const isWon = isOver(game, position());
    state.remark = isWon ? "You have won. Start again, or choose another lesson." : turns.length % 2 === 1 ? "Wait for your opponent's move." : "Choose “Go back and steal it”.";
    return;
  }
  const made = board.attempt(game, position(), aim);
  if (!isArguing()) tried = made;
  else if (made?.row === lesson.start.length && made.col === lesson.start[0]) turns = [made];
  else state.remark ||= "First try the far corner, which is one cell.";
}

/**
 * @param {import("./api.js").Probe | undefined} probed
 * @param {boolean} isWon
 * @returns {import("./notices.js").Words[]}
 */
function prompt(probed, isWon) {
  const last = turns.at(-1);
  if (isArguing()) return !last ? ["Bite the far corner."] : turns.length === 1 ? ["You took the corner…"] : [`Your opponent wins by choosing to ${told(turns[1])}.`];
  if (!isYourTurn()) return [isWon ? "Only the poison is left. You win!" : `Good: that leaves ${written(position())}.`];
  if (tried) return [meanwhile()];
  if (lesson.steals && !last) return probed ? [wasWrong ? "Not that one. Make the bite that beat the corner: " : "Now steal it: ", probed.moves[0], "."] : ["Now steal it."];
  if (wasWrong) return [`Not that one. ${lesson.nudge(position())}`];
  return last ? ["Your opponent chose to ", last, ". Your move."] : ["Your move."];
}

/** @type {View["draw"]} */
export function draw(game) {
  const isOpen = game && !opening;
  const isWon = Boolean(isOpen && !isYourTurn() && isOver(game, position()));
  const canSteal = isArguing() && turns.length > 1;
  patch("lesson-title", { textContent: lesson.title });
  patch("lesson-text", { textContent: lesson.text });
  patch("lesson-note", { textContent: canSteal ? "That reply would have eaten the corner anyway, so you can make it first." : isWon ? lesson.moral : "" });
  patch("steal", { hidden: !canSteal });
  choices.forEach((button, at) => patch(button, { ariaCurrent: String(LESSONS[at] === lesson) }));
  if (!isOpen) return false;

  const probed = probe(game, lesson.start, position());
  const stars = wasWrong || (isStolen && turns.length === 0);
  say(...prompt(probed, isWon));
  board.draw({ game, probed, start: lesson.start, position: position(), before: positions().at(-2), stars, tried, isYourTurn: isYourTurn() });
  return true;
}

/** @param {import("./state.js").Fields} fields */
function begin(fields) {
  act(() => {
    dropWaiting();
    read(fields);
    board.lookAt();
  });
}

const choices = LESSONS.map(({ name, title }) => Object.assign(make("button", title), { onclick: () => begin({ lesson: name }) }));
element("lessons").append(...choices);
element("lesson-again").onclick = () => begin({ lesson: lesson.name });
element("steal").onclick = () => {
  // The button is about to vanish, and the keyboard's place with it.
  element("status").focus({ preventScroll: true });
  begin({ lesson: lesson.name, stolen: "yes" });
};
