"""Folding `perf script` text, beside the Python script fold_perf_script.py."""

import random
import subprocess
import sys
from pathlib import Path

from harness import Arguments, Bench

OBJECTS = ["/usr/bin/server", "/usr/lib/x86_64-linux-gnu/libc.so.6", "[kernel.kallsyms]"]


def write_script(path: Path, samples: int) -> None:
    """Seeded. As in a real recording, call sites repeat and a leaf stops at any instruction."""
    rng = random.Random(1)

    def frame(function: int, offset: int) -> str:
        symbol = f"server::Stage{function % 97}::step_{function}+{offset:#x}"
        address = 0x55D000000000 + function * 1024 + offset
        return f"\t{address:16x} {symbol} ({OBJECTS[function % 3]})\n"

    callers = [""]
    for _ in range(5000):
        calls = (
            frame(rng.randrange(5000), rng.randrange(4) * 40) for _ in range(rng.randint(1, 5))
        )
        callers.append("".join(calls) + rng.choice(callers))
    with path.open("w") as out:
        for sample in range(samples):
            thread, caller = rng.randrange(16), int(len(callers) * rng.random() ** 3)
            out.write(f"worker {thread} 900/{901 + thread} [{thread % 8:03}] ")
            out.write(f"{5000 + sample / 4000:.6f}:     250000 cpu-clock: \n")
            out.write(frame(caller % 5000, rng.randrange(16) * 4) + callers[caller] + "\n")


def run(bench: Bench) -> None:
    samples = 2000 if bench.quick else 200_000
    path = bench.folder / f"perf-script-{samples}.txt"
    if not path.exists():
        write_script(path, samples)
    ours: Arguments = [bench.profscope, "-folded", path]
    baseline: Arguments = [sys.executable, Path(__file__).with_name("fold_perf_script.py"), path]
    folded = [sorted(subprocess.check_output(command).splitlines()) for command in (ours, baseline)]
    if folded[0] != folded[1]:
        raise RuntimeError("profscope and the baseline fold differently")
    bench.row(
        f"`-folded`, {samples:,} samples of `perf script` text ({path.stat().st_size >> 20} MB)",
        bench.command(ours),
        "fold_perf_script.py",
        bench.command(baseline, runs=3),
    )
