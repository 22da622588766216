// The chocolate bar: drawing it, previewing a bite, and moving about it by keyboard.

import { absent, element, make, state, told, winning, written } from "./api.js";

/**
 * @typedef {import("./api.js").Probe} Probe
 * @typedef {import("./api.js").Move} Move
 * @typedef {import("./api.js").Game} Game
 * @typedef {object} Scene
 * @property {Probe} probed
 * @property {number[]} frame The position that play began from; its eaten cells leave outlines.
 * @property {number[]} [before] The position before the last move.
 * @property {string} [show] The value to write on each cell.
 * @property {boolean} [stars] Whether to mark the winning moves.
 * @property {Game} [game]
 * @property {(move: Move) => void} [onMove] Absent when it is not the user's turn.
 */

const board = element("board");
/** @type {Scene | undefined} */
let shown;
/** The cell that the keyboard is on. */
let cursor = { row: 1, col: 1 };

const cells = () => /** @type {HTMLElement[]} */ ([...board.querySelectorAll(".cell")]);
const upsideDown = () => element("corner").value === "bottom";

/** @param {Move | undefined} move */
function preview(move) {
  for (const cell of cells()) {
    const [row, col] = [Number(cell.dataset.row), Number(cell.dataset.col)];
    const bitten = move && row >= Number(move.row) && col >= Number(move.col);
    const doomed = move?.row && move.col ? bitten : row === move?.row || col === move?.col;
    cell.classList.toggle("doomed", Boolean(doomed));
  }
  element("preview").textContent = move ? `To ${told(move)} leaves ${written(move.leaves)}.` : "";
}

/**
 * @param {HTMLElement} button
 * @param {Move} move
 * @param {Scene} scene
 */
function offer(button, move, scene) {
  button.onpointerenter = button.onfocus = () => preview(move);
  button.onpointerleave = button.onblur = () => preview(undefined);
  button.onclick = () => scene.onMove?.(move);
}

/**
 * @param {Scene} scene
 * @param {number} row
 * @param {number} col
 * @param {Probe["moves"][number] | undefined} move
 */
function cell(scene, row, col, move) {
  const game = scene.game ?? state.game;
  const poison = row === 1 && col === 1 && !game.weights && absent(game.rules).length === 0;
  const value = move?.[/** @type {"grundy"} */ (scene.show)] ?? "";
  const star = scene.stars && scene.probed.winning_bites.some((bite) => bite.row === row && bite.col === col);
  const button = make("button", poison ? "☠" : value, `cell ${poison ? "poison" : ""} ${star ? "winning" : ""}`);
  const weight = game.weights?.[row - 1][col - 1];
  if (weight !== undefined) button.append(make("small", weight));
  const notes = [poison && "poison", value !== "" && `leaves ${scene.show} ${value}`, star && "winning"];
  button.ariaLabel = [`Row ${row}, column ${col}`, weight !== undefined && `worth ${weight}`, ...notes].filter(Boolean).join(", ");
  button.ariaDisabled = String(!move || !scene.onMove);
  button.tabIndex = -1;
  Object.assign(button.dataset, { row, col });
  if (move && scene.onMove) offer(button, move, scene);
  return button;
}

/** @param {Scene | undefined} scene The default draws the last again. */
export function draw(scene = shown) {
  shown = scene;
  if (!scene) return;
  const { probed, frame } = scene;
  const [hadFocus, skew] = [element("stage").contains(document.activeElement), absent(scene.game?.rules)];
  const bites = new Map(probed.moves.map((move) => [`${move.row},${move.col}`, move]));
  board.style.setProperty("--rows", String(frame.length || 1));
  board.style.setProperty("--cols", String(frame[0] ?? 1));
  board.replaceChildren();
  frame.forEach((length, index) => {
    for (let col = (skew[index] ?? 0) + 1; col <= length; col++) {
      const fresh = col <= (scene.before?.[index] ?? 0);
      const piece = col <= probed.position[index]
        ? cell(scene, index + 1, col, bites.get(`${index + 1},${col}`))
        : make("div", "", fresh ? "gone fresh" : "gone");
      piece.style.gridArea = `${upsideDown() ? frame.length - index : index + 1} / ${col}`;
      board.append(piece);
    }
  });
  const others = probed.moves.filter((move) => scene.onMove && (move.row === null || move.col === null));
  element("other-moves").replaceChildren(...others.map((move) => {
    const star = scene.stars && winning(probed).some((best) => told(best) === told(move));
    const button = make("button", told(move) + (star ? " ★" : ""));
    offer(button, move, scene);
    return button;
  }));
  place(cursor, hadFocus);
  preview(undefined);
}

/** Takes the board away. */
export function clear() {
  shown = undefined;
  for (const id of ["board", "other-moves", "preview", "status"]) element(id).replaceChildren();
}

/**
 * Puts the keyboard on the nearest cell.
 * @param {{row: number, col: number}} to
 * @param {boolean} focus
 */
function place(to, focus) {
  const distance = (/** @type {HTMLElement} */ { dataset }) =>
    Math.abs(Number(dataset.row) - to.row) + Math.abs(Number(dataset.col) - to.col);
  const all = cells();
  if (all.length === 0) return;
  const nearest = all.reduce((a, b) => (distance(b) < distance(a) ? b : a));
  for (const cell of all) cell.tabIndex = cell === nearest ? 0 : -1;
  if (focus) nearest.focus();
}

board.addEventListener("focusin", ({ target }) => {
  const { row, col } = /** @type {HTMLElement} */ (target).dataset;
  if (row) cursor = { row: Number(row), col: Number(col) };
});

board.addEventListener("keydown", (event) => {
  const down = upsideDown() ? -1 : 1;
  const step = { ArrowUp: [-down, 0], ArrowDown: [down, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  if (!step) return;
  event.preventDefault();
  place({ row: cursor.row + step[0], col: cursor.col + step[1] }, true);
});
