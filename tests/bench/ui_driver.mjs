// Drives Chromium for bench_ui.py, and prints what it measured as JSON.
import { launchChromium } from "../browser/chromium.mjs";

const PATIENCE_MS = 600_000;
// Fast typing leaves queries stale; slow typing has every answer drawn.
const FAST_KEY_MS = 40;

const browser = await launchChromium();

const idle = (page) => page.locator('body[aria-busy="false"]').waitFor();
const median = (values) => [...values].sort((a, b) => a - b)[Math.floor(values.length / 2)];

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
  return median(times);
}

/** In milliseconds, from a trace, which unlike the Long Tasks API also has the short ones. */
async function longestTask(page, action) {
  await browser.startTracing(page, { categories: ["disabled-by-default-devtools.timeline"] });
  await action();
  await idle(page);
  const { traceEvents: events } = JSON.parse(await browser.stopTracing());
  const thread = ({ pid, tid }) => `${pid}/${tid}`;
  const main = new Set(events.filter(({ args }) => args?.name === "CrRendererMain").map(thread));
  const tasks = events.filter((event) => event.name === "RunTask" && main.has(thread(event)));
  if (tasks.length === 0) throw new Error("the trace has no task of the main thread");
  const longest = (field) => tasks.reduce((most, task) => Math.max(most, task[field] ?? 0), 0);
  return { wall: longest("dur") / 1000, cpu: longest("tdur") / 1000 };
}

async function interact(url, selector) {
  const { page } = await openPage(url, selector);
  await idle(page);
  const { x, y, width, height } = await page.locator(".flame canvas").boundingBox();
  const hovering = await longestTask(page, async () => {
    for (let sweep = 0; sweep < 4; sweep++) {
      await page.mouse.move(x + (sweep % 2) * (width - 1), y + (sweep * height) / 4, { steps: 25 });
    }
  });

  let [queries, cancelled] = [0, 0];
  page.on("request", () => queries++);
  page.on("requestfailed", () => cancelled++);
  await page.keyboard.press("/");
  const typing = await longestTask(page, async () => {
    await page.keyboard.type("Method12", { delay: FAST_KEY_MS });
    for (let erased = 0; erased < 4; erased++) {
      await page.keyboard.press("Backspace");
      await idle(page);
    }
  });
  return { hovering, typing, queries, cancelled };
}

/**
 * Runs in the page. The milliseconds from the next key to the first frame after all its work, less
 * those in which a request was waiting for the server.
 */
function timeNextKey() {
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const measure = async (start) => {
    do await frame();
    while (document.body.ariaBusy === "true");
    const whole = performance.now() - start;
    let [server, reached] = [0, start];
    for (const { name, startTime, responseEnd } of performance.getEntriesByType("resource")) {
      if (name.includes("/workspace?") || responseEnd <= reached) continue;
      server += responseEnd - Math.max(reached, startTime);
      reached = responseEnd;
    }
    return whole - server;
  };
  performance.clearResourceTimings();
  globalThis.timing = new Promise((resolve) => {
    addEventListener("keydown", (event) => resolve(measure(event.timeStamp)), {
      capture: true,
      once: true,
    });
  });
}

/** For each key of `sequence`, its median times over `runs` rounds. */
async function keys(url, selector, sequence, runs) {
  const rounds = [];
  for (let run = 0; run < Number(runs); run++) {
    const { page } = await openPage(url, selector);
    const session = await page.context().newCDPSession(page);
    await session.send("Performance.enable");
    const cpuTime = async () => {
      const { metrics } = await session.send("Performance.getMetrics");
      return 1000 * metrics.find(({ name }) => name === "ThreadTime").value;
    };
    const timings = [];
    for (const key of sequence.split(" ")) {
      await idle(page);
      await page.evaluate(timeNextKey);
      const cpuBefore = await cpuTime();
      await page.keyboard.press(key);
      timings.push({
        key,
        wall: await page.evaluate("timing"),
        cpu: (await cpuTime()) - cpuBefore,
      });
    }
    rounds.push(timings);
    await page.close();
  }
  return rounds[0].map(({ key }, at) => {
    const medianOf = (part) => median(rounds.map((round) => round[at][part]));
    return { key, wall: medianOf("wall"), cpu: medianOf("cpu") };
  });
}

const [measure, ...rest] = process.argv.slice(2);
try {
  console.log(JSON.stringify(await { load, interact, keys }[measure](...rest)));
} finally {
  await browser.close();
}
