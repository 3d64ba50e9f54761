// One selection, one search and one keyboard focus, which follow the user.
import assert from "node:assert/strict";
import { test } from "node:test";

import { parameter } from "../heap_parts.mjs";
import { eventually, expectText, settled } from "../support.mjs";
import {
  breadcrumbs,
  chips,
  detailsTitle,
  findBox,
  openTab,
  press,
  rows,
  searchBox,
  select,
} from "../workbench.mjs";
import { expectValue, row, selectedRow, setGranularity, type, visit } from "./stage.mjs";

const trail = (page) => breadcrumbs(page).getByRole("button").allInnerTexts();
const graphSummary = (page) => page.locator(".view-bar").getByRole("status");
const focused = (page) => page.evaluate("document.activeElement.ariaLabel");

test("Enter opens the highlighted row after the rows have changed places", async () => {
  const page = await visit("demo", "top");
  await expectValue(() => focused(page), "Functions");
  await type("ArrowDown", "ArrowDown", "ArrowDown");
  await row("main.similarity").click();
  const place = await selectedRow().getAttribute("aria-rowindex");
  await type("o");
  assert.notEqual(await selectedRow().getAttribute("aria-rowindex"), place);
  await type("Enter");
  await expectText(page.locator(".listing h2"), "main.similarity");
});

test("the selection, the pivot and the zoom outlast a change of granularity", async () => {
  const page = await visit("demo");
  await select(page, "main.dot");
  await setGranularity("Lines");
  await expectText(detailsTitle(page), "main.dot catalog.go:71");
  await expectText(selectedRow(), /catalog\.go:71/);
  await setGranularity("Files");
  await expectText(detailsTitle(page), "catalog.go");
  await setGranularity("Functions");
  await expectText(detailsTitle(page), "main.dot");

  await page.mouse.dblclick(...(await findBox(page, "main.similarity")).point);
  await setGranularity("Lines");
  assert.match((await trail(page)).at(-1), /^main\.similarity catalog\.go:/);
  await select(page, "main.dot");
  await type("p");
  await setGranularity("Functions");
  assert.equal(await page.locator(".flame .empty").count(), 0);
  await page.locator(".flame-cursor").last().waitFor();
});

test("Source shows a later selection in place of what was typed", async () => {
  const page = await visit("demo", "source?match=hasWord");
  await expectText(page.locator(".listing h2"), "main.hasWord");
  await openTab(page, "Top");
  await row("main.dot").click();
  await openTab(page, "Source");
  await expectText(page.locator(".listing h2"), "main.dot");
});

test("Own code keeps the zoom, in both directions", async () => {
  const page = await visit("demo");
  await page.mouse.dblclick(...(await findBox(page, "main.similarity")).point);
  const whole = await trail(await settled(page));
  await type("o");
  const own = await trail(page);
  assert.ok(own.length < whole.length);
  assert.equal(own.at(-1), "main.similarity");
  await type("Backspace", "o");
  assert.deepEqual(await trail(page), whole.slice(0, -1));
});

test("Enter zooms to a function that is narrower than a pixel", async () => {
  const page = await visit("stacks");
  await select(page, "tiny299");
  await type("Enter");
  await expectValue(() => trail(page), ["All", "main", "emit", "tiny299"]);
});

test("the graph shows the selection, says what it leaves out, and keeps its place", async () => {
  const page = await visit("demo", "graph");
  const place = () => page.locator(".call-graph svg").boundingBox();
  await expectValue(() => focused(page), "Call graph");
  await type(..."++++++", ...Array(6).fill("ArrowUp"));
  const panned = await place();
  await select(page, "main.dot");
  const [stage, node] = await Promise.all(
    [".call-graph", ".function.selected"].map((part) => page.locator(part).boundingBox()),
  );
  assert.notDeepEqual(await place(), panned);
  assert.ok(node.y >= stage.y && node.y + node.height <= stage.y + stage.height);

  const revealed = await place();
  await openTab(page, "Top");
  await page.goBack();
  await eventually(async () => assert.ok(Math.abs((await place()).y - revealed.y) < 1));

  await visit("stacks", "graph?q=tiny299");
  await expectText(graphSummary(page), /1 match is not drawn/);
  assert.equal(await page.locator(".faded").count(), 0);
  await searchBox(page).press("Enter");
  await press(page, "Focus on it");
  await page.locator(".function.selected", { hasText: "tiny299" }).waitFor();
});

test("the graph has as many nodes as are asked for, and the tables keep theirs", async () => {
  const page = await visit("stacks", "graph");
  await page.getByRole("combobox", { name: "Node count" }).selectOption("20");
  await expectText(graphSummary(page), "20 of 306 nodes");
  await openTab(page, "Flame graph");
  assert.equal(await page.getByRole("grid").getAttribute("aria-rowcount"), "307");
  await visit("stacks", "graph?n=20&nf=0.01");
  await expectText(graphSummary(page), "5 of 306 nodes · the rest are below the node fraction");
});

test("Back undoes a search in one step, and empties its box", async () => {
  const page = await visit("stacks", "top");
  await type("/", ..."lex");
  assert.equal(await rows(page).count(), 1);
  await page.goBack();
  await expectValue(() => searchBox(page).inputValue(), "");
  assert.equal(parameter(page, "q"), null);
  await row("parse").waitFor();
});

test("the keyboard keeps its place after a pivot, a chip's removal and a change of view", async () => {
  const page = await visit("demo", "flamegraph?f=main&i=gc");
  await select(page, "main.dot");
  await type("p");
  await expectValue(() => focused(page), "Flame graph: Callers");
  await page.getByRole("button", { name: "Remove Focus main" }).focus();
  await type("Enter");
  assert.equal(await focused(page), "Remove Ignore gc");
  await type("Enter");
  assert.equal(await chips(page).count(), 0);
  await expectValue(() => focused(page), "Flame graph: Callers");
  await type("5");
  await expectValue(() => focused(page), "Label values");
});
