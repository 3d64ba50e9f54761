// The picker, on replies recorded from Pyroscope and Parca.
import assert from "node:assert/strict";
import { once } from "node:events";
import path from "node:path";
import { test } from "node:test";

import { ROOT, Sandbox, eventually, expectText } from "./support.mjs";
import { press, total } from "./workbench.mjs";

async function storeAddress(sandbox, kind) {
  const store = sandbox.spawn("python3", path.join(ROOT, "tests/e2e/stores.py"), kind);
  const [address] = await once(store.stdout, "data");
  return String(address).trim();
}

/** From the first of these minutes of the hour to the last. */
async function drag(page, first, last) {
  const box = await page.getByRole("img", { name: "The total over time" }).boundingBox();
  const at = (minute) => [box.x + (box.width * (minute + 0.5)) / 60, box.y + box.height / 2];
  await page.mouse.move(...at(first));
  await page.mouse.down();
  await page.mouse.move(...at(last));
  await page.mouse.up();
}

async function complete(page, name, choice) {
  const field = page.getByRole("combobox", { name, exact: true });
  await eventually(async () => {
    const offered = await field.evaluate((input) => [...input.list.options].map((o) => o.value));
    assert.ok(offered.includes(choice), `${name} offers ${offered}`);
  });
  await field.fill(choice);
  await field.press("Tab");
}

async function narrowOpenAndCompare(page) {
  const picker = page.getByRole("region", { name: "Store" });
  await expectText(picker, /Highest: \d+(\.\d+)?s in 1 min/);
  await complete(page, "Label", "service_name");
  await complete(page, "Value", "shop");
  await expectText(picker, /Highest: 1.3s in 1 min/);
  assert.equal(await picker.getByLabel("Selector").inputValue(), 'service_name="shop"');
  await drag(page, 10, 14);
  await expectText(total(page), "660ms total");
  await drag(page, 4, 0);
  await expectText(total(page), "1.3s → 660ms (-49%)");
}

test("the address of a Pyroscope in the Open form opens the picker", async (t) => {
  const sandbox = new Sandbox(t);
  const page = await sandbox.openLive([]);
  const address = page.getByRole("textbox", { name: "Profile URL" });
  await address.fill(await storeAddress(sandbox, "pyroscope"));
  await address.press("Enter");
  await narrowOpenAndCompare(page);

  const left = async (side) =>
    (await page.locator(".store-mark", { hasText: side }).boundingBox()).x;
  assert.ok((await left("Before")) < (await left("After")));
  await press(page, "Swap");
  await expectText(total(page), /^660ms → 1.3s/);
  assert.ok((await left("Before")) > (await left("After")));
});

test("so does that of a Parca on the command line, and a wrong label is explained", async (t) => {
  const sandbox = new Sandbox(t);
  const page = await sandbox.openLive([await storeAddress(sandbox, "parca")]);
  await narrowOpenAndCompare(page);
  await page.reload();
  await page.getByLabel("Selector").fill('sevrice="shop"');
  await page.getByLabel("Selector").press("Tab");
  await expectText(page.getByRole("region", { name: "Store" }), /no label "sevrice".*\n +pod/);
});
