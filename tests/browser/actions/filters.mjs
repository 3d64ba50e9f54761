// Menus and keys filter by the thing itself.
import assert from "node:assert/strict";
import { test } from "node:test";

import { expectBands, expectLines, parameter } from "../heap_parts.mjs";
import { expectText, settled } from "../support.mjs";
import { chips, details, openTab, press, rows, searchBox, select, total } from "../workbench.mjs";
import { choose, chooseInMenuOf, expectValue, row, setGranularity, type, visit } from "./stage.mjs";

test("Prune drops the callees of a method, of a function with arguments, and of a file", async () => {
  for (const [profile, route, name] of [
    ["demo", "top", "main.(*Shop).search"],
    ["stacks", "top", "java_start"],
    ["demo", "top?g=files", "shop.go"],
  ]) {
    const page = await visit(profile, route);
    await select(page, name);
    await details(page).getByRole("region", { name: "Callees" }).waitFor();
    await type("c");
    await expectText(chips(page), `Prune from ${name}`);
    await expectText(details(page), /Flat\s+(\S+ \S+)\s+Cumulative\s+\1/);
  }
});

test("a filter on a line leaves the function's other lines, at any granularity", async () => {
  const page = await visit("demo", "top?g=lines");
  await chooseInMenuOf("main.dot catalog.go:72", "Ignore");
  await expectText(total(page), /^3\.78s of/);
  await setGranularity("Functions");
  await expectText(row("main.dot"), /^820ms/);

  await visit("demo", "top?g=lines");
  await chooseInMenuOf("main.dot catalog.go:72", "Hide");
  await expectText(rows(page).filter({ hasText: "main.dot" }), /^820ms.*catalog\.go:71/s);
  await chooseInMenuOf("main.dot catalog.go:71", "Focus");
  await expectText(total(page), /^820ms of/);
  await type("Escape");
  await openTab(page, "Source");
  await expectText(page.locator(".listing h2"), "main.dot");
});

test("a band's filters leave the bands of its callees alone", async () => {
  const page = await visit("goHeap", "heap");
  await chooseInMenuOf("main.load", "Drop this band");
  await expectBands(page, ["main.leak"]);
  await page.goBack();
  await row("main.load").click();
  await settled(page);
  await type("f");
  await expectBands(page, ["main.load"]);
  await expectText(chips(page), "Focus band main.load");
});

test("a band that the largest census lacks is counted by the search, and has stacks", async () => {
  const page = await visit("ghcHeap", "heap");
  await searchBox(page).fill("build/build");
  await expectText(page.locator(".search-result"), "2 bands");
  await searchBox(page).press("Enter");
  assert.equal(parameter(page, "band"), "(2)build/build/main");
  await chooseInMenuOf("build/build/main", "Its stacks");
  await expectText(total(page), /^300B of 305B/);
});

test("samples that lack a label have a row and a frame, which filter", async () => {
  const page = await visit("labelled", "labels?label=route");
  await expectLines(rows(page).locator("> :nth-child(3)"), ["/a", "/b", "(no route)"]);
  await press(page, "(no route)");
  await expectText(total(page), /^300ms of/);
  await expectText(chips(page), "Focus label (no route)");
  await press(page, "Focus label (no route)");
  await page.getByRole("combobox", { name: "Kind of filter" }).selectOption("ti");
  await press(page, "Apply");
  await expectText(total(page), /^1\.2s of/);
  await row("/a").getByRole("gridcell").first().click();
  await type("d");
  await expectText(total(page), /^400ms of/);

  await visit("labelled", "top?tagroot=route,bytes&g=files&sort=cum");
  const names = ["<unknown>", "(no bytes)", "/a", "/b", "(no route)", "1MB"];
  const shown = () => rows(page).locator("> :nth-child(5)").allInnerTexts();
  await expectValue(async () => (await shown()).sort(), names.sort());
  await chooseInMenuOf("(no route)", "Ignore");
  await expectText(total(page), /^1\.2s of/);
  await page.goBack();
  await chooseInMenuOf("(no route)", "Focus");
  await expectText(total(page), /^300ms of/);
});

test("an unfinished span has its own stacks, apart from those that finished", async () => {
  const page = await visit("eventlog", "events");
  await chooseInMenuOf("step (unfinished)", "Its nesting");
  await expectText(total(page), /^30ms of/);
  await page.goBack();
  await row(/^step\d/).click();
  await type("f");
  await expectText(total(page), /^10ms of/);
});

test("a GHC thread filters from its lane, and has its name among the labels", async () => {
  const page = await visit("eventlog", "timeline");
  const lanes = () => page.locator(".lane-name .ellipsis").allInnerTexts();
  const only = async (name) => {
    await page.getByTitle(name, { exact: true }).click({ button: "right" });
    await choose("Only this thread");
  };
  await only("thread 8");
  assert.deepEqual(
    (await lanes()).filter((name) => /thread|worker/.test(name)),
    ["thread 8"],
  );
  await page.goBack();
  await only("worker");
  assert.ok(!(await lanes()).includes("thread 8"));
  await openTab(page, "Labels");
  await expectText(rows(page), /^40ms.*worker 7/s);
});
