// On a slow link every action counts, in order. On the site, these positions need a table's pages.

import assert from "node:assert/strict";
import { assertValues, pageTest, probe, weighted } from "../support.js";

const DELAY_MS = 300;

pageTest("slow link: quick bites, Undos and menus all count, and a bite shows at once", {}, async (user) => {
  const { host, open, settle, click, cell, rows, field } = user;
  host.delay = DELAY_MS;
  await open("position=14,13,13,9,9,9,9,4,4,4,4,2,2");
  await host.holding(async () => {
    await click(cell(12, 2));
    assert.equal(await rows(), "14,13,13,9,9,9,9,4,4,4,4,1,1");
    for (const [row, col] of [[8, 4], [4, 9], [2, 12], [1, 14]]) await click(cell(row, col));
    assert.equal(await rows(), "13,11,11,8,8,8,8,3,3,3,3,1,1");
  });
  for (let undo = 0; undo < 4; undo++) await click("#undo");
  await user.select("#corner", "bottom");
  await click("#redo");
  await settle();
  await assertValues(user, probe("14,13,13,9,9,9,9,3,3,3,3,1,1"), "outcome");
  assert.equal(await field("poison"), "bottom");

  // What follows a typed position is meant for that position.
  await host.holding(async () => {
    await user.fill("#position", "5x5");
    // In one task, so that the click comes before the answer even where no host is asked.
    await user.page.evaluate((cell) => {
      document.getElementById("explore-form").requestSubmit();
      document.querySelector(cell).click();
    }, cell(2, 2));
    await user.select("#show", "grundy");
  });
  await settle();
  await assertValues(user, probe("5,1,1,1,1"), "grundy");
});

pageTest("slow link: a bite outlasts a change of opponent, and a second waits for the reply", {}, async (user) => {
  const { host, open, settle, click, cell, log, field, text } = user;
  await open("view=play&position=15x16&level=random");
  host.delay = DELAY_MS;
  await host.holding(async () => {
    await click(cell(9, 8));
    await user.select("#level", "perfect");
    await click(cell(1, 2));
    assert.equal(await text("status"), "Wait for your opponent's move.");
  });
  await settle();
  const [yours, reply, ...more] = await log();
  const [best] = probe("16^8,7^7").moves;
  assert.match(yours, /^You: bite \(9,8\)/);
  assert.ok(reply.startsWith(`Opponent: bite (${best.row},${best.col})`), reply);
  assert.deepEqual([more, await field("level")], [[], "perfect"]);
});

pageTest("slow link: typing is not overwritten by the main line, or by a retry", { ends: ["server"] }, async (user) => {
  const { page, host, open, after, settle, click, fill, cell, valueOf, rows, until } = user;
  await open("position=2x3");
  host.delay = DELAY_MS;
  await host.holding(async () => {
    await click("#main-line");
    await fill("#position", "5,");
  });
  await settle();
  assert.deepEqual([await rows(), await valueOf("position")], ["1", "5,"]);
  await page.keyboard.sendCharacter("4");
  await after(page.keyboard.press("Enter"));
  assert.equal(await rows(), "5,4");

  let retried;
  host.faults["v1/probe"] = (_, response) => response.writeHead(502).end("<h1>Bad gateway</h1>", retried);
  await after(click(cell(1, 5)));
  await fill("#position", "6,2");
  await user.select("#show", "length");
  await user.focus("#undo");
  await new Promise((resolve) => (retried = resolve));
  host.faults = {};
  await until(() => document.getElementById("failure").hidden);
  assert.equal(await valueOf("position"), "6,2");
  await assertValues(user, probe("4,4"), "length");
});

pageTest("the opponent pauses before its move, unless motion is to be reduced", { ends: ["server"] }, async ({ page, open, bite, log }) => {
  await page.emulateMediaFeatures([{ name: "prefers-reduced-motion", value: "no-preference" }]);
  await open("view=play&position=5x7").finally(() => page.emulateMediaFeatures());
  const before = performance.now();
  await bite(5, 7);
  assert.ok(performance.now() - before >= 500);
  assert.equal((await log()).length, 2);
});

pageTest("menus keep the position, the form and the last game", {}, async (user) => {
  const { open, after, click, select, bite, rows, field, valueOf, text } = user;
  await open("position=5,3,2");
  await after(select("#rules", "crosses"));
  await assertValues(user, probe("5,3,2", "crosses"), "outcome");
  await after(select("#rules", weighted(2, 3)));
  assert.deepEqual([await rows(), await text("rules-note")], ["3,3", "5,3,2 cannot be opened under these rules, so the board is 2x3."]);

  await open("view=play&position=3x4&level=hard");
  await user.fill("#start", "4x5");
  await select("#first", "table");
  await after(select("#rules", "bounded:2"));
  assert.deepEqual([await rows(), await valueOf("start"), await valueOf("level"), await valueOf("first")], ["4,4,4", "4x5", "hard", "table"]);

  await open("view=play&position=3x4&moves=3.4,3.3");
  for (const rules of ["crosses", "standard"]) await after(select("#rules", rules));
  assert.equal(await rows(), "4,4,2");

  // The last game keeps its level, whether it was finished or not.
  for (const position of ["2x3", "5x7"]) {
    await open(`view=play&position=${position}&level=perfect`);
    await bite(...(position === "2x3" ? [1, 2] : [5, 7]));
    await select("#level", "easy");
    await after(click("#new-game"));
    assert.deepEqual([await field("level"), await field("moves")], ["easy", null]);
    await user.back();
    assert.deepEqual([await field("level"), (await user.log()).length], ["perfect", 2]);
  }
});

pageTest("a double click or a held Enter is one move", {}, async ({ page, open, settle, after, click, focus, cell, rows, log }) => {
  await open("rules=crosses&position=5,4,3,2");
  await after(click('[data-move="delete row 2"]', { count: 2 }));
  assert.equal(await rows(), "5,3,2");

  await open("view=play&position=6x7&level=perfect");
  await after(click(cell(6, 7), { count: 2 }));
  assert.equal((await log()).length, 2);

  await open("position=4x5");
  await focus(cell(4, 5));
  for (let repeat = 0; repeat < 4; repeat++) await page.keyboard.down("Enter").then(settle);
  await page.keyboard.up("Enter");
  assert.equal(await rows(), "5,5,5,4");
});
