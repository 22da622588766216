// Running a test in a page, and asking the command line. check.sh sets CHOMPTB and WORK.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, test } from "node:test";
import { Host, Server } from "./hosts.js";
import { controls, launchChromium } from "./user.js";

export const inWork = (...path) => join(process.env.WORK, ...path);

/** The two back ends, with the same tables. */
export const BOTH = { server: () => new Server(inWork("tables")), site: () => new Host(inWork("site")) };

/** What the command line prints as JSON, with every number as exact text. */
export function run(...words) {
  const printed = execFileSync(process.env.CHOMPTB, [...words, "--format", "json", "--dir", "tables"], { cwd: inWork(), encoding: "utf8", stdio: "pipe" });
  return JSON.parse(printed.replace(/("score": ?)(-?\d+)/g, '$1"$2"'));
}

export const probe = (position, rules = "standard") => run("probe", position, "--moves", "--rules", rules);

/** The name that the page has for the weights of a box. */
export function weighted(rows, cols) {
  const tables = execFileSync(process.env.CHOMPTB, ["info", "--format", "json", "--dir", inWork("tables")], { encoding: "utf8" });
  const isWanted = (table) => table.rules.startsWith("weighted:") && table.rows === rows && table.cols === cols;
  return tables.trim().split("\n").map((line) => JSON.parse(line)).find(isWanted).rules;
}

/** Checks that each cell and the panel show what the command line gives. */
export async function assertValues({ page }, expected, kind) {
  const shown = await page.$$eval(".cell:not(.poison, .illegal)", (cells) => cells.map((cell) => `${cell.dataset.row},${cell.dataset.col} ${cell.firstChild.data}`));
  const bites = expected.moves.filter(({ row, col }) => row && col);
  assert.deepEqual(shown.sort(), bites.map((move) => `${move.row},${move.col} ${move[kind]}`).sort());
  const starred = await page.$$eval(".cell.winning", (cells) => cells.map(({ dataset }) => `${dataset.row},${dataset.col}`));
  assert.deepEqual(starred, expected.winning_bites.map(({ row, col }) => `${row},${col}`));
  assert.equal(await page.textContent(`#values dt:text-is("${kind[0].toUpperCase()}${kind.slice(1)}") + dd`), String(expected[kind]));
}

let launched;
after(async () => (await launched)?.close());

/** Runs a test in a new page, which may raise no error and load nothing from elsewhere. */
export function pageTest(name, makeHost, body, options = {}) {
  test(name, async (context) => {
    const host = await makeHost().start();
    context.after(() => host.stop());
    const page = await (await (launched ??= launchChromium())).newPage({ reducedMotion: "reduce", ...options });
    context.after(() => page.close());
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => faults.push(dialog.message()));
    page.on("request", (request) => request.url().startsWith(host.url) || faults.push(request.url()));
    await body({ ...controls(page, host.url), host });
    assert.deepEqual(faults, []);
  });
}

/** Runs a test against each back end. */
export function onBoth(name, body, options) {
  for (const [end, makeHost] of Object.entries(BOTH)) pageTest(`${end}: ${name}`, makeHost, body, options);
}
