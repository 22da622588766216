// The frame around the views: their tabs, and the settings that they share.

import { canOpenFiles } from "./api.js";
import * as atlas from "./atlas.js";
import { clear } from "./board.js";
import { catalogue, gameOf, offered, refresh } from "./catalogue.js";
import { all, choice, element, make, say } from "./dom.js";
import * as explore from "./explore.js";
import * as learn from "./learn.js";
import { amend, attempt, go, here, inView, rulesOf, start } from "./navigation.js";
import * as play from "./play.js";
import * as puzzles from "./puzzles.js";

/**
 * @typedef {import("./navigation.js").Place} Place
 * @typedef {import("./navigation.js").Step} Step
 * @typedef {object} View
 * @property {(step: Step, ask: import("./api.js").Asker, game: import("./catalogue.js").Game) => Promise<import("./navigation.js").Screen>} load
 * @property {(place: Place) => void} blank Takes away what its last screen showed.
 */

/** @type {Record<string, View>} */
const VIEWS = { explore, play, puzzles, learn, atlas };

/** @type {Record<string, string>} */
const RULES = {
  standard: "A bite removes a cell and all past it. Whoever faces the poison alone has lost.",
  bounded: "As Chomp, but a bite may remove only so many cells. Pale cells would remove more.",
  skew: "A corner is absent, and there is no poison. The last bite wins.",
  crosses: "As Chomp, but you may also delete a row or column other than the first.",
  weighted: "Any bite, until the bar is gone. Each cell has a worth; eat as little as you can.",
};

/** @type {Map<string, Step>} Where each tab was left, under each of the rules. */
const left = new Map();
/** The tab and rules that the controls are set for. */
let framed = "";

const viewOf = (/** @type {Place} */ { view = "" }) => (Object.hasOwn(VIEWS, view) ? view : "explore");
const keyOf = (/** @type {Place} */ place) => `${viewOf(place)} ${rulesOf(place)}`;

function blank() {
  const place = here();
  say("");
  clear();
  for (const [name, view] of Object.entries(VIEWS)) view.blank(name === viewOf(place) ? place : {});
}

/** @param {Place} place */
function showSettings(place) {
  const [rules, names] = [rulesOf(place), [...new Set([...offered(), rulesOf(place)])]];
  // Making the menu anew would close it under the user's hand.
  if (element("rules").textContent !== names.join("")) element("rules").replaceChildren(...names.map((name) => new Option(name)));
  element("rules").value = rules;
  element("rules").toggleAttribute("disabled", viewOf(place) === "learn");
  element("rules-text").textContent = new Map(Object.entries(RULES)).get(rules.split(":")[0]) ?? "";
  element("corner").value = choice("corner", place.poison);
  const files = catalogue.tables.map((table) => table.file).filter((file) => !file.startsWith("built-in"));
  element("files-text").textContent = files.length > 0 ? `Tables: ${files.join(", ")}.` : "With no table, positions are solved in this browser.";
  element("unread").replaceChildren(...(catalogue.unread ?? []).map((why) => make("p", why)));
}

/** @param {Place} place */
function frame(place) {
  const view = viewOf(place);
  if (framed !== keyOf(place)) blank();
  framed = keyOf(place);
  for (const tab of all("[data-view]")) tab.ariaCurrent = String(tab.dataset.view === view);
  for (const panel of all("[data-panel]")) panel.hidden = panel.dataset.panel !== view;
  showSettings(place);
}

/** @type {import("./navigation.js").Views["load"]} */
async function load(step, ask, afresh) {
  if (afresh) {
    await refresh(ask);
    showSettings(step.place);
  }
  const screen = await VIEWS[viewOf(step.place)].load(step, ask, gameOf(ask.rules));
  const place = screen.place ?? step.place;
  return {
    ...screen,
    draw() {
      left.set(keyOf(place), { place, memory: step.memory });
      document.title = [document.querySelector("nav [aria-current=true]")?.textContent, place.position, "· Chomp"].filter(Boolean).join(" ");
      screen.draw();
    },
  };
}

/**
 * The step to a tab under some rules: where it was left, or else its beginning.
 * @param {string} view
 * @param {string | undefined} rules
 * @returns {Step}
 */
function resume(view, rules) {
  const fresh = inView(view, { rules: rules === "standard" ? undefined : rules });
  const before = left.get(keyOf(fresh));
  return { place: { ...before?.place, ...fresh }, memory: before?.memory };
}

for (const tab of all("[data-view]")) tab.onclick = () => go(resume(tab.dataset.view ?? "", here().rules));
element("rules").onchange = () => go(resume(viewOf(here()), element("rules").value));
element("corner").onchange = () => amend({ poison: element("corner").value === "bottom" ? "bottom" : undefined });

element("files").hidden = !canOpenFiles;
element("file").onchange = () => {
  const file = /** @type {HTMLInputElement} */ (element("file")).files?.[0];
  // Choosing the same file again must count as a change.
  element("file").value = "";
  if (!file) return;
  attempt(async (ask) => {
    const { rules } = await ask.open(file);
    await refresh(ask);
    showSettings(here());
    return rules === rulesOf(here()) ? { place: here(), memory: history.state } : resume(viewOf(here()), rules);
  }, "file");
};

element("unstarted").remove();
start({ frame, load, blank });
