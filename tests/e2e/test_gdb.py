"""Profiles programs with known work under the real GDB.

No assertion depends on the machine's speed. What a region covers is told by the bytes that the
programs write there, and a time is compared only with another measure of the same work.
"""

import json
import re
import shutil
import subprocess
import tempfile
import unittest
from mmap import PAGESIZE
from pathlib import Path

from support import PROFSCOPE, Case, get, stop
from terminal import Terminal

SOURCES = Path(__file__).parent / "programs"
BUILDS = {
    "c": ["gcc", "-g", "-pthread", SOURCES / "regions.c"],
    "optimized": ["gcc", "-g", "-O2", "-pthread", SOURCES / "regions.c"],
    "plain": ["gcc", "-pthread", SOURCES / "regions.c"],
    "cpp": ["g++", "-g", SOURCES / "regions.cpp"],
    "words": ["g++", "-g", "-O2", SOURCES / "words.cpp"],
    "deny": ["gcc", SOURCES / "deny.c"],
}

PERF_PROBE = "perf stat -e page-faults:u true"
needs_perf = unittest.skipIf(
    subprocess.run(PERF_PROBE, shell=True, capture_output=True).returncode,
    "this machine does not allow perf events",
)


def line(mark, source="regions.c"):
    lines = (SOURCES / source).read_text().splitlines()
    return next(n for n, text in enumerate(lines, 1) if text.endswith(f"// @{mark}"))


def at(mark, source="regions.c"):
    return f"{source}:{line(mark, source)}"


def by_name(report):
    return {row["region"]: row for row in json.loads(report)["rows"]}


class GdbCase(Case):
    @classmethod
    def setUpClass(cls):
        cls.built = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))

    def program(self, name):
        path = self.built / name
        if not path.exists():
            subprocess.run([*BUILDS[name], "-o", path], check=True)
        return path

    def regions(self, regions, name, *arguments):
        flags = [f"-region={region}" for region in regions]
        return by_name(
            self.output(*flags, "-regions", "-json", "--", self.program(name), *arguments)
        )

    def gdb_command(self, commands, *arguments):
        script = self.write("profscope.py", self.output("-gdb_script"))
        options = [word for command in commands for word in ("-ex", command)]
        return ["gdb", "-nx", "-batch", "-x", script, *options, *arguments]

    def gdb(self, commands, name, *arguments, under=()):
        """All that GDB printed."""
        command = self.gdb_command(commands, "--args", self.program(name), *arguments)
        done = subprocess.run(
            [*under, *command],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )
        self.assertNotIn("Python Exception", done.stdout)
        self.assertNotIn("Error occurred in Python", done.stdout)
        return done.stdout

    def session(self, commands, *program, **options):
        """All that GDB printed, and the regions of the profile saved at the end."""
        said = self.gdb([*commands, "profile save out.pb.gz"], *program, **options)
        self.assertIn("Saved out.pb.gz", said)
        return said, by_name(self.output("-regions", "-json", "out.pb.gz"))

    def sampled_stacks(self):
        """The distinct stacks in the profile that `session` saved."""
        folded = self.output("-folded", "-sample_index=sampled", "out.pb.gz")
        return {row.rpartition(" ")[0] for row in folded.splitlines()}

    def assert_spun(self, region, milliseconds):
        self.assertEqual(region["written"], milliseconds)
        self.assertGreater(region["cpu"], 0)


class WithoutPrompt(GdbCase):
    def test_nested_regions_have_self_and_inclusive_time(self):
        for build in ("c", "optimized"):
            with self.subTest(build):
                found = self.regions(["outer", "inner"], build, "nest")
                outer, inner = found["outer"], found["inner"]
                self.assertEqual((outer["hits"], inner["hits"]), (2, 6))
                self.assert_spun(outer, 100)
                self.assertEqual(outer["cpu_self"], outer["cpu"] - inner["cpu"])
                self.assert_spun(inner, 60)
                self.assertTrue(0 < inner["min"] <= inner["median"] <= inner["max"])
                self.assertTrue(6 * inner["min"] <= inner["wall"] <= 6 * inner["max"])

    @needs_perf
    def test_pages_output_and_blocking(self):
        names = ["touch", "retouch", "emit", "nap"]
        found = self.regions(names, "c", "resources")
        touch, retouch, emit, nap = map(found.get, names)
        # Only the first write to a page faults. The kernel may add faults of its own.
        self.assertEqual([round(r["page_faults"] / 1000) for r in (touch, retouch)], [1, 0])
        self.assertEqual([round(r["rss"] / (1000 * PAGESIZE)) for r in (touch, retouch)], [1, 0])
        self.assertEqual((emit["written"], touch["written"]), (5000, 0))
        self.assertGreaterEqual(nap["voluntary_switches"], 1)

    def test_recursion_counts_each_entry_and_its_time_once(self):
        lines = f"{at('descend')}-{line('ascend')}"
        found = self.regions(["descend", lines], "c", "recurse")
        for region in (found["descend"], found[lines]):
            self.assertEqual((region["hits"], region["marks"]), (8, []))
            self.assert_spun(region, 40)

    def test_lines_end_however_they_are_left(self):
        lines = f"{at('first')}-{line('last')}"
        for build in ("c", "optimized"):
            with self.subTest(build):
                found = self.regions([lines, "inlined", f"count:{at('last')}"], build, "lines")
                hits = {name: region["hits"] for name, region in found.items()}
                self.assertEqual(hits, {lines: 6, "inlined": 2, at("last"): 3})
                self.assert_spun(found[lines], 6 * 2 + 3 * 4)
                self.assert_spun(found["inlined"], 6)

    def test_optimized_lines_in_a_program_that_forks_and_reads_its_input(self):
        lines = f"{at('sort', 'words.cpp')}-{line('count', 'words.cpp')}"
        flags = [f"-region={lines}", "-region=parse", "-regions", "-json"]
        done = self.run_profscope(*flags, "--", self.program("words"), "more", input="this\n")
        self.assertIn("read this; the child said 3", done.stderr)
        self.assertIn("exited with status 1", done.stderr)
        found = by_name(done.stdout)
        self.assertEqual((found[lines]["hits"], found["parse"]["hits"]), (3, 3))
        self.assertGreater(found[lines]["rss"], -(10**6), "the words are freed after the region")

    def test_four_threads_are_measured_apart(self):
        found = self.regions(["task", "whole"], "c", "threads")
        self.assertEqual((found["task"]["hits"], found["whole"]["hits"]), (20, 1))
        self.assert_spun(found["task"], 100)
        self.assert_spun(found["whole"], 100)
        tags = self.output(
            "-region=task", "-tags", "-sample_index=hits", "--", self.built / "c", "threads"
        )
        self.assertEqual(len(re.findall(r"\b5(\.0)? \(25\.00%\)", tags)), 4, tags)

    def test_a_region_that_is_left_abruptly_is_marked_and_kept(self):
        marks = {"longjmp": "longjmp", "exit": "exit", "crash": "crash", "kill": "crash"}
        for how, mark in marks.items():
            with self.subTest(how):
                region = self.regions(["leave"], "c", how)["leave"]
                self.assertEqual(region["marks"], [f"1 {mark}"])
                self.assertGreater(region["cpu"], 0)
                if how != "kill":
                    self.assertEqual(region["written"], 10)

    def test_what_a_killed_program_wrote_is_unknown_rather_than_zero(self):
        report = self.output("-region=leave", "-regions", "-json", "--", self.program("c"), "kill")
        self.assertNotIn("written", by_name(report)["leave"])
        self.assertRegex(report, r"could not be read for some hits: [^\"]*\bwritten")

    def test_overloads_and_exceptions(self):
        lines = f"{at('first', 'regions.cpp')}-{line('last', 'regions.cpp')}"
        found = self.regions(["shop::Cart::add", "shop::pay", "shop::retry", lines], "cpp")
        self.assertEqual(
            {name: (region["hits"], region["marks"]) for name, region in found.items()},
            {
                "shop::Cart::add": (2, []),
                "shop::pay": (5, ["3 exception"]),
                "shop::retry": (1, []),
                lines: (4, ["2 exception"]),
            },
        )
        self.assertEqual(found[lines]["written"], 0, "the handler is outside")
        self.assertEqual(found["shop::retry"]["written"], 20)

    @needs_perf
    def test_stacks_are_sampled_only_inside(self):
        flags = ["-region=outer", "-region=inner", "-folded", "-sample_index=sampled"]
        folded = self.output(*flags, "--", self.program("optimized"), "nest")
        self.assertRegex(folded, r"(?m)^outer;inner;spin \d+$")
        self.assertRegex(folded, r"(?m)^outer;spin \d+$")
        self.assertNotIn("main", folded)

    @needs_perf
    def test_callers_stay_outside_a_function_that_ends_in_a_tail_call(self):
        self.session(["profile function task", "run"], "optimized", "threads")
        stacks = self.sampled_stacks()
        self.assertIn("task;spin", stacks)
        self.assertEqual([stack for stack in stacks if "worker" in stack], [])

    @needs_perf
    def test_a_step_over_a_call_is_not_sampled(self):
        """For a moment, such a step leaves the thread in a function that it never called."""
        for unwinder in ("dwarf", "fp"):
            with self.subTest(unwinder):
                commands = [f"profile function {name}" for name in ("calls", "empty", "inner")]
                commands += [f"profile stacks {unwinder}", "run"]
                commands += [
                    "run nest"
                ]  # `inner` is sure to be sampled, which shows that perf ran.
                self.session(commands, "c", "calls", "150")
                stacks = {stack for stack in self.sampled_stacks() if stack.startswith("calls")}
                self.assertLessEqual(stacks, {"calls", "calls;empty"})

    @needs_perf
    def test_thousands_of_stops_are_not_sampled_and_do_not_block_perf(self):
        """At a hit's last stop the thread is in the caller. perf reports each hit in 31 bytes."""
        commands = ["profile function empty", "profile function inner", "run", "run nest"]
        said, found = self.session(commands, "c", "many", "2200")
        self.assertEqual(found["empty"]["hits"], 2200)
        self.assertNotIn("no call stacks", said)
        stacks = self.sampled_stacks()
        self.assertIn("inner;spin", stacks)
        self.assertEqual([stack for stack in stacks if stack.startswith("empty;")], [])

    def test_exact_hits_of_a_short_function_and_the_cost_of_a_stop(self):
        flags = ["-region=empty", "-region=nap", "-regions"]
        table = self.output(*flags, "--", self.program("c"), "many", 200)
        self.assertRegex(table, r"(?m)^ *200 .* empty$")
        self.assertIn("taken out for each breakpoint stop", table)
        self.assertIn("no hits: nap", table)

    def test_ctrl_c_ends_the_run_and_keeps_its_hits(self):
        program = [self.program("c"), "forever"]
        terminal = Terminal(self, "-region=empty", "-regions", "--", *program)
        terminal.expect("under way")
        terminal.type("\x03")
        self.assertRegex(terminal.expect("interrupted"), r"(?m)^ *\d{3,} .* empty$")
        self.assertEqual(terminal.process.wait(60), 0)

    def test_a_function_in_a_library(self):
        self.assertEqual(self.regions(["usleep"], "c", "resources")["usleep"]["hits"], 1)

    def test_arguments_arrive_as_given(self):
        words = ["a b", "$HOME", "*", "it's", ""]
        done = self.run_profscope("-region=empty", "-top", "--", self.program("c"), "echo", *words)
        self.assertIn("[a b][$HOME][*][it's][]", done.stderr)
        self.assertNotIn("[a b]", done.stdout)

    def test_the_web_ui_shows_the_recording(self):
        _, url = self.serve("-region=outer", "--", self.program("c"), "nest")
        self.assertIn(b"outer", get(f"{url}/api/v1/top"))


class AtThePrompt(GdbCase):
    def test_gdb_starts_with_the_extension(self):
        typed = "profile function inner\nrun\nprofile info\nquit\n"
        said = self.output("-gdb", "--", self.program("c"), "nest", input=typed)
        self.assertRegex(said, r"(?m)^ *6 .* inner$")

    def test_breakpoints_still_stop_and_stopped_time_is_left_out(self):
        clock = "python import time; print('clock', time.monotonic_ns())"
        commands = ["profile function outer", "tbreak inner", clock, "run", clock]
        commands += ["profile info", "shell sleep 2", "call spin(50)"]
        commands += [clock, "next", "continue", clock]
        said, found = self.session(commands, "c", "nest")
        started, stopped, resumed, ended = map(int, re.findall(r"(?m)^clock (\d+)$", said))
        self.assertIn("Temporary breakpoint 1, inner", said)
        self.assertIn("marked hits of outer: 1 still open", said)
        self.assertEqual((found["outer"]["hits"], found["outer"]["marks"]), (2, []))
        self.assert_spun(found["outer"], 100)
        self.assertLess(found["outer"]["wall"], (stopped - started) + (ended - resumed))

    @needs_perf
    def test_stacks_are_there_at_a_stop_inside_a_region(self):
        said = self.gdb(
            ["profile function outer", "break inner", "run", "profile info"], "c", "nest"
        )
        self.assertRegex(said, r"sampled in outer:\n +\d+ms  spin")

    def test_times_cover_what_the_program_waited_for_on_its_own_clocks(self):
        """`profile start` takes no cost of a stop out, so these bounds are exact."""
        to_its_end = ["finish", "profile stop", "continue"]
        commands = ["tbreak outer", "run nest", "profile start spin", *to_its_end]
        commands += ["tbreak nap", "run resources", "profile start sleep", *to_its_end]
        _, found = self.session(commands, "c")
        spin, sleep = found["spin"], found["sleep"]
        self.assertTrue(0 < spin["written"] * 10**6 <= spin["cpu"] <= spin["wall"], spin)
        self.assertLess(sleep["cpu"], sleep["wall"])

    def test_start_stop_addresses_reset_and_delete(self):
        commands = ["profile region *outer *inner", "profile count inner", f"break {at('between')}"]
        commands += ["run", "profile reset", "profile delete inner", "profile list"]
        commands += ["profile start second", "next", "profile stop", "continue"]
        said, found = self.session(commands, "c", "nest")
        self.assertRegex(said, r"Region\n1 +region +\*outer-\*inner\n(?!2)")
        self.assertEqual(found.keys(), {"second", "*outer-*inner"})
        self.assert_spun(found["second"], 50)
        self.assert_spun(found["*outer-*inner"], 20)

    def test_code_is_compiled_into_the_process(self):
        commands = ["profile function main", f"break {at('ready')}", "break scale", "run"]
        commands += ["profile interactive -repeat:10 -code: scale(a, b)", "continue"]
        said, found = self.session(commands, "c", "many", "0")
        self.assertNotIn("falling back", said)
        self.assertEqual(found["scale(a, b)"]["hits"], 10)
        self.assert_spun(found["scale(a, b)"], 20)
        self.assertEqual(found["main"]["marks"], [])
        self.assertEqual(found["main"]["written"], 0)

    def test_code_falls_back_to_call(self):
        commands = [f"break {at('ready', 'regions.cpp')}", "run"]
        commands += ["profile interactive -repeat:3 -code: cart.add(price)", "print shop::total"]
        said, found = self.session(commands, "cpp")
        self.assertIn("falling back to `call`", said)
        self.assertIn("$1 = 9", said)
        self.assertEqual(found["cart.add(price)"]["hits"], 3)

    def test_the_app_runs_again_beside_the_stopped_one(self):
        commands = ["profile function inner", f"break {at('between')}", "run"]
        commands += ["profile interactive -repeat:2 -app", "continue"]
        _, found = self.session(commands, "c", "nest")
        self.assertEqual((found["app"]["hits"], found["inner"]["hits"]), (2, 6))
        self.assert_spun(found["app"], 200)

    def test_attached_to_a_running_process(self):
        pipe = subprocess.PIPE
        app = subprocess.Popen([self.program("c"), "wait"], stdin=pipe, stdout=pipe)
        self.addCleanup(stop, app)
        app.stdout.readline()
        commands = ["profile function inner", f"shell printf 123 >/proc/{app.pid}/fd/0"]
        commands += ["break inner", "ignore 1 2", "continue", "finish", "profile info", "detach"]
        command = self.gdb_command(commands, "-p", str(app.pid))
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=300)
        self.assertRegex(done.stdout, r"(?m)^ *3 .* inner$")
        app.communicate(b"4", timeout=60)
        self.assertEqual(app.returncode, 0)

    def test_view_serves_until_gdb_exits(self):
        command = self.gdb_command(["profile function outer", "run", "profile view -no_browser"])
        command = [word for word in command if word != "-batch"]
        pipe = subprocess.PIPE
        gdb = subprocess.Popen(
            [*command, "--args", self.program("c"), "nest"], env=self.env, stdin=pipe, stdout=pipe
        )
        self.addCleanup(stop, gdb)
        url = next(text for text in gdb.stdout if b"Serving web UI" in text).split()[-1].decode()
        self.assertIn(b"outer", get(f"{url.rstrip('/')}/api/v1/top"))
        gdb.communicate(b"quit\n", timeout=60)
        self.assertRaises(OSError, get, url)

    def test_help_and_completion(self):
        asked = ["help profile", "help profile region", "complete profile function desc"]
        said = self.gdb([*asked, "complete profile interactive -rep"], "c")
        self.assertIn("profile count -- Count the executions", said)
        self.assertIn("Usage: profile region FROM TO", said)
        self.assertIn("profile function descend\nprofile interactive -repeat:\n", said)


class BadInput(GdbCase):
    def test_locations(self):
        cases = [
            ("c", "nope", "no function nope.*info functions"),
            ("c", "other.c:1-2", "no source file for other.c:1"),
            ("c", f"{at('blank')}-{line('last')}", f"next line with code is {line('blank') + 1}"),
            ("c", f"{at('first')}-9999", "regions.c:9999 has no code"),
            ("plain", f"{at('first')}-{line('last')}", "no debug information.*-g"),
        ]
        for build, region, message in cases:
            with self.subTest(region):
                error = self.error(f"-region={region}", "-top", "--", self.program(build), "nest")
                self.assertRegex(error, message)

    def test_a_function_needs_only_its_symbol(self):
        done = self.run_profscope("-region=inner", "-regions", "--", self.program("plain"), "nest")
        self.assertRegex(done.stderr, "no debug information.*-g")
        self.assertRegex(done.stdout, r"(?m)^ *6 .* inner$")

    def test_no_program_and_no_gdb(self):
        self.assertIn("absent: no such program", self.error("-region=f", "-top", "--", "./absent"))
        error = self.error("-gdb", "--", self.program("c"), env={"PATH": str(self.folder)})
        self.assertIn("apt install gdb", error)

    def test_no_perf(self):
        (self.folder / "gdb").symlink_to(shutil.which("gdb"))
        arguments = ["-region=inner", "-regions", "--", self.program("c"), "nest"]
        table = self.output(*arguments, env={"PATH": str(self.folder)})
        self.assertIn("no call stacks: perf is not installed", table)

    def test_perf_events_denied(self):
        deny = [self.program("deny"), "perf_event_open"]
        said, found = self.session(["profile function inner", "run"], "c", "nest", under=deny)
        self.assertRegex(said, "not available: task_clock.*denied.*perf_event_paranoid")
        self.assertNotIn("page_faults", found["inner"])
        self.assert_spun(found["inner"], 60)

    def test_ptrace_denied(self):
        command = [PROFSCOPE, "-region=inner", "-top", "--", self.program("c")]
        deny = [self.program("deny"), "ptrace"]
        done = subprocess.run([*deny, *command], env=self.env, capture_output=True, text=True)
        self.assertEqual(done.returncode, 2)
        self.assertIn("kernel.yama.ptrace_scope=0", done.stderr)
