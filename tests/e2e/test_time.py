"""Where times and threads come from, and the files that carry them elsewhere."""

import json

from pprof_bytes import START, message, pprof
from support import CORPUS, FIXTURES, Case, get, needs_corpus

BREAKDOWN = FIXTURES / "cases" / "breakdown.pb.gz"
MS = 1_000_000

PERF = """\
app 1/1 100.000: 10000000 cpu-clock:
\t10 parse (/bin/app)
\t20 main (/bin/app)

io thread 1/2 100.005: 10000000 cpu-clock:
\t30 read (/bin/app)

app 1/1 100.010: 10000000 cpu-clock:
\t40 write (/bin/app)
\t20 main (/bin/app)

"""


class TimeCase(Case):
    def folded(self, *arguments):
        return self.output("-folded", *arguments).strip().replace("\n", ", ")

    def slices(self, *arguments):
        """The thread, name, start and length in milliseconds of each slice of -trace_event."""
        events = json.loads(self.output("-trace_event", *arguments))["traceEvents"]
        names = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
        return [
            (names[e["tid"]], e["name"], e["ts"] / 1000, e["dur"] / 1000)
            for e in events
            if e["ph"] == "X"
        ]


class Labels(TimeCase):
    def test_each_time_label_is_exact_to_its_last_digit(self):
        for key, unit, first, step, flags in [
            ("end_timestamp_ns", "", START, 1, []),
            ("timestamp_ns", "", 2**53 + 1, 1, []),
            ("timestamp", "", START, 1, []),
            ("timestamp", "milliseconds", 5000, MS, []),
            ("time_ms", "", 0, MS, []),
            ("time", "", 0, 1, []),
            ("cycle_clock", "", 2**60, 1, ["-time_label=cycle_clock"]),
            ("tick", "", 7, 1000, ["-time_label=tick:us"]),
        ]:
            with self.subTest(key, unit=unit):
                samples = [(name, 1, {key: first + at}) for at, name in enumerate("abc")]
                source = [*flags, self.write("profile", pprof(*samples, unit=unit))]
                self.assertEqual(self.folded(f"-time_range={step}ns:{2 * step}ns", *source), "b 1")
                self.assertIn(key, self.output("-tags", *source))
                self.output("-proto", "-output=again", *source)
                for raw in self.output("-raw", *source), self.output("-raw", "again"):
                    self.assertIn(f"{key}:[{first + 1}", raw)

    def test_each_thread_label_makes_threads(self):
        keys = ["thread id", "thread_id", "tid", "thread", "threadid", "thread name", "thread_name"]
        for key in [*keys, "goroutine_id"]:
            with self.subTest(key):
                samples = [("a", 2, {key: 0, "time": 0}), ("b", 1, {key: "io", "time": 0})]
                threads = [row[0] for row in self.slices(self.write("profile", pprof(*samples)))]
                self.assertEqual(threads, ["thread 0" if key in keys else "goroutine 0", "io"])

    def test_each_span_label_is_unsigned(self):
        for key in "span id", "span_id", "local root span id", "trace_id":
            with self.subTest(key):
                profile = self.write("profile", pprof(("a", 1, {key: -2}), ("b", 1, {key: 2})))
                self.assertEqual(self.folded(f"-span={2**64 - 2}", profile), "a 1")

    def test_a_range_needs_times_and_order(self):
        self.assertIn(
            "has no times", self.error("-top", "-time_range=1:", self.write("f", "a 1\n"))
        )
        self.assertIn("ends before it starts", self.error("-top", "-time_range=2:1", BREAKDOWN))

    def test_a_range_compares_with_the_rest(self):
        profile = self.write("p", pprof(("a", 6, {"time": 0}), ("b", 2, {"time": 5 * MS})))
        against_rest = ["-time_range=1ms:", "-compare_range", profile]
        self.assertEqual(self.folded(*against_rest), "a -6, b 2")
        self.assertEqual(self.folded("-normalize", *against_rest), "a -6, b 6")


class Breakdowns(TimeCase):
    def test_events_keep_their_times_and_threads_also_through_proto(self):
        self.output("-proto", "-output=again", BREAKDOWN)
        for source in BREAKDOWN, "again":
            rows = self.slices(source)
            self.assertEqual(
                sorted({(thread, start, length) for thread, _, start, length in rows}),
                [("thread 1", 10, 20), ("thread 2", 40, 20)],
            )
            for times, total in (":25ms", 15), ("25ms:0.04", 5), ("0.04:", 20):
                self.assertEqual(
                    self.folded(f"-time_range={times}", source).split()[-1], str(total * MS)
                )

    def test_events_with_no_values_share_the_total_exactly(self):
        events = (4, message((1, bytes([1, 2, 3]))))
        profile = self.write("profile", pprof(("a", 100, {}, events), more=[(15, "seconds")]))
        shares = [self.folded(f"-time_range={at}:{at + 1}", profile) for at in (1, 2, 3)]
        self.assertEqual(shares, ["a 33", "a 33", "a 34"])

    def test_field_15_is_a_link_where_there_are_no_breakdowns(self):
        profile = self.write("profile", pprof(("a", 1, {}), more=[(15, "https://example.com/doc")]))
        self.assertIn("https://example.com/doc", self.output("-top", profile))


class Exports(TimeCase):
    def test_trace_event_has_a_flame_chart_for_each_thread_also_through_proto(self):
        self.output("-proto", "-output=again", self.write("perf.txt", PERF))
        for source in "perf.txt", "again":
            self.assertEqual(
                self.slices(source),
                [
                    ("app 1", "main", 0, 20),
                    ("app 1", "parse", 0, 10),
                    ("app 1", "write", 10, 10),
                    ("io thread 2", "read", 5, 10),
                ],
            )

    def test_trace_event_puts_untimed_samples_end_to_end(self):
        self.assertEqual(
            [row[1:] for row in self.slices(self.write("f", "m;a 1000\nm;b 2000\n"))],
            [("m", 0, 3), ("a", 0, 1), ("b", 1, 2)],
        )

    def test_speedscope_has_a_profile_for_each_thread_in_time_order(self):
        written = json.loads(self.output("-speedscope", self.write("perf.txt", PERF)))
        names = [frame["name"] for frame in written["shared"]["frames"]]
        app, other = written["profiles"]
        self.assertEqual((app["name"], other["name"]), ("app 1", "io thread 2"))
        self.assertEqual((app["unit"], app["endValue"]), ("nanoseconds", 20 * MS))
        self.assertEqual(app["weights"], [10 * MS] * 2)
        stacks = [[names[frame] for frame in stack] for stack in app["samples"]]
        self.assertEqual(stacks, [["main", "parse"], ["main", "write"]])

    def test_speedscope_reads_back_the_same(self):
        fractions = self.write("f", "main;a 0.125\nmain 2\n")
        for source in BREAKDOWN, FIXTURES / "cases" / "awkward-names.pb.gz", fractions:
            with self.subTest(source.name):
                again = self.write("again", self.output("-speedscope", source))
                self.assertEqual(self.folded(again), self.folded(source))

    def test_speedscope_gets_no_negative_weight(self):
        written = json.loads(self.output("-speedscope", self.write("f", "a 3 5\n")))
        self.assertEqual(
            [(profile["name"], profile["weights"]) for profile in written["profiles"]],
            [("all samples", [5]), ("all samples [before]", [3])],
        )


@needs_corpus
class Corpus(TimeCase):
    SOURCES = (
        "cpuprofile/node-2023-hello.cpuprofile",
        "perf-script/speedscope-forks.txt",
        "speedscope/brook-os.json.gz",
        "ghc-eventlog/eventlog2html-ghc.eventlog",
    )

    def test_heatmaps_add_up(self):
        for source in self.SOURCES:
            with self.subTest(source):
                heatmap = json.loads(get(self.serve(CORPUS / source)[1] + "/api/v1/heatmap"))
                self.assertEqual(sum(heatmap["values"]), heatmap["total"])

    def test_taghide_takes_the_labels_off_the_slices(self):
        log = CORPUS / "ghc-eventlog/eventlog2html-ghc.eventlog"
        for flags, has_labels in ([], True), (["-taghide=."], False):
            events = json.loads(self.output("-trace_event", *flags, log))["traceEvents"]
            self.assertEqual(any("args" in e for e in events if e["ph"] == "X"), has_labels)

    def test_the_slices_of_a_thread_nest_as_perfetto_requires(self):
        for source in self.SOURCES:
            events = json.loads(self.output("-trace_event", CORPUS / source))["traceEvents"]
            slices = [
                (e["tid"], round(e["ts"] * 1000), -round(e["dur"] * 1000))
                for e in events
                if e["ph"] == "X"
            ]
            self.assertGreater(len(slices), 100)
            around = []
            for thread, start, negated_length in sorted(slices):
                while around and around[-1] <= (thread, start):
                    around.pop()
                around.append((thread, start - negated_length))
                self.assertEqual(around[-1], min(around[-2:]), source)
