"""Reads a thread's counters from /proc and perf_event_open."""

import ctypes
import errno
import os
import platform
import re
import struct
from contextlib import suppress
from typing import NamedTuple

Reading = dict[str, int]

HARDWARE, SOFTWARE = 0, 1


class PerfEvent(NamedTuple):
    kind: int
    config: int
    kernel_only: bool = False


PERF_EVENTS = {
    "task_clock": PerfEvent(SOFTWARE, 1),
    "context_switches": PerfEvent(SOFTWARE, 3, kernel_only=True),
    "migrations": PerfEvent(SOFTWARE, 4, kernel_only=True),
    "page_faults": PerfEvent(SOFTWARE, 2),
    "cycles": PerfEvent(HARDWARE, 0),
    "instructions": PerfEvent(HARDWARE, 1),
    "branches": PerfEvent(HARDWARE, 4),
    "branch_misses": PerfEvent(HARDWARE, 5),
    "cache_misses": PerfEvent(HARDWARE, 3),
}

# For each file of /proc/PID/task/TID: a counter's name, its field, and the field's scale.
PROC_FIELDS = {
    "status": [
        ("rss", "VmRSS", 1024),
        ("voluntary_switches", "voluntary_ctxt_switches", 1),
        ("involuntary_switches", "nonvoluntary_ctxt_switches", 1),
    ],
    "io": [
        ("read", "rchar", 1),
        ("written", "wchar", 1),
        ("disk_read", "read_bytes", 1),
        ("disk_written", "write_bytes", 1),
    ],
}
PROC_PATTERNS = {
    file: re.compile(rf"\n({'|'.join(field for _, field, _ in fields)}):\s+(\d+)")
    for file, fields in PROC_FIELDS.items()
}

UNITS = {
    "wall": "nanoseconds",
    "cpu": "nanoseconds",
    "rss": "bytes",
    "voluntary_switches": "count",
    "involuntary_switches": "count",
    **dict.fromkeys(("read", "written", "disk_read", "disk_written"), "bytes"),
    **dict.fromkeys(PERF_EVENTS, "count"),
    "task_clock": "nanoseconds",
}

PERF_EVENT_OPEN = {"x86_64": 298, "i686": 336, "aarch64": 241, "riscv64": 241, "ppc64le": 319}
PERF_REMEDY = "run `sysctl kernel.perf_event_paranoid=1`, or give a container CAP_PERFMON"
LIBC = ctypes.CDLL(None, use_errno=True)


def perf_event_open(event: PerfEvent, tid: int, user_only: bool) -> int:
    number = PERF_EVENT_OPEN.get(platform.machine())
    if number is None:
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))
    size, with_times, exclude_kernel_and_hypervisor, close_on_exec = 64, 0b11, 0b11 << 5, 8
    flags = exclude_kernel_and_hypervisor if user_only else 0
    attributes = struct.pack("IIQ16xQQ16x", event.kind, size, event.config, with_times, flags)
    arguments = map(ctypes.c_long, (tid, -1, -1, close_on_exec))
    descriptor: int = LIBC.syscall(ctypes.c_long(number), attributes, *arguments)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


def open_counter(event: PerfEvent, tid: int) -> int:
    try:
        return perf_event_open(event, tid, user_only=False)
    except PermissionError:
        if event.kernel_only:  # It would open, and count nothing.
            raise
        return perf_event_open(event, tid, user_only=True)


def why_unavailable(error: OSError) -> str:
    if isinstance(error, PermissionError):
        return f"perf events are denied; {PERF_REMEDY}"
    if error.errno in (errno.ENOENT, errno.EOPNOTSUPP, errno.ENODEV):
        return "not offered by this processor or virtual machine"
    return f"perf_event_open: {error.strerror}"


class Meter:
    """A counter that cannot be read is absent from a reading; it is never zero."""

    def __init__(self, pid: int, tid: int) -> None:
        self.folder = f"/proc/{pid}/task/{tid}"
        self.descriptors: dict[str, int] = {}
        self.unavailable: dict[str, str] = {}
        for name, event in PERF_EVENTS.items():
            try:
                self.descriptors[name] = open_counter(event, tid)
            except OSError as error:
                self.unavailable[name] = why_unavailable(error)
        for name in UNITS.keys() - PERF_EVENTS.keys() - self.read().keys() - {"wall"}:
            self.unavailable[name] = "not in this kernel's /proc"

    def close(self) -> None:
        while self.descriptors:
            os.close(self.descriptors.popitem()[1])

    def read(self) -> Reading:
        reading: Reading = {}
        for name, descriptor in self.descriptors.items():
            count, enabled, running = struct.unpack("QQQ", os.read(descriptor, 24))
            # Hardware counters take turns when there are too few; scale as `perf stat` does.
            reading[name] = count * enabled // running if running else count
        if times := self.proc("schedstat").split():
            reading["cpu"], reading["queued"] = int(times[0]), int(times[1])
        for file, fields in PROC_FIELDS.items():
            found = dict(PROC_PATTERNS[file].findall("\n" + self.proc(file)))
            reading |= {name: int(found[key]) * by for name, key, by in fields if key in found}
        return reading

    def proc(self, file: str) -> str:
        """Empty once the thread is gone. Nothing stays open: there may be hundreds of threads."""
        with suppress(OSError), open(f"{self.folder}/{file}", "rb", buffering=0) as stream:
            return stream.read(8192).decode("latin-1")
        return ""
