"""pstats and callgrind files, held against the programs that are meant to read them."""

import gzip
import json
import pstats
import re
import subprocess
import sys
import unittest
from collections import Counter, defaultdict
from pathlib import Path

from support import CORPUS, FIXTURES, Case, get

PUBLIC = CORPUS.parent / "new-formats"
needs_public_files = unittest.skipUnless(PUBLIC.is_dir(), "no public files beside the checkout")
ESTIMATED = "Stacks are estimated"

SHOP = """\
import json, decimal

def logged(function):
    def wrapper(n):
        return function(n)
    return wrapper

def total(n):
    return sum(range(n))

def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

@logged
def price(n):
    return total(n)

@logged
def checkout(n):
    return price(n) + total(n // 10)

class Cart:
    def __init__(self):
        self.size = checkout(50_000)

class Order:
    def __init__(self):
        self.size = fibonacci(10)

def main():
    Cart(), Order()

main()
"""


def in_cycles(edges):
    """The functions that can reach themselves through another."""
    callees = defaultdict(set)
    for caller, callee in edges:
        if caller != callee:
            callees[caller].add(callee)

    def returns_to(start):
        seen, todo = set(), [start]
        while todo:
            found = callees[todo.pop()] - seen
            seen |= found
            todo += found
        return start in seen

    return {function for function in list(callees) if returns_to(function)}


class CallGraphCase(Case):
    def graph(self, path, *flags):
        """Flat values, cumulative values and edges, by name."""
        flags = ["-tree", "-json", "-trim=false", "-symbolize=demangle=none", *flags]
        flat, cum, edges = Counter(), Counter(), Counter()
        for row in json.loads(self.output(*flags, path))["rows"]:
            if row["relation"] == "self":
                flat[row["name"]], cum[row["name"]] = row["flat"], row["cum"]
            elif row["relation"] == "callee":
                edges[row["name"], row["other"]] = row["cum"]
        return +flat, +cum, +edges

    def assert_matches(self, ours, flat, cum, edges, delta=0):
        self.assertEqual(ours[0], +flat)
        recursive = in_cycles(edges)
        plain = [name for name in cum if name not in recursive]
        self.assertGreater(len(plain), len(cum) / 2)
        for name in plain:
            self.assertAlmostEqual(ours[1][name], cum[name], msg=name, delta=delta)
        for edge, cost in edges.items():
            if edge[0] != edge[1] and not recursive.issuperset(edge):
                self.assertAlmostEqual(ours[2][edge], cost, msg=edge, delta=delta)


class PstatsTest(CallGraphCase):
    def record(self, profiler="cProfile"):
        command = [sys.executable, "-m", profiler, "-o", "shop.prof", self.write("shop.py", SHOP)]
        subprocess.run(command, cwd=self.folder, check=True)
        return self.folder / "shop.prof"

    def check_against_pstats(self, path):
        stats = pstats.Stats(str(path)).stats
        rows = self.graph(path, "-lines", "-sample_index=calls")[0]
        # A row is "name file:line", and a name may have been given its file as well.
        plain = {re.sub(r" \([^ ]*( \S+>(:\d+)?)?\) ", " ", row): row for row in rows}
        labels = {
            (file, line, name): plain[f"{name} {file}:{line}"] if line else name
            for file, line, name in stats
        }
        flat, cum, edges, calls = Counter(), Counter(), Counter(), Counter()
        for key, (_, count, own, total, callers) in stats.items():
            name = labels[key]
            flat[name], cum[name], calls[name] = round(own * 1e9), round(total * 1e9), count
            for caller, (*_, time) in callers.items():
                edges[labels[caller], name] = round(time * 1e9)
        self.assert_matches(self.graph(path, "-lines"), flat, cum, edges)
        self.assertEqual(self.graph(path, "-lines", "-sample_index=calls")[0], calls)
        return stats

    def test_cprofile(self):
        path = self.record()
        stats = self.check_against_pstats(path)
        times = {name: (row[3] - row[2], row[3]) for (_, _, name), row in stats.items()}
        _, cum, _ = self.graph(path)
        # It lies on the cycle that the decorator makes, and still has all that it called.
        least, most = (round(seconds * 1e9) for seconds in times["checkout"])
        self.assertTrue(least <= cum["checkout"] <= most, (least, cum["checkout"], most))
        self.assertLessEqual({"__init__ (shop.py:23)", "__init__ (shop.py:27)"}, set(cum))
        self.assertRegex(self.output("-list=^total$", path), r"8:def total\(n\):")
        _, _, edges = self.graph(path, "-sample_index=calls", "-show=^(total|price|checkout)$")
        self.assertEqual(edges["price", "total"], 2)  # itself, and the sum that it calls

    def test_the_profile_module_is_refused(self):
        self.assertIn("use cProfile", self.error("-top", self.record("profile")))

    def test_every_output_says_that_stacks_are_estimated(self):
        path = self.record()
        for report in "-top", "-tree", "-peek=main", "-traces", "-dot", "-flamegraph":
            done = self.run_profscope(report, path)
            self.assertEqual((done.stdout.count(ESTIMATED), done.stderr), (1, ""), report)
        for report in "-folded", "-speedscope", "-callgrind", "-csv", "-list=main":
            self.assertEqual(self.run_profscope(report, path).stderr.count(ESTIMATED), 1, report)
        self.output("-proto", "-output=both.pb.gz", path, path)
        self.assertEqual(self.output("-top", "both.pb.gz").count(ESTIMATED), 1)

    @needs_public_files
    def test_public_files(self):
        for path in (PUBLIC / "pstats").iterdir():
            self.check_against_pstats(self.write("public.prof", gzip.decompress(path.read_bytes())))


class CallgrindTest(CallGraphCase):
    def record(self, tool, *flags):
        source = Path(__file__).parent / "programs" / "churn.cpp"
        subprocess.run(["c++", "-g", "-O1", "-o", self.folder / "churn", source], check=True)
        command = ["valgrind", "-q", f"--tool={tool}", f"--{tool}-out-file=out", *flags, "./churn"]
        subprocess.run(command, cwd=self.folder, check=True, stderr=subprocess.DEVNULL)
        return self.folder / "out"

    def annotated(self, path, event):
        command = ["callgrind_annotate", "--threshold=100", "--auto=no", "--show-percs=no"]
        command += ["--tree=calling", f"--show={event}", "--sort=Ir:100", path]
        text = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
        row = r"^ *([\d,]+|\.) +([*>]) +[^:]*:(.*?)(?:'\d+)?"
        row += r"(?: \([\d,]+x\))?(?: \[(?:[/?][^]]*)?\])?$"
        flat, edges = Counter(), Counter()
        for cost, kind, name in re.findall(row, text, re.MULTILINE):
            name = "[unknown]" if name == "???" else name
            cost = int(cost.replace(",", "").replace(".", "0"))
            if kind == "*":
                caller = name
                flat[name] += cost
            else:
                edges[caller, name] += cost
        cum = flat.copy()
        for (caller, callee), cost in edges.items():
            cum[caller] += cost * (caller != callee)
        return flat, cum, edges

    def check_against_annotate(self, path, event="Ir"):
        flat, cum, edges = self.annotated(path, event)
        # Callgrind may count a little more for a call than for its callee, as when a program exits.
        excess = Counter()
        for (caller, callee), cost in edges.items():
            excess[callee] += cost * (caller != callee)
        slack = (excess - cum).total()
        self.assertLess(slack, flat.total() / 10_000 + 1)
        self.assert_matches(self.graph(path, f"-sample_index={event}"), flat, cum, edges, slack)

    def test_callgrind(self):
        path = self.record(
            "callgrind", "--cache-sim=yes", "--dump-instr=yes", "--collect-jumps=yes"
        )
        self.assertEqual(self.run_profscope("-top", "-strict", path).stderr, "")
        for event in "Ir", "D1mw":
            self.check_against_annotate(path, event)

        source = (Path(__file__).parent / "programs" / "churn.cpp").read_text().splitlines()
        line = source.index("  leak();") + 1
        _, cum, edges = self.graph(path, "-lines", "-show=^(main|leak)$")
        calls = [caller for caller, callee in edges if callee.startswith("leak ")]
        self.assertRegex(calls[0], rf"^main .*/churn.cpp:{line}$")

        _, url = self.serve(path)
        self.assertIn(ESTIMATED, json.loads(get(url + "/api/v1/meta"))["notes"][0])

    def test_recorded_callers_make_longer_paths_exact(self):
        path = self.record("callgrind", "--separate-callers=3")
        flat, cum, _ = self.graph(path)
        self.assertIn("index_words", flat)
        self.assertFalse([name for name in cum if "'" in name])
        self.assertNotIn("operator new", str(self.graph(path, "-focus=^leak$")[1]))

    def test_cachegrind(self):
        path = self.record("cachegrind")
        self.check_against_annotate(path, "Dr")
        done = self.run_profscope("-top", path)
        self.assertEqual(done.stderr, "")
        self.assertNotIn(ESTIMATED, done.stdout)

    def test_our_own_output_reads_back(self):
        original = FIXTURES / "indexer" / "cpu-after.pb.gz"
        path = self.write("own.callgrind", self.output("-callgrind", "-unit=ns", original))
        self.assertIn("Type: cpu\n", self.output("-top", path))
        self.assert_matches(self.graph(path), *self.graph(original))

    @needs_public_files
    def test_public_files(self):
        for path in (PUBLIC / "callgrind").iterdir():
            with self.subTest(path.name):
                self.check_against_annotate(
                    self.write("public", gzip.decompress(path.read_bytes()))
                )
