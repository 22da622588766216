// Opens positions on a built site, each in a new browser profile, and prints what they took.
// Usage: node tools/web/measure.js DIR POSITION...

import { Host, folder } from "./tests/hosts.js";
import { controls, launch, watchWorkers } from "./tests/user.js";

const [dir, ...positions] = process.argv.slice(2);
const [host, browser] = await Promise.all([new Host(folder(dir)).start(), launch("chrome")]);
try {
  for (const position of positions) {
    const page = await (await browser.createBrowserContext()).newPage();
    await page.evaluateOnNewDocument(watchWorkers);
    const user = controls(page, host.url);
    await user.open(new URLSearchParams({ position }));
    const [ms, rounds] = await page.evaluate(() => [performance.now(), globalThis.seen.rounds]);
    const { requests, bytes } = host.takeTraffic();
    const said = (await user.text("status")) || (await user.text("error"));
    console.log(`${position}: ${(ms / 1e3).toFixed(2)} s, ${(bytes / 1e6).toFixed(2)} MB of tables, ${requests} requests, ${rounds} rounds. ${said}`);
    await page.close();
  }
} finally {
  await Promise.all([host.stop(), browser.close()]);
}
