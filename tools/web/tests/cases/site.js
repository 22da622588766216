// What only the static site does: being built, solving in the browser, reading ranges of a table,
// and opening the user's files.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { LARGE, ROUGH, assertValues, inWork, pageTest, plainTest, probe, run, weighted } from "../support.js";

const BARE = { ends: ["bare"] };

plainTest("the site is under 2 MB without tables", () => {
  const bytes = readdirSync(inWork("bare")).reduce((sum, name) => sum + statSync(inWork("bare", name)).size, 0);
  assert.ok(bytes < 2e6, `${bytes} bytes`);
});

plainTest("the site has the terms of each crate in it, and of Rust's own library", () => {
  const [own, ...parts] = readFileSync(inWork("bare", "licences.txt"), "utf8").split("\n==== ");
  assert.match(own, /^MIT License/);
  for (const name of ["The Rust standard library", "serde_json", "ruzstd"]) assert.ok(parts.some((part) => part.startsWith(name)), name);
  for (const part of parts) {
    assert.match(part, /Permission is (hereby )?granted|Apache License|Redistribution and use/, part.slice(0, 60));
    if (/^.* AND BSD/.test(part)) assert.match(part, /Redistribution and use/);
  }
});

plainTest("build.sh names a mistake before it writes anything", () => {
  const script = fileURLToPath(new URL("../../build.sh", import.meta.url));
  const table = inWork("tables", LARGE);
  const mistakes = [[[], /usage/], [[table], /folder first/], [["tables"], /new or empty folder/], [["new", "tables"], /no file/], [["new", "small.csv"], /not a table/], [["new", table, table], /two tables/]];
  for (const [words, cause] of mistakes) {
    const { status, stderr } = spawnSync(script, words, { cwd: inWork(), encoding: "utf8" });
    assert.match(stderr, cause);
    assert.equal(status, 2);
  }
  assert.ok(!readdirSync(inWork()).includes("new"));
});

pageTest("with no table, it solves as the command line does", BARE, async (user) => {
  await user.open("position=16x16");
  await assertValues(user, probe("16x16"), "outcome");
  // These Grundy values take too long to come unasked.
  await user.type("13x14");
  assert.doesNotMatch(await user.text("values"), /Grundy/);
  await user.after(user.select("#show", "grundy"));
  await assertValues(user, run("solve", "13x14", "--moves", "--kinds", "grundy"), "grundy");
  for (const [position, rules, kind] of [["30,2,1^20", "standard", "grundy"], ["3x40", "standard", "length"], ["7,7,5,3,3", "bounded:3", "grundy"]]) {
    await user.open(`${new URLSearchParams({ position, rules, show: kind })}`);
    await assertValues(user, run("solve", position, "--moves", "--rules", rules), kind);
  }
  await user.type("30x30");
  assert.match(await user.text("error"), /too large for this page: .* needs about .* of memory/);
});

pageTest("solving shows its progress and can be cancelled, and nothing is solved twice", BARE, async (user) => {
  const { page, visit, open, settle, after, until, click, fill, cell, text } = user;
  const untilSolving = () => until(() => !document.getElementById("progress").hidden && document.getElementById("progress-bar").value > 0);
  const takeReports = () => page.evaluate(() => globalThis.seen.solving.splice(0));
  await visit("position=17x17");
  // A machine may be too quick for any progress to show.
  await until(() => globalThis.seen.solving.length > 0 || document.querySelector(".winning"));
  await click(cell(17, 17));
  await click(cell(16, 16));
  await user.chooseFile(inWork("tables", "2x60.outcome.chomp"));
  await settle();
  const reports = await takeReports();
  assert.ok(reports.every(({ done, total }, at) => total === reports[0].total && done >= (reports[at - 1]?.done ?? 0)), JSON.stringify(reports));

  await fill("#position", "19x19");
  await page.keyboard.press("Enter");
  await untilSolving();
  assert.equal(await text("progress-text"), "Solving for the outcome…");
  await after(click("#cancel"));
  assert.deepEqual([await text("error"), await text("values"), await user.sees("#progress")], ["Cancelled.", "", false]);
  await click("#retry");
  assert.equal(await text("error"), "");
  await untilSolving();

  // This leaves the solving of 19x19, which must stop, and is inside what was solved before it.
  await open("position=17^15,16,3");
  assert.match(await text("status"), /^The player to move/);
  const later = await takeReports();
  assert.ok(later.every(({ done, total }) => total === later[0].total && done < total), JSON.stringify(later));
  assert.equal(await page.evaluate("seen.workers"), 1);
});

pageTest("a large table is read in a few rounds of ranges, which are kept", { ends: ["site"] }, async ({ page, host, open, after, chooseFile, type }) => {
  await open("position=3x4");
  host.takeTraffic();
  await type(ROUGH);
  assert.ok(host.requests.every(({ range }) => range));
  const { requests, bytes } = host.takeTraffic();
  const rounds = await page.evaluate("seen.rounds");
  assert.ok(requests > 10 && bytes < statSync(inWork("tables", LARGE)).size / 3, `${requests} requests, ${bytes} bytes`);
  // The directory and then the pages: for the position and its moves, in each of two tables.
  assert.ok(rounds >= 2 && rounds <= 8, `${rounds} rounds`);
  // The page itself keeps answers too. A chosen file makes it ask the worker again.
  await after(chooseFile(inWork("tables", "2x60.outcome.chomp")));
  for (const position of ["10x10", ROUGH]) await type(position);
  assert.deepEqual(host.requests, []);
});

pageTest("a table opens from the user's disk", BARE, async (user) => {
  const { open, after, chooseFile, text, field } = user;
  await open("position=3x4");
  await after(chooseFile(inWork("small.csv")));
  assert.match(await text("error"), /small\.csv: /);
  assert.match(await text("status"), /wins/);

  const scores = readdirSync(inWork("tables")).find((name) => name.startsWith("3x4"));
  await after(chooseFile(inWork("tables", scores)));
  assert.equal(await field("rules"), weighted(3, 4));
  await assertValues(user, probe("3x4", "weighted:small.csv"), "score");

  await after(chooseFile(inWork("tables", LARGE)));
  await user.type(ROUGH);
  await assertValues(user, probe(ROUGH), "outcome");
  assert.ok((await text("files-text")).includes(LARGE));
});
