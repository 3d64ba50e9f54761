// Whole jobs on real profiles, from the first screen to the answer.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Sandbox, expectText, routeOf, settled, testLiveAndSaved } from "./support.mjs";
import {
  INDEXER,
  chips,
  currentLine,
  details,
  detailsTitle,
  downloaded,
  findBox,
  press,
  rows,
  total,
} from "./workbench.mjs";

const SOURCE = `-source_path=${INDEXER}`;
const indexer = (name) => path.join(INDEXER, `${name}.pb.gz`);

testLiveAndSaved("find a hot line", async (open) => {
  const page = await open(["-demo"]);
  await expectText(total(page), "3.98s total");
  await expectText(detailsTitle(page), "Summary");

  // The cost of hasWord is spread over a library, until that is folded into it.
  await press(page, "Own code");
  const row = rows(page).filter({ hasText: "main.hasWord" });
  await expectText(row, /^770ms\s+19\.3%\s+770ms/);
  await row.click();
  await expectText(detailsTitle(page), "main.hasWord");
  await details(page)
    .getByRole("region", { name: "Hottest lines" })
    .getByRole("button")
    .first()
    .click();
  await expectText(currentLine(page), /regexp\.MustCompile/);
  assert.match(routeOf(page), /^source\?/);
});

testLiveAndSaved("find a leak from two heap profiles", async (open) => {
  const page = await open([SOURCE, `-diff_base=${indexer("heap-before")}`, indexer("heap-after")]);
  await expectText(total(page), "61.66MB → 73.73MB (+20%)");
  await expectText(rows(page).first(), /\+12\.58MB.*main\.remember/s);
  // The dictionary is most of the heap, but it did not change.
  assert.equal(await rows(page).filter({ hasText: "loadDictionary" }).count(), 0);
  const { width } = await findBox(page, "main.remember");
  assert.ok(width > 800, `the leak's box is only ${width} pixels wide`);

  await page.keyboard.press("s");
  await expectText(currentLine(page), /never trimmed/);
});

test("merged heap snapshots say so, and become a comparison", async (t) => {
  const sandbox = new Sandbox(t);
  const snapshots = [indexer("heap-before"), indexer("heap-after")];
  const [saved, page] = [await sandbox.openSaved(snapshots), await sandbox.openLive(snapshots)];
  for (const each of [saved, page])
    await expectText(each.locator(".notice"), /2 heap snapshots were summed/);
  await press(page, "Compare the last with the first");
  await expectText(total(page), "61.66MB → 73.73MB (+20%)");
});

test("compare two runs and share the result", async (t) => {
  const sandbox = new Sandbox(t);
  const page = await sandbox.openLive([SOURCE, indexer("cpu-before")]);
  await page.getByTitle("Profiles").click();
  await press(page, "Open…");
  await page.locator("dialog input[type=file]").setInputFiles(indexer("cpu-after"));
  await expectText(total(page), "660ms total");
  await press(page, "Compare with…");
  await page.getByRole("menuitem", { name: "cpu-before.pb.gz" }).click();
  await expectText(total(page), "1.3s → 660ms (-49%)");

  // What vanished is still there to be seen.
  const { point } = await findBox(page, "splitWithRegexp");
  await page.mouse.move(...point);
  await expectText(page.getByRole("tooltip"), /570ms → 0 \(gone\)/);
  await page.keyboard.press("f");
  await expectText(total(page), "570ms → 0 (gone)");

  await press(page, "Save");
  await expectText(page.locator(".save-files"), /main\.go/);
  const file = await downloaded(sandbox, page, () => press(page, "Save page"));
  assert.ok(fs.statSync(file).size < 2e6, "a small profile's page is over 2 MB");

  const shared = await sandbox.openFile(path.basename(file));
  await expectText(total(shared), "570ms → 0 (gone)");
  await expectText(detailsTitle(shared), "main.splitWithRegexp");
  await chips(shared)
    .getByRole("button", { name: /^Remove/ })
    .click();
  await press(shared, "Swap");
  await expectText(total(shared), "660ms → 1.3s (+97%)");
  await press(shared, "Side by side");
  await settled(shared);
  assert.equal(await shared.locator(".flame canvas").count(), 2);
  await press(details(shared), "Source");
  await expectText(currentLine(shared), /570ms.*spaces\.Split/s);

  assert.match(sandbox.run("-compare", file), /1\.30?s -> 0?\.?660?m?s \(-49%\)/);
});
