// Where a table's bytes come from: the site's host, or the user's disk. The reader checks them.

import { HostFailure, online, request } from "./protocol.js";

/** What `read` gives. `src/host.rs` has the same numbers. */
const [READ, PENDING, LOST] = [0, 1, 2];

/** A table of up to this size is fetched whole, which is quicker than a few rounds of ranges. */
const WHOLE_BYTES = 1 << 20;
/** Ranges this close are asked for as one, as a request costs more than so many bytes. */
const GAP_BYTES = 8 << 10;
const KEPT_BYTES = 64 << 20;
/** Browsers refuse thousands of requests at once. */
const LANES = 64;

/** @typedef {{start: number, end: number}} Span */

export class DiskFile {
  isRemote = false;

  /** @param {File} file */
  constructor(file) {
    this.file = file;
    this.name = file.name;
    this.bytes = file.size;
  }

  /**
   * @param {number} start
   * @param {Uint8Array} buffer
   */
  read(start, buffer) {
    try {
      buffer.set(new Uint8Array(new FileReaderSync().readAsArrayBuffer(this.file.slice(start, start + buffer.length))));
      return READ;
    } catch {
      return LOST;
    }
  }
}

export class HostedFile {
  /** @type {Map<string, Uint8Array>} By start and length, as the reader asks alike each time. */
  #kept = new Map();
  #keptBytes = 0;
  /** @type {Map<string, Span>} */
  #wanted = new Map();

  /** @param {{name: string, bytes: number}} listed */
  constructor({ name, bytes }) {
    this.name = name;
    this.bytes = bytes;
    this.isRemote = bytes > WHOLE_BYTES;
  }

  /**
   * Fills the buffer, or notes that its bytes are wanted.
   * @param {number} offset
   * @param {Uint8Array} buffer
   */
  read(offset, buffer) {
    const [start, end] = this.isRemote ? [offset, offset + buffer.length] : [0, this.bytes];
    const kept = this.#kept.get(`${start}-${end}`);
    if (kept) buffer.set(kept.subarray(offset - start, offset - start + buffer.length));
    else if (start < end) this.#wanted.set(`${start}-${end}`, { start, end });
    return kept || start === end ? READ : PENDING;
  }

  /** Drops the oldest bytes past the limit. It is for between questions, which may need them all. */
  trim() {
    for (const [key, bytes] of this.#kept) {
      if (this.#keptBytes <= KEPT_BYTES) break;
      this.#kept.delete(key);
      this.#keptBytes -= bytes.length;
    }
  }

  /** A job for each request that the bytes wanted since the last call need. */
  takeJobs() {
    /** @type {(Span & {parts: Span[]})[]} */
    const runs = [];
    for (const span of [...this.#wanted.values()].sort((a, b) => a.start - b.start)) {
      const last = runs.at(-1);
      if (last && span.start <= last.end + GAP_BYTES) {
        last.end = Math.max(last.end, span.end);
        last.parts.push(span);
      } else {
        runs.push({ ...span, parts: [span] });
      }
    }
    this.#wanted.clear();
    return runs.map((run) => async (/** @type {AbortSignal} */ signal) => {
      const bytes = await this.#fetch(run, signal);
      for (const { start, end } of run.parts) {
        this.#kept.set(`${start}-${end}`, bytes.slice(start - run.start, end - run.start));
        this.#keptBytes += end - start;
      }
    });
  }

  /**
   * @param {Span} span
   * @param {AbortSignal} signal
   */
  async #fetch({ start, end }, signal) {
    // Through its cache, a browser would send one file's requests one after another.
    const options = this.isRemote ? { headers: { Range: `bytes=${start}-${end - 1}` }, cache: /** @type {const} */ ("no-store") } : {};
    const response = await request(`tables/${encodeURIComponent(this.name)}`, { ...options, signal });
    const changed = `${this.name} is not the file that this site was built with. Reload the page; if that fails, the site must be built again.`;
    if (this.isRemote && response.headers.get("Content-Range") !== `bytes ${start}-${end - 1}/${this.bytes}`) {
      await response.body?.cancel();
      const size = Math.round(this.bytes / 1e6);
      throw new HostFailure(response.status === 206 ? changed : `${this.name} is not used: this site's host ignores range requests, and would send all ${size} MB. Serve the site from one that takes them, or download the table and open it from your disk.`);
    }
    const bytes = new Uint8Array(await online(response.arrayBuffer()));
    if (bytes.length !== end - start) throw new HostFailure(changed);
    return bytes;
  }
}

/**
 * Does one round of requests, in parallel. The first failure ends the others.
 * @param {((signal: AbortSignal) => Promise<void>)[]} jobs
 * @param {AbortSignal} signal
 * @param {(progress: import("./protocol.js").Progress) => void} report
 */
export async function fetchAll(jobs, signal, report) {
  const [ended, waiting, total] = [new AbortController(), jobs.values(), jobs.length];
  let done = 0;
  report({ fetching: true, done, total });
  const lane = async () => {
    for (const job of waiting) {
      await job(AbortSignal.any([signal, ended.signal]));
      report({ fetching: true, done: ++done, total });
    }
  };
  await Promise.all(Array.from({ length: LANES }, lane)).finally(() => ended.abort());
}
