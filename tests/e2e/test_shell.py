import signal

from support import Case
from terminal import Terminal

STACKS = "main;parse;memcpy 30\nmain;render 10\nmain;render;läyout(int) 5\n"
PROMPT = "(pprof) "


class Piped(Case):
    def session(self, *lines, source="app.folded"):
        self.write("app.folded", STACKS)
        return self.run_profscope(source, input="\n".join(lines))

    def answers(self, *lines, **options):
        return self.session(*lines, **options).stdout.split(PROMPT)[1:]

    def test_a_commands_words_are_flags_for_it_alone(self):
        narrowed, plain, _ = self.answers("top2 -cum parse render -memcpy", "top")
        flags = ["-top", "-compact_labels", "app.folded"]
        filters = ["-nodecount=2", "-cum", "-focus=parse|render", "-ignore=memcpy"]
        self.assertEqual(narrowed, self.output(*flags, *filters))
        self.assertEqual(plain, self.output(*flags))

    def test_options_last_until_changed(self):
        answers = self.answers(
            "focus = parse //: note", "folded", "hide=(", "folded", ":", "folded"
        )
        self.assertEqual(answers[1], "main;parse;memcpy 30\n")
        self.assertEqual(answers[3], answers[1])
        self.assertEqual(answers[5], STACKS)

    def test_switches_and_sample_types_need_only_their_name(self):
        self.write("heap", "heap profile: 1: 8 [2: 16] @ heap/1\n1: 8 [2: 16] @ 0x10\n")
        said = self.session("call_tree", "lines", "cum=1", "mean_alloc_space", "o", source="heap")
        for setting in ("call_tree = true", "granularity = lines", "sort = cum", "mean = true"):
            self.assertIn(setting, " ".join(said.stderr.split()))
        self.assertRegex(said.stderr, r"sample_index += alloc_space +//: \[alloc_objects \|")

    def test_reports_go_to_files(self):
        done = self.session("folded >one", "folded render > two", "proto", "quit", "folded")
        self.assertEqual(done.stdout, PROMPT * 4)
        self.assertEqual((self.folder / "one").read_text(), STACKS)
        self.assertNotIn("parse", (self.folder / "two").read_text())
        self.assertEqual(self.output("-folded", "profile001.pb.gz"), STACKS)

    def test_mistakes_get_help(self):
        for line, advice in {
            "sample_index": "sample_index needs a value: sample_index=<val>",
            "sample_index 0": "did you mean: sample_index=0",
            "sample_index=7": "sample_index",
            "tpo": "did you mean top?",
            "focsu=parse": "did you mean focus?",
            "list": "list needs an argument",
            "top >": "a file name must follow >",
            "help peek": "peek REGEX",
            "help": "nodefraction=",
        }.items():
            with self.subTest(line):
                self.assertIn(advice, self.session(line).stderr.partition("for options)")[2])


class OnATerminal(Case):
    def start(self, stacks=STACKS):
        terminal = Terminal(self, self.write("app.folded", stacks))
        terminal.expect(PROMPT)
        return terminal

    def enter(self, terminal, keys, expected):
        terminal.type(keys)
        terminal.expect(expected)
        terminal.expect(PROMPT)

    def test_editing_history_and_search(self):
        terminal = self.start()
        self.enter(terminal, "foldd\x1b[De\x05 parse\r", "main;parse;memcpy 30")
        self.enter(terminal, "sample_index 0\r", "did you mean: sample_index=0")
        self.enter(terminal, "\x1b[A\x1b[A\r", "main;parse;memcpy 30")
        terminal.type("\x04")
        self.assertEqual(terminal.process.wait(60), 0)

        self.enter(self.start(), "\x12_ind\r", "did you mean: sample_index=0")

    def test_completion(self):
        terminal = self.start()
        self.enter(terminal, "fold\t memc\t\r", "main;parse;memcpy 30")
        self.enter(terminal, "folded äy\t\r", "main;render;läyout(int) 5")
        self.enter(terminal, "granu\t=fil\t\t", "filefunctions")
        terminal.type("s\r")
        self.enter(terminal, "o\r", "= files ")

    def test_commands_come_from_the_terminal_after_a_piped_profile(self):
        terminal = Terminal(self, "-", stdin=self.write("app.folded", STACKS))
        terminal.expect(PROMPT)
        self.enter(terminal, "folded\r", "main;render 10")

    def test_ctrl_c_drops_a_line(self):
        terminal = self.start()
        terminal.type("quit")
        terminal.expect("quit")
        self.enter(terminal, "\x03", "^C")
        self.enter(terminal, "folded\r", "main;render 10")

    def test_ctrl_c_cancels_a_command(self):
        terminal = self.start("".join(f"main;f{n:05}{'x' * 100} 1\n" for n in range(9000)))
        terminal.type("folded\r")
        terminal.expect("main;f00000")
        terminal.type("\x03")
        self.assertNotIn("f08999", terminal.expect("cancelled"))
        terminal.expect(PROMPT)
        self.enter(terminal, "top1\r", "of 9000 total")

    def test_sigterm_restores_the_terminal(self):
        terminal = self.start()
        self.assertFalse(terminal.is_in_line_mode())
        terminal.process.terminate()
        self.assertEqual(terminal.process.wait(60), -signal.SIGTERM)
        self.assertTrue(terminal.is_in_line_mode())
