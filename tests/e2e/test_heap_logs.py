"""massif's and heaptrack's files, held against ms_print and heaptrack_print."""

import csv
import gzip
import json
import re
import subprocess
from collections import Counter
from pathlib import Path

from support import Case, get
from test_call_graphs import PUBLIC, needs_public_files


def number(text):
    return int(text.replace(",", ""))


class HeapLogCase(Case):
    def record(self, *tool):
        source = Path(__file__).parent / "programs" / "churn.cpp"
        subprocess.run(["c++", "-g", "-O1", "-o", self.folder / "churn", source], check=True)
        subprocess.run(
            [*tool, "./churn"], cwd=self.folder, env=self.env, check=True, capture_output=True
        )

    def top(self, *arguments):
        reply = json.loads(self.output("-top", "-json", "-trim=false", *arguments))
        return reply["total"], {row["name"]: row["cum"] for row in reply["rows"]}


class MassifTest(HeapLogCase):
    def check_against_ms_print(self, path):
        text = subprocess.check_output(["ms_print", "--threshold=0", path], text=True)
        rows = re.findall(
            r"^ *\d+((?: +[\d,]+){5})\n([\d.]+% .*\n(?:(?:->|[| ]+(?:->|$)).*\n)*)?",
            text,
            re.MULTILINE,
        )
        snapshots = [([number(field) for field in row.split()], tree) for row, tree in rows]
        self.assertEqual(len(snapshots), int(re.search(r"Number of snapshots: (\d+)", text)[1]))

        _, url = self.serve(path)
        heap = json.loads(get(url + "/api/v1/heap"))
        readings = {reading["name"]: reading["value"] for reading in heap["readings"]}
        stacks = readings.get("stacks", [0] * len(snapshots))
        totals = [sum(sizes) for sizes in zip(readings["heap size"], stacks, strict=True)]
        self.assertEqual(totals, [fields[1] for fields, _ in snapshots])
        self.assertEqual(readings["live bytes"], [fields[2] for fields, _ in snapshots])

        censuses = [(fields[2], tree) for fields, tree in snapshots if tree or not fields[2]]
        self.assertEqual(heap["censuses"]["total"], [size for size, _ in censuses])
        # The largest census: the size of each place that allocates.
        largest = max(censuses, key=lambda census: census[0])[1]
        places = Counter()
        for size, place in re.findall(
            r"^->\S+ \(([\d,]+)B\) 0x\w+: .*\((.*)\)$", largest, re.MULTILINE
        ):
            places[Path(place.removeprefix("in ")).name] += number(size)
        ours = json.loads(self.output("-top", "-json", "-lines", "-trim=false", path))["rows"]
        flat = [row["flat"] for row in ours if "threshold" not in row["name"]]
        self.assertEqual(sum(flat), places.total())
        for place, size in places.items():
            if ":" in place:
                self.assertEqual(sum(r["flat"] for r in ours if r["name"].endswith(place)), size)

    def test_massif(self):
        self.record("valgrind", "--tool=massif", "--massif-out-file=out", "--time-unit=ms")
        self.check_against_ms_print(self.folder / "out")
        _, cum = self.top("out")
        self.assertEqual((cum["spike"], cum["leak"]), (1 << 20, 40_000))
        self.assertEqual(self.run_profscope("-top", "out").stderr, "")

    @needs_public_files
    def test_public_files(self):
        for path in (PUBLIC / "massif").iterdir():
            content = path.read_bytes()
            with self.subTest(path.name):
                plain = gzip.decompress(content) if path.suffix == ".gz" else content
                self.check_against_ms_print(self.write("public", plain))


class HeaptrackTest(HeapLogCase):
    def check_against_heaptrack_print(self, path):
        for theirs, ours in [
            ("allocations", "alloc_objects"),
            ("temporary", "temporary_objects"),
            ("leaked", "leaked_space"),
            ("peak", "heap"),
        ]:
            command = ["heaptrack_print", "-f", path, "-p0", "-a0", "-T0", "-F", "stacks"]
            command += ["--disable-builtin-suppressions", f"--flamegraph-cost-type={theirs}"]
            subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
            total, cum = self.top(f"-sample_index={ours}", path)
            expected = Counter()
            with (self.folder / "stacks").open() as stacks:
                for line in stacks:
                    stack, _, cost = line.rpartition(" ")
                    if int(cost):
                        names = {frame.partition(" (")[0] for frame in stack.split(";")}
                        expected.update(dict.fromkeys(names | {None}, int(cost)))
            # heaptrack_print also takes the release of the very first allocation for temporary.
            self.assertIn(expected[None] - total, {0, 1} if theirs == "temporary" else {0}, ours)
            # These names are not C++, which heaptrack_print shortens in its own way.
            for name in "main", "index_words", "g_malloc", "FT_Load_Glyph":
                self.assertEqual(cum.get(name, 0), expected[name], (ours, name))

    def test_heaptrack(self):
        self.record("heaptrack", "-o", "log")
        (path,) = self.folder.glob("log.*")
        self.check_against_heaptrack_print(path)
        self.assertEqual(self.run_profscope("-top", "-strict", path).stderr, "")
        # No timestamp falls within the spike, and yet it is in the largest census.
        self.assertEqual(self.top(path)[1]["spike"], 1 << 20)
        self.assertEqual(self.top("-sample_index=alloc_space", path)[1]["spike"], 1 << 20)
        leaked = self.top("-sample_index=leaked_space", path)[1]
        self.assertEqual((leaked["leak"], leaked.get("spike")), (40_000, None))
        self.assertRegex(self.output("-list=^spike$", path), r"1MB +1MB +\d+:.*void spike")
        series = csv.DictReader(self.output("-series", path).splitlines())
        spike = [int(row["value"]) for row in series if row["band"] == "spike"]
        self.assertEqual((spike[0], max(spike), spike[-1]), (0, 1 << 20, 0))

    @needs_public_files
    def test_public_files(self):
        for path in (PUBLIC / "heaptrack").iterdir():
            with self.subTest(path.name):
                self.check_against_heaptrack_print(path)
