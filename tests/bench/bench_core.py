"""Loading, merging and answering requests, beside pprof."""

import itertools
import statistics
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path

from harness import Bench, Measured
from servers import serving

TOP = ["-top", "-symbolize=none"]
# Each of our routes, and the page of pprof's that shows the same.
REQUESTS = {"flame": "flamegraph", "top": "top", "graph": "graph"}
TURNS = 5
OUR_RUNS = 7  # in each turn, for one of pprof's
COLLECTION_SECONDS = 2  # pprof may still be collecting garbage after it has replied
FUNCTION_NUMBERS = itertools.count(1234)


def compare_top(bench: Bench, work: str, files: list[Path], runs: int, peer_runs: int) -> Measured:
    ours = bench.command([bench.profscope, *TOP, *files], runs)
    bench.row(work, ours, "pprof", bench.command([*bench.pprof(), *TOP, *files], peer_runs))
    return ours


def large_profiles(bench: Bench) -> None:
    million = bench.generated(1_000_000, 50_000)
    ours = compare_top(bench, "`-top`, 1,000,000 samples", [million], 9, 1)
    inflating = bench.command(["libdeflate-gunzip", "-c", million], 9)
    bench.row("the same", ours, "libdeflate-gunzip", inflating)
    larger = bench.command([bench.profscope, *TOP, bench.generated(10_000_000, 50_000)], 3)
    bench.row("`-top`, 10,000,000 samples", larger, "itself on 1,000,000", ours)


def real_profiles(bench: Bench) -> None:
    for name, runs in (("go-cpu-large.pb.gz", 15), ("go-cpu-sample.pb.gz", 51)):
        compare_top(bench, f"`-top`, {name}", [bench.corpus / "pprof" / name], runs, runs)
    fleet = sorted((bench.corpus / "fleet").glob("*"))
    once = compare_top(bench, f"`-top`, merging {len(fleet)} files", fleet, 15, 15)
    many = bench.command([bench.profscope, *TOP, *fleet * 30])
    bench.row("the same 30 times over", many, "itself on them once", once)


def fetch(url: str) -> bytes:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as reply:
        return bytes(reply.read())


def new_frame_filter() -> str:
    """One that no cache has seen. It matches one function, and so keeps nearly every sample."""
    return f"i=Method{next(FUNCTION_NUMBERS)}$"


def time_request(url: str) -> float:
    start = time.perf_counter()
    fetch(url)
    return time.perf_counter() - start


def in_turns(bench: Bench, *requests: Callable[[], str]) -> list[Measured]:
    """The median time of each. Taking turns lets a change in the machine's speed fall on all."""
    turns = [
        [time_request(request()) for request in requests] for _ in range(1 if bench.quick else 15)
    ]
    return [Measured(statistics.median(times)) for times in zip(*turns, strict=True)]


def time_requests(bench: Bench, ours: str, theirs: str) -> tuple[Measured, Measured]:
    """In turns, so that a change in the machine's speed falls on both."""
    our_times, their_times = [], []
    for _ in range(1 if bench.quick else TURNS):
        our_times += [time_request(f"{ours}?{new_frame_filter()}") for _ in range(OUR_RUNS)]
        their_times.append(time_request(f"{theirs}?{new_frame_filter()}"))
        time.sleep(0 if bench.quick else COLLECTION_SECONDS)
    return Measured(statistics.median(our_times)), Measured(statistics.median(their_times))


def requests(bench: Bench) -> None:
    profile = bench.generated(100_000, 20_000)
    with serving([bench.profscope], profile) as ours, serving(bench.pprof(), profile) as theirs:
        size = len(fetch(f"{ours}/api/v1/flame"))
        for view, page in REQUESTS.items():
            mine, peer = time_requests(bench, f"{ours}/api/v1/{view}", f"{theirs}/ui/{page}")
            bench.row(f"A {view} request with a new filter, 100,000 samples", mine, "pprof", peer)
        bench.note("The flame reply", f"{size / 1e3:.0f} kB")


def run(bench: Bench) -> None:
    large_profiles(bench)
    if bench.corpus.is_dir():
        real_profiles(bench)
    requests(bench)
