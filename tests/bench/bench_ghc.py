"""GHC's eventlogs and heap profiles, beside ghc-events and hp2ps; and the cost of a live update."""

import json
import random
import shutil
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

from harness import Arguments, Bench, Measured
from servers import serving

MEGABYTE = 1_000_000
UPDATES = 10


def real_eventlog(bench: Bench) -> Path:
    requests = 2000 if bench.quick else 160_000
    path = bench.folder / f"busy-{requests}.eventlog"
    if not path.exists():
        with tempfile.TemporaryDirectory() as folder:
            flags = ["-v0", "-O", "-threaded", "-eventlog", "-rtsopts", "-outputdir", "."]
            source = Path(__file__).resolve().with_name("Busy.hs")
            subprocess.run(["ghc", *flags, "-o", "busy", source], cwd=folder, check=True)
            subprocess.run(["./busy", str(requests), "+RTS", "-l", "-N2"], cwd=folder, check=True)
            shutil.move(f"{folder}/busy.eventlog", path)
    return path


def generated_hp(bench: Bench) -> Path:
    """Seeded: 400 cost-centre stacks that wander, most of which are in each census."""
    size = (1 if bench.quick else 100) * MEGABYTE
    path = bench.folder / f"heap-{size}.hp"
    if path.exists():
        return path
    rng = random.Random(1)
    stacks = ("/".join(f"step{rng.randrange(300)}" for _ in range(3)) for _ in range(400))
    bands = {f"({n}){stack}": int(10 ** rng.uniform(2, 7)) for n, stack in enumerate(stacks)}
    with path.open("w") as out:
        out.write('JOB "prog +RTS -hc"\nDATE "Mon Jan  5 10:00 2026"\n')
        out.write('SAMPLE_UNIT "seconds"\nVALUE_UNIT "bytes"\n')
        seconds = 0.0
        while out.tell() < size:
            seconds += 0.1
            bands = {name: int(held * rng.uniform(0.98, 1.02)) + 1 for name, held in bands.items()}
            rows = "".join(
                f"{name}\t{held}\n" for name, held in bands.items() if rng.random() < 0.9
            )
            out.write(f"BEGIN_SAMPLE {seconds:.6f}\n{rows}END_SAMPLE {seconds:.6f}\n")
    return path


def wait_past_version(url: str, seen: int) -> int:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    revision = 0
    for _ in range(1000):
        with opener.open(f"{url}/api/v1/workspace?after={revision}", timeout=300) as reply:
            workspace = json.load(reply)
        version: int = workspace["profiles"][0]["version"]
        if version > seen:
            return version
        revision = workspace["revision"]
    raise RuntimeError("the followed profile was not updated")


def cpu_seconds(process: str) -> float:
    tasks = Path(f"/proc/{process}/task").glob("*/schedstat")
    return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9


def update_cost(bench: Bench, content: bytes, known: int, added: int) -> Measured:
    """The server's CPU time for `added` more bytes of `content`, once it has read `known`."""
    with tempfile.TemporaryDirectory() as folder:
        path, pid_file = Path(folder) / "growing", Path(folder) / "pid"
        path.write_bytes(content[:known])
        program: Arguments = ["sh", "-c", 'echo $$ >"$0"; exec "$@"', pid_file, bench.profscope]
        with serving([*program, "-follow"], path) as url, path.open("ab", buffering=0) as file:
            version = wait_past_version(url, 0)
            process = pid_file.read_text().strip()
            time.sleep(0.2)  # it is freeing what it no longer needs
            before = cpu_seconds(process)
            for start in range(known, known + UPDATES * added, added):
                file.write(content[start : start + added])
                version = wait_past_version(url, version)
            return Measured((cpu_seconds(process) - before) / UPDATES)


def note_update_costs(bench: Bench, kind: str, path: Path) -> None:
    content = path.read_bytes()
    unit = len(content) // 1000
    for known, added in (100 * unit, unit), (900 * unit, unit), (900 * unit, 10 * unit):
        sizes = f"{added // 1000:,} kB more of {kind} of {known / MEGABYTE:.3g} MB"
        cost = update_cost(bench, content, known, added)
        bench.note(f"`-follow`, CPU time for {sizes}", str(cost))


def run(bench: Bench) -> None:
    log = real_eventlog(bench)
    size = log.stat().st_size
    ours = bench.command([bench.profscope, "-spans", log])
    work = f"`-spans`, a real eventlog of {size // MEGABYTE} MB"
    if shutil.which("ghc-events"):
        bench.row(work, ours, "ghc-events show", bench.command(["ghc-events", "show", log], runs=1))
    else:
        bench.note(work, f"{ours} (ghc-events is not installed)")
    bench.note("Its peak memory", f"{ours.megabytes * 2**20 / size:.2f}x the file")
    note_update_costs(bench, "an eventlog", log)

    heap = generated_hp(bench)
    with tempfile.TemporaryDirectory() as folder:
        bench.row(
            f"`-chart`, a generated .hp file of {heap.stat().st_size // MEGABYTE} MB",
            bench.command([bench.profscope, "-chart", f"-output={folder}/heap.svg", heap]),
            "hp2ps",
            bench.command(["env", "-C", folder, "hp2ps", "-c", heap], runs=1),
        )
    note_update_costs(bench, "a .hp file", heap)
