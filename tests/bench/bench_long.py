"""Long recordings, which repeat their stacks, and requests that the cache should answer."""

import itertools
import shlex
from collections.abc import Callable

from bench_core import TOP, fetch, in_turns, new_frame_filter
from harness import Bench
from servers import serving

VIEWS = {"Top": "top?limit=100&", "Flame": "flame?", "Graph": "graph?"}
NUMBERS = itertools.count()


def new_time_range() -> str:
    """Two thirds of the recording."""
    start = 5 + next(NUMBERS) / 100
    return f"t={start:.2f}:{start + 40:.2f}"


def new_label_filter() -> str:
    """One of the twenty endpoints. The second alternative only makes the pattern new."""
    number = next(NUMBERS)
    return f"tf=endpoint%3Droute{number % 20}$|none{number}"


def new_wide_label_filter() -> str:
    """The other nineteen."""
    return new_label_filter().replace("tf=", "ti=")


def loading(bench: Bench) -> None:
    recording = bench.long_recording()
    bench.row(
        "`-top`, the long recording",
        bench.command([bench.profscope, *TOP, recording]),
        "`igzip -dc`",
        bench.command(["igzip", "-dc", recording]),
    )
    maker = shlex.join(bench.maker(100_000_000, 20_000, stacks=100_000))
    reader = shlex.join([str(bench.profscope), *TOP, "-"])
    piped = bench.command(["bash", "-o", "pipefail", "-c", f"{maker} | {reader}"], 1)
    bench.note("`-top`, 100,000,000 such samples through a pipe", f"{piped.megabytes:.0f} MB")


def filtering(bench: Bench) -> None:
    once_each = bench.generated(100_000, 20_000, stacks=100_000)
    with (
        serving([bench.profscope], bench.long_recording()) as long,
        serving([bench.profscope], once_each) as limit,
    ):

        def compare(work: str, route: str, new_filter: Callable[[], str]) -> None:
            ours, peer = in_turns(
                bench,
                lambda: f"{long}/api/v1/{route}{new_filter()}",
                lambda: f"{limit}/api/v1/{route}{new_filter()}",
            )
            bench.row(work, ours, "its stacks once each", peer)

        for url in (long, limit):
            fetch(f"{url}/api/v1/top")
        for view, route in VIEWS.items():
            compare(f"{view}, a new frame filter", route, new_frame_filter)
            compare(f"{view}, a new time range", route, new_time_range)
            compare(f"{view}, a new label filter that keeps 5%", route, new_label_filter)
            compare(f"{view}, a new label filter that keeps 95%", route, new_wide_label_filter)
        top = f"{long}/api/v1/{VIEWS['Top']}"
        by_size, by_name = in_turns(
            bench,
            lambda: f"{top}tf={4 + next(NUMBERS)}kb:",
            lambda: f"{top}{new_frame_filter()}",
        )
        bench.row("Top, a new range of sizes such as `tf=4kb:`", by_size, "a frame filter", by_name)


def distinct_stacks(bench: Bench) -> None:
    with serving([bench.profscope], bench.generated(1_000_000, 50_000)) as url:
        top = f"{url}/api/v1/{VIEWS['Top']}"
        fetch(top)
        filtered, paged, whole, graph = in_turns(
            bench,
            lambda: f"{top}{new_frame_filter()}",
            lambda: f"{top}offset={100 * (1 + next(NUMBERS) % 20)}",
            lambda: f"{url}/api/v1/top?{new_frame_filter()}",
            lambda: f"{url}/api/v1/graph?{new_frame_filter()}",
        )
    bench.row("The table's next page, 1,000,000 distinct stacks", paged, "a new filter", filtered)
    bench.row("A graph request with a new filter, the same", graph, "a top request", whole)
    bench.row("The same", graph, "a top request for 100 rows", filtered)


def run(bench: Bench) -> None:
    loading(bench)
    filtering(bench)
    distinct_stacks(bench)
