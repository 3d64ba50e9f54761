import gzip
import os
import re
import shutil
import subprocess
import threading

from support import FIXTURES, PROFSCOPE, ROOT, Case, get
from terminal import Terminal

STACKS = "main;parse 30\nmain;render 10\n"
DEMO = ROOT / "server/demo/cpu.pb.gz"


class Loading(Case):
    def test_standard_input_and_fifos(self):
        self.assertEqual(self.output("-folded", "-", input=STACKS), STACKS)
        fifo = self.folder / "fifo"
        os.mkfifo(fifo)
        writer = threading.Thread(target=fifo.write_bytes, args=[gzip.compress(STACKS.encode())])
        writer.start()
        self.assertEqual(self.output("-folded", fifo), STACKS)
        writer.join()

    def test_a_bad_source_is_one_line_that_names_it(self):
        self.write("empty", "")
        self.write("cut", DEMO.read_bytes()[:3000])
        self.write("folder/.hidden", STACKS)
        causes = {"gone": "no such file", "empty": "empty", "cut": "cut off", "folder": "folder"}
        for name, cause in causes.items():
            with self.subTest(name):
                self.assertRegex(self.error("-top", name), rf"\Aprofscope: {name}: .*{cause}.*\n\Z")

    def test_a_bad_pattern_is_refused_before_anything_is_loaded(self):
        self.assertRegex(self.error("-top", "-focus=(", "gone"), r"focus.*missing \)")
        self.assertRegex(self.error("-peek=[", "gone"), r"peek.*missing \]")

    def test_a_forgotten_pattern_is_pointed_out(self):
        self.assertIn('-list took "cpu.pb.gz" as its pattern', self.error("-list", "cpu.pb.gz"))

    def test_sources_that_cannot_merge_are_named(self):
        self.write("heap", "heap profile: 1: 8 [2: 16] @ heap/1\n1: 8 [2: 16] @ 0x10\n")
        self.assertIn("cannot merge heap", self.error("-top", DEMO, "heap"))

    def test_merging_in_stages_equals_merging_at_once(self):
        self.output("-proto", "-focus=search", "-output=a", DEMO)
        self.output("-proto", "-tagfocus=asia", "-output=b", DEMO)
        self.output("-proto", "-hide=runtime", "-output=c", DEMO)
        self.output("-proto", "-output=ab", "a", "b")
        self.output("-proto", "-output=bc", "b", "c")
        at_once = self.output("-raw", "a", "b", "c")
        self.assertEqual(self.output("-raw", "ab", "c"), at_once)
        self.assertEqual(self.output("-raw", "a", "bc"), at_once)

    def test_proto_keeps_samples_that_cancel_out(self):
        self.write("new", "main;a 5\n")
        self.write("old", "main;b 3\n")
        self.output("-proto", "-hide=^[ab]$", "-base=old", "-output=difference", "new")
        self.assertIn("25.00% of 8 total", self.output("-top", "difference"))

    def test_proto_can_hide_the_label_that_holds_the_time(self):
        self.output("-proto", "-output=timed", FIXTURES / "cases/breakdown.pb.gz")
        self.output("-proto", "-taghide=^time$", "-output=untimed", "timed")
        self.assertIn(" time: ", self.output("-tags", "timed"))
        self.assertNotIn(" time: ", self.output("-tags", "untimed"))

    def test_many_files_add_up(self):
        files = [self.write(f"{n}", f"main;f{n % 3} {n}\n") for n in range(1, 301)]
        expected = "main;f0 15150\nmain;f1 14950\nmain;f2 15050\n"
        self.assertEqual(self.output("-folded", *files), expected)

    def test_bases_are_subtracted(self):
        self.write("new", STACKS)
        self.write("old", "main;parse 10\n")
        self.assertEqual(
            self.output("-folded", "-base=old", "-base=old", "new"),
            "main;parse 10\nmain;render 10\n",
        )

    def test_a_comparison_is_named_after_both_sides(self):
        _, url = self.serve("-diff_base", self.write("old", STACKS), self.write("new", STACKS))
        get(f"{url}/api/v1/meta")  # waits for the load
        self.assertIn("old → new", get(f"{url}/api/v1/workspace").decode())

    def test_max_increase_gates_any_report(self):
        sides = ["-diff_base", self.write("old", "main 10\n"), self.write("new", "main 12\n")]
        self.assertIn("main", self.output("-top", "-max_increase=10%", *sides, status=3))
        self.run_profscope("-top", "-max_increase=30%", *sides)

    def test_binary_build_id_and_comment(self):
        flags = ["-symbolize=none", "-buildid=abc123", "-add_comment=after the fix"]
        top = self.output("-top", *flags, PROFSCOPE, self.write("app", STACKS))
        self.assertTrue(top.startswith("File: profscope\nBuild ID: abc123\nafter the fix\n"), top)

    def test_all_frames_ignores_drop_frames(self):
        strings = b"".join(b"\x32%c%s" % (len(text), text) for text in (b"", b"main", b"malloc"))
        # One sample, main;malloc, and drop_frames (the last field) is "malloc".
        tables = bytes.fromhex(
            "0a020801 1206080208011005 2206080122020801 2206080222020802 2a0408011001 2a0408021002"
        )
        source = self.write("profile", tables + strings + b"\x38\x02")
        self.assertEqual(self.output("-folded", source), "main 5\n")
        self.assertEqual(self.output("-folded", "-all_frames", source), "main;malloc 5\n")

    def test_the_demo_has_its_source(self):
        listing = self.output("-demo", "-list=main.hasWord")
        self.assertRegex(listing, r"\d+ms +\d+:\tpattern := regexp.MustCompile")

    def test_the_demo_advises_no_flag_that_it_ignores(self):
        listing = self.output("-demo", "-list=runtime.mallocgc$")
        self.assertRegex(listing, r"the text of \S+malloc.go is not available")
        self.assertNotIn("-source_path", listing)

    def test_a_terminal_shows_a_slow_load(self):
        os.mkfifo(self.folder / "slow")
        terminal = Terminal(self, "-folded", "slow")
        with open(self.folder / "slow", "w") as fifo:
            terminal.expect("Reading slow...")
            fifo.write(STACKS)
        self.assertTrue(terminal.expect("main;parse 30").endswith("\r\x1b[K"))


class GraphsAndViewers(Case):
    def setUp(self):
        super().setUp()
        self.env |= {"TMPDIR": str(self.folder), "PATH": f"{self.folder}:{self.env['PATH']}"}

    def script(self, name, body):
        self.write(name, f"#!/bin/sh\n{body}\n").chmod(0o755)

    def test_images_come_from_dot(self):
        source = self.write("app", STACKS)
        marks = {"svg": b"<svg", "png": b"PNG", "pdf": b"%PDF", "gif": b"GIF8", "ps": b"%!PS"}
        for kind, mark in marks.items():
            with self.subTest(kind):
                self.output(f"-{kind}", "-output=image", source)
                self.assertIn(mark, (self.folder / "image").read_bytes()[:400])

    def test_dots_own_error_is_shown(self):
        self.assertIn("install Graphviz", self.error("-svg", DEMO, env={"PATH": "/nonexistent"}))
        self.script("dot", "echo no such renderer >&2; exit 1")
        self.assertIn("no such renderer", self.error("-svg", DEMO))

    def test_viewers_are_given_a_file(self):
        os.mkfifo(self.folder / "opened")
        self.script("dot", 'echo "$1"')
        viewers = {"web": "browser", "eog": "eog", "evince": "evince", "gv": "gv"}
        formats = {"web": "svg", "eog": "svg", "evince": "pdf", "gv": "ps"}
        for flag, viewer in viewers.items():
            with self.subTest(flag):
                self.script(viewer, 'for last; do :; done; cat "$last" > opened')
                self.output(f"-{flag}", DEMO, env={"BROWSER": "browser --new-window"})
                self.assertEqual((self.folder / "opened").read_text(), f"-T{formats[flag]}\n")

    def test_kcachegrind_is_given_a_callgrind_file(self):
        os.mkfifo(self.folder / "opened")
        self.script("kcachegrind", 'cat "$1" > opened')
        self.output("-kcachegrind", DEMO)
        self.assertEqual((self.folder / "opened").read_text(), self.output("-callgrind", DEMO))

    def test_binary_output_stays_off_a_terminal(self):
        Terminal(self, "-proto", DEMO).expect("Generating report in profile001.pb.gz")
        self.assertEqual(self.output("-top", "profile001.pb.gz"), self.output("-top", DEMO))


class Manuals(Case):
    def flags(self):
        flags = re.findall(r"^  (-\w+)", self.output("-help"), re.MULTILINE)
        self.assertLessEqual({"-top", "-focus", "-cum", "-tls_ca", "-version"}, set(flags))
        return flags

    def shell(self, *command, **options):
        if not shutil.which(command[0]):
            self.skipTest(f"no {command[0]}")
        done = subprocess.run(
            command, cwd=self.folder, env=self.env, capture_output=True, text=True, **options
        )
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def test_version(self):
        self.assertRegex(self.output("--version"), r"\Aprofscope \d+\.\d+\.\d+\n\Z")

    def test_the_manual_page_renders_with_every_flag(self):
        page = self.shell("groff", "-man", "-ww", "-Tascii", "-P-cbou", input=self.output("-man"))
        self.assertLessEqual(set(self.flags()), set(re.findall(r"-\w+", page)))

    def test_bash_completes_flags_and_values(self):
        def complete(*words):
            setup = f"COMP_WORDS=(profscope {' '.join(words)}); COMP_CWORD={len(words)}"
            script = f"{self.output('-completion=bash')}{setup}; _profscope; echo ${{COMPREPLY[*]}}"
            return self.shell("bash", "-c", script).split()

        self.assertEqual(complete("-"), self.flags())
        self.assertEqual(complete("-diff"), ["-diff_base"])
        self.assertEqual(complete("-granularity", "=", "li"), ["lines"])

    def test_fish_completes_flags_and_values(self):
        script = self.output("-completion=fish") + "complete -C 'profscope -granularity li'"
        self.assertEqual(self.shell("fish", "--no-config", "-c", script).split()[0], "lines")

    def test_zsh_is_given_every_flag(self):
        script = '_arguments() { print -rl -- "$@" }\n' + self.output("-completion=zsh")
        specs = self.shell("zsh", "-f", "-c", script)
        self.assertEqual(re.findall(r"^\*(-\w+)=?\[.+\]", specs, re.MULTILINE), self.flags())
