"""Trace events, V8's heap profiles and source maps, as their real producers write them."""

import json
import re
import unittest
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import test_formats
from serving import ServerCase
from support import CORPUS, FIXTURES, PROFSCOPE

PUBLIC = CORPUS.parent / "new-formats"

TEMPLATES = """
#include <vector>
template <int N> struct Chain : Chain<N - 1> { std::vector<Chain*> links; };
template <> struct Chain<0> {};
int count() { return Chain<8>().links.size(); }
"""

PARSER = """// A line with an emoji, which is two columns: 😀
export function parseTokens(count: number): number {
  let sum = "😀".length;
  for (let i = 0; i < count; i++) sum = (sum * 31 + i) % 1009;
  return sum;
}
export class Lexer {
  kept: number[][] = [];
  constructor(count: number) {
    for (let i = 0; i < count; i++) this.kept.push(new Array(1000).fill(i));
  }
}
"""

MAIN = """import { Lexer, parseTokens } from "./parser";
function Queue() {}
Queue.prototype.drain = function () { return runAll([3e6]); };
const runAll = (rounds: number[]) => {
  return rounds.map((count) => parseTokens(count) + parseTokens(1));
};
Object.assign(globalThis, { lexer: new Lexer(2000), sums: new Queue().drain(), runAll });
"""


def events_of(path):
    document = json.loads(test_formats.read_text(path))
    return document["traceEvents"] if isinstance(document, dict) else document


def sample_counts(events):
    """Of each CPU profile."""
    counts = Counter()
    for event in events:
        if event["name"] == "ProfileChunk":
            samples = event["args"]["data"].get("cpuProfile", {}).get("samples", [])
            counts[event["pid"], event["id"]] += len(samples)
    return counts


def self_size(node):
    return node["selfSize"] + sum(map(self_size, node["children"]))


class TraceCase(test_formats.FormatCase):
    def cumulative(self, *arguments):
        totals = Counter()
        for stack, value in self.stacks(*arguments).items():
            totals.update(dict.fromkeys(stack.split(";"), value))
        return totals

    def assert_has_clangs_durations(self, path):
        durations = Counter()
        for event in events_of(path):
            durations[event["name"]] += event.get("dur", 0) * 1000
        ours = self.cumulative(path)
        self.assertEqual(self.stacks(path).total(), durations["ExecuteCompiler"])
        self.assertEqual(
            (ours["Frontend"], ours["Backend"]), (durations["Frontend"], durations["Backend"])
        )
        self.assertGreater(durations["Total Frontend"], 0)
        self.assertEqual([name for name in ours if name.startswith("Total ")], [])
        return ours


class Traces(TraceCase):
    def test_clang(self):
        self.tool("clang++", "-c", "-ftime-trace", self.write("chain.cpp", TEMPLATES))
        ours = self.assert_has_clangs_durations(self.folder / "chain.json")
        headers = [name for name in ours if name.endswith("/vector")]
        self.assertEqual(len(headers), 1)
        self.assertIn("Chain<8>", ours)

    def test_node(self):
        script = 'console.time("all");\nfunction spin() { for (let i = 0; i < 1e8; i++); }\n'
        self.write("app.js", script + 'spin();\nconsole.timeEnd("all");')
        categories = "--trace-event-categories=node,v8,disabled-by-default-v8.cpu_profiler"
        self.tool("node", "--cpu-prof", categories, "--trace-event-file-pattern=trace", "app.js")
        flat = self.flat("-sample_index=samples", "trace")
        # Both the tracer and --cpu-prof start a profiler.
        self.assertEqual(
            flat.total(), max(sample_counts(events_of(self.folder / "trace")).values())
        )
        self.assertGreater(flat["spin"], 0)
        self.assertIn("fs.sync.read", self.flat("-sample_index=span", "trace"))
        self.assertIn("time::all", self.output("-spans", "trace"))

    def test_our_own_trace_reads_back(self):
        seeds = FIXTURES.parent / "fuzz/seeds/profiles"
        for source in [FIXTURES / "cases/line-ticks.cpuprofile", seeds / "spans.trace.json"]:
            with self.subTest(source.name):
                self.output("-trace_event", "-output=trace", source)
                theirs = self.stacks(source)
                self.assertEqual(self.stacks("-tagignore=thread=async", "trace"), theirs)

    def test_a_trace_takes_less_memory_than_its_size(self):
        def peak(count):
            event = '{"ph":"X","name":"f%d","cat":"app","pid":1,"tid":1,"ts":%d,"dur":5,"args":%s}'
            arguments = json.dumps({"url": "x" * 400})
            events = (event % (n % 50, n * 10, arguments) for n in range(count))
            path = self.write("trace", f"[{','.join(events)}]")
            measure = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
            measure += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
            said = self.tool("python3", "-c", measure, PROFSCOPE, "-top", path).stdout
            return int(said.split()[-1]) * 1024, path.stat().st_size

        (least, _), (memory, size) = peak(1), peak(30_000)
        self.assertLess(memory - least, size / 2)


class DeepRecursion(TraceCase):
    def test_30000_levels_are_refused_within_a_gigabyte(self):
        levels = range(30_000)
        nodes = [{"id": n, "parent": n - 1, "hitCount": 1, "callFrame": {}} for n in levels]
        del nodes[0]["parent"]
        events = [{"type": "O", "frame": 0, "at": n} for n in levels]
        speedscope = {
            "shared": {"frames": [{}]},
            "profiles": [{"type": "evented", "events": events}],
        }
        for document in [{"nodes": nodes}, speedscope]:
            capped = ["prlimit", f"--data={10**9}", f"--stack={2**19}", PROFSCOPE, "-top"]
            done = self.tool(*capped, self.write("deep", json.dumps(document)), status=2)
            self.assertIn("raise it with -max_deep_frames", done.stderr)


class HeapProfiles(TraceCase):
    def test_node(self):
        self.write("app.js", "function keep() { return new Array(1e6).fill(1); }\nkept = keep();")
        self.tool("node", "--heap-prof", "--heap-prof-name=heap", "app.js")
        written = json.loads((self.folder / "heap").read_text())
        self.assertEqual(self.stacks("heap").total(), self_size(written["head"]))
        self.assertGreaterEqual(self.cumulative("-sample_index=inuse_space", "heap")["keep"], 8e6)

    def test_what_else_node_writes_is_named(self):
        self.tool("node", "-e", "v8.writeHeapSnapshot('snapshot')")
        self.assertRegex(self.error("-top", "snapshot"), "a V8 heap snapshot.*--heap-prof")
        self.tool("node", "--prof", "--no-logfile-per-isolate", "--logfile=log", "-e", "0")
        self.assertIn("node --prof-process FILE", self.error("-top", "log"))


class SourceMaps(TraceCase, ServerCase):
    def bundle(self, *flags):
        self.write("src/parser.ts", PARSER)
        self.write("src/main.ts", MAIN)
        self.tool(
            "esbuild",
            "src/main.ts",
            "--bundle",
            "--charset=utf8",
            "--outfile=my dist/app.js",
            *flags,
        )

    def record(self, *flags):
        self.bundle(*flags)
        profilers = ["--cpu-prof", "--cpu-prof-name=cpu", "--heap-prof", "--heap-prof-name=heap"]
        self.tool("node", *profilers, "--no-turbo-inlining", "my dist/app.js")
        # What is listed must come from the map.
        self.write("src/parser.ts", "// edited\n")

    def test_a_minified_bundle(self):
        for flag in ["--sourcemap", "--sourcemap=inline", "--sourcemap=external"]:
            with self.subTest(flag):
                self.record("--minify", flag)
                self.assertIn(
                    "Queue.drain;runAll;(anonymous main.ts:5);parseTokens",
                    "\n".join(self.stacks("cpu")),
                )
                self.assertGreater(self.cumulative("heap")["Lexer"], 8e6)
                self.assertRegex(
                    self.output("-top", "-lines", "cpu"), "parseTokens .*src/parser.ts:2"
                )
                self.assertRegex(
                    self.output("-list=parseTokens", "cpu"), r"\dm?s +2:export function"
                )

    def test_the_lines_of_a_bundle_that_is_not_minified(self):
        self.record("--sourcemap")
        self.assertRegex(self.output("-list=parseTokens", "cpu"), r"\dm?s +[\d.]+m?s +4:  for ")
        self.assertIn("4:  for ", self.output("-list=parseTokens", "-diff_base=cpu", "cpu", "cpu"))

    def test_a_script_that_was_built_again_is_not_mapped(self):
        self.record("--minify", "--sourcemap")
        self.bundle("--minify", "--sourcemap", "--banner:js=/* 2 */")
        done = self.run_profscope("-top", "cpu")
        self.assertIn("app.js is not the script that ran", done.stderr)
        self.assertNotIn("parseTokens", done.stdout)

    def test_a_url_is_found_by_the_flag(self):
        self.record("--minify", "--sourcemap")
        profile = (self.folder / "cpu").read_text()
        served = re.sub(r'file://[^"]*/app.js', "https://shop.example/js/app.js?v=2", profile)
        self.write("served", served)
        self.assertNotIn("parseTokens", self.flat("served"))
        self.assertIn(
            "parseTokens", self.flat("-source_map=https://shop.example/js=my dist", "served")
        )

    def test_only_a_local_file_of_the_user_has_scripts_read(self):
        self.record("--minify", "--sourcemap")
        profile = (self.folder / "cpu").read_text()
        self.assertNotIn("parseTokens", self.output("-top", "-symbolize=none", "cpu"))
        self.assertNotIn("parseTokens", self.output("-top", "-", input=profile))

        class Quiet(SimpleHTTPRequestHandler):
            def log_message(self, *_):
                pass

        files = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=self.folder))
        Thread(target=self.enterContext(files).serve_forever).start()
        self.addCleanup(files.shutdown)
        url = f"http://127.0.0.1:{files.server_port}/cpu"
        self.assertNotIn("parseTokens", self.output("-top", url))

        self.start("cpu")
        self.assertIn("parseTokens", self.output("-top", "cpu"))
        self.assertEqual(self.api("source?match=parseTokens")["function_count"], 1)
        for opened in [
            self.post("upload?name=cpu", profile.encode()),
            self.post(f"open?url={url}"),
        ]:
            reply = self.api(f"source?match=parseTokens&profile={opened['id']}")
            self.assertEqual(reply["function_count"], 0)


@unittest.skipUnless(PUBLIC.is_dir(), "no public files beside the checkout")
class PublicFiles(TraceCase):
    def test_chrome(self):
        for name in ["chrome116-devtools.json.gz", "chrome70-worker.json.gz"]:
            path = PUBLIC / "trace-event" / name
            ours = self.stacks("-sample_index=samples", path).total()
            self.assertEqual(ours, sample_counts(events_of(path)).total())

    def test_clang(self):
        self.assert_has_clangs_durations(PUBLIC / "trace-event/clang14.json.gz")

    def test_heap_profiles(self):
        for name, total in [("chrome69", 10030888), ("node-recent", 4604728)]:
            self.assertEqual(
                self.stacks(PUBLIC / f"heapprofile/{name}.heapprofile.gz").total(), total
            )
