"""Queries on 1,000,000 timestamped samples beside a top query, and the memory that times take."""

from bench_core import TOP, fetch, new_frame_filter
from harness import Bench, Measured
from servers import serving

QUERIES = {
    "A top query on a time range": "top?limit=100&t=10:50",
    "An activity query": "activity?bars=500",
    "A heatmap query": "heatmap?rows=50",
    "A timeline query": "timeline?width=1200&rows=80",
    "A timeline query zoomed to 100 ms": "timeline?width=1200&rows=80&window=30:30.1",
    "A timeline query with all 64 threads open": "timeline?width=1200&rows=80&open=all",
}


def run(bench: Bench) -> None:
    timed = bench.generated(1_000_000, 50_000, timestamps=True)
    with serving([bench.profscope], timed) as url:

        def measure(query: str) -> Measured:
            """Each request has a new filter, which keeps nearly every sample."""
            return bench.call(lambda _: fetch(f"{url}/api/v1/{query}&{new_frame_filter()}"), 21)

        fetch(f"{url}/api/v1/meta")
        top = measure("top?limit=100")
        for work, query in QUERIES.items():
            bench.row(f"{work}, 1,000,000 samples", measure(query), "its top query", top)
    bench.row(
        "`-top`, 1,000,000 samples with times and threads",
        bench.command([bench.profscope, *TOP, timed]),
        "itself without them",
        bench.command([bench.profscope, *TOP, bench.generated(1_000_000, 50_000)]),
    )
