// Reading the page and getting about it: by keyboard, on a phone, and by axe-core's rules.

import assert from "node:assert/strict";
import axe from "axe-core";
import { pageTest, weighted } from "../support.js";

const PHONE = { tabs: ["phone"] };

pageTest("the keyboard bites and keeps its place, and the atlas is one stop", { ends: ["server"] }, async ({ page, open, after, focus, rows, readAll }) => {
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.id);
  async function press(...keys) {
    for (const key of keys) await after(page.keyboard.press(key));
  }
  await open("position=3x4");
  assert.deepEqual(await readAll(".number", (number) => number.textContent), ["", "1", "2", "3", "4", "1", "2", "3"]);
  await focus('[data-view="atlas"]');
  // The first stop is the winning bite in the status line.
  await press("Tab", "Tab", "ArrowDown", "ArrowRight", "ArrowRight", "Enter");
  assert.equal(await rows(), "4,2,2");
  assert.match(await focused(), /^Row (1, column 3|2, column 2)/);

  await open("view=play&position=6x7&level=perfect");
  await focus('[data-view="atlas"]');
  await press("Tab", "ArrowUp", "End", "Enter");
  assert.match(await focused(), /^Row 1, column [2-6]/);

  await open("view=atlas&box=10x10");
  await focus('[data-view="atlas"]');
  await press("Tab", "ArrowDown", "ArrowRight", "ArrowRight", "Tab");
  assert.equal(await focused(), "atlas-box");
  await page.keyboard.down("Shift");
  await press("Tab");
  await page.keyboard.up("Shift");
  await press("Enter");
  assert.equal(await rows(), "3,3");
});

pageTest("a phone sees what it asked for, and never scrolls sideways", PHONE, async (user) => {
  const { page, open, after, click, bite, cell, rows, sees, text } = user;
  const seesWithStatus = async (selector) => (await sees(selector)) && sees("#status");
  const named = async () => cell(...(await text("status")).match(/\((\d+),(\d+)\)/).slice(1));
  const scrollDown = () => page.evaluate(() => scrollTo(0, document.body.scrollHeight));

  await open("view=play&position=2x60&level=perfect");
  assert.ok(!(await sees(cell(2, 60))));
  await after(click("#hint"));
  assert.ok(await seesWithStatus(`.winning${cell(2, 60)}`));
  await bite(2, 20);
  assert.ok(await seesWithStatus(await named()), "the opponent's bite");
  await open("view=play&position=16x16");
  await scrollDown();
  await after(click("#hint"));
  assert.ok(await seesWithStatus(await named()), "the hint");

  await open("position=16x16");
  await user.type("2x60");
  assert.ok((await seesWithStatus(cell(1, 1))) && !(await sees(cell(2, 60))), "the verdict");
  await click("#status button");
  assert.ok(await seesWithStatus(cell(2, 60)));
  await user.type("14,3,1^12");
  await scrollDown();
  await after(click("#main-line"));
  assert.ok(await seesWithStatus(".fresh"), "the main line");

  await open("position=10x10");
  await bite(9, 10);
  assert.match(await rows(), /10,9,9$/);
  for (const view of ["explore", "play", "puzzles", "learn", "atlas"]) {
    await after(click(`[data-view="${view}"]`));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390, view);
  }
});

pageTest("at 320 px, no preview, verdict or move shifts a button", { ends: ["server"] }, async ({ page, open, after, click, hover, cell, readAll, untilText }) => {
  const desktop = page.viewport();
  await page.setViewport({ width: 320, height: 900 });
  try {
    await open("rules=crosses&position=5,4,4,2");
    const places = () => readAll(".poison, #deletions button, #undo, #position", (element) => element.getBoundingClientRect().toJSON());
    const before = await places();
    const steps = [() => hover('[data-move="delete column 4"]').then(() => untilText("preview", /column 4/)), () => click('[data-move="delete row 2"]'), () => click(cell(1, 1)), () => click("#undo")];
    for (const step of steps) {
      await after(step());
      assert.deepEqual(await places(), before, String(step));
    }
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 320));
  } finally {
    await page.setViewport(desktop);
  }
});

// The site's page has all that the server's has, and the field for files.
pageTest("axe-core finds no serious fault", { ends: ["site"], tabs: ["desktop", "phone"] }, async ({ page, open }) => {
  const queries = ["show=grundy", "position=3,x", "rules=bounded:2", "rules=crosses", `rules=${weighted(3, 4)}`, "view=play&position=2x3&moves=1.2,2.1", "view=puzzles", "view=learn", "view=atlas&box=8x10"];
  await open("");
  await page.evaluate(axe.source);
  for (const query of queries) {
    await open(query);
    const { faults, passes } = await page.evaluate(async () => {
      const { violations, passes } = await globalThis.axe.run({ resultTypes: ["violations"] });
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      return { faults: serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), passes: passes.length };
    });
    assert.deepEqual(faults, [], query);
    assert.ok(passes > 10);
  }
});
