// Choosing the view and the rules, from the address and from the controls.

import { begin, element, get, remember, state } from "./api.js";
import * as atlas from "./atlas.js";
import { clear, draw } from "./board.js";
import * as explore from "./explore.js";
import * as learn from "./learn.js";
import * as play from "./play.js";

/** @type {Record<string, (position: string | null) => Promise<void>>} */
const VIEWS = { explore: explore.open, play: play.open, learn: learn.open, atlas: atlas.open };

/** @type {Record<string, string>} */
const RULES = {
  standard: "A bite removes a cell and all past it. Whoever faces the poison alone has lost.",
  bounded: "As Chomp, but a bite may remove only so many cells.",
  skew: "A corner is absent, and there is no poison. The last bite wins.",
  crosses: "As Chomp, but you may also delete a row or column other than the first.",
  weighted: "Any bite, until the bar is gone. Each cell has a worth; eat as little as you can.",
};

/** @type {import("./api.js").Game[]} */
let games = [];
let current = "explore";

const asked = (/** @type {string} */ name) => new URLSearchParams(location.search).get(name);
const all = (/** @type {string} */ selector) => /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(selector));

/**
 * @param {string} view
 * @param {string | null} position
 */
function open(view, position) {
  current = view;
  state.game = games.find((game) => game.rules === element("rules").value) ?? games[0];
  element("rules-text").textContent = RULES[view === "learn" ? "standard" : state.game.rules.split(":")[0]] ?? "";
  element("rules").disabled = view === "learn";
  all("[data-view]").forEach((button) => (button.ariaCurrent = String(button.dataset.view === view)));
  all("[data-panel]").forEach((panel) => (panel.hidden = panel.dataset.panel !== view));
  element("board").hidden = view === "atlas";
  element("atlas").hidden = view !== "atlas";
  remember({ view: view === "explore" ? null : view, rules: state.game === games[0] ? null : state.game.rules, position });
  clear();
  explore.forget();
  return VIEWS[view](position);
}

all("[data-view]").forEach((button) => {
  const view = button.dataset.view ?? "";
  button.onclick = () => begin(() => open(view, view === "play" ? null : asked("position")));
});
element("play-from").onclick = () => begin(() => open("play", asked("position")));
element("atlas").onclick = element("show-slip").onclick = ({ target }) => {
  const position = /** @type {HTMLElement} */ (target).dataset.position;
  if (position) begin(() => open("explore", position));
};
element("rules").onchange = () => begin(() => open(current, null));
element("corner").onchange = () => {
  remember({ poison: element("corner").value === "bottom" ? "bottom" : null });
  draw();
};

begin(async () => {
  ({ tables: state.tables, games } = await get("tables"));
  element("rules").append(...games.map((game) => new Option(game.rules)));
  element("corner").value = asked("poison") === "bottom" ? "bottom" : "top";
  const [rules, view] = [asked("rules") ?? "standard", asked("view") ?? ""];
  const known = games.some((game) => game.rules === rules);
  if (known) element("rules").value = rules;
  await open(Object.hasOwn(VIEWS, view) ? view : "explore", known ? asked("position") : null);
  if (!known) throw new Error(`This server has no tables for ${rules} rules.`);
});
