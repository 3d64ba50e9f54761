"""How often the gate is right on real `go test -bench` runs, beside benchstat if it is on PATH."""

import csv
import json
import os
import random
import shutil
import subprocess
from collections import Counter
from pathlib import Path

from harness import ROOT, Bench

SOURCE = ROOT / "tests" / "e2e" / "programs" / "parser" / "parser_test.go"
# The rounds of the checksum in each build.
BUILDS = {"base": 10, "identical": 10, "slower": 18, "slowest": 24}
LIMIT = 5
RUNS_A_SIDE = 10


def build(folder: Path, name: str) -> None:
    (folder / name).mkdir(parents=True)
    source = SOURCE.read_text().replace("Rounds = 10", f"Rounds = {BUILDS[name]}")
    (folder / SOURCE.name).write_text(source)
    subprocess.run(["go", "test", "-c", "-o", f"{name}.test", SOURCE.name], cwd=folder, check=True)


def record(folder: Path, name: str, number: int, iterations: int) -> None:
    flags = ["-test.bench=.", f"-test.benchtime={iterations}x"]
    command = [f"./{name}.test", *flags, f"-test.cpuprofile={name}/{number}.pb.gz"]
    (folder / name / f"{number}.txt").write_bytes(subprocess.check_output(command, cwd=folder))


def compare(
    bench: Bench, folder: Path, name: str, numbers: list[int]
) -> tuple[str, float, set[str]]:
    """The verdict, the percentage, and the functions that are marked as changed."""
    command = [str(bench.profscope), "-runs", "-json", f"-max_increase={LIMIT}%"]
    command += [f"-diff_base=base/{n}.pb.gz" for n in numbers]
    command += [f"{name}/{n}.pb.gz" for n in numbers]
    reply = json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)
    marked = {row["name"].split(".")[-1] for row in reply["rows"] if not row["noise"]}
    return reply["verdict"], reply["percent"], marked


def benchstat_fails(folder: Path, name: str, numbers: list[int]) -> bool:
    """By the gate's rule: significant, and over the limit."""
    for side in ("base", name):
        texts = ((folder / side / f"{n}.txt").read_text() for n in numbers)
        (folder / f"{side}.out").write_text("".join(texts))
    command = ["benchstat", "-format=csv", "base.out", f"{name}.out"]
    table = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    change = next(row[5] for row in csv.reader(table.splitlines()) if row and "Parse" in row[0])
    return change != "~" and float(change.rstrip("%")) > LIMIT


def report_rates(bench: Bench, folder: Path, name: str, rounds: int, draws: int) -> None:
    choose = random.Random(1)
    has_benchstat = shutil.which("benchstat") is not None
    counts: Counter[str] = Counter()
    for _ in range(draws):
        numbers = choose.sample(range(rounds), RUNS_A_SIDE)
        verdict, _, marked = compare(bench, folder, name, numbers)
        counts[verdict] += 1
        counts["any function marked"] += bool(marked)
        counts["checksum named"] += "checksum" in marked
        if has_benchstat:
            counts["benchstat fails"] += benchstat_fails(folder, name, numbers)
    _, percent, _ = compare(bench, folder, name, list(range(rounds)))
    rates = ", ".join(
        f"{what} {100 * count / draws:.0f}%" for what, count in sorted(counts.items())
    )
    bench.note(f"The {name} build, {percent:+.1f}% over all {rounds} rounds", rates)


def run(bench: Bench) -> None:
    rounds, draws, iterations = (RUNS_A_SIDE, 1, 100) if bench.quick else (40, 100, 5000)
    folder = bench.folder / "gate"
    shutil.rmtree(folder, ignore_errors=True)
    for name in BUILDS:
        build(folder, name)
    for number in range(rounds):
        for name in BUILDS:
            record(folder, name, number, iterations)
    bench.note("Load average while recording", f"{os.getloadavg()[0]:.1f}")
    for name in list(BUILDS)[1:]:
        report_rates(bench, folder, name, rounds, draws)
