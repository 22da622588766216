// The atlas: the winning first bites of every rectangle that a table covers.

import { absent, begin, element, get, make, state } from "./api.js";

const MAX_CELLS = 2500;

async function render() {
  const [rows, cols] = element("atlas-box").value.split("x").map(Number);
  /** @type {Map<string, string[]>} */
  const bites = new Map();
  for (const opening of (await get("openings", { box: `${rows}x${cols}` })).openings) {
    const board = `${opening.rows}x${opening.cols}`;
    bites.set(board, [...(bites.get(board) ?? []), `${opening.row},${opening.col}`]);
  }
  const [table, skew] = [document.createElement("table"), absent()];
  table.insertRow().append(make("th"), ...Array.from({ length: cols }, (_, col) => make("th", col + 1)));
  for (let row = 1; row <= rows; row++) {
    const line = table.insertRow();
    line.append(make("th", row));
    for (let col = 1; col <= cols; col++) {
      const [board, cell] = [`${row}x${col}`, line.insertCell()];
      if (row < skew.length || col < skew[0]) continue;
      const found = bites.get(board) ?? [];
      const button = make("button", found.join("\n") || "–", found.length > 1 ? "multiple" : "");
      button.ariaLabel = `${row} by ${col}: ${found.join(" or ") || "no winning bite"}`;
      button.dataset.position = board;
      cell.append(button);
    }
  }
  element("status").textContent = "Rows go down, and columns across.";
  element("atlas").replaceChildren(table);
}

export function open() {
  const own = state.tables.filter((table) => table.rules === state.game.rules);
  const boxes = own.sort((a, b) => b.rows - a.rows || b.cols - a.cols).map((table) => {
    const rows = Math.min(table.rows, 50);
    return `${rows}x${Math.min(table.cols, 100, Math.floor(MAX_CELLS / rows))}`;
  });
  element("atlas-box").replaceChildren(...[...new Set(boxes)].map((box) => new Option(box)));
  return render();
}

element("atlas-box").onchange = () => begin(render);
