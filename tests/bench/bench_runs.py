"""Comparing 100 runs a side, beside merging the same files."""

from harness import Bench


def run(bench: Bench) -> None:
    if not bench.corpus.is_dir():
        return
    count = 3 if bench.quick else 100
    fleet = sorted((bench.corpus / "fleet").glob("*"), key=lambda path: -path.stat().st_size)
    base, branch = fleet[0 : 2 * count : 2], fleet[1 : 2 * count : 2]
    program = [str(bench.profscope), "-symbolize=none"]
    merging = bench.command([*program, "-top", *base, *branch], 15)
    gate = ["-compare", "-runs", "-max_increase=1000%", *(f"-diff_base={path}" for path in base)]
    comparing = bench.command([*program, *gate, *branch], 15)
    bench.row(f"`-compare -runs`, {count} runs a side", comparing, "merging them", merging)
    trend = bench.command([*program, "-trend", *base, *branch], 15)
    bench.row(f"`-trend`, {2 * count} runs", trend, "merging them", merging)
