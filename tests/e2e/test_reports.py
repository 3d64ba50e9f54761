"""Reports as the programs that read them see them: Graphviz, callgrind_annotate and CI."""

import csv
import io
import json
import re
import subprocess
from xml.etree import ElementTree

from support import FIXTURES, Case

CASES = FIXTURES / "cases"
AWKWARD = CASES / "awkward-names.pb.gz"
SVG = "{http://www.w3.org/2000/svg}"
TOOLTIP = "{http://www.w3.org/1999/xlink}title"


def drawn(dot):
    done = subprocess.run(["dot", "-Tsvg"], input=dot.encode(), capture_output=True, check=True)
    assert done.stderr == b"", done.stderr
    return ElementTree.fromstring(done.stdout)


def tooltips(svg):
    return [link.get(TOOLTIP) for link in svg.iter(f"{SVG}a")]


class GraphTest(Case):
    def test_graphviz_shows_awkward_names_as_text(self):
        for options in ([], ["-lines"], ["-call_tree"], ["-tagroot=who"]):
            with self.subTest(options):
                svg = drawn(self.output("-dot", *options, AWKWARD))
                tips = "\n".join(tooltips(svg))
                for name in (r'var"odd \" name"', r"C:\dir\new\l", "</script><b>bold</b>"):
                    self.assertIn(name, tips)
                self.assertIn('who:say "hi" <u>', [text.text for text in svg.iter(f"{SVG}text")])

    def test_graphviz_expands_nothing_in_a_name(self):
        profile = self.write("odd.folded", b"main;a\\N&lt 2\nmain;bad\xffbyte 1\nmain;end\\ 1\n")
        tips = tooltips(drawn(self.output("-dot", "-add_comment=not \x01 XML", profile)))
        for tip in ("a\\N&lt (2)", "bad\ufffdbyte (1)", "end\\ (1)"):
            self.assertIn(tip, tips)

    def test_size_follows_flat_and_an_edge_over_a_dropped_node_is_dotted(self):
        profile = self.write("p.folded", "main;hot 900\nmain;a;warm 50\nmain;b;warm 50\n")
        dot = self.output("-dot", "-nodefraction=0.08", profile)
        sizes = dict(re.findall(r'label="(\w+)\\n.* id="node.* fontsize=(\d+)', dot))
        self.assertEqual(sizes, {"hot": "24", "warm": "14", "main": "8"})
        dotted = [line for line in dot.splitlines() if 'style="dotted"' in line]
        self.assertEqual(len(dotted), 1)
        self.assertIn("main ... warm (100)", dotted[0])


class FlameGraphTest(Case):
    def boxes(self, *arguments):
        """Each box's tooltip, and its share of the root's width."""
        groups = list(
            ElementTree.fromstring(self.output("-flamegraph", *arguments)).iter(f"{SVG}g")
        )
        widths = [float(group.find(f"{SVG}rect").get("width")) for group in groups]
        return {
            group.findtext(f"{SVG}title"): round(width / widths[0], 2)
            for group, width in zip(groups, widths, strict=True)
        }

    def test_a_box_is_as_wide_as_its_share_after_the_filters(self):
        profile = self.write("p.folded", "main;parse;copy 30\nmain;emit 10\n")
        self.assertEqual(
            self.boxes("-hide=copy", profile),
            {
                "all (40, 100%)": 1,
                "main (40, 100%)": 1,
                "parse (30, 75.00%)": 0.75,
                "emit (10, 25.00%)": 0.25,
            },
        )

    def test_awkward_names_stay_text(self):
        self.assertIn("</script><b>bold</b> (30ms, 8.33%)", self.boxes(AWKWARD))


class CallgrindTest(Case):
    def annotate(self, *arguments, inclusive="no"):
        """The cost on each line of callgrind_annotate's output, by the text after it."""
        path = self.write("callgrind.out", self.output("-callgrind", *arguments))
        command = ["callgrind_annotate", "--threshold=100", f"--inclusive={inclusive}", path]
        done = subprocess.run([*command, "--auto=no"], capture_output=True, text=True, check=True)
        self.assertEqual(done.stderr, "")
        rows = re.findall(r"^ *([\d,]+) \( *[\d.]+%\) +(.*?)(?: \[\?\?\?\])?$", done.stdout, re.M)
        return {name.removeprefix("???:"): int(cost.replace(",", "")) for cost, name in rows}

    def test_self_and_inclusive_costs(self):
        profile = self.write("p.folded", "main;parse;copy 30\nmain;parse 10\nmain;copy 5\nmain 1\n")
        self.assertEqual(
            self.annotate(profile), {"PROGRAM TOTALS": 46, "copy": 35, "parse": 10, "main": 1}
        )
        self.assertEqual(
            self.annotate(profile, inclusive="yes"),
            {"PROGRAM TOTALS": 46, "copy": 35, "parse": 40, "main": 46},
        )
        by_context = self.annotate("-call_tree", profile)
        self.assertEqual((by_context["copy [1/2]"], by_context["copy [2/2]"]), (30, 5))

    def test_awkward_names_add_up(self):
        costs = self.annotate(AWKWARD)
        self.assertEqual(costs.pop("PROGRAM TOTALS"), 360)
        self.assertEqual(sorted(costs.values()), list(range(10, 90, 10)))


class DataTest(Case):
    def test_csv_and_json_agree_and_hold_no_formula(self):
        for report in ("-top", "-tree", "-peek=main", "-traces", "-tags"):
            with self.subTest(report):
                header, *rows = csv.reader(io.StringIO(self.output(report, "-csv", AWKWARD)))
                objects = json.loads(self.output(report, "-json", AWKWARD))["rows"]
                self.assertEqual([header] * len(rows), [list(row) for row in objects])
                self.assertTrue(rows)
                self.assertFalse([cell for row in rows for cell in row if cell.startswith("=")])

    def test_numeric_labels_are_exact_and_keep_their_zero(self):
        self.assertEqual(
            self.output("-tags", CASES / "numeric-labels.pb.gz"),
            " id: Total 40ms of 40ms (  100%)\n"
            "     30ms (75.00%): 1700000000123456790\n"
            "     10ms (25.00%): 1700000000123456789\n\n"
            " thread: Total 40ms of 40ms (  100%)\n"
            "         30ms (75.00%): 1\n"
            "         10ms (25.00%): 0\n\n",
        )


class CompareTest(Case):
    def setUp(self):
        super().setUp()
        self.write("old.folded", "main;parse 1000\nmain;draw 1000\n")
        self.write("new.folded", "main;parse 1300\nmain;draw 900\n")
        self.pair = ["-diff_base=old.folded", "new.folded"]

    def test_leads_with_the_answer(self):
        self.assertEqual(self.output("-compare", *self.pair).split("\n")[0], "2000 -> 2200 (+10%)")
        reply = json.loads(self.output("-compare", "-json", *self.pair))
        self.assertEqual((reply["before"], reply["after"]), (2000, 2200))
        self.assertEqual([row["change"] for row in reply["rows"]], [300, -100])

    def test_max_increase_fails_with_status_3_and_still_prints(self):
        for report, row in (("-compare", "+300"), ("-top", "300 15.00%")):
            with self.subTest(report):
                done = self.run_profscope(report, "-max_increase=5%", *self.pair, status=3)
                self.assertIn(row, done.stdout)
                self.assertIn("over -max_increase=5%", done.stderr)
        self.run_profscope("-compare", "-max_increase=10%", *self.pair)
        self.run_profscope("-compare", "-max_increase=5%", "-ignore=parse", *self.pair)

    def test_a_gate_is_not_passed_by_mistake(self):
        self.assertIn("gone: no such file", self.error("-max_increase=50%", *self.pair, "gone"))
        self.assertIn("not a percentage", self.error("-max_increase=nan", *self.pair))

    def test_a_baseline_with_no_samples_is_still_one(self):
        self.output("-proto", "-focus=nothing", "-output=idle", "old.folded")
        report = self.output("-max_increase=5%", "-diff_base=idle", "new.folded", status=3)
        self.assertEqual(report.split("\n")[0], "0 -> 2200 (new)")

    def test_needs_a_baseline(self):
        self.assertIn("-diff_base", self.error("-compare", "new.folded"))
