// Puzzles: find the one move that wins.
//
// The address has the `difficulty`, the puzzle's `position`, and in `moves` its answer, once found.

import { winning, wins } from "./api.js";
import { draw, reveal } from "./board.js";
import { choice, element, enable, say } from "./dom.js";
import { address, attempt, go, inView } from "./navigation.js";
import { played, told, written } from "./words.js";

/** @typedef {import("./api.js").Move} Move */

/** @type {import("./app.js").View["load"]} */
export async function load({ place }, ask, game) {
  const difficulty = choice("difficulty", place.difficulty);
  const posed = await ask.probe(place.position ?? written((await ask.draw("puzzle", { difficulty })).position));
  const [answers, position] = [winning(posed), written(posed.position)];
  const found = answers.find((move) => played([move]) === place.moves);
  const left = found && (await ask.probe(written(found.leaves)));
  const unsolved = { ...place, difficulty, position, moves: undefined };
  const goal = game.weights ? "best" : "winning";

  /** @param {Move} move */
  function onMove(move) {
    if (wins(posed, move)) attempt({ place: { ...unsolved, moves: played([move]) } });
    else say(`Not that one: to ${told(move)} leaves ${written(move.leaves)}, ${game.weights ? "and another bite scores better" : "from which your opponent wins"}. Try again.`);
  }

  function giveUp() {
    say(`The ${goal} move is to ${answers.map(told).join(" or ")}.`);
    draw({ game, probed: posed, frame: posed.position, stars: true, onMove });
    reveal(answers[0]);
  }

  return {
    place: { ...unsolved, moves: found && place.moves },
    draw() {
      if (found) say(`Solved! To ${told(found)} leaves ${written(found.leaves)}${game.weights ? "" : ", and your opponent is lost"}.`);
      else say(answers.length > 0 ? `Find the ${goal} move.` : "This position has no winning move. Choose a new puzzle.");
      element("difficulty").value = difficulty;
      element("puzzle-link").setAttribute("href", address(unsolved));
      enable("puzzle-answer", !found && answers.length > 0 && giveUp);
      enable("puzzle-play", () => go({ place: inView("play", { position, level: "perfect", moves: found && place.moves }) }));
      draw({ game, probed: left ?? posed, frame: posed.position, before: posed.position, onMove: found ? undefined : onMove });
    },
  };
}

/** @type {import("./app.js").View["blank"]} */
export function blank() {
  for (const id of ["puzzle-answer", "puzzle-play"]) enable(id, false);
  element("puzzle-link").removeAttribute("href");
}

element("difficulty").onchange = element("new-puzzle").onclick = () => {
  attempt({ place: inView("puzzles", { difficulty: element("difficulty").value }) }, "difficulty");
};
