"""What the installed Go really writes: stripped binaries, text profiles and dumps."""

import contextlib
import os
import re
import tempfile
from pathlib import Path

from binaries import BinaryCase, record, run
from support import FIXTURES

SOURCE = Path(__file__).resolve().with_name("programs") / "parked.go"
USER = 'Zoë "]:, }'


def line_of(mark):
    lines = SOURCE.read_text().splitlines()
    return next(n for n, text in enumerate(lines, 1) if text.endswith(f"// in {mark}"))


def frame(function, mark=None):
    return f"main.{function} parked.go:{line_of(mark or function)}"


STACK = [frame("weigh"), frame("price"), frame("main")]


class GoCase(BinaryCase):
    LINKER_FLAGS = "-s -w"

    @classmethod
    def setUpClass(cls):
        cls.home = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.binary = cls.home / "parked"
        run("go", "build", f"-ldflags={cls.LINKER_FLAGS}", "-o", cls.binary, SOURCE)
        with contextlib.chdir(cls.home):
            cls.recording = record("env", "GODEBUG=tracebacklabels=1", cls.binary)


class StrippedBinary(GoCase):
    def test_names_lines_and_inlined_calls_need_no_tool(self):
        self.assert_frames(STACK, self.recording, env=self.only_tools())
        self.assertEqual(self.explained(self.recording)[0]["tool"], "Go's line table")

    def test_names_only_and_assembly(self):
        self.assert_frames(["main.price", "main.main"], self.recording, "-symbolize=fastlocal")
        listing = self.output("-disasm=main.price", self.save(self.recording))
        self.assertRegex(listing, r"10 +10 +\w+: (callq?|bl) ")

    def test_the_build_id_may_be_gos_own(self):
        identity = run("go", "tool", "buildid", self.binary).strip()
        for written in (identity, identity.encode().hex()):
            self.assert_frames(STACK, self.recording.with_main(build_id=written))
        other = self.recording.with_main(build_id="another/" + identity)
        self.assertIn("does not match", self.assert_unnamed(other))


class StrippedByTheCLinker(GoCase):
    """Its .text begins with C's start-up code, and not with Go's first function."""

    LINKER_FLAGS = "-s -w -linkmode=external"

    def test_names_and_lines(self):
        self.assert_frames(STACK, self.recording)


class TextProfiles(GoCase):
    def traces(self, name, *arguments):
        done = self.run_profscope("-traces", "-lines", *arguments, self.home / name)
        self.assertEqual(done.stderr, "")
        return re.sub(rf"\w{{16}} |{re.escape(f'{SOURCE.parent}{os.sep}')}", "", done.stdout)

    def test_comments_name_the_frames(self):
        traces = self.traces("goroutine.txt", "-tagfocus=route=/cart")
        self.assertRegex(traces, rf" 3 +{frame('wait')} \(inline\)\n +{frame('handle')}\n")
        self.assertIn(f"user:  {USER}\n", traces)
        self.assertRegex(self.traces("heap.txt"), rf" 1MB +{frame('main', 'allocation')}\n")
        self.assertIn(frame("main", "block"), self.traces("block.txt"))

    def test_a_binary_also_names_what_the_comments_leave_out(self):
        self.assertNotIn("runtime.gopark", self.traces("goroutine.txt"))
        traces = self.traces("goroutine.txt", self.binary)
        self.assertRegex(traces, rf" 3 +runtime.gopark [^-]*{frame('wait')}")
        self.assertNotIn("main.wait", self.traces("goroutine.txt", "-symbolize=none"))

    def test_a_dump_has_every_goroutine(self):
        self.assertRegex(self.output("-top", self.home / "dump.txt"), r" 3 +\S+ +main.handle\n")
        if "route" in (self.home / "dump.txt").read_text():  # from Go 1.26 on
            self.assertEqual(self.traces("dump.txt").count(f"user:  {USER}\n"), 3)

    def test_comments_need_no_binary(self):
        top = self.output("-top", "-lines", FIXTURES / "cases/goroutines-debug1.txt")
        rows = re.findall(r"^ +(\d) .* (main\S+) /src/shop/(\S+)", top, re.M)
        self.assertEqual(
            rows, [("3", "main.handle", "main.go:30"), ("1", "main.main", "main.go:12")]
        )

    def test_the_heading_of_go_1_27(self):
        dump = FIXTURES / "cases/goroutines-labelled.txt"
        top = self.output("-top", "-tagfocus=route=/cart", dump)
        self.assertIn("accounting for 3, 75.00% of 4 total", top)
