// A real Haskell program: followed while it runs, and then its eventlog.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";

import {
  caption,
  drag,
  expectLines,
  legend,
  parameter,
  plotPoint,
  summary,
  updates,
} from "./heap_parts.mjs";
import { ROOT, Sandbox, eventually, expectText, settled, testLiveAndSaved } from "./support.mjs";
import { openTab, press, rows, total } from "./workbench.mjs";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "profscope-"));
const program = path.join(folder, "leak");
const eventlog = path.join(folder, "leak.eventlog");

before(() => {
  const source = path.join(ROOT, "tests/e2e/programs/Leak.hs");
  const flags = ["-v0", "-prof", "-eventlog", "-rtsopts", "-outputdir", folder];
  execFileSync("ghc", [...flags, "-o", program, source]);
  execFileSync(program, ["+RTS", "-l"], { cwd: folder });
});
after(() => fs.rmSync(folder, { recursive: true }));

const rowsOf = (page, name) =>
  page.getByRole("grid", { name }).locator(".table-body").getByRole("row");

test("the page follows a running program, and keeps its zoom and filter", async (t) => {
  const sandbox = new Sandbox(t);
  const page = await sandbox.open(await sandbox.serve("-follow", "leak.hp"));
  let loads = 0;
  page.on("load", () => loads++);
  const leak = sandbox.spawn(program, "wait", "+RTS", "-hc", "-i0", "-A64m");
  const grow = async (steps) => {
    for (let step = 0; step < steps; step++) {
      leak.stdin.write("\n");
      await once(leak.stdout, "data");
    }
    const written = fs.readFileSync(path.join(sandbox.folder, "leak.hp"), "utf8");
    return written.match(/^END_SAMPLE/gm).length;
  };
  await expectText(caption(page), new RegExp(`the largest of ${await grow(4)}$`));
  await expectText(updates(page), "Live");

  const hoard = legend(page).getByRole("button").first();
  await expectText(hoard, /hoard/);
  await hoard.click({ button: "right" });
  await page.getByRole("menuitem", { name: "Keep only this band" }).click();
  await expectText(page.locator(".heap-band-count"), "1 band");
  const peak = async () => await rows(page).first().getByRole("gridcell").nth(3).innerText();
  const peakBefore = await peak();
  await drag(page, await plotPoint(page, 0.01), await plotPoint(page, 0.5));
  await page.mouse.click(...(await plotPoint(await settled(page), 0.99)));
  await expectText(caption(page), /picked from/);
  const shown = async () => [
    page.url(),
    await summary(await settled(page)).innerText(),
    await total(page).innerText(),
  ];
  const zoomed = await shown();
  assert.notEqual(parameter(page, "t"), null);

  await expectText(caption(page), new RegExp(`picked from ${await grow(4)}$`));
  assert.deepEqual(await shown(), zoomed);
  await press(page, "Reset zoom");
  await eventually(async () => {
    const growth = parseFloat(await peak()) / parseFloat(peakBefore);
    assert.ok(growth > 1.9 && growth < 2.1, `twice the steps kept ${growth} times as much`);
  });
  assert.equal(await rows(page).count(), 1);
  assert.equal(loads, 0);
});

testLiveAndSaved("an eventlog's spans, events, summary and heap size", async (open, sandbox) => {
  const page = await open([eventlog]);
  const [spans, events] = [rowsOf(page, "Spans"), rowsOf(page, "Events")];
  const reported = sandbox.run("-spans", "-csv", eventlog).trim().split("\n").slice(1);
  await expectLines(
    spans.locator("> :first-child"),
    reported.map((line) => line.split(",")[0]),
  );
  await expectText(spans.filter({ hasText: "step" }), /^step\s+5\s/);
  await eventually(async () => {
    const lane = await page.locator(".span-lane").first().boundingBox();
    const axisLength = await page.locator(".spans > canvas").evaluate((canvas) => {
      const line = canvas.getContext("2d").getImageData(0, 0, canvas.width, 1).data;
      return new Uint32Array(line.buffer).filter((pixel, _, [blank]) => pixel !== blank).length;
    });
    assert.ok(Math.abs(axisLength - lane.width) <= 2, `${axisLength} under ${lane.width}`);
  });
  const run = page.getByRole("complementary", { name: "Summary" });
  await expectText(run, /Mutator.*GC.*Generation 1.*worker-[12]/s);

  await page.getByRole("textbox", { name: "Find spans and events" }).fill("JOB");
  await expectLines(spans.locator("> :first-child"), ["job"]);
  await eventually(async () => assert.equal(await events.count(), 6));
  await press(page, "Markers");
  await expectLines(events.locator("> :last-child"), ["job", "job"]);
  await press(page, "All");
  await page.getByRole("textbox", { name: "Find spans and events" }).fill("");

  await events.filter({ hasText: "START workers" }).click({ button: "right" });
  await page.getByRole("menuitem", { name: "Start the time range here" }).click();
  await spans.filter({ hasText: "step" }).waitFor({ state: "detached" });
  await press(page, "Reset zoom");

  await openTab(page, "Heap");
  await expectText(legend(page), /heap size\s+[\d.]+MB\s+live bytes\s+[\d.]+[kM]B/);
  await openTab(page, "Events");
  await spans.filter({ hasText: "step" }).getByText("step").dblclick();
  await expectText(rows(page).first(), /step/);
  assert.equal(parameter(page, "f"), "?functions:step");
});
