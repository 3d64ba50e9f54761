// What the page says about its data is true, also while the data or the server changes.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { caption, expectLines, parameter, plotPoint, updates } from "./heap_parts.mjs";
import {
  EVENTLOG,
  EVENTLOG_END,
  EVENTLOG_HEAD,
  HP_HEAD,
  briefCalls,
  eventlogBlock,
  eventlogSecond,
  heapText,
  hpCensuses,
  startService,
} from "./recordings.mjs";
import { PROFSCOPE, Sandbox, eventually, expectText, settled } from "./support.mjs";
import { INDEXER, notices, openTab, press, title, total, upload } from "./workbench.mjs";

const BEFORE = path.join(INDEXER, "cpu-before.pb.gz");
const AFTER = path.join(INDEXER, "cpu-after.pb.gz");
const FAILED_REQUEST = /^Failed to load resource/;

function clippedTexts(locator) {
  return locator.evaluateAll((all) =>
    all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.textContent),
  );
}

test("what is on the page", async (t) => {
  const sandbox = new Sandbox(t);
  const base = await sandbox.serve(`-source_path=${INDEXER}`, `-diff_base=${BEFORE}`, AFTER);
  const page = await sandbox.open(`${base}/ui/top`, { viewport: { width: 900, height: 800 } });
  const show = async (route) => settled(await page.goto(`${base}/ui/${route}`).then(() => page));
  const [before, after] = [await upload(base, BEFORE), await upload(base, AFTER)];
  const log = await upload(base, sandbox.write("toy.eventlog", EVENTLOG));

  await t.test("Swap turns the title and the durations round", async () => {
    const durations = [];
    for (const id of [before, after]) {
      const { duration } = await (await fetch(`${base}/api/v1/meta?profile=${id}`)).json();
      durations.push(duration < 1e9 ? Math.floor(duration / 1e6) : Math.floor(duration / 1e9));
    }
    const pair = ([first, second]) => new RegExp(` ${first}[.\\d]*m?s → ${second}[.\\d]*m?s$`);
    for (const route of ["top", `top?profile=${after}&baseline=${before}`]) {
      await show(route);
      await expectText(title(page), "cpu-before.pb.gz → cpu-after.pb.gz");
      await expectText(page.getByTitle("Profiles"), pair(durations));
      await press(page, "Swap");
      await expectText(total(page), /^660ms → 1\.3s/);
      await expectText(title(page), "cpu-after.pb.gz → cpu-before.pb.gz");
      await expectText(page.getByTitle("Profiles"), pair([...durations].reverse()));
    }
  });

  await t.test("a delta profile says what its percentages are of", async () => {
    const [older, newer] = ["a 30\nb 10\n", "a 10\nb 70\n"].map((text, at) =>
      sandbox.write(`${at}.folded`, text),
    );
    sandbox.run("-proto", "-output=delta.pb.gz", `-base=${older}`, newer);
    await show(`top?profile=${await upload(base, path.join(sandbox.folder, "delta.pb.gz"))}`);
    await expectText(total(page), "+40 net; 100% is 80 of gains and losses");
  });

  await t.test("short calls that share a box are not called one call", async () => {
    await show(`timeline?profile=${await upload(base, sandbox.write("brief.json", briefCalls()))}`);
    const hover = async (along, row) => {
      const canvas = page.getByRole("application", { name: "Timeline" }).locator("canvas");
      const { x, y, width } = await canvas.boundingBox();
      await page.mouse.move(x + along * width, y + 19 * (row + 0.5));
      return page.getByRole("tooltip");
    };
    await expectText(await hover(0.005, 2), /^brief\s+Calls\s+maybe several.*Spread over\s+\d+/s);
    await expectText(await hover(0.5, 2), /^long\s+Duration\s+about 6s/);
  });

  await t.test(
    "an eventlog with censuses has a heatmap, which its first click does not move",
    async () => {
      await show(`heap?profile=${log}`);
      await openTab(page, "Heatmap");
      await expectText(total(page), /^[\d.]+s total/);
      assert.equal(await page.locator("[data-failure]").count(), 0);
      const map = page.getByRole("group", { name: "Heatmap" });
      const place = await map.boundingBox();
      await map.click();
      await page.locator(".chip").waitFor();
      assert.deepEqual(await (await settled(page), map).boundingBox(), place);
    },
  );

  await t.test("a search with no hit does not say that there are no events", async () => {
    await show(`events?profile=${log}&event_q=absent`);
    await expectText(page.getByRole("grid", { name: "Events" }), /No marker or message matches/);
  });

  await t.test("names are whole in a window of 900 pixels", async () => {
    const expectWhole = async (route, selector, name) => {
      await show(route);
      await page.locator(selector, { hasText: name }).first().waitFor();
      await eventually(async () =>
        assert.deepEqual(await clippedTexts(page.locator(selector)), []),
      );
    };
    await expectWhole(`events?profile=${log}`, "[aria-label='GC pauses'] td", "Generation 0");
    await expectWhole(`timeline?profile=${log}`, ".lane-name .ellipsis", "spans of worker");
    await expectWhole(`source?profile=${before}&match=^main`, ".listing h2", "main.");
  });

  await t.test("a view that does not exist is named", async () => {
    await show("flame");
    await expectText(page.locator(".toast"), "There is no view named “flame”");
  });

  await t.test("the total comes back after a request that failed", async () => {
    await show(`top?profile=${before}`);
    await page.route("**/totals?*", (route) => route.abort(), { times: 1 });
    await press(page, "Own code");
    await page.locator(".totals[data-failure]").waitFor();
    await page.locator(".totals:not([data-failure])").waitFor();
    await expectText(total(page), "1.3s total");
    assert.match(sandbox.errors.pop(), FAILED_REQUEST);
  });

  await t.test("a profile that is closed elsewhere goes, and no other takes its name", async () => {
    await show("top");
    await fetch(`${base}/api/v1/close?profile=1`, { method: "POST" });
    await expectText(page.getByRole("heading", { level: 1 }), "That profile is no longer open");
    await page.getByTitle("Profiles").click();
    await expectText(page.getByRole("listitem").first(), /^cpu-before\.pb\.gz\s+Baseline/);
  });
});

test("a restarted server's profile is never shown under the old one's name", async (t) => {
  const sandbox = new Sandbox(t);
  const first = sandbox.spawn(
    PROFSCOPE,
    "-http=127.0.0.1:0",
    "-no_browser",
    "-follow",
    sandbox.write("old.hp", HP_HEAD + hpCensuses(1, 2)),
  );
  const base = /http:\S+/.exec(await once(first.stderr, "data"))[0];
  const page = await sandbox.open(`${base}/ui/top`);
  await expectText(total(page), "99kB total");
  const { server } = await (await fetch(`${base}/api/v1/workspace`)).json();
  first.kill();
  await once(first, "exit");
  await expectText(updates(page), "Disconnected");

  await sandbox.serve(`-http=${new URL(base).host}`, sandbox.write("new.folded", "main 7\n"));
  const stale = await fetch(`${base}/api/v1/close?profile=1`, {
    method: "POST",
    headers: { "X-Profscope-Server": server },
  });
  assert.match((await stale.json()).error, /restarted/);
  await expectText(total(page), "7 total");
  await expectText(title(page), "new.folded");
  await expectText(notices(page), /profscope was restarted/);
  assert.equal(await updates(page).count(), 0);
  sandbox.errors = sandbox.errors.filter((error) => !FAILED_REQUEST.test(error));
});

test("-every says when its target is down, hung, back and restarted", async (t) => {
  let [state, allocated] = ["up", 9000];
  const held = [];
  const address = await startService(t, (_, response) => {
    if (state === "hung") held.push(response);
    else if (state === "down") response.writeHead(503).end("down for repairs");
    else response.end(heapText(1024, allocated));
  });
  const page = await new Sandbox(t).openLive(["-every=400ms", "-symbolize=none", address], "top");
  await expectText(updates(page), "Live");
  state = "down";
  await expectText(updates(page), /^Not answering since \d/);
  await expectText(notices(page), /503/);
  state = "up";
  await expectText(updates(page), "Live");
  await eventually(async () => assert.doesNotMatch(await notices(page).innerText(), /503/));

  state = "hung";
  await expectText(updates(page), /^Not answering since \d/);
  [state, allocated] = ["up", 2000];
  for (const response of held) response.end(heapText(1024, allocated));
  await expectText(updates(page), /^Live · restarted at \d/);
});

test("picked censuses hold until the window drops them, and then the page says so", async (t) => {
  const sandbox = new Sandbox(t);
  const file = sandbox.write("toy.hp", HP_HEAD + hpCensuses(1, 4));
  const page = await sandbox.openLive(
    ["-follow", "-window=4", file],
    "heap?census=2&base_census=0",
  );
  await expectText(caption(page), /^Censuses 1s → 3s/);
  await eventually(() => assert.equal(parameter(page, "census"), "3s"));
  fs.appendFileSync(file, hpCensuses(5, 5));
  await expectText(caption(page), "Census at 3s picked from 4");
  await expectText(notices(page), /base_census 1s is ignored: -window has dropped it/);
  fs.appendFileSync(file, hpCensuses(6, 8));
  await expectText(caption(page), "Census at 5s the largest of 4");
  assert.equal(await page.locator("[data-failure]").count(), 0);

  await press(page, "Latest");
  await expectText(caption(page), "Census at 8s the latest of 4");
  fs.appendFileSync(file, hpCensuses(9, 9));
  await expectText(caption(page), "Census at 9s the latest of 4");
  await page.mouse.click(...(await plotPoint(await settled(page), 0.35)));
  await expectText(caption(page), "Census at 7s picked from 4");
  fs.writeFileSync(file, HP_HEAD + hpCensuses(1, 2));
  await expectText(caption(page), "Census at 1s the largest of 2");
});

test("a followed eventlog waits for its first block, keeps late names, and slides", async (t) => {
  const sandbox = new Sandbox(t);
  const file = sandbox.write("toy.eventlog", EVENTLOG_HEAD);
  const page = await sandbox.openLive(["-follow", "-window=2", file], "heap");
  await page.getByText("Waiting for the first events").waitFor();
  fs.appendFileSync(
    file,
    eventlogBlock(0, [0, "run", 7], [0, "stop", 7, 7], [1, "run", 7], [2, "stop", 7, 5]),
  );
  await page.getByText("Waiting for the data that this view shows").waitFor();
  await openTab(page, "Timeline");
  const lanes = page.locator(".lane-name .ellipsis");
  await expectLines(lanes, ["capability 0", "thread 7"]);
  fs.appendFileSync(file, eventlogBlock(0xffff, [0, "label", 7, "loader"]));
  await expectLines(lanes, ["capability 0", "loader"]);

  fs.appendFileSync(file, Buffer.concat([...[1, 2, 3, 4].map(eventlogSecond), EVENTLOG_END]));
  await expectText(updates(page), "Ended");
  await page.getByText(/lanes, 1s in view$/).waitFor();
  const strip = page.getByRole("group", { name: "Activity over time" });
  await strip.hover({ position: { x: 0, y: 20 } });
  await expectText(page.getByRole("tooltip"), /^3\.9s – /);
});
