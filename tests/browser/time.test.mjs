// The activity strip, the heatmap and the timeline, on a profile whose numbers can be checked by eye.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { drag, expectLines, parameter } from "./heap_parts.mjs";
import { timedRequests } from "./recordings.mjs";
import { Sandbox, eventually, expectText, settled, testLiveAndSaved } from "./support.mjs";
import {
  chips,
  details,
  detailsTitle,
  downloaded,
  openTab,
  press,
  searchBox,
  total,
} from "./workbench.mjs";

const PROFILE = timedRequests();
const SPAN = "18446744073709551614";
const ROW_HEIGHT = 19;
const AXIS_HEIGHT = 22;

const strip = (page) => page.getByRole("group", { name: "Activity over time" });
const heatmap = (page) => page.getByRole("group", { name: "Heatmap" });
const timeline = (page) => page.getByRole("application", { name: "Timeline" });
const laneNames = (page) => page.locator(".lane-name");
const tooltip = (page) => page.getByRole("tooltip");
const inView = (page) => page.getByText(/ in view$/);

/** The place in the page at a fraction of the canvas's width, and `down(height)` below its top. */
async function pointIn(locator, along, down) {
  const { x, y, width, height } = await locator.locator("canvas").boundingBox();
  return [x + along * width, y + down(height)];
}

const stripPoint = (page, along) => pointIn(strip(page), along, () => 20);
const rowPoint = (page, along, row) =>
  pointIn(timeline(page), along, () => (row + 0.5) * ROW_HEIGHT);
const cellPoint = (page, column, row) =>
  pointIn(
    heatmap(page),
    (column + 0.5) / 4,
    (height) => (height - AXIS_HEIGHT) * (1 - (row + 0.5) / 50),
  );

function expectParameter(page, name, expected) {
  return eventually(() => assert.equal(parameter(page, name), expected));
}

function colourAt(locator, [x, y]) {
  return locator.locator("canvas").evaluate(
    (canvas, [pageX, pageY]) => {
      const { left, top } = canvas.getBoundingClientRect();
      return [...canvas.getContext("2d").getImageData(pageX - left, pageY - top, 1, 1).data];
    },
    [x, y],
  );
}

testLiveAndSaved("ranges are chosen on the strip and the heatmap", async (open, sandbox) => {
  const page = await open([sandbox.write("profile", PROFILE)], "top");
  await expectText(total(page), /^5s/);
  await drag(page, await stripPoint(page, 1.95 / 3.9), await stripPoint(page, 2.45 / 3.9));
  await expectText(total(page), /^1s/);
  await expectText(chips(page), /Time range 1\.9\d*s:2\.4\d*s/);
  await settled(page);
  await page.mouse.click(...(await stripPoint(page, 0.1)));
  await expectText(total(page), /^5s/);

  await openTab(page, "Heatmap");
  const [calm, busy] = [await cellPoint(page, 1, 25), await cellPoint(page, 2, 25)];
  await eventually(async () => {
    const [[, calmGreen], [, busyGreen]] = [
      await colourAt(heatmap(page), calm),
      await colourAt(heatmap(page), busy),
    ];
    assert.ok(busyGreen < calmGreen, "the spike is darker");
  });
  await page.mouse.move(...busy);
  await expectText(tooltip(page), /^2\.5s – 2\.52s\s+cpu\s+200ms/);
  await drag(page, await cellPoint(page, 2, 49), await cellPoint(page, 1, 25));
  await expectParameter(page, "t", "1.5s:3s");
  await expectText(total(page), /^2\.5s/);
  await settled(page);
  const flame = page.getByRole("application", { name: "Flame graph" });
  await page.mouse.move(...(await pointIn(flame, 0.9, () => 1.5 * ROW_HEIGHT)));
  await expectText(tooltip(page), /^spike\s+Cumulative\s+1s/);

  await press(page, "Compare with the rest");
  await expectText(detailsTitle(page), "Summary");
  await expectText(details(page), /Your functions that changed.*spike/s);
  await expectText(total(page), /2\.5s → 2\.5s/);
  await heatmap(page).press("Backspace");
  await expectText(total(page), /^5s/);
});

testLiveAndSaved("the timeline zooms, pans and narrows to a span", async (open, sandbox) => {
  const page = await open([sandbox.write("profile", PROFILE)], "timeline");
  await expectLines(laneNames(page), ["thread 1 4s", "thread 2 1s"]);
  await page.mouse.move(...(await rowPoint(page, 0.6, 4)));
  await expectText(tooltip(page), /^spike\s+Duration\s+about 1s\s+Start\s+2s\s+On\s+thread 2/);

  await timeline(page).press("+");
  await expectParameter(page, "window", "1s:3s");
  await expectText(inView(page), "2 lanes, 2s in view");
  await drag(page, await rowPoint(page, 0.9, 8), await rowPoint(page, 0.1, 8));
  await expectParameter(page, "window", "2s:4s");
  await press(page, "Select this time");
  await expectText(total(page), /^3s/);
  await page.goBack();
  await press(page, "Reset zoom");
  await expectText(inView(page), "2 lanes, 4s in view");

  await laneNames(page).first().click();
  await page.locator('.lane-name[aria-expanded="false"]').waitFor();
  await page.mouse.move(...(await rowPoint(page, 0.6, 2)));
  await expectText(tooltip(page), new RegExp(`^GET /<b> · ${SPAN}`));
  await page.mouse.click(...(await rowPoint(page, 0.6, 2)));
  await expectParameter(page, "span", SPAN);
  await expectLines(laneNames(page), ["thread 2 1s"]);
  await expectText(inView(page), "1 lane, 1s in view");

  const trace = await downloaded(sandbox, page, async () => {
    await press(page, "Download");
    await page.getByRole("menuitem", { name: "Trace for Perfetto" }).click();
  });
  const slices = JSON.parse(fs.readFileSync(trace)).traceEvents.filter(({ ph }) => ph === "X");
  assert.deepEqual(
    slices.map(({ name, ts, dur }) => [name, ts, dur]),
    [["spike", 2e6, 1e6]],
  );
});

testLiveAndSaved("a regular expression dims the spans that it misses", async (open, sandbox) => {
  const page = await open([sandbox.write("profile", PROFILE)], "timeline?regex=t");
  await expectText(inView(page), /^2 lanes/);
  const spanColour = async () => colourAt(timeline(page), await rowPoint(page, 0.74, 3));
  await page.mouse.move(...(await rowPoint(page, 0.6, 3)));
  await expectText(tooltip(page), /^GET/);
  const plain = await spanColour();
  await searchBox(page).fill("^POST");
  await eventually(async () => assert.notDeepEqual(await spanColour(), plain));
  await searchBox(page).fill("^GET.*614$");
  await eventually(async () => assert.deepEqual(await spanColour(), plain));
});

test("lanes are fetched as they scroll into view", async (t) => {
  const sandbox = new Sandbox(t);
  const sample = (tid) => `app ${tid} 1.0: ${1000 - tid} cycles:\n\t 10 f (/bin/app)\n\n`;
  const script = Array.from({ length: 500 }, (_, tid) => sample(tid)).join("");
  const page = await sandbox.openLive([sandbox.write("script", script)], "timeline");
  await expectText(inView(page), /^500 lanes/);
  assert.ok((await laneNames(page).count()) < 100);
  await timeline(page).press("End");
  await page.getByTitle("app 499", { exact: true }).click({ button: "right" });
  await page.getByRole("menuitem", { name: "Only this thread" }).click();
  await expectLines(laneNames(page), ["app 499 501"]);
});

test("a profile with no times has no time views", async (t) => {
  const sandbox = new Sandbox(t);
  const page = await sandbox.openLive([sandbox.write("folded", "main;parse 3\n")], "top");
  await expectText(total(page), /^3/);
  assert.equal(await strip(page).count(), 0);
  assert.equal(await page.getByRole("link", { name: /Timeline|Heatmap/ }).count(), 0);
});
