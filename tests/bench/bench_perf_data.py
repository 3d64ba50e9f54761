"""`-top` of perf.data files that are recorded here, beside `perf report` and pprof."""

import random
import re
import subprocess
from collections import Counter
from pathlib import Path

from harness import Arguments, Bench

LAYERS, WIDTH = 16, 60
PERIOD_NANOSECONDS = 40_000


def program_source() -> str:
    """Seeded. Each function does some work, and calls one or two of the layer below."""
    rng = random.Random(1)
    lines = ["#include <stdlib.h>", "#include <time.h>", "static volatile unsigned sink;"]
    for layer in reversed(range(LAYERS)):
        for index in range(WIDTH):
            callees = rng.sample(range(WIDTH), rng.choice([1, 1, 2])) if layer + 1 < LAYERS else []
            calls = "".join(f"step_{layer + 1}_{callee}(); " for callee in callees)
            work = f"for (volatile int i = 0; i < {rng.randrange(20, 400)}; ++i) sink += i;"
            lines.append(f"void step_{layer}_{index}(void) {{ {calls}{work} }}")
    roots = "".join(f"step_0_{index}(); " for index in range(WIDTH))
    until = "clock() < atof(arguments[1]) * CLOCKS_PER_SEC"
    lines.append(f"int main(int count, char** arguments) {{ while ({until}) {{ {roots}}} }}")
    return "\n".join(lines) + "\n"


def record(path: Path, command: Arguments) -> None:
    event = ["-e", "cpu-clock:u", "-c", str(PERIOD_NANOSECONDS)]
    perf: Arguments = ["perf", "record", "-q", "-N", "-g", *event, "-o", path]
    subprocess.run([*perf, *command], cwd=path.parent, check=True)


def record_program(folder: Path, samples: int) -> Path:
    path = folder / f"perf-{samples}.data"
    if not path.exists():
        (folder / "layers.c").write_text(program_source())
        flags = ["-O1", "-g", "-fno-inline", "-fno-omit-frame-pointer"]
        subprocess.run(["cc", *flags, "layers.c", "-o", "layers"], cwd=folder, check=True)
        seconds = 1.15 * samples * PERIOD_NANOSECONDS / 1e9  # some fall in the kernel
        record(path, ["./layers", str(seconds)])
    return path


def perf_report(path: Path) -> Arguments:
    return ["perf", "report", "--stdio", "--no-children", "-g", "none", "-i", path]


def counts(command: Arguments, row: str) -> Counter[str]:
    """By function. `row` matches a line of the report, and captures its count and name."""
    report = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
    sums: Counter[str] = Counter()
    for count, name in re.findall(row, report, re.MULTILINE):
        sums[name] += int(count)
    return sums


def one_program(bench: Bench) -> None:
    wanted = 5000 if bench.quick else 500_000
    path = record_program(bench.folder, wanted)
    ours: Arguments = [bench.profscope, "-top", path]
    peer = perf_report(path)

    every_row = ["-sample_index=samples", "-noinlines", "-nodefraction=0", "-nodecount=0"]
    our_counts = counts([bench.profscope, "-top", *every_row, path], r"^ *(\d+) .*% +(\S+)$")
    peer_counts = counts([*peer, "-n"], r"^ *[\d.]+% +(\d+) .* \[\.\] (\S+)")
    # Of the few samples in libc, the two may choose different aliases.
    own = [name for name in our_counts | peer_counts if re.fullmatch(r"main|step_\w+", name)]
    samples = peer_counts.total()
    if (
        not own
        or our_counts.total() != samples
        or any(our_counts[n] != peer_counts[n] for n in own)
    ):
        raise RuntimeError("profscope and perf report count differently")
    if samples < wanted and not bench.quick:
        raise RuntimeError(f"perf recorded only {samples} samples; delete {path} and try again")
    bench.row(
        f"`-top`, perf.data of {samples:,} call chains ({path.stat().st_size >> 20} MB)",
        bench.command(ours),
        "`perf report`",
        bench.command(peer),
    )


def go_build(bench: Bench) -> None:
    """A real long recording. pprof cannot read perf.data, so it gets the same as profile.proto."""
    package = "errors" if bench.quick else "net/http"
    path = bench.folder / f"build-{Path(package).name}.data"
    if not path.exists():
        record(path, ["go", "build", "-a", package])
    samples = counts([*perf_report(path), "-n"], r"^ *[\d.]+% +(\d+) .* \[\.\] (\S+)").total()
    bench.row(
        f"`-top`, a Go build, {samples:,} call chains ({path.stat().st_size >> 20} MB)",
        bench.command([bench.profscope, "-top", path]),
        "`perf report`",
        bench.command(perf_report(path)),
    )
    converted = path.with_suffix(".pb.gz")
    bench.command([bench.profscope, "-proto", f"-output={converted}", path], 1)
    bench.row(
        "The same as profile.proto",
        bench.command([bench.profscope, "-top", converted]),
        "pprof",
        bench.command([*bench.pprof(), "-top", converted], 1),
    )


def run(bench: Bench) -> None:
    one_program(bench)
    go_build(bench)
