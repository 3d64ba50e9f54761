"""-top of real recordings, beside callgrind_annotate and heaptrack_print."""

import subprocess
import sys
from pathlib import Path

from harness import Arguments, Bench

# Python itself is the program: it parses a part of its library.
PARSE_LIBRARY = """
import ast, pathlib, sys
for path in sorted(pathlib.Path(ast.__file__).parent.glob("*.py"))[:int(sys.argv[1])]:
    ast.dump(ast.parse(path.read_bytes()))
"""
COMPILED = "int sum(int* a, int n) { int s = 0; while (n--) s += a[n] * n; return s; }\n"


def record(command: Arguments, source: str = "") -> None:
    subprocess.run(command, input=source, text=True, check=True, capture_output=True)


def compare(bench: Bench, what: str, path: Path, peer: Arguments) -> None:
    ours: Arguments = [bench.profscope, "-top", path]
    work = f"`-top`, {what} ({path.stat().st_size / 2**20:.0f} MB)"
    bench.row(work, bench.command(ours), f"`{peer[0]}`", bench.command([*peer, path], runs=3))


def run_callgrind(bench: Bench) -> None:
    path = bench.folder / ("quick.callgrind" if bench.quick else "clang.callgrind")
    if not path.exists():
        valgrind = ["valgrind", "--tool=callgrind", "--dump-instr=yes", "--collect-jumps=yes"]
        clang = ["clang", "-O2", "-g", "-S", "-o", "-", "-xc", "-"]
        program = ["true"] if bench.quick else clang
        record([*valgrind, f"--callgrind-out-file={path}", *program], COMPILED)
    compare(bench, "callgrind's recording of clang", path, ["callgrind_annotate", "--auto=no"])


def run_heaptrack(bench: Bench) -> None:
    files = 1 if bench.quick else 60
    stem = f"python-{files}-heaptrack"
    if not any(bench.folder.glob(f"{stem}.*")):
        python = [sys.executable, "-c", PARSE_LIBRARY, str(files)]
        record(["env", "PYTHONMALLOC=malloc", "heaptrack", "-o", bench.folder / stem, *python])
    path = next(bench.folder.glob(f"{stem}.*"))
    compare(bench, "heaptrack's recording of Python, compressed", path, ["heaptrack_print"])


def run(bench: Bench) -> None:
    run_callgrind(bench)
    run_heaptrack(bench)
