// Positions, moves and messages as text: for people, and for the address.

/** @typedef {import("./api.js").Aim} Aim */

/**
 * A position as the command line reads it. A tall one has its equal rows as repeats.
 * @param {number[]} rows
 */
export function written(rows) {
  if (rows.length <= 12) return rows.join(",") || "0";
  const run = (/** @type {number} */ length) => {
    const count = rows.lastIndexOf(length) - rows.indexOf(length) + 1;
    return count > 2 ? `${length}^${count}` : Array(count).fill(length);
  };
  return [...new Set(rows)].flatMap(run).join(",");
}

/** @param {Aim} move */
export function told(move) {
  if (move.col === null) return `delete row ${move.row}`;
  return move.row === null ? `delete column ${move.col}` : `bite (${move.row},${move.col})`;
}

/**
 * Moves as the address and /v1/game have them, such as `2.3,r2,c4`; none gives `undefined`.
 * @param {Aim[]} moves
 */
export function played(moves) {
  const name = (/** @type {Aim} */ { row, col }) => (col === null ? `r${row}` : row === null ? `c${col}` : `${row}.${col}`);
  return moves.map(name).join(",") || undefined;
}

/**
 * A message of the back end as a sentence. A file's name at its start keeps its spelling.
 * @param {string} message
 */
export function sentence(message) {
  return message.replace(/^[a-z](?=[a-z]*[ :])/, (letter) => letter.toUpperCase()).replace(/[^.?!]$/, "$&.");
}
