"""-normalize scales sums. Only pprof's own reports round each sample."""

import json
import re

from support import Case, get


def perf_script(counts, period=1_000_003):
    """A sample each millisecond; `counts` is a list of functions and their numbers of samples."""
    names = [name for name, count in counts for _ in range(count)]
    return "".join(
        f"app 1/1 {100 + at / 1000:.3f}: {period} cpu-clock:\n"
        f"\t10 {name} (/bin/app)\n\t20 main (/bin/app)\n\n"
        for at, name in enumerate(names)
    )


def split(total, share=0.6):
    return [("parse", round(total * share)), ("write", total - round(total * share))]


class NormalizeTest(Case):
    def sides(self, before, after):
        self.write("before", perf_script(before))
        self.write("after", perf_script(after))
        return "-normalize", "-diff_base=before", "after"

    def compare(self, *arguments):
        return json.loads(self.output("-compare", "-json", "-sample_index=samples", *arguments))

    def test_runs_of_one_shape_compare_as_equal(self):
        for total in (3000, 1400, 300):
            with self.subTest(total):
                sides = self.sides(split(1000), split(total))
                result = self.compare("-max_increase=5%", "-focus=main", *sides)
                self.assertEqual((result["before"], result["after"]), (1000, 1000))
                self.assertEqual([row["change"] for row in result["rows"]], [0, 0])
                self.assertEqual(
                    self.output("-folded_diff", "-sample_index=samples", *sides),
                    "main;parse 600 600\nmain;write 400 400\n",
                )

    def test_a_range_is_scaled_to_the_rest(self):
        self.write("both", perf_script(split(1000) + split(3000)))
        result = self.compare("-normalize", "-compare_range", "-time_range=0.9995:", "both")
        self.assertEqual((result["before"], result["after"]), (1000, 1000))

    def test_pprofs_reports_keep_its_rounding_and_say_so(self):
        sides = "-sample_index=samples", *self.sides(split(1000), split(1400))
        gate = "-max_increase=5%", "-focus=main"  # it scales sums
        done = self.run_profscope("-top", *gate, *sides)
        self.assertRegex(done.stdout, r"240 +24.00%.* parse")
        self.assertIn("left the totals of samples 400 apart", done.stderr)
        shell = self.output(*sides, input="top\ncompare\n")
        self.assertRegex(shell, r"(?s)240 +24.00%.*1000 -> 1000")
        self.assertEqual(json.loads(self.output("-top", "-json", *sides))["rows"], [])

    def test_noise_is_the_same_either_way_round(self):
        for share, is_noise in ((0.55, True), (0.75, False)):
            few, many = split(100, share), split(10_000, 0.5)
            for before, after in ((few, many), (many, few)):
                rows = self.compare(*self.sides(before, after))["rows"]
                self.assertEqual([row["noise"] for row in rows], [is_noise] * 2, (share, before))

    def test_one_sample_is_noise_however_much_it_is_scaled(self):
        for total in (26, 6000):
            for count, is_noise in ((1, True), (5, False)):
                few, many = [("parse", 6 - count), ("stray", count)], [("parse", total)]
                for before, after in ((few, many), (many, few)):
                    rows = self.compare(*self.sides(before, after))["rows"]
                    noise = {row["name"]: row["noise"] for row in rows}
                    self.assertEqual(noise["stray"], is_noise, (before, after))

    def test_a_range_is_no_filter_for_the_gate(self):
        self.write("both", perf_script(split(10) + split(30)))
        gate = "-normalize", "-max_increase=5%", "-compare_range", "-time_range=0.0095:"
        self.assertIn("nothing to check", self.error(*gate, "both"))

    def test_a_graph_has_no_residue_of_rounding(self):
        sides = self.sides(split(1000), split(1301, 0.7))
        _, url = self.serve(*sides)
        dot = json.loads(get(f"{url}/api/v1/graph"))["dot"]
        tooltips = re.findall(r'^N\d+ \[.*tooltip="(.*?)"', dot, re.MULTILINE)
        self.assertEqual(sorted(tooltips), ["parse (100.23ms)", "write (-100.23ms)"])
        self.assertNotRegex(self.output("-svg", *sides), r"\dns")

    def test_the_base_label_still_filters_and_round_trips(self):
        sides = self.sides(split(10), split(20))[1:]
        self.output("-proto", "-output=both.pb.gz", *sides)
        for sources in (sides, ["both.pb.gz"]):
            self.assertEqual(self.compare(*sources)["before"], 10)
            only_base = self.compare("-tagfocus=pprof::base=true", *sources)
            self.assertEqual((only_base["before"], only_base["after"]), (10, 0))
            self.assertIn("pprof::base", self.output("-tags", *sources))
