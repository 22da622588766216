// What users do in each tab, against both back ends.

import assert from "node:assert/strict";
import { assertValues, onBoth, probe, run, weighted } from "./support.js";

onBoth("explore shows the command line's values", async (user) => {
  for (const [position, kind] of [["3x4", "outcome"], ["9,7,7,4,1", "length"], ["12,12,11,9,9,5,5,5,2,2,1", "grundy"], ["16,15,15,11,9,9,8,3,3,3,1,1,1,1", "outcome"]]) {
    await user.open(`position=${position}&show=${kind}`);
    await assertValues(user, probe(position), kind);
  }
  for (const rules of ["crosses", "bounded:2", "skew:2,1"]) {
    await user.open(`rules=${rules}&position=5,4,4,2`);
    await assertValues(user, probe("5,4,4,2", rules), "outcome");
  }
  await user.open(`rules=${weighted(2, 2)}`);
  await assertValues(user, probe("2x2", "weighted:huge.csv"), "score");
  assert.equal(await user.page.getAttribute(".cell", "data-weight"), "9007199254740993");
});

onBoth("explore previews, bites, undoes, and goes back and forward", async ({ page, open, after, cell, bite, field, rows }) => {
  await open("position=3x4");
  await cell(2, 3).hover();
  assert.equal(await page.locator(".doomed").count(), 4);
  await bite(2, 3);
  const steps = [[() => page.click("#undo"), "4,4,4"], [() => page.click("#redo"), "4,2,2"], [() => page.goBack(), "4,4,4"], [() => page.goForward(), "4,2,2"]];
  for (const [step, position] of steps) {
    await after(step());
    assert.deepEqual([field("position"), await rows()], [position, position]);
  }
  await after(page.selectOption("#corner", "bottom"));
  await after(page.reload());
  assert.ok((await cell(1, 1).boundingBox()).y > (await cell(3, 1).boundingBox()).y);
  await after(page.click("#undo"));
  assert.equal(await rows(), "4,4,4");
});

onBoth("explore plays out the main line", async ({ page, open, after, rows }) => {
  await open("position=3x5");
  await after(page.click("#main-line"));
  const line = [await rows()];
  while ((await page.getAttribute("#undo", "aria-disabled")) === "false") {
    await after(page.click("#undo"));
    line.unshift(await rows());
  }
  assert.deepEqual(line, ["5,5,5", ...run("probe", "3x5", "--line").main_line.map(({ leaves }) => String(leaves))]);
});

onBoth("the perfect level wins in exactly `length` bites", async ({ page, open, after, bite, text, log, rows }) => {
  await open("view=play&position=4x5");
  await after(page.selectOption("#level", "perfect"));
  await page.selectOption("#first", "table");
  await after(page.click("#new-game"));
  while (!(await text("status")).includes("no move left")) {
    const [defence] = probe(await rows()).moves;
    await bite(defence.row, defence.col);
  }
  assert.match(await text("status"), /You lose/);
  assert.equal((await log()).length, probe("4x5").length);
  assert.equal(await text("review"), "You never had a winning move.");
});

onBoth("a lost game names the move that lost it", async ({ page, open, after, bite, text, field }) => {
  await open("view=play&position=2x3&level=perfect");
  await page.click("#hint");
  assert.equal(await text("status"), "Hint: bite (2,3).");
  await bite(1, 2);
  assert.match(await text("review"), /move 1, bite \(1,2\)\. You should have chosen to bite \(2,3\)/);
  await page.selectOption("#shape", "staircase");
  await after(page.click("#new-game"));
  assert.deepEqual([field("position"), field("moves")], ["5,4,3,2,1", null]);
});

onBoth("a game outlasts a reload, another tab, Back and Forward", async ({ page, open, after, bite, log }) => {
  await open("view=play&position=6x7&level=perfect");
  await bite(6, 7);
  const early = await log();
  await bite(1, 3);
  const late = await log();
  assert.deepEqual([early.length, late.length], [2, 4]);
  const steps = [[() => page.reload(), late], [() => page.goBack(), early], [() => page.goForward(), late], [() => page.click('[data-view="learn"]'), []], [() => page.click('[data-view="play"]'), late], [() => page.click("#take-back"), early]];
  for (const [step, moves] of steps) {
    await after(step());
    assert.deepEqual(await log(), moves, String(step));
  }
});

onBoth("a puzzle has one answer, and a link", async ({ page, open, after, bite, text, rows }) => {
  await open("view=puzzles");
  await after(page.selectOption("#difficulty", "hard"));
  const position = await rows();
  const { winning_bites: [answer, ...others], moves } = probe(position);
  assert.deepEqual(others, []);
  assert.ok(moves.length >= 27, position);
  await bite(moves.at(-1).row, moves.at(-1).col);
  assert.match(await text("status"), /^Not that one/);
  await bite(answer.row, answer.col);
  assert.match(await text("status"), /^Solved!/);
  await after(page.goto(await page.$eval("#puzzle-link", (link) => link.href)));
  assert.deepEqual([await rows(), await text("status"), await page.locator(".winning").count()], [position, "Find the winning move.", 0]);
  await page.click("#puzzle-answer");
  assert.equal(await text("status"), `The winning move is to bite (${answer.row},${answer.col}).`);
});

onBoth("each lesson can be played to its end", async ({ page, open, after, bite, text, rows }) => {
  await open("view=learn");
  for (const title of ["Two rows", "Mirroring", "Stealing"]) {
    await after(page.click(`#lessons >> text=${title}`));
    if (title === "Stealing") {
      await bite(3, 5);
      await after(page.click("text=Go back and steal it"));
    }
    // Taking a whole column from any of these bars loses, and then the stars show the way.
    await bite(1, 3);
    assert.match(await text("status"), /^Not that one/);
    while (!(await text("status")).includes("You win")) {
      const [best] = probe(await rows()).moves;
      await bite(best.row, best.col);
    }
    assert.notEqual(await text("lesson-note"), "");
  }
});

onBoth("the atlas opens a board", async ({ page, open, after, text }) => {
  await open("view=atlas&box=11x12");
  assert.equal(await page.textContent('#atlas [data-position="8x10"]'), "4,9\n5,6");
  await after(page.click('#atlas [data-position="8x10"]'));
  assert.equal(await text("status"), "The player to move wins: bite (4,9) or bite (5,6).");
});

onBoth("every tab works under all the rules on offer", async ({ page, open, after }) => {
  await open("");
  const names = await page.locator("#rules option").allTextContents();
  const sorts = new Map(names.map((name) => [name.split(":")[0], name]));
  assert.deepEqual([...sorts.keys()].sort(), ["bounded", "crosses", "skew", "standard", "weighted"]);
  for (const name of sorts.values()) {
    await after(page.selectOption("#rules", name));
    for (const view of ["atlas", "play", "puzzles", "explore"]) {
      await after(page.click(`[data-view="${view}"]`));
      assert.ok((await page.isHidden("#error")) && (await page.isVisible("[data-row]")), `${name} ${view}`);
    }
  }
  await open("rules=crosses&position=4,3,2");
  await after(page.click("text=delete row 2 ★"));
  assert.equal(await page.inputValue("#position"), "4,2");
});

onBoth("markup in an address stays text", async ({ page, open, text }) => {
  const markup = "<script>alert(1)</script><img>";
  for (const query of ["position=", "view=play&position=", "view=play&moves=", "view=atlas&box=", "rules="]) {
    await open(query + encodeURIComponent(markup));
    assert.ok((await text("error")).includes(markup), query);
    assert.equal(await page.locator("body script, body img").count(), 0);
  }
});
