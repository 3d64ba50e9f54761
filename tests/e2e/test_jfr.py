"""JFR: what the JDK records during the test, other profilers' recordings, and odd files."""

import gzip
import json
import re
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from jfr_bytes import TYPES, chunk, constants, event, setting
from support import CORPUS, FIXTURES, get
from test_formats import FormatCase

PROGRAMS = Path(__file__).parent / "programs"
PUBLIC = CORPUS.parent / "new-formats" / "jfr"
QUICK_START = "-XX:TieredStopAtLevel=1"


def jfr(*arguments):
    return subprocess.check_output(["jfr", f"-J{QUICK_START}", *map(str, arguments)], text=True)


def events_of(path, *options):
    """The fields of each event, by its type."""
    found = {}
    for item in json.loads(jfr("print", "--json", *options, path))["recording"]["events"]:
        found.setdefault(item["type"], []).append(item["values"])
    return found


def nanoseconds(duration):
    return round(float(duration[2:-1]) * 1e9)  # "PT0.025S"


class JfrCase(FormatCase):
    def total(self, path, sample_type, *options):
        return self.stacks(f"-sample_index={sample_type}", *options, path).total()


class Jdk(JfrCase):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        source = PROGRAMS / "com/example/Bakery.java"
        subprocess.run(["javac", f"-J{QUICK_START}", "-d", folder, source], check=True)
        cls.path = folder / "bakery.jfr"
        record = f"-XX:StartFlightRecording:filename={cls.path},settings=profile"
        command = [
            "java",
            "-Xmx32m",
            "-XX:+UseSerialGC",
            record,
            "-cp",
            folder,
            "com.example.Bakery",
        ]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        kinds = "ExecutionSample,ObjectAllocationSample,JavaMonitorEnter,ThreadPark,GCPhasePause"
        cls.events = events_of(cls.path, "--stack-depth", 64, "--events", kinds)

    def test_each_stack_has_the_methods_and_lines_that_jfr_prints(self):
        expected = Counter()
        for sample in self.events["jdk.ExecutionSample"]:
            frames = reversed(sample["stackTrace"]["frames"])
            expected[tuple((it["method"]["name"], max(it["lineNumber"], 0)) for it in frames)] += 1
        found = Counter()
        for stack, count in self.stacks("-lines", "-sample_index=samples", self.path).items():
            frames = re.findall(r"\.([^.; ]+)(?: [^;:]*(?::(\d+))?)?(?:;|$)", stack)
            found[tuple((name, int(line or 0)) for name, line in frames)] += count
        self.assertEqual(found, expected)
        self.assertEqual(self.total(self.path, "cpu"), expected.total() * 10_000_000)

    def test_allocations_and_waits_add_up_to_what_jfr_prints(self):
        allocations = self.events["jdk.ObjectAllocationSample"]
        self.assertEqual(
            self.total(self.path, "alloc_space"), sum(it["weight"] for it in allocations)
        )
        arrays = sum(it["objectClass"]["name"] == "[I" for it in allocations)
        self.assertEqual(
            self.total(self.path, "alloc_samples", r"-tagfocus=class=^int\[\]$"), arrays
        )
        for kind in "JavaMonitorEnter", "ThreadPark":
            waits, only = self.events[f"jdk.{kind}"], f"-tagfocus=event={kind}"
            self.assertEqual(self.total(self.path, "contentions", only), len(waits))
            delay = sum(nanoseconds(it["duration"]) for it in waits)
            self.assertAlmostEqual(self.total(self.path, "delay", only), delay, delta=len(waits))

    def test_the_timeline_has_the_pauses_and_the_threads(self):
        _, url = self.serve(self.path)
        lanes = [lane["name"] for lane in json.loads(get(f"{url}/api/v1/timeline"))["lanes"]]
        self.assertEqual(lanes[0], "GC pauses")
        self.assertRegex("\n".join(lanes), r"pâtissier 🥐 \d+")
        trace = json.loads(self.output("-trace_event", self.path))["traceEvents"]
        pauses = [it for it in trace if re.match(r"(DefNew|SerialOld): |GC pause$", it["name"])]
        self.assertIn("SerialOld: System.gc()", [it["name"] for it in pauses])
        expected = sorted(self.events["jdk.GCPhasePause"], key=lambda it: it["startTime"])
        self.assertEqual(len(pauses), len(expected))
        length = sum(nanoseconds(it["duration"]) for it in expected)
        self.assertAlmostEqual(sum(it["dur"] for it in pauses) * 1000, length, delta=len(pauses))

    def test_sources_are_found_by_package(self):
        listing = self.output(
            "-list=Bakery", "-sample_index=delay", f"-source_path={PROGRAMS.parent}", self.path
        )
        self.assertRegex(listing, r"\d+m?s +\d+: +LockSupport.parkNanos")

    def test_a_recording_that_is_cut_off_is_read_up_to_its_last_flush(self):
        cut = self.write("cut.jfr", self.path.read_bytes()[:-10])
        done = self.run_profscope("-top", "-sample_index=contentions", cut)
        self.assertIn("the events up to its last flush were read", done.stderr)
        self.assertIn(
            self.total(cut, "contentions"), range(1, self.total(self.path, "contentions") + 1)
        )
        self.assertNotIn("(no stack)", done.stdout)


class OtherProfilers(JfrCase):
    def recording(self, name):
        path = self.write(name, gzip.decompress((FIXTURES / "jfr" / f"{name}.gz").read_bytes()))
        return path, events_of(path, "--stack-depth", 0)

    def test_async_profiler(self):
        """Version 4.6: event=itimer,interval=20ms,wall=100ms,alloc=4m,lock,nativemem=64k"""
        path, events = self.recording("async-profiler.jfr")
        mallocs = events["profiler.Malloc"]
        expected = {
            "cpu": len(events["jdk.ExecutionSample"]) * 20_000_000,
            "wall": sum(it["samples"] for it in events["profiler.WallClockSample"]) * 100_000_000,
            "alloc_space": sum(it["tlabSize"] for it in events["jdk.ObjectAllocationInNewTLAB"]),
            "contentions": len(events["jdk.JavaMonitorEnter"]),
            "malloc_space": sum(max(it["size"], 65536) for it in mallocs),
        }
        self.assertEqual({name: self.total(path, name) for name in expected}, expected)
        stacks = "\n".join(self.stacks(path))
        self.assertIn(";com.example.Bakery$$Lambda.run;", stacks)
        self.assertIn(";com.example.Bakery$Pantry.restock;InterpreterRuntime::newarray;", stacks)

    def test_datadog(self):
        """The profiler of dd-trace-java 1.68: cpu=20ms,wall=~100ms,memory=16777216:a"""
        path, events = self.recording("datadog.jfr")
        for name, kind, period in ("cpu", "ExecutionSample", 20), ("wall", "MethodSample", 100):
            weight = sum(it["weight"] for it in events[f"datadog.{kind}"])
            self.assertEqual(self.total(path, name), weight * period * 1_000_000)
        size = sum(it["size"] * it["weight"] for it in events["datadog.ObjectSample"])
        self.assertAlmostEqual(self.total(path, "alloc_space") / size, 1, places=5)

    @unittest.skipUnless(PUBLIC.is_dir(), "no public recordings beside the checkout")
    def test_public_recordings_have_the_counts_of_jfr_summary(self):
        for name, sample_type, count in [
            ("kafka", "samples", 582),
            ("kafka", "alloc_samples", 7972 + 2238),
            ("kafka", "contentions", 1773 + 435),
            ("dd-trace-java", "samples", 113),
            ("nativemem", "malloc_samples", 57),
            ("two-chunks", "samples", 86),
        ]:
            with self.subTest(name):
                self.assertEqual(self.total(PUBLIC / f"{name}.jfr.gz", sample_type), count)


def sample(time, stack=1, state="STATE_RUNNABLE"):
    return event("jdk.ExecutionSample", time, 1, stack, state)


def period(value, time=0):
    return setting("jdk.ExecutionSample", "period", value, time)


class OddFiles(JfrCase):
    def file(self, *events, stacks=("a/A#run",)):
        return self.write("odd.jfr", chunk(constants(*stacks), *events))

    def warnings(self, path):
        return self.run_profscope("-top", path).stderr

    def test_generated_classes_have_the_same_name_in_each_run(self):
        for recorded, name in {
            "a/A$$Lambda$588.0x00000008013ef6d8": "a.A$$Lambda",
            "a.A$$Lambda$177/224063653": "a.A$$Lambda",
            "a/A$$Lambda+0x00007f8177090218/543846639": "a.A$$Lambda",
            "a/A$$Lambda$5+0x00007f8177090218.543846639": "a.A$$Lambda",
            "java/lang/invoke/LambdaForm$MH.0x00000008013f1c00": "java.lang.invoke.LambdaForm$MH",
            "sun/reflect/GeneratedMethodAccessor26": "sun.reflect.GeneratedMethodAccessor",
            "com/sun/proxy/$Proxy12": "com.sun.proxy.$Proxy",
            "a/Sha256$1": "a.Sha256$1",
        }.items():
            path = self.file(sample(1), stacks=[f"{recorded}#run"])
            self.assertEqual(self.stacks(path), {f"{name}.run": 1})

    def test_inlined_methods_can_be_folded_into_their_caller(self):
        path = self.file(sample(1), stacks=["+A#inner +A#outer A#run A#main"])
        self.assertEqual(self.stacks(path), {"A.main;A.run;A.outer;A.inner": 1})
        self.assertEqual(self.stacks("-noinlines", path), {"A.main;A.run": 1})

    def test_a_source_must_have_the_package_but_may_be_in_another_language(self):
        path = self.file(sample(1), sample(2, 2), stacks=["java/util/List#of", "shop/CartKt#sum"])
        self.write("src/main/java/shop/List.java", "the wrong list\n" * 9)
        self.write("src/main/kotlin/shop/Cart.kt", "in Kotlin\n" * 9)
        listing = self.output("-list=.", path)
        self.assertIn("in Kotlin", listing)
        self.assertNotIn("the wrong list", listing)

    def test_each_chunk_has_its_own_constants_and_periods(self):
        first = chunk(period("10 ms"), sample(5), constants("A#one"))
        changed = period("20 ms", 2_000_000), period("1 ms", 2_500_000)
        later = sample(2_400_000), sample(2_600_000)
        second = chunk(constants("A#two"), *later, *changed, start=2_000_000)
        for content in first + second, second + first:
            path = self.write("two.jfr", content)
            self.assertEqual(self.stacks(path), {"A.one": 10_000_000, "A.two": 21_000_000})
            self.assertEqual(self.stacks("-time_range=2.4:2.41", path), {"A.two": 20_000_000})

    def test_there_is_no_cpu_time_without_a_period_of_time(self):
        self.assertIn("the sampling period was not recorded", self.warnings(self.file(sample(1))))
        counted = setting("jdk.ActiveRecording", "event", "cache-misses")
        path = self.file(counted, setting("jdk.ExecutionSample", "interval", "1000"), sample(1))
        self.assertIn('the samples count "cache-misses", not CPU time', self.warnings(path))
        self.assertIn("must be one of: [samples]", self.error("-top", "-sample_index=cpu", path))

    def test_early_wall_samples_are_told_from_cpu_samples_by_their_state(self):
        settings = [setting("jdk.ExecutionSample", name, "0") for name in ("interval", "wall")]
        path = self.file(*settings, sample(1, state="STATE_DEFAULT"), sample(2), sample(3))
        self.assertEqual((self.total(path, "cpu"), self.total(path, "wall")), (10**7, 10**8))

    def test_a_row_of_idle_samples_is_spread_over_its_time(self):
        wall = setting("jdk.ExecutionSample", "wall", "100000000")
        path = self.file(wall, event("profiler.WallClockSample", 0, 1, 1, 10))
        self.assertEqual(self.total(path, "wall"), 10**9)
        self.assertEqual(self.total(path, "wall", "-time_range=0.5:0.8"), 3 * 10**8)

    def test_two_kinds_of_allocation_event_are_not_added_up(self):
        path = self.file(
            event("jdk.ObjectAllocationSample", 1, 1, 1, "[B", 5000),
            event("jdk.ObjectAllocationInNewTLAB", 1, 1, 1, 16, 4096),
        )
        self.assertEqual(self.total(path, "alloc_space"), 4096)
        self.assertIn("jdk.ObjectAllocationSample measures the same", self.warnings(path))

    def test_a_free_is_matched_by_time_and_not_by_its_place_in_the_file(self):
        mallocs = [(10, 0xA, 1), (30, 0xA, 20), (10, 0xB, 300)]
        path = self.file(
            event("profiler.Free", 20, 0xB),
            *(event("profiler.Malloc", time, 1, 1, *block) for time, *block in mallocs),
            event("profiler.Free", 20, 0xA),
        )
        self.assertEqual(self.total(path, "malloc_space"), 321)
        self.assertEqual(self.total(path, "unfreed_space"), 20)

    def test_what_the_jvm_lost_is_said(self):
        deep = constants("A#run").replace(b"\1\0\1\1\7", b"\1\1\1\1\7")
        path = self.write(
            "lost.jfr", chunk(deep, sample(1), sample(2, 9), event("jdk.DataLoss", 3, 500))
        )
        self.assertEqual(self.stacks(path), {"(truncated);A.run": 1, "(no stack)": 1})
        self.assertIn("the JVM dropped 500 bytes of events", self.warnings(path))
        self.assertIn("(truncated): 50% of jdk.ExecutionSample;", self.warnings(path))

    def test_a_cut_keeps_whole_chunks_and_flushes(self):
        flushed = chunk(sample(1), constants("A#run", ends_flush=True), sample(2), sample(3))
        for content, count in (flushed[:-1], 1), (flushed + flushed[:30], 3):
            path = self.write("cut.jfr", content)
            self.assertEqual(self.stacks(path), {"A.run": count})
            self.assertIn(f"cut off, at byte {len(content)} in chunk", self.warnings(path))

    def test_a_bad_event_is_skipped_unless_strict(self):
        path = self.file(
            sample(1), sample(2), event("jdk.ExecutionSample", 3), event(99), sample(4)
        )
        self.assertRegex(self.warnings(path), r"skipped 2 of 5 events, the first at byte \d+")
        self.assertIn("it is too short", self.error("-top", "-strict", path))

    def test_damage_is_named_with_its_place(self):
        whole = chunk(constants("A#run"), sample(1))
        endless = TYPES | {"Class": "name:Class"}
        for content, message in [
            (whole[:-1], r"cut off, at byte \d+ in chunk 1, before its stacks were written"),
            (whole + b"garbage", f"byte {len(whole)}: expected the start of a chunk"),
            (b"FLR\0\0\0\0\x09" + whole[8:], "JFR 0.9 is not read"),
            (whole[:56] + bytes(8) + whole[64:], "byte 0: the header of the chunk is corrupt"),
            (chunk(b"\0\0"), r"byte \d+: an event's size of 0 is impossible"),
            (chunk(event(0, 0, 0, 0, 2**40)), r"byte \d+: the metadata is corrupt"),
            (chunk(constants("A#run"), types=endless), r"byte \d+: the constant pools are corrupt"),
            (chunk(event("profiler.WallClockSample", 0, 1, 1, 2**40)), "claims 1099511627776"),
            (chunk(constants("A#run")), "no samples: the recording has no CPU"),
        ]:
            with self.subTest(message):
                self.assertRegex(self.error("-top", self.write("bad.jfr", content)), message)
