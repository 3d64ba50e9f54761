// A seeded random walk over the page's keys and controls, on several kinds of profile.
// WALK_SEED and WALK_STEPS choose another or a longer one.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";

import { EVENTLOG, HP_HEAD, hpCensuses, timedRequests, writeHistory } from "./recordings.mjs";
import { Sandbox, eventually, routeOf, seededPicker, settled } from "./support.mjs";
import { INDEXER, total, upload } from "./workbench.mjs";

const SEED = Number(process.env.WALK_SEED ?? 1);
const STEPS = Number(process.env.WALK_STEPS ?? 8);

const KEYS = "o r i f d m F c p s * 0 Enter Escape Backspace ArrowDown ArrowDown ArrowRight".split(
  " ",
);
const FRACTIONS = [0.03, 0.1, 0.3, 0.5, 0.7, 0.9];
const UNITS = {
  "": 1,
  ns: 1,
  µs: 1e3,
  ms: 1e6,
  s: 1e9,
  B: 1,
  kB: 2 ** 10,
  MB: 2 ** 20,
  GB: 2 ** 30,
};
/** The parameters that can leave nothing. */
const FILTERS = /^(f|i|h|s|sf|prunefrom|tf|ti|t|span)$/;

/** Each does something to the page, and says what. */
function actionsOn(page, pick) {
  const anyOf = async (selector) =>
    pick(await page.locator(selector).filter({ visible: true }).all());
  const onAny = (selector, act) => async () => {
    const target = await anyOf(selector);
    return target ? `${await act(target)} ${selector}` : "nothing";
  };
  const click = async (target) => {
    const name = await target.evaluate((element) => element.ariaLabel ?? element.textContent);
    await target.dispatchEvent("click");
    return `click "${name.slice(0, 40)}" among`;
  };
  const pointIn = async (target) => {
    const { x, y, width, height } = await target.boundingBox();
    return [x + pick(FRACTIONS) * width, y + pick(FRACTIONS) * Math.min(height, 150)];
  };
  const key = async () => {
    const name = pick(KEYS);
    await page.keyboard.press(name);
    return `press ${name}`;
  };
  const shapes = "main canvas, .table-body [role=row]";
  const tab = onAny(".tabs a", click);
  return [
    key,
    key,
    tab,
    tab,
    onAny("main button:enabled", click),
    onAny("main select", async (select) => {
      const values = await select.evaluate(({ options }) => [...options].map(({ value }) => value));
      return `choose "${await select.selectOption(pick(values))}" in`;
    }),
    onAny(shapes, async (shape) => {
      const clickCount = pick([1, 1, 2]);
      await page.mouse.click(...(await pointIn(shape)), { clickCount });
      return `click ${clickCount} times on`;
    }),
    onAny(shapes, async (shape) => {
      await page.mouse.click(...(await pointIn(shape)), { button: "right" });
      const item = await anyOf("[role=menuitem]:not(:has-text('Copy'))");
      return item ? `${await click(item)} the menu of` : "right-click";
    }),
    onAny("main canvas", async (canvas) => {
      await page.mouse.move(...(await pointIn(canvas)));
      await page.mouse.down();
      await page.mouse.move(...(await pointIn(canvas)), { steps: 2 });
      await page.mouse.up();
      return "drag on";
    }),
  ];
}

/** What a reload has to bring back. */
function describePage(page) {
  const parts = {
    title: ".profile-title",
    tab: ".tabs [aria-current]",
    total: ".totals",
    chips: ".chip",
    pressed: "main [aria-pressed=true]",
    census: ".census-caption",
    zoom: ".breadcrumbs",
    selected: ".details h2",
    listings: ".listing h2",
    empty: ".empty",
  };
  return page.evaluate((selectors) => {
    const shown = (selector) =>
      [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
    return {
      ...Object.fromEntries(
        Object.entries(selectors).map(([name, selector]) => [
          name,
          shown(selector).map((each) => each.textContent),
        ]),
      ),
      choices: shown("main select").map(({ value }) => value),
      rowCounts: shown("[aria-rowcount]").map(({ ariaRowCount }) => ariaRowCount),
      failures: shown("[data-failure]").map(({ dataset }) => dataset.failure),
    };
  }, parts);
}

async function checkTotal(page, base, parameters) {
  const totals = await (await fetch(`${base}/api/v1/totals?${parameters}`)).json();
  const expected =
    "before" in totals
      ? [totals.before, totals.after]
      : [totals.filtered_mean ?? totals.filtered_total];
  const shown = (await total(page).locator("strong").innerText()).split(" → ");
  assert.equal(shown.length, expected.length);
  shown.forEach((text, side) => {
    const [, digits, unit] = /^([+-]?[\d.,]+)(\S*)/.exec(text);
    const error = Math.abs(
      Number(digits.replaceAll(",", "")) - expected[side] / 10 ** totals.decimals / UNITS[unit],
    );
    assert.ok(error < 0.0051, `the page says ${text}, and the API ${expected[side]}`);
  });
}

async function checkPage(page, twin, base) {
  const parameters = new URL(page.url()).searchParams;
  const seen = await describePage(page);
  assert.deepEqual(seen.failures, []);
  if (![...parameters.keys()].some((name) => FILTERS.test(name))) {
    assert.doesNotMatch(seen.empty.join(), /filters leave/);
  }
  await checkTotal(page, base, parameters);
  assert.equal(twin.url(), page.url());
  assert.deepEqual(await describePage(twin), seen);
}

test(`a random walk with seed ${SEED}`, async (t) => {
  const sandbox = new Sandbox(t);
  const base = await sandbox.serve("-demo", `-source_path=${INDEXER}`);
  const [before, after] = ["cpu-before.pb.gz", "cpu-after.pb.gz"].map((name) =>
    path.join(INDEXER, name),
  );
  const starts = {
    "a CPU profile": "flamegraph",
    "a comparison": `flamegraph?profile=${await upload(base, after)}&baseline=${await upload(base, before)}`,
    "timed samples": `timeline?profile=${await upload(base, sandbox.write("timed.pb", timedRequests()))}`,
    censuses: `heap?profile=${await upload(base, sandbox.write("toy.hp", HP_HEAD + hpCensuses(1, 9)))}`,
    "an eventlog": `events?profile=${await upload(base, sandbox.write("toy.eventlog", EVENTLOG))}`,
  };
  const history = await sandbox.serve(...writeHistory(sandbox));
  const page = await sandbox.open(base);
  // Reloading the page itself would wipe out the stale state that the walk is looking for.
  const twin = await page.context().newPage();
  const pick = seededPicker(SEED);

  for (const [kind, start, server = base] of [
    ...Object.entries(starts),
    ["a history", "trend", history],
  ]) {
    await t.test(kind, async () => {
      await page.goto(`${server}/ui/${start}`);
      const actions = actionsOn(await settled(page), pick);
      const trail = [];
      for (let step = 0; step < STEPS; step++) {
        const canGoBack =
          routeOf(page) !== start &&
          (await page.evaluate(
            "navigation.canGoBack && !!navigation.entries()[navigation.currentEntry.index - 1].sameDocument",
          ));
        const back = () => page.goBack().then(() => "Back");
        const done = await pick(canGoBack ? [...actions, back] : actions)();
        await settled(page);
        if (await page.locator("dialog, .popover").count()) await page.keyboard.press("Escape");
        trail.push(`${done}: ${routeOf(page)}`);
        try {
          await twin.goto(page.url());
          await eventually(
            async () => checkPage(await settled(page), await settled(twin), server),
            10_000,
          );
          assert.deepEqual(sandbox.errors, []);
        } catch (error) {
          throw new Error(`${error.message}\nafter\n${trail.join("\n")}`, { cause: error });
        }
      }
    });
  }
});
