// What the page says and offers under each of the rules.

import assert from "node:assert/strict";
import { assertValues, pageTest, probe, run, weighted } from "../support.js";

pageTest("under weights there are totals, and no move is called winning", { tabs: ["phone"] }, async (user) => {
  const { open, after, click, bite, text } = user;
  await open(`view=play&rules=${weighted(3, 4)}&position=3x3&level=perfect`);
  await after(click("#hint"));
  assert.match(await text("status"), new RegExp(`With best play you win by ${-probe("3x3", "weighted:small.csv").score}\\.`));
  await bite(3, 2);
  assert.match(await text("caption"), /^Eaten: 10 by you, [1-9]\d* by your opponent\. Each cell shows its worth/);
  await after(click("#hint"));
  assert.match(await text("status"), /you still lose by/);
  assert.match(await user.read(".winning", (cell) => cell.ariaLabel), /, worth \d, best$/);
  await bite(1, 1);
  assert.match(await text("status"), /You lose/);
  assert.match(await text("review"), /^The move that lost the game: move 1, bite \(3,2\)\./);

  await open(`rules=${weighted(2, 3)}`);
  assert.doesNotMatch(await text("help"), /P-position|winning/);
  const expected = probe("2x3", "weighted:wide.csv");
  assert.ok(expected.moves.some(({ score }) => /^-\d{5}$/.test(score)));
  await assertValues(user, expected, "score");
  const spare = await user.readAll(".cell", (cell) => {
    const number = new Range();
    number.selectNode(cell.firstChild);
    return cell.clientWidth - number.getBoundingClientRect().width;
  });
  assert.ok(Math.min(...spare) >= 0, `scores of five digits overflow their cells: ${spare}`);
});

pageTest("every legal move can be played, and any other gets a word", {}, async (user) => {
  const { open, after, click, bite, cell, read, text, rows } = user;
  await open("rules=bounded:2&position=3x4");
  const offered = await user.readAll('.cell:not(.illegal, .poison), .cell[aria-disabled="false"]', ({ dataset }) => `${dataset.row},${dataset.col}`);
  assert.deepEqual(offered, probe("3x4", "bounded:2").moves.map(({ row, col }) => `${row},${col}`).sort());
  await bite(2, 2);
  assert.deepEqual([await user.count(".doomed"), await rows(), await text("status")], [0, "4,4,4", "These rules do not let you bite (2,2) here."]);
  const colour = (element) => getComputedStyle(element).backgroundColor;
  assert.notEqual(await read(cell(2, 2), colour), await read(cell(3, 4), colour));
  await bite(1, 1);
  assert.match(await text("status"), /^That is the poison/);

  await open("rules=crosses&position=3x4&show=grundy");
  const grundy = (position) => probe(position, "crosses").grundy;
  const deletions = await user.readAll("#deletions button", (button) => button.textContent.replace(" ★", ""));
  assert.deepEqual(deletions, [...[2, 3].map((row) => `delete row ${row} (${grundy("2x4")})`), ...[2, 3, 4].map((col) => `delete column ${col} (${grundy("3x3")})`)]);
  await open("rules=crosses&position=4,3,2");
  assert.match(await read('[data-move="delete row 2"]', (button) => button.textContent), /★/);
  await after(click('[data-move="delete row 2"]'));
  assert.equal(await user.valueOf("position"), "4,2");
  await open("view=play&rules=crosses&position=4x5&moves=r2,c3");
  assert.deepEqual(await user.log(), ["You: delete row 2, leaving 5,5,5", "Opponent: delete column 3, leaving 4,4,4"]);
});

// The page has its own copy of which moves are legal, so that a move shows at once.
pageTest("the page's moves are the command line's", { ends: ["server"] }, async ({ page, open }) => {
  await open("");
  for (const rules of ["standard", "crosses", "bounded:1", "bounded:3", "skew:1", "skew:2,1", "weighted:small.csv"]) {
    for (const rows of [[4, 4, 4], [4, 2, 2], [3, 2, 1], [2, 1], [4, 1, 1]]) {
      const game = { rules, weights: rules.startsWith("weighted") ? [] : undefined };
      const found = await page.evaluate(async (game, rows) => {
        const { moveAt, isOver } = await import(new URL("moves.js", location.href));
        const lines = [null, 1, 2, 3, 4, 5];
        const moves = lines.flatMap((row) => lines.flatMap((col) => moveAt(game, rows, { row, col }) ?? []));
        return { leaves: [...new Set(moves.map(({ leaves }) => String(leaves)))].sort(), isOver: isOver(game, rows) };
      }, game, rows);
      const leaves = run("solve", String(rows), "--moves", "--rules", rules).moves.map((move) => String(move.leaves)).sort();
      assert.deepEqual(found, { leaves, isOver: leaves.length === 0 }, `${rows} under ${rules}`);
    }
  }
});

pageTest("what is offered and what is missing follow from the tables", { ends: ["server"] }, async ({ host, open, reload, rows, text, readAll }) => {
  await open("rules=crosses&position=3x4&show=length");
  assert.equal(await text("show-note"), "No table here has lengths for this position, so the cells show outcomes.");

  const tables = [[3, 300], [10, 10]].map(([rows, cols]) => ({ file: "a", rules: "standard", domain: "box", rows, cols, cells: rows * cols }));
  host.faults["v1/tables"] = (_, response) => response.end(JSON.stringify({ tables, games: [{ rules: "standard" }], solve: null }));
  await reload();
  await open("");
  assert.equal(await rows(), "7,7,7,7");
  await open("view=atlas");
  assert.deepEqual(await readAll("#atlas-box option", (option) => option.value), ["10x10", "3x300"]);
});

pageTest("a position too large to draw gets its verdict, and no board", { ends: ["bare"] }, async ({ open, text, count }) => {
  await open("position=1x100000");
  assert.deepEqual([await text("status"), await count(".cell")], ["The player to move wins: bite (1,2).", 0]);
  assert.match(await text("show-note"), /not drawn, as it has more than [\d,]+ cells/);
  await open("view=play&position=1x100000");
  assert.match(await text("error"), /draws at most [\d,]+ cells/);
});
