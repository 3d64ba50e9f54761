"""The profiles of a real Haskell program, checked against GHC's own tools."""

import csv
import gzip
import io
import json
import re
import shutil
import subprocess
import unittest
from decimal import Decimal
from xml.etree import ElementTree

from haskell import EVERY_COLLECTION, ShownLog, hp_totals, leak_program, series_totals
from serving import ServerCase
from support import CORPUS, needs_corpus, stop

needs_ghc_events = unittest.skipUnless(shutil.which("ghc-events"), "ghc-events is not installed")
HOARD = 5 * 20_000 * 40  # Leak.hs keeps that many bytes of list cells and numbers


class GhcCase(ServerCase):
    def table(self, *arguments):
        return list(csv.DictReader(io.StringIO(self.output("-csv", *arguments))))

    def check_hp(self, path, text):
        """The series has the file's totals, and so has what -hp writes, which hp2ps accepts."""
        if rows := self.table("-series", path):
            self.assertEqual(list(series_totals(rows).values()), hp_totals(text))
        written = self.write("written.hp", self.output("-hp", path))
        self.assertEqual(hp_totals(written.read_text()), hp_totals(text))
        subprocess.run(["hp2ps", written], cwd=self.folder, check=True)

    def check_eventlog(self, path):
        shown = ShownLog(path)
        self.start(path)
        summary = self.api("events?threads=1000000")
        stop(self.server)

        def column(table, key, value):
            return {row[key]: row[value] for row in summary[table] if row[value]}

        self.assertEqual(column("threads", "id", "running"), +shown.running)
        self.assertEqual(column("capabilities", "name", "gc"), +shown.collecting)
        self.assertEqual(column("generations", "generation", "count"), shown.generations)
        if shown.residency:
            self.assertEqual(hp_totals(self.output("-hp", path)), shown.residency)
        if shown.ticks:
            rows = self.table("-top", "-nodefraction=0", "-sample_index=time", path)
            self.assertEqual(sum(int(row["flat"]) for row in rows), shown.ticks * 1_000_000)
        return summary


class RealProgramTest(GhcCase):
    def run_leak(self, *flags):
        command = [leak_program(), "+RTS", *flags]
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def costs(self, *arguments, column="flat"):
        rows = self.table("-top", "-nodefraction=0", *arguments)
        return {row["name"]: int(row[column]) for row in rows}

    def test_every_breakdown_of_the_heap(self):
        for flag, band in ("-hc", "hoard"), ("-hm", "Main"), ("-hy", "[]"), ("-hd", ":"):
            with self.subTest(flag):
                self.run_leak(flag, "-L200", *EVERY_COLLECTION)
                self.check_hp("leak.hp", (self.folder / "leak.hp").read_text())
                self.assertGreaterEqual(self.costs("leak.hp")[band], HOARD // 2)

    def test_reports_of_one_census_say_which(self):
        self.run_leak("-l", "-hc", *EVERY_COLLECTION)
        self.run_profscope("-proto", "-census=2", "-output=one.pb.gz", "leak.eventlog")
        self.assertIn("Census: 3 of", self.output("-comments", "one.pb.gz"))
        for report in "-top", "-folded", "-flamegraph", "-list=hoard":
            done = self.run_profscope(report, "-census=2", "leak.eventlog")
            self.assertIn("Census: 3 of", done.stdout + done.stderr, report)

    def test_retainers_are_named_from_the_prof_file(self):
        self.run_leak("-hr", *EVERY_COLLECTION)
        self.check_hp("leak.hp", (self.folder / "leak.hp").read_text())
        self.assertIn("{<SYSTEM.SYSTEM>}", self.output("-series", "leak.hp"))

    def test_time_profiles_of_each_form(self):
        for flag in "-p", "-P", "-pj":
            with self.subTest(flag):
                self.run_leak(flag)
                self.assertEqual(self.costs("-sample_index=entries", "leak.prof")["Main.leak"], 5)
                allocated = self.costs("-sample_index=alloc", "leak.prof")
                self.assertGreater(allocated["Main.hoard"], HOARD)
                listing = self.output("-list=Main.hoard", "-sample_index=alloc", "leak.prof")
                self.assertRegex(listing, r"MB +\d+:hoard seed size")
        exact = json.loads((self.folder / "leak.prof").read_text())
        self.assertEqual(sum(allocated.values()), exact["total_alloc"])

    def test_an_eventlog_has_spans_censuses_and_charts(self):
        self.run_leak("-l", "-hc", "-N2", *EVERY_COLLECTION)
        spans = {row["label"]: row for row in self.table("-spans", "leak.eventlog")}
        self.assertEqual(
            {label: int(row["count"]) for label, row in spans.items()},
            {"grow": 1, "step": 5, "workers": 1, "job": 2, "(outside any interval)": 0},
        )
        self.assertEqual(
            self.costs("-sample_index=span", "leak.eventlog", column="cum")["grow"],
            int(spans["grow"]["self_ns"]) + int(spans["step"]["total_ns"]),
        )
        self.assertEqual(
            hp_totals(self.output("-hp", "leak.eventlog")),
            hp_totals((self.folder / "leak.hp").read_text())[1:-1],
        )
        for flags in ["-chart"], ["-chart", "-chart_style=stream"], ["-spans", "-chart"]:
            self.run_profscope(*flags, "-output=chart.svg", "leak.eventlog")
            self.assertIn(
                "workers", ElementTree.parse(self.folder / "chart.svg").getroot().itertext()
            )

    @needs_ghc_events
    def test_an_eventlog_agrees_with_ghc_events(self):
        self.run_leak("-l", "-hy", "-p", "-N2", *EVERY_COLLECTION)
        summary = self.check_eventlog(self.folder / "leak.eventlog")
        self.assertLessEqual({"worker-1", "worker-2"}, {row["name"] for row in summary["threads"]})

    def test_a_slower_phase_fails_the_gate(self):
        self.run_leak("-l", "-olone.eventlog")
        shutil.copy(self.folder / "one.eventlog", self.folder / "two.eventlog")
        gate = ["-compare", "-max_increase=50%", "-focus=^step$", "-diff_base=one.eventlog"]
        self.run_profscope(*gate, "two.eventlog")
        twice = self.run_profscope(*gate, "one.eventlog", "two.eventlog", status=3)
        self.assertRegex(twice.stdout, r"\+100% +step")


@needs_corpus
class CorpusTest(GhcCase):
    def test_the_largest_census(self):
        totals = series_totals(self.table("-series", CORPUS / "ghc-hp/leak-hc.hp"))
        self.assertEqual(len(totals), 31)
        self.assertEqual(totals.most_common(1), [(Decimal("0.329398"), 118_333_800)])

    def test_the_compilers_phases(self):
        report = self.output("-spans", "-csv", CORPUS / "ghc-eventlog/eventlog2html-ghc.eventlog")
        self.assertRegex(report, r"\Alabel,count,total_ns,.*\nSimplifier,14,5437860489,")

    def test_heap_profiles(self):
        for path in sorted(CORPUS.glob("ghc-hp/*.hp*")):
            with self.subTest(path.name):
                self.check_hp(path, unpacked(path))

    def test_time_profiles_add_up_to_their_totals(self):
        for path in sorted(CORPUS.glob("ghc-prof/*")):
            with self.subTest(path.name):
                total = re.search(r'total.alloc[" =:]+([\d,]+)', unpacked(path))[1]
                rows = self.table("-top", "-nodefraction=0", "-sample_index=alloc", path)
                share = sum(int(row["flat"]) for row in rows) / int(total.replace(",", ""))
                self.assertAlmostEqual(share, 1, delta=0.005)

    @needs_ghc_events
    def test_eventlogs_agree_with_ghc_events(self):
        for path in sorted(CORPUS.glob("ghc-eventlog/*.eventlog")):
            # ghc-events fails on the first, and the second ends in the middle of its runs.
            if path.stem not in ("ticky-new", "testlog-part"):
                with self.subTest(path.name):
                    self.check_eventlog(path)

    def test_unusual_eventlogs_open(self):
        folder = CORPUS / "ghc-eventlog"
        self.assertIn(
            "cut off", self.run_profscope("-top", folder / "testlog-part.eventlog").stderr
        )
        self.assertIn("./Main +RTS -lT", self.output("-top", folder / "ticky-new.eventlog"))


def unpacked(path):
    content = path.read_bytes()
    return (gzip.decompress(content) if path.suffix == ".gz" else content).decode()
