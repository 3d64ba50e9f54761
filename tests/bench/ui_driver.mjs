// Drives Chromium for bench_ui.py, and prints what it measured as JSON.
import { setTimeout as sleep } from "node:timers/promises";

import { launchChromium } from "../browser/chromium.mjs";

const PATIENCE_MS = 600_000;
const KEY_INTERVAL_MS = 60;

const browser = await launchChromium();

/** A page with an empty cache. Its `drawn` is the time of the first frame that has `selector`. */
async function openPage(url, selector) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(PATIENCE_MS);
  await page.addInitScript(`globalThis.drawn = new Promise(function look(resolve) {
    requestAnimationFrame(() => {
      if (document.querySelector(${JSON.stringify(selector)})) setTimeout(() => resolve(performance.now()));
      else look(resolve);
    });
  })`);
  await page.goto(url, { waitUntil: "commit" });
  return { page, seconds: (await page.evaluate("drawn")) / 1000 };
}

/** The median, in seconds, of `runs` navigations. */
async function load(url, selector, runs) {
  const times = [];
  for (let run = 0; run < Number(runs); run++) {
    const { page, seconds } = await openPage(url, selector);
    times.push(seconds);
    await page.close();
  }
  return times.sort((a, b) => a - b)[Math.floor(times.length / 2)];
}

/** In milliseconds, from a trace, which unlike the Long Tasks API also has the short ones. */
async function longestTask(page, action) {
  await browser.startTracing(page, { categories: ["disabled-by-default-devtools.timeline"] });
  await action();
  await page.locator('body[aria-busy="false"]').waitFor();
  const { traceEvents: events } = JSON.parse(await browser.stopTracing());
  const thread = ({ pid, tid }) => `${pid}/${tid}`;
  const main = new Set(events.filter(({ args }) => args?.name === "CrRendererMain").map(thread));
  const tasks = events.filter((event) => event.name === "RunTask" && main.has(thread(event)));
  if (tasks.length === 0) throw new Error("the trace has no task of the main thread");
  return tasks.reduce((longest, { dur }) => Math.max(longest, dur ?? 0), 0) / 1000;
}

async function interact(url, selector) {
  const { page } = await openPage(url, selector);
  await page.locator('body[aria-busy="false"]').waitFor();
  const { x, y, width, height } = await page.locator(".flame canvas").boundingBox();
  const hovering = await longestTask(page, async () => {
    for (let sweep = 0; sweep < 6; sweep++) {
      await page.mouse.move(x + (sweep % 2) * (width - 1), y + (sweep * height) / 6, { steps: 40 });
    }
  });

  let [queries, cancelled] = [0, 0];
  page.on("request", () => queries++);
  page.on("requestfailed", () => cancelled++);
  await page.keyboard.press("/");
  const typing = await longestTask(page, async () => {
    for (const key of [..."Method12", ...Array(7).fill("Backspace")]) {
      await page.keyboard.press(key);
      await sleep(KEY_INTERVAL_MS);
    }
  });
  return { hovering, typing, queries, cancelled };
}

const [measure, ...rest] = process.argv.slice(2);
try {
  console.log(JSON.stringify(await { load, interact }[measure](...rest)));
} finally {
  await browser.close();
}
