"""Opening a large trace, beside Python's json.load, which only parses it."""

import json
import random
import sys
from pathlib import Path

from harness import Bench

NAMES = ["RunTask", "FunctionCall", "Layout", "Paint", "MinorGC", "ParseHTML", "TimerFire"]


def write_trace(path: Path, megabytes: int) -> None:
    """Seeded. Nested spans on eight threads, with the members that Chrome gives each."""
    rng = random.Random(1)
    with path.open("w") as out:

        def write_span(thread: int, start: int, depth: int) -> int:
            end = start + rng.randrange(1, 50)
            for _ in range(rng.randrange(4) if depth < 6 else 0):
                end = write_span(thread, end, depth + 1) + rng.randrange(1, 50)
            event = {"args": {}, "cat": "devtools.timeline", "dur": end - start}
            event |= {"name": rng.choice(NAMES), "ph": "X", "pid": 6543, "tdur": end - start}
            event |= {"tid": thread, "ts": 9_632_403_026 + start, "tts": start}
            out.write(json.dumps(event, separators=(",", ":")) + ",\n")
            return end

        out.write('{"traceEvents":[')
        clocks = [0] * 8
        while out.tell() < megabytes * 1_000_000:
            for thread, clock in enumerate(clocks):
                clocks[thread] = write_span(6543 + thread, clock + 100, 0)
        out.write("{}]}")


def run(bench: Bench) -> None:
    megabytes = 5 if bench.quick else 500
    path = bench.folder / f"trace-{megabytes}.json"
    if not path.exists():
        write_trace(path, megabytes)
    load = "import json, sys; json.load(open(sys.argv[1]))"
    bench.row(
        f"`-top`, {megabytes} MB of trace events",
        bench.command([bench.profscope, "-top", path], runs=1),
        "Python's json.load",
        bench.command([sys.executable, "-c", load, path], runs=1),
    )
