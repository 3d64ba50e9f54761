// A download is what is on the screen.
import assert from "node:assert/strict";
import { test } from "node:test";

import { press, select } from "../workbench.mjs";
import { download, downloadedLines, type, visit } from "./stage.mjs";

/** The size of a PNG, and how many colours it has in the box that `within(width, height)` gives. */
async function inspect(page, png, within = (width, height) => [0, 0, width, height]) {
  const [width, height] = [png.readUInt32BE(16), png.readUInt32BE(20)];
  const colours = await page.evaluate(
    async ([base64, box]) => {
      const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
      const image = await createImageBitmap(new Blob([bytes]), ...box);
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
      context.drawImage(image, 0, 0);
      const { data } = context.getImageData(0, 0, image.width, image.height);
      return new Set(new Uint32Array(data.buffer)).size;
    },
    [png.toString("base64"), within(width, height)],
  );
  return { width, height, colours };
}

/** Antialiased text has more colours than any background and border. */
const COLOURS_OF_TEXT = 20;

test("a table's CSV has the rows that the search leaves, in their order", async () => {
  await visit("stacks", "top?q=tiny29&order=name&reverse=t");
  const lines = await downloadedLines("Table as CSV");
  assert.deepEqual(lines.slice(0, 3), [
    '"name","flat","cum"',
    '"tiny299",0,701',
    '"tiny298",0,702',
  ]);
  assert.equal(lines.length, 12);
});

test("a comparison's CSV has every row, and names its measures", async () => {
  const page = await visit("comparison", "top");
  const lines = await downloadedLines("Table as CSV");
  assert.match(
    lines[0],
    /^"name","before_flat","after_flat","change_flat","before_cum","after_cum"/,
  );
  assert.equal(String(lines.length), await page.getByRole("grid").getAttribute("aria-rowcount"));
});

test("the labels' CSV has the chosen key and the values that are found", async () => {
  await visit("labelled", "labels?label=route&label_q=b");
  assert.deepEqual((await downloadedLines("Labels as CSV")).slice(1), ['"route","/b",400000000']);
});

test("DOT has the nodes that are drawn", async () => {
  const page = await visit("demo", "graph");
  const nodes = (await downloadedLines("Graph as DOT")).filter((line) => /^\s*N\w+ \[/.test(line));
  assert.equal(nodes.length, await page.locator(".call-graph .node").count());
});

test("Peek saves the functions that it shows, and nothing where none matches", async () => {
  const page = await visit("demo", "peek?g=lines");
  await select(page, "catalog.go:72");
  const entries = (await downloadedLines("Report as text")).filter((line) => /\| \S/.test(line));
  assert.equal(entries.length, 1);
  assert.match(entries[0], /catalog\.go:72/);
  await visit("demo", "peek?match=nothing");
  await press(page, "Download");
  await page.getByRole("menu").waitFor();
  assert.equal(await page.getByRole("menuitem", { name: "Report as text" }).count(), 0);
});

test("a picture of two flame graphs has both", async () => {
  const page = await visit("comparison", "flamegraph?split=t");
  const stage = await page.locator(".flames-side-by-side").boundingBox();
  const { width } = await inspect(page, await download("Flame graph as PNG"));
  assert.ok(width > stage.width - 50, `${width} of ${stage.width} pixels`);
  assert.match(String(await download("Flame graph as SVG")), />Before<.*<svg.*>After<.*<svg/s);

  await visit("stacks");
  await select(page, "parse");
  await type("p");
  assert.match(
    String(await download("Flame graph as SVG")),
    />Callers<.*java_start.*>Callees<.*lex/s,
  );
  // Two callers, the function, its callee, a spare row for each graph, and the gap.
  assert.equal((await inspect(page, await download("Flame graph as PNG"))).height, 6 * 19 + 8);
});

test("the timeline's picture has its axis and lane names, and the heatmap's its scales", async () => {
  const page = await visit("timed", "timeline");
  const hasText = async (png, within) =>
    (await inspect(page, png, within)).colours > COLOURS_OF_TEXT;
  const timeline = await download("Timeline as PNG");
  const whole = await page.locator(".timeline").boundingBox();
  assert.equal((await inspect(page, timeline)).width, Math.round(whole.width));
  assert.ok(await hasText(timeline, (width) => [250, 6, width - 250, 14]), "the axis");
  assert.ok(await hasText(timeline, () => [0, 25, 150, 16]), "a lane's name");

  await visit("timed", "heatmap");
  const heatmap = await download("Heatmap as PNG");
  const map = await page.locator(".heatmap").boundingBox();
  assert.ok((await inspect(page, heatmap)).height > map.height + 10);
  assert.ok(await hasText(heatmap, (width) => [width - 250, 0, 250, 16]), "the colour scale");
  assert.ok(await hasText(heatmap, (_, height) => [0, 0, 50, height]), "the offsets");
});
