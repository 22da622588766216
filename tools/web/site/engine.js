// The WebAssembly module, which `src/lib.rs` makes. `src/host.rs` lists what it is given.

import { online, request } from "./protocol.js";

/**
 * @typedef {import("./protocol.js").Answer} Answer
 * @typedef {import("./sources.js").DiskFile | import("./sources.js").HostedFile} Source
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(nameLength: number, source: number, bytes: number, isRemote: boolean) => void} open_table
 * @property {(urlLength: number, seconds: number, isScan: boolean) => void} ask
 */

/**
 * @param {Source[]} sources
 * @param {(progress: import("./protocol.js").Progress) => void} onProgress
 */
export async function loadEngine(sources, onProgress) {
  let argument = new Uint8Array();
  /** @type {Answer} */
  let answer;
  /** Addresses are unsigned, and a view is made each time, as memory moves when it grows.
   * @type {(at: number, length: number) => Uint8Array} */
  const bytesAt = (at, length) => new Uint8Array(engine.memory.buffer, at >>> 0, length);
  /** @type {(at: number, length: number) => string} */
  const textAt = (at, length) => new TextDecoder().decode(bytesAt(at, length));

  /** @type {Record<string, (...numbers: number[]) => unknown>} */
  const host = {
    copy_argument: (at, length) => bytesAt(at, length).set(argument),
    read_at: (source, offset, at, length) => sources[source].read(offset, bytesAt(at, length)),
    report: (at, length, done, total) => onProgress({ kind: textAt(at, length), done, total }),
    set_answer: (status, at, length) => (answer = { status, body: JSON.parse(textAt(at, length)) }),
  };
  // Compiling as it arrives would need the host to know the type of a .wasm file.
  const code = await online((await request("chomptb.wasm")).arrayBuffer());
  const engine = /** @type {Exports} */ (/** @type {unknown} */ ((await WebAssembly.instantiate(code, { host })).instance.exports));

  /** @type {(text: string, run: (length: number) => void) => Answer} */
  function call(text, run) {
    argument = new TextEncoder().encode(text);
    run(argument.length);
    return answer;
  }
  return {
    /** @type {(source: Source) => Answer} */
    open: (source) => call(source.name, (length) => engine.open_table(length, sources.indexOf(source), source.bytes, source.isRemote)),
    /** @type {(url: string, seconds: number, isScan: boolean) => Answer} */
    ask: (url, seconds, isScan) => call(url, (length) => engine.ask(length, seconds, isScan)),
  };
}
