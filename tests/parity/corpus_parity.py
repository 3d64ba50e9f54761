#!/usr/bin/env python3
"""Runs the parity check of the corpus, and asks pprof again wherever it found a difference.

That check trusts a report which pprof prints four times over. Where two rows tie, pprof orders
them by chance, so one time in sixteen it trusts the order that profscope did not choose.

    corpus_parity.py TOOLS_FOLDER PROGRAM [ARGUMENTS OF THE CHECK]
"""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from random_parity import compare


def main(tools: str, program: str, *arguments: str) -> int:
    command = [f"{tools}/parity", program, "--show=1000000", *arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    print(done.stdout, end="")
    cases = [shlex.split(line) for line in done.stdout.split("\n") if line.startswith("-")]
    peer = subprocess.check_output([f"{tools}/peer"], text=True).strip()
    with tempfile.TemporaryDirectory() as folder:
        for case in cases:
            if compare(os.path.abspath(program), peer, case, Path(folder)) != "":
                return 1
            print(f"pprof also prints what profscope does for {shlex.join(case)}")
    return 0 if cases else done.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
