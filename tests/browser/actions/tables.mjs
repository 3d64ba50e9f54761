// The call tree, the labels, the details pane and the totals.
import assert from "node:assert/strict";
import { test } from "node:test";

import { expectText, settled } from "../support.mjs";
import { details, detailsTitle, press, rows, select, total } from "../workbench.mjs";
import { downloadedLines, expectValue, row, selectedRow, type, visit } from "./stage.mjs";

/** The names of the first rows, with a dot for each level. */
function outline(page, count) {
  return rows(page).evaluateAll(
    (all, end) =>
      all
        .slice(0, end)
        .map((it) => ".".repeat(it.ariaLevel - 1) + it.querySelector("[title]").title),
    count,
  );
}

test("the call tree opens and closes by its keys, and a reload shows the same", async () => {
  const page = await visit("stacks", "tree");
  const heaviest = ["main", ".java_start(Thread*)", "..parse", "...lex", ".emit"];
  await expectValue(() => outline(page, 9), heaviest);
  await expectText(row("parse"), /^600,000,000\s+66\.6%\s+100,000,000/);
  await page.locator(".table:focus").waitFor();
  await type("ArrowDown", "ArrowRight", "ArrowLeft");
  await expectValue(() => outline(page, 9), ["main", ".java_start(Thread*)", ".emit"]);
  await type("ArrowDown", "ArrowRight", "ArrowRight");
  await expectText(selectedRow(), /^300,000,000.*lex/s);
  await expectText(detailsTitle(page), "lex");
  await page.reload();
  await expectText(selectedRow(), /^300,000,000.*lex/s);
  await page.locator(".table:focus").waitFor();
  await type("ArrowLeft", "ArrowLeft", "ArrowLeft", "*");
  await expectValue(() => outline(page, 9), heaviest);
  assert.deepEqual((await downloadedLines("Open rows as CSV")).slice(3, 5), [
    '2,"parse",100000000,600000000',
    '3,"lex",500000000,500000000',
  ]);
});

test("the call tree opens the way to a selection from elsewhere, also bottom up", async () => {
  const page = await visit("stacks", "tree");
  await select(page, "tiny299");
  await expectText(selectedRow(), /^701\s.*tiny299/s);
  await type("ArrowUp");
  await expectText(detailsTitle(page), "tiny298");
  await select(page, "lex");
  await press(page, "Bottom up");
  await expectText(selectedRow(), /^800,000,000.*800,000,000\s+lex/s);
  await row("lex").locator(".tree-toggle").click();
  await expectValue(() => outline(page, 4), ["lex", ".parse", ".emit", "parse"]);
});

test("a comparison's call tree has both sides, and follows the largest change", async () => {
  const page = await visit("comparison", "tree");
  const lines = (await downloadedLines("Open rows as CSV")).slice(1);
  const roots = lines.map((line) => line.split(",")).filter(([depth]) => depth === "0");
  const column = (at) => roots.map((cells) => Number(cells.at(at)));
  const [before, after] = [-4, -3].map((at) => column(at).reduce((sum, value) => sum + value));
  const totals = await (await fetch(new URL("../api/v1/totals", page.url()))).json();
  assert.deepEqual([before, after], [totals.before, totals.after]);
  const sizes = column(-2).map(Math.abs);
  assert.deepEqual(
    sizes,
    [...sizes].sort((a, b) => b - a),
  );
  await expectText(page.getByRole("row").first(), /Before\s+After\s+Cum change/);
});

test("under -runs the call tree judges noise as the table does, whose CSV has intervals", async () => {
  const page = await visit("runs", "top?sort=cum");
  const noise = (lines) =>
    ["parse", "draw"].map((name) =>
      lines
        .find((line) => line.includes(name))
        .split(",")
        .at(-1),
    );
  const table = await downloadedLines("Table as CSV");
  assert.match(table[0], /"margin","percent_low","percent_high"/);
  assert.deepEqual(noise(table), ['"false"', '"true"']);
  await type("t");
  await page.getByRole("treegrid").waitFor();
  assert.deepEqual(noise(await downloadedLines("Open rows as CSV")), noise(table));
});

test("Labels folds a key's one-off values, and lists them on request", async () => {
  const page = await visit("labelled", "labels");
  await expectText(page.getByRole("navigation", { name: "Label keys" }), /route.*\bid\b/s);
  await page.getByRole("button", { name: /^id/ }).click();
  await expectText(rows(page).last(), /^1\.19s.*1190 more values/s);
  await press(page, "(1190 more values, each of one sample)");
  await expectValue(() => page.getByRole("grid").getAttribute("aria-rowcount"), "1202");
});

test("the details pane lists more on request, and offers Source only where there are lines", async () => {
  const page = await visit("stacks", "top");
  await select(page, "emit");
  const callees = details(page).getByRole("region", { name: "Callees" });
  await press(callees, "293 more");
  await settled(page);
  assert.equal(await callees.locator(".details-entry").count(), 108);
  assert.equal(await details(page).getByRole("button", { name: "Source" }).count(), 0);
  await press(details(page), "Filters and more");
  await expectText(page.getByRole("menu"), /Callers and callees\s+p\s+Copy name/);
  await visit("demo", "top");
  await rows(page).first().click();
  await details(page).getByRole("button", { name: "Source" }).waitFor();
});

test("with Mean on, the toolbar has a mean as the table does", async () => {
  const page = await visit("demo", "top?mean=t");
  await expectText(rows(page).first(), /^10ms/);
  await expectText(total(page), "10ms mean");
});

test("counts of nine digits fit their cells", async () => {
  for (const route of ["top", "tree"]) {
    const page = await visit("stacks", route);
    await row("900,255,150").waitFor();
    const overflowing = await page.locator(".table-body .number").evaluateAll((cells) =>
      cells
        .filter((cell) => {
          const text = new Range();
          text.selectNodeContents(cell);
          return text.getBoundingClientRect().right > cell.getBoundingClientRect().right - 5;
        })
        .map((cell) => cell.textContent),
    );
    assert.deepEqual(overflowing, []);
  }
});
