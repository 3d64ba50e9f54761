"""Runs a folder's unittest modules side by side. Prints the failures, then the counts."""

import argparse
import os
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PATIENCE_SECONDS = 900


def run_here(module: Path, counts: Path) -> None:
    sys.path.insert(0, str(module.parent))
    result = unittest.TextTestRunner(verbosity=2).run(
        unittest.defaultTestLoader.loadTestsFromName(module.stem)
    )
    # A test with several failed subtests counts once.
    failed = {getattr(test, "test_case", test).id() for test, _ in result.failures + result.errors}
    passed = max(result.testsRun - len(failed) - len(result.skipped), 0)
    counts.write_text(f"{passed} {len(failed)} {len(result.skipped)}")


def run_in_child(module: Path) -> Counter[str]:
    with tempfile.NamedTemporaryFile("r") as counts, tempfile.TemporaryFile() as log:
        try:
            subprocess.run(
                [sys.executable, __file__, module, "--counts", counts.name],
                cwd=module.parent,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                timeout=PATIENCE_SECONDS,
            )
        except subprocess.TimeoutExpired:
            log.write(f"\nno end after {PATIENCE_SECONDS} s\n".encode())
        passed, failed, skipped = map(int, counts.read().split() or (0, 1, 0))
        if failed:
            log.seek(0)
            lines = log.read().decode(errors="replace").splitlines()
            shown = [line for line in lines if not line.endswith(" ... ok")]
            print("\n".join([f"{module.name} failed:", *shown]), flush=True)
    return Counter(passed=passed, failed=failed, skipped=skipped)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("pattern", nargs="?", default="test_*.py")
    parser.add_argument("--counts", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.counts:
        run_here(arguments.folder, arguments.counts)
        return 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        modules = sorted(arguments.folder.glob(arguments.pattern))
        total = sum(pool.map(run_in_child, modules), Counter())
    counts = ", ".join(f"{total[kind]} {kind}" for kind in ("passed", "failed", "skipped"))
    print(f"{arguments.folder.name}: {counts}")
    return 0 if total["passed"] and not total["failed"] else 1


if __name__ == "__main__":
    sys.exit(main())
