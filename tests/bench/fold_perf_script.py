"""The baseline of bench_perf_script: folds `perf script` text line by line, as such scripts do."""

import re
import sys
from collections import Counter
from collections.abc import Iterable

HEADER = re.compile(r"\S.*?\s+\d+(?:/\d+)?\s+(?:\[\d+\]\s+)?\d+\.\d+:\s+(\d+)?\s*\S+:")
FRAME = re.compile(r"\s+[0-9a-f]+ (.+) \(.*\)$")
OFFSET = re.compile(r"\+0x[0-9a-f]+$")


def fold(lines: Iterable[str]) -> Counter[str]:
    totals: Counter[str] = Counter()
    stack: list[str] = []
    period = 0
    for line in lines:
        if frame := FRAME.match(line):
            stack.append(OFFSET.sub("", frame[1]))
        elif header := HEADER.match(line):
            period = int(header[1] or 1)
        elif stack:
            totals[";".join(reversed(stack))] += period
            stack.clear()
    return totals


if __name__ == "__main__":
    with open(sys.argv[1]) as text:
        for frames, total in sorted(fold(text).items()):
            print(frames, total)
