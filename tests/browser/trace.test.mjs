// A trace that Chromium records during the test, of a minified bundle.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { Sandbox, expectText } from "./support.mjs";

// V8 writes its samples a hundred at a time, and may lose the last few. A fixed amount of work, unlike
// a fixed time, gives several hundred on a busy machine too.
const SCRIPT = `function addUp(rounds) {
  let sum = 0;
  for (let round = 0; round < rounds; round++)
    for (let i = 0; i < 1e5; i++) sum = (sum * 31 + i) % 1009;
  return sum;
}
performance.mark("begun");
document.title = addUp(750) + addUp(750);
performance.measure("adding", "begun");`;

test("Chromium's trace has its samples, spans and original source", async (t) => {
  const sandbox = new Sandbox(t);
  const bundle = ["--bundle", "--minify", "--sourcemap", "--outfile=app.js", "--log-level=error"];
  execFileSync("esbuild", [sandbox.write("sum.js", SCRIPT), ...bundle], { cwd: sandbox.folder });
  const html = sandbox.write("app.html", '<script src="app.js"></script>');

  const app = await sandbox.open(pathToFileURL(sandbox.write("blank.html", "")).href);
  const browser = app.context().browser();
  const categories = [
    "-*",
    "devtools.timeline",
    "disabled-by-default-devtools.timeline",
    "v8.execute",
    "blink.user_timing",
    "disabled-by-default-v8.cpu_profiler",
  ];
  await browser.startTracing(app, { path: path.join(sandbox.folder, "trace"), categories });
  await app.goto(pathToFileURL(html).href);
  const { traceEvents } = JSON.parse(await browser.stopTracing());

  const total = (...args) =>
    sandbox
      .run("-folded", ...args, "trace")
      .trim()
      .split("\n")
      .reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
  const samples = traceEvents.flatMap((event) => event.args?.data?.cpuProfile?.samples ?? []);
  assert.equal(total("-sample_index=samples"), samples.length);
  assert.ok(total("-focus=^addUp$") > 1e8);
  const scripts = traceEvents.filter((event) => event.name === "EvaluateScript");
  assert.equal(
    total("-sample_index=span", "-focus=^EvaluateScript$"),
    scripts.reduce((sum, event) => sum + event.dur * 1000, 0),
  );
  assert.match(sandbox.run("-list=addUp", "trace"), /\dm?s +[\d.]+m?s +[34]: +for /);

  const page = await sandbox.openLive(["trace"], "timeline");
  await expectText(page.locator(".lane-name", { hasText: "CrRendererMain" }).first(), /\ds$|ms$/);
  await expectText(page.locator(".lane-name", { hasText: "async" }).first(), /Renderer async/);
});
