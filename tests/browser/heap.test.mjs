// The Heap view on a small .hp file, whose numbers can be checked by eye.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import {
  caption,
  chart,
  drag,
  expectBands,
  expectLines,
  legend,
  paintedBand,
  parameter,
  plotPoint,
  summary,
  updates,
} from "./heap_parts.mjs";
import {
  CORPUS,
  Sandbox,
  eventually,
  expectText,
  needsCorpus,
  settled,
  testLiveAndSaved,
} from "./support.mjs";
import { downloaded, openTab, press, rows, searchBox, total } from "./workbench.mjs";

const HEAD = 'JOB "toy"\nDATE "today"\nSAMPLE_UNIT "seconds"\nVALUE_UNIT "bytes"\n';
const MARKUP = "<img src=x>";

/** In kB: `steady` is the largest, `spike` varies most, and `leak` grows most. */
function census(second) {
  const sizes = { steady: 50, leak: 2 * second + 2, spike: second === 4 ? 200 : 1, [MARKUP]: 1 };
  const lines = Object.entries(sizes).map(([name, size]) => `${name}\t${1024 * size}\n`);
  return `BEGIN_SAMPLE ${second}.0\n${lines.join("")}END_SAMPLE ${second}.0\n`;
}

const censuses = (from, to) =>
  Array.from({ length: to - from + 1 }, (_, at) => census(from + at)).join("");
const toy = (sandbox) =>
  sandbox.write("toy.hp", `${HEAD}${censuses(0, 6)}MARK 6.5\n${censuses(7, 10)}`);
const entries = (page) => legend(page).getByRole("button");

testLiveAndSaved("bands are stacked, ordered, searched and filtered", async (open, sandbox) => {
  const page = await open([toy(sandbox)]);
  await expectLines(entries(page), ["steady 50kB", "spike 200kB", "leak 10kB", `${MARKUP} 1kB`]);
  await expectLines(rows(page).nth(2), ["leak 10kB 22kB 10s 12kB 6.32kB +20kB"]);
  assert.equal(await paintedBand(page, 0.95, 0.03), "steady");
  assert.equal(await paintedBand(page, 0.41, 0.6), "spike");
  assert.equal(await paintedBand(page, 0.95, 0.9), null);
  await page.mouse.move(...(await plotPoint(page, 0.69, 0.05)));
  await expectText(page.getByRole("tooltip"), /steady\s+Census\s+7s\s+This band\s+50kB \(73\.5%\)/);
  await expectText(entries(page).nth(2), /leak\s+16kB/);
  await page.mouse.move(...(await plotPoint(page, 0.65)));
  await expectText(page.getByRole("tooltip"), /Marker/);

  const drawn = async (style, along, up) => {
    await press(page, style);
    await page.mouse.move(0, 0);
    return paintedBand(await settled(page), along, up);
  };
  assert.equal(await drawn("Normalized", 0.98, 0.9), "leak");
  assert.equal(await drawn("Stream", 0.95, 0.03), null);
  assert.equal(await paintedBand(page, 0.95, 0.42), "steady");
  assert.equal(await drawn("Lines", 0.41, 0.6), null);
  await press(page, "Area");

  await page.getByLabel("Band order").selectOption("growth");
  await expectBands(page, ["leak", "steady", "spike", MARKUP]);
  await press(page, "Variation");
  await expectBands(page, ["spike", "leak", "steady", MARKUP]);
  await press(page, "Peak");
  await expectBands(page, ["spike", "steady", "leak", MARKUP]);
  await searchBox(page).fill("EA");
  await expectBands(page, ["steady", "leak"]);
  await searchBox(page).press("Escape");

  await entries(page).filter({ hasText: "spike" }).click({ button: "right" });
  await page.getByRole("menuitem", { name: "Drop this band" }).click();
  await expectBands(page, ["steady", "leak", MARKUP]);
});

testLiveAndSaved("a picked census is the one that every view shows", async (open, sandbox) => {
  const page = await open([toy(sandbox)], "heap?bands=2");
  await expectText(caption(page), "Census at 4s the largest of 11");
  await expectLines(entries(page), ["steady 50kB", "spike 200kB", "(other) 11kB"]);
  await rows(page).nth(2).getByText("leak").click();
  await expectLines(entries(page), ["steady 50kB", "spike 200kB", "leak 10kB", "(other) 1kB"]);

  await drag(page, await plotPoint(page, 0.62), await plotPoint(page, 0.88));
  await expectText(caption(page), "Census at 9s the largest in the range");
  await expectText(summary(page), "4 censuses");
  await chart(page).press("Backspace");
  await expectText(summary(page), "11 censuses");
  await page.mouse.move(...(await plotPoint(page, 0.1)));
  await page.mouse.wheel(0, -300);
  await expectText(summary(page), "5 censuses");
  await chart(page).press("-");
  await chart(page).press("-");
  await expectText(summary(page), "11 censuses");
  assert.equal(parameter(page, "t"), null);

  await page.mouse.click(...(await plotPoint(page, 0.21)));
  await expectText(caption(page), "Census at 2s picked from 11");
  await chart(page).press("ArrowLeft");
  await expectText(total(page), /^56kB/);
  await page.keyboard.down("Shift");
  await page.mouse.click(...(await plotPoint(page, 0.8)));
  await page.keyboard.up("Shift");
  await expectText(total(page), /^56kB → 70kB/);
  await expectText(rows(page).first(), /leak\s+4kB\s+18kB\s+\+14kB/);

  await openTab(page, "Top");
  await expectText(caption(page), /^Censuses 1s → 8s/);
  await expectText(rows(page).first(), /\+14kB.*leak/s);
  await press(page, "Next census");
  await expectText(rows(page).first(), /\+16kB.*leak/s);
  await press(page, "Largest");
  await expectText(rows(page).first(), /200kB.*spike/s);
});

testLiveAndSaved("downloads hold the selected range", async (open, sandbox) => {
  const page = await open([toy(sandbox)], "heap?t=3:4.5");
  const fetch = async (name) => {
    await press(page, "Download");
    const item = page.getByRole("menuitem", { name });
    return fs.readFileSync(await downloaded(sandbox, page, () => item.click()), "latin1");
  };
  assert.equal(await fetch("CSV"), sandbox.run("-series", "-time_range=3:4.5", "toy.hp"));
  assert.equal(await fetch("hp2ps"), sandbox.run("-hp", "-time_range=3:4.5", "toy.hp"));
  assert.match(await fetch("SVG"), /<svg.*2 censuses/s);
  assert.match(await fetch("PNG"), /^.PNG/);
});

test("a paused page keeps what the window has since dropped, and saves it", async (t) => {
  const sandbox = new Sandbox(t);
  const file = sandbox.write("toy.hp", HEAD);
  const base = await sandbox.serve("-follow", "-window=4", file);
  const page = await sandbox.open(base);
  await page.getByText("Waiting for the first census").waitFor();
  fs.appendFileSync(file, censuses(0, 3));
  await expectText(caption(page), "Census at 3s the largest of 4");

  await press(page, "Pause");
  await expectText(updates(page), "Paused");
  await settled(page);
  fs.appendFileSync(file, censuses(4, 9));
  await eventually(async () => {
    const { census } = await (await fetch(`${base}/api/v1/totals`)).json();
    assert.equal(census.time, 9e9);
  });
  await page.mouse.click(...(await plotPoint(page, 0.3)));
  await expectText(total(page), /^56kB/);
  await press(page, "Save");
  await downloaded(sandbox, page, () => press(page, "Save page"));
  const saved = await sandbox.openFile("toy.html");
  await expectText(caption(saved), "Census at 1s picked from 4");
  assert.equal(await updates(saved).count(), 0);

  await press(page, "Largest");
  await press(page, "Resume");
  await expectText(caption(page), "Census at 9s the largest of 4");
  fs.writeFileSync(file, HEAD + censuses(0, 1));
  await expectText(caption(page), "Census at 1s the largest of 2");
  assert.equal(parameter(page, "pause"), null);
});

test("a snapshot that cannot be read is a gap, which no click picks", async (t) => {
  const sandbox = new Sandbox(t);
  const dump = (size) =>
    `heap profile: 1: ${size} [1: ${size}] @ heapprofile\n1: ${size} [1: ${size}] @ 0x1234\n`;
  const contents = [dump(1000), dump(1000), "\x00\x01 torn", dump(1000), dump(1024)];
  const files = contents.map((content, at) => sandbox.write(`dump.${at}.heap`, content));
  const page = await sandbox.openLive(["-snapshots", ...files], "heap");
  await expectText(summary(page), "5 censuses · 1 failed");
  assert.notEqual(await paintedBand(page, 0.1, 0.1), null);
  assert.equal(await paintedBand(page, 0.4, 0.1), null);
  await page.mouse.click(...(await plotPoint(page, 0.5)));
  await expectText(page.getByRole("tooltip"), /No census at 2s/);
  assert.equal(parameter(page, "census"), null);
});

test("leak-hc.hp opens on its largest census", needsCorpus, async (t) => {
  const page = await new Sandbox(t).openLive([path.join(CORPUS, "ghc-hp/leak-hc.hp")]);
  await expectText(caption(page), "Census at 0.329398s the largest of 31");
  await expectText(total(page), /^112\.85MB/);
});
