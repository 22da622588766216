// Questions to the back end, and the shapes of its answers. docs/http.md describes the routes.

import * as backend from "./backend.js";

/**
 * @typedef {{outcome: string | null, grundy: number | null, length: number | null, score?: number, score_text?: string}} Values
 * @typedef {{row: number | null, col: number | null, leaves: number[]}} Move
 * @typedef {Values & {position: number[], winning_bites: Move[], winning_moves?: Move[], moves: (Move & Values)[]}} Probe
 *
 * @typedef {"first" | "second"} Player
 * @typedef {object} Replay
 * @property {number[]} start
 * @property {Move[]} turns
 * @property {number[]} position
 * @property {boolean} over
 * @property {Player | null} winner
 * @property {number[]} [eaten]
 * @property {string[]} [eaten_text]
 * @property {{turn: number, winner: Player | null, better: Move} | null} slip
 *
 * @typedef {{done?: number, total?: number, kind?: string, fetching?: boolean}} Progress
 * @typedef {{status: number, body: any}} Answer A status of 0 means that a host did not answer.
 * @typedef {object} Wishes
 * @property {AbortSignal} signal
 * @property {(progress: Progress) => void} onProgress
 * @property {"thorough" | "scan"} [effort] For the static site: Grundy values and lengths are
 *   worth a wait; or the answer takes too many lookups to fetch them from a large table.
 * @typedef {object} Backend
 * @property {(url: string, wishes: Wishes) => Promise<Answer>} ask
 * @property {((file: File, wishes: Wishes) => Promise<Answer>) | undefined} openFile
 */

/** Answers that come sooner than this show no progress, which would only flicker. */
const SLOW_MS = 400;

export const canOpenFiles = Boolean(backend.openFile);

/** Why something could not be done, in words for the user. */
export class Failure extends Error {
  /**
   * @param {string} message
   * @param {number} status As in HTTP. The default is for a mistake of the user's.
   */
  constructor(message, status = 400) {
    super(message);
    this.status = status;
  }
}

/** Asks on behalf of one thing that the user did, under one game's rules. */
export class Asker {
  /**
   * @param {string} rules
   * @param {Wishes} wishes
   */
  constructor(rules, wishes) {
    this.rules = rules;
    this.wishes = wishes;
  }

  /**
   * @param {string} route
   * @param {Record<string, string>} query
   * @param {Wishes["effort"]} [effort]
   */
  get(route, query = {}, effort) {
    const url = `v1/${route}?${new URLSearchParams({ rules: this.rules, ...query })}`;
    return this.#body((wishes) => backend.ask(url, { ...wishes, effort }));
  }

  /** As `get`, for a route that draws lots. WebAssembly has no random numbers of its own.
   * @param {string} route
   * @param {Record<string, string>} query
   */
  draw(route, query) {
    return this.get(route, { ...query, seed: String(Math.floor(Math.random() * 2 ** 32)) });
  }

  /**
   * @param {string} position
   * @returns {Promise<Probe>}
   */
  probe(position, thorough = false) {
    return this.get("probe", { position, moves: "true" }, thorough ? "thorough" : undefined);
  }

  /**
   * @param {string} position
   * @param {string} played
   * @returns {Promise<Replay>}
   */
  replay(position, played = "") {
    return this.get("game", { position, played });
  }

  /**
   * @param {File} file
   * @returns {Promise<{rules: string}>}
   */
  open(file) {
    const { openFile } = backend;
    if (!openFile) throw new Failure("This page reads only its server's tables.");
    return this.#body((wishes) => openFile(file, wishes));
  }

  /** Lets the user see a move before the next is made. */
  async pause() {
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    await new Promise((resolve) => setTimeout(resolve, still ? 0 : 550));
    this.wishes.signal.throwIfAborted();
  }

  /** @param {(wishes: Wishes) => Promise<Answer>} ask */
  async #body(ask) {
    const { signal } = this.wishes;
    let [isSlow, latest] = [false, {}];
    const onProgress = (/** @type {Progress} */ progress) => {
      latest = progress;
      if (isSlow && !signal.aborted) this.wishes.onProgress(progress);
    };
    const timer = setTimeout(() => {
      isSlow = true;
      onProgress(latest);
    }, SLOW_MS);
    const { status, body } = await ask({ signal, onProgress }).finally(() => clearTimeout(timer));
    signal.throwIfAborted();
    if (status !== 200) throw new Failure(body.error, status);
    return body;
  }
}

/** @param {Probe} probed */
export function winning(probed) {
  return probed.winning_moves ?? probed.winning_bites;
}

/**
 * @param {Probe} probed
 * @param {Move} move
 */
export function wins(probed, move) {
  return winning(probed).some(({ row, col }) => row === move.row && col === move.col);
}

/**
 * One of some values as text, exact even past 2^53; or "" if it is not known.
 * @param {Values} values
 * @param {string} kind
 */
export function value(values, kind) {
  const exact = kind === "score" ? values.score_text : undefined;
  return String(exact ?? values[/** @type {keyof Values} */ (kind)] ?? "");
}
