// The profiles of these tests, and the one page that visits them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, afterEach } from "node:test";

import { EVENTLOG_END, EVENTLOG_HEAD, HP_HEAD, eventlogBlock } from "../recordings.mjs";
import { FIXTURES, ROOT, Sandbox, eventually, settled } from "../support.mjs";
import { INDEXER, downloaded, press, rows } from "../workbench.mjs";

const sandbox = new Sandbox({ after });
afterEach(() => assert.deepEqual(sandbox.errors.splice(0), [], "errors in the browser's console"));

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join("");

// `serve` has 1,200 samples with an ID each, and `idle` has no labels but its size.
const MAKE_LABELLED = `
import sys
from pprof_bytes import pprof
samples = [("serve", 10**6, {"route": "/a" if at % 3 else "/b", "id": f"r{at}"}) for at in range(1200)]
sys.stdout.buffer.write(pprof(*samples, ("idle", 3 * 10**8, {"bytes": 1 << 20})))`;

const eventlog = (events) =>
  Buffer.concat([EVENTLOG_HEAD, eventlogBlock(0, ...events), EVENTLOG_END]);

function hpFile(...censuses) {
  const census = (bands, at) => `BEGIN_SAMPLE ${at}.0\n${bands}\nEND_SAMPLE ${at}.0\n`;
  return HP_HEAD + censuses.map(census).join("");
}

/** A Go heap in which `load` allocates, and calls `leak`, which does too. */
function heapSnapshot(leaked) {
  const record = (size, addresses, ...names) =>
    `1: ${size} [1: ${size}] @ ${addresses.join(" ")}\n` +
    names.map((name, at) => `#\t${addresses[at]}\t${name}+0x1\t/src/main.go:${at + 1}\n`).join("");
  return (
    `heap profile: 2: ${leaked + 100} [2: ${leaked + 100}] @ heap/2\n` +
    `${record(100, ["0x21"], "main.load")}\n` +
    `${record(leaked, ["0x11", "0x31"], "main.leak", "main.load")}\n`
  );
}

const ON_AN_MVAR = 7;

const PROFILES = {
  demo: () => ["-demo"],
  comparison: () => [`-diff_base=${INDEXER}/cpu-before.pb.gz`, `${INDEXER}/cpu-after.pb.gz`],
  timed: () => [path.join(FIXTURES, "cases/breakdown.pb.gz")],
  // Two heavy paths, and 300 functions that are each far narrower than a pixel.
  stacks: () => [
    sandbox.write(
      "stacks.folded",
      "main;java_start(Thread*);parse;lex 500000000\nmain;java_start(Thread*);parse 100000000\n" +
        "main;emit;lex 300000000\n" +
        times(300, (at) => `main;emit;tiny${at};inner ${1000 - at}\n`),
    ),
  ],
  // `parse` grew. `draw` only varies, by far more than sampling would have it.
  runs: () => {
    for (const [folder, parse, runs] of [
      ["main", 1000, 6],
      ["branch", 1300, 4],
    ]) {
      for (let run = 0; run < runs; run++) {
        const stacks = `main;parse ${parse + run}\nmain;draw ${400_000 + (run % 4) * 40_000}\n`;
        sandbox.write(`${folder}/${run}.folded`, stacks);
      }
    }
    return ["-runs", "-diff_base=main", "branch"];
  },
  labelled: () => {
    const options = { cwd: path.join(ROOT, "tests/e2e") };
    return [
      sandbox.write("labelled.pb", execFileSync("python3", ["-B", "-c", MAKE_LABELLED], options)),
    ];
  },
  goHeap: () => [
    "-snapshots",
    ...[200, 700].map((leaked) => sandbox.write(`heap${leaked}.txt`, heapSnapshot(leaked))),
  ],
  ghcHeap: () => [
    sandbox.write(
      "toy.hp",
      hpFile("(1)load/main\t900", "(2)build/build/main\t300\n(3)x/build/build\t5"),
    ),
  ],
  // `step` runs twice on the thread "worker", and the second never stops.
  eventlog: () => [
    sandbox.write(
      "toy.eventlog",
      eventlog([
        [0, "label", 7, "worker"],
        [0, "run", 7],
        [0, "message", "START step"],
        [10, "message", "STOP step"],
        [20, "message", "START step"],
        [30, "stop", 7, ON_AN_MVAR],
        [30, "run", 8],
        [40, "stop", 8, ON_AN_MVAR],
        [40, "run", 7],
        [50, "stop", 7, ON_AN_MVAR],
      ]),
    ),
  ],
};

const servers = new Map();
let page;

/** Loads `route`, such as "top?f=parse", of one of PROFILES. */
export async function visit(profile, route = "flamegraph") {
  if (!servers.has(profile)) servers.set(profile, sandbox.serve(...PROFILES[profile]()));
  page ??= await sandbox.open("about:blank");
  await page.goto(`${await servers.get(profile)}/ui/${route}`);
  return settled(page);
}

export async function type(...keys) {
  for (const key of keys) await page.keyboard.press(key).then(() => settled(page));
}

export async function choose(item) {
  await page.getByRole("menuitem", { name: item }).click();
  await settled(page);
}

export const row = (text) => rows(page).filter({ hasText: text }).first();
export const selectedRow = () => page.getByRole("row", { selected: true });

export async function chooseInMenuOf(text, item) {
  await row(text).click({ button: "right" });
  await choose(item);
}

export async function setGranularity(label) {
  await page.getByRole("combobox", { name: "Granularity" }).selectOption({ label });
  await settled(page);
}

/** The bytes of an item of the Download menu. */
export async function download(item) {
  await press(page, "Download");
  return fs.readFileSync(await downloaded(sandbox, page, () => choose(item)));
}

export async function downloadedLines(item) {
  return String(await download(item))
    .trimEnd()
    .split("\n");
}

/** Waits until `read` gives the expected value. */
export function expectValue(read, expected) {
  return eventually(async () => assert.deepEqual(await read(), expected));
}
