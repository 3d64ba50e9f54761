"""-summary on real recordings, and Markdown as GitHub's renderer reads it."""

import html
import json
import re
import subprocess

from profile_proto import Line, encode
from support import FIXTURES, Case

INDEXER = FIXTURES / "indexer"
TAGS = {"p", "br", "strong", "code", "h4", "ul", "li", "table", "thead", "tbody", "tr", "th", "td"}
NAMES = [
    "main.(*T).get[a|b]",
    "`x` ``y``",
    "<img src=x> &amp; **bold** _it_ ~~no~~",
    "[link](http://example.com) www.example.com @team #12",
    "back\\|slash\\",
    "two\nlines\x1b[2J",
]


def render(markdown):
    command = ["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"]
    return subprocess.run(
        command, input=markdown, capture_output=True, text=True, check=True
    ).stdout


class Summary(Case):
    def test_a_go_profile_leads_to_the_line_that_compiles_a_regexp(self):
        summary = json.loads(self.output("-summary", "-json", "-demo"))
        has_word = next(it for it in summary["functions"] if it["name"] == "main.hasWord")
        self.assertEqual(has_word["value"], 770_000_000)
        self.assertIn("regexp.MustCompile", has_word["lines"][0]["text"])
        self.assertEqual(has_word["calls"][0]["name"], "regexp.MustCompile")
        compiling = next(it for it in summary["known_costs"] if it["id"] == "regex_compile")
        self.assertEqual([it["name"] for it in compiling["callers"]], ["main.hasWord"])

    def test_built_ins_with_no_file_are_not_the_users(self):
        samples = [(90, [Line("writeFileUtf8", "", 0), Line("save", "/app/save.js", 3)])]
        script = self.write("node.pb", encode(samples))
        (save,) = json.loads(self.output("-summary", "-json", script))["functions"]
        self.assertEqual((save["name"], save["calls"][0]["name"]), ("save", "writeFileUtf8"))
        java = json.loads(self.output("-summary", "-json", FIXTURES / "jfr/datadog.jfr.gz"))
        self.assertEqual({it["name"][:12] for it in java["functions"]}, {"com.example."})

    def test_a_gate_holds_beside_it(self):
        sides = [f"-diff_base={INDEXER}/cpu-after.pb.gz", INDEXER / "cpu-before.pb.gz"]
        text = self.output("-summary", "-max_increase=5%", *sides, status=3)
        self.assertIn("Verdict: fail", text)
        self.assertRegex(text, r"call\n +\+\S+ +new +main\.splitWithRegexp\n")


class Markdown(Case):
    def profile(self, name, scale):
        samples = [(100 * scale * n, [Line(it, it, 3)]) for n, it in enumerate(NAMES[::-1], 2)]
        return self.write(name, encode(samples))

    def test_a_profiles_text_stays_text(self):
        for run in range(12):
            self.profile(f"runs/{run:02}*a*.pb", 1 if run < 6 else 2)
        before, after = "runs/00*a*.pb", "runs/11*a*.pb"
        odd = "-ignore=<b>|@team$|www.none.org|ftp://none|\\*a\\*"
        for report in (
            ["-top", after],
            ["-summary", after],
            ["-summary", f"-diff_base={before}", after],
            ["-compare", f"-diff_base={before}", after],
            ["-trend", "runs"],
        ):
            with self.subTest(report):
                page = render(self.output("-markdown", odd, *report))
                codes = html.unescape("\n".join(re.findall("<code>(.*?)</code>", page)))
                for name in NAMES[:5]:
                    self.assertIn(name, codes.replace("\u200b", ""))
                tags = set(re.findall(r"<(\w+)", page))
                self.assertLessEqual(tags, TAGS)
                self.assertNotRegex(re.sub("<code>.*?</code>", "", page), r"[@#]\w")
                self.assertNotIn("\x1b", page)

    def test_the_forms_that_a_report_lacks_are_refused(self):
        profile = self.profile("a.pb", 1)
        self.assertIn("not to -tree", self.error("-tree", "-markdown", profile))
        self.assertIn("not to -summary", self.error("-summary", "-csv", profile))
        self.assertIn("cannot both", self.error("-markdown", "-json", profile))
        self.assertIn("no matches", self.error("-list=absent", "-json", profile))
