"""Measures commands side by side. A benchmark is a module bench_NAME.py with `run(bench)`."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
Arguments = Sequence[str | Path]


@dataclass
class Measured:
    seconds: float
    megabytes: float = 0.0

    def __str__(self) -> str:
        duration = f"{self.seconds:.2f} s" if self.seconds >= 1 else f"{self.seconds * 1e3:.1f} ms"
        return f"{duration}, {self.megabytes:.0f} MB" if self.megabytes else duration


def measure_once(command: Arguments) -> Measured:
    """Wall time and peak memory. GNU time reports the latter: a fork of Python would start big."""
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        done = subprocess.run(
            ["/usr/bin/time", "-f", "%M", "-o", report.name, *command],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        seconds = time.perf_counter() - start
        if done.returncode:
            raise RuntimeError(f"{command[:4]} failed: {done.stderr}")
        return Measured(seconds, int(report.read()) / 1024)


@dataclass
class Bench:
    quick: bool  # small inputs and one run: shows that a benchmark works, and nothing else
    profscope: Path = ROOT / "build" / "profscope"
    folder: Path = ROOT / "build" / "bench"  # inputs are kept here between runs
    corpus: Path = SHARED / "corpus"

    def pprof(self) -> list[str]:
        if named := os.environ.get("PPROF") or shutil.which("pprof"):
            return [named]
        if (SHARED / "tools" / "peer").exists():
            return [subprocess.check_output([SHARED / "tools" / "peer"], text=True).strip()]
        return ["go", "tool", "pprof"]

    def maker(
        self, samples: int, functions: int, timestamps: bool = False, stacks: int = 0
    ) -> list[str]:
        """The command that writes a seeded profile. With `stacks`, its samples repeat that many."""
        if self.quick:
            samples, functions, stacks = samples // 100, functions // 10, stacks // 100
        repeating = ["timestamps", stacks] if stacks else ["timestamps"] * timestamps
        return list(map(str, [ROOT / "build" / "make_profile", samples, functions, 1, *repeating]))

    def generated(
        self, samples: int, functions: int, timestamps: bool = False, stacks: int = 0
    ) -> Path:
        """That profile, gzipped."""
        maker = self.maker(samples, functions, timestamps, stacks)
        path = self.folder / f"{'-'.join(maker[1:])}.pb.gz"
        if not path.exists():
            plain = subprocess.check_output(maker)
            path.write_bytes(subprocess.check_output(["libdeflate-gzip", "-c"], input=plain))
        return path

    def long_recording(self) -> Path:
        return self.generated(10_000_000, 20_000, stacks=100_000)

    def command(self, command: Arguments, runs: int = 5) -> Measured:
        """Medians over the runs."""
        results = [measure_once(command) for _ in range(1 if self.quick else runs)]
        return Measured(
            statistics.median(result.seconds for result in results),
            statistics.median(result.megabytes for result in results),
        )

    def call(self, action: Callable[[int], object], runs: int = 5) -> Measured:
        """The median time of `action(run)`."""
        times = []
        for run in range(1 if self.quick else runs):
            start = time.perf_counter()
            action(run)
            times.append(time.perf_counter() - start)
        return Measured(statistics.median(times))

    def row(self, work: str, ours: Measured, peer_name: str, peer: Measured) -> None:
        speed = peer.seconds / ours.seconds
        ratio = f"{speed:.3g}x the speed" if speed >= 1 else f"{1 / speed:.3g}x the time"
        if ours.megabytes and peer.megabytes:
            ratio += f", {ours.megabytes / peer.megabytes:.3g}x the memory"
        print(f"| {work} | {ours} | {peer_name}: {peer} | {ratio} |", flush=True)

    def note(self, work: str, figure: str) -> None:
        print(f"| {work} | {figure} | | |", flush=True)
