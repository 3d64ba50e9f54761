"""Runs cProfile from Python's start to its exit.

`python -m cProfile` would hide the program's exit status, and cannot run `python -c`.
"""

import atexit
import cProfile
import os
import sys
from importlib.machinery import PathFinder


def run_hidden_sitecustomize() -> None:
    sys.path.remove(os.path.dirname(__file__))
    spec = PathFinder.find_spec(__name__)
    if spec and spec.loader:
        spec.loader.exec_module(sys.modules[__name__])


def start_profile(folder: str) -> None:
    profile = cProfile.Profile()

    def write() -> None:
        profile.dump_stats(os.path.join(folder, f"{os.getpid()}.pstats"))

    atexit.register(write)
    # A forked child would count again all that its parent has done so far.
    os.register_at_fork(after_in_child=profile.clear)  # type: ignore[attr-defined]
    profile.enable()


run_hidden_sitecustomize()
start_profile(os.environ["PROFSCOPE_RECORDING"])
