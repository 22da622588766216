// Which moves the rules allow, and what they leave. The page knows this much so that it can show a
// move before the back end has answered. Every value comes from the back end.

/**
 * @typedef {import("./catalogue.js").Game} Game
 * @typedef {import("./api.js").Aim} Aim
 * @typedef {import("./api.js").Move} Move
 */

/**
 * The rows of the cells that are absent under skew rules.
 * @param {Game} game
 */
export function absent({ rules }) {
  return rules.startsWith("skew:") ? rules.slice(5).split(",").map(Number) : [];
}

/** @param {number[]} rows */
export function cells(rows) {
  return rows.reduce((sum, length) => sum + length, 0);
}

/**
 * @param {Game} game
 * @param {Aim} aim
 */
export function isPoison(game, { row, col }) {
  return row === 1 && col === 1 && !game.weights && absent(game).length === 0;
}

/**
 * @param {Game} game
 * @param {number[]} rows
 * @param {Aim} aim
 */
export function isLegal(game, rows, { row, col }) {
  if (row === null || col === null) {
    const line = Number(row ?? col);
    return game.rules === "crosses" && line > 1 && line <= (row === null ? rows[0] : rows.length);
  }
  const isThere = col <= rows[row - 1] && col > (absent(game)[row - 1] ?? 0);
  if (!isThere || isPoison(game, { row, col })) return false;
  if (!game.rules.startsWith("bounded:")) return true;
  let allowed = Number(game.rules.slice("bounded:".length));
  for (let at = row - 1; rows[at] >= col && allowed >= 0; at++) allowed -= rows[at] - col + 1;
  return allowed >= 0;
}

/**
 * The move, with what it leaves, if it is legal.
 * @param {Game} game
 * @param {number[]} rows
 * @param {Aim} aim
 * @returns {Move | undefined}
 */
export function moveAt(game, rows, { row, col }) {
  if (!isLegal(game, rows, { row, col })) return undefined;
  const lengths = rows.map((length, at) => {
    if (col === null) return at + 1 === row ? 0 : length;
    if (row === null) return length >= col ? length - 1 : length;
    return at + 1 >= row ? Math.min(length, col - 1) : length;
  });
  return { row, col, leaves: lengths.filter(Boolean) };
}

/**
 * Whether no move is left. While any is, so is the bite of some row's last cell.
 * @param {Game} game
 * @param {number[]} rows
 */
export function isOver(game, rows) {
  return !rows.some((col, at) => isLegal(game, rows, { row: at + 1, col }));
}

/**
 * What a cell is worth under weighted rules, as exact text.
 * @param {Game} game
 * @param {number} row
 * @param {number} col
 */
export function worth(game, row, col) {
  return String((game.weights_text ?? game.weights)?.[row - 1]?.[col - 1] ?? "");
}

/**
 * The worth that the first and the second player have eaten along a line of positions.
 * @param {Game} game
 * @param {number[][]} line
 */
export function eaten(game, line) {
  const totals = [0n, 0n];
  line.slice(1).forEach((after, turn) => {
    line[turn].forEach((length, at) => {
      for (let col = (after[at] ?? 0) + 1; col <= length; col++) totals[turn % 2] += BigInt(worth(game, at + 1, col));
    });
  });
  return totals;
}
