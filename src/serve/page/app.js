// The frame around the views: their tabs, the settings that they share, and the update that
// follows every action and every answer.

import * as answers from "./answers.js";
import * as atlas from "./atlas.js";
import { backend } from "./backend.js";
import * as board from "./board.js";
import { catalogue, gameOf, offered, refresh } from "./catalogue.js";
import { all, element, fill, make, patch } from "./dom.js";
import * as explore from "./explore.js";
import * as learn from "./learn.js";
import { mayPass } from "./network.js";
import { say, showFailure, showProgress } from "./notices.js";
import { explain } from "./opening.js";
import * as play from "./play.js";
import * as puzzles from "./puzzles.js";
import { act, actInTurn, isPausing, rulesInForce, start, state, step, views } from "./state.js";
import { sentence } from "./words.js";

/** @typedef {import("./catalogue.js").Game} Game */

const RULES = new Map(Object.entries({
  standard: "A bite removes a cell and all past it. Whoever faces the poison alone has lost.",
  bounded: "As Chomp, but a bite may remove only so many cells. Pale cells would remove more.",
  skew: "A corner is absent, and there is no poison. The last bite wins.",
  crosses: "As Chomp, but you may also delete a row or column other than the first.",
  weighted: "Any bite, until the bar is gone. Each cell has a worth; eat as little as you can.",
}));

let drawnView = "";
let filesOpening = 0;

function drawFrame() {
  const rules = rulesInForce();
  for (const tab of all("[data-view]")) patch(tab, { ariaCurrent: String(tab.dataset.view === state.view) });
  for (const panel of all("[data-panel]")) patch(panel, { hidden: panel.dataset.panel !== state.view });
  const { position } = views[state.view].write().fields;
  const title = [document.querySelector("nav [aria-current=true]")?.textContent, position, "· Chomp"].filter(Boolean).join(" ");
  if (document.title !== title) document.title = title;

  fill("rules", [...new Set([...offered(), rules])], (name) => new Option(name));
  patch("rules", { value: rules, disabled: state.view === "learn" });
  patch("rules-text", { textContent: RULES.get(rules.split(":")[0]) ?? "" });
  patch("rules-note", { textContent: state.rulesNote });
  patch("corner", { value: state.isUpsideDown ? "bottom" : "top" });
  const files = catalogue.tables.map((table) => table.file).filter((file) => !file.startsWith("built-in"));
  patch("files-text", { textContent: files.length > 0 ? `Tables: ${files.join(", ")}.` : "With no table, positions are solved in this browser." });
  fill("unread", catalogue.unread ?? [], (why) => make("p", why));
}

/**
 * What has gone wrong, if anything has.
 * @param {Game | undefined} game
 */
function failure(game) {
  const answer = answers.failure();
  if (state.mistake) return state.mistake;
  if (answer) return { message: explain(answer, game), canRetry: !answers.isRefusal(answer) && !mayPass(answer.status) };
  if (game || catalogue.games.length === 0 || catalogue.opening) return undefined;
  return { message: `There is no table here for ${rulesInForce()} rules. Choose others under Rules.` };
}

function update() {
  let game;
  do {
    answers.forgetWants();
    refresh();
    game = gameOf(rulesInForce());
  } while (game && step(game));

  if (drawnView !== state.view) {
    board.clear();
    atlas.clear();
  }
  drawnView = state.view;
  drawFrame();
  const isShown = views[state.view].draw(game);
  answers.askNext();

  const failed = failure(game);
  if (!isShown) {
    // A board that will be replaced stays in its place meanwhile, so that nothing jumps.
    if (failed && !mayPass(answers.failure()?.status ?? 200)) board.clear();
    else board.fade();
    atlas.clear();
    say(failed ? "" : "Opening…");
  }
  showFailure(failed);
  showProgress(answers.progress());
  board.scroll();
  patch("stage", { ariaBusy: String(answers.isAsking() || isPausing() || filesOpening > 0 || Boolean(catalogue.opening && !failed)) });
}

/** @param {File} file */
async function openFile(file) {
  act(() => filesOpening++, "replace");
  const answer = await backend.openFile?.(file);
  act(() => {
    filesOpening--;
    if (answer?.status === 200) state.rules = answer.body.rules;
    else state.mistake = { message: sentence(answer?.body.error), field: "file" };
  });
}

for (const tab of all("[data-view]")) {
  tab.onclick = () => act(() => {
    state.view = tab.dataset.view ?? "";
    // A server's tables come and go.
    answers.expire("tables");
  });
}
board.listen((aim) => actInTurn((game) => views[state.view].move?.(game, aim)));
element("rules").onchange = () => act(() => (state.rules = element("rules").value));
element("corner").onchange = () => act(() => (state.isUpsideDown = element("corner").value === "bottom"), "replace");
element("cancel").onclick = answers.cancel;
element("retry").onclick = () => {
  answers.forgetFailures();
  update();
};
backend.onTablesChanged = () => {
  answers.expire("tables");
  update();
};

element("files").hidden = !backend.openFile;
element("file").onchange = () => {
  const file = /** @type {HTMLInputElement} */ (element("file")).files?.[0];
  // Choosing the same file again must count as a change.
  element("file").value = "";
  if (file) openFile(file);
};

element("unstarted").remove();
start({ explore, play, puzzles, learn, atlas }, update);
