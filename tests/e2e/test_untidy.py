"""Files with stray lines and misplaced events, and -strict and -format."""

from support import FIXTURES, Case

CASES = FIXTURES / "cases"


class Untidy(Case):
    def test_what_is_not_understood_is_one_warning_or_under_strict_an_error(self):
        cases = {
            "stray-line.folded": ("line 3", "main;parse 30\nmain;read 50\nmain;write 20\n"),
            "leak-summary.heap": ("line 1", "[shopd];[shopd] 4096\n"),
            "speedscope-close-order.json": ("events[3]", "Main 6000000\nMain;Work 4000000\n"),
            "speedscope-step-back.json": (
                "events[3]",
                "Build 2000000\nBuild;A 5000000\nBuild;B 3000000\n",
            ),
        }
        for name, (place, stacks) in cases.items():
            with self.subTest(name):
                done = self.run_profscope("-folded", "-symbolize=none", CASES / name)
                self.assertEqual(done.stdout, stacks)
                (warning,) = done.stderr.splitlines()
                self.assertIn(f"{place}: ", warning)
                self.assertIn(f"{place}: ", self.error("-folded", "-strict", CASES / name))

    def test_dotnet_traces_quoted_numbers_and_leaves(self):
        source = CASES / "speedscope-quoted.json"
        self.assertEqual(
            self.output("-folded", "-strict", source), "Main 3000000\nMain;Work 7000000\n"
        )
        self.assertEqual(
            self.output("-folded", "-tagfocus=state=UNMANAGED", source), "Main 3000000\n"
        )

    def test_spaces_after_semicolons(self):
        self.assertEqual(
            self.output("-folded", "-focus=^app::step", CASES / "spaced.folded"),
            "worker;app::run:src/a.rs:3;app::step:src/a.rs:9 30\n",
        )

    def test_names_that_end_in_numbers(self):
        source = CASES / "leaf-number.folded"
        self.assertRegex(self.run_profscope("-top", source).stderr, "comparison.*-format=folded")
        done = self.run_profscope("-folded", "-format=folded", source)
        self.assertEqual((done.stdout, done.stderr), ("thread 4101 30\nthread 4102 20\n", ""))

    def test_an_unknown_format_lists_the_known_ones(self):
        self.assertRegex(self.error("-top", "-format=fold", "any"), '"fold".*speedscope.*folded')
