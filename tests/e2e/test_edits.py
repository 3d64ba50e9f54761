"""Source across an edit, with a real git and a real Go."""

import json
import random
import re
import subprocess

from profile_proto import Line, encode
from support import FIXTURES, Case

BEFORE = """package main

import (
	"os"
	"runtime"
	"runtime/pprof"
)

var kept [][]byte

//go:noinline
func fill(all [][]byte) {
	all[0] = make([]byte, 1<<20)
	all[1] = make([]byte, 2<<20)
	all[2] = make([]byte, 3<<20)
}

//go:noinline
func other(all [][]byte) {
	all[3] = make([]byte, 4<<20)
}

func main() {
	runtime.MemProfileRate = 1
	kept = make([][]byte, 5)
	fill(kept)
	other(kept)
	runtime.GC()
	pprof.WriteHeapProfile(os.Stdout)
}
"""
ADDED = "\t// A cache.\n\n\tall[4] = make([]byte, 8<<20)\n"
AFTER = BEFORE.replace("\tall[1]", ADDED + "\tall[1]").replace("3<<20", "5<<20")


class Checkout(Case):
    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *arguments], cwd=self.folder, env=self.env, check=True)

    def commit(self, **files):
        self.git("init", "-q", "-b", "main")
        for name, text in files.items():
            self.git("add", self.write(name.replace("_", "."), text))
        self.git("commit", "-q", "-m", "base")

    def profiles(self, before, after):
        """Each is {(function, file, line): value}. Returns the arguments that compare them."""
        for name, costs in ("before.pb", before), ("after.pb", after):
            self.write(name, encode([(value, [Line(*at)]) for at, value in costs.items()]))
        return ["-base_revision=main", "-diff_base=before.pb", "after.pb"]

    def lines(self, *arguments):
        """The sampled ones, as (edit, text, before, after)."""
        return [
            (line.get("edit"), line["text"], line["before_flat"], line["after_flat"])
            for function in json.loads(self.output("-list=.", "-json", *arguments))["functions"]
            for line in function["lines"]
            if line["before_flat"] or line["after_flat"]
        ]


class RealProgram(Checkout):
    def record(self, name, source):
        self.write("main.go", source)
        heap = subprocess.run(
            ["go", "run", "main.go"], cwd=self.folder, capture_output=True, check=True
        )
        self.write(name, heap.stdout)

    def test_a_regression_leads_to_the_line_that_caused_it(self):
        self.commit(main_go=BEFORE)
        self.record("before.pb", BEFORE)
        self.record("after.pb", AFTER)
        sides = ["-unit=MB", "-diff_base=before.pb", "after.pb"]
        aligned = ["-base_revision=main", *sides]

        listing = self.output("-list=main.fill", *aligned)
        self.assertEqual(
            re.findall(r"^ +(\S+MB) +\S+ (.) +\d+:\t(.*)", listing, re.M),
            [
                ("8MB", "+", "all[4] = make([]byte, 8<<20)"),
                ("-3MB", "-", "all[2] = make([]byte, 3<<20)"),
                ("5MB", "+", "all[2] = make([]byte, 5<<20)"),
            ],
        )
        rows = json.loads(self.output("-compare", "-json", "-cum", *aligned))["rows"]
        self.assertEqual([row["name"] for row in rows if row["edited"]], ["main.fill"])
        self.assertRegex(self.output("-compare", *aligned), r"edited +main\.fill\n")
        self.assertRegex(
            self.output("-summary", *aligned),
            r"main\.fill \(edited\)\n +\+8MB +new +main\.go:16 \(added\) +all\[4\]",
        )

        unaided = self.output("-list=main.fill", *sides)
        self.assertIn("shown apart", unaided)
        self.assertIn("its lines are not compared", self.output("-summary", *sides))
        self.assertRegex(unaided, r"\. +14:\t// A cache\.")
        self.assertRegex(unaided, r"2MB +14:<a line of the baseline>")


class Diffs(Checkout):
    def test_each_cost_stays_on_its_own_text_under_random_edits(self):
        dice = random.Random(1)
        texts = {}
        for file in range(20):
            old = [f"{dice.choice(('', '--'))}old_{n};" for n in range(1, 25)]
            new = [line for line in old if dice.random() < 0.7]
            for n in range(dice.randrange(8)):
                new.insert(dice.randint(0, len(new)), f"++new_{100 + n};")
            texts[f"{file}_c"] = old, new
        self.commit(**{name: "\n".join(old) for name, (old, _) in texts.items()})
        sides = {}, {}
        for name, versions in texts.items():
            file = self.write(name.replace("_", "."), "\n".join(versions[1]) + "\n").name
            for costs, lines in zip(sides, versions, strict=True):
                for number, text in enumerate(lines, 1):
                    costs[name, file, number] = int(re.search(r"\d+", text)[0])

        lines = self.lines(*self.profiles(*sides))
        for edit, text, before, after in lines:
            cost = int(re.search(r"\d+", text)[0])
            self.assertEqual(
                (before, after), (cost * (edit != "added"), cost * (edit != "removed"))
            )
        self.assertEqual(len(lines), sum(len({*old, *new}) for old, new in texts.values()))

    def test_new_indentation_and_line_ends_are_no_edit(self):
        self.commit(a_c="f() {\nwork();\n}\n")
        self.write("a.c", "// Works.\r\nf() {\r\n\twork();\r\n}\r\n")
        self.git("config", "diff.interHunkContext", "9")
        self.git("config", "color.ui", "always")
        arguments = self.profiles({("f", "a.c", 2): 5}, {("f", "a.c", 3): 7})
        self.assertEqual(self.lines(*arguments), [(None, "\twork();", 5, 7)])
        self.assertNotIn("edited", self.output("-compare", *arguments))

    def test_a_deleted_file_is_read_from_git(self):
        self.commit(a_c="f() {\nwork();\n}\n")
        self.git("rm", "-q", "a.c")
        arguments = self.profiles({("f", "/ci/a.c", 2): 5}, {("g", "", 0): 1})
        self.assertIn(("removed", "work();", 5, 0), self.lines(*arguments))

    def test_an_untracked_file_is_not_taken_for_unchanged(self):
        self.commit(a_c="")
        self.write("made.c", "one();\ntwo();\n")
        arguments = self.profiles(
            {("f", "made.c", 1): 50}, {("f", "made.c", 2): 50, ("g", "", 0): 1}
        )
        listing = json.loads(self.output("-list=f", "-json", *arguments))["functions"][0]
        self.assertEqual((listing["base_revision"], listing["alignment"]), ("", "apart"))

    def test_ranges_of_a_history_say_that_they_are_not_aligned(self):
        self.write("a.c", "f() {\nwork();\n}\n")
        self.profiles({("f", "a.c", 1): 5}, {("f", "a.c", 2): 7})
        listing = self.output("-list=f", "-compare_runs=1:2", "before.pb", "after.pb")
        self.assertIn("not aligned", listing)

    def test_errors(self):
        arguments = ["-list=f", *self.profiles({("f", "a.c", 1): 1}, {("f", "a.c", 1): 2})]
        outside = {"GIT_CEILING_DIRECTORIES": str(self.folder.parent)}
        self.assertIn("name it with -source_path", self.error(*arguments, env=outside))
        self.commit(a_c="f();\n")
        for revision in "gone", "--output=written":
            self.assertIn("has no commit", self.error(*arguments, f"-base_revision={revision}"))
        alone = self.run_profscope("-list=f", "-base_revision=main", "after.pb")
        self.assertIn("no effect without -diff_base", alone.stderr)

    def test_excerpts_of_version_2_still_open(self):
        self.assertEqual(
            self.lines(FIXTURES / "page" / "excerpts2.html"),
            [("removed", "  return n + n;", 7, 0), ("added", "  return 2 * n;", 0, 5)],
        )
