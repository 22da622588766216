// Mistakes and failures, and going on after them, at a phone's width.

import assert from "node:assert/strict";
import { BOTH, assertValues, onBoth, pageTest, probe, weighted } from "./support.js";
import { PHONE } from "./user.js";

// The site needs its host only for a large table, so the game starts inside one.
onBoth("a game goes on after the host comes back", async ({ page, host, open, settle, bite, text, log, sees }) => {
  await open("view=play&position=16x16&level=perfect");
  await host.stop();
  await bite(9, 8);
  assert.match(await text("error"), /is not answering\. The page will go on when it is back\.$/);
  assert.ok(await sees("#error"));
  await host.start();
  await page.waitForSelector("#log li:nth-child(2)");
  await settle();
  assert.ok(await page.isHidden("#error"));
  assert.match((await log())[0], /^You: bite \(9,8\)/);
  await bite(1, 2);
  assert.equal((await log()).length, 4);
}, PHONE);

pageTest("server: a reply that was cut off is made later", BOTH.server, async ({ page, open, bite, text, log }) => {
  await open("view=play&position=5x7");
  await page.route("**/v1/reply?*", (route) => route.fulfill({ status: 502, body: "<h1>Bad gateway</h1>" }), { times: 1 });
  await bite(5, 7);
  assert.match(await text("error"), /not answering/);
  await page.waitForSelector("#log li:nth-child(2)");
  assert.equal((await log()).length, 2);
});

onBoth("a new game that cannot start leaves the old one going", async ({ page, open, after, bite, text, log, sees }) => {
  await open("view=play&position=6x7&level=perfect");
  await bite(6, 7);
  await page.fill("#start", "30x30");
  await after(page.click("#new-game"));
  assert.match(await text("error"), /30x30/);
  assert.ok((await sees("#error")) && (await sees("#start")));
  await bite(1, 3);
  assert.equal((await log()).length, 4);
  assert.ok(await page.isHidden("#error"));
}, PHONE);

onBoth("a bad position has its error beside the field, and no verdict", async ({ page, open, after, type, text, rows, sees }) => {
  await open("position=10x10");
  for (const [typed, cause] of [["3,x", /Bad position/], ["30x30", /30x30/]]) {
    await type(typed);
    assert.match(await text("error"), cause);
    assert.ok((await sees("#error")) && (await sees("#position")), typed);
    assert.equal(await page.getAttribute("#position", "aria-describedby"), "error");
    assert.deepEqual([await text("status"), await text("values"), await rows(), await page.inputValue("#position")], ["", "", "", typed]);
    await after(page.goBack());
    assert.match(await text("status"), /wins: bite \(2,2\)/);
    assert.ok(await page.isHidden("#error"));
  }
}, PHONE);

onBoth("a link to an impossible game says so, and a new one starts", async ({ page, open, after, text, rows }) => {
  await open("view=play&position=3x4&moves=2.2,3.3");
  assert.match(await text("error"), /Move 2 is not legal/);
  await after(page.click("#new-game"));
  assert.equal(await rows(), "7,7,7,7");
});

onBoth("a weighted game's review names the move that turned a win into a loss", async ({ open, bite, text }) => {
  await open(`view=play&rules=${weighted(3, 4)}&position=3x3&level=perfect`);
  await bite(3, 2);
  await bite(1, 1);
  assert.match(await text("status"), /You lose/);
  assert.match(await text("review"), /^The move that lost the game: move 1, bite \(3,2\)\./);
}, PHONE);

onBoth("scores of five digits fit their cells", async (user) => {
  await user.open(`rules=${weighted(2, 3)}`);
  const expected = probe("2x3", "weighted:wide.csv");
  assert.ok(expected.moves.some(({ score }) => /^-\d{5}$/.test(score)));
  await assertValues(user, expected, "score");
  const spare = await user.page.$$eval(".cell", (cells) => cells.map((cell) => {
    const number = new Range();
    number.selectNode(cell.firstChild);
    return cell.clientWidth - number.getBoundingClientRect().width;
  }));
  assert.ok(Math.min(...spare) >= 0, String(spare));
}, PHONE);

onBoth("only legal bites look and act legal", async ({ page, open, after, cell, rows }) => {
  await open("rules=bounded:2&position=3x4");
  const offered = await page.$$eval('.cell:not(.illegal, .poison), .cell[aria-disabled="false"]', (cells) => cells.map(({ dataset }) => `${dataset.row},${dataset.col}`));
  assert.deepEqual(offered, probe("3x4", "bounded:2").moves.map(({ row, col }) => `${row},${col}`).sort());
  await after(cell(2, 2).click({ force: true }));
  assert.deepEqual([await page.locator(".doomed").count(), await rows()], [0, "4,4,4"]);
  const colours = [cell(2, 2), cell(3, 4)].map((each) => each.evaluate((element) => getComputedStyle(element).backgroundColor));
  assert.notEqual(await colours[0], await colours[1]);
});

// Deleting a row puts another button where the first was, so a second click would land on that.
onBoth("a double click or a held Enter is one move", async ({ page, open, settle, after, cell, rows }) => {
  await open("rules=crosses&position=5,4,3,2");
  await page.hover('[data-move="delete row 2"]');
  for (const clickCount of [1, 2]) await after(page.mouse.down({ clickCount }).then(() => page.mouse.up({ clickCount })));
  assert.equal(await rows(), "5,3,2");

  await open("view=play&position=6x7&level=perfect");
  await after(cell(6, 7).dblclick());
  assert.equal(await page.locator("#log li").count(), 2);

  await open("position=4x5");
  await cell(4, 5).focus();
  for (let repeat = 0; repeat < 4; repeat++) await page.keyboard.down("Enter").then(settle);
  assert.equal(await rows(), "5,5,5,4");
});
