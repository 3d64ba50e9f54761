// The source, disassembly, peek and symbols views, on a program that is compiled here.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { expectText, ROOT, routeOf, Sandbox, testLiveAndSaved } from "./support.mjs";
import { downloaded } from "./workbench.mjs";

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

test("a listing's CSV has both sides only in a comparison", async (t) => {
  const sandbox = new Sandbox(t);
  profileShop(sandbox);
  const after = fs.readFileSync(path.join(sandbox.folder, "shop.prof"), "utf8");
  sandbox.write("before.prof", after.replace("total 7\n7 @", "total 3\n3 @"));
  const csvOf = async (args, view) => {
    const page = await sandbox.openLive(args, `${view}?match=price`);
    await click(page, "Download");
    const choose = () => page.getByRole("menuitem", { name: "as CSV" }).click();
    return fs.readFileSync(await downloaded(sandbox, page, choose), "utf8");
  };
  assert.match(await csvOf(["shop.prof"], "source"), /^"function",.*,"text"\n/);
  const compared = ["-diff_base=before.prof", "shop.prof"];
  const source = await csvOf(compared, "source");
  assert.match(
    source,
    /^"function",.*,"text","before_flat","after_flat","before_cum","after_cum"\n/,
  );
  assert.match(source, /,16,0,4,".*",0,0,3,7\n/);
  assert.match(await csvOf(compared, "disasm"), /"after_cum"\n.*,4,4,"call[^\n]*",3,7,3,7\n/s);
});

test("peek shows a comparison's calls as changes", async (t) => {
  const sandbox = new Sandbox(t);
  sandbox.write("before", "main;parse 5\nmain;render 5\n");
  sandbox.write("after", "main;parse 9\nmain;render 4\n");
  const page = await sandbox.openLive(["-diff_base=before", "after"], "peek?match=main");
  await expectText(page.locator(".peek-call .grew").first(), "+4");
  await expectText(page.locator(".peek-call .shrank").first(), "-1");
});

test("the demo offers no source folder, since it would search none", async (t) => {
  const page = await new Sandbox(t).openLive(["-demo"], "source?match=runtime.mallocgc$");
  await expectText(page.locator(".listing-problem"), /^the text of \S+ is not available$/i);
  await page.goto(page.url().replace(/source.*/, "symbols"));
  await page.getByRole("button", { name: "Add debug file…" }).waitFor();
  assert.equal(await page.getByRole("button", { name: "Add source folder…" }).count(), 0);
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
  const short = sandbox.write(".old/shop.cpp", "// too short\n");
  const page = await sandbox.openLive(["shop.prof"], "symbols");
  await expectText(page.locator(".symbols details"), /100%\s+0%.*Pass the debug file.*stripped/s);

  const chooser = page.waitForEvent("filechooser");
  await click(page, "Add debug file…");
  await (await chooser).setFiles(path.join(sandbox.folder, "kept.dbg"));
  await expectText(page.locator(".symbols summary"), /100%\s+100%\s+llvm-symbolizer/);

  await page.goto(page.url().replace(/symbols.*/, "source"));
  await page.getByText("Places tried").click();
  await expectText(page.locator(".listing-problem"), /find file.*build\/shop.cpp: not found/s);
  await click(page, "Add source folder…");
  await page.getByRole("textbox", { name: "Source folder" }).fill(path.dirname(short));
  await page.keyboard.press("Enter");
  await expectText(page.locator(".listing-problem"), /ine 10 is past the end/);
  await expectText(page.locator(".code-file"), short);
});
