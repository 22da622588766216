// The static site on hosts that behave as real ones do.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { folder } from "../hosts.js";
import { LARGE, assertValues, inWork, pageTest, probe, weighted } from "../support.js";

const SITE = { ends: ["site"] };
const BARE = { ends: ["bare"] };
/** Only the large table covers it, and it is quick to solve without that. */
const SPARSE = "16,14,9,4,2,1,1,1,1,1,1,1,1,1";
const large = readFileSync(inWork("tables", LARGE));

const text = (body) => (_, response) => response.end(body);
const status = (code, headers) => (_, response) => response.writeHead(code, headers).end();
const frontPage = (_, response) => response.writeHead(200, { "Content-Type": "text/html" }).end("<!doctype html><h1>Home</h1>");

/** Serves some bytes, and ranges of them with the headers that a host would give. */
function ranges(bytes, headers = (start, end) => ({ "Content-Range": `bytes ${start}-${end}/${bytes.length}` })) {
  return (request, response) => {
    const [start, end] = request.headers.range?.match(/\d+/g).map(Number) ?? [];
    if (start === undefined) response.writeHead(200, { "Content-Length": bytes.length }).end(bytes);
    else response.writeHead(206, headers(start, end)).end(bytes.subarray(start, end + 1));
  };
}

/** Fails the first request, and notes the time of each. */
function failingOnce(fault, times = []) {
  return (request, response, usual) => (times.push(performance.now()) > 1 ? usual() : fault(request, response));
}

pageTest("a stalled request for the module is made again", { ...BARE, stalls: true }, async ({ host, visit, untilText }) => {
  host.faults["chomptb.wasm"] = failingOnce((_, response) => response.writeHead(200).write("\0asm"));
  await visit("position=3x4");
  await untilText("status", /wins: bite \(2,3\)/);
});

pageTest("a stalled range is given up, and the position is solved instead", { ...SITE, stalls: true }, async (user) => {
  await user.visit("position=3x4");
  await user.untilText("files-text", /16x16/);
  user.host.faults[`tables/${LARGE}`] = () => {};
  await user.type(SPARSE);
  await assertValues(user, probe(SPARSE), "outcome");
  assert.match(await user.text("unread"), /16x16\.outcome\.chomp is not answering/);
});

pageTest("tables that fail are named, block nothing, and are tried again", SITE, async (user) => {
  const { host, open, until } = user;
  const times = [];
  const small = readFileSync(inWork("tables", "4x5.crosses.outcome.chomp"));
  let isBusy = true;
  host.faults = {
    "tables/3x4": (request, response, usual) => (times.push(performance.now()) && isBusy ? status(503, { "Retry-After": 3 })(request, response) : usual()),
    "tables/2x60.outcome": status(404),
    "tables/2x60.grundy": frontPage,
    "tables/4x5.crosses.outcome": text(small.map((byte, at) => byte ^ Number(at === 20))),
    "tables/12x12": ranges(large),
  };
  await open("position=3x4");
  await assertValues(user, probe("3x4"), "outcome");
  const unread = await user.text("unread");
  const causes = [/status 503 for 3x4/, /status 404 for 2x60\.outcome/, /web page in place of 2x60\.grundy/, /4x5\.crosses\.outcome\.chomp: /, /12x12\.grundy\.chomp is not the file that this site was built with/];
  for (const cause of causes) assert.match(unread, cause);

  // A link that needs one of them opens by itself when that is back.
  await open(`rules=${weighted(3, 4)}`);
  assert.match(await user.text("error"), /no table here/);
  isBusy = false;
  await until(() => document.querySelector(".winning"));
  await assertValues(user, probe("3x4", "weighted:small.csv"), "score");
  assert.ok(times[1] - times[0] > 2900, String(times));
});

pageTest("a damaged page never gives a value, and the table is used again once it is mended", SITE, async (user) => {
  const { host, open, type, until } = user;
  await open("position=3x4");
  const spoilt = Buffer.from(large);
  for (let at = 0; at < spoilt.length; at += 1000) spoilt[at] ^= 1;
  // The header and the checksums have been read, so it is the pages that this spoils.
  host.faults[`tables/${LARGE}`] = ranges(spoilt);
  await type(SPARSE);
  await assertValues(user, probe(SPARSE), "outcome");
  assert.match(await user.text("unread"), /16x16\.outcome\.chomp: .*checksum/);
  host.faults = {};
  await until(() => !document.getElementById("unread").textContent);
});

pageTest("a game goes on without the host of its table", SITE, async ({ host, open, bite, text, log, until }) => {
  await open("view=play&position=13x14&level=perfect");
  await host.stop();
  await bite(9, 8);
  assert.equal((await log()).length, 2);
  assert.match(await text("unread"), /16x16\.outcome\.chomp is not answering/);
  await host.start();
  await until(() => !document.getElementById("unread").textContent);
});

pageTest("a table on another host is read with its range header hidden or starred, if CORS allows", BARE, async (user) => {
  const { host, addHost, open, reload } = user;
  let allowed = {};
  const other = await addHost((request, response) => {
    for (const [name, value] of Object.entries(allowed)) response.setHeader(name, value);
    if (request.url.startsWith("/tables/")) ranges(large, (start, end) => ({ "Content-Range": `bytes ${start}-${end}/*` }))(request, response);
    else (request.url === "/page" ? frontPage : status(404))(request, response);
  });
  const script = fileURLToPath(new URL("../../build.sh", import.meta.url));
  const build = (path) => promisify(execFile)(script, [inWork("linked"), other.url + path], { env: { ...process.env, no_proxy: "127.0.0.1" } });
  await assert.rejects(build("missing"), /upload the table first/);
  await assert.rejects(build("page"), /is not a table/);
  await build(`tables/${LARGE}?raw=1`);
  host.handle = folder(inWork("linked"));

  await open(`position=${SPARSE}`);
  assert.match(await user.text("unread"), /16x16\.outcome\.chomp .* does not let this site read it \(CORS\)/);
  for (const exposed of ["", "Content-Range"]) {
    allowed = { "Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": exposed };
    await reload();
    await user.type(exposed ? "16x15" : "15x16");
    await assertValues(user, probe(exposed ? "16x15" : "15x16"), "outcome");
    assert.deepEqual([await user.text("unread"), await user.text("files-text")], ["", `Tables: ${LARGE}.`]);
  }
  assert.ok(other.requests.filter(({ range }) => range).length > 10);
});

pageTest("without ranges, a table of a few MB is fetched whole, and a large one is explained", { ...BARE, tabs: ["desktop", "firefox"] }, async (user) => {
  const { host, open } = user;
  const packed = gzipSync(large.subarray(0, 1e5));
  const hangUps = [];
  const listing = [{ name: LARGE, bytes: large.length }, { name: "ignored", bytes: 500e6 }, { name: "compressed", bytes: 50e6 }];
  host.faults = {
    "tables.json": text(JSON.stringify(listing)),
    [`tables/${LARGE}`]: text(large),
    "tables/compressed": (request, response) => ranges(packed)(request, response.setHeader("Content-Encoding", "gzip")),
    // It starts on the whole file and never ends, so only a page that hangs up can go on.
    "tables/ignored": (_, response) => {
      hangUps.push(once(response, "close"));
      response.writeHead(200).write(Buffer.alloc(1 << 16));
    },
  };
  await open(`position=${SPARSE}`);
  await assertValues(user, probe(SPARSE), "outcome");
  assert.equal(await user.text("files-text"), `Tables: ${LARGE}.`);
  assert.match(await user.text("unread"), /ignored is not used: its host ignores range requests, and the whole of it is 500 MB/);
  assert.match(await user.text("unread"), /compressed is not used: its host compresses the ranges/);
  assert.equal((await Promise.all(hangUps)).length, 1);
});

pageTest("a front page in place of a file, or an old browser, is named as the cause", SITE, async (user) => {
  const { host, open, after, click, reload } = user;
  host.faults = { "engine.js": frontPage };
  await open("position=3x4");
  assert.match(await user.text("error"), /sends a web page in place of engine\.js/);
  host.faults = { "chomptb.wasm": frontPage };
  await after(click("#retry"));
  assert.match(await user.text("error"), /sends a web page in place of chomptb\.wasm/);
  host.faults = { "tables.json": frontPage };
  await after(click("#retry"));
  assert.match(await user.text("unread"), /sends a web page in place of tables\.json/);
  await assertValues(user, probe("3x4"), "outcome");

  const worker = readFileSync(inWork("site", "worker.js"), "utf8");
  host.faults = {};
  host.scripts["/worker.js"] = `WebAssembly.validate = () => false; ${worker}`;
  await reload();
  assert.match(await user.text("error"), /lacks WebAssembly with SIMD/);
  host.scripts["/worker.js"] = `delete AbortSignal.any; ${worker}`;
  await reload();
  await user.type(SPARSE);
  await assertValues(user, probe(SPARSE), "outcome");
  assert.equal(await user.text("unread"), "");
});
