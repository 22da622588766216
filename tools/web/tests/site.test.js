// What only the static site does: solving in the browser, ranges of a table, and the user's files.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, readdirSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Host } from "./hosts.js";
import { BOTH, assertValues, inWork, pageTest, probe, run, weighted } from "./support.js";
import { countRounds } from "./user.js";

const [LARGE, ROUGH] = ["16x16.outcome.chomp", "16,15,15,11,9,9,8,3,3,3,1,1,1,1"];
const bare = () => new Host(inWork("bare"));

/** A host of a copy of the site, which a test may spoil. */
function copy() {
  const dir = mkdtempSync(inWork("copy-"));
  cpSync(inWork("site"), dir, { recursive: true });
  return Object.assign(new Host(dir), { large: join(dir, "tables", LARGE) });
}

test("the site is under 2 MB without tables", () => {
  const bytes = readdirSync(inWork("bare")).reduce((sum, name) => sum + statSync(inWork("bare", name)).size, 0);
  assert.ok(bytes < 2e6, `${bytes} bytes`);
});

test("build.sh names a mistake before it writes anything", () => {
  const [script, table] = [fileURLToPath(new URL("../build.sh", import.meta.url)), inWork("tables", LARGE)];
  const mistakes = [[[], /usage/], [[table], /folder first/], [["tables"], /new or empty folder/], [["new", "tables"], /no file/], [["new", "small.csv"], /not a table/], [["new", table, table], /two tables/]];
  for (const [words, cause] of mistakes) {
    const { status, stderr } = spawnSync(script, words, { cwd: inWork(), encoding: "utf8" });
    assert.match(stderr, cause);
    assert.equal(status, 2);
  }
  assert.ok(!readdirSync(inWork()).includes("new"));
});

pageTest("with no table, it solves as the command line does", bare, async (user) => {
  await user.open("position=16x16");
  await assertValues(user, probe("16x16"), "outcome");
  for (const [position, rules, kind] of [["30,2,1^20", "standard", "grundy"], ["3x40", "standard", "length"], ["7,7,5,3,3", "bounded:3", "grundy"]]) {
    await user.open(`${new URLSearchParams({ position, rules, show: kind })}`);
    await assertValues(user, run("solve", position, "--moves", "--rules", rules), kind);
  }
  await user.type("30x30");
  assert.match(await user.text("error"), /too large for this page: .* needs about .* of memory/);
});

pageTest("solving shows its progress, and can be cancelled", bare, async ({ page, host, after, type, text }) => {
  await page.goto(`${host.url}?position=19x19`);
  await page.waitForFunction(() => document.getElementById("progress-bar").value > 0);
  assert.equal(await text("progress-text"), "Solving for the outcome…");
  const closed = page.workers()[0].waitForEvent("close");
  await after(page.click("#cancel"));
  await closed;
  assert.deepEqual([await text("error"), await text("status"), await page.isHidden("#progress")], ["Cancelled.", "", true]);
  await type("3x11");
  assert.match(await text("status"), /wins: bite \(2,7\)/);
});

pageTest("a large table is read in a few rounds of ranges, which are kept", BOTH.site, async ({ page, host, open, type }) => {
  await page.addInitScript(countRounds);
  await open("position=3x4");
  host.takeTraffic();
  await page.evaluate(() => (globalThis.rounds = 0));
  await type(ROUGH);
  assert.ok(host.requests.every(({ range }) => range));
  const { requests, bytes } = host.takeTraffic();
  const rounds = await page.evaluate(() => globalThis.rounds);
  assert.ok(requests > 10 && bytes < statSync(inWork("tables", LARGE)).size / 3, `${requests} requests, ${bytes} bytes`);
  // The directory and then the pages: for the position and its moves, in each of two tables.
  assert.ok(rounds >= 2 && rounds <= 8, `${rounds} rounds`);
  for (const position of ["10x10", ROUGH]) await type(position);
  assert.deepEqual(host.requests, []);
});

pageTest("a damaged page gives an error, and never a value", copy, async (user) => {
  const { page, host, open, after, text, rows } = user;
  await open("position=3x4");
  host.takeTraffic();
  await user.type("16x16");
  // Of the last round's requests, the last in the file is for a page and not for the directory.
  const start = Math.max(...host.requests.map(({ range }) => Number(range.match(/\d+/)[0])));
  const sound = readFileSync(host.large);
  writeFileSync(host.large, sound.map((byte, at) => byte ^ Number(at === start + 9)));
  await after(page.reload());
  assert.match(await text("error"), /16x16\.outcome\.chomp: page \d+ fails its checksum/);
  assert.deepEqual([await text("status"), await text("values"), await rows()], ["", "", ""]);
  writeFileSync(host.large, sound);
  await after(page.click("#retry"));
  await assertValues(user, probe("16x16"), "outcome");
});

pageTest("a host that ignores ranges gets a message, and no download", copy, async ({ host, open, text }) => {
  writeFileSync(join(host.dir, "tables.json"), JSON.stringify([{ name: LARGE, bytes: 500e6 }]));
  host.ignoresRanges = true;
  await open("position=12x12");
  assert.match(await text("unread"), /host ignores range requests, and would send all 500 MB/);
  assert.match(await text("status"), /wins: bite \(2,2\)/);
  assert.equal(host.requests.length, 1);
  assert.ok(await Promise.race([host.hungUp, setTimeout(30e3, false, { ref: false })]), "the download goes on");
});

pageTest("a table that is missing or replaced is named, and the others serve", copy, async ({ host, open, text }) => {
  rmSync(join(host.dir, "tables", "2x60.outcome.chomp"));
  truncateSync(host.large, 2e6);
  await open(`rules=${weighted(3, 4)}`);
  assert.match(await text("unread"), /status 404 for tables\/2x60/);
  assert.match(await text("unread"), /16x16\.outcome\.chomp is not the file that this site was built with/);
  assert.match(await text("status"), /Best: bite/);
});

pageTest("a table opens from the user's disk", bare, async (user) => {
  const { page, open, after, text, field } = user;
  await open("position=3x4");
  await after(page.setInputFiles("#file", inWork("small.csv")));
  assert.match(await text("error"), /small\.csv: /i);
  assert.match(await text("status"), /wins/);

  const scores = readdirSync(inWork("tables")).find((name) => name.startsWith("3x4"));
  await after(page.setInputFiles("#file", inWork("tables", scores)));
  assert.equal(field("rules"), weighted(3, 4));
  await assertValues(user, probe("3x4", "weighted:small.csv"), "score");

  await after(page.setInputFiles("#file", inWork("tables", LARGE)));
  await user.type(ROUGH);
  await assertValues(user, probe(ROUGH), "outcome");
  assert.ok((await text("files-text")).includes(LARGE));
});
