// The chocolate bar: drawing it, previewing a move, and taking the user's.
//
// Its elements are made once for each starting position, and then only changed. So a cell stays
// where it is, and a click that straddles an answer's arrival still lands.

import { value, winning } from "./api.js";
import { element, make, patch } from "./dom.js";
import { absent, cells, isLegal, isPoison, moveAt, worth } from "./moves.js";
import { Roving, spotOf } from "./roving.js";
import { state } from "./state.js";
import { played, told, written } from "./words.js";

/**
 * @typedef {import("./api.js").Aim} Aim
 * @typedef {import("./catalogue.js").Game} Game
 * @typedef {object} Scene
 * @property {Game} game
 * @property {number[]} start The position that play began from; its eaten cells leave outlines.
 * @property {number[]} position
 * @property {number[]} [before] The position before the last move.
 * @property {import("./api.js").Probe} [probed] Absent until the answer has come.
 * @property {string} [show] The value to write on each cell.
 * @property {boolean} [stars] Whether to mark the winning moves.
 * @property {Aim} [tried] A move that waits to be judged.
 * @property {boolean} isYourTurn
 * @property {string} [caption]
 */

/** A larger board would freeze the tab for seconds. */
export const MOST_CELLS = 8000;

const board = element("board");
const deletions = element("deletions");
const keyboard = new Roving(board);
/** @type {Scene | undefined} */
let shown;
/** @type {Map<string, {aim: Aim, button: HTMLElement}>} The cells and the deletions, by their names in an address. */
const buttons = new Map();
/** What the elements were made for, and what they last showed. */
const drawn = { frame: "", look: "" };
/** @type {Aim | undefined} */
let hovered;
/** @type {{move?: Aim, isAsked: boolean} | undefined} What to bring into view once it is drawn. */
let sight;
/** @type {(aim: Aim) => void} */
let onMove;
/** @type {EventTarget | null} */
let lastClicked = null;

const nameOf = (/** @type {Aim} */ aim) => String(played([aim]));

/** @param {number[]} rows */
export function isDrawable(rows) {
  return cells(rows) <= MOST_CELLS;
}

/**
 * The user's move if it is legal. If it is not, the status line says why.
 * @param {Game} game
 * @param {number[]} rows
 * @param {Aim} aim
 */
export function attempt(game, rows, aim) {
  const move = moveAt(game, rows, aim);
  if (!move) state.remark = isPoison(game, aim) ? "That is the poison. Nobody may bite it, and whoever is left with it loses." : `These rules do not let you ${told(aim)} here.`;
  return move;
}

function preview() {
  const aim = shown?.tried ?? (shown?.isYourTurn ? hovered : undefined);
  const move = shown && aim && moveAt(shown.game, shown.position, aim);
  for (const { aim: { row, col }, button } of buttons.values()) {
    if (!row || !col) continue;
    const isDoomed = move?.row && move.col ? row >= move.row && col >= move.col : row === move?.row || col === move?.col;
    button.classList.toggle("doomed", isDoomed && button.classList.contains("cell"));
  }
  patch("preview", { textContent: move ? `To ${told(move)} leaves ${written(move.leaves)}.` : "" });
}

/** @param {Aim | undefined} aim */
function hover(aim) {
  hovered = aim;
  preview();
}

/**
 * How many characters a cell must have room for. It does not depend on the position, as a bite must
 * not change the size of the cells.
 * @param {Scene} scene
 */
function widestText({ game, start }) {
  const sizes = start.flatMap((length, at) => Array.from({ length }, (_, col) => Math.abs(game.weights?.[at]?.[col] ?? 0)));
  return Math.max(3, `-${BigInt(sizes.reduce((sum, size) => sum + size, 0))}`.length);
}

/**
 * Makes the numbers of the rows and columns, the cells, and under Crosses the buttons that delete.
 * @param {Scene} scene
 */
function build(scene) {
  const { game, start } = scene;
  const pieces = new DocumentFragment();
  const lines = { rows: new DocumentFragment(), cols: new DocumentFragment() };
  /** Row 0 and column 0 hold the numbers.
   * @type {(piece: HTMLElement, row: number, col: number) => HTMLElement} */
  const put = (piece, row, col) => {
    piece.style.gridArea = `${1 + (state.isUpsideDown ? start.length - row : row)} / ${1 + col}`;
    return pieces.appendChild(piece);
  };
  /** Each cell's own label has its row and column.
   * @type {(row: number, col: number) => void} */
  const putNumber = (row, col) => {
    put(make("div", row || col || "", `number ${col ? "" : "row"} ${row ? "" : "col"}`), row, col).ariaHidden = "true";
    if (game.rules !== "crosses" || row + col < 2) return;
    const aim = { row: row || null, col: col || null };
    const button = (row ? lines.rows : lines.cols).appendChild(make("button"));
    button.dataset.move = told(aim);
    button.onpointerenter = button.onfocus = () => hover(aim);
    button.onpointerleave = button.onblur = () => hover(undefined);
    button.onclick = () => onMove(aim);
    buttons.set(nameOf(aim), { aim, button });
  };

  buttons.clear();
  for (let col = 0; col <= (start[0] ?? 0); col++) putNumber(0, col);
  const skew = absent(game);
  start.forEach((length, at) => {
    const row = at + 1;
    putNumber(row, 0);
    for (let col = (skew[at] ?? 0) + 1; col <= length; col++) {
      const button = put(make("button"), row, col);
      button.tabIndex = -1;
      Object.assign(button.dataset, { row, col });
      // The style sheet draws it. As text it would run on from the value, and the two read as one number.
      if (game.weights) button.dataset.weight = worth(game, row, col);
      buttons.set(nameOf({ row, col }), { aim: { row, col }, button });
    }
  });
  const sizes = { rows: start.length || 1, cols: start[0] ?? 1, characters: widestText(scene) };
  for (const [name, size] of Object.entries(sizes)) board.style.setProperty(`--${name}`, String(size));
  keyboard.isUpsideDown = state.isUpsideDown;
  board.classList.toggle("upside-down", state.isUpsideDown);
  board.replaceChildren(pieces);
  deletions.replaceChildren(lines.rows, lines.cols);
}

/**
 * Gives each button its value, its star and its label.
 * @param {Scene} scene
 */
function paint({ game, position, before, probed, show = "", stars, isYourTurn }) {
  // Of the deletions that leave the same position, the back end lists one.
  const keyOf = (/** @type {import("./api.js").Move} */ move) => (game.rules === "crosses" ? String(move.leaves) : nameOf(move));
  const values = new Map(probed?.moves.map((move) => [keyOf(move), value(move, show)]));
  const starred = new Set(stars && probed ? winning(probed).map(keyOf) : []);
  const praise = game.weights ? "best" : "winning";

  for (const [name, { aim, button }] of buttons) {
    const { row, col } = aim;
    const isAllowed = isLegal(game, position, aim);
    const key = game.rules === "crosses" ? String(moveAt(game, position, aim)?.leaves) : name;
    const text = values.get(key) ?? "";
    const ariaDisabled = String(!isAllowed || !isYourTurn);
    if (!row || !col) {
      patch(button, { textContent: told(aim) + (starred.has(key) ? " ★" : "") + (text && ` (${text})`), ariaDisabled });
    } else if (col > (position[row - 1] ?? 0)) {
      const className = col <= (before?.[row - 1] ?? 0) ? "gone fresh" : "gone";
      patch(button, { className, textContent: "", disabled: true, ariaHidden: "true" });
    } else {
      const sort = isPoison(game, aim) ? "poison" : !isAllowed ? "illegal" : starred.has(key) ? "winning" : "";
      const note = { poison: "poison", illegal: "not a legal bite", winning: praise, "": "" }[sort];
      const notes = [game.weights && `worth ${button.dataset.weight}`, text && `leaves ${show} ${text}`, note];
      const ariaLabel = [`Row ${row}, column ${col}`, ...notes].filter(Boolean).join(", ");
      patch(button, { className: `cell ${sort}`, textContent: sort === "poison" ? "☠" : text, disabled: false, ariaHidden: null, ariaLabel, ariaDisabled });
    }
  }
}

/** @param {Scene} scene */
export function draw(scene) {
  const { game, start, position, before, probed, show, stars, tried, isYourTurn } = scene;
  const frame = JSON.stringify([game.rules, start, state.isUpsideDown]);
  const look = JSON.stringify([frame, position, before, show, stars, tried, isYourTurn]);
  const isNew = frame !== drawn.frame;
  const hasChanged = look !== drawn.look || probed !== shown?.probed;
  const hadFocus = board.contains(document.activeElement);
  // The cell under the pointer was just eaten, or is another board's.
  if (isNew || String(position) !== String(shown?.position)) hovered = undefined;
  shown = scene;
  Object.assign(drawn, { frame, look });

  patch(board, { hidden: false });
  board.classList.remove("faded");
  board.classList.toggle("weights-only", !show || show === "nothing");
  patch("caption", { textContent: scene.caption ?? "" });
  if (isNew) build(scene);
  if (hasChanged) {
    paint(scene);
    preview();
    if (isNew) board.scrollTo(0, state.isUpsideDown ? board.scrollHeight : 0);
    const stop = keyboard.settle() ?? board;
    if (hadFocus && stop !== document.activeElement) {
      stop.focus({ preventScroll: true });
      if (stop.matches(":focus-visible")) stop.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
  }
}

/** Shows that the board on show is about to give way to another. */
export function fade() {
  board.classList.add("faded");
}

/** Takes the board away. */
export function clear() {
  if (!shown) return;
  shown = undefined;
  buttons.clear();
  Object.assign(drawn, { frame: "", look: "" });
  board.hidden = true;
  for (const id of ["board", "deletions", "caption", "preview"]) element(id).replaceChildren();
}

/**
 * Brings the board into view after the next drawing, as the user has asked for something on it.
 * @param {Aim} [move] Its cell comes into view too.
 */
export function lookAt(move) {
  sight = { move, isAsked: true };
}

/**
 * Brings a move that the page made into view after the next drawing. It scrolls only if it must.
 * @param {Aim} move
 */
export function follow(move) {
  sight = { move, isAsked: sight?.isAsked ?? false };
}

/** Scrolls as `lookAt` or `follow` asked. The status line is sticky, so it shows with the board. */
export function scroll() {
  if (!sight) return;
  const { move, isAsked } = sight;
  sight = undefined;
  const { scrollX, scrollY } = window;
  if (isAsked) (board.hidden ? element("stage") : board).scrollIntoView({ block: "nearest" });
  // A deletion that has been made shows as the cells that it took from the ends of their lines.
  const made = move && !isAsked && !(move.row && move.col) ? board.querySelector(".fresh") : undefined;
  const button = made ?? (move && buttons.get(nameOf(move))?.button);
  button?.scrollIntoView({ block: "nearest", inline: isAsked ? "center" : "nearest" });
  if (isAsked && move?.row && move.col) keyboard.settle({ row: move.row, col: move.col });
  // A field that the user is typing in stays where it is.
  if (!isAsked && document.activeElement instanceof HTMLInputElement) scrollTo(scrollX, scrollY);
}

/** @param {(aim: Aim) => void} handler What a click on a cell or a deletion does. */
export function listen(handler) {
  onMove = handler;
}

board.addEventListener("pointerover", ({ target }) => hover(spotOf(target)));
board.addEventListener("pointerleave", () => hover(undefined));
// A cell that has the focus only because its neighbour was clicked is not one that the user means.
board.addEventListener("focusin", ({ target }) => board.querySelector(":focus-visible") && hover(spotOf(target)));
board.addEventListener("focusout", () => hover(undefined));
board.addEventListener("click", ({ target }) => {
  const spot = spotOf(target);
  if (spot) onMove(spot);
});

element("status").addEventListener("click", ({ target }) => {
  const found = target instanceof HTMLElement && buttons.get(target.dataset.leadsTo ?? "");
  if (!found) return;
  lookAt(found.aim);
  scroll();
  found.button.focus({ preventScroll: true });
  found.button.animate({ boxShadow: ["0 0 0 4px #0b6bcb", "0 0 0 4px #0b6bcb00"], zIndex: [1, 1] }, 1500);
});

// A double click or a held key is one move. Quick clicks on two cells are two.
element("stage").addEventListener("click", (event) => {
  if (event.detail > 1 && event.target === lastClicked) event.stopPropagation();
  lastClicked = event.target;
}, { capture: true });
element("stage").addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
