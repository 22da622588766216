// Learn: three lessons in standard Chomp, each of which is played.
//
// The address has the `lesson` and its `moves`, and `stolen` once the stealing argument is made.

import { wins } from "./api.js";
import { draw } from "./board.js";
import { element, make, say } from "./dom.js";
import { attempt, here, inView } from "./navigation.js";
import { played, told, written } from "./words.js";

/**
 * @typedef {import("./api.js").Probe} Probe
 * @typedef {import("./api.js").Move} Move
 * @typedef {object} Lesson
 * @property {string} name
 * @property {string} title
 * @property {string} text
 * @property {string} start
 * @property {(faced: Probe) => string} nudge What to say after a bite that the lesson rejects.
 * @property {string} moral
 * @property {boolean} [steals] Whether it opens with the stealing argument.
 *
 * @typedef {object} Moment What a lesson shows now.
 * @property {string} status
 * @property {string} [note]
 * @property {Partial<import("./board.js").Scene>} [scene]
 */

/** @type {Lesson[]} */
const LESSONS = [
  {
    name: "two-rows",
    title: "Two rows",
    text: "Leave the poison's row exactly one cell longer than the other. Any bite spoils that shape, and one bite always restores it. The poison alone has that shape too.",
    start: "2x7",
    nudge: ({ position: [long, short = 0] }) => `The rows are ${long} and ${short}. Make them differ by exactly one.`,
    moral: "You restored the shape every time, so your opponent faced it last. This wins every bar of two rows.",
  },
  {
    name: "mirroring",
    title: "Mirroring",
    text: "On a square, bite the cell diagonally next to the poison. That leaves two equal arms. Whatever your opponent takes from one, take from the other.",
    start: "6x6",
    nudge: ({ position }) => (position[1] > 1 ? "Start with row 2, column 2." : "Make the two arms equally long again."),
    moral: "You always had a reply, so your opponent ran out first. This wins every square but the lone poison.",
  },
  {
    name: "stealing",
    title: "Stealing",
    text: "The first player wins every rectangle but the lone poison. Try the far corner. Either that wins, or your opponent has a winning reply, and then you could have made that bite first.",
    start: "3x5",
    nudge: () => "That lets your opponent win. The argument gives no strategy for the rest, so follow the stars from the table.",
    moral: "Stealing shows that a winning bite exists, but not which. Finding it is what the tables are for.",
    steals: true,
  },
];

/**
 * A game in which only winning bites are let through.
 * @param {Lesson} lesson
 * @param {Move[]} turns
 * @param {Probe} probed
 * @param {(move: Move) => void} play
 * @param {(moment: Moment) => void} show
 * @returns {Moment}
 */
function guidedGame(lesson, turns, probed, play, show) {
  const [last, isOver] = [turns.at(-1), probed.moves.length === 0];
  if (turns.length % 2 === 1) {
    return isOver ? { status: "Only the poison is left. You win!", note: lesson.moral } : { status: `Good: that leaves ${written(probed.position)}.` };
  }
  /** @param {Move} move */
  function onMove(move) {
    if (wins(probed, move)) play(move);
    else show({ status: `Not that one. ${lesson.nudge(probed)}`, scene: { stars: true, onMove } });
  }
  if (last) return { status: `Your opponent chose to ${told(last)}. Your move.`, scene: { onMove } };
  return { status: lesson.steals ? `Now steal it: ${told(probed.moves[0])}.` : "Your move.", scene: { stars: lesson.steals, onMove } };
}

/**
 * The stealing argument: the user takes the far corner, and sees the reply that beats it.
 * @param {Lesson} lesson
 * @param {Move[]} turns
 * @param {Probe} probed
 * @param {(move: Move) => void} play
 * @returns {Moment}
 */
function argument(lesson, turns, { position }, play) {
  if (turns.length === 0) {
    const isCorner = (/** @type {Move} */ { row, col }) => row === position.length && col === position[0];
    return { status: "Bite the far corner.", scene: { onMove: (move) => (isCorner(move) ? play(move) : say("First try the far corner, which is one cell.")) } };
  }
  if (turns.length === 1) return { status: "You took the corner…" };
  const steal = make("button", "Go back and steal it", "primary");
  steal.onclick = () => attempt({ place: inView("learn", { lesson: lesson.name, stolen: "yes" }) });
  return {
    status: `Your opponent wins by choosing to ${told(turns[1])}.`,
    note: "That reply would have eaten the corner anyway, so you can make it first.",
    scene: { buttons: [steal] },
  };
}

/** @type {import("./app.js").View["load"]} */
export async function load({ place }, ask, game) {
  const lesson = LESSONS.find((each) => each.name === place.lesson) ?? LESSONS[0];
  const { start, turns, position, over } = await ask.replay(lesson.start, place.moves);
  const probed = await ask.probe(written(position));
  const after = (/** @type {Move} */ move) => ({ ...place, moves: played([...turns, move]) });
  const play = (/** @type {Move} */ move) => attempt({ place: after(move) });

  /** @param {Moment} moment */
  function show({ status, note = "", scene }) {
    say(status);
    element("lesson-note").textContent = note;
    draw({ game, probed, frame: start, before: turns.at(-2)?.leaves ?? start, ...scene });
  }

  // The best move is listed first: the longest defence, or the reply that beats the corner.
  const reply = (/** @type {import("./api.js").Asker} */ ask) => ask.pause().then(() => ({ place: after(probed.moves[0]), replaces: true }));
  return {
    next: turns.length % 2 === 1 && !over ? reply : undefined,
    draw() {
      element("lesson-title").textContent = lesson.title;
      element("lesson-text").textContent = lesson.text;
      LESSONS.forEach((each, index) => (element("lessons").children[index].ariaCurrent = String(each === lesson)));
      show((lesson.steals && !place.stolen ? argument : guidedGame)(lesson, turns, probed, play, show));
    },
  };
}

/** @type {import("./app.js").View["blank"]} */
export function blank() {
  element("lesson-note").replaceChildren();
}

const begin = (/** @type {string | undefined} */ lesson) => attempt({ place: inView("learn", { lesson }) });
element("lessons").append(...LESSONS.map((each) => Object.assign(make("button", each.title), { onclick: () => begin(each.name) })));
element("lesson-again").onclick = () => begin(here().lesson);
