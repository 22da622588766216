// Where a table's bytes come from: the site's host, or the user's disk. The reader checks them.

import { SILENT_SECONDS, fetchFile } from "./host.js";
import { Failure } from "./network.js";

/** The status of a table's failure that trying again will not mend. */
export const LASTING = 501;

/** What `read` gives. `src/host.rs` has the same numbers. */
const [READ, PENDING, LOST] = [0, 1, 2];

/** A table of up to this size is fetched whole, which is quicker than a few rounds of ranges. */
const WHOLE_BYTES = 1 << 20;
/** A table of up to this size is fetched whole if its host cannot send ranges of it. */
const WITHOUT_RANGES_BYTES = 10e6;
/** Ranges this close are asked for as one, as a request costs more than so many bytes. */
const GAP_BYTES = 8 << 10;
const KEPT_BYTES = 64 << 20;
/** Browsers refuse thousands of requests at once. */
const LANES = 64;

/**
 * @typedef {{start: number, end: number}} Span
 * @typedef {(signal: AbortSignal) => Promise<void>} Job
 */

const COMPRESSES = "compresses the ranges that it sends to this browser";
const isCompressed = (/** @type {Headers} */ headers) => (headers.get("Content-Encoding") ?? "identity") !== "identity";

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

  /** @returns {Job[]} */
  takeJobs() {
    return [];
  }
}

export class HostedFile {
  /** @type {Map<string, Uint8Array>} By start and length, as the reader asks alike each time. */
  #kept = new Map();
  #keptBytes = 0;
  /** @type {Map<string, Span>} */
  #wanted = new Map();
  #url;

  /** @param {{name: string, bytes: number, url?: string}} listed It has a `url` if it is on another host. */
  constructor({ name, bytes, url = `tables/${encodeURIComponent(name)}` }) {
    this.#url = url;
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

  /**
   * A job for each request that the bytes wanted since the last call need.
   * @returns {Job[]}
   */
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
    return runs.map((run) => (signal) => this.#fetch(run, signal));
  }

  /** Drops all the bytes, as some of them are damaged. */
  forget() {
    this.#kept.clear();
    this.#keptBytes = 0;
  }

  /**
   * @param {Span & {parts: Span[]}} run
   * @param {AbortSignal} signal
   */
  async #fetch({ start, end, parts }, signal) {
    const isRange = this.isRemote;
    const changed = new Failure(`${this.name} is not the file that this site was built with. Reload the page; if that fails, the site must be built again.`, LASTING);
    /** @param {Response} response */
    const inspect = ({ status, headers }) => {
      if (!isRange) return;
      if (status !== 206) throw this.#withoutRanges("ignores range requests");
      if (isCompressed(headers)) throw this.#withoutRanges(COMPRESSES);
      // Another origin may hide this header, and a host may give `*` as the size. Checksums guard the bytes.
      const size = headers.get("Content-Range")?.match(/\/(\d+)$/)?.[1];
      if (size && Number(size) !== this.bytes) throw changed;
    };
    // Through its cache, a browser would send one file's requests one after another.
    /** @type {RequestInit} */
    const init = isRange ? { headers: { Range: `bytes=${start}-${end - 1}` }, cache: "no-store" } : { cache: "no-cache" };
    const unanswered = `The host of ${this.name} is not answering, or does not let this site read it (CORS).`;
    const began = performance.now();
    let bytes;
    try {
      bytes = await fetchFile(this.#url, this.name, { ...init, signal }, { unanswered, inspect });
    } catch (error) {
      const isRejected = isRange && /** @type {Failure} */ (error).message === unanswered && performance.now() - began < 1000 * SILENT_SECONDS;
      // It may have been a passing fault of the network after all, so this one is tried again.
      const failure = isRejected && (await this.#compresses(signal)) ? this.#withoutRanges(COMPRESSES, 0) : error;
      // The table has turned out to need fetching whole, which the next round does.
      if (isRange && !this.isRemote) return;
      throw failure;
    }
    if (bytes.length !== end - start) throw changed;
    for (const part of parts) {
      this.#kept.set(`${part.start}-${part.end}`, bytes.slice(part.start - start, part.end - start));
      this.#keptBytes += part.end - part.start;
    }
  }

  /**
   * Chromium rejects a compressed range as it would a broken link, so the host is asked afresh.
   * @param {AbortSignal} signal
   */
  async #compresses(signal) {
    let found = false;
    const inspect = (/** @type {Response} */ { headers }) => void (found = isCompressed(headers));
    await fetchFile(this.#url, this.name, { method: "HEAD", cache: "no-store", signal }, { inspect }).catch(() => {});
    return found;
  }

  /** @param {string} fault */
  #withoutRanges(fault, status = LASTING) {
    this.isRemote = this.bytes > WITHOUT_RANGES_BYTES;
    const size = Math.round(this.bytes / 1e6);
    return new Failure(`${this.name} is not used: its host ${fault}, and the whole of it is ${size} MB. Download it, and open it from your disk.`, status);
  }
}

/**
 * Does one round of requests, in parallel. The first failure ends the others.
 * @param {Job[]} jobs
 * @param {AbortSignal} [signal]
 * @param {() => void} [onDone] It is called after each.
 */
export async function fetchAll(jobs, signal, onDone) {
  const round = new AbortController();
  const end = () => round.abort();
  const waiting = jobs.values();
  const lane = async () => {
    for (const job of waiting) {
      await job(round.signal);
      onDone?.();
    }
  };
  signal?.addEventListener("abort", end);
  await Promise.all(Array.from({ length: LANES }, lane)).finally(end);
}
