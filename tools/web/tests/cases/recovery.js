// Mistakes and failures, and going on after them, at a phone's width.

import assert from "node:assert/strict";
import { pageTest } from "../support.js";

const PHONE = { tabs: ["phone"] };

pageTest("a game goes on after the server comes back, and the board never moves", { ...PHONE, ends: ["server"] }, async (user) => {
  const { host, open, settle, bite, cell, text, log, sees, place } = user;
  await open("view=play&position=10x10&level=perfect");
  const before = await place(cell(1, 1));
  await host.stop();
  await bite(9, 8);
  assert.match(await text("error"), /is not answering\. The page will go on when it is back\.$/);
  assert.ok(await sees("#error"));
  assert.deepEqual(await place(cell(1, 1)), before);
  await host.start();
  await user.untilText("log", /Opponent/);
  await settle();
  assert.equal(await text("error"), "");
  assert.deepEqual(await place(cell(1, 1)), before);
  assert.match((await log())[0], /^You: bite \(9,8\)/);
  await bite(1, 2);
  assert.match((await log())[2], /^You: bite \(1,2\)/);
});

pageTest("a reply that is refused is asked for again, but not before Retry-After", { ends: ["server"] }, async ({ host, open, click, cell, untilText, log }) => {
  await open("view=play&position=5x7");
  const times = [];
  host.faults["v1/reply"] = (_, response, usual) => (times.push(performance.now()) > 1 ? usual() : response.writeHead(503, { "Retry-After": 3 }).end("<h1>Busy</h1>"));
  await click(cell(5, 7));
  await untilText("log", /Opponent/);
  assert.equal((await log()).length, 2);
  assert.ok(times[1] - times[0] > 2900, String(times));
});

pageTest("a mistake in a field or a link is named, and leaves what there was", PHONE, async (user) => {
  const { open, after, click, bite, type, text, rows, log, sees } = user;
  await open("position=10x10");
  await bite(10, 10);
  for (const [typed, cause] of [["3,x", /^Bad position/], ["30x30", /30x30.* The tables here cover (2x60 and 16x16|16x16 and 2x60)\.$/]]) {
    await type(typed);
    assert.match(await text("error"), cause);
    assert.ok((await sees("#error")) && (await sees("#position")) && (await sees('[for="position"]')), typed);
    assert.equal(await user.read("#position", (field) => field.getAttribute("aria-describedby")), "error");
    assert.equal(await user.valueOf("position"), typed);
    assert.match(await rows(), /,10,9$/);
  }
  await after(click("#undo"));
  assert.match(await text("status"), /wins: bite \(2,2\)/);
  assert.equal(await text("error"), "");

  await open("position=3,x");
  assert.deepEqual([await text("status"), await text("values"), await rows(), await user.valueOf("position")], ["", "", "", "3,x"]);

  await open("view=play&position=6x7&level=perfect");
  await bite(6, 7);
  await user.fill("#start", "30x30");
  await after(click("#new-game"));
  assert.match(await text("error"), /30x30/);
  assert.ok((await sees("#error")) && (await sees("#start")));
  await bite(1, 3);
  assert.deepEqual([(await log()).length, await text("error")], [4, ""]);

  await open("view=play&position=3x4&moves=2.2,3.3");
  assert.match(await text("error"), /Move 2 is not legal/);
  await user.fill("#start", "4x7");
  await after(click("#new-game"));
  assert.deepEqual([await rows(), await text("error")], ["7,7,7,7", ""]);
});
