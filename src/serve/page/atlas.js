// The atlas: the winning first bites of every rectangle in a box. The address has the `box`.

import { get } from "./api.js";
import { lookAt } from "./board.js";
import { catalogue, defaultBoard, tablesOf } from "./catalogue.js";
import { element, fill, make, patch } from "./dom.js";
import { absent } from "./moves.js";
import { say } from "./notices.js";
import { Roving, spotOf } from "./roving.js";
import { act, openIn, state } from "./state.js";

/**
 * @typedef {import("./state.js").View} View
 * @typedef {import("./catalogue.js").Game} Game
 */

/** The limit of /v1/openings. */
const MOST_CELLS = 2500;
/** Boxes of standard Chomp that take a moment to solve. */
const SOLVED = ["13x13", "16x16", "6x40", "3x300"];

const atlas = element("atlas");
const keyboard = new Roving(atlas);
/** @type {string | undefined} */
let box;
/** The answer that the grid was made from. */
let drawn = {};

/**
 * The boxes to offer. The site does not search a table of standard Chomp on its host, as that
 * would take thousands of requests, one after another.
 * @param {Game} game
 */
function boxesOf(game) {
  const isStandard = game.rules === "standard";
  const tables = tablesOf(game).filter((table) => !(isStandard && table.remote));
  const stored = tables.sort((a, b) => b.rows - a.rows || b.cols - a.cols).map((table) => {
    const rows = Math.min(table.rows, Math.max(50, Math.floor(MOST_CELLS / table.cols)));
    return `${rows}x${Math.min(table.cols, Math.floor(MOST_CELLS / rows))}`;
  });
  return [...stored, ...(!catalogue.solve ? [] : isStandard ? SOLVED : [defaultBoard(game)])];
}

/**
 * @param {number} rows
 * @param {number} cols
 * @param {Map<string, string[]>} bites
 * @param {number[]} skew
 */
function grid(rows, cols, bites, skew) {
  const table = document.createElement("table");
  table.insertRow().append(make("td"), ...Array.from({ length: cols }, (_, col) => make("th", col + 1)));
  for (let row = 1; row <= rows; row++) {
    const line = table.insertRow();
    line.append(make("th", row));
    for (let col = 1; col <= cols; col++) {
      const [board, cell] = [`${row}x${col}`, line.insertCell()];
      if (row < skew.length || col < skew[0]) continue;
      const found = bites.get(board) ?? [];
      const button = make("button", found.join("\n") || "–", found.length > 1 ? "multiple" : "");
      button.ariaLabel = `${row} by ${col}: ${found.join(" ") || "no winning bite"}`;
      button.tabIndex = -1;
      Object.assign(button.dataset, { row, col, position: board });
      cell.append(button);
    }
  }
  return table;
}

/** @type {View["read"]} */
export function read(fields) {
  box = fields.box;
}

/** @type {View["write"]} */
export function write() {
  return { fields: { box } };
}

/** @type {View["changeRules"]} */
export function changeRules() {
  box = undefined;
}

/** @type {View["isWaiting"]} */
export function isWaiting() {
  return box === undefined;
}

/** @type {View["advance"]} */
export function advance(game) {
  if (box !== undefined || catalogue.opening) return undefined;
  [box] = boxesOf(game);
  return "replace";
}

/** @type {View["draw"]} */
export function draw(game) {
  const boxes = game && box !== undefined ? [...new Set([...boxesOf(game), box])] : [];
  fill("atlas-box", boxes, (each) => new Option(each));
  patch("atlas-box", { value: box ?? "" });
  if (!game || box === undefined) return false;
  if (!/^\d+x\d+$/.test(box)) {
    state.mistake = { message: `${box} is no box. Write one as 10x12.`, field: "atlas-box" };
    return false;
  }
  const answer = get("openings", { rules: game.rules, box }, { isScan: game.rules === "standard" });
  if (!answer) return false;
  say("Rows go down, and columns across.");
  patch(atlas, { hidden: false });
  if (answer === drawn) return true;
  drawn = answer;

  /** @type {Map<string, string[]>} */
  const bites = new Map();
  for (const { rows, cols, row, col } of answer.openings) {
    const move = col === null ? `row ${row}` : row === null ? `col ${col}` : `${row},${col}`;
    bites.set(`${rows}x${cols}`, [...(bites.get(`${rows}x${cols}`) ?? []), move]);
  }
  const [rows, cols] = box.split("x").map(Number);
  atlas.replaceChildren(grid(rows, cols, bites, absent(game)));
  keyboard.settle();
  return true;
}

/** Takes the grid away. */
export function clear() {
  drawn = {};
  atlas.hidden = true;
  atlas.replaceChildren();
}

atlas.addEventListener("click", (event) => {
  const spot = spotOf(event.target);
  if (!spot) return;
  // The atlas is about to vanish, and the keyboard's place with it.
  element("status").focus({ preventScroll: true });
  act(() => {
    openIn("explore", { position: `${spot.row}x${spot.col}` });
    lookAt();
  });
});
element("atlas-box").onchange = () => act(() => (box = element("atlas-box").value));
