// Running a case in a page, and asking the command line. check.sh sets CHOMPTB and WORK.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { Host, folder, startServer } from "./hosts.js";
import { controls, launch, watchWorkers } from "./user.js";

export const inWork = (...path) => join(process.env.WORK, ...path);

/** The table that the site reads by ranges, and a position that takes many of them. */
export const LARGE = "16x16.outcome.chomp";
export const ROUGH = "16,15,15,11,9,9,8,3,3,3,1,1,1,1";

const printed = new Map();

/** The records that the command line prints as JSON, with every score as exact text. */
function records(...words) {
  const key = String(words);
  if (!printed.has(key)) printed.set(key, execFileSync(process.env.CHOMPTB, [...words, "--format", "json", "--dir", "tables"], { cwd: inWork(), encoding: "utf8", stdio: "pipe" }));
  return printed.get(key).trim().split("\n").map((line) => JSON.parse(line.replace(/("score": ?)(-?\d+)/g, '$1"$2"')));
}

export const run = (...words) => records(...words)[0];
export const probe = (position, rules = "standard") => run("probe", position, "--moves", "--rules", rules);

/** The name that the page has for the weights of a box. */
export function weighted(rows, cols) {
  return records("info").find((table) => table.rules.startsWith("weighted:") && table.rows === rows && table.cols === cols).rules;
}

/** Checks that just the legal bites are offered, and that all values are the command line's. */
export async function assertValues({ readAll }, expected, kind) {
  const shown = await readAll(".cell:not(.poison, .illegal)", (cell) => `${cell.dataset.row},${cell.dataset.col} ${cell.textContent}`);
  const bites = expected.moves.filter(({ row, col }) => row && col);
  assert.deepEqual(shown.sort(), bites.map((move) => `${move.row},${move.col} ${move[kind]}`).sort());
  const starred = await readAll(".cell.winning", ({ dataset }) => `${dataset.row},${dataset.col}`);
  assert.deepEqual(starred, expected.winning_bites.map(({ row, col }) => `${row},${col}`));
  const values = Object.fromEntries(await readAll("#values div", (pair) => [pair.firstChild.textContent.toLowerCase(), pair.lastChild.textContent]));
  assert.equal(values[kind], String(expected[kind]));
}

const browsers = {};
let server;

/** Tabs of one sort. Each is made when it is first needed, and then serves case after case. */
class Tabs {
  #idle = [];
  #waiting = [];

  constructor(browser, viewport, most) {
    Object.assign(this, { browser, viewport, unmade: most });
  }

  async take() {
    if (this.#idle.length > 0) return this.#idle.pop();
    if (this.unmade === 0) return new Promise((resolve) => this.#waiting.push(resolve));
    this.unmade--;
    const browser = await (browsers[this.browser] ??= launch(this.browser));
    // A context has a window of its own, so no tab is in the background.
    const page = await (this.browser === "firefox" ? browser : await browser.createBrowserContext()).newPage();
    await page.setViewport(this.viewport);
    if (this.browser === "chrome") await page.evaluateOnNewDocument(watchWorkers);
    return page;
  }

  giveBack(page) {
    if (this.#waiting.length > 0) this.#waiting.shift()(page);
    else this.#idle.push(page);
  }
}

const DESKTOP = { width: 1280, height: 800 };
const TABS = {
  desktop: new Tabs("chrome", DESKTOP, 4),
  phone: new Tabs("chrome", { width: 390, height: 660, hasTouch: true, isMobile: true }, 1),
  firefox: new Tabs("firefox", DESKTOP, 1),
};

/** `server` and `site` have the same tables, and `bare` is the site with none. */
async function handlerOf(end) {
  return end === "server" ? (await (server ??= startServer(inWork("tables")))).handle : folder(inWork(end));
}

/** The site's `host.js` with no time limit, which a busy machine could pass by accident. */
function patient() {
  const script = readFileSync(inWork("site", "host.js"), "utf8");
  assert.ok(script.includes("SILENT_SECONDS = 10;"));
  return script.replace("SILENT_SECONDS = 10;", "SILENT_SECONDS = 1000;");
}

const cases = [];

export function plainTest(name, body) {
  cases.push([name, body]);
}

/**
 * Adds a case for each back end and sort of tab. The page may raise no error, and may load nothing
 * but from the case's hosts. Only a case that `stalls` has the site's own time limit.
 */
export function pageTest(name, { ends = ["server", "site"], tabs = ["desktop"], stalls = false }, body) {
  for (const [tab, end] of tabs.flatMap((tab) => ends.map((end) => [tab, end]))) {
    plainTest(`${tab}, ${end}: ${name}`, async () => {
      const page = await TABS[tab].take();
      const hosts = [];
      const addHost = async (handle) => hosts[hosts.push(await new Host(handle).start()) - 1];
      const faults = [];
      const listeners = Object.entries({
        pageerror: (error) => faults.push(error.message),
        dialog: (dialog) => faults.push(dialog.message()),
        request: (request) => ["blob:", ...hosts.map(({ url }) => url)].some((own) => request.url().startsWith(own)) || faults.push(request.url()),
      });
      try {
        const host = await addHost(await handlerOf(end));
        if (end !== "server" && !stalls) host.scripts["/host.js"] = patient();
        // Where the last case left it, the pointer could preview a bite.
        await page.mouse.move(0, 0);
        for (const [event, listener] of listeners) page.on(event, listener);
        await body({ ...controls(page, host.url), host, addHost, end });
        assert.deepEqual(faults, []);
      } finally {
        for (const [event, listener] of listeners) page.off(event, listener);
        // A page that is left running could still make requests during the next case.
        await page.goto("about:blank", { timeout: 0 }).finally(() => TABS[tab].giveBack(page));
        await Promise.all(hosts.map((host) => host.stop()));
      }
    });
  }
}

/** All the cases start at once, and wait their turn for a tab. */
export function runCases() {
  describe("the page", { concurrency: true }, () => {
    after(async () => {
      (await server)?.stop();
      await Promise.all(Object.values(browsers).map(async (browser) => (await browser).close()));
    });
    for (const [name, body] of cases) test(name, body);
  });
}
