// Browsers, and what a user does in them.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import puppeteer from "puppeteer-core";

/** No test depends on this. It only ends one that would never pass. */
const PATIENCE_MS = 180e3;

function onPath(program) {
  return process.env.PATH.split(delimiter).map((folder) => join(folder, program)).find(existsSync);
}

/** Both browsers prefer reduced motion, so that the page does not pause between moves. */
export function launch(browser) {
  const waits = { timeout: PATIENCE_MS, protocolTimeout: 2 * PATIENCE_MS };
  if (browser === "firefox") {
    const executablePath = process.env.FIREFOX ?? onPath("firefox-esr") ?? onPath("firefox");
    return puppeteer.launch({ ...waits, browser, executablePath, extraPrefsFirefox: { "ui.prefersReducedMotion": 1 } });
  }
  const args = ["--no-sandbox", "--disable-quic", "--disable-gpu", "--force-prefers-reduced-motion", "--disable-features=BackForwardCache,RenderDocument"];
  return puppeteer.launch({ ...waits, executablePath: process.env.CHROMIUM ?? onPath("chromium"), args });
}

/** Notes the site's workers, their rounds of requests and their solving. It runs in the page. */
export function watchWorkers() {
  const seen = (globalThis.seen = { workers: 0, rounds: 0, solving: [] });
  globalThis.Worker = class extends Worker {
    constructor(...given) {
      super(...given);
      seen.workers++;
      this.addEventListener("message", ({ data: { progress } }) => {
        if (progress?.fetching && progress.done === 0) seen.rounds++;
        if (progress?.kind) seen.solving.push(progress);
      });
    }
  };
}

/** Waits for a condition, and looks again whenever the document changes. It runs in the page. */
function waitFor(condition, patience) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`never came true; the page says: ${["status", "error", "unread", "progress-text"].map((id) => document.getElementById(id).innerText)}`)), patience);
    const observer = new MutationObserver(look);
    function look() {
      if (!condition()) return;
      observer.disconnect();
      clearTimeout(timer);
      resolve();
    }
    observer.observe(document, { subtree: true, childList: true, attributes: true });
    look();
  });
}

/** Scrolls to an element if it must, and gives its middle. It runs in the page. */
function aimAt(selector) {
  const target = document.querySelector(selector);
  for (const block of [undefined, "nearest", "center"]) {
    if (block) target?.scrollIntoView({ block, inline: block });
    const { x, y, width, height } = target?.getBoundingClientRect() ?? {};
    const middle = [x + width / 2, y + height / 2];
    if (!target?.contains(document.elementFromPoint(...middle))) continue;
    globalThis.clicked = new Promise((resolve) => addEventListener("click", () => setTimeout(resolve), { once: true, capture: true }));
    return middle;
  }
  throw new Error(`${selector} is missing or covered`);
}

/** A page's controls. No action waits for its answer, unless it says so; `after` does that. */
export function controls(page, url) {
  const read = (selector, getter) => page.evaluate(`(${getter})(document.querySelector(${JSON.stringify(selector)}))`);
  const readAll = (selector, getter) => page.evaluate(`[...document.querySelectorAll(${JSON.stringify(selector)})].map(${getter})`);
  const until = (condition, ...given) => page.evaluate(`(${waitFor})(() => (${condition})(...${JSON.stringify(given)}), ${PATIENCE_MS})`);
  const settle = () => until(() => document.getElementById("stage").ariaBusy === "false");
  const after = (action) => action.then(settle);
  const cell = (row, col) => `[data-row="${row}"][data-col="${col}"]`;
  const travel = (steps) => after(page.evaluate((steps) => new Promise((resolve) => {
    addEventListener("popstate", () => resolve(), { once: true });
    history.go(steps);
  }), steps));
  let isLoaded = false;

  /** Puppeteer's own tap waits between its two events, so a pause would make it a long press. */
  async function tap(x, y) {
    const session = await page.createCDPSession();
    const touch = (type, touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
    await Promise.all([touch("touchStart", [{ x, y }]), touch("touchEnd", [])]);
    await session.detach();
  }
  async function click(selector, options) {
    const middle = await page.evaluate(aimAt, selector);
    await (page.viewport().hasTouch ? tap(...middle) : page.mouse.click(...middle, options));
    await page.evaluate("clicked");
  }
  const fill = (selector, text) => page.evaluate((selector, text) => {
    document.querySelector(selector).focus();
    document.querySelector(selector).select();
    document.execCommand("insertText", false, text);
  }, selector, text);
  async function visit(query) {
    await page.goto(`${url}?${query}`, { timeout: PATIENCE_MS });
    isLoaded = true;
  }
  /** Follows a link without loading the page again, as Back and Forward do. */
  function follow(query) {
    history.pushState(null, "", `?${query}`);
    dispatchEvent(new PopStateEvent("popstate"));
  }

  return {
    page,
    read,
    readAll,
    until,
    settle,
    after,
    cell,
    click,
    fill,
    visit,
    open: (query) => after(isLoaded ? page.evaluate(follow, query) : visit(query)),
    reload: () => after(page.reload({ timeout: PATIENCE_MS })),
    back: () => travel(-1),
    forward: () => travel(1),
    hover: async (selector) => page.mouse.move(...(await page.evaluate(aimAt, selector))),
    focus: (selector) => read(selector, (element) => element.focus()),
    select: (selector, value) => page.evaluate((selector, value) => {
      const menu = document.querySelector(selector);
      menu.value = value;
      if (menu.value !== value) throw new Error(`${selector} does not offer ${value}`);
      menu.dispatchEvent(new Event("change"));
    }, selector, value),
    chooseFile: async (path) => (await page.$("#file")).uploadFile(path),
    /** These two wait for the answer. */
    bite: (row, col) => after(click(cell(row, col))),
    type: (position) => after(fill("#position", position).then(() => page.keyboard.press("Enter"))),
    text: (id) => read(`#${id}`, (element) => element.textContent),
    untilText: (id, pattern) => until((id, source) => new RegExp(source).test(document.getElementById(id).textContent), id, pattern.source),
    valueOf: (id) => read(`#${id}`, (field) => field.value),
    count: async (selector) => (await readAll(selector, () => 0)).length,
    field: (name) => page.evaluate((name) => new URLSearchParams(location.search).get(name), name),
    log: () => readAll("#log li", (item) => item.textContent),
    /** The position on the board, which must be one without absent cells. */
    async rows() {
      const rows = await readAll(".cell", (each) => each.dataset.row);
      return [...new Set(rows)].map((row) => rows.filter((other) => other === row).length).join(",");
    },
    place: (selector) => read(selector, (element) => element.getBoundingClientRect().toJSON()),
    /** Whether all of an element can be seen without scrolling. */
    sees: (selector) => read(selector, (element) => {
      const { left, right, top, bottom } = element.getBoundingClientRect();
      const x = (left + right) / 2;
      const y = (top + bottom) / 2;
      // An eaten cell takes no clicks, so it is the board that is found there.
      const target = element.matches(".gone") ? element.parentElement : element;
      const isOwn = (found) => (target === element ? element.contains(found) : found === target);
      return [[left + 2, y], [right - 2, y], [x, top + 2], [x, bottom - 2]].every((point) => isOwn(document.elementFromPoint(...point)));
    }),
  };
}
