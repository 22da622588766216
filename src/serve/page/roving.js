// A grid of buttons that is one stop for the Tab key, and that the arrow keys move about in.

import { all } from "./dom.js";

/** @typedef {{row: number, col: number}} Spot */

/**
 * The row and column of the button that an event is for, if it is for one.
 * @param {EventTarget | null} target
 * @returns {Spot | undefined}
 */
export function spotOf(target) {
  const button = target instanceof Element ? target.closest("[data-row]") : null;
  return button instanceof HTMLElement ? { row: Number(button.dataset.row), col: Number(button.dataset.col) } : undefined;
}

export class Roving {
  /** A move may take away the button that has the focus, so the keyboard's place is kept here. */
  spot = { row: 1, col: 1 };
  /** Whether row 1 is at the bottom. */
  isUpsideDown = false;

  /** @param {HTMLElement} grid Its buttons have `data-row` and `data-col`. */
  constructor(grid) {
    this.grid = grid;
    grid.addEventListener("focusin", ({ target }) => spotOf(target) && this.settle(spotOf(target)));
    grid.addEventListener("keydown", (event) => this.#step(event));
  }

  /**
   * Makes the nearest button the grid's stop, and gives it.
   * @param {Spot} to
   * @param {(spot: Spot) => boolean} allowed
   */
  settle(to = this.spot, allowed = () => true) {
    /** @type {{button?: HTMLElement, spot: Spot, distance: number}} */
    let best = { spot: this.spot, distance: Infinity };
    for (const button of all("[data-row]:enabled", this.grid)) {
      const spot = /** @type {Spot} */ (spotOf(button));
      const distance = Math.abs(spot.row - to.row) + Math.abs(spot.col - to.col);
      if (distance < best.distance && allowed(spot)) best = { button, spot, distance };
    }
    if (!best.button) return undefined;
    for (const stop of all('[tabindex="0"]', this.grid)) stop.tabIndex = -1;
    best.button.tabIndex = 0;
    this.spot = best.spot;
    return best.button;
  }

  /** @param {KeyboardEvent} event */
  #step(event) {
    const [down, far] = [this.isUpsideDown ? -1 : 1, 1e6];
    const steps = { ArrowUp: [-down, 0], ArrowDown: [down, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], Home: [0, -far], End: [0, far] };
    const step = steps[/** @type {keyof steps} */ (event.key)];
    // Alt and an arrow is the browser's Back or Forward.
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    const from = this.spot;
    const isAhead = (/** @type {Spot} */ { row, col }) => (step[0] ? (row - from.row) * step[0] > 0 : row === from.row && (col - from.col) * step[1] > 0);
    this.settle({ row: from.row + step[0], col: from.col + step[1] }, isAhead)?.focus();
  }
}
