"""A real Haskell program, and plain readings of GHC's output to compare profscope's with."""

import atexit
import functools
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from decimal import Decimal

from support import ROOT

LEAK_SOURCE = ROOT / "tests/e2e/programs/Leak.hs"
# A census at every collection, and few collections but those that the program asks for.
EVERY_COLLECTION = ["-i0", "-A64m"]


@functools.cache
def leak_program():
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    flags = ["-v0", "-prof", "-fprof-auto", "-threaded", "-eventlog", "-rtsopts"]
    subprocess.run(
        ["ghc", *flags, "-outputdir", folder, "-o", f"{folder}/leak", LEAK_SOURCE], check=True
    )
    return f"{folder}/leak"


def hp_totals(text):
    """The total of each whole census of a .hp file."""
    bodies = re.findall(r"^BEGIN_SAMPLE \S+\n(.*?)^END_SAMPLE", text, re.M | re.S)
    return [sum(int(line.split()[-1]) for line in body.splitlines()) for body in bodies]


class ShownLog:
    """Sums over what `ghc-events show` prints."""

    def __init__(self, path):
        text = subprocess.check_output(["ghc-events", "show", path], text=True, errors="replace")
        self.running, self.collecting = Counter(), Counter()  # by thread; by capability
        self.generations, self.residency, self.ticks = Counter(), [], 0
        since = {}
        for time, capability, event in re.findall(r"^ *(\d+): (?:cap (\d+): )?(.*)", text, re.M):
            if event.startswith(("running thread", "starting GC")):
                since[capability] = int(time)
            elif event.startswith("stopping thread"):
                self.running[event.split()[2]] += int(time) - since.pop(capability)
            elif event == "finished GC":
                self.collecting[f"capability {capability}"] += int(time) - since.pop(capability)
            elif found := re.match(r"GC stats .* generation (\d+)", event):
                self.generations[found[1]] += 1
            elif event.startswith("start heap prof sample"):
                self.residency.append(0)
            elif found := re.match(r"heap prof sample \d+, residency (\d+)", event):
                self.residency[-1] += int(found[1])
            elif event.startswith("cap no"):
                self.ticks += 1


def series_totals(rows):
    """The total at each time of the rows of -series."""
    totals = Counter()
    for row in rows:
        totals[Decimal(row["time"])] += int(row["value"])
    return totals
