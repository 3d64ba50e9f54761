"""Runs the fuzzer's targets one after another. `./dev fuzz` builds it and calls this.

An input that fails lands in tests/fuzz/findings/TARGET, where the unit tests replay it.
"""

import argparse
import base64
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
SEED_FOLDERS = [HERE / "seeds", ROOT / "tests" / "fixtures", ROOT.parent / "shared" / "corpus"]
# An eventlog's header alone takes 3 kB.
LONGEST_INPUT = {"ghc_eventlog": 24_000, "object": 24_000, "text": 512, "request": 256}
USUAL_LONGEST_INPUT = 4096
MOST_SEEDS_OF_A_FOLDER = 40


def layers_of(content: bytes) -> Iterator[bytes]:
    """The content, and what is packed inside it."""
    yield content
    if content.startswith(b"\x1f\x8b"):
        yield from layers_of(gzip.decompress(content))
    for payload in re.findall(rb'id="profscope-\w+">([\w+/=]+)<', content):
        yield from layers_of(base64.b64decode(payload))


def seed_files() -> Iterator[Path]:
    for source in SEED_FOLDERS:
        for parent, _, names in os.walk(source):
            yield from (Path(parent, name) for name in sorted(names)[:MOST_SEEDS_OF_A_FOLDER])


def collect_seeds(folder: Path) -> None:
    """Every target gets every seed; libFuzzer keeps those that reach new code."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in seed_files():
        whole = path.read_bytes()
        for content in whole.splitlines() if path.suffix == ".lines" else layers_of(whole):
            head = content[: max(LONGEST_INPUT.values())]
            (folder / hashlib.sha256(head).hexdigest()[:16]).write_bytes(head)


def fuzz(folder: Path, target: str, seconds: int) -> bool:
    grown = folder / "corpus" / target
    findings = HERE / "findings" / target
    log = folder / f"{target}.log"
    grown.mkdir(parents=True, exist_ok=True)
    findings.mkdir(parents=True, exist_ok=True)
    options = {
        "artifact_prefix": f"{findings}/",
        "dict": HERE / "dictionary",
        "entropic": 0,  # with this much code to cover, its bookkeeping took two thirds of the time
        "max_len": LONGEST_INPUT.get(target, USUAL_LONGEST_INPUT),
        "max_total_time": seconds,
        "print_final_stats": 1,
        "print_funcs": 0,
        "report_slow_units": 60,
        "timeout": 60,
    }
    command = [str(folder / "fuzzer"), f"--target={target}", str(grown), str(folder / "seeds")]
    command += [f"-{name}={value}" for name, value in options.items()]
    environment = {"UBSAN_OPTIONS": "print_stacktrace=1"} | dict(os.environ)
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
    parser.add_argument("--seconds", type=int, default=300, help="for each target")
    arguments = parser.parse_intermixed_args()
    collect_seeds(arguments.folder / "seeds")
    listing = subprocess.check_output([arguments.folder / "fuzzer"], text=True)
    targets = arguments.targets or listing.split()
    passed = [fuzz(arguments.folder, target, arguments.seconds) for target in targets]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
