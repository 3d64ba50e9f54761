"""perf.data and `perf script` text, as the real perf records them here."""

import gzip
import os
import platform
import re
import shutil
import struct
import subprocess
import tempfile
import unittest
from collections import Counter
from functools import cache
from pathlib import Path

from serving import ServerCase
from support import PROFSCOPE

SOURCE = Path(__file__).parent / "programs" / "sampled.cpp"
FRAME_POINTERS = ("-O1", "-g", "-fno-omit-frame-pointer")
OPTIMIZED = ("-O1", "-g", "-fomit-frame-pointer")
DWARF = ("--call-graph", "dwarf")


@cache
def may_record(event):
    with tempfile.TemporaryDirectory() as folder:
        command = ["perf", "record", "-B", "-N", "-e", event, "--no-bpf-event", "-o-", "true"]
        return (
            shutil.which("perf")
            and subprocess.run(command, cwd=folder, capture_output=True).returncode == 0
        )


@cache
def compiled(source, flags):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sampled.cpp").write_text(source)
        command = ["g++", "-std=c++17", *flags, f"-fdebug-prefix-map={folder}=.", "sampled.cpp"]
        subprocess.run(command, cwd=folder, check=True)
        return Path(folder, "a.out").read_bytes()


class PerfCase(ServerCase):
    def setUp(self):
        if not may_record("cpu-clock:u"):
            self.skipTest("perf may not record here")
        super().setUp()

    def build(self, *flags, name="app", edit=""):
        source = SOURCE.read_text().replace("// An edit goes here.", edit)
        self.write("sampled.cpp", source)
        (self.folder / name).unlink(missing_ok=True)  # as a linker does: perf's cache links to it
        self.write(name, compiled(source, flags or FRAME_POINTERS)).chmod(0o755)

    def tool(self, *command):
        done = subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def record(self, work, *options, event="cpu-clock:u", cached=False):
        if not (self.folder / "app").exists():
            self.build()
        # Waiting for BPF events would add a second to each recording.
        usual = ["--no-bpf-event", "-o", "perf.data", "-e", event, *([] if cached else ["-N"])]
        return self.tool("perf", "record", *usual, *options, "./app", *work.split())

    def script(self, *options):
        return self.tool("perf", "script", "--no-inline", *options).decode()

    def counted_by_perf(self, *options):
        """For each of the program's busy functions, the sum of its own samples' periods."""
        sums = Counter()
        for line in self.script("-G", "-F", "period,ip,sym,dso", *options).splitlines():
            if found := re.fullmatch(r" *(\d+) +\w+ (hot|cold|score<\w+>) .*", line):
                sums[found[2]] += int(found[1])
        self.assertTrue(sums)
        return sums

    def stacks(self, *arguments):
        lines = self.output("-folded", "-noinlines", *arguments).splitlines()
        return Counter({line.rpartition(" ")[0]: int(line.split()[-1]) for line in lines})

    def own_costs(self, *arguments):
        sums = Counter()
        for stack, value in self.stacks(*arguments).items():
            sums[stack.split(";")[-1]] += value
        return sums

    def assert_as_perf(self, *arguments, expected=None):
        expected = expected or self.counted_by_perf()
        ours = self.own_costs(*arguments or ["perf.data"])
        self.assertEqual({name: ours[name] for name in expected}, expected)

    def heaviest_stack(self, *arguments):
        return self.stacks(*arguments or ["perf.data"]).most_common(1)[0][0]

    def warnings(self, *arguments):
        return self.run_profscope("-top", *arguments or ["perf.data"]).stderr

    def assert_lines_of_hot(self, *arguments):
        listing = self.output("-list=^hot$", *arguments)
        self.assertRegex(listing, r"\. +[\d.]+m?s +\d+: +spin\(30\);  // in hot")
        self.assertRegex(self.output("-top", *arguments), r"% +spin.* \(inline\)")


class Containers(PerfCase):
    def test_types_labels_and_stacks_are_those_of_the_text(self):
        self.record("hot cold thread", "-g", "--sample-cpu")
        text = self.write("text", self.script("--ns", "-F", "+pid"))
        for report in (["-tags"], ["-tags", "-time_range=0.01:0.02", "-sample_index=samples"]):
            self.assertEqual(self.output(*report, "perf.data"), self.output(*report, text))
        shown = "-show=^(main|hot|cold|in_thread)$"
        self.assertEqual(self.stacks(shown, "perf.data"), self.stacks(shown, text))
        self.assertIn("#1 worker", self.output("-tags", "perf.data"))
        self.assertEqual(self.warnings(), "")

    def test_it_needs_no_perf_and_may_be_compressed_or_piped(self):
        self.record("hot cold", "-g")
        expected = self.output("-folded", "-noinlines", "perf.data")
        content = (self.folder / "perf.data").read_bytes()
        self.write("packed", gzip.compress(content))
        self.assertEqual(self.output("-folded", "-noinlines", "packed"), expected)
        self.assertIn("main;hot ", self.output("-folded", "packed", env={"PATH": "/nonexistent"}))

    def test_pipe_mode(self):
        self.write("piped", self.record("hot cold", "-g", "-o", "-", event="cpu-clock:u,faults:u"))
        self.assertIn("Type: cpu-clock:u", self.output("-top", "piped"))
        expected = self.counted_by_perf("-i", "piped")
        self.assert_as_perf("piped", expected=Counter(hot=expected["hot"], cold=expected["cold"]))
        with open(self.folder / "piped") as piped:
            done = subprocess.run([PROFSCOPE, "-folded", "-"], stdin=piped, capture_output=True)
        self.assertIn(b"main;hot", done.stdout)

    def test_compressed_records_and_folders_of_threads(self):
        for options in (["-z", "-m", "4"], ["--threads"], ["--threads", "-z"]):
            with self.subTest(options):
                name = "".join(options).strip("-")
                self.record("hot thread", "-g", "-o", name, *options)
                self.assert_as_perf(name, expected=self.counted_by_perf("-i", name))
                self.assertIn("main;hot", self.heaviest_stack(name))
        shutil.copy(self.folder / "threads" / "data", self.folder / "alone")
        self.assertIn("open the whole folder", self.error("-top", "alone"))

    def test_a_recording_that_is_cut_off_or_damaged(self):
        self.record("hot", "-g")
        content = (self.folder / "perf.data").read_bytes()
        start, size = struct.unpack_from("QQ", content, 40)
        self.write("cut", content[: start + size // 2 + 1])
        self.assertIn("the recording is cut off", self.warnings("cut"))
        self.assertIn("main;hot", self.heaviest_stack("cut"))
        self.write("killed", content[:48] + bytes(8) + content[56 : start + size])
        self.assertEqual(self.stacks("killed"), self.stacks("perf.data"))
        self.write("zeroed", content[:start] + bytes(8) + content[start + 8 :])
        self.assertIn(f"byte {start}: a record is smaller", self.error("-top", "zeroed"))
        self.write("empty", b"PERFILE2" + bytes(100))
        self.assertIn("the header names no event", self.error("-top", "empty"))


class Events(PerfCase):
    def test_the_first_event_of_the_command_is_the_default(self):
        self.record("faults hot hot", "-F", "99", event="cpu-clock:u,page-faults:u")
        for source in ("perf.data", self.write("text", self.script("--header"))):
            self.assertIn("Type: cpu-clock:u", self.output("-top", source))
        faults = re.findall(r"(\d+) page-faults:u", self.script("-F", "period,event"))
        ours = self.own_costs("-sample_index=page-faults:u", "perf.data")
        self.assertEqual(ours.total(), sum(map(int, faults)))

    def test_recordings_of_different_events_are_not_compared_in_silence(self):
        before, after = (
            self.write(event, f"app 1 1.0: 9 {event}:\n\t10 f (/app)\n\n")
            for event in ("cycles", "cpu-clock")
        )
        said = self.warnings("-diff_base", before, after)
        self.assertIn('not every profile has the sample type "cycles', said)
        self.assertIn('not every profile has the sample type "cpu-clock', said)
        self.assertEqual(self.warnings("-diff_base", before, before), "")

    def test_a_group_that_is_read_at_each_sample(self):
        self.record("faults hot", "-g", event="{cpu-clock,page-faults}:uS")
        text = self.script("-G", "-F", "period,event")
        for event in ("cpu-clock", "page-faults"):
            total = sum(map(int, re.findall(rf"(\d+) +{event}", text)))
            index = 1 if event == "cpu-clock" else 2
            self.assertEqual(self.own_costs(f"-sample_index={index}", "perf.data").total(), total)
        self.assertGreater(total, 4096)

    def test_a_fixed_period_and_no_times(self):
        self.record("faults", "-c", "16", "--no-timestamp", "-d", event="page-faults:u")
        self.assertAlmostEqual(self.own_costs("perf.data")["touch_pages"], 4096, delta=32)

    def test_lost_samples_get_a_warning_with_their_share(self):
        self.record("cold stall cold", "-g", "-m", "1", "-F", "10000")
        statistics = self.tool("perf", "report", "--stats").decode()
        kept = int(re.search(r"SAMPLE events: +(\d+)", statistics)[1])
        lost = sum(map(int, re.findall(r"LOST lost (\d+)", self.script("--show-lost-events"))))
        said = re.search(r"perf lost (\d+)% of the samples \((\d+) of (\d+)\)", self.warnings())
        share, our_lost, total = map(int, said.groups())
        self.assertEqual(total - our_lost, kept)
        self.assertGreaterEqual(our_lost, lost)  # the last losses have no record of their own
        self.assertLess(our_lost, lost * 1.9)
        self.assertAlmostEqual(share, 100 * our_lost / total, delta=0.5)

    def test_what_only_perf_decodes_keeps_its_warnings(self):
        self.record("cold stall cold", "-g", "-m", "1", "-F", "10000")
        # Hardware traces need special processors, so this claims what is also left to perf.
        content = bytearray((self.folder / "perf.data").read_bytes())
        (attributes,) = struct.unpack_from("Q", content, 24)
        content[attributes + 44] |= 1 << 6  # defer_callchain
        self.write("claimed", gzip.compress(content))
        self.assertRegex(self.warnings("claimed"), r"perf script: Warning: Processed .* lost")
        self.assert_as_perf("claimed")
        refusal = self.error("-top", "claimed", env={"PATH": "/nonexistent"})
        self.assertIn("only perf can decode deferred call chains: install perf", refusal)


class Names(PerfCase):
    def test_lines_and_inlined_calls_need_no_flag(self):
        for flags, options in (([], ["-g"]), ([], []), (["-no-pie"], ["-g"]), (["-no-pie"], [])):
            with self.subTest(flags=flags, options=options):
                self.build(*FRAME_POINTERS, *flags)
                self.record("hot", *options)
                self.assert_lines_of_hot("perf.data")
                self.assertEqual(self.warnings("app", "perf.data"), "")
        self.start("perf.data")
        self.assertIn(b"// in hot", self.request("/api/v1/source?match=^hot$").body)

    def test_a_rebuilt_binary_is_refused(self):
        self.record("hot cold", "-g")
        self.build(edit="KEPT void added() { spin(1); }")
        for arguments in ([], ["-symbolize=force"], ["app"]):
            done = self.run_profscope("-top", *arguments, "perf.data")
            self.assertRegex(done.stderr, r"app +build ID \w+ does not match")
            self.assertNotRegex(done.stdout, "hot|cold|added")
        self.assertNotIn("Pass the", done.stderr)
        assembly = self.run_profscope("-disasm=.", "app", "perf.data", status=None)
        self.assertIn("does not match", assembly.stderr)
        self.assertNotRegex(assembly.stdout, r"ROUTINE =+ (hot|cold|added)")

    def test_perfs_cache_has_the_build_that_was_recorded(self):
        self.record("hot cold", "-g", cached=True)
        expected, assembly = self.counted_by_perf(), self.output("-disasm=^hot$", "perf.data")
        self.build(edit="KEPT void added() { spin(1); }")
        self.assert_as_perf("-symbolize=force", "perf.data", expected=expected)
        self.assertIn("perf's copy of the recorded build is used", self.warnings())
        self.assertEqual(self.output("-disasm=^hot$", "perf.data"), assembly)

    def test_with_no_build_id_a_newer_binary_gets_a_warning(self):
        self.record("hot", "-B")
        self.assertEqual(self.warnings(), "")
        later = (self.folder / "perf.data").stat().st_mtime + 5
        os.utime(self.folder / "app", (later, later))
        self.assertIn("app has changed since the recording", self.warnings())
        self.assertIn("app has changed since the recording", self.warnings("app", "perf.data"))
        shutil.copy(self.folder / "app", self.folder / "kept")
        self.assertNotIn("has changed", self.warnings("kept", "perf.data"))

    def test_with_no_build_id_a_replaced_binary_gets_a_warning_whatever_the_dates(self):
        self.record("hot", "-z")
        device = re.search(
            r" (\w+):(\w+) \d+ \d+\]: r-xp .*/app", self.script("--show-mmap-events")
        )
        if os.makedev(int(device[1], 16), int(device[2], 16)) != self.folder.stat().st_dev:
            self.skipTest("this file system does not show the inodes that the kernel maps")
        self.assertEqual(self.warnings(), "")
        self.build(edit="KEPT void added() { spin(1); }")
        self.write("packed", gzip.compress((self.folder / "perf.data").read_bytes()))
        self.assertIn("app has changed since the recording", self.warnings("packed"))

    def test_the_main_binary_is_the_one_with_most_samples(self):
        busy = "app 1 1.0: 1 cycles:\n\t10 f (/lib/libc.so.6)\n\t20 main (/app)\n\n" * 9
        frames = "".join(f"\t{at}0 f{at} (/bin/sh)\n" for at in range(1, 6))
        text = self.write("text", f"sh 2 0.5: 1 cycles:\n{frames}\n{busy}")
        self.assertIn("File: app\n", self.output("-top", text))

    def test_build_ids_in_the_mappings(self):
        self.record("hot", "-z", "--buildid-mmap")
        self.assert_as_perf()
        self.build(edit="KEPT void added() { spin(1); }")
        self.assertRegex(self.warnings(), r"build ID \w+ does not match")

    def test_a_stripped_binary_with_debug_dirs(self):
        self.build()
        (self.folder / "debug").mkdir()
        self.tool("objcopy", "--only-keep-debug", "app", "debug/app.debug")
        self.tool("strip", "app")
        self.record("hot", "-g")
        for source in ("perf.data", self.write("text", self.script())):
            self.assertIn("app: no symbols for", self.warnings(source))
            self.assert_lines_of_hot("-debug_dirs=debug", source)

    def test_instances_of_a_template_stay_apart(self):
        self.record("templates", "-g")
        self.assertLessEqual({"score<int>", "score<string>"}, set(self.counted_by_perf()))
        self.assert_as_perf()
        self.assert_as_perf("-symbolize=force", "perf.data")
        self.assert_as_perf("-symbolize=force", self.write("text", self.script()))
        self.assertIn("score", self.own_costs("-symbolize=demangle=default", "perf.data"))

    def test_a_stub_is_named_after_its_function(self):
        # A timer hardly ever stops in one, so the samples are made up.
        for flags in ([], ["-fcf-protection", "-Wl,-z,ibtplt"]):
            self.build(*OPTIMIZED, *flags)
            stubs = re.findall(
                r"(\w+) <(\w+@plt)>:", self.tool("objdump", "-dj.plt", "-j.plt.sec", "app").decode()
            )
            self.assertGreater(len(stubs), 10)
            samples = [
                f"a 1 1.0: {int(at, 16)} cycles:\n\t{at} [unknown] (/app)\n\n" for at, _ in stubs
            ]
            named = self.own_costs("app", self.write("text", "".join(samples)))
            self.assertEqual(named, {name: int(at, 16) for at, name in stubs})

    def test_forks_and_execs(self):
        self.build(*FRAME_POINTERS, "-no-pie")
        self.build(*FRAME_POINTERS, "-no-pie", name="other", edit="KEPT void added() { spin(1); }")
        self.record("child ./other hot", "-g")
        self.assert_as_perf()
        self.assertIn(
            "main;in_child;cold", " ".join(self.stacks("-tagfocus=comm=app", "perf.data"))
        )
        after_exec = self.own_costs("-tagfocus=comm=other", "perf.data")
        self.assertEqual(
            {name for name, _ in after_exec.most_common(2)}, {"score<int>", "score<string>"}
        )

    @unittest.skipUnless(platform.machine() == "x86_64", "the program writes x86-64 code")
    def test_a_jits_map_file(self):
        self.build(*OPTIMIZED)
        pid, _, lines = self.record("jit cold", *DWARF).decode().partition("\n")
        self.assertIn("Have the JIT compiler write", self.warnings())
        self.write(f"root/tmp/perf-{pid}.map", lines)
        for option in ("-sysroot=root", "-debug_dirs=root/tmp"):
            self.assertIn(
                "main;run_compiled_code;Shop::total(int[]);Cart::add ",
                self.output("-folded", option, "perf.data"),
            )

        # An upload may be of another machine, and must not choose what the server reads.
        self.start("-sysroot=root", "perf.data")
        self.assertIn(b"Cart::add", self.request("/api/v1/top").body)
        uploaded = self.post("upload", (self.folder / "perf.data").read_bytes())["id"]
        top = f"/api/v1/top?profile={uploaded}"
        self.assertIn(b"run_compiled_code", self.request(top).body)
        self.assertNotIn(b"Cart::add", self.request(top).body)
        self.post(f"debug_file?profile={uploaded}&name=perf-{pid}.map", lines)
        self.assertIn(b"Cart::add", self.request(top).body)

    def test_the_kernel(self):
        with open("/proc/kallsyms") as symbols:
            if not may_record("cpu-clock:k") or int(symbols.readline().split()[0], 16) == 0:
                self.skipTest("this user may not see the kernel")
        for options in (["-g"], ["-g", "-z"], DWARF):
            with self.subTest(options):
                self.record("faults faults", *options, event="cpu-clock")
                stacks = " ".join(self.stacks("perf.data"))
                self.assertRegex(stacks, r"touch_pages;\S*handle_mm_fault")
                ours = self.own_costs(
                    "-focus=^handle_mm_fault$", "-sample_index=samples", "perf.data"
                )
                self.assertEqual(ours.total(), self.script().count(" handle_mm_fault+"))


class Stacks(PerfCase):
    def test_dwarf_unwinds_code_with_no_frame_pointers(self):
        self.build(*OPTIMIZED)
        self.record("hot library signal thread", *DWARF, "-F", "2000", "-m", "4M")
        self.assert_as_perf()
        for arguments in ([], ["-symbolize=force"], ["app"]):
            self.assertEqual(self.warnings(*arguments, "perf.data"), "")
        self.assertEqual(self.warnings("app", self.write("text", self.script())), "")
        for function, whole in {
            "hot": r"^_start;.*;main;hot$",
            "call_library": r"^_start;.*;main;call_library",
            "on_signal": r"^_start;.*;main;.*;on_signal",
            "in_thread": r"clone3?;start_thread;in_thread",
        }.items():
            stacks = self.stacks(f"-focus=^{function}$", "perf.data")
            self.assertTrue(stacks, function)
            for stack in stacks:
                self.assertRegex(stack, whole)
        everything = self.stacks("-focus=printf", "perf.data")
        self.assertEqual([stack for stack in everything if "call_library" not in stack], [])

    def test_dwarf_has_no_limit_of_depth_but_the_copy_of_the_stack(self):
        self.build(*OPTIMIZED)
        self.record("deep", *DWARF, "-F", "999")
        self.assertIn(";main;" + "descend;" * 201 + "hot", self.heaviest_stack())
        self.assertEqual(self.warnings(), "")
        self.record("deep", "--call-graph", "dwarf,512")
        self.assertRegex(self.warnings(), r"\d+% of the call stacks are deeper .* dwarf,65528")

    def test_dwarf_from_debug_frame_and_with_no_binary(self):
        self.build(*OPTIMIZED, "-fno-asynchronous-unwind-tables", "-fno-exceptions")
        self.record("hot", *DWARF, "-F", "1999")
        self.assertRegex(self.heaviest_stack(), "^_start;.*;main;hot$")
        (self.folder / "app").rename(self.folder / "moved")
        self.assertIn("could not be unwound", self.warnings())
        self.assertRegex(self.heaviest_stack("moved", "perf.data"), "^_start;.*;main;hot$")

    def test_lost_mappings_are_not_blamed_on_frame_pointers(self):
        self.record("hot", "-g")
        content = bytearray((self.folder / "perf.data").read_bytes())
        at, size = struct.unpack_from("QQ", content, 40)
        end = at + size
        while at < end:
            kind, _, length = struct.unpack_from("IHH", content, at)
            if kind == 10:  # PERF_RECORD_MMAP2 becomes PERF_RECORD_THROTTLE
                content[at] = 5
            at += length
        said = self.warnings(self.write("lost", bytes(content)))
        self.assertIn("100% of the call stacks are in code that the recording has no mapping", said)
        self.assertNotIn("frame pointers", said)

    def test_broken_chains_get_their_share_and_advice(self):
        self.record("deep", "-g")
        self.assertRegex(self.warnings(), r"(9\d|100)% of the call stacks were cut at the kernel's")
        self.build(*OPTIMIZED)
        self.record("hot cold", "-g")
        self.assertRegex(
            self.warnings(), r"(9\d|100)% of the call stacks are broken.*--call-graph dwarf"
        )


class Text(PerfCase):
    def printed(self, frame):
        """The text that a later perf prints: `frame` gets an absolute address and its offset."""
        events = self.script("--show-mmap-events")
        start, offset = re.search(r"\[(\w+)\(\w+\) @ (\w+) .*r-xp .*/app", events).groups()
        shift = int(start, 16) - int(offset, 16)

        def reprint(found):
            at = int(found[1], 16)
            return frame.format(address=at + shift, offset=at, symbol=found[2], file=found[3])

        return self.write("text", re.sub(r"\t +(\w+) (\S+) \((.*/app)\)", reprint, self.script()))

    def test_a_rebuilt_binary_is_refused_by_the_names_that_perf_gave(self):
        self.record("hot cold", "-g")
        text, expected = self.write("text", self.script()), self.counted_by_perf()
        self.assertEqual(self.warnings("-symbolize=force", text), "")
        self.build(edit="KEPT void added() { spin(1); spin(2); }")
        for arguments in ([], ["app"]):
            self.assert_as_perf("-symbolize=force", *arguments, text, expected=expected)
            said = self.warnings("-symbolize=force", *arguments, text)
            self.assertRegex(said, "app was not used.*outside the functions that perf named")
            assembly = self.run_profscope("-disasm=^hot$", *arguments, text, status=None)
            self.assertIn("outside the functions that perf named", assembly.stderr)
            self.assertNotIn("ROUTINE", assembly.stdout)
        self.assertNotIn("not used", self.warnings("-symbolize=force", "-ignore_build_id", text))

    def test_dsoff_gives_offsets(self):
        self.record("hot", "-g")
        text = self.printed("\t{address:x} {symbol} ({file}+{offset:#x})")
        self.assert_lines_of_hot("-symbolize=force", text)

    def test_an_absolute_address_is_not_taken_for_an_offset(self):
        absolute = "\t{address:x} {symbol} ({file})"
        # Linked so low that its addresses are offsets of its code too.
        self.build(*FRAME_POINTERS, "-static", "-Wl,-Ttext-segment=0x10000")
        self.record("hot cold", "-g")
        for frame in (absolute, "\t{offset:x} {symbol} ({file})"):
            text = self.printed(frame)
            self.assert_as_perf("-symbolize=force", text)
            self.assert_lines_of_hot("-symbolize=force", text)
            self.assertRegex(self.output("-disasm=^hot$", text), r"ms +\w+: +(mov|add|cmp)")

        self.build()
        self.record("hot cold", "-g")
        text = self.printed(absolute)
        self.assert_as_perf("-symbolize=force", text)
        self.assertIn("perf script needs -F +dsoff", self.warnings("app", text))
