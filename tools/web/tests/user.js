// A browser, and what a user does in it.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

export function onPath(program) {
  return process.env.PATH.split(delimiter).map((folder) => join(folder, program)).find(existsSync);
}

export function launchChromium() {
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath("chromium"), args: ["--disable-quic"] });
}

/** Counts the rounds of requests that the site's worker starts. It runs in the page. */
export function countRounds() {
  globalThis.rounds = 0;
  globalThis.Worker = class extends Worker {
    constructor(...given) {
      super(...given);
      this.addEventListener("message", ({ data }) => data.fetching && data.done === 0 && globalThis.rounds++);
    }
  };
}

/** A page's controls. `after` waits for an action, and for all that the page does in answer. */
export function controls(page, url) {
  const settle = () => page.waitForFunction(() => document.getElementById("stage").ariaBusy === "false");
  const after = (action) => action.then(settle);
  const cell = (row, col) => page.locator(`.cell[data-row="${row}"][data-col="${col}"]`);
  return {
    page,
    settle,
    after,
    cell,
    bite: (row, col) => after(cell(row, col).click()),
    open: (query) => after(page.goto(`${url}?${query}`)),
    async type(position) {
      await page.fill("#position", position);
      await after(page.press("#position", "Enter"));
    },
    text: (id) => page.textContent(`#${id}`),
    field: (name) => new URL(page.url()).searchParams.get(name),
    log: () => page.locator("#log li").allTextContents(),
    /** The position on the board, which must be one without absent cells. */
    async rows() {
      const rows = await page.$$eval(".cell", (cells) => cells.map((each) => each.dataset.row));
      return [...new Set(rows)].map((row) => rows.filter((other) => other === row).length).join(",");
    },
    /** Whether all of an element can be seen without scrolling. */
    sees: (selector) => page.$eval(selector, (element) => {
      const { left, right, top, bottom } = element.getBoundingClientRect();
      const [x, y] = [(left + right) / 2, (top + bottom) / 2];
      return [[left + 2, y], [right - 2, y], [x, top + 2], [x, bottom - 2]].every((point) => element.contains(document.elementFromPoint(...point)));
    }),
  };
}
