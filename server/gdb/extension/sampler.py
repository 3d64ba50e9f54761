"""Samples call stacks with `perf record`, which is switched on only inside regions."""

import bisect
import os
import re
import select
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .meter import PERF_REMEDY
from .recording import Recording
from .support import IS_X86

PERIOD_NS = 1_000_000
PATIENCE_SECONDS = 30
REGISTERS = "ip,flags" if IS_X86 else "pc"
PAST_TRAP = 1 if IS_X86 else 0  # Where a thread is, from a trap, until GDB moves it back.
X86_SINGLE_STEP_FLAG = 0x100
SAMPLE = re.compile(r"^ *(\d+) +(\w*) +(\d+)\.(\d{9}): *\n((?:\t.*\n)*)( ABI:.*)?", re.MULTILINE)
REGISTER = re.compile(r"(\w+):(0x[0-9a-f]+)")
FRAME = re.compile(r"\t *[0-9a-f]+ (.*?)(?:@@?GLIBC\S*)? \(([/\[].*)\)")


def functions_in(frames: str) -> list[str]:
    """Root first. A function that has no symbol is named after its file."""
    functions = []
    for symbol, file in FRAME.findall(frames):
        if symbol != "[unknown]":
            functions.append(symbol)
        elif file.startswith(("[unknown]", "[stack]", "/tmp/perf-")):
            break  # The unwinder is lost, or this is where GDB made a call.
        else:
            functions.append(f"[{os.path.basename(file).strip('[]')}]")
    return functions[::-1]


class Sample(NamedTuple):
    tid: int
    time: int
    in_kernel: bool
    functions: list[str]
    registers: dict[str, int]  # In user code, also for a sample in the kernel.

    def is_stopping(self, traps: frozenset[int]) -> bool:
        """A trap at the end of a hit is already outside the region."""
        pc = self.registers.get("IP" if IS_X86 else "pc", 0)
        return pc in traps or (self.in_kernel and pc - PAST_TRAP in traps)

    def is_stepping(self) -> bool:
        """GDB steps over a trap by running a copy of its instruction in `_start`.

        On x86 the copy of a relative call or jump lands in some unrelated function, and the thread
        stays there until GDB corrects its address.
        """
        if IS_X86:
            return bool(self.registers.get("FLAGS", 0) & X86_SINGLE_STEP_FLAG)
        return self.functions[-1:] == ["_start"]


def samples_in(script: str) -> list[Sample]:
    return [
        Sample(
            tid=int(tid),
            time=int(seconds) * 10**9 + int(nanos),
            in_kernel="K" in mode,
            functions=functions_in(frames),
            registers={name: int(value, 16) for name, value in REGISTER.findall(registers)},
        )
        for tid, mode, seconds, nanos, frames, registers in SAMPLE.findall(script)
    ]


class Sampler:
    def __init__(self, recording: Recording, folder: str) -> None:
        self.recording = recording
        self.data = os.path.join(folder, "perf.data")
        # Not a pipe: perf writes a line for each `enable`, and would block once the pipe was full.
        self.messages = Path(folder, "perf.log")
        self.unwinder = "dwarf"
        self.perf: subprocess.Popen[bytes] | None = None
        self.sampling = False
        # The traps that were set, and from when. A former trap's address is ordinary code again.
        self.traps: list[frozenset[int]] = [frozenset()]
        self.traps_since = [0]

    def note_traps(self, addresses: set[int]) -> None:
        if addresses != self.traps[-1]:
            self.traps.append(frozenset(addresses))
            self.traps_since.append(time.monotonic_ns())

    def enable(self, pid: int) -> None:
        if self.sampling or self.unwinder == "off":
            return
        if shutil.which("perf") is None:
            self.give_up("perf is not installed (Debian: `apt install linux-perf`)")
            return
        self.perf = self.perf or self.start(pid)
        self.sampling = self.tell("enable")
        if not self.sampling:
            self.perf.kill()
            self.perf.communicate()
            said = " ".join(self.messages.read_text(errors="replace").split())
            denied = "paranoid" in said or "ermission" in said
            self.give_up(f"perf events are denied; {PERF_REMEDY}" if denied else f"perf: {said}")

    def disable(self) -> None:
        if self.sampling:
            self.tell("disable")
            self.sampling = False

    def stop(self) -> None:
        if self.perf:
            # Not by a signal: if its control pipe closes first, perf leaves its file unfinished.
            if not self.tell("stop"):
                self.perf.send_signal(signal.SIGINT)
            self.perf.communicate()
        self.perf, self.sampling = None, False

    def collect(self) -> None:
        """Ends perf and moves its samples to the recording. `enable` starts another."""
        if self.perf is None:
            return
        self.stop()
        fields = "tid,misc,time,ip,sym,dso,uregs"
        command = ["perf", "script", "--ns", "--no-inline", "-F", fields, "-i", self.data]
        script = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL)
        said = " ".join(script.stderr.decode(errors="replace").split())
        if script.returncode != 0:
            self.recording.note(f"call stacks are missing: perf script failed: {said}")
        elif " lost " in said:
            self.recording.note("perf lost some call stacks; `profile stacks fp` is lighter")
        for sample in samples_in(script.stdout.decode(errors="replace")):
            self.record(sample)
        self.traps, self.traps_since = self.traps[-1:], [0]
        with suppress(FileNotFoundError):
            os.remove(self.data)

    def record(self, sample: Sample) -> None:
        traps = self.traps[bisect.bisect_right(self.traps_since, sample.time) - 1]
        if not sample.is_stopping(traps) and not sample.is_stepping():
            where = {"tid": sample.tid, "time": sample.time}
            self.recording.write("stack", **where, period=PERIOD_NS, functions=sample.functions)

    def start(self, pid: int) -> "subprocess.Popen[bytes]":
        command = ["perf", "record", f"--pid={pid}", f"--output={self.data}"]
        command += ["--event=cpu-clock", f"--count={PERIOD_NS}", "--clockid=monotonic"]
        command += [f"--call-graph={self.unwinder}", "--user-callchains"]
        if self.unwinder != "dwarf":  # which takes every register
            command.append(f"--user-regs={REGISTERS}")
        command += ["--delay=-1", "--control=fd:0,1", "--no-buildid", "--no-bpf-event"]
        pipe = subprocess.PIPE
        # In a session of its own, so that Ctrl-C at GDB's prompt leaves it alone.
        with self.messages.open("wb") as messages:
            return subprocess.Popen(
                command, bufsize=0, stdin=pipe, stdout=pipe, stderr=messages, start_new_session=True
            )

    def tell(self, order: str) -> bool:
        assert self.perf and self.perf.stdin and self.perf.stdout
        try:
            self.perf.stdin.write(f"{order}\n".encode())
        except BrokenPipeError:
            return False
        answered = select.select([self.perf.stdout], [], [], PATIENCE_SECONDS)[0]
        return bool(answered) and self.perf.stdout.read(64).startswith(b"ack")

    def give_up(self, reason: str) -> None:
        self.perf = None
        self.unwinder = "off"
        self.recording.note(f"no call stacks: {reason}")
