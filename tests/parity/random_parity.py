#!/usr/bin/env python3
"""Compares profscope's reports with pprof's, on seeded random profiles and options."""

import argparse
import difflib
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from random_legacy import RandomLegacyProfile
from random_profile import RandomProfile

REPORTS = ["-top"] * 4 + ["-tree", "-tree", "-peek=a", "-traces", "-tags", "-raw", "-comments"]
DRAWINGS = ["-dot"]  # compared by their nodes and edges
WRITTEN_REPORTS = ["-proto", "-topproto"]  # compared by what pprof prints of the file
PATTERNS = ["main", "^parse$", "(?i)parse|free", "ns::f$", r"\.c", "app", "libc", "^$", "a", "none"]
TAG_FILTERS = [
    *("route=/a", "/a,x", "route=/a,/b", "thread:1", "thread=1", "=/b", "route=", "1", "-4kb:"),
    *("bytes=1kb:", ":1536b", "1kb:2kb", "1ms:1s", "depth=2:", "1kb:1s", "+1", "1depth", "1:2:3"),
]
KEYS = ["route", "bytes", "thread,route", "depth", "ms,", "timestamp", "none"]
OPTION_GROUPS = [
    ["-functions", "-filefunctions", "-files", "-lines", "-addresses"],
    ["-lines -showcolumns", "-addresses -noinlines", "-noinlines"],
    ["-cum"],
    ["-mean"],
    ["-drop_negative"],
    ["-relative_percentages"],
    ["-compact_labels", "-call_tree", "-trim=false", "-buildid=77", "-add_comment=added"],
    ["-sample_index=0", "-sample_index=cpu", "-sample_index=inuse_space"],
    ["-trim_path=/src", "-trim_path=dir:/src/x/", "-source_path=/home/src"],
    [f"-nodecount={count}" for count in (0, 1, 3, 6, -2)],
    [f"-nodefraction={share}" for share in (0, 0.1, 0.4, 2, -0.1)],
    [f"-edgefraction={share}" for share in (0, 0.1, 0.4)],
    [f"-divide_by={divisor}" for divisor in (7, 0.25, 1e6, -2)],
    [f"-unit={unit}" for unit in ("auto", "ms", "MB", "seconds", "B", "count", "things", "")],
    *(
        [f"-{option}={pattern}" for pattern in PATTERNS]
        for option in ("focus", "ignore", "hide", "show", "show_from", "prune_from")
    ),
    [f"-{option}={test}" for option in ("tagfocus", "tagignore") for test in TAG_FILTERS],
    [f"-{option}={key}" for option in ("tagshow", "taghide") for key in ("route", "e$", "base")],
    [f"-tagroot={keys}" for keys in KEYS],
    [f"-tagleaf={keys}" for keys in KEYS],
]
SOURCES = ["0"] * 5 + ["0 1", "0 1 2", "-base=1 0", "-diff_base=1 0", "-normalize -diff_base=1 0"]
PEER_TRIES = 25  # pprof breaks some ties by the order of a hash table, which changes with each run


def run(program: str, arguments: list[str], folder: Path, peer: str) -> bytes | None:
    is_written = arguments[0] in WRITTEN_REPORTS
    command = [program, "-symbolize=none", *["-output=written"] * is_written, *arguments]
    done = subprocess.run(command, cwd=folder, env=os.environ | {"TZ": "UTC"}, capture_output=True)
    if done.returncode != 0:
        return None
    if is_written:
        return run(peer, ["-traces", "-addresses", "written"], folder, peer)
    if arguments[0] in DRAWINGS:
        if program == peer and re.search(rb"\bN0\b", done.stdout):
            return None  # It drew an edge to a node that it left out.
        tips = re.findall(rb'^N\d+ (?:-> N\d+ )?\[.*? tooltip="(.*?)"', done.stdout, re.MULTILINE)
        texts = (re.sub(r"\t|\\l", " ", tip.decode(errors="replace")) for tip in tips)
        return "\n".join(sorted(texts)).encode()
    return done.stdout


def write_case(seed: int, folder: Path) -> list[str]:
    """Writes the profiles of a case, and returns its arguments."""
    dice = random.Random(seed)
    kind = RandomLegacyProfile if seed % 4 == 0 else RandomProfile
    for member in range(3):
        (folder / str(member)).write_bytes(kind(seed, member).encode())
    options = [dice.choice(group) for group in dice.sample(OPTION_GROUPS, dice.randint(0, 4))]
    if any(option.startswith(("-tagshow", "-taghide")) for option in options):
        # pprof would forget which samples are the base's: see docs/compatibility.md.
        options = [option for option in options if option != "-relative_percentages"]
    report = dice.choice(REPORTS + DRAWINGS + WRITTEN_REPORTS)
    # In first place of several, `go tool pprof` takes a legacy CPU profile for an executable.
    sources = "0" if (folder / "0").read_bytes()[0] == 0 else dice.choice(SOURCES)
    return [report, *" ".join([*options, sources]).split()]


def compare(program: str, peer: str, arguments: list[str], folder: Path) -> str | None:
    """The difference, if any; None where pprof fails or does not agree with itself."""
    got = run(program, arguments, folder, peer)
    wanted = set()
    for _ in range(PEER_TRIES):
        if (want := run(peer, arguments, folder, peer)) is None:
            return None
        if want == got:
            return ""
        wanted.add(want)
    if len(wanted) > 1:
        return None
    sides = [text.decode(errors="replace").split("\n") for text in (*wanted, got or b"failed")]
    lines = list(difflib.unified_diff(*sides, n=1, lineterm=""))
    return "\n  ".join([shlex.join(arguments), *lines[2:14]])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=os.path.abspath)
    parser.add_argument("pprof", type=os.path.abspath)
    parser.add_argument("--seed", type=int, default=1, help="of the first case")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--keep", type=Path, help="a folder to leave the last case's profiles in")
    options = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        for seed in range(options.seed, options.seed + options.count):
            results.append(
                compare(options.program, options.pprof, write_case(seed, folder), folder)
            )
            if results[-1]:
                print(f"--seed {seed}: {results[-1]}", flush=True)
    same, left_out = results.count(""), results.count(None)
    print(f"{same} of {len(results) - left_out} reports the same as pprof's ({left_out} left out)")
    return 0 if 0 < same == len(results) - left_out else 1


if __name__ == "__main__":
    sys.exit(main())
