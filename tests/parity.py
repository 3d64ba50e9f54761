#!/usr/bin/env python3
"""Compares the text reports with pprof's, and accepts exactly the listed differences.

The checker and its corpus are in a `shared` folder beside the checkout. The differences are in
parity_exceptions.txt, and docs/compatibility.md explains them.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
EXCEPTIONS = ROOT / "tests" / "parity_exceptions.txt"
SUMMARY = re.compile(r"(\d+) of (\d+) reports the same as pprof's.*")


def listed_exceptions() -> set[str]:
    lines = EXCEPTIONS.read_text().splitlines()
    return {line for line in lines if line and not line.startswith("#")}


def differences(lines: list[str], corpus: Path) -> dict[str, list[str]]:
    """The checker's indented detail under each command, with paths relative to the corpus."""
    found: dict[str, list[str]] = {}
    detail: list[str] = []
    for line in lines:
        if line.startswith("  "):
            detail.append(line)
        else:
            detail = found.setdefault(line.replace(f"{corpus}/", ""), [])
    return found


def complaints(found: dict[str, list[str]], accepted: set[str]) -> list[str]:
    unexpected = [
        "\n".join([command, *detail])
        for command, detail in found.items()
        if command not in accepted or detail == ["  failed or timed out"]
    ]
    stale = [f"{command}\n  is listed, but is the same" for command in accepted - found.keys()]
    return unexpected + sorted(stale)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", type=Path, default=ROOT / "build" / "profscope")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    shared = options.shared.resolve()
    checker = shared / "tools" / "parity"
    if not checker.exists():
        sys.exit(f"{checker} does not exist")

    command = [checker, options.program.resolve(), f"--seed={options.seed}", "--show=1000000"]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout
    *lines, summary = output.decode(errors="replace").removesuffix("\n").split("\n")
    counts = SUMMARY.fullmatch(summary)
    if counts is None or int(counts[2]) == 0:
        sys.exit(f"the checker compared nothing: {summary}")

    problems = complaints(differences(lines, shared / "corpus"), listed_exceptions())
    print(*problems, summary, sep="\n")
    if not problems:
        print(f"The other {int(counts[2]) - int(counts[1])} are listed in {EXCEPTIONS.name}")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
