// No click loses a capture, a comparison, filters or a configuration.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { expectLines } from "./heap_parts.mjs";
import { startService } from "./recordings.mjs";
import { FIXTURES, Sandbox, eventually, expectText, routeOf, settled } from "./support.mjs";
import { INDEXER, chips, downloaded, notices, press, title, total, upload } from "./workbench.mjs";

const [CPU, OLD_CPU, HEAP] = ["cpu-after", "cpu-before", "heap-after"].map((name) =>
  path.join(INDEXER, `${name}.pb.gz`),
);
const GOROUTINES = path.join(FIXTURES, "cases/goroutines-debug1.txt");

const heading = (page) => page.getByRole("heading", { level: 1 });
const listed = (page) => page.getByRole("listitem").locator(".profile-name");

async function openNames(base) {
  const { profiles } = await (await fetch(`${base}/api/v1/workspace`)).json();
  return profiles.map(({ name }) => name);
}

async function fetchInDialog(page, address) {
  await page.keyboard.press("Control+o");
  await page.getByRole("textbox", { name: "Profile URL" }).fill(address);
  await page.getByRole("button", { name: "Fetch" }).dblclick();
}

/** `files` has what each name serves. Another name fails, and the index of /hung never comes. */
function serviceOf(t, files, asked = []) {
  return startService(t, (request, response) => {
    const name = /\/debug\/pprof\/(\w*)/.exec(request.url)[1];
    asked.push(name);
    if (request.url.startsWith("/hung")) response.on("close", () => asked.push("left"));
    else if (name === "")
      response.end(
        Object.keys(files)
          .map((each) => `<a href="${each}">`)
          .join(""),
      );
    else if (files[name]) response.end(fs.readFileSync(files[name]));
    else response.writeHead(500).end("out of order");
  });
}

test("opening profiles", async (t) => {
  const sandbox = new Sandbox(t);
  const [files, asked] = [{ profile: CPU }, []];
  const address = await serviceOf(t, files, asked);
  const base = await sandbox.serve("-alloc_space", HEAP);
  const [before, after] = [await upload(base, OLD_CPU), await upload(base, CPU)];
  const work = `top?profile=${after}&baseline=${before}&f=main&norm=t`;
  const page = await settled(await sandbox.open(`${base}/ui/${work}`));
  const bad = sandbox.write("notes.txt", "no profile at all");
  const choose = (scope, ...chosen) => scope.locator("input[type=file]").setInputFiles(chosen);

  await t.test("dismissing a bad file brings back the comparison and its filters", async () => {
    await page.keyboard.press("Control+o");
    await choose(page.getByRole("dialog"), bad);
    await expectText(heading(page), "notes.txt could not be opened");
    await press(page, "Dismiss");
    await expectText(total(page), /→/);
    assert.equal(routeOf(page), work);
  });

  await t.test("the same file can be chosen twice", async () => {
    await page.keyboard.press("Control+o");
    await choose(page.getByRole("dialog"), bad);
    await heading(page).waitFor();
    await choose(page, bad);
    await eventually(async () => assert.equal((await openNames(base)).length, 5));
    assert.equal(await page.locator("input[type=file]").inputValue(), "");
    await press(await settled(page), "Dismiss");
    await eventually(() => assert.equal(routeOf(page), work));
    await fetch(`${base}/api/v1/close?profile=5`, { method: "POST" });
  });

  await t.test("a bad file among several is named, and a good one is shown", async () => {
    await page.keyboard.press("Control+o");
    await choose(
      page.getByRole("dialog"),
      sandbox.write("good.folded", "main 7\n"),
      sandbox.write("bad.txt", "?"),
    );
    await expectText(total(page), "7 total");
    await expectText(notices(page), /bad\.txt could not be opened/);
  });

  await t.test("an index that hangs can be cancelled", async () => {
    await fetchInDialog(page, `${address}/hung/debug/pprof`);
    await page.getByRole("progressbar").waitFor();
    await eventually(() => assert.deepEqual(asked, [""]));
    await press(page, "Cancel");
    await eventually(() => assert.deepEqual(asked, ["", "left"]));
    await press(page, "Close");
  });

  await t.test(
    "a double click fetches once, and the command line's -alloc_space is no obstacle",
    async () => {
      await fetchInDialog(page, `${address}/debug/pprof/profile`);
      await expectText(total(page), "660ms total");
      assert.deepEqual(asked.slice(2), ["profile"]);
      await press(page, "Save");
      const saved = await downloaded(sandbox, page, () => press(page, "Save page"));
      assert.match(sandbox.run("-top", saved), /660ms total/);
    },
  );

  const captureToCompare = async () => {
    await press(page, "Compare with…");
    await page.getByRole("menuitem", { name: "A new capture" }).click();
  };

  await t.test("dismissing a failed capture goes back", async () => {
    await press(page, "Own code");
    const parts = () => new Set(routeOf(page).split(/[?&]/));
    const route = parts();
    delete files.profile;
    await captureToCompare();
    await expectText(heading(page), /could not be opened/);
    await press(page, "Dismiss");
    await expectText(total(page), "660ms total");
    assert.deepEqual(parts(), route);
  });

  await t.test(
    "a capture that cannot be compared stays open, under a name of its own",
    async () => {
      files.profile = HEAP;
      await captureToCompare();
      await expectText(heading(page), "The profile cannot be shown");
      assert.equal(await page.getByRole("button", { name: "Cancel" }).count(), 0);
      await page.getByRole("button", { name: /^Show profile #\d+ alone$/ }).click();
      await expectText(total(page), /B total$/);
      await page.getByTitle("Profiles").click();
      const captures = await page
        .getByRole("listitem")
        .filter({ hasText: address })
        .allInnerTexts();
      assert.equal(new Set(captures).size, 2);
      for (const text of captures) assert.match(text, /^profile #\d+\s+\S+ · \d+:\d\d:\d\d/);
    },
  );
});

test("Undo adds no option that the command line has for another profile", async (t) => {
  const sandbox = new Sandbox(t);
  const base = await sandbox.serve("-alloc_space", HEAP, CPU);
  await fetch(`${base}/api/v1/meta`);
  await fetch(`${base}/api/v1/meta?profile=2`);
  await fetch(`${base}/ui/saveconfig?config=one&f=search&profile=2`, { method: "POST" });
  const page = await settled(await sandbox.open(`${base}/ui/top?profile=2`));
  await press(page, "Configurations");
  await press(page, "Delete one");
  await press(page, "Undo");
  await page.getByRole("button", { name: "Delete one" }).waitFor();
  const { configs } = await (await fetch(`${base}/api/v1/configs`)).json();
  assert.deepEqual(configs, [{ name: "one", query: "f=search" }]);
});

test("configurations", async (t) => {
  const sandbox = new Sandbox(t);
  const base = await sandbox.serve("-demo", "-focus=checkout");
  for (const query of ["one&f=search", "two&f=", "heap&f=&si=alloc_space"]) {
    await fetch(`${base}/ui/saveconfig?config=${query}`, { method: "POST" });
  }
  const stored = async () => {
    const { configs } = await (await fetch(`${base}/api/v1/configs`)).json();
    return Object.fromEntries(configs.map(({ name, query }) => [name, query]));
  };
  const page = await settled(await sandbox.open(`${base}/ui/top`));
  const saveAs = async (name) => {
    await page.getByRole("textbox", { name: "Name for the current options" }).fill(name);
    await page.keyboard.press("Enter");
  };

  await t.test("one with no filters clears the command line's", async () => {
    await press(page, "Configurations");
    await press(page, "two");
    await expectText(total(page), "3.98s total");
    assert.equal(await chips(page).count(), 0);
  });

  await t.test("one with a sample type that the profile lacks says so", async () => {
    await press(page, "Configurations");
    await press(page, "heap");
    await expectText(page.locator(".toast"), "This profile has no alloc_space");
    await settled(page);
    assert.equal(await page.locator("[data-failure]").count(), 0);
  });

  await t.test("a double click deletes one, and Undo brings it back as it was", async () => {
    const all = await stored();
    await press(page, "Configurations");
    await page.getByRole("button", { name: "Delete two" }).dblclick({ delay: 100 });
    await page.getByText("Deleted two").waitFor();
    assert.deepEqual(Object.keys(await stored()), ["one", "heap"]);
    await press(page, "Undo");
    await page.getByRole("button", { name: "Delete two" }).waitFor();
    assert.deepEqual(await stored(), all);
  });

  await t.test("saving needs a name, and asks before it replaces", async () => {
    await saveAs("  ");
    await expectText(page.getByRole("alert"), "A configuration needs a name.");
    await saveAs("one");
    await page.getByText("“one” exists already.").waitFor();
    assert.equal((await stored()).one, "f=search");
    await press(page, "Replace");
    await eventually(async () => assert.equal((await stored()).one, ""));
  });

  await t.test("renaming takes no other's name", async () => {
    await press(await settled(page), "Rename one");
    await page.getByRole("textbox", { name: "New name" }).fill("two");
    await press(page, "Rename");
    await expectText(page.getByRole("alert"), /already a configuration named "two"/);
    await page.getByRole("textbox", { name: "New name" }).fill("first");
    await press(page, "Rename");
    await expectLines(listed(page), ["Default", "first", "heap", "two"]);
    await page.keyboard.press("Escape");
  });

  await t.test("the demo's page has a name that is no flag", async () => {
    await press(page, "Save");
    const saved = await downloaded(sandbox, page, () => press(page, "Save page"));
    assert.equal(path.basename(saved), "demo.html");
  });
});

test("a whole service is captured, and saved as one page", async (t) => {
  const sandbox = new Sandbox(t);
  const address = await serviceOf(t, { goroutine: GOROUTINES, heap: HEAP, profile: CPU });
  const page = await sandbox.openLive([`-source_path=${INDEXER}`]);
  await page.getByRole("textbox", { name: "Profile URL" }).fill(`${address}/debug/pprof`);
  await press(page, "Fetch");
  await press(page, "Capture everything");
  await expectText(total(page), "660ms total");
  await press(page, "Save");
  await page.getByRole("checkbox", { name: "Include all 3 open profiles" }).check();
  await downloaded(sandbox, page, () => press(page, "Save page"));

  const saved = await sandbox.openFile("profile.html");
  await expectText(total(saved), "660ms total");
  await saved.getByTitle("Profiles").click();
  await expectLines(listed(saved), ["profile", "goroutine", "heap"]);
  await press(saved, "goroutine");
  await expectText(total(saved), "4 total");
  await saved.evaluate("location.hash = '/source?profile=3&match=remember'");
  await expectText(title(saved), "heap");
  await saved.locator(".code-row", { hasText: "never trimmed" }).waitFor();

  const again = await sandbox.serve("profile.html");
  await eventually(async () =>
    assert.match((await openNames(again)).join(" "), /^\S+\/profile\S* \S+\/goroutine \S+\/heap$/),
  );
});
