// The atlas: the winning first bites of every rectangle in a box. The address has the `box`.

import { Failure } from "./api.js";
import { absent, catalogue, defaultBoard, tablesOf } from "./catalogue.js";
import { element, make, say } from "./dom.js";
import { attempt, go, here, inView } from "./navigation.js";
import { Roving, spotOf } from "./roving.js";

/** @typedef {import("./catalogue.js").Game} Game */

const MAX_CELLS = 2500;
/** Boxes of standard Chomp that take a moment to solve. */
const SOLVED = ["13x13", "16x16", "6x40", "3x100"];

const atlas = element("atlas");
const keyboard = new Roving(atlas);

/**
 * The boxes to offer. The site does not search a table of standard Chomp on its host, as that
 * would take thousands of requests, one after another.
 * @param {Game} game
 */
function boxesOf(game) {
  const isStandard = game.rules === "standard";
  const tables = tablesOf(game).filter((table) => !(isStandard && table.remote));
  const stored = tables.sort((a, b) => b.rows - a.rows || b.cols - a.cols).map((table) => {
    const rows = Math.min(table.rows, 50);
    return `${rows}x${Math.min(table.cols, 100, Math.floor(MAX_CELLS / rows))}`;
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

/** @type {import("./app.js").View["load"]} */
export async function load({ place }, ask, game) {
  const boxes = boxesOf(game);
  const box = place.box ?? boxes[0];
  if (!/^\d+x\d+$/.test(box)) throw new Failure(`${box} is no box. Write one as 10x12.`);
  /** @type {Map<string, string[]>} */
  const bites = new Map();
  for (const { rows, cols, row, col } of (await ask.get("openings", { box }, game.rules === "standard" ? "scan" : undefined)).openings) {
    const move = col === null ? `row ${row}` : row === null ? `col ${col}` : `${row},${col}`;
    bites.set(`${rows}x${cols}`, [...(bites.get(`${rows}x${cols}`) ?? []), move]);
  }
  return {
    place: { ...place, box },
    draw() {
      const [rows, cols] = box.split("x").map(Number);
      say("Rows go down, and columns across.");
      element("atlas-box").replaceChildren(...[...new Set([...boxes, box])].map((each) => new Option(each)));
      element("atlas-box").value = box;
      atlas.replaceChildren(grid(rows, cols, bites, absent(game)));
      atlas.hidden = false;
      keyboard.settle();
    },
  };
}

/** @type {import("./app.js").View["blank"]} */
export function blank() {
  atlas.hidden = true;
  atlas.replaceChildren();
}

atlas.addEventListener("click", (event) => {
  const spot = spotOf(event.target);
  if (!spot) return;
  // The atlas is about to vanish, and the keyboard's place with it.
  element("status").focus({ preventScroll: true });
  go({ place: inView("explore", { position: `${spot.row}x${spot.col}` }) });
});
element("atlas-box").onchange = () => attempt({ place: { ...here(), box: element("atlas-box").value } }, "atlas-box");
