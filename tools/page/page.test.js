// The page in headless Chromium, served by the debug build.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const program = fileURLToPath(new URL("../../target/debug/chomptb", import.meta.url));
const dir = mkdtempSync(join(tmpdir(), "chomptb-"));
const run = (...words) => execFileSync(program, [...words, "--dir", dir], { encoding: "utf8" });
const probe = (position) => JSON.parse(run("probe", position, "--moves", "--format", "json"));
let server, origin, browser;

before(async () => {
  writeFileSync(join(dir, "weights.csv"), "1,2,3\n4,5,6\n");
  run("generate", "2x3", "--rules", `weighted:${join(dir, "weights.csv")}`);
  for (const rules of ["crosses", "bounded:2", "skew:2,1"]) run("generate", "4x5", "--rules", rules);
  server = spawn(program, ["serve", "--port", "0", "--dir", dir]);
  origin = (await once(createInterface(server.stderr), "line"))[0].split(" ").at(-1);
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath, args: ["--disable-quic"] });
});

after(async () => {
  await browser?.close();
  server?.kill();
  rmSync(dir, { recursive: true });
});

/** Runs a test in a new page, which may raise no error and load nothing from elsewhere. */
function withPage(name, query, body, options = {}) {
  test(name, async () => {
    const page = await browser.newPage({ reducedMotion: "reduce", ...options });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => faults.push(dialog.message()));
    page.on("request", (request) => request.url().startsWith(origin) || faults.push(request.url()));
    const settle = () => page.waitForSelector('#stage[aria-busy="false"]');
    const then = (action) => action.then(settle);
    const cell = (row, col) => page.locator(`.cell[data-row="${row}"][data-col="${col}"]`);
    await then(page.goto(`${origin}/?${query}`));
    await body({ page, then, cell, text: (id) => page.textContent(`#${id}`) });
    assert.deepEqual(faults, []);
    await page.close();
  });
}

withPage("the perfect level wins in exactly `length` bites", "view=play&position=5x7", async ({ page, then, cell, text }) => {
  await page.selectOption("#level", "perfect");
  await page.selectOption("#first", "table");
  await then(page.click("#new-game"));
  const log = () => page.locator("#log li").allTextContents();
  while (!(await text("status")).includes("no move left")) {
    const [defence] = probe((await log()).at(-1).split(" ").at(-1)).moves;
    await then(cell(defence.row, defence.col).click());
  }
  assert.match(await text("status"), /You lose/);
  assert.equal((await log()).length, probe("5x7").length);
  assert.equal(await text("review"), "You never had a winning move.");
});

withPage("a lost game names the move that lost it", "view=play&position=2x3", async ({ page, then, cell, text }) => {
  await page.selectOption("#level", "perfect");
  await page.click("#hint");
  assert.equal(await text("status"), "Hint: bite (2,3).");
  await then(cell(1, 2).click());
  assert.match(await text("review"), /move 1, bite \(1,2\)\. You should have chosen to bite \(2,3\)/);
  await page.selectOption("#shape", "staircase");
  await then(page.click("#new-game"));
  assert.match(page.url(), /position=5,4,3,2,1/);
});

for (const query of ["position=", "view=play&position=", "rules="]) {
  const markup = "<script>alert(1)</script><img>";
  withPage(`markup in ${query} stays text`, query + encodeURIComponent(markup), async ({ page, text }) => {
    assert.ok((await text("error")).includes(markup));
    assert.equal(await page.locator("body script, body img").count(), 0);
  });
}

withPage("explore previews, bites, undoes and redoes", "position=3x4", async ({ page, then, cell }) => {
  await cell(2, 3).hover();
  assert.equal(await page.locator(".doomed").count(), 4);
  await then(page.selectOption("#show", "grundy"));
  assert.deepEqual([await cell(2, 3).textContent(), await cell(2, 1).textContent()], ["0", "3"]);
  for (const [control, position] of [[cell(2, 3), "4,2,2"], [page.locator("#undo"), "4,4,4"], [page.locator("#redo"), "4,2,2"]]) {
    await then(control.click());
    assert.equal(new URL(page.url()).searchParams.get("position"), position);
  }
  await page.selectOption("#corner", "bottom");
  await then(page.reload());
  assert.ok((await cell(1, 1).boundingBox()).y > (await cell(3, 1).boundingBox()).y);
});

withPage("the keyboard bites", "position=3x4", async ({ page, then }) => {
  await page.focus('[data-view="atlas"]');
  for (const key of ["Tab", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"]) await then(page.keyboard.press(key));
  assert.equal(await page.inputValue("#position"), "4,2,2");
});

withPage("a phone can tap, and never scrolls sideways", "position=10x10", async ({ page, then, cell }) => {
  await then(cell(9, 10).tap());
  assert.match(await page.inputValue("#position"), /10,9,9$/);
  for (const view of ["explore", "play", "learn", "atlas"]) {
    await then(page.tap(`[data-view="${view}"]`));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, view);
  }
}, { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true });

withPage("each lesson can be played to its end", "view=learn", async ({ page, then, cell, text }) => {
  for (const title of ["Two rows", "Mirroring", "Stealing"]) {
    await then(page.click(`#lessons >> text=${title}`));
    if (title === "Stealing") {
      await then(cell(3, 5).click());
      await page.click("text=Go back and steal it");
    }
    // Taking a whole column from any of these bars loses, and then the stars show the way.
    await then(cell(1, 3).click());
    assert.match(await text("status"), /^Not that one/);
    while (!(await text("status")).includes("You win")) {
      const rows = await page.$$eval(".cell", (cells) => cells.map((each) => Number(each.dataset.row)));
      const lengths = [...new Set(rows)].map((row) => rows.filter((other) => other === row).length);
      const [best] = probe(lengths.join(",")).moves;
      await then(cell(best.row, best.col).click());
    }
    assert.notEqual(await text("lesson-note"), "");
  }
});

withPage("the atlas opens a board", "view=atlas", async ({ page, then, text }) => {
  assert.equal(await page.textContent('#atlas [data-position="8x10"]'), "4,9\n5,6");
  await then(page.click('#atlas [data-position="8x10"]'));
  assert.equal(await text("status"), "The player to move wins: bite (4,9) or bite (5,6).");
});

withPage("the rules are those that have tables", "", async ({ page, then, text }) => {
  const names = await page.locator("#rules option").allTextContents();
  assert.deepEqual(names.map((name) => name.split(":")[0]).sort(), ["bounded", "crosses", "skew", "standard", "weighted"]);
  for (const name of names) {
    await then(page.selectOption("#rules", name));
    for (const view of ["atlas", "play", "explore"]) {
      await then(page.click(`[data-view="${view}"]`));
      assert.ok(await page.isHidden("#error"), `${name} ${view}`);
    }
  }
  await then(page.goto(`${origin}/?rules=bounded:2&position=3x4`));
  assert.match(await text("status"), /loses/);
  await then(page.goto(`${origin}/?rules=crosses&position=4,3,2`));
  await then(page.click("text=delete row 2 ★"));
  assert.equal(await page.inputValue("#position"), "4,2");
});
