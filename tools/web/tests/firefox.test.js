// A smoke test of both back ends in the system's Firefox, driven by WebDriver BiDi.

import assert from "node:assert/strict";
import { test } from "node:test";
import { firefox } from "playwright-core";
import { BOTH, assertValues, probe } from "./support.js";
import { controls, onPath } from "./user.js";

test("Firefox explores and plays", async (context) => {
  const browser = await firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX ?? onPath("firefox-esr") ?? onPath("firefox") });
  context.after(() => browser.close());
  for (const [end, makeHost] of Object.entries(BOTH)) {
    const host = await makeHost().start();
    context.after(() => host.stop());
    const user = controls(await browser.newPage(), host.url);
    await user.open("position=15,14,9,9,2");
    await assertValues(user, probe("15,14,9,9,2"), "outcome");
    if (end === "site") {
      await user.type("30,2,1^20");
      assert.match(await user.text("values"), /Grundy13/);
    }
    await user.open("view=play&position=2x3&level=perfect");
    await user.bite(1, 2);
    assert.match(await user.text("status"), /You lose/);
  }
});
