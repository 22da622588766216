// Learn: three lessons in standard Chomp, each of which is played.

import { begin, element, make, pause, probe, told, written } from "./api.js";
import { draw } from "./board.js";

/**
 * @typedef {import("./api.js").Probe} Probe
 * @typedef {import("./api.js").Move} Move
 * @typedef {object} Lesson
 * @property {string} title
 * @property {string} text
 * @property {string} start
 * @property {(faced: Probe) => string} nudge What to say after a bite that the lesson rejects.
 * @property {string} moral
 * @property {boolean} [steals] Whether it opens with the stealing argument.
 */

const STANDARD = { rules: "standard", symmetric: true };

/** @type {Lesson[]} */
const LESSONS = [
  {
    title: "Two rows",
    text: "Leave the poison's row exactly one cell longer than the other. Any bite spoils that shape, and one bite always restores it. The poison alone has that shape too.",
    start: "2x7",
    nudge: ({ position: [long, short = 0] }) => `The rows are ${long} and ${short}. Make them differ by exactly one.`,
    moral: "You restored the shape every time, so your opponent faced it last. This wins every bar of two rows.",
  },
  {
    title: "Mirroring",
    text: "On a square, bite the cell diagonally next to the poison. That leaves two equal arms. Whatever your opponent takes from one, take from the other.",
    start: "6x6",
    nudge: ({ position }) => (position[1] > 1 ? "Start with row 2, column 2." : "Make the two arms equally long again."),
    moral: "You always had a reply, so your opponent ran out first. This wins every square but the lone poison.",
  },
  {
    title: "Stealing",
    text: "The first player wins every rectangle but the lone poison. Try the far corner. Either that wins, or your opponent has a winning reply, and then you could have made that bite first.",
    start: "3x5",
    nudge: () => "That lets your opponent win. The argument gives no strategy for the rest, so follow the stars from the table.",
    moral: "Stealing shows that a winning bite exists, but not which. Finding it is what the tables are for.",
    steals: true,
  },
];

let lesson = LESSONS[0];
/** @type {number[]} */
let frame = [];

/**
 * @param {Probe} probed
 * @param {string} status
 * @param {Partial<import("./board.js").Scene>} scene
 */
function show(probed, status, scene = {}) {
  element("status").textContent = status;
  draw({ probed, frame, game: STANDARD, ...scene });
}

/** @param {Move} move */
const after = (move) => probe(move.leaves, STANDARD.rules);

/**
 * Waits for a winning bite, and answers it with the longest defence.
 * @param {Probe} faced
 * @param {string} status
 * @param {Partial<import("./board.js").Scene>} scene
 */
function turn(faced, status, scene = {}) {
  const onMove = (/** @type {Move} */ move) => begin(async () => {
    const left = await after(move);
    element("lesson-note").textContent = "";
    if (left.outcome === "N") return turn(faced, `Not that one. ${lesson.nudge(faced)}`, { stars: true });
    if (left.moves.length === 0) {
      element("lesson-note").textContent = lesson.moral;
      return show(left, "Only the poison is left. You win!", { before: faced.position });
    }
    show(left, `Good: that leaves ${written(left.position)}.`, { before: faced.position });
    await pause();
    turn(await after(left.moves[0]), `Your opponent chose to ${told(left.moves[0])}. Your move.`, { before: left.position });
  });
  show(faced, status, { ...scene, onMove });
}

/** @param {Probe} whole */
function steal(whole) {
  const onMove = (/** @type {Move} */ move) => begin(async () => {
    if (move.row !== frame.length || move.col !== frame[0]) return show(whole, "First try the far corner, which is one cell.", { onMove });
    const nibbled = await after(move);
    const reply = nibbled.winning_bites[0];
    show(nibbled, "You took the corner…", { before: frame });
    await pause();
    element("lesson-note").textContent = "That reply would have eaten the corner anyway, so you can make it first.";
    show(await after(reply), `Your opponent wins by choosing to ${told(reply)}.`, { before: nibbled.position });
    element("other-moves").append(Object.assign(make("button", "Go back and steal it", "primary"), {
      onclick: () => turn(whole, `Now steal it: ${told(reply)}.`, { stars: true }),
    }));
  });
  show(whole, "Bite the far corner.", { onMove });
}

export async function open() {
  element("lesson-title").textContent = lesson.title;
  element("lesson-text").textContent = lesson.text;
  element("lesson-note").textContent = "";
  LESSONS.forEach((each, index) => (element("lessons").children[index].ariaCurrent = String(each === lesson)));
  const whole = await probe(lesson.start, STANDARD.rules);
  frame = whole.position;
  if (lesson.steals) steal(whole);
  else turn(whole, "Your move.");
}

element("lessons").append(...LESSONS.map((each) => Object.assign(make("button", each.title), {
  onclick: () => {
    lesson = each;
    begin(open);
  },
})));
element("lesson-again").onclick = () => begin(open);
