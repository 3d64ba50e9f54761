"""The web UI in Chromium: the first flame graph beside pprof's, and how it answers the hand."""

import json
import statistics
import subprocess
from pathlib import Path
from typing import Any

from harness import Bench, Measured
from servers import serving

DRIVER = Path(__file__).with_name("ui_driver.mjs")
# What each page has once its flame graph is drawn.
OUR_FLAME, PPROF_FLAME = ".breadcrumbs button", "#stack-chart .boxbg"
# Select, zoom, invert, fold and filter in the flame graph; then the table, the timeline and back.
KEYS = "ArrowDown ArrowDown ArrowDown Enter 0 i i o o r r f 2 ArrowDown 6 + 7 ArrowRight 1"


def drive(*arguments: str) -> Any:
    return json.loads(subprocess.check_output(["node", DRIVER, *arguments]))


def run(bench: Bench) -> None:
    def first_flame(url: str, selector: str, runs: int) -> Measured:
        runs = 1 if bench.quick else runs
        return Measured(drive("load", f"{url}/ui/flamegraph", selector, str(runs)))

    profile = bench.generated(100_000, 20_000)
    with serving([bench.profscope], profile) as url:
        ours = first_flame(url, OUR_FLAME, runs=5)
    with serving(bench.pprof(), profile) as url:
        peer = first_flame(url, PPROF_FLAME, runs=3)
    bench.row("Navigation to a drawn flame graph, 100,000 samples", ours, "pprof", peer)

    with serving([bench.profscope], bench.generated(1_000_000, 50_000)) as url:
        seen = drive("interact", f"{url}/ui/flamegraph", OUR_FLAME)
    for action in ("hovering", "typing"):
        bench.note(
            f"Longest main-thread task while {action}, 1,000,000 samples",
            f"{seen[action]['wall']:.1f} ms; {seen[action]['cpu']:.1f} ms of CPU time",
        )
    bench.note("Queries cancelled while typing", f"{seen['cancelled']} of {seen['queries']}")

    with serving([bench.profscope], bench.long_recording()) as url:
        runs = "1" if bench.quick else "5"
        presses = drive("keys", f"{url}/ui/flamegraph", OUR_FLAME, KEYS, runs)
    slowest = max(presses, key=lambda press: press["wall"])
    median = {part: statistics.median(press[part] for press in presses) for part in ("wall", "cpu")}
    for which, press in ("median", median), (f"slowest ({slowest['key']})", slowest):
        bench.note(
            f"A key to its frame, less the wait for the server, long recording: {which}",
            f"{press['wall']:.0f} ms; {press['cpu']:.0f} ms of the main thread's CPU time",
        )
