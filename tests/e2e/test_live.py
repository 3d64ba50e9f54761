"""-follow, -every, -snapshots and -window, on real programs where one can be had."""

import csv
import io
import os
import subprocess
import tempfile
from pathlib import Path

from haskell import EVERY_COLLECTION, leak_program
from profile_proto import Line, Mapping, encode
from serving import ServerCase
from support import ROOT, get, stop

PROGRAMS = ROOT / "tests/e2e/programs"
HEADER = 'JOB "prog"\nDATE "Fri Dec 25 04:36 2026"\nSAMPLE_UNIT "seconds"\nVALUE_UNIT "bytes"\n'
MEGABYTE = 1 << 20


def censuses(*sizes):
    return "".join(f"BEGIN_SAMPLE {size}\nA\t{size}\nEND_SAMPLE {size}\n" for size in sizes)


class LiveCase(ServerCase):
    def view_when(self, route, holds):
        """Follows the versions of the profile until `holds` is true of the view."""
        version = 0
        for _ in range(2000):
            status = self.profile_when(lambda status, seen=version: status["version"] > seen)
            version = status["version"]
            if holds(view := self.api(route)):
                return view
        self.fail(f"it never came to that: {view}")

    def expect_totals(self, *totals):
        self.view_when("heap", lambda heap: heap["censuses"]["total"] == list(totals))

    def launch(self, *command):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.program = subprocess.Popen(command, cwd=self.folder, **pipes)
        self.addCleanup(stop, self.program)

    def ask(self, line=""):
        print(line, file=self.program.stdin, flush=True)
        self.assertTrue(self.program.stdout.readline())


class FollowTest(LiveCase):
    def append(self, text):
        with (self.folder / "prog.hp").open("a") as file:
            file.write(text)

    def test_a_running_haskell_program(self):
        self.start("-follow", "leak.hp")
        self.launch(leak_program(), "wait", "+RTS", "-hc", *EVERY_COLLECTION)
        for step in 1, 2, 3:
            self.ask()
            self.view_when("top?f=hoard", lambda top, n=step: top["filtered_total"] > n * 700_000)
        self.assertIsNone(self.program.poll())
        self.assertEqual(max((flat := self.flat()), key=flat.get), "hoard")

    def test_an_eventlog_through_a_fifo_twice(self):
        os.mkfifo(self.folder / "pipe")
        self.start("-follow", "pipe")
        for arguments, steps in ([], 5), (["wait"], 0):
            self.launch(leak_program(), *arguments, "+RTS", "-l", "-olpipe")
            self.program.communicate("")

            def is_whole(events, steps=steps):
                counts = {row["label"]: row["count"] for row in events["spans"]}
                return counts.get("workers") == 1 and counts.get("step", 0) == steps

            self.view_when("events", is_whole)

    def test_a_fifo_written_in_parts(self):
        os.mkfifo(self.folder / "prog.hp")
        self.start("-follow", "prog.hp")
        self.append(HEADER + censuses(1))
        self.expect_totals(1)
        self.append(censuses(2))
        self.expect_totals(1, 2)

    def test_standard_input_is_live_until_it_ends(self):
        reader, writer = os.pipe()
        with open(reader) as source, open(writer, "w", buffering=1) as sink:
            self.start("-follow", "-", stdin=source)
            sink.write(HEADER + censuses(1))
            self.expect_totals(1)
            sink.write(censuses(2) + "BEGIN_SAMPLE 3\n")
        self.profile_when(lambda status: not status["live"])
        self.expect_totals(1, 2)
        self.assertIn("cut off", self.api("meta")["notes"][0])

    def test_truncation_replacement_and_damage(self):
        path = self.write("prog.hp", HEADER + censuses(1, 2) + "BEGIN_SAMPLE 3\nA\t3")
        self.start("-follow", path)
        self.expect_totals(1, 2)
        self.append("0\nEND_SAMPLE 3\n")
        self.expect_totals(1, 2, 30)
        path.write_text(HEADER + censuses(4))
        self.expect_totals(4)
        path.write_text(HEADER + censuses(5, 6, 7))
        self.expect_totals(5, 6, 7)
        self.write("new.hp", HEADER + censuses(8)).replace(path)
        self.expect_totals(8)

        self.append("nonsense\n")
        meta = self.view_when("meta", lambda meta: meta["notes"])
        self.assertIn('prog.hp: line 8: expected BEGIN_SAMPLE, not "nonsense"', meta["notes"][0])
        path.unlink()
        self.append(HEADER + censuses(9))
        self.expect_totals(9)
        self.assertEqual(self.api("meta")["notes"], [])

    def test_a_window_slides(self):
        self.append(HEADER + censuses(1, 2, 3))
        self.start("-follow", "-window=2", "prog.hp")
        self.expect_totals(2, 3)
        self.append(censuses(4))
        self.expect_totals(3, 4)
        self.assertEqual(self.output("-series", "-window=1", "prog.hp"), "time,band,value\n4,A,4\n")

    def test_what_cannot_be_followed(self):
        self.write("a.folded", "main;parse 10\n")
        for arguments, message in (
            (["-follow", "a.folded"], "a.folded: -follow reads an uncompressed GHC .hp file"),
            (["-follow", "a.hp", "b.hp"], "-follow watches one file"),
            (["-follow", "127.0.0.1:1/debug/pprof/heap"], "-every=10s fetches a URL"),
            (["-follow", "-every=1s", "a.hp"], "only one of -follow, -every and -snapshots"),
            (["-follow", "-diff_base=a.hp", "b.hp"], "-base_census compares two censuses"),
            (["-window_seconds=5", "a.folded"], "-window_seconds needs -follow"),
            (["-every=often", "a.folded"], 'invalid -every "often"'),
        ):
            self.assertIn(message, self.error("-http=127.0.0.1:0", "-no_browser", *arguments))


class EveryTest(LiveCase):
    def test_a_source_file_is_downloaded_once_for_all_versions(self):
        source = self.write(".cache/app.c", "int main;\n")
        script = f"#!/bin/sh\necho $1 >>asked\n[ $1 = source ] && echo {source}\n"
        self.write("tools/debuginfod-find", script).chmod(0o755)
        samples = [(1, [Line("main", "/ci/app.c", 1)])]
        self.write("heap", encode(samples, [Mapping(0, 4096, 0, "/ci/app", "abcdef")]))
        env = {"DEBUGINFOD_URLS": "file:///unused"}
        self.start("-every=10ms", "-tools=tools", "heap", env=env)
        for _ in range(3):
            self.assertEqual(self.api("source")["functions"][0]["local_file"], str(source))
            seen = self.api("workspace")["profiles"][0]["version"]
            self.profile_when(lambda status, seen=seen: status["version"] > seen)
        self.assertEqual((self.folder / "asked").read_text(), "source\n")


class GoServiceTest(LiveCase):
    @classmethod
    def setUpClass(cls):
        cls.binary = Path(cls.enterClassContext(tempfile.TemporaryDirectory())) / "service"
        subprocess.run(["go", "build", "-o", cls.binary, PROGRAMS / "leaky_service.go"], check=True)

    def setUp(self):
        super().setUp()
        self.launch(self.binary)
        self.address = self.program.stdout.readline().strip()

    def growth_of_first_band(self, heap):
        return heap["rows"][0]["name"], heap["rows"][0]["growth"]

    def test_a_leak_ranks_first_and_an_outage_is_a_gap(self):
        self.start("-every=200ms", self.address)
        self.view_when("heap", lambda heap: heap["rows"])
        self.ask("down")
        self.view_when("heap", lambda heap: heap["censuses"]["failed"][-1])
        self.assertIn("down for repairs", self.api("meta")["notes"][-1])
        for line in ["leak"] * 8 + ["up"]:
            self.ask(line)
        heap = self.view_when("heap", lambda heap: not heap["censuses"]["failed"][-1])
        name, growth = self.growth_of_first_band(heap)
        self.assertEqual((name, growth // MEGABYTE), ("main.leak", 8))
        self.assertEqual(self.flat()["main.ballast"] // MEGABYTE, 32)  # once, not once a census

    def test_goroutines_are_banded_by_their_own_code(self):
        self.start("-every=100ms", f"http://{self.address}/debug/pprof/goroutine")
        self.view_when("heap", lambda heap: heap["rows"])
        for _ in range(10):
            self.ask("leak")
        self.view_when(
            "heap", lambda heap: self.growth_of_first_band(heap) == ("main.forgotten", 10)
        )

    def test_a_window_keeps_the_last_fetches(self):
        self.start("-every=20ms", "-window=3", self.address)
        self.profile_when(lambda status: status["version"] > 5)
        self.assertEqual(self.api("heap")["census_count"], 3)
        self.assertEqual(self.flat()["main.ballast"] // MEGABYTE, 32)

    def test_saved_profiles_are_ordered_by_their_own_times(self):
        for name in "c", "a", "b":
            self.ask("leak")
            self.write(name, get(f"http://{self.address}/debug/pprof/heap"))
        rows = read_series(self.output("-series", "-snapshots", "a", "b", "c"), "main.leak")
        self.assertEqual([int(value) // MEGABYTE for value in rows], [1, 2, 3])


class SnapshotsTest(LiveCase):
    def check_dumps(self, library, **variables):
        command = ["cc", "-g", "-o", "hoard", PROGRAMS / "hoard.c", "-Wl,--no-as-needed", library]
        subprocess.run(command, cwd=self.folder, check=True)
        environment = self.env | variables
        subprocess.run("./hoard", cwd=self.folder, env=environment, check=True, capture_output=True)
        dumps = sorted(self.folder.glob("dump.*.heap"))
        report = self.output("-series", "-snapshots", "hoard", *dumps)
        self.assertEqual(report.splitlines()[1].split(",")[1], "hoard")  # it grew; ballast did not
        sizes = [round(int(value) / MEGABYTE) for value in read_series(report, "hoard")]
        self.assertEqual(sizes[:12], list(range(1, 13)))

    def test_gperftools_dumps(self):
        self.check_dumps("-ltcmalloc", HEAPPROFILE="dump")

    def test_jemalloc_dumps(self):
        self.check_dumps("-ljemalloc", MALLOC_CONF="prof:true,lg_prof_sample:0,prof_prefix:dump")

    def test_an_unreadable_file_is_a_gap(self):
        files = [self.write(name, text) for name, text in (("z", "a 1"), ("y", ""), ("x", "a 3"))]
        done = self.run_profscope("-series", "-snapshots", *files)
        self.assertEqual(done.stdout, "time,band,value\n0,a,1\n1,a,\n2,a,3\n")
        self.assertIn("y: the input is empty; it is a gap", done.stderr)
        self.assertIn(
            "y: the input is empty", self.error("-series", "-snapshots", "-strict", *files)
        )


def read_series(report, band):
    return [row["value"] for row in csv.DictReader(io.StringIO(report)) if row["band"] == band]
