// The two things that can serve the page: `chomptb serve`, and a host of static files.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import sirv from "sirv";

/** `chomptb serve`, which comes back on the same port after a stop. */
export class Server {
  #port = "0";
  #child;

  constructor(tables) {
    this.tables = tables;
  }

  async start() {
    this.#child = spawn(process.env.CHOMPTB, ["serve", "--port", this.#port, "--dir", this.tables]);
    const [line] = await once(createInterface(this.#child.stderr), "line");
    this.url = new URL(line.split(" ").at(-1)).href;
    this.#port = new URL(this.url).port;
    return this;
  }

  async stop() {
    if (this.#child.kill("SIGKILL")) await once(this.#child, "exit");
  }
}

const PREFIX = "/class/notes";

/** A plain file server, with the site under a prefix. It notes each request for a table. */
export class Host {
  #port = 0;
  #server;
  ignoresRanges = false;
  /** @type {{range: string | undefined, bytes: number}[]} */
  requests = [];

  constructor(dir) {
    this.dir = dir;
  }

  async start() {
    const files = sirv(this.dir, { dev: true, etag: true });
    this.#server = createServer((request, response) => {
      if (!request.url.startsWith(`${PREFIX}/`)) return response.writeHead(404).end();
      request.url = request.url.slice(PREFIX.length);
      if (!request.url.startsWith("/tables/")) return files(request, response);
      this.#note(request, response);
      if (!this.ignoresRanges) return files(request, response);
      // It starts on the whole file and never ends, so only a page that hangs up can go on.
      this.hungUp = once(response, "close");
      response.writeHead(200).write(Buffer.alloc(1 << 16));
    });
    await once(this.#server.listen(this.#port, "127.0.0.1"), "listening");
    this.#port = this.#server.address().port;
    this.url = `http://127.0.0.1:${this.#port}${PREFIX}/`;
    return this;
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
