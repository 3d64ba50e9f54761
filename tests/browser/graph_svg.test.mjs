// The call graph that -svg and -web write.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { launchChromium } from "./chromium.mjs";
import { PROFSCOPE } from "./support.mjs";

test("the SVG call graph zooms about the pointer, pans, and fits again", async (t) => {
  const svg = execFileSync(PROFSCOPE, ["-svg", "-"], { input: "main;parse 3\nmain;draw 1\n" });
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`data:image/svg+xml;base64,${svg.toString("base64")}`);
  const measure = async () => {
    const { x, y, width, height } = await page.locator("#node1 polygon").boundingBox();
    return { x: x + width / 2, y: y + height / 2, width };
  };
  const assertNear = (a, b) => assert.ok(Math.abs(a - b) < 3, `${a} is not near ${b}`);

  const fitted = await measure();
  await page.mouse.move(fitted.x, fitted.y);
  await page.mouse.wheel(0, -300);
  await page.waitForFunction(
    (width) => document.querySelector("#node1 polygon").getBoundingClientRect().width > width,
    1.5 * fitted.width,
  );
  await page.mouse.down();
  await page.mouse.move(fitted.x - 40, fitted.y);
  await page.mouse.up();
  const moved = await measure();
  assertNear(moved.x, fitted.x - 40);
  assertNear(moved.y, fitted.y);

  await page.mouse.dblclick(5, 5);
  assert.deepEqual(await measure(), fitted);
});
