"""Folders, -runs, values per operation, -trend, and the recipe of docs/comparing.md."""

import json
import os
import re
import subprocess
from pathlib import Path

from support import FIXTURES, PROFSCOPE, ROOT, Case

BENCHMARK = Path(__file__).resolve().with_name("programs") / "parser" / "parser_test.go"
SIDES = ("-diff_base=main", "branch")


def cpu_profile(milliseconds):
    """As perf script prints it, with a sample each 10 ms."""
    return "".join(
        f"app 1/1 {100 + at / 100:.2f}: 10000000 cpu-clock:\n\t10 parse (/bin/app)\n\n"
        for at in range(milliseconds // 10)
    )


def heap_log(*censuses):
    head = 'JOB "toy"\nDATE "today"\nSAMPLE_UNIT "seconds"\nVALUE_UNIT "bytes"\n'
    return head + "".join(
        f"BEGIN_SAMPLE {time}\ncache\t{size}\nEND_SAMPLE {time}\n" for time, size in censuses
    )


class RunsCase(Case):
    def write_runs(self, folder, contents, extension="folded"):
        for number, content in enumerate(contents, 1):
            self.write(f"{folder}/{number}.{extension}", content)

    def compare(self, *arguments, status=0):
        return json.loads(self.output("-compare", "-json", *arguments, status=status))

    def means(self, *arguments):
        result = self.compare("-runs", *arguments)
        return result["before"], result["after"]


class Folders(RunsCase):
    def test_its_profiles_come_in_the_order_of_their_numbers(self):
        self.write_runs("nightly", ["f 1"] * 11)
        for other in (".hidden", "README.md", "1.txt", "app.test", "old/1.folded"):
            self.write(f"nightly/{other}", "no profile")
        result = json.loads(self.output("-trend", "-json", "-strict", "nightly/"))
        self.assertEqual(result["runs"], [f"nightly/{n}.folded" for n in range(1, 12)])

    def test_text_files_are_profiles_where_there_are_no_others(self):
        self.write_runs("texts", ["f 1", "f 2"], "txt")
        self.assertEqual(self.output("-folded", "texts"), "f 3\n")

    def test_an_empty_folder_or_a_damaged_run_is_an_error(self):
        self.write_runs("main", ["f 1", "f 1"])
        (self.folder / "branch").mkdir()
        self.assertIn("branch: the folder holds no profiles", self.error("-runs", *SIDES))
        self.write_runs("branch", ["f 1", b"\x1f\x8b\x08"])
        self.assertIn("branch/2.folded", self.error("-runs", "-max_increase=5%", *SIDES))

    def test_sums_of_unequal_numbers_of_files_warn(self):
        self.write_runs("main", ["f 10\n"] * 3)
        self.write_runs("branch", ["f 10\n"] * 2)
        done = self.run_profscope("-compare", *SIDES)
        self.assertIn("30 -> 20", done.stdout)
        self.assertIn("3 before and 2 after", done.stderr)
        self.assertEqual(self.run_profscope("-compare", "-runs", *SIDES).stderr, "")
        self.assertEqual(self.means(*SIDES), (10, 10))

    def test_a_warning_names_its_side_of_a_comparison(self):
        self.write("clean", "main;f 1\n")
        self.write("untidy", "WARNING: no count\n" + "main;f 1\n" * 20)
        for sides in (["-diff_base=clean", "untidy"], ["-base=untidy", "clean"]):
            self.assertIn("untidy: skipped 1", self.run_profscope("-top", *sides).stderr)

    def test_a_file_that_is_named_twice_is_two_runs(self):
        self.write("one", "f 10")
        self.assertEqual(self.output("-folded", "-runs", "one", "one"), "f 10\n")


class Gate(RunsCase):
    def setUp(self):
        super().setUp()
        self.write_runs("main", [f"f {n}" for n in (980, 1000, 1020)])
        self.write_runs("branch", [f"f {n}" for n in (1180, 1200, 1220, 1200)])

    def test_each_verdict_has_its_exit_status(self):
        for flags, verdict, status in [
            (["-max_increase=5%"], "fail", 3),
            (["-max_increase=40%"], "pass", 0),
            (["-max_increase=22%"], "inconclusive", 0),
            (["-max_increase=22%", "-fail_inconclusive"], "inconclusive", 3),
        ]:
            with self.subTest(flags):
                result = self.compare("-runs", *flags, *SIDES, status=status)
                self.assertEqual(result["verdict"], verdict)
                self.run_profscope("-top", "-runs", *flags, *SIDES, status=status)

    def test_filters_that_match_nothing_are_an_error(self):
        for flags in (["-runs"], ["-top"]):
            error = self.error("-max_increase=5%", "-focus=absent", *flags, *SIDES)
            self.assertIn("nothing to check", error)

    def test_normalized_totals_are_an_error_without_a_filter(self):
        gate = ("-normalize", "-max_increase=5%", *SIDES)
        for flags in (["-runs"], ["-top"], ["-runs", "-summary"], ["-taghide=thread"]):
            self.assertIn("-normalize makes the totals equal", self.error(*flags, *gate))
        self.write_runs("branch", ["f 900\ng 100"] * 4)
        self.run_profscope("-runs", "-focus=g", *gate, status=3)

    def test_markdown_has_the_verdict_of_one_run_against_one(self):
        pair = ("-diff_base=main/1.folded", "branch/1.folded")
        report = self.output("-compare", "-markdown", "-max_increase=5%", *pair, status=3)
        self.assertIn("Verdict: fail", report)
        self.assertIn("one run a side cannot tell", self.output("-summary", "-runs", *pair))

    def test_one_run_against_one_points_to_runs(self):
        pair = ("-diff_base=main/1.folded", "branch/1.folded")
        for flags in (["-compare"], ["-max_increase=50%"], ["-max_increase=50%", "-top"]):
            said = self.run_profscope(*flags, *pair).stderr
            self.assertEqual(len(re.findall("machine's noise.*-runs", said)), 1, said)


class OtherKinds(RunsCase):
    def test_each_heap_counts_with_its_own_largest_census(self):
        self.write_runs("main", [heap_log((1, 10), (2, 100)), heap_log((1.5, 120), (2, 30))], "hp")
        self.write_runs("branch", [heap_log((1, 50), (3, 300))], "hp")
        self.assertEqual(self.means(*SIDES), (110, 300))
        self.assertEqual(self.means("-time_range=:1.8", *SIDES), (65, 50))
        self.assertIn("leave out -runs", self.error("-series", "-runs", "main"))

    def test_one_sample_in_each_run_is_noise_in_a_profile_with_no_period(self):
        def cycles(functions):
            return "".join(
                f"app 1/1 {100 + at}.00: {100000 + at} cycles:\n\t10 {name} (/bin/app)\n\n"
                for at, name in enumerate(functions)
            )

        self.write_runs("main", [cycles(["f"] * n) for n in (50, 51, 52)], "perf")
        self.write_runs("branch", [cycles(["f"] * n + ["rare"]) for n in (50, 51, 52)], "perf")
        rows = self.compare("-runs", *SIDES)["rows"]
        self.assertEqual([row["noise"] for row in rows if row["name"] == "rare"], [True])

    def test_reports_of_sums_point_to_the_means(self):
        for report, path in [
            ("-regions", FIXTURES / "regions/version-1.jsonl"),
            ("-spans", ROOT / "tests/fuzz/seeds/profiles/threads.eventlog"),
        ]:
            self.assertIn("give -compare -runs", self.error(report, "-runs", path, path))

    def test_copies_of_a_recording_average_to_itself(self):
        for path, flags in [
            (FIXTURES / "regions/version-1.jsonl", ["-sample_index=wall"]),
            (FIXTURES / "regions/version-1.jsonl", ["-sample_index=wall", "-mean"]),
            (ROOT / "tests/fuzz/seeds/profiles/threads.eventlog", ["-sample_index=span"]),
            (FIXTURES / "indexer/heap-after.pb.gz", ["-sample_index=alloc_space", "-own_code"]),
            (FIXTURES / "cases/numeric-labels.pb.gz", ["-tagfocus=thread=1", "-tagroot=id"]),
        ]:
            with self.subTest(path.name):
                alone = self.compare(*flags, f"-diff_base={path}", path)["after"]
                self.assertGreater(alone, 0)
                sides = [f"-diff_base={path}"] * 3 + [path] * 7
                self.assertEqual(self.means(*flags, *sides), (alone, alone))


class PerOperation(RunsCase):
    def write_side(self, folder, milliseconds, outputs):
        self.write_runs(folder, [cpu_profile(milliseconds)] * len(outputs), "perf")
        self.write_runs(folder, outputs, "txt")

    def test_a_count_in_a_flag_or_beside_each_run(self):
        self.write_side("main", 1000, ["", ""])
        self.write_side("branch", 1000, ["", ""])
        self.assertIn("how much work", self.run_profscope("-compare", "-runs", *SIDES).stderr)
        flags = ("-operations=50", "-base_operations=100")
        self.assertEqual(self.means(*flags, *SIDES), (10e6, 20e6))
        self.write_runs("main", ["100\n", "\ufeff100\r\n"], "txt")
        self.assertIn("branch/1.perf has none", self.error("-compare", "-runs", *SIDES))
        self.write_runs("branch", ["50", "50"], "txt")
        self.assertEqual(self.means(*SIDES), (10e6, 20e6))
        self.assertEqual(self.run_profscope("-compare", "-runs", *SIDES).stderr, "")

    def test_the_rounds_that_found_the_iteration_count_do_not_count(self):
        chosen = [f"BenchmarkParse-2 \t {n} \t 1000000 ns/op\nPASS\n" for n in (1000, 1013)]
        self.write_side("main", 1900, chosen)
        self.write_side("branch", 1200, ["BenchmarkParse-2\tsaid this\n 500 2000000 ns/op\n"] * 2)
        self.assertEqual(self.means(*SIDES), (1e6, 2e6))

    def test_a_fixed_count_keeps_the_profiles_own_values(self):
        self.write_side("main", 1000, ["BenchmarkParse-2 1000 3000000 ns/op"] * 2)
        self.write_side("branch", 1100, ["goos: linux\rBenchmarkParse-2 1000 1100000 ns/op"] * 2)
        self.assertEqual(self.means(*SIDES), (1e6, 1.1e6))

    def test_each_side_may_have_its_own_fixed_count(self):
        self.write_side("main", 1000, ["BenchmarkParse-2 1000 3000000 ns/op"] * 2)
        self.write_side("branch", 500, ["BenchmarkParse-2 500 9000000 ns/op"] * 2)
        self.assertEqual(self.means(*SIDES), (1e6, 1e6))
        self.assertEqual(self.run_profscope("-compare", "-runs", *SIDES).stderr, "")
        self.assertEqual(self.means("-diff_base=main", "branch/1.perf"), (3e6, 9e6))

    def test_several_or_different_benchmarks_warn(self):
        parse, lex = (f"Benchmark{name}-2 100 1000000 ns/op\n" for name in ("Parse", "Lex"))
        for before, after, warning in [
            (parse, "BenchmarkParse\n" + parse, "^$"),
            (parse + lex, lex + parse, "several benchmarks.*BenchmarkLex-2, BenchmarkParse-2"),
            (parse, lex, "different benchmarks.*branch/1.txt.*Lex.*main/1.txt.*Parse"),
            (parse, parse + lex, "different benchmarks"),
        ]:
            self.write_side("main", 100, [before] * 2)
            self.write_side("branch", 100, [after] * 2)
            self.assertRegex(self.run_profscope("-compare", "-runs", *SIDES).stderr, warning)

    def test_runs_cannot_share_one_output(self):
        for name in ("app.1.perf", "app.2.perf"):
            self.write(f"main/{name}", cpu_profile(100))
        self.write("main/app.txt", "BenchmarkParse-2 100 1000000 ns/op\n" * 2)
        self.assertIn("needs its own output", self.error("-top", "-runs", "main"))

    def test_output_that_gives_no_one_count_is_an_error(self):
        for output, cause in [
            ("BenchmarkA 10 5 ns/op\nBenchmarkB 20 5 ns/op\n", "one at a time"),
            ("BenchmarkA 10 5 ns/op\nFAIL\n", "failed"),
            ("BenchmarkA-2 \t", "has no result"),
            ("0", "not a count"),
            ("BenchmarkA 10 5 ns/op\n".encode("utf-16"), "not UTF-8"),
        ]:
            with self.subTest(cause):
                self.write_side("main", 100, [output])
                self.assertRegex(self.error("-top", "-runs", "main"), f"main/1.txt: .*{cause}")


class Recipe(Case):
    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        command = ["git", *identity, *arguments]
        subprocess.run(command, cwd=self.folder / "repo", check=True, capture_output=True)

    def test_it_fails_a_slower_branch_and_names_the_function(self):
        source = BENCHMARK.read_text()
        self.write("repo/go.mod", "module example.com/app\n\ngo 1.19\n")
        self.write("repo/parser/parser_test.go", source)
        self.git("init")
        self.git("add", ".")
        self.git("commit", "-m", "Parse")
        self.git("update-ref", "refs/remotes/origin/main", "HEAD")
        self.write("repo/parser/parser_test.go", source.replace("Rounds = 10", "Rounds = 70"))

        page = (ROOT / "docs/comparing.md").read_text()
        recipe = re.search(r"```sh\n(set -eu\n.*?)```", page, re.DOTALL)[1]
        path = f"{Path(PROFSCOPE).parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            ["sh", "-c", recipe],
            cwd=self.folder / "repo",
            env=os.environ | {"PATH": path, "TMPDIR": str(self.folder)},
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 3, done.stderr)
        report = (self.folder / "repo/change.md").read_text()
        self.assertIn("Means per operation of 10 runs before and 10 after", report)
        self.assertRegex(report, r"% \| +\| `example.com/app/parser.checksum`")
        self.assertIn("profscope saved page", (self.folder / "repo/change.html").read_text())
