"""The cost of one hit of a region, beside that of two breakpoints that GDB only counts."""

import json
import subprocess

from harness import ROOT, Arguments, Bench, Measured


def run(bench: Bench) -> None:
    program, script = bench.folder / "regions", bench.folder / "profscope_gdb.py"
    source = ROOT / "tests" / "e2e" / "programs" / "regions.c"
    subprocess.run(["gcc", "-g", "-pthread", source, "-o", program], check=True)
    script.write_bytes(subprocess.check_output([bench.profscope, "-gdb_script"]))
    hits = 300 if bench.quick else 3000

    def per_hit(*commands: str) -> Measured:
        options = [word for command in (*commands, "run") for word in ("-ex", command)]
        gdb: Arguments = ["gdb", "-nx", "-batch", "-x", script, *options, "--args", program, "many"]
        many, one = (bench.command([*gdb, str(count)], runs=3) for count in (hits + 1, 1))
        return Measured((many.seconds - one.seconds) / hits)

    ignored = ["break *empty", "break empty", f"ignore 1 {hits + 1}", f"ignore 2 {hits + 1}"]
    floor = per_hit(*ignored)
    peer = "two ignored GDB breakpoints"
    bench.row("Region hit", per_hit("profile function empty"), peer, floor)
    bench.row(
        "Region hit, no stacks",
        per_hit("profile stacks off", "profile function empty"),
        peer,
        floor,
    )

    report: Arguments = [bench.profscope, "-region=empty", "-regions", "-json"]
    table = json.loads(subprocess.check_output([*report, "--", program, "many", str(hits)]))
    median = table["rows"][0]["median"]
    bench.note("Wall time reported for an empty function", f"median {median / 1000:.1f} µs")
