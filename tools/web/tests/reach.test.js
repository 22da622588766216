// Reading the page and getting about it: by keyboard, on a phone, and by axe-core's rules.

import assert from "node:assert/strict";
import axe from "axe-core";
import { BOTH, onBoth, pageTest, weighted } from "./support.js";
import { PHONE } from "./user.js";

const focused = (page) => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.id);

pageTest("the keyboard bites, and keeps its place", BOTH.server, async ({ page, open, after, rows }) => {
  await open("position=3x4");
  assert.deepEqual(await page.locator(".number").allTextContents(), ["", "1", "2", "3", "4", "1", "2", "3"]);
  await page.focus('[data-view="atlas"]');
  for (const key of ["Tab", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"]) await after(page.keyboard.press(key));
  assert.equal(await rows(), "4,2,2");
  assert.match(await focused(page), /^Row (1, column 3|2, column 2)/);

  await open("view=play&position=6x7&level=perfect");
  await page.focus('[data-view="atlas"]');
  for (const key of ["Tab", "End", "Enter"]) await after(page.keyboard.press(key));
  assert.match(await focused(page), /^Row 1, column [2-6]/);
});

pageTest("the atlas is one stop for the Tab key", BOTH.server, async ({ page, open, after, rows }) => {
  await open("view=atlas&box=10x10");
  await page.focus('[data-view="atlas"]');
  for (const key of ["Tab", "ArrowDown", "ArrowRight", "ArrowRight", "Tab"]) await page.keyboard.press(key);
  assert.equal(await focused(page), "atlas-box");
  for (const key of ["Shift+Tab", "Enter"]) await after(page.keyboard.press(key));
  assert.equal(await rows(), "3,3");
});

onBoth("a phone can tap, sees a far hint, and never scrolls sideways", async ({ page, open, after, cell, rows, sees }) => {
  await open("view=play&position=2x60");
  assert.ok(!(await sees('[data-row="2"][data-col="60"]')));
  await page.tap("#hint");
  assert.ok(await sees('.winning[data-row="2"][data-col="60"]'));

  await open("position=10x10");
  await after(cell(9, 10).tap());
  assert.match(await rows(), /10,9,9$/);
  for (const view of ["explore", "play", "puzzles", "learn", "atlas"]) {
    await after(page.tap(`[data-view="${view}"]`));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, view);
  }
}, PHONE);

// The site's page has all that the server's has, and the field for files.
for (const [width, options] of Object.entries({ desktop: {}, phone: PHONE })) {
  pageTest(`axe-core finds no serious fault on a ${width}`, BOTH.site, async ({ page, open }) => {
    const queries = ["show=grundy", "position=3,x", "rules=bounded:2", "rules=crosses", `rules=${weighted(3, 4)}`, "view=play&position=2x3&moves=1.2,2.1", "view=puzzles", "view=learn", "view=atlas&box=8x10"];
    for (const query of queries) {
      await open(query);
      await page.evaluate(axe.source);
      const { violations, passes } = await page.evaluate(() => globalThis.axe.run());
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      assert.deepEqual(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), [], query);
      assert.ok(passes.length > 10);
    }
  }, options);
}
