"""Runs the benchmarks and prints a Markdown table."""

import argparse
import importlib
from pathlib import Path

from harness import Bench


def main() -> None:
    known = sorted(path.stem[len("bench_") :] for path in Path(__file__).parent.glob("bench_*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of: {', '.join(known)}")
    parser.add_argument("--quick", action="store_true", help="only check that they run")
    arguments = parser.parse_args()
    bench = Bench(arguments.quick)
    bench.folder.mkdir(parents=True, exist_ok=True)
    print("| Work | profscope | Peer | Ratio |\n|---|---|---|---|")
    for name in arguments.names or known:
        importlib.import_module(f"bench_{name}").run(bench)


if __name__ == "__main__":
    main()
