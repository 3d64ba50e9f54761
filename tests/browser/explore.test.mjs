// Zooming, searching, filtering and the keyboard. They work alike in a saved page.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Sandbox, eventually, expectText, routeOf, settled } from "./support.mjs";
import {
  breadcrumbs,
  chips,
  details,
  detailsTitle,
  findBox,
  press,
  rows,
  searchBox,
  total,
} from "./workbench.mjs";

const STACKS = `main;http.(*conn).serve;parse;lex 30
main;http.(*conn).serve;parse 10
main;http.(*conn).serve;emit;lex 20
main;walk;walk;walk;visit 40
`;

function openStacks(t, stacks = STACKS, options = []) {
  const sandbox = new Sandbox(t);
  return sandbox.openLive([...options, sandbox.write("stacks.folded", stacks)]);
}

const trail = (page) => breadcrumbs(page).getByRole("button").allInnerTexts();
const expectTrail = (page, names) =>
  eventually(async () => assert.deepEqual(await trail(page), names));

test("a zoom is in the URL, and Back and the breadcrumbs undo it", async (t) => {
  const page = await openStacks(t);
  const before = await findBox(page, "parse");
  await page.mouse.dblclick(...before.point);
  await expectTrail(page, ["All", "main", "http.(*conn).serve", "parse"]);
  await page.reload();
  await expectTrail(page, ["All", "main", "http.(*conn).serve", "parse"]);
  const after = await findBox(page, "parse");
  assert.equal(Math.round((100 * before.width) / after.width), 40);

  await press(breadcrumbs(page), "main");
  await expectTrail(page, ["All", "main"]);
  await page.goBack();
  await expectTrail(page, ["All", "main", "http.(*conn).serve", "parse"]);
});

test("magnifying brings in boxes that were narrower than a pixel", async (t) => {
  const page = await openStacks(t, "main;a;big 49990\nmain;a;tiny 10\nmain;c 50000\n");
  await page.mouse.move(...(await findBox(page, "main")).point);
  await page.keyboard.down("Control");
  for (let notch = 0; notch < 14; notch++) await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await eventually(async () => assert.ok((await findBox(page, "tiny")).width > 10));
  assert.match(routeOf(page), /zoom=_0\.49/);
  await expectText(breadcrumbs(page), /×\d+/);
  await page.keyboard.press("0");
  assert.doesNotMatch(routeOf(page), /zoom=/);
});

test("search is literal, steps through its matches, and survives a bad expression", async (t) => {
  const page = await openStacks(t);
  const result = page.locator(".search-result");
  await page.keyboard.press("/");
  await page.keyboard.type("http.(*conn).serve");
  await expectText(result, "1 match · 60.0%");

  await searchBox(page).fill("");
  await press(page, "Regular expression");
  await searchBox(page).fill("^(lex|emit)");
  await expectText(result, "2 matches · 50.0%");
  for (const name of ["lex", "emit", "lex"]) {
    await searchBox(page).press("Enter");
    await expectText(detailsTitle(page), name);
  }
  await searchBox(page).fill("^(lex|emit");
  await expectText(page.getByRole("alert"), /regular expression/);
  assert.equal(await rows(page).count(), 2);
});

test("typing that outruns the answers waits for a pause, and finds every match", async (t) => {
  const names = Array.from({ length: 20_000 }, (_, index) => `main;step${index} 1\n`);
  const page = await openStacks(t, `${names.join("")}main;other 20000\n`);
  const asked = [];
  page.on("request", (request) => {
    const { pathname, searchParams } = new URL(request.url());
    if (pathname.endsWith("/search")) asked.push(searchParams.get("q"));
  });
  // In one task, so that no answer can come between the keys.
  await searchBox(page).evaluate((input) => {
    for (const letter of "step") {
      input.value += letter;
      input.dispatchEvent(new Event("input"));
    }
  });
  await expectText(page.locator(".search-result"), "20,000 matches · 50.0%");
  assert.deepEqual(
    asked.filter((text) => text !== "s"),
    ["step"],
  );
});

test("filters add up as chips, and come off one by one", async (t) => {
  const page = await openStacks(t, STACKS, ["-ignore=visit"]);
  await expectText(total(page), "60 of 100 (60.0%)");
  await page.mouse.click(...(await findBox(page, "lex")).point, { button: "right" });
  await page.getByRole("menuitem", { name: "Focus" }).click();
  await expectText(total(page), "50 of 100 (50.0%)");

  await press(page, "Filter");
  const expression = page.getByRole("textbox", { name: "Regular expression" });
  await expression.fill("em(it");
  await expression.press("Enter");
  await expectText(page.getByRole("alert"), /em\(it/);
  await expression.fill("emit");
  await expression.press("Enter");
  await expectText(total(page), "20 of 100 (20.0%)");
  assert.deepEqual(await chips(page).allTextContents(), [
    "Focus lex",
    "Focus emit",
    "Ignore visit",
  ]);

  await press(page, "Remove Focus emit");
  await expectText(total(page), "50 of 100 (50.0%)");
  await press(page, "Clear all");
  await expectText(total(page), "100 total");
});

test("the keyboard alone walks, inverts, collapses and pivots the flame graph", async (t) => {
  const page = await openStacks(t);
  const type = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key).then(() => settled(page));
  };
  await page.locator(".flame :focus").waitFor();
  await type("ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight");
  await expectText(detailsTitle(page), "walk");
  await type("r", "ArrowDown", "Enter");
  await expectTrail(page, ["All", "main", "walk", "visit"]);

  await type("i", "Escape", "ArrowDown", "ArrowDown");
  await expectText(detailsTitle(page), "lex");
  await expectText(
    details(page).getByRole("region", { name: "Callers" }),
    /parse\s+30.*emit\s+20/s,
  );
  await type("p");
  assert.equal(await page.getByRole("application").count(), 2);
  await type("?");
  await expectText(page.getByRole("dialog"), /Collapse recursion/);
});

test("callees too narrow to draw do not pass for their caller's own time", async (t) => {
  const many = Array.from({ length: 4000 }, (_, index) => `main;callee${index} 1\n`);
  const page = await openStacks(t, `main 4000\n${many.join("")}`);
  const {
    point: [x, y],
    width,
  } = await findBox(page, "main");
  await page.mouse.move(x - width / 4, y + 19);
  await expectText(page.getByRole("tooltip"), /narrower than a pixel/);
  await page.mouse.move(x + width / 4, y + 19);
  await page.getByRole("tooltip").waitFor({ state: "hidden" });
});

test("the page follows the system's theme and pixel density, and copies a full name", async (t) => {
  const sandbox = new Sandbox(t);
  const name = "shop::Cart<int>::add(int)";
  const url = await sandbox.serve(sandbox.write("stacks.folded", `main;${name} 3\n`));
  const permissions = ["clipboard-read", "clipboard-write"];
  const page = await settled(
    await sandbox.open(url, { colorScheme: "dark", deviceScaleFactor: 2, permissions }),
  );
  const theme = () => page.locator("html").getAttribute("data-theme");
  assert.equal(await theme(), "dark");
  await page.emulateMedia({ colorScheme: "light" });
  await eventually(async () => assert.equal(await theme(), "light"));
  const canvas = page.locator("canvas:visible").first();
  await eventually(async () =>
    assert.equal(await canvas.evaluate((it) => Math.round(it.width / it.clientWidth)), 2),
  );

  await details(page)
    .getByRole("button", { name: /Cart::add/ })
    .click();
  await press(details(page), "Copy the full name");
  await eventually(async () =>
    assert.equal(await page.evaluate("navigator.clipboard.readText()"), name),
  );
});
