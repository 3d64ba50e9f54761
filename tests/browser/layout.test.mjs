// What must stay inside the window.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";

import { Sandbox, settled } from "./support.mjs";
import { INDEXER } from "./workbench.mjs";

const COMPARISON = [
  `-diff_base=${path.join(INDEXER, "cpu-before.pb.gz")}`,
  path.join(INDEXER, "cpu-after.pb.gz"),
];

function cutOff(page, selector) {
  return page
    .locator(selector)
    .evaluateAll((controls) =>
      controls
        .filter(
          (control) =>
            control.getBoundingClientRect().right > control.ownerDocument.body.clientWidth,
        )
        .map((control) => control.ariaLabel ?? control.textContent),
    );
}

test("a narrow window cuts off no control", async (t) => {
  const sandbox = new Sandbox(t);
  const url = await sandbox.serve(...COMPARISON);
  const page = await sandbox.open(`${url}/ui/`, { viewport: { width: 420, height: 760 } });
  for (const view of ["flamegraph", "top", "graph", "source", "disasm", "symbols"]) {
    await page.goto(`${url}/ui/${view}`);
    await settled(page);
    assert.deepEqual(await cutOff(page, ":is(.app-header, .view-bar) :is(a, button)"), [], view);
  }
  await page.setViewportSize({ width: 700, height: 760 });
  assert.deepEqual(await cutOff(page, ".app-header > button"), []);
});

test("scrolling to a line does not move the header", async (t) => {
  const page = await new Sandbox(t).openLive(["-demo"], "source?match=main.hasWord");
  await page.locator(".code-row[aria-current]").waitFor();
  const overflow = (body) => body.ownerDocument.documentElement.scrollHeight - body.clientHeight;
  assert.equal(await page.locator("body").evaluate(overflow), 0);
  assert.equal((await page.locator(".app-header").boundingBox()).y, 0);
});
