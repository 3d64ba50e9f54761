"""Files that real profilers write during the test, and the corpus of other tools' files."""

import gzip
import json
import re
import subprocess
from collections import Counter

from pprof_bytes import message
from support import CORPUS, FIXTURES, Case, needs_corpus

WORKLOAD = """
#include <stdlib.h>
#include <time.h>
void* volatile kept;
void keep_small(void) { for (int i = 0; i < 20000; i++) kept = malloc(256); }
void keep_large(void) { for (int i = 0; i < 100; i++) kept = calloc(1, 100000); }
void spin(int sixths) {
  while (clock() < sixths * CLOCKS_PER_SEC / 6) for (volatile int i = 0; i < 1000000; i++) {}
}
// From two places: a caller that every sample shares is taken for a signal handler.
int main(void) { keep_small(); keep_large(); spin(1); spin(2); }
"""

CRASH = """package main

import ("log"; "time")

func wait(never chan int) { <-never }

func main() {
	log.Println("listening on port 80")
	for i := 0; i < 3; i++ { go wait(make(chan int)) }
	time.Sleep(50 * time.Millisecond)
	panic("out of widgets")
}
"""


def read_text(path):
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode()


def parse_folded(text):
    totals = Counter()
    for line in text.splitlines():
        stack, _, value = line.rpartition(" ")
        totals[stack] += int(value)
    return totals


class FormatCase(Case):
    def tool(self, *command, status=0, **env):
        done = subprocess.run(
            command, cwd=self.folder, env=self.env | env, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def stacks(self, *arguments):
        return parse_folded(self.output("-folded", *arguments))

    def flat(self, *arguments):
        totals = Counter()
        for stack, value in self.stacks(*arguments).items():
            totals[stack.rpartition(";")[2]] += value
        return totals


class Encodings(FormatCase):
    TEXTS = (
        "main;naïve 3\n",
        "app 7 1.5: 3 cycles:\n\t10 naïve (/app)\n\t20 main (/app)\n\n",
        "goroutine 1 [running]:\nmain.naïve()\n\t/src/main.go:3 +0x1\n",
        '{"nodes": [{"id": 1, "callFrame": {"functionName": "naïve"}}], "samples": [1]}\n',
    )

    def test_each_text_format_in_each_encoding_and_compression(self):
        for text in self.TEXTS:
            expected = self.stacks(self.write("plain", text))
            self.assertIn("naïve", next(iter(expected)))
            windows = "\ufeff" + text.replace("\n", "\r\n")
            for encoding, tool in ("utf-8", "gzip"), ("utf-16-le", "zstd"), ("utf-16-be", "lz4"):
                with self.subTest(text, encoding=encoding):
                    packed = subprocess.check_output([tool, "-c"], input=windows.encode(encoding))
                    self.assertEqual(self.stacks(self.write("misnamed.txt", packed)), expected)

    def test_joined_profiles_are_named_as_such(self):
        one = (FIXTURES / "indexer" / "cpu-before.pb.gz").read_bytes()
        other = (FIXTURES / "cases" / "duplicate-function.pb.gz").read_bytes()
        for joined in (one + one, other + other, one + other):
            said = self.error("-top", self.write("joined.pb.gz", joined))
            self.assertIn("several profiles joined end to end; name them as separate sources", said)

    def test_several_functions_with_no_id_are_skipped(self):
        profile = message(
            (1, message((1, 1), (2, 2))),
            (2, message((1, 1), (1, 2), (2, 5))),
            (3, message((1, 1))),
            (4, message((1, 1), (4, message((1, 0))))),
            (4, message((1, 2), (4, message((1, 7))))),
            *((5, message((1, number), (2, name))) for number, name in ((7, 3), (0, 1), (0, 2))),
            *((6, text) for text in (b"", b"samples", b"count", b"main")),
        )
        done = self.run_profscope("-folded", "-symbolize=none", self.write("flawed", profile))
        self.assertEqual(done.stdout, "main;<unknown> 5\n")
        self.assertRegex(done.stderr, "2 functions with the ID 0.*the first is function 2")
        self.assertIn("2 functions with the ID 0", self.error("-top", "-strict", "flawed"))

    def test_the_harmless_flaws_of_a_pprof_file_get_one_warning(self):
        profile = message(
            (1, message((1, 1), (2, 2))),
            (2, message((1, 1), (2, 5))),
            (4, message((1, 1), (4, message((1, 0))))),
            (5, message((1, 0), (2, 3))),
            *((6, text) for text in (b"", b"samples", b"count", b"caf\xe9")),
        )
        done = self.run_profscope("-folded", self.write("flawed", profile))
        self.assertRegex(done.stdout, "^caf.* 5$")
        (warning,) = done.stderr.splitlines()
        for flaw in "ID", "UTF-8", "mapping":
            self.assertIn(flaw, warning)


class NativeProfilers(FormatCase):
    def setUp(self):
        super().setUp()
        self.tool("cc", "-g", "-O0", "-o", "app", self.write("app.c", WORKLOAD))

    def test_gperftools_cpu(self):
        said = self.tool("./app", LD_PRELOAD="libprofiler.so.0", CPUPROFILE="cpu").stderr
        interrupts = int(re.search(r"interrupts/evictions/bytes = (\d+)", said)[1])
        stacks = self.stacks("-sample_index=samples", "cpu")
        self.assertEqual(stacks.total(), interrupts)
        self.assertRegex(stacks.most_common(1)[0][0], ";main;spin$")

    def test_gperftools_heap(self):
        self.tool("./app", LD_PRELOAD="libtcmalloc.so.4", HEAPPROFILE="heap")
        flat = self.flat("heap.0001.heap")
        self.assertEqual((flat["keep_small"], flat["keep_large"]), (20000 * 256, 100 * 100000))

    def test_jemalloc_agrees_with_jeprof(self):
        options = "prof:true,prof_final:true,prof_accum:true,lg_prof_sample:14"
        self.tool("./app", LD_PRELOAD="libjemalloc.so.2", MALLOC_CONF=options)
        (dump,) = self.folder.glob("jeprof.*.heap")
        for kind in ("inuse_space", "alloc_objects"):
            report = self.tool("jeprof", "--text", "--show_bytes", f"--{kind}", "app", dump).stdout
            theirs = {row.split()[-1]: row.split()[0] for row in report.splitlines()}
            ours = self.flat(f"-sample_index={kind}", dump)
            for function in ("keep_small", "keep_large"):
                self.assertAlmostEqual(ours[function], int(theirs[function]), delta=1)


class Runtimes(FormatCase):
    def test_node(self):
        self.write("app.js", "function spin() { for (let i = 0; i < 2e8; i++); }\nspin();")
        self.tool("node", "--cpu-prof", "--cpu-prof-name=profile", "app.js")
        written = json.loads((self.folder / "profile").read_text())
        ids = {n["id"] for n in written["nodes"] if n["callFrame"]["functionName"] == "spin"}
        flat = self.flat("-sample_index=samples", "profile")
        self.assertEqual(flat.total(), len(written["samples"]))
        self.assertEqual(flat["spin"], sum(sample in ids for sample in written["samples"]))
        self.assertGreater(flat["spin"], 0)

    def test_nodes_lines(self):
        script = self.write(
            "my shop/app.js", "function free() {\n  for (let i = 0; i < 2e8; i++);\n}\nfree();"
        )
        self.tool("node", "--cpu-prof", "--cpu-prof-name=profile", script)
        written = json.loads((self.folder / "profile").read_text())
        nodes = [n for n in written["nodes"] if n["callFrame"]["functionName"] == "free"]
        self.assertIn(2, [tick["line"] for n in nodes for tick in n.get("positionTicks", [])])
        listing = self.output("-list=^free", "-own_code", "profile")
        self.assertRegex(listing, r"\dm?s +[\d.]+m?s +2:  for ")

    def test_a_name_from_clang_18(self):
        self.assertEqual(
            list(self.stacks(FIXTURES / "cases/clang18-name.pb.gz")), ["std::pair::pair"]
        )

    def test_v8_line_ticks(self):
        top = self.output("-top", "-lines", "-own_code", FIXTURES / "cases/line-ticks.cpuprofile")
        rows = re.findall(r"^ +(\d+)ms (?: *\S+){4} +(.*)", top.replace("/srv/my shop/", ""), re.M)
        self.assertEqual(
            {name: int(flat) for flat, name in rows},
            {
                "total app.js:3": 5,
                "total app.js:4": 1,
                "free app.js:11": 2,
                "(anonymous app.js:30:11) app.js:30": 1,
                "(anonymous app.js:30:81) app.js:30": 1,
            },
        )

    def test_go_panic_in_a_log(self):
        self.tool("go", "build", "-o", "app", self.write("app.go", CRASH))
        traceback = self.tool("./app", status=2, GOTRACEBACK="all").stderr
        log = self.write("log", "served request 7\n" * 10_000 + traceback + "exit status 2\n")
        self.assertEqual(self.stacks("-tagfocus=state=running", log), {"main.main": 1})
        self.assertEqual(self.stacks("-tagfocus=creator=main.main", log).total(), 3)
        self.assertIn("panic: out of widgets", self.output("-comments", log))


@needs_corpus
class Corpus(FormatCase):
    def test_perf_script_has_the_upstream_totals_at_each_depth(self):
        """Upstream tools tidy names, and put the command at the root."""

        def by_depth(stacks, extra):
            totals = Counter()
            for stack, value in stacks.items():
                totals[stack.count(";") - extra] += value
            return totals

        for expected in sorted(CORPUS.glob("perf-script/*.expected*")):
            plain = expected.with_name(expected.name.partition(".expected")[0])
            source = plain if plain.exists() else plain.with_suffix(".txt.gz")
            with self.subTest(source.name):
                theirs = parse_folded(read_text(expected))
                text = read_text(source)
                if source.name.startswith("flamegraph") and expected.suffix != ".gz":
                    text = text[: text.rindex("\n\n") + 2]  # stackcollapse-perf.pl needs the gap
                # They count the first event sampled, not the one that the header lists first.
                text = re.sub(r"(?m)^# event : .*\n", "", text)
                every_event = ["-sample_index=samples"] * ("single-line" in source.name)
                ours = self.stacks(*every_event, self.write("script", text))
                self.assertEqual(by_depth(ours, 0), by_depth(theirs, 1))

    def test_two_columns_equal_a_comparison_of_two_files(self):
        folder = CORPUS / "folded"
        base = f"-diff_base={folder / 'diff-before.folded'}"
        self.assertEqual(
            self.stacks(folder / "diff-after.folded.expected"),
            self.stacks(base, folder / "diff-after.folded"),
        )

    def test_jemalloc_has_the_upstream_total(self):
        expected = read_text(CORPUS / "jemalloc" / "jemalloc-pprofutils.heap.expected.gz")
        theirs = sum(map(int, re.findall(r"^ +\d+ +(\d+): ", expected, re.MULTILINE)))
        ours = self.stacks(CORPUS / "jemalloc" / "jemalloc-pprofutils.heap.gz").total()
        self.assertAlmostEqual(ours / theirs, 1, delta=0.001)

    def test_goroutine_states(self):
        dump = CORPUS / "legacy" / "go-goroutine-debug2.txt.gz"
        self.assertEqual(self.stacks(dump).total(), 1024)
        self.assertEqual(self.stacks("-tagfocus=state=chan receive", dump).total(), 1016)

    def test_every_file_loads(self):
        for folder in ("cpuprofile", "folded", "legacy", "perf-script", "speedscope"):
            for path in sorted((CORPUS / folder).iterdir()):
                with self.subTest(path.name):
                    self.assertNotEqual(self.output("-folded", path), "")
