// Play: a game against the table.

import { begin, defaultBoard, element, get, make, pause, probe, remember, state, told, winning, written } from "./api.js";
import { draw } from "./board.js";

/**
 * @typedef {import("./api.js").Probe} Probe
 * @typedef {import("./api.js").Move} Move
 * @typedef {{faced: Probe, move: Move, yours: boolean}} Turn
 */

/** @type {Turn[]} */
let turns = [];
/** @type {Probe} */
let now;
let yourTurn = true;

/** @param {number[]} rows */
function weight(rows) {
  return rows.flatMap((length, row) => state.game.weights?.[row].slice(0, length) ?? []).reduce((a, b) => a + b, 0);
}

/** Whether you won, or null for a draw, and the words for it. */
function result() {
  if (!state.game.weights) {
    return { won: !yourTurn, words: yourTurn ? "You have no move left. You lose." : "Your opponent has no move left. You win!" };
  }
  const [yours, theirs] = [true, false].map((side) =>
    turns.filter((turn) => turn.yours === side).reduce((sum, turn) => sum + weight(turn.faced.position) - weight(turn.move.leaves), 0));
  const won = yours === theirs ? null : yours < theirs;
  return { won, words: `You ate ${yours}, and your opponent ${theirs}. ${won === null ? "A draw." : won ? "You win!" : "You lose."}` };
}

/**
 * Names the loser's last move that passed over a winning one.
 * @param {boolean} won
 */
function review(won) {
  const slipped = (/** @type {Turn} */ { faced, move, yours }) =>
    yours !== won && winning(faced).length > 0 && winning(faced).every((best) => told(best) !== told(move));
  const slip = turns.findLast(slipped);
  const who = won ? "Your opponent" : "You";
  element("review").textContent = slip
    ? `The move that lost the game: move ${turns.indexOf(slip) + 1}, ${told(slip.move)}. ${who} should have chosen to ${told(winning(slip.faced)[0])}.`
    : `${who} never had a winning move.`;
  element("show-slip").hidden = !slip;
  element("show-slip").dataset.position = slip ? written(slip.faced.position) : "";
}

function render(hint = false) {
  const [over, last] = [now.moves.length === 0, turns.at(-1)];
  const theirs = last && !last.yours ? `Your opponent chose to ${told(last.move)}. ` : "";
  const advice = winning(now).length > 0 ? `Hint: ${told(now.moves[0])}.` : `Nothing wins against best play. Try to ${over || told(now.moves[0])}.`;
  element("status").textContent = over ? result().words : !yourTurn ? "Your opponent is choosing…" : hint ? advice : `${theirs}Your move.`;
  element("log").replaceChildren(...turns.map((turn) => make("li", `${turn.yours ? "You" : "Opponent"}: ${told(turn.move)}, leaving ${written(turn.move.leaves)}`)));
  element("hint").disabled = over || !yourTurn;
  element("take-back").disabled = !turns.some((turn) => turn.yours);
  element("review").textContent = "";
  element("show-slip").hidden = true;
  if (over && result().won !== null) review(Boolean(result().won));
  const onMove = (/** @type {Move} */ move) => begin(() => advance(move));
  draw({ probed: now, frame: (turns[0]?.faced ?? now).position, before: last?.faced.position, stars: hint, onMove: yourTurn ? onMove : undefined });
}

/** @param {Move | null} move The move of the side whose turn it is, or null to carry on. */
async function advance(move) {
  if (move) {
    const next = await probe(move.leaves);
    turns.push({ faced: now, move, yours: yourTurn });
    [now, yourTurn] = [next, !yourTurn];
  }
  render();
  if (!yourTurn && now.moves.length > 0) {
    await pause();
    await advance((await get("reply", { position: written(now.position), level: element("level").value })).move);
  }
}

async function newGame() {
  let start = element("start").value;
  if (element("shape").value === "staircase") {
    if (!/^\s*[1-9]\d?\s*$/.test(start)) throw new Error("A staircase needs its number of steps, from 1 to 99.");
    start = Array.from({ length: Number(start) }, (_, row) => Number(start) - row).join(",");
  }
  [now, turns, yourTurn] = [await probe(start), [], element("first").value === "you"];
  remember({ position: written(now.position) });
  await advance(null);
}

/** @param {string | null} position */
export function open(position) {
  element("shape").value = position === null ? "rectangle" : "typed";
  element("start").value = position ?? defaultBoard();
  element("hint").disabled = element("take-back").disabled = true;
  return newGame();
}

element("play-form").onsubmit = (event) => {
  event.preventDefault();
  begin(newGame);
};
element("shape").onchange = () => {
  element("start").value = { staircase: "5", typed: "7,5,5,2" }[element("shape").value] ?? defaultBoard();
};
element("hint").onclick = () => render(true);
element("take-back").onclick = () => begin(async () => {
  [now, yourTurn] = [turns.splice(turns.findLastIndex((turn) => turn.yours))[0].faced, true];
  render();
});
