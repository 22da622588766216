// What users do in each tab, against both back ends. Explore and Play also run in Firefox.

import assert from "node:assert/strict";
import { ROUGH, assertValues, pageTest, probe, run, weighted } from "../support.js";

const BOTH_BROWSERS = { tabs: ["desktop", "firefox"] };

pageTest("explore shows the command line's values", BOTH_BROWSERS, async (user) => {
  for (const [position, kind] of [["3x4", "outcome"], ["9,7,7,4,1", "length"], ["12,12,11,9,9,5,5,5,2,2,1", "grundy"], [ROUGH, "outcome"]]) {
    await user.open(`position=${position}&show=${kind}`);
    await assertValues(user, probe(position), kind);
  }
  for (const rules of ["crosses", "bounded:2", "skew:2,1"]) {
    await user.open(`rules=${rules}&position=5,4,4,2`);
    await assertValues(user, probe("5,4,4,2", rules), "outcome");
  }
  await user.open(`rules=${weighted(2, 2)}`);
  await assertValues(user, probe("2x2", "weighted:huge.csv"), "score");
  assert.equal(await user.read(".cell", (cell) => cell.dataset.weight), "9007199254740993");
  if (user.end === "site") {
    await user.open("position=30,2,1^20");
    assert.match(await user.text("values"), /Grundy13/);
  }
});

pageTest("explore previews, bites, undoes, goes back and forward, and plays out the main line", BOTH_BROWSERS, async (user) => {
  const { open, after, click, cell, bite, field, rows, place } = user;
  await open("position=3x4");
  await user.hover(cell(2, 3));
  await user.until(() => document.querySelectorAll(".doomed").length === 4);
  await bite(2, 3);
  const steps = [[() => click("#undo"), "4,4,4"], [() => click("#redo"), "4,2,2"], [user.back, "4,4,4"], [user.forward, "4,2,2"]];
  for (const [step, position] of steps) {
    await after(step());
    assert.deepEqual([await field("position"), await rows()], [position, position]);
  }
  await after(user.select("#corner", "bottom"));
  await user.reload();
  assert.ok((await place(cell(1, 1))).y > (await place(cell(3, 1))).y);
  await after(click("#undo"));
  assert.equal(await rows(), "4,4,4");

  await user.type("3x5");
  await after(click("#main-line"));
  const line = [await rows()];
  while ((await user.read("#undo", (button) => button.ariaDisabled)) === "false") {
    await after(click("#undo"));
    line.unshift(await rows());
  }
  assert.deepEqual(line, ["5,5,5", ...run("probe", "3x5", "--line").main_line.map(({ leaves }) => String(leaves))]);
});

pageTest("play: the perfect level wins in exactly `length` bites, and a lost game names its slip", BOTH_BROWSERS, async (user) => {
  const { open, after, click, select, bite, text, log, rows, field } = user;
  await open("view=play&position=4x5");
  await select("#level", "perfect");
  await select("#first", "table");
  await after(click("#new-game"));
  while (!(await text("status")).includes("no move left")) {
    const [defence] = probe(await rows()).moves;
    await bite(defence.row, defence.col);
  }
  assert.match(await text("status"), /You lose/);
  assert.equal((await log()).length, probe("4x5").length);
  assert.equal(await text("review"), "You never had a winning move.");

  await open("view=play&position=2x3&level=perfect");
  await after(click("#hint"));
  assert.equal(await text("status"), "Hint: bite (2,3).");
  await bite(1, 2);
  assert.match(await text("review"), /move 1, bite \(1,2\)\. You should have chosen to bite \(2,3\)/);
  await after(click("#show-slip"));
  assert.deepEqual([await field("view"), await rows()], [null, "3,3"]);
  await user.back();
  await select("#shape", "staircase");
  await after(click("#new-game"));
  assert.deepEqual([await field("position"), await field("moves")], ["5,4,3,2,1", null]);
});

pageTest("play: a game outlasts a reload, another tab, Back and Forward", BOTH_BROWSERS, async (user) => {
  const { open, after, click, bite, log, field } = user;
  await open("view=play&position=6x7&level=perfect");
  await bite(6, 7);
  const early = await log();
  await bite(1, 3);
  const late = await log();
  assert.deepEqual([early.length, late.length], [2, 4]);
  const link = await user.page.evaluate(() => location.search.slice(1));
  const steps = [[user.reload, late], [user.back, early], [user.forward, late], [() => click('[data-view="learn"]').then(() => click('[data-view="play"]')), late], [() => click("#take-back"), early], [() => open(link), late]];
  for (const [step, moves] of steps) {
    await after(step());
    assert.deepEqual(await log(), moves, String(step));
    assert.equal((await field("moves")).split(",").length, moves.length);
  }
});

pageTest("a puzzle has one answer, and a link without it", {}, async (user) => {
  const { page, open, after, click, bite, text, rows } = user;
  await open("view=puzzles");
  await after(user.select("#difficulty", "hard"));
  const position = await rows();
  const { winning_bites: [answer, ...others], moves } = probe(position);
  assert.deepEqual(others, []);
  assert.ok(moves.length >= 27, position);
  await bite(moves.at(-1).row, moves.at(-1).col);
  assert.match(await text("status"), /^Not that one/);
  await bite(answer.row, answer.col);
  assert.match(await text("status"), /^Solved!/);

  // The system's clipboard is shared with the other tabs.
  await page.evaluate(() => (navigator.clipboard.writeText = async (link) => (globalThis.copied = link)));
  await click("#puzzle-link");
  await user.untilText("link-note", /is copied/);
  assert.match(await text("status"), /^Solved!/);
  await open(new URL(await page.evaluate("copied")).search.slice(1));
  assert.deepEqual([await rows(), await text("status"), await user.count(".winning")], [position, "Find the winning move.", 0]);
  await after(click("#puzzle-answer"));
  assert.equal(await text("status"), `The winning move is to bite (${answer.row},${answer.col}).`);
  await after(click("#puzzle-play"));
  assert.deepEqual([await rows(), await user.field("level")], [position, "perfect"]);
});

pageTest("a new puzzle is never the last one", { ends: ["server"] }, async ({ host, open, after, click, rows }) => {
  const drawn = [[4, 3, 3], [4, 3, 3], [4, 3, 3], [5, 5, 2]];
  host.faults["v1/puzzle"] = (_, response) => response.end(JSON.stringify({ position: drawn.shift() }));
  await open("view=puzzles");
  assert.equal(await rows(), "4,3,3");
  await after(click("#new-puzzle"));
  assert.equal(await rows(), "5,5,2");
});

pageTest("each lesson can be played to its end", {}, async ({ open, after, click, bite, text, rows, sees }) => {
  await open("view=learn");
  const corrections = [/differ by exactly one/, /Start with row 2, column 2/, /Make the bite that beat the corner: bite \(3,4\)/];
  for (const [at, correction] of corrections.entries()) {
    await after(click(`#lessons :nth-child(${at + 1})`));
    if ((await text("lesson-title")) === "Stealing") {
      await bite(3, 5);
      await after(click('[data-view="play"]'));
      assert.ok(!(await sees("#steal")));
      await after(click('[data-view="learn"]'));
      await after(click("#steal"));
    }
    // Taking a whole column from any of these bars loses, and then the stars show the way.
    await bite(1, 3);
    assert.match(await text("status"), /^Not that one/);
    assert.match(await text("status"), correction);
    while (!(await text("status")).includes("You win")) {
      const [best] = probe(await rows()).moves;
      await bite(best.row, best.col);
    }
    assert.notEqual(await text("lesson-note"), "");
  }
});

pageTest("the atlas opens a board, and every tab works under all the rules on offer", {}, async (user) => {
  const { open, after, click, read, text } = user;
  await open("view=atlas&box=11x12");
  assert.equal(await read('[data-position="8x10"]', (button) => button.textContent), "4,9\n5,6");
  await after(click('[data-position="8x10"]'));
  assert.equal(await text("status"), "The player to move wins: bite (4,9) or bite (5,6).");

  await user.type("3x4");
  const names = await user.readAll("#rules option", (option) => option.value);
  const sorts = new Map(names.map((name) => [name.split(":")[0], name]));
  assert.deepEqual([...sorts.keys()].sort(), ["bounded", "crosses", "skew", "standard", "weighted"]);
  for (const name of sorts.values()) {
    await after(user.select("#rules", name));
    for (const view of ["atlas", "play", "puzzles", "explore"]) {
      await after(click(`[data-view="${view}"]`));
      assert.equal(await text("error"), "", `${name} ${view}`);
      assert.ok(await user.count("#stage > :not([hidden], .faded) [data-row]"), `${name} ${view}`);
    }
  }
});

pageTest("markup in an address stays text", {}, async ({ open, text, count }) => {
  const markup = "<script>alert(1)</script><img>";
  for (const query of ["position=", "view=play&position=", "view=play&moves=", "view=atlas&box=", "rules="]) {
    await open(query + encodeURIComponent(markup));
    assert.ok((await text("error")).includes(markup), query);
    assert.equal(await count("body script, body img"), 0);
  }
});
