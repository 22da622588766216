// Explore: any position, with what each bite leaves.

import { begin, defaultBoard, element, make, probe, remember, state, told, winning, written } from "./api.js";
import { draw } from "./board.js";

/** @type {import("./api.js").Probe[]} */
let line = [];
let at = 0;

function render() {
  const probed = line[at];
  const moves = winning(probed).map(told).join(" or ");
  let verdict = moves ? `The player to move wins: ${moves}.` : "The player to move loses, against best play.";
  if (state.game.weights) verdict = `The mover's total less the other's is ${probed.score}. Best: ${moves || "none left"}.`;
  element("status").textContent = verdict;
  element("position").value = written(probed.position);
  const { outcome, grundy, length, score } = probed;
  const known = Object.entries({ Outcome: outcome, Grundy: grundy, Length: length, Score: score });
  element("values").replaceChildren(...known.filter(([, value]) => value != null).map(([name, value]) => {
    const pair = make("div");
    pair.append(make("dt", name), make("dd", String(value)));
    return pair;
  }));
  const show = /** @type {HTMLSelectElement} */ (/** @type {HTMLElement} */ (element("show")));
  for (const option of show.options) option.disabled = option.value !== "nothing" && probed[/** @type {"grundy"} */ (option.value)] == null;
  if (show.selectedOptions[0].disabled) show.value = state.game.weights ? "score" : "outcome";
  element("undo").disabled = at === 0;
  element("redo").disabled = at === line.length - 1;
  remember({ position: written(probed.position) });
  draw({
    probed,
    frame: line[0].position,
    before: line[at - 1]?.position,
    show: show.value,
    stars: show.value !== "nothing",
    onMove: (move) => begin(async () => {
      line = [...line.slice(0, at + 1), await probe(move.leaves)];
      at = line.length - 1;
      render();
    }),
  });
}

/** @param {string | null} position */
export async function open(position) {
  element("position").value = position ?? defaultBoard();
  [line, at] = [[await probe(element("position").value)], 0];
  render();
}

/** Forgets the line of play, as when the rules change. */
export function forget() {
  line = [];
}

/** @param {number} step */
function go(step) {
  if (!line[at + step]) return;
  at += step;
  begin(async () => render());
}

element("explore-form").onsubmit = (event) => {
  event.preventDefault();
  begin(() => open(element("position").value));
};
element("undo").onclick = () => go(-1);
element("redo").onclick = () => go(1);
element("show").onchange = () => go(0);
