// The flame graph, top, graph, source and labels views, live and saved.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { FIXTURES, Sandbox, expectText, routeOf, settled, testLiveAndSaved } from "./support.mjs";
import {
  chips,
  currentLine,
  detailsTitle,
  downloaded,
  findBox,
  openTab,
  press,
  rows,
  total,
} from "./workbench.mjs";

const PNG_MARK = /^.PNG/;

async function download(sandbox, page, label) {
  await press(page, "Download");
  const choose = () => page.getByRole("menuitem", { name: label }).click();
  return fs.readFileSync(await downloaded(sandbox, page, choose), "latin1");
}

testLiveAndSaved("each view shows the selection, and downloads", async (open, sandbox) => {
  const page = await open(["-demo"]);
  assert.match(routeOf(page), /^flamegraph/);
  await expectText(page.getByTitle("Profiles"), /bookshop.*2026.*4\.46s/s);
  const { point } = await findBox(page, "main.similarity");
  await page.mouse.move(...point);
  await expectText(page.getByRole("tooltip"), /^main\.similarity\s+Cumulative/);
  assert.match(await download(sandbox, page, "Flame graph as SVG"), /<svg.*main\.similarity/s);
  assert.match(await download(sandbox, page, "Flame graph as PNG"), PNG_MARK);

  await openTab(page, "Top");
  await expectText(rows(page).first(), /^1\.02s\s+25\.6%\s+1\.02s\s+25\.6%\s+main\.dot/);
  await expectText(page.getByRole("row", { selected: true }), /main\.similarity/);
  await press(page, "Cum");
  await expectText(rows(page).first(), /3\.56s\s+89\.4%/);
  assert.match(
    await download(sandbox, page, "Table as CSV"),
    /1020000000.*main\.dot|main\.dot.*1020000000/,
  );

  await openTab(page, "Graph");
  await expectText(detailsTitle(page), "main.similarity");
  const stage = await page.locator(".call-graph").boundingBox();
  const picture = await page.locator(".call-graph svg").boundingBox();
  assert.ok(picture.width <= stage.width && picture.height <= stage.height, "it is not fitted");
  await page.locator(".call-graph .function", { hasText: "dot" }).click();
  await expectText(detailsTitle(page), "main.dot");
  assert.match(await download(sandbox, page, "Graph as PNG"), PNG_MARK);

  await openTab(page, "Source");
  await expectText(currentLine(page), /820ms.*for i := range a\.taste/s);

  await openTab(page, "Labels");
  await expectText(rows(page).first(), /^1\.76s\s+44\.2%\s+\/search/);
  await press(page, "/checkout");
  await expectText(total(page), "440ms of 3.98s (11.1%)");
  await expectText(chips(page), /endpoint.*checkout/);
  await press(page, "Group at the root");
  await findBox(page, "/checkout");
  assert.match(routeOf(page), /^flamegraph\?.*tagroot=endpoint/);
});

testLiveAndSaved("awkward names stay text", async (open) => {
  const markup = "</script><b>bold</b>";
  const page = await open([path.join(FIXTURES, "cases/awkward-names.pb.gz")]);
  const assertShown = async (text) => {
    await settled(page);
    assert.ok((await page.locator("main").textContent()).includes(text), `${text} is not shown`);
    assert.equal(await page.locator("b, i, u").count(), 0);
    const { scrollWidth, clientWidth } = await page.evaluate(
      "({ scrollWidth: document.body.scrollWidth, clientWidth: document.body.clientWidth })",
    );
    assert.equal(scrollWidth, clientWidth);
  };
  const { point } = await findBox(page, markup);
  await page.mouse.move(...point);
  await expectText(page.getByRole("tooltip").locator("h3"), markup);
  for (const tab of ["Top", "Graph", "Source"]) {
    await openTab(page, tab);
    await assertShown(markup);
  }
  await openTab(page, "Labels");
  await assertShown('say "hi" <u>');
  await press(page, 'say "hi" <u>');
  await expectText(total(page), "360ms total");

  // Each name also makes a filter that matches it alone.
  await openTab(page, "Top");
  for (let row = 0; row < 8; row++) {
    await rows(page).nth(row).click();
    await page.keyboard.press("f");
    await expectText(total(page), new RegExp(`^${80 - 10 * row}ms of 360ms`));
    await page.goBack();
    await expectText(total(page), "360ms total");
    await settled(page);
  }
});

test("the top table reaches its last row while it draws only a screenful", async (t) => {
  const sandbox = new Sandbox(t);
  const stacks = Array.from({ length: 5000 }, (_, index) => `leaf${index} ${index + 1}\n`);
  const page = await sandbox.openLive([sandbox.write("wide.folded", stacks.join(""))], "top");
  await rows(page).first().click();
  await page.keyboard.press("End");
  await expectText(detailsTitle(page), "leaf0");
  assert.ok((await rows(page).count()) < 60);
});

test("pprof's bookmarks work", async (t) => {
  const page = await new Sandbox(t).openLive(
    ["-demo"],
    "flamegraph?p=main%5C.reply&i=checkout&si=samples",
  );
  await expectText(detailsTitle(page), "main.reply");
  await expectText(total(page), /^354 of 398/);
  await page.getByRole("application", { name: "Flame graph: Callers" }).waitFor();
});

/** A profile.proto whose sample number `id` is worth `id`, and has that as its label. */
function labelledProfile(count) {
  const varint = (n) => (n < 128 ? [n] : [(n & 127) | 128, ...varint(n >> 7)]);
  const number = (tag, n) => [tag << 3, ...varint(n)];
  const message = (tag, ...bytes) => [(tag << 3) | 2, bytes.flat().length, ...bytes.flat()];
  const strings = ["", "samples", "count", "id"].map((text) => message(6, [...Buffer.from(text)]));
  const sample = (id) =>
    message(2, number(1, 1), number(2, id), message(3, number(1, 3), number(3, id)));
  const samples = Array.from({ length: count }, (_, index) => sample(index + 1));
  const location = message(4, number(1, 1), number(3, 4096));
  return Buffer.from(
    [message(1, number(1, 1), number(2, 2)), location, ...strings, ...samples].flat(),
  );
}

test("the labels view copes with 100,000 values", async (t) => {
  const sandbox = new Sandbox(t);
  const page = await sandbox.openLive(
    [sandbox.write("ids.pb", labelledProfile(100_000))],
    "labels",
  );
  await expectText(page.getByRole("navigation", { name: "Label keys" }), /100,000 values/);
  await page.getByRole("grid").press("End");
  await expectText(page.getByRole("row", { selected: true }), /99990 more values, each of one/);
  await page.getByRole("textbox", { name: "Find a value" }).fill("54321");
  await press(page, "54321");
  await expectText(total(page), /^54,321 of/);
});

test("the thickest arrowhead keeps clear of its label", async (t) => {
  const sandbox = new Sandbox(t);
  const page = await sandbox.openLive([sandbox.write("a.folded", "main;parse 10\n")], "graph");
  const gap = await page.locator(".call-graph .call").evaluate((call) => {
    const [head, label] = [call.querySelector("polygon"), call.querySelector("text")];
    const { x, width } = head.getBBox();
    const ink = label.getStartPositionOfChar(label.textContent.search(/\S/)).x;
    const shift = parseFloat(getComputedStyle(label).translate);
    // A sharp corner reaches out by about a whole stroke.
    return ink + shift - (x + width + parseFloat(getComputedStyle(head).strokeWidth));
  });
  assert.ok(gap > 0, `the gap is ${gap}`);
});

test("what is nearly gone is not rounded to -100%", async (t) => {
  const sandbox = new Sandbox(t);
  const page = await sandbox.openLive([sandbox.write("a.folded", "main;parse 1000 1\n")], "top");
  await expectText(total(page), "1,000 → 1 (-99%)");
});
