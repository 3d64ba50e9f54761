"""Samples call stacks with `perf record`, which is switched on only inside regions."""

import os
import re
import select
import shutil
import signal
import subprocess
from contextlib import suppress

from .meter import PERF_REMEDY
from .recording import Recording
from .support import IS_X86

PERIOD_NS = 1_000_000
PATIENCE_SECONDS = 30
PC_REGISTER = "ip" if IS_X86 else "pc"
PAST_TRAP = 1 if IS_X86 else 0  # Where a thread is, from a trap, until GDB moves it back.
SAMPLE = re.compile(
    r"^ *(\d+) +(\w*) +(\d+)\.(\d{9}): *\n((?:\t.*\n)*)(?: ABI:.* (?:IP|pc):(\w+))?", re.MULTILINE
)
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


class Sampler:
    def __init__(self, recording: Recording, folder: str) -> None:
        self.recording = recording
        self.data = os.path.join(folder, "perf.data")
        self.unwinder = "dwarf"
        self.perf: subprocess.Popen[bytes] | None = None
        self.sampling = False
        self.traps: set[int] = set()  # All that were set while it sampled.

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
            said = " ".join(self.perf.communicate()[1].decode(errors="replace").split())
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
        for sample in SAMPLE.findall(script.stdout.decode(errors="replace")):
            self.record(*sample)
        self.traps.clear()
        with suppress(FileNotFoundError):
            os.remove(self.data)

    def record(self, tid: str, mode: str, seconds: str, nanos: str, frames: str, pc: str) -> None:
        functions = functions_in(frames)
        if functions[-1:] == ["_start"]:
            return  # GDB steps over a trap by running its instruction there.
        if "K" in mode and pc and self.traps & {int(pc, 16), int(pc, 16) - PAST_TRAP}:
            return  # The kernel is stopping the thread for GDB, perhaps already outside the region.
        time = int(seconds) * 10**9 + int(nanos)
        self.recording.write(
            "stack", tid=int(tid), time=time, period=PERIOD_NS, functions=functions
        )

    def start(self, pid: int) -> "subprocess.Popen[bytes]":
        command = ["perf", "record", f"--pid={pid}", f"--output={self.data}"]
        command += ["--event=cpu-clock", f"--count={PERIOD_NS}", "--clockid=monotonic"]
        command += [f"--call-graph={self.unwinder}", "--user-callchains"]
        if self.unwinder != "dwarf":  # which takes every register
            command.append(f"--user-regs={PC_REGISTER}")
        command += ["--delay=-1", "--control=fd:0,1", "--no-buildid", "--no-bpf-event"]
        pipe = subprocess.PIPE
        # In a session of its own, so that Ctrl-C at GDB's prompt leaves it alone.
        return subprocess.Popen(
            command, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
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
