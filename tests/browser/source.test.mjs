// The source, disassembly, peek and symbols views, on a program that is compiled here.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { expectText, ROOT, routeOf, Sandbox, testLiveAndSaved } from "./support.mjs";

const SHOP = path.join(ROOT, "tests/e2e/programs/shop");

/** Builds the shop from a copy of its source, and saves the stack that it prints as shop.prof. */
function profileShop(sandbox) {
  const run = (program, ...args) =>
    execFileSync(program, args, { cwd: sandbox.folder, encoding: "utf8" });
  sandbox.write("build/shop.cpp", fs.readFileSync(path.join(SHOP, "shop.cpp")));
  run("gcc", "-g", "-O1", path.join(SHOP, "main.c"), "build/shop.cpp", "-o", "shop");
  const [stack, ...regions] = run("./shop").split("\n");
  const addresses = stack.split(" ").slice(0, 3).join(" ");
  const map = regions.filter((region) => region.endsWith("/shop")).join("\n");
  sandbox.write(
    "shop.prof",
    `calls profile: total 7\n7 @ ${addresses}\n--- Memory map: ---\n${map}\n`,
  );
  return run;
}

const currentRow = (page) => page.locator(".code-row[aria-current]");
const click = (page, name) => page.getByRole("button", { name, exact: true }).first().click();

testLiveAndSaved("a line opens into its callees and assembly", async (open, sandbox) => {
  profileShop(sandbox);
  const page = await open(["shop.prof"], "source?match=price");
  await expectText(page.locator(".code-file"), path.join(sandbox.folder, "build/shop.cpp"));
  await expectText(currentRow(page), /^7\s+16\s+weigh\(\); +\/\/ in price$/);
  await expectText(currentRow(page).locator(".syntax-comment"), "// in price");
  const heat = (row) =>
    row
      .locator(".cost")
      .last()
      .evaluate((cell) => getComputedStyle(cell).backgroundColor);
  assert.notEqual(await heat(currentRow(page)), await heat(page.locator('[data-line="17"]')));

  await currentRow(page).getByRole("button").click();
  await expectText(page.locator(".code-expansion"), /\/\/ in weigh.*7\s+7\s+0x\w+\s+call.*<mark>/s);
  await click(page, "shop::weigh · shop.cpp:10");
  await expectText(currentRow(page), /^7\s+7\s+10\s+mark\(\);/);

  await click(page, "Assembly");
  assert.match(routeOf(page), /^disasm/);
  await expectText(page.locator(".listing h2"), "shop::price");
  await expectText(currentRow(page), /^7\s+7\s+0x\w+\s+call.*<mark>/);
  await expectText(page.locator(".assembly"), /mark\(\); +\/\/ in weigh\s+shop.cpp:10/);
});

test("the search chooses the functions that are listed", async (t) => {
  const sandbox = new Sandbox(t);
  profileShop(sandbox);
  const page = await sandbox.openLive(["shop.prof"], "source?q=CHECKOUT");
  await expectText(page.locator(".listing h2"), "checkout");
});

test("disassembly switches syntax, and peek walks the calls", async (t) => {
  const sandbox = new Sandbox(t);
  profileShop(sandbox);
  const page = await sandbox.openLive(["shop.prof"], "disasm");
  await expectText(page.locator(".assembly"), /%rip/);
  await click(page, "Intel syntax");
  await expectText(page.locator(".assembly"), /ptr \[rip/i);

  await page.goto(page.url().replace(/disasm.*/, "peek?f=price"));
  await expectText(
    page.getByRole("group", { name: "Callees" }),
    /7\s+100%\s+shop::weigh\s+inlined/,
  );
  await page.getByRole("group", { name: "Callers" }).getByRole("button").click();
  await expectText(page.locator(".listing h2"), "checkout");
});

test("disassembly takes a binary that was not found", async (t) => {
  const sandbox = new Sandbox(t);
  profileShop(sandbox);
  sandbox.run("-proto", "-output=named.pb.gz", "shop.prof");
  const kept = sandbox.write("elsewhere/shop", "");
  fs.renameSync(path.join(sandbox.folder, "shop"), kept);
  const page = await sandbox.openLive(["named.pb.gz"], "disasm");
  await expectText(page.locator(".listing-problem"), /shop was not found/);
  const chooser = page.waitForEvent("filechooser");
  await click(page, "Add debug file…");
  await (await chooser).setFiles(kept);
  await expectText(page.locator(".assembly").first(), /%rip/);
});

test("missing symbols and sources are explained, and can be added", async (t) => {
  const sandbox = new Sandbox(t);
  const run = profileShop(sandbox);
  run("objcopy", "--only-keep-debug", "shop", "kept.dbg");
  run("strip", "shop");
  fs.rmSync(path.join(sandbox.folder, "build"), { recursive: true });
  const page = await sandbox.openLive(["shop.prof"], "symbols");
  await expectText(page.locator(".symbols details"), /100%\s+0%.*Pass the debug file.*stripped/s);

  const chooser = page.waitForEvent("filechooser");
  await click(page, "Add debug file…");
  await (await chooser).setFiles(path.join(sandbox.folder, "kept.dbg"));
  await expectText(page.locator(".symbols summary"), /100%\s+100%\s+llvm-symbolizer/);

  await page.goto(page.url().replace(/symbols.*/, "source"));
  await page.getByText("Places tried").click();
  await expectText(page.locator(".listing-problem"), /find file.*build\/shop.cpp: not found/s);
  const short = sandbox.write(".old/shop.cpp", "// too short\n");
  await click(page, "Add source folder…");
  await page.getByRole("textbox", { name: "Source folder" }).fill(path.dirname(short));
  await page.keyboard.press("Enter");
  await expectText(page.locator(".listing-problem"), /ine 10 is past the end/);
  await expectText(page.locator(".code-file"), short);
});
