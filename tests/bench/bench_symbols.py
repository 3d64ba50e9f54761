"""Symbolizing beside llvm-symbolizer alone, and the source view beside a top query."""

import random
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench_core import fetch, in_turns, new_frame_filter
from harness import ROOT, Bench
from servers import serving

ENGINE_FOLDERS = ["query", "report", "api", "model", "base"]
LOAD_ADDRESS = 0x7F00_0000_0000


def engine_with_dwarf(bench: Bench) -> Path:
    """profscope's own engine as a library, since a release build has no debug information."""
    folders = ["base"] if bench.quick else ENGINE_FOLDERS
    library = bench.folder / f"engine-{len(folders)}.so"

    def compile_folder(folder: str) -> Path:
        output = bench.folder / f"engine-{folder}.o"
        sources = sorted((ROOT / "profile" / folder).rglob("*.cpp"))
        unity = "".join(f'#include "{source}"\n' for source in sources)
        flags = ["-std=c++20", "-O2", "-g", "-w", "-fPIC", f"-I{ROOT}", "-c", "-xc++", "-"]
        subprocess.run(["c++", *flags, "-o", output], input=unity, text=True, check=True)
        return output

    if not library.exists():
        with ThreadPoolExecutor(2) as pool:
            objects = list(pool.map(compile_folder, folders))
        subprocess.run(["c++", "-shared", *objects, "-o", library], check=True)
    return library


def write_profile(path: Path, library: Path, addresses: list[int]) -> None:
    """Stacks of one frame, as Go's text. The library's addresses are also its file offsets."""
    samples = "".join(f"1 @ {LOAD_ADDRESS + address + 1:#x}\n" for address in addresses)
    region = f"{LOAD_ADDRESS:x}-{LOAD_ADDRESS + (1 << 30):x} r-xp 00000000 00:00 0 {library}"
    path.write_text(f"goroutine profile: total {len(addresses)}\n{samples}"
                    f"--- Memory map: ---\n{region}\n")  # fmt: skip


def symbolizing(bench: Bench) -> None:
    library = engine_with_dwarf(bench)
    listing = subprocess.check_output(["objdump", "-dj.text", library], text=True)
    not_padding = re.findall(r"(?m)^ +(\w+):\t.*\t(?!.*nop|xchg)", listing)
    instructions = [int(address, 16) for address in not_padding]
    addresses = random.Random(1).sample(instructions, 500 if bench.quick else 50_000)
    profile, listed = bench.folder / "addresses.prof", bench.folder / "addresses.txt"
    write_profile(profile, library, addresses)
    listed.write_text("".join(f"{address:#x}\n" for address in sorted(addresses)))

    report = subprocess.check_output([bench.profscope, "-symbols", profile], text=True)
    if not re.search(r"(100|>99)% resolved .* by llvm-symbolizer", report):
        raise RuntimeError(f"the addresses were not named: {report}")
    bench.row(
        f"`-top`, naming {len(addresses):,} addresses in {library.stat().st_size >> 20} MB of C++",
        bench.command([bench.profscope, "-top", profile], 9),
        "llvm-symbolizer alone",
        bench.command(["sh", "-c", 'exec llvm-symbolizer --obj="$0" <"$1"', library, listed], 9),
    )


def source_view(bench: Bench) -> None:
    with serving([bench.profscope], bench.generated(1_000_000, 50_000)) as url:
        fetch(f"{url}/api/v1/top")
        source, top = in_turns(
            bench,
            lambda: f"{url}/api/v1/source?{new_frame_filter()}",
            lambda: f"{url}/api/v1/top?{new_frame_filter()}",
        )
    work = "The source view's hottest functions with a new filter, 1,000,000 samples"
    bench.row(work, source, "its own top request", top)


def run(bench: Bench) -> None:
    symbolizing(bench)
    source_view(bench)
