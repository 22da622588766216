// What serves the page in a test: a host that can be made slow or faulty, in front of either
// `chomptb serve` or a folder of static files.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import sirv from "sirv";

/** The page must work under any path. */
const PREFIX = "/class/notes";

/** Starts `chomptb serve`, and gives a handler that passes requests on to it. */
export async function startServer(tables) {
  const child = spawn(process.env.CHOMPTB, ["serve", "--port", "0", "--dir", tables]);
  const [line] = await once(createInterface(child.stderr), "line");
  const url = new URL(line.split(" ").at(-1));
  function handle(request, response) {
    const passed = forward(new URL(request.url, url), { headers: { ...request.headers, host: url.host } });
    passed.on("response", (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)));
    passed.on("error", () => response.destroy()).end();
  }
  return { handle, stop: () => child.kill("SIGKILL") };
}

export const folder = (dir) => sirv(dir, { dev: true, etag: true });

export class Host {
  #port = 0;
  #server;
  #gate;
  /** Milliseconds that are added to each request. */
  delay = 0;
  /** Handlers that take the place of the usual one, by the start of the path. They get it too. */
  faults = {};
  /** Scripts that take the place of the page's own, by their paths. */
  scripts = {};
  /** @type {{range: string | undefined, bytes: number}[]} The requests for tables. */
  requests = [];

  constructor(handle) {
    this.handle = handle;
  }

  async start() {
    this.#server = createServer(async (request, response) => {
      if (!request.url.startsWith(`${PREFIX}/`)) return response.writeHead(404).end();
      request.url = request.url.slice(PREFIX.length);
      if (request.url.startsWith("/tables/")) this.#note(request, response);
      await this.#gate;
      if (this.delay > 0) await setTimeout(this.delay);
      if (this.scripts[request.url]) return response.writeHead(200, { "Content-Type": "text/javascript" }).end(this.scripts[request.url]);
      const usual = () => this.handle(request, response);
      const fault = Object.entries(this.faults).find(([path]) => request.url.startsWith(`/${path}`))?.[1];
      return fault ? fault(request, response, usual) : usual();
    });
    await once(this.#server.listen(this.#port, "127.0.0.1"), "listening");
    this.#port = this.#server.address().port;
    this.url = `http://127.0.0.1:${this.#port}${PREFIX}/`;
    return this;
  }

  /** Answers nothing while some steps run. */
  async holding(steps) {
    let release;
    this.#gate = new Promise((resolve) => (release = resolve));
    await steps().finally(release);
  }

  #note(request, response) {
    const noted = { range: request.headers.range, bytes: 0 };
    this.requests.push(noted);
    response.on("pipe", (file) => file.on("data", (piece) => (noted.bytes += piece.length)));
  }

  /** The requests for tables since the last call, and their bytes. */
  takeTraffic() {
    const requests = this.requests.splice(0);
    return { requests: requests.length, bytes: requests.reduce((sum, { bytes }) => sum + bytes, 0) };
  }

  async stop() {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
  }
}
