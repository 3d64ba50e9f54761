"""Runs the fuzzer's targets one after another. `./dev fuzz` builds it and calls this.

An input that fails lands in tests/fuzz/findings/TARGET, where the unit tests replay it.
"""

import argparse
import gzip
import hashlib
import os
import re
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PROFILE_FOLDERS = [HERE / "seeds/profiles", ROOT / "tests/fixtures", ROOT.parent / "shared/corpus"]
# Just room for the seeds: a short input runs faster, and each mutation counts for more.
USUAL_LONGEST_INPUT = 1024
LONGEST_INPUT = {
    "commands": 256,
    "ghc_eventlog": 2048,
    "ghc_prof": 4096,
    "jfr": 2048,
    "object": 4096,
    "otlp": 2048,
    "otlp_json": 4096,
    "perf_data": 4096,
    "pprof": 2048,
    "regions": 2048,
    "request": 256,
    "text": 512,
}
MOST_SEEDS_OF_A_FOLDER = 40
ENVIRONMENT = {
    # Recording where memory was allocated is slow. Running the fuzzer on a finding shows it.
    "ASAN_OPTIONS": "malloc_context_size=0:quarantine_size_mb=16",
    "UBSAN_OPTIONS": "print_stacktrace=1",
    "TMPDIR": "/dev/shm",  # `object` writes each input to a file, and would wait for the disk
}


def seeds_in(path: Path) -> list[bytes]:
    content = path.read_bytes()
    if path.suffix == ".lines":
        return content.splitlines()
    return [content, gzip.decompress(content)] if path.suffix == ".gz" else [content]


def seed_files(target: str) -> Iterator[Path]:
    """A reader is offered every profile, and libFuzzer keeps those that reach new code."""
    own = HERE / "seeds" / target
    for source in [own] if own.is_dir() else PROFILE_FOLDERS:
        for parent, _, names in os.walk(source):
            yield from (Path(parent, name) for name in sorted(names)[:MOST_SEEDS_OF_A_FOLDER])


def collect_seeds(target: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for path in seed_files(target):
        for content in seeds_in(path):
            head = content[: LONGEST_INPUT.get(target, USUAL_LONGEST_INPUT)]
            (folder / hashlib.sha256(head).hexdigest()[:16]).write_bytes(head)


def fuzz(folder: Path, target: str, seconds: int) -> bool:
    grown = folder / "corpus" / target
    seeds = folder / "seeds" / target
    findings = HERE / "findings" / target
    log = folder / f"{target}.log"
    collect_seeds(target, seeds)
    grown.mkdir(parents=True, exist_ok=True)
    findings.mkdir(parents=True, exist_ok=True)
    options = {
        "artifact_prefix": f"{findings}/",
        "dict": HERE / "dictionary",
        "entropic": 0,  # with this much code to cover, its bookkeeping took two thirds of the time
        "malloc_limit_mb": 256,  # no input is long enough to need more
        "max_len": LONGEST_INPUT.get(target, USUAL_LONGEST_INPUT),
        "print_final_stats": 1,
        "print_funcs": 0,
        "report_slow_units": 1_000_000,
        "timeout": 0,  # the fuzzer has its own, in CPU time
    }
    command = [str(folder / "fuzzer"), f"--target={target}", f"--cpu_seconds={seconds}"]
    command += [str(grown), str(seeds)]
    command += [f"-{name}={value}" for name, value in options.items()]
    environment = ENVIRONMENT | dict(os.environ)
    began, cpu_before = time.monotonic(), children_cpu_time()
    with log.open("wb") as output:
        status = subprocess.run(command, stderr=output, env=environment, check=False).returncode
    runs = re.findall(r"number_of_executed_units: (\d+)", log.read_text(errors="replace"))
    print(
        f"{target}: {'ok' if status == 0 else f'FAILED, see {log}'};"
        f" {time.monotonic() - began:.0f} s, {children_cpu_time() - cpu_before:.0f} s of CPU,"
        f" {runs[-1] if runs else 0} executions",
        flush=True,
    )
    return status == 0


def children_cpu_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the build folder that holds the fuzzer")
    parser.add_argument("targets", nargs="*", help="by default, all of them")
    parser.add_argument("--seconds", type=int, default=300, help="of CPU time, for each target")
    arguments = parser.parse_intermixed_args()
    listing = subprocess.check_output([arguments.folder / "fuzzer"], text=True)
    targets = arguments.targets or listing.split()
    passed = [fuzz(arguments.folder, target, arguments.seconds) for target in targets]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
