// The back end of the page that `chomptb serve` has built in: its HTTP routes.
// The static site has another file of this name, which answers the same routes in WebAssembly.

/** @type {import("./api.js").Backend["ask"]} */
export async function ask(url, { signal }) {
  try {
    const response = await fetch(url, { signal });
    return { status: response.status, body: await response.json() };
  } catch {
    // A proxy answers in HTML for a server that is down, so that counts as no answer too.
    return { status: 0, body: { error: "The server is not answering. The page will go on when it is back." } };
  }
}

/** @type {import("./api.js").Backend["openFile"]} */
export const openFile = undefined;
