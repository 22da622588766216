// A smoke test of both back ends in the system's Firefox. Playwright drives only its own build of
// that, or the very latest, so this uses Puppeteer.

import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { BOTH, probe } from "./support.js";
import { onPath } from "./user.js";

test("Firefox explores and plays", async (context) => {
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX ?? onPath("firefox-esr") ?? onPath("firefox") });
  context.after(() => browser.close());
  for (const [end, makeHost] of Object.entries(BOTH)) {
    const host = await makeHost().start();
    context.after(() => host.stop());
    const page = await browser.newPage();
    const after = (action) => action.then(() => page.waitForSelector('#stage[aria-busy="false"]'));
    const text = (selector) => page.$eval(selector, (element) => element.textContent);

    await after(page.goto(`${host.url}?position=15,14,9,9,2`));
    const shown = await page.$$eval(".cell:not(.poison)", (cells) => cells.map((cell) => `${cell.dataset.row},${cell.dataset.col} ${cell.textContent}`));
    assert.deepEqual(shown.sort(), probe("15,14,9,9,2").moves.map(({ row, col, outcome }) => `${row},${col} ${outcome}`).sort());
    if (end === "site") {
      await after(page.goto(`${host.url}?position=30,2,1^20`));
      assert.match(await text("#values"), /Grundy13/);
    }
    await after(page.goto(`${host.url}?view=play&position=2x3&level=perfect`));
    await after(page.click('.cell[data-row="1"][data-col="2"]'));
    assert.match(await text("#status"), /You lose/);
  }
});
