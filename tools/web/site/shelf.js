// The tables that the worker has, and their troubles. A table that fails is named and left out, and
// is tried again in the background, so that it never blocks an answer that can do without it.

import { fetchFile } from "./host.js";
import { Failure } from "./network.js";
import { DiskFile, HostedFile, LASTING, fetchAll } from "./sources.js";

/**
 * @typedef {import("./engine.js").Source} Source
 * @typedef {import("./protocol.js").Answer} Answer
 */

const LISTING = { name: "tables.json" };
const FIRST_PAUSE_SECONDS = 1.5;
const LONGEST_PAUSE_SECONDS = 60;

export class Shelf {
  /** @type {Source[]} */
  sources = [];
  /** @type {Map<{name: string}, Failure>} Why each table that is left out is, or the list of them. */
  troubles = new Map();
  /** @type {Set<{name: string}>} Those that a file of the same name has taken the place of. */
  #replaced = new Set();
  /** @type {Set<Promise<void>>} The tries that are under way, or about to be. */
  #tries = new Set();
  /** @type {Set<{name: string}>} */
  #untried = new Set();
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  /** Whether some table has yet to be tried for the first time. */
  get isOpening() {
    return this.#untried.size > 0;
  }

  /** @param {{name: string}} source */
  isCurrent(source) {
    return !this.#replaced.has(source);
  }

  /**
   * Opens the tables that the site lists, in the background.
   * @param {(source: Source) => Answer} open
   */
  openListed(open) {
    this.#open(LISTING, async () => {
      const text = new TextDecoder().decode(await fetchFile(LISTING.name, LISTING.name, { cache: "no-cache" }));
      for (const listed of JSON.parse(text)) {
        if (this.sources.some((source) => source.name === listed.name && this.isCurrent(source))) continue;
        const source = new HostedFile(listed);
        this.sources.push(source);
        this.#open(source, () => this.#complete(source, () => open(source)));
      }
    });
  }

  /**
   * @param {File} file
   * @param {(source: Source) => Answer} open
   */
  openFile(file, open) {
    const source = new DiskFile(file);
    const namesakes = this.sources.filter(({ name }) => name === file.name);
    this.sources.push(source);
    const answer = open(source);
    for (const old of answer.status === 200 ? namesakes : [source]) {
      this.#replaced.add(old);
      this.troubles.delete(old);
    }
    this.#onChange();
    return answer;
  }

  /**
   * The table that an answer finds damaged or unreadable, if any.
   * @param {Answer} answer
   */
  blamedBy({ status, body }) {
    const isNamed = (/** @type {Source} */ { name }) => [`${name}:`, `cannot read ${name}:`].some((start) => body.error.startsWith(start));
    return status === 500 ? this.sources.find((source) => this.isCurrent(source) && isNamed(source)) : undefined;
  }

  /**
   * Leaves a table out until the call that it failed goes through.
   * @param {Source} source
   * @param {Failure} failure
   * @param {() => Answer} call
   */
  setAside(source, failure, call) {
    if (this.troubles.has(source)) return;
    this.troubles.set(source, failure);
    this.#onChange();
    if (source instanceof DiskFile || failure.status === LASTING) return;
    const pause = Math.max(FIRST_PAUSE_SECONDS, failure.wait);
    const next = this.#try(source, () => this.#complete(source, call), pause);
    if (pause === FIRST_PAUSE_SECONDS) this.#track(next);
  }

  /** Waits for the tries that may soon bring a table in, and says whether there were any. */
  async settle() {
    const hasTries = this.#tries.size > 0;
    while (this.#tries.size > 0) await Promise.all(this.#tries);
    return hasTries;
  }

  /**
   * @param {{name: string}} file
   * @param {() => Promise<void>} work
   */
  #open(file, work) {
    this.#untried.add(file);
    this.#track(this.#try(file, work, 0));
  }

  /** @param {Promise<void>} attempt */
  #track(attempt) {
    const tracked = attempt.finally(() => this.#tries.delete(tracked));
    this.#tries.add(tracked);
  }

  /**
   * Tries some work after a pause. If it fails, it is tried again after ever longer ones.
   * @param {{name: string}} file
   * @param {() => Promise<void>} work
   * @param {number} pause
   */
  async #try(file, work, pause) {
    if (pause > 0) await new Promise((resolve) => setTimeout(resolve, 1000 * pause));
    try {
      await work();
      this.troubles.delete(file);
    } catch (error) {
      const failure = error instanceof Failure ? error : new Failure(`${file.name} cannot be read (${error}).`, 500);
      if (this.isCurrent(file)) {
        this.troubles.set(file, failure);
        const longer = Math.min(2 * pause || FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS);
        if (failure.status !== LASTING) this.#try(file, work, Math.max(longer, failure.wait));
      }
    }
    this.#untried.delete(file);
    this.#onChange();
  }

  /**
   * Makes a call until it wants no more of a table's bytes.
   * @param {HostedFile} source
   * @param {() => Answer} call
   */
  async #complete(source, call) {
    for (;;) {
      const answer = call();
      const jobs = source.takeJobs();
      if (jobs.length === 0 && answer.status === 500) {
        source.forget();
        throw new Failure(answer.body.error, 500);
      }
      if (jobs.length === 0) return;
      await fetchAll(jobs);
    }
  }
}
