// What the page says: the status line, and its notices of waiting and of failure. None of them may
// move the board, so the status line has a fixed height and the notices float or lie beyond it.

import { failure } from "./answers.js";
import { element, fill, make, patch } from "./dom.js";
import { mayPass } from "./network.js";
import { state } from "./state.js";
import { played, told } from "./words.js";

/** @typedef {string | import("./api.js").Aim} Words A move among them leads to its cell. */

/** @param {Words[]} words What the line above the board says. */
export function say(...words) {
  fill("status", state.remark ? [state.remark] : words, (part) => {
    if (typeof part === "string") return part;
    const button = make("button", told(part));
    button.dataset.leadsTo = played([part]);
    return button;
  });
}

/**
 * What to say while an answer is lacking.
 * @param {string} words They hold unless the answer has failed for good.
 */
export function meanwhile(words = "Looking it up…") {
  const failed = failure();
  return failed && !mayPass(failed.status) ? "There is no answer for this position." : words;
}

/**
 * Some moves as alternatives. A long list is cut short, as the stars show them all.
 * @param {import("./api.js").Aim[]} moves
 * @returns {Words[]}
 */
export function either(moves) {
  const named = moves.length > 3 ? moves.slice(0, 2) : moves;
  const others = moves.length > named.length ? [` or ${moves.length - named.length} others`] : [];
  return [...named.flatMap((move) => [" or ", move]).slice(1), ...others];
}

/** @param {import("./answers.js").Progress | undefined} progress */
export function showProgress(progress) {
  patch("progress", { hidden: !progress });
  const { done = 0, total, kind, fetching } = progress ?? {};
  patch("progress-text", { textContent: fetching ? "Fetching pages of a table…" : total ? `Solving for the ${kind}…` : "Waiting for an answer…" });
  if (total) patch("progress-bar", { value: done / total });
  else element("progress-bar").removeAttribute("value");
}

/** The failure on show. The same one again, as while a server is down, is not read out again. */
let shown = "";

/**
 * @param {{message: string, field?: string, canRetry?: boolean} | undefined} fault Its `field` is
 *   the id of the control at fault, if any is.
 */
export function showFailure(fault) {
  const hasBoard = !element("board").hidden || !element("atlas").hidden;
  const key = fault ? JSON.stringify([fault, hasBoard]) : "";
  if (key === shown) return;
  shown = key;

  const blamed = document.querySelector("[aria-invalid]");
  blamed?.removeAttribute("aria-invalid");
  blamed?.removeAttribute("aria-describedby");
  // The button that is about to vanish leaves the keyboard just before the board.
  if (document.activeElement === element("retry")) element("status").focus({ preventScroll: true });
  const box = element("failure");
  box.hidden = !fault;
  element("error").textContent = fault?.message ?? "";
  if (!fault) return;

  element("retry").hidden = !fault.canRetry;
  const control = fault.field ? element(fault.field) : undefined;
  if (control?.offsetParent) {
    control.setAttribute("aria-invalid", "true");
    control.setAttribute("aria-describedby", "error");
    (control.closest(".field") ?? control).after(box);
    box.scrollIntoView({ block: "nearest" });
  } else if (hasBoard) {
    element("floating").prepend(box);
  } else {
    element("status").after(box);
  }
}
