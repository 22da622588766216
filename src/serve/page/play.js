// Play: a game against the table.
//
// The address has the `position` that it began from, its `moves`, the `level`, and who went `first`.

import { Failure, winning } from "./api.js";
import { draw, reveal } from "./board.js";
import { defaultBoard, gameOf } from "./catalogue.js";
import { choice, element, enable, make, say } from "./dom.js";
import { amend, attempt, go, here, inView, rulesOf } from "./navigation.js";
import { played, told, written } from "./words.js";

/**
 * @typedef {import("./api.js").Replay} Replay
 * @typedef {import("./api.js").Move} Move
 * @typedef {import("./api.js").Player} Player
 */

/** The game that the form was last filled in for. It is left alone while that game goes on. */
let filledFor = "";

/**
 * The position after so many moves.
 * @param {Replay} replay
 * @param {number} moves
 */
const positionAfter = (replay, moves) => replay.turns[moves - 1]?.leaves ?? replay.start;

/**
 * @param {Replay} replay
 * @param {Player} you
 */
function result({ winner, eaten, eaten_text }, you) {
  const totals = eaten_text ?? eaten;
  if (!totals) return winner === you ? "Your opponent has no move left. You win!" : "You have no move left. You lose.";
  const [yours, theirs] = you === "first" ? totals : totals.toReversed();
  return `You ate ${yours}, and your opponent ${theirs}. ${winner === null ? "A draw." : winner === you ? "You win!" : "You lose."}`;
}

/**
 * @param {Replay} replay
 * @param {Player} you
 */
function review({ turns, winner, slip }, you) {
  if (!slip) return winner === null ? "Neither side ever had a win." : `${winner === you ? "Your opponent" : "You"} never had a winning move.`;
  const who = (slip.turn % 2 === 1) === (you === "first") ? "You" : "Your opponent";
  const cost = winner === null ? "gave up a win" : slip.winner === null ? "gave up a draw" : "lost the game";
  return `The move that ${cost}: move ${slip.turn}, ${told(turns[slip.turn - 1])}. ${who} should have chosen to ${told(slip.better)}.`;
}

/**
 * @param {number[]} start
 * @param {string} first
 */
function fillForm(start, first) {
  if (filledFor === `${start} ${first}`) return;
  filledFor = `${start} ${first}`;
  let [shape, text] = ["typed", written(start)];
  if (start.length > 0 && start[0] === start.at(-1)) [shape, text] = ["rectangle", `${start.length}x${start[0]}`];
  else if (start.length > 0 && start.every((length, row) => length === start.length - row)) [shape, text] = ["staircase", `${start.length}`];
  [element("shape").value, element("start").value, element("first").value] = [shape, text, first];
}

/** @type {import("./app.js").View["load"]} */
export async function load({ place }, ask, game) {
  const [level, first] = [choice("level", place.level), choice("first", place.first)];
  const replay = await ask.replay(place.position ?? defaultBoard(game), place.moves);
  const probed = await ask.probe(written(replay.position));
  const { start, turns, over, slip } = replay;

  const you = first === "you" ? "first" : "second";
  const isYours = (/** @type {number} */ turn) => (turn % 2 === 0) === (you === "first");
  const [yourTurn, yourLast] = [isYours(turns.length), turns.findLastIndex((_, turn) => isYours(turn))];
  const withMoves = (/** @type {Move[]} */ moves) => ({ ...place, position: written(start), moves: played(moves) });
  const onMove = yourTurn ? (/** @type {Move} */ move) => attempt({ place: withMoves([...turns, move]) }) : undefined;
  const scene = { game, probed, frame: start, before: positionAfter(replay, turns.length - 1), onMove };

  function hint() {
    const [best] = probed.moves;
    say(winning(probed).length > 0 ? `Hint: ${told(best)}.` : `Nothing wins against best play. Try to ${told(best)}.`);
    draw({ ...scene, stars: true });
    reveal(best);
  }

  /** Back then goes to before the user's move, and not to a turn that the opponent takes at once.
   * @param {import("./api.js").Asker} ask */
  async function reply(ask) {
    await ask.pause();
    const { move } = await ask.draw("reply", { position: written(replay.position), level });
    return { place: withMoves([...turns, move]), replaces: true };
  }

  return {
    place: withMoves(turns),
    next: over || yourTurn ? undefined : reply,
    draw() {
      const last = turns.at(-1);
      const theirs = last ? `Your opponent chose to ${told(last)}. ` : "";
      say(over ? result(replay, you) : yourTurn ? `${theirs}Your move.` : "Your opponent is choosing…");
      fillForm(start, first);
      element("level").value = level;
      element("log").replaceChildren(...turns.map((move, turn) => make("li", `${isYours(turn) ? "You" : "Opponent"}: ${told(move)}, leaving ${written(move.leaves)}`)));
      element("log").scrollTop = element("log").scrollHeight;
      element("review").textContent = over ? review(replay, you) : "";
      element("show-slip").hidden = !slip;
      enable("show-slip", slip !== null && (() => go({ place: inView("explore", { position: written(positionAfter(replay, slip.turn - 1)) }) })));
      enable("hint", yourTurn && !over && hint);
      enable("take-back", yourLast >= 0 && (() => attempt({ place: withMoves(turns.slice(0, yourLast)) })));
      draw(scene);
    },
  };
}

/** @type {import("./app.js").View["blank"]} */
export function blank() {
  filledFor = "";
  for (const id of ["log", "review"]) element(id).replaceChildren();
  for (const id of ["hint", "take-back"]) enable(id, false);
  element("show-slip").hidden = true;
}

async function newGame() {
  let position = element("start").value;
  if (element("shape").value === "staircase") {
    if (!/^\s*[1-9]\d?\s*$/.test(position)) throw new Failure("A staircase needs its number of steps, from 1 to 99.");
    position = Array.from({ length: Number(position) }, (_, row) => Number(position) - row).join(",");
  }
  const first = element("first").value === "you" ? undefined : element("first").value;
  return { place: inView("play", { position, level: element("level").value, first }) };
}

element("play-form").onsubmit = (event) => {
  event.preventDefault();
  attempt(newGame, "start");
};
element("shape").onchange = () => {
  element("start").value = { staircase: "5", typed: "7,5,5,2" }[element("shape").value] ?? defaultBoard(gameOf(rulesOf(here())));
};
element("level").onchange = () => amend({ level: element("level").value });
