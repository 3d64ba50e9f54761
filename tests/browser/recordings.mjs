// Small recordings whose numbers can be checked by eye, and a service that hands them out.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import path from "node:path";

import { ROOT } from "./support.mjs";

export const HP_HEAD = 'JOB "toy"\nDATE "today"\nSAMPLE_UNIT "seconds"\nVALUE_UNIT "bytes"\n';

/** One census for each second. `cache` shrinks faster than `leak` grows. */
export function hpCensuses(from, to) {
  const census = (at) =>
    `BEGIN_SAMPLE ${at}.0\ncache\t${1024 * (100 - 2 * at)}\nleak\t${1024 * at}\nEND_SAMPLE ${at}.0\n`;
  return Array.from({ length: to - from + 1 }, (_, index) => census(from + index)).join("");
}

/** A gperftools heap profile. */
export function heapText(inUse, allocated) {
  const counts = `1: ${inUse} [2: ${allocated}] @`;
  return `heap profile: ${counts} heapprofile\n${counts} 0x1234\n`;
}

/** Writes eight runs, in the last four of which `store` costs more. Returns the arguments that open them. */
export function writeHistory(sandbox) {
  for (let run = 1; run <= 8; run++) {
    const store = (run > 4 ? 900 : 500) + (run % 3);
    sandbox.write(`nightly/${run}.folded`, `main;parse ${300 + (run % 2)}\nmain;store ${store}\n`);
  }
  return ["-runs", "nightly"];
}

/** 121 calls of `brief`, each 400 µs long and 100 µs apart, and then 6 s of `long`. */
export function briefCalls() {
  const calls = Array.from({ length: 121 }, () => [[0, 1], [0, 1], [0]]).flat();
  const profile = {
    type: "sampled",
    name: "main",
    unit: "microseconds",
    startValue: 0,
    endValue: 6_060_500,
    samples: [...calls, [0, 2]],
    weights: [...calls.map(({ length }) => (length > 1 ? 200 : 100)), 6e6],
  };
  return JSON.stringify({
    $schema: "https://www.speedscope.app/file-format-schema.json",
    shared: { frames: ["main", "brief", "long"].map((name) => ({ name })) },
    profiles: [profile],
  });
}

// Four seconds of 100 ms samples. Thread 1 serves throughout, and thread 2 joins it in the third
// second, for a request whose ID is negative on the wire.
const MAKE_PROFILE = `
import sys
from pprof_bytes import pprof
request = {"span id": -2, "trace endpoint": "GET /<b>"}
samples = [("serve", 10**8, {"thread id": 1, "time": at * 10**8}) for at in range(40)]
samples += [("spike", 10**8, {"thread id": 2, "time": at * 10**8} | request) for at in range(20, 30)]
sys.stdout.buffer.write(pprof(*samples))`;

export function timedRequests() {
  return execFileSync("python3", ["-B", "-c", MAKE_PROFILE], {
    cwd: path.join(ROOT, "tests/e2e"),
  });
}

/** [tag, the size of each number]. An event with a `null` ends in a text. */
const EVENTS = {
  run: [1, 4],
  stop: [2, 4, 2, 4],
  gc: [9],
  gcEnd: [10],
  block: [18, 4, 8, 2],
  message: [19, null],
  label: [44, 4, null],
  gcStats: [53, 4, 2, 8, 8, 8, 4, 8, 8],
  census: [162, 8],
  band: [164, 1, 8, null],
  censusEnd: [165, 8],
};

function bigEndian(value, size) {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64BE(BigInt(value));
  return bytes.subarray(8 - size);
}

const joined = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

function event([milliseconds, name, ...fields]) {
  const [tag, ...sizes] = EVENTS[name];
  const payload = joined(
    ...sizes.map((size, at) => (size ? bigEndian(fields[at] ?? 0, size) : fields[at])),
  );
  const length = sizes.includes(null) ? bigEndian(payload.length, 2) : "";
  return joined(bigEndian(tag, 2), bigEndian(milliseconds * 1e6, 8), length, payload);
}

function eventType([tag, ...sizes]) {
  const size = sizes.includes(null) ? 0xffff : sizes.reduce((sum, each) => sum + each, 0);
  return joined("etb\0", bigEndian(tag, 2), bigEndian(size, 2), Buffer.alloc(8), "ete\0");
}

export const EVENTLOG_HEAD = joined(
  "hdrbhetb",
  ...Object.values(EVENTS).map(eventType),
  "hetehdredatb",
);
export const EVENTLOG_END = bigEndian(0xffff, 2);

/** Each event is [milliseconds, name, ...fields]. */
export function eventlogBlock(capability, ...events) {
  const body = joined(...events.map(event));
  return joined(event([0, "block", 24 + body.length, 0, capability]), body);
}

/** One second of an eventlog: thread 1 runs a span, there is a collection, and then a census. */
export function eventlogSecond(second) {
  const at = 1000 * second;
  return joined(
    eventlogBlock(
      0,
      [at, "run", 1],
      [at + 100, "message", "START parse"],
      [at + 600, "message", "STOP parse"],
      [at + 700, "stop", 1, 1],
      [at + 700, "gc"],
      [at + 800, "gcStats"],
      [at + 800, "gcEnd"],
    ),
    eventlogBlock(
      0xffff,
      [at + 900, "census"],
      [at + 900, "band", 0, 1024 * (second + 1), "THUNK\0"],
      [at + 900, "censusEnd"],
    ),
  );
}

export const EVENTLOG = joined(
  EVENTLOG_HEAD,
  eventlogBlock(0, [0, "label", 1, "worker 12"]),
  ...[0, 1, 2].map(eventlogSecond),
  EVENTLOG_END,
);

/** A stand-in for a profiled program. Returns its address. */
export async function startService(t, answer) {
  const service = http.createServer(answer);
  await once(service.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    service.close();
    service.closeAllConnections();
  });
  return `127.0.0.1:${service.address().port}`;
}
