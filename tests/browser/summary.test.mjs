// The summary in the details pane, and source across an edit.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";

import { expectText, ROOT, testLiveAndSaved } from "./support.mjs";
import { details, detailsTitle } from "./workbench.mjs";

const region = (page, name) => details(page).getByRole("region", { name });
const currentRow = (page) => page.locator(".code-row[aria-current]");

testLiveAndSaved("the summary leads to a function and to its line", async (open) => {
  const page = await open(["-demo"]);
  await expectText(detailsTitle(page), "Summary");
  await expectText(region(page, "Well-known costs"), /Compiling regular expressions.*hasWord/s);
  await region(page, "Well-known costs")
    .getByRole("button", { name: /^from main.hasWord/ })
    .first()
    .click();
  await expectText(detailsTitle(page), "main.hasWord");

  const fresh = await open(["-demo"]);
  await region(fresh, "Your functions")
    .getByRole("button", { name: /^\d+.*MustCompile/ })
    .click();
  await expectText(currentRow(fresh), /regexp\.MustCompile/);
});

/** Commits a.c, edits it, and returns the arguments that compare a profile of each text. */
function editAndProfile(sandbox) {
  const run = (program, ...args) =>
    execFileSync(program, args, {
      cwd: sandbox.folder,
      env: { ...sandbox.env, PYTHONPATH: path.join(ROOT, "tests/e2e") },
    });
  const profile = (costs) =>
    run(
      "python3",
      "-Bc",
      `import sys; from profile_proto import *
sys.stdout.buffer.write(encode([(cost, [Line("f", "a.c", at)]) for at, cost in ${costs}]))`,
    );
  sandbox.write("a.c", "f() {\n  slow();\n  same();\n}\n");
  run("git", "init", "-q", "-b", "main");
  run("git", "add", "a.c");
  run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "base");
  sandbox.write("a.c", "f() {\n  // Why.\n  first();\n  slower();\n  same();\n}\n");
  sandbox.write("before.pb", profile("[(2, 170), (3, 100)]"));
  sandbox.write("after.pb", profile("[(4, 690), (5, 110)]"));
  return ["-diff_base=before.pb", "after.pb"];
}

testLiveAndSaved("a revision aligns the lines, and marks the edits", async (open, sandbox) => {
  const page = await open(["-base_revision=main", ...editAndProfile(sandbox)]);
  await expectText(region(page, "Your functions that changed"), /f\s*edited.*\+4\s*slower/s);
  await details(page)
    .getByRole("button", { name: /slow\(/ })
    .click();
  await expectText(currentRow(page), /^170\s+-170\s+−2\s+slow\(\);/);
  await expectText(page.locator('[data-line="4"]'), /^690\s+\+690\s+\+4\s+slower\(\);/);
  await expectText(page.locator('[data-line="5"]'), /^100\s+110\s+\+10\s+5\s+same\(\);/);
  await expectText(page.locator(".listing header"), /edited since main/);
});

testLiveAndSaved(
  "with no revision, an edited function's sides are apart",
  async (open, sandbox) => {
    const page = await open(editAndProfile(sandbox), "source?match=f");
    await expectText(page.locator(".listing-problem"), /shown apart.*-base_revision/);
    await expectText(page.locator('[data-line="2"]'), /^2\s+\/\/ Why\.$/);
    await expectText(page.locator('[data-line="4"]'), /^690\s+4\s+slower/);
    await expectText(page.locator('[data-line="-2"]'), /^170\s+2\s+a line of the baseline$/);
    assert.equal(await page.locator(".code-row :is(.grew, .shrank)").count(), 0);
  },
);
