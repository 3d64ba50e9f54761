// Comparisons of several runs a side, and the trend of a history.
import assert from "node:assert/strict";

import { eventually, expectText, routeOf, settled, testLiveAndSaved } from "./support.mjs";
import { details, openTab, press, rows, total } from "./workbench.mjs";

/** `draw` varies much and never changes; `parse` varies little. */
function writeRuns(sandbox, folder, parseCosts) {
  parseCosts.forEach((parse, run) => {
    const text = `main;parse ${parse + (run % 3) * 10}\nmain;draw ${4000 + (run % 4) * 400}\n`;
    sandbox.write(`${folder}/${run + 1}.folded`, text);
  });
}

const colourOf = (locator) => locator.evaluate((element) => getComputedStyle(element).color);

testLiveAndSaved("runs have intervals and dots, and noise has no colour", async (open, sandbox) => {
  writeRuns(sandbox, "main", Array(6).fill(1000));
  writeRuns(sandbox, "branch", Array(4).fill(1300));
  const page = await open(["-runs", "-diff_base=main", "branch"], "top");
  await expectText(total(page), /\(\+7\.9%\) -[\d.]+% to \+\d+%/);
  await expectText(rows(page).first(), /1,010\s+1,308.*\+\d+% to \+\d+%.*parse/s);

  const draw = rows(page).filter({ hasText: "draw" });
  const muted = await colourOf(total(page).locator(".muted"));
  assert.equal(await colourOf(total(page).locator("strong")), muted);
  assert.equal(await colourOf(draw.locator(".grew").first()), muted);
  assert.notEqual(await colourOf(rows(page).first().locator(".grew").first()), muted);

  await draw.click();
  const runs = details(page).getByRole("region", { name: "Runs" });
  await expectText(runs, /noise: -/);
  const dots = (name) => runs.getByRole("img", { name }).locator("circle");
  assert.equal(await dots("Flat Before").count(), 6);
  assert.equal(await dots("Flat After").last().textContent(), "branch/4.folded: 5,200");

  const peek = await open(["-runs", "-diff_base=main", "branch"], "peek?match=main");
  const callColour = (name) =>
    colourOf(
      peek.getByRole("group", { name: "Callees" }).getByTitle(name).locator(".grew").first(),
    );
  assert.equal(await callColour("draw"), muted);
  assert.notEqual(await callColour("parse"), muted);
});

testLiveAndSaved("a step in a history opens the comparison around it", async (open, sandbox) => {
  writeRuns(sandbox, "nightly", [...Array(6).fill(1000), ...Array(6).fill(1500)]);
  const page = await open(["-trend", "nightly"]);
  await expectText(rows(page), /1,010\s+1,510.*7: 7.folded\s+parse/s);
  await press(rows(page), "Compare");
  await settled(page);
  assert.match(routeOf(page), /^top\?.*compare_runs=1-6%3A7-12/);
  await expectText(rows(page).first(), /1,010\s+1,510.*parse/s);

  // The step lies halfway along the runs. The pointer goes up that line until it is on it.
  await openTab(page, "Trend");
  const { x, y, width, height } = await page.locator(".trend-chart").boundingBox();
  let above = 0;
  await eventually(async () => {
    above = (above + 10) % height;
    await page.mouse.move(x + (width + 52) / 2, y + height - above);
    assert.match(await page.locator("body").innerText(), /1,010 → 1,510 \(\+50%\)/);
  });
  await page.mouse.down();
  await page.mouse.up();
  await eventually(() => assert.match(routeOf(page), /^top\?.*compare_runs=1-6%3A7-12/));
});
