"""`-top` of a JFR file that is recorded here, beside `jfr print`."""

import random
import re
import subprocess
from pathlib import Path

from harness import Arguments, Bench

LAYERS, WIDTH = 16, 60


def program_source() -> str:
    """Seeded. Each method does some work, and calls one or two of the layer below."""
    rng = random.Random(1)
    lines = ["public class Layers {", "static volatile int sink;"]
    for layer in range(LAYERS):
        for index in range(WIDTH):
            callees = rng.sample(range(WIDTH), rng.choice([1, 1, 2])) if layer + 1 < LAYERS else []
            calls = "".join(f"step_{layer + 1}_{callee}(); " for callee in callees)
            work = f"for (int i = 0; i < {rng.randrange(20, 400)}; ++i) sink += i;"
            lines.append(f"static void step_{layer}_{index}() {{ {calls}{work} }}")
    roots = "".join(f"step_0_{index}(); " for index in range(WIDTH))
    lines.append("public static void main(String[] arguments) {")
    lines.append("var clock = java.lang.management.ManagementFactory.getThreadMXBean();")
    until = "clock.getCurrentThreadCpuTime() < Long.parseLong(arguments[0]) * 1e9"
    lines.append(f"while ({until}) {{ {roots}}} }} }}")
    return "\n".join(lines) + "\n"


def record(folder: Path, seconds: int) -> Path:
    path = folder / f"layers-{seconds}s.jfr"
    if not path.exists():
        (folder / "Layers.java").write_text(program_source())
        subprocess.run(["javac", "Layers.java"], cwd=folder, check=True)
        options = f"filename={path},settings=profile,jdk.ExecutionSample#period=1ms"
        command = ["java", f"-XX:StartFlightRecording:{options}", "Layers", str(seconds)]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return path


def count_samples(path: Path) -> int:
    summary = subprocess.check_output(["jfr", "summary", path], text=True)
    return int(re.findall(r"jdk\.ExecutionSample +(\d+)", summary)[0])


def run(bench: Bench) -> None:
    # The JDK samples a thread at most 1,000 times a second, so one chunk is repeated.
    chunk = record(bench.folder, 1 if bench.quick else 10)
    chunks = 2 if bench.quick else 1 + 100_000 // count_samples(chunk)
    path = bench.folder / "layers.jfr"
    path.write_bytes(chunk.read_bytes() * chunks)
    samples = count_samples(path)
    folded: Arguments = [bench.profscope, "-folded", "-sample_index=samples", path]
    stacks = subprocess.check_output(folded, text=True).splitlines()
    if sum(int(stack.rpartition(" ")[2]) for stack in stacks) != samples:
        raise RuntimeError("profscope and jfr summary count differently")
    bench.row(
        f"`-top`, JFR of {samples:,} samples in {chunks} chunks ({path.stat().st_size >> 20} MB)",
        bench.command([bench.profscope, "-top", path]),
        "`jfr print --events jdk.ExecutionSample`",
        bench.command(["jfr", "print", "--events", "jdk.ExecutionSample", path], runs=3),
    )
