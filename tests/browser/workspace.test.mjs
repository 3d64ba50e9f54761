// Opening profiles and keeping configurations in a running server.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";

import { Sandbox, expectText } from "./support.mjs";
import { INDEXER, chips, press, total } from "./workbench.mjs";

/** Lists one profile, and answers the requests for it when the test says so. */
async function startService(t) {
  const service = http.createServer((request, response) => {
    if (request.url === "/debug/pprof/") response.end('<a href="profile?debug=1">profile</a>');
    else service.emit("profile", response);
  });
  await once(service.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    service.close();
    service.closeAllConnections();
  });
  return service;
}

test("the start screen offers a service's profiles, shows progress and captures again", async (t) => {
  const service = await startService(t);
  const page = await new Sandbox(t).openLive([]);
  const capture = async (button, name) => {
    const [[response]] = await Promise.all([once(service, "profile"), press(page, button)]);
    await page.getByRole("progressbar").waitFor();
    response.end(fs.readFileSync(path.join(INDEXER, name)));
  };
  const address = page.getByRole("textbox", { name: "Profile URL" });
  await address.fill(`127.0.0.1:${service.address().port}/debug/pprof`);
  await address.press("Enter");
  await capture("profile", "cpu-before.pb.gz");
  await expectText(total(page), "1.3s total");

  await page.getByTitle("Profiles").click();
  await capture("Capture again", "cpu-after.pb.gz");
  await expectText(total(page), "660ms total");
  await page.getByTitle("Profiles").click();
  await press(page, "Baseline");
  await expectText(total(page), "1.3s → 660ms (-49%)");
  await press(page, "Stop comparing");
  await page.getByTitle("Profiles").click();
  await page
    .getByRole("listitem")
    .last()
    .getByRole("button", { name: /^Close/ })
    .click();
  await expectText(total(page), "1.3s total");
});

test("a dropped file opens, and a bad one says why it cannot", async (t) => {
  const page = await new Sandbox(t).openLive([]);
  const drop = async (name, text) => {
    const dataTransfer = await page.evaluateHandle(
      `{ const data = new DataTransfer();
         data.items.add(new File([${JSON.stringify(text)}], "${name}")); data }`,
    );
    await page.dispatchEvent("body", "drop", { dataTransfer });
  };
  await drop("notes.txt", "no profile at all");
  await expectText(page.getByRole("heading", { level: 1 }), "notes.txt could not be opened");
  await drop("stacks.folded", "main;parse 30\n");
  await expectText(total(page), "30 total");
});

test("a source folder is added without a restart", async (t) => {
  const page = await new Sandbox(t).openLive(
    [path.join(INDEXER, "heap-after.pb.gz")],
    "source?match=remember",
  );
  await press(page, "Add source folder…");
  await page.getByRole("textbox", { name: "Source folder" }).fill(INDEXER);
  await press(page, "Add");
  await page.locator(".code-row", { hasText: "never trimmed" }).waitFor();
});

test("a configuration is saved, applied and deleted", async (t) => {
  const sandbox = new Sandbox(t);
  const settings = () =>
    fs.readFileSync(path.join(sandbox.folder, ".config/pprof/settings.json"), "utf8");
  const page = await sandbox.openLive(["-demo"], "top?f=checkout");
  await press(page, "Configurations");
  await page.getByRole("textbox", { name: "Name for the current options" }).fill("till");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Delete till" }).waitFor();
  assert.match(settings(), /"focus": ?"checkout"/);
  await press(page, "Default");
  await expectText(total(page), "3.98s total");

  await press(page, "Configurations");
  await press(page, "till");
  await expectText(chips(page), /Focus\s+checkout/);
  await press(page, "Configurations");
  await press(page, "Delete till");
  await page.getByRole("button", { name: "Delete till" }).waitFor({ state: "detached" });
  assert.doesNotMatch(settings(), /till/);
});
