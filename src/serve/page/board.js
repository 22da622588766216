// The chocolate bar: drawing it, previewing a move, and taking the user's.

import { value, wins } from "./api.js";
import { absent } from "./catalogue.js";
import { all, element, make } from "./dom.js";
import { Roving, spotOf } from "./roving.js";
import { told, written } from "./words.js";

/**
 * @typedef {import("./api.js").Probe} Probe
 * @typedef {import("./api.js").Move} Move
 * @typedef {object} Scene
 * @property {import("./catalogue.js").Game} game
 * @property {Probe} probed
 * @property {number[]} frame The position that play began from; its eaten cells leave outlines.
 * @property {number[]} [before] The position before the last move.
 * @property {string} [show] The value to write on each cell.
 * @property {boolean} [stars] Whether to mark the winning moves.
 * @property {(move: Move) => void} [onMove] Absent when it is not the user's turn.
 * @property {HTMLElement[]} [buttons] More to offer under the board.
 */

const [board, others] = [element("board"), element("other-moves")];
const keyboard = new Roving(board);
/** @type {Scene | undefined} */
let shown;
/** @type {Map<string, Probe["moves"][number]>} The legal moves, by their row and column. */
let legal = new Map();

/** @param {Move | undefined} move */
function preview(move) {
  for (const cell of all(".cell", board)) {
    const [row, col] = [Number(cell.dataset.row), Number(cell.dataset.col)];
    const doomed = move?.row && move.col ? row >= move.row && col >= move.col : row === move?.row || col === move?.col;
    cell.classList.toggle("doomed", doomed);
  }
  element("preview").textContent = move ? `To ${told(move)} leaves ${written(move.leaves)}.` : "";
}

/**
 * The bite that the user can make on the cell that an event is for.
 * @param {EventTarget | null} target
 */
function biteAt(target) {
  const spot = spotOf(target);
  return spot && shown?.onMove && legal.get(`${spot.row},${spot.col}`);
}

/**
 * @param {Scene} scene
 * @param {number} row
 * @param {number} col
 */
function cell({ game, probed, show = "", stars, onMove }, row, col) {
  const move = legal.get(`${row},${col}`);
  const poison = row === 1 && col === 1 && !game.weights && absent(game).length === 0;
  const [text, star] = [move ? value(move, show) : "", move && stars && wins(probed, move)];
  const sort = poison ? "poison" : !move ? "illegal" : star ? "winning" : "";
  const button = make("button", poison ? "☠" : text, `cell ${sort}`);
  const weight = (game.weights_text ?? game.weights)?.[row - 1][col - 1];
  // The style sheet draws it. As text it would run on from the value, and the two read as one number.
  if (weight !== undefined) button.dataset.weight = String(weight);
  const notes = [weight !== undefined && `worth ${weight}`, text && `leaves ${show} ${text}`, sort === "illegal" ? "not a legal bite" : sort];
  button.ariaLabel = [`Row ${row}, column ${col}`, ...notes].filter(Boolean).join(", ");
  button.ariaDisabled = String(!move || !onMove);
  button.tabIndex = -1;
  Object.assign(button.dataset, { row, col });
  return button;
}

/**
 * A button for a move that is no bite.
 * @param {Scene} scene
 * @param {Probe["moves"][number]} move
 */
function otherMove({ probed, show = "", stars, onMove }, move) {
  const text = value(move, show);
  const button = make("button", told(move) + (stars && wins(probed, move) ? " ★" : "") + (text && ` (${text})`));
  button.dataset.move = told(move);
  button.onpointerenter = button.onfocus = () => preview(move);
  button.onpointerleave = button.onblur = () => preview(undefined);
  button.onclick = () => onMove?.(move);
  return button;
}

/**
 * The numbers of the rows and columns, the cells, and the outlines of those that are eaten.
 * @param {Scene} scene
 */
function pieces(scene) {
  const { frame, probed, before } = scene;
  const [skew, fragment] = [absent(scene.game), new DocumentFragment()];
  /** Row 0 and column 0 hold the numbers.
   * @type {(piece: HTMLElement, row: number, col: number) => void} */
  const put = (piece, row, col) => {
    piece.style.gridArea = `${1 + (keyboard.isUpsideDown ? frame.length - row : row)} / ${1 + col}`;
    // Each cell's own label has its row and column.
    if (!piece.dataset.row) piece.ariaHidden = "true";
    fragment.append(piece);
  };
  put(make("div", "", "number row col"), 0, 0);
  for (let col = 1; col <= frame[0]; col++) put(make("div", col, "number col"), 0, col);
  frame.forEach((length, index) => {
    put(make("div", index + 1, "number row"), index + 1, 0);
    for (let col = (skew[index] ?? 0) + 1; col <= length; col++) {
      const gone = () => make("div", "", col <= (before?.[index] ?? 0) ? "gone fresh" : "gone");
      put(col <= probed.position[index] ? cell(scene, index + 1, col) : gone(), index + 1, col);
    }
  });
  return fragment;
}

/**
 * How many full-sized characters a cell must hold. A weight's are smaller.
 * @param {Scene} scene
 */
function widestText({ game, probed, show = "" }) {
  const weights = (game.weights_text ?? game.weights ?? []).flat().map((weight) => 0.7 * String(weight).length);
  return [...probed.moves.map((move) => value(move, show).length), ...weights].reduce((a, b) => Math.max(a, b), 1);
}

/** @param {Scene} scene */
export function draw(scene) {
  const { probed, frame } = scene;
  const hadFocus = [board, others].some((part) => part.contains(document.activeElement));
  const isUpsideDown = element("corner").value === "bottom";
  const isNew = String(shown?.frame) !== String(frame) || isUpsideDown !== keyboard.isUpsideDown;
  [shown, keyboard.isUpsideDown] = [scene, isUpsideDown];
  legal = new Map(probed.moves.map((move) => [`${move.row},${move.col}`, move]));

  const sizes = { rows: frame.length || 1, cols: frame[0] ?? 1, characters: widestText(scene) };
  for (const [name, size] of Object.entries(sizes)) board.style.setProperty(`--${name}`, String(size));
  board.className = isUpsideDown ? "upside-down" : "";
  board.hidden = false;
  board.replaceChildren(pieces(scene));
  if (isNew) board.scrollTo(0, isUpsideDown ? board.scrollHeight : 0);
  const noBites = probed.moves.filter((move) => scene.onMove && (move.row === null || move.col === null));
  others.replaceChildren(...noBites.map((move) => otherMove(scene, move)), ...(scene.buttons ?? []));

  preview(undefined);
  const stop = keyboard.settle() ?? board;
  if (hadFocus) stop.focus({ preventScroll: true });
  if (stop.matches(":focus-visible")) stop.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/**
 * Scrolls a move into view, and puts the keyboard's place there.
 * @param {Move} move
 */
export function reveal(move) {
  const { row, col } = move;
  const button = row && col ? keyboard.settle({ row, col }) : others.querySelector(`[data-move="${told(move)}"]`);
  button?.scrollIntoView({ block: "nearest", inline: "center" });
}

/** Takes the board away. */
export function clear() {
  shown = undefined;
  board.hidden = true;
  for (const id of ["board", "other-moves", "preview"]) element(id).replaceChildren();
}

board.addEventListener("pointerover", ({ target }) => preview(biteAt(target)));
board.addEventListener("pointerleave", () => preview(undefined));
// A cell that has the focus only because its neighbour was clicked is not one that the user means.
board.addEventListener("focusin", ({ target }) => board.querySelector(":focus-visible") && preview(biteAt(target)));
board.addEventListener("focusout", () => preview(undefined));
board.addEventListener("click", ({ target }) => {
  const move = biteAt(target);
  if (move) shown?.onMove?.(move);
  else if (target instanceof Element && target.closest(".illegal")) element("preview").textContent = "These rules do not allow that bite.";
});

// A double click or a held key is one move. The rest would land on whatever is drawn next.
element("stage").addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), { capture: true });
element("stage").addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
