// Runs the real program and Chromium for the browser tests. Everything ends with its test.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";

import { launchChromium } from "./chromium.mjs";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const PROFSCOPE = process.env.PROFSCOPE ?? path.join(ROOT, "build/profscope");
export const FIXTURES = path.join(ROOT, "tests/fixtures");
export const CORPUS = path.join(ROOT, "../shared/corpus");
/** Test options: `test("name", needsCorpus, ...)`. */
export const needsCorpus = { skip: !fs.existsSync(CORPUS) && "no corpus beside the checkout" };

const PATIENCE_MS = 60_000;

let browser;
after(async () => (await browser)?.close());

/** One test's folder, which is also the program's home and working folder, and what runs there. */
export class Sandbox {
  #children = [];
  #contexts = [];
  /** Console errors and uncaught exceptions. Any that are left fail the test. */
  errors = [];

  constructor(t) {
    this.folder = fs.mkdtempSync(path.join(os.tmpdir(), "profscope-"));
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^(PPROF_|XDG_|DEBUGINFOD_|BROWSER|DISPLAY)|_proxy$/i.test(name),
    );
    this.env = { ...Object.fromEntries(inherited), HOME: this.folder, TZ: "UTC" };
    t.after(() => this.#close());
  }

  /** Returns the file's path. */
  write(name, content) {
    const file = path.join(this.folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    return file;
  }

  /** Runs profscope to its end, and returns its standard output. */
  run(...args) {
    const options = { cwd: this.folder, env: this.env, encoding: "utf8", stdio: "pipe" };
    return execFileSync(PROFSCOPE, args, options);
  }

  /** Starts any program. */
  spawn(program, ...args) {
    const options = { cwd: this.folder, env: this.env, stdio: "pipe" };
    const child = spawn(program, args, options);
    this.#children.push(child);
    return child;
  }

  /** Starts a server, and returns its base URL, which has no final slash. */
  serve(...args) {
    const server = this.spawn(PROFSCOPE, "-http=127.0.0.1:0", "-no_browser", ...args);
    return new Promise((resolve, reject) => {
      let said = "";
      const listen = (bytes) => {
        said += bytes;
        const url = /Serving web UI on (\S+?)\/?\n/.exec(said)?.[1];
        if (url) resolve(url);
      };
      server.stdout.on("data", listen);
      server.stderr.on("data", listen);
      server.on("error", reject);
      server.on("close", () => reject(new Error(`the server did not start: ${said}`)));
    });
  }

  /** A page in a fresh browser context, which takes Playwright's `options`. */
  async open(url, options = {}) {
    browser ??= launchChromium();
    const viewport = { width: 1400, height: 900 };
    const context = await (
      await browser
    ).newContext({ viewport, reducedMotion: "reduce", ...options });
    this.#contexts.push(context);
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    page.on("pageerror", (error) => this.errors.push(error.stack));
    page.on("console", (message) => {
      if (message.type() === "error") this.errors.push(message.text());
    });
    context.on("request", (request) => {
      const isOffline = url.startsWith("file:");
      if (isOffline && !/^(blob|data|file):/.test(request.url())) {
        this.errors.push(`a saved page asked for ${request.url()}`);
      }
    });
    await page.goto(url);
    return page;
  }

  /** Serves these arguments, and returns the page once it has drawn `route`: "top?f=parse". */
  async openLive(args, route = "") {
    return settled(await this.open(`${await this.serve(...args)}/ui/${route}`));
  }

  /** The same, as a page saved with -html and opened from disk. */
  async openSaved(args, route = "") {
    this.run("-html", "-output=page.html", ...args);
    return this.openFile("page.html", route);
  }

  async openFile(name, route = "") {
    const url = pathToFileURL(path.join(this.folder, name)).href;
    return settled(await this.open(route ? `${url}#/${route}` : url));
  }

  async #close() {
    const errors = [...this.errors];
    await Promise.all(this.#contexts.map((context) => context.close()));
    const running = this.#children.filter(
      (child) => child.pid && child.exitCode === null && child.signalCode === null,
    );
    await Promise.all(running.map((child) => child.kill("SIGKILL") && once(child, "exit")));
    fs.rmSync(this.folder, { recursive: true, force: true });
    assert.deepEqual(errors, [], "errors in the browser's console");
  }
}

/** Waits until the application has drawn the answers to all its queries. */
export async function settled(page) {
  await page.locator('body[aria-busy="false"]').waitFor({ state: "attached" });
  return page;
}

/** Declares a test twice. In `body(open, sandbox)`, `open` is `openLive` and then `openSaved`. */
export function testLiveAndSaved(name, body, options = {}) {
  for (const [way, method] of [
    ["live", "openLive"],
    ["saved", "openSaved"],
  ]) {
    test(`${name} (${way})`, options, (t) => {
      const sandbox = new Sandbox(t);
      return body((...args) => sandbox[method](...args), sandbox);
    });
  }
}

/** The view and parameters in the address of a page, live or saved: "top?f=parse". */
export function routeOf(page) {
  const url = new URL(page.url());
  return url.protocol === "file:" ? url.hash.slice(2) : path.basename(url.pathname) + url.search;
}

/** Waits until the element's text matches a regular expression, or equals a string. */
export function expectText(locator, expected) {
  return eventually(async () => {
    const text = await locator.innerText();
    if (typeof expected === "string") assert.equal(text, expected);
    else assert.match(text, expected);
  });
}

/** A function that picks one of its items, the same ones in each run. */
export function seededPicker(seed) {
  return (items) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return items[Math.floor((seed / 2 ** 32) * items.length)];
  };
}

/** Repeats `check` until it stops throwing, and returns its result. */
export async function eventually(check, patienceMs = PATIENCE_MS) {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(50);
    }
  }
}
