// The back end of the page that `chomptb serve` has built in: its HTTP routes.
// The static site has another file of this name, which answers the same routes in WebAssembly.

import { Failure, download, retryAfter } from "./network.js";

const unanswered = "The server is not answering. The page will go on when it is back.";

/** A little more than the server's own limit, which grows with its budget for solving. */
let seconds = 25;

/** @type {import("./answers.js").Backend} */
export const backend = {
  async ask({ url }, signal) {
    let wait = 0;
    try {
      const { response, bytes } = await download(url, { signal }, { seconds, unanswered });
      wait = retryAfter(response);
      const body = JSON.parse(new TextDecoder().decode(bytes));
      if (body.solve) seconds = 5 + Math.max(20, 10 * body.solve.seconds);
      return { status: response.status, body, wait };
    } catch {
      // A proxy answers in HTML for a server that is down, so that counts as no answer too.
      return new Failure(unanswered, 0, wait).answer;
    }
  },
};
