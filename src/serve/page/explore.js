// Explore: any position, with what each move leaves.
//
// The address has `position` and `show`. The line that led there is the step's memory, so that a
// link is to the position alone.

import { value, winning } from "./api.js";
import { draw } from "./board.js";
import { defaultBoard } from "./catalogue.js";
import { all, choice, element, enable, make, say } from "./dom.js";
import { amend, attempt, go, here, inView } from "./navigation.js";
import { told, written } from "./words.js";

/**
 * @typedef {import("./api.js").Probe} Probe
 * @typedef {import("./api.js").Move} Move
 */

const NAMES = { outcome: "Outcome", grundy: "Grundy", length: "Length", score: "Score" };

/** @param {Probe} probed */
function verdict(probed) {
  const moves = winning(probed).map(told).join(" or ");
  if (probed.outcome === null) return `The mover's total less the other's is ${value(probed, "score")}. Best: ${moves || "none left"}.`;
  return moves ? `The player to move wins: ${moves}.` : "The player to move loses, against best play.";
}

/** @param {Probe} probed */
function listValues(probed) {
  const known = Object.entries(NAMES).filter(([kind]) => value(probed, kind));
  element("values").replaceChildren(...known.map(([kind, name]) => {
    const pair = make("div");
    pair.append(make("dt", name), make("dd", value(probed, kind)));
    return pair;
  }));
}

/** @type {import("./app.js").View["load"]} */
export async function load({ place, memory, autoplays }, ask, game) {
  const first = game.weights ? "score" : "outcome";
  const isOffered = (/** @type {string} */ kind) => kind === "nothing" || (kind === "score") === (first === "score");
  const wanted = [choice("show", place.show), first].find(isOffered) ?? first;
  const probed = await ask.probe(place.position ?? defaultBoard(game), wanted === "grundy" || wanted === "length");
  const show = wanted === "nothing" || value(probed, wanted) ? wanted : first;

  /** @type {{line: number[][], at: number}} */
  const { line, at } = memory ?? { line: [probed.position], at: 0 };
  /** @type {(line: number[][], at: number) => import("./navigation.js").Step} */
  const stepTo = (line, at) => ({ place: { ...place, position: written(line[at]) }, memory: { line, at } });
  const after = (/** @type {Move} */ move) => stepTo([...line.slice(0, at + 1), move.leaves], at + 1);
  // The back end lists the best move first.
  const best = probed.moves.at(0);
  const isPlaying = Boolean(autoplays && best);

  return {
    place: stepTo(line, at).place,
    next: best && isPlaying ? (ask) => ask.pause().then(() => ({ ...after(best), autoplays: true, replaces: true })) : undefined,
    draw() {
      say(verdict(probed));
      listValues(probed);
      element("position").value = written(probed.position);
      for (const option of /** @type {HTMLOptionElement[]} */ (all("#show option"))) option.disabled = !isOffered(option.value);
      element("show").value = wanted;
      element("show-note").textContent = show === wanted ? "" : "Those values are not known for a position this large, so the cells show outcomes.";
      element("main-line").textContent = isPlaying ? "Stop" : "Play out the main line";
      enable("main-line", best && (() => attempt(isPlaying ? stepTo(line, at) : { ...after(best), autoplays: true })));
      enable("undo", at > 0 && (() => attempt(stepTo(line, at - 1))));
      enable("redo", at + 1 < line.length && (() => attempt(stepTo(line, at + 1))));
      enable("play-from", () => go({ place: inView("play", { position: written(probed.position) }) }));
      draw({ game, probed, frame: line[0], before: line[at - 1], show, stars: show !== "nothing", onMove: (move) => attempt(after(move)) });
    },
  };
}

/** @type {import("./app.js").View["blank"]} */
export function blank({ position }) {
  if (position !== undefined) element("position").value = position;
  for (const id of ["values", "show-note"]) element(id).replaceChildren();
  for (const id of ["main-line", "undo", "redo", "play-from"]) enable(id, false);
}

element("explore-form").onsubmit = (event) => {
  event.preventDefault();
  go({ place: { ...here(), position: element("position").value } });
};
element("show").onchange = () => amend({ show: element("show").value });
