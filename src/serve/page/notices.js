// What the page says while it waits, and when something fails.

import { element } from "./dom.js";

/** @param {import("./api.js").Progress} progress */
export function showProgress({ done, total, kind, fetching }) {
  const panel = element("progress");
  // A bare notice that an answer is slow must not replace one that says why.
  if (!total && !panel.hidden) return;
  const words = fetching ? "Fetching pages of a table…" : total ? `Solving for the ${kind}…` : "Waiting for an answer…";
  if (element("progress-text").textContent !== words) element("progress-text").textContent = words;
  if (total) element("progress-bar").setAttribute("value", String((done ?? 0) / total));
  else element("progress-bar").removeAttribute("value");
  panel.hidden = false;
}

export function hideProgress() {
  element("progress").hidden = true;
}

/**
 * @param {string} message
 * @param {string | undefined} field The id of the control at fault, if any is.
 * @param {(() => void) | undefined} retry
 */
export function showFailure(message, field, retry) {
  const box = element("failure");
  element("retry").hidden = !retry;
  element("retry").onclick = retry ?? null;
  const sentence = message.charAt(0).toUpperCase() + message.slice(1);
  // The same failure again, as while a server is down, is not read out or scrolled to again.
  if (!box.hidden && element("error").textContent === sentence) return;
  hideFailure();
  const control = field && element(field).offsetParent ? element(field) : undefined;
  control?.setAttribute("aria-invalid", "true");
  control?.setAttribute("aria-describedby", "error");
  (control?.closest(".buttons") ?? control ?? element("status")).after(box);
  box.hidden = false;
  element("error").textContent = sentence;
  box.scrollIntoView({ block: "nearest" });
}

export function hideFailure() {
  const control = document.querySelector("[aria-invalid]");
  control?.removeAttribute("aria-invalid");
  control?.removeAttribute("aria-describedby");
  // The button that is about to vanish leaves the keyboard just before the board.
  if (document.activeElement === element("retry")) element("status").focus();
  element("failure").hidden = true;
}
