// The WebAssembly module, which `src/lib.rs` makes. `src/host.rs` lists what it is given.

import { fetchFile } from "./host.js";
import { Failure } from "./network.js";

/**
 * @typedef {import("./protocol.js").Answer} Answer
 * @typedef {import("./sources.js").DiskFile | import("./sources.js").HostedFile} Source
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(nameLength: number, source: number, bytes: number) => void} open_table
 * @property {(urlLength: number, seconds: number) => void} ask
 * @typedef {object} Terms
 * @property {number} seconds How long it may solve, by the estimate.
 * @property {string} [kind] A kind of value that the answer must have.
 * @property {(source: Source) => boolean} mayUse
 * @property {(progress: import("./protocol.js").Progress) => boolean} [onProgress] It says whether to go on.
 */

/** A module with one function, which has no code and one local variable of the SIMD type. */
const SIMD_PROBE = [0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 3, 2, 1, 0, 10, 6, 1, 4, 1, 1, 123, 11];

async function compile() {
  if (!globalThis.WebAssembly?.validate(new Uint8Array(SIMD_PROBE))) {
    throw new Failure("This browser cannot run the solver, as it lacks WebAssembly with SIMD. Use Chrome 110, Firefox 119 or Safari 16.4, or a later one.", 400);
  }
  // Compiling as it arrives would need the host to know the type of a .wasm file.
  const code = await fetchFile("chomptb.wasm", "chomptb.wasm");
  if (!WebAssembly.validate(code)) throw new Failure("chomptb.wasm is damaged, or is not the file that this site was built with.", 500);
  return WebAssembly.compile(code);
}

/** @param {Source[]} sources The module knows each by its index. More may be added later. */
export async function loadEngine(sources) {
  /** @type {Terms} */
  let terms;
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
    may_use: (source) => terms.mayUse(sources[source]),
    report: (at, length, done, total) => terms.onProgress?.({ kind: textAt(at, length), done, total }) ?? true,
    set_answer: (status, at, length) => (answer = { status, body: JSON.parse(textAt(at, length)) }),
  };
  const engine = /** @type {Exports} */ (/** @type {unknown} */ ((await WebAssembly.instantiate(await compile(), { host })).exports));

  /** @type {(text: string, run: (length: number) => void) => Answer} */
  function call(text, run) {
    argument = new TextEncoder().encode(text);
    run(argument.length);
    return answer;
  }
  return {
    /** @type {(source: Source) => Answer} */
    open: (source) => call(source.name, (length) => engine.open_table(length, sources.indexOf(source), source.bytes)),
    /** @type {(url: string, terms: Terms) => Answer} */
    ask(url, given) {
      terms = given;
      return call(`${terms.kind ?? ""} /${url}`, (length) => engine.ask(length, terms.seconds));
    },
  };
}
