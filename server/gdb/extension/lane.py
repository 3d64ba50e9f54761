"""One thread's open hits, and what the thread spends between two stops."""

import itertools
import time
from collections import defaultdict
from dataclasses import dataclass

import gdb

from .meter import UNITS, Meter, Reading
from .places import Place
from .recording import Recording
from .support import tid_of

SERIALS = itertools.count(1)
# The counters to which every stop adds about the same.
PROBED = {"wall", "cpu", "task_clock", "cycles", "instructions", "branches", "branch_misses"}


@dataclass(eq=False)
class Hit:
    name: str
    place: Place | None = None
    ends: frozenset[int] = frozenset()  # Reaching one of these addresses ends the hit.
    # For a hit that ends with its frame: the caller's pc and stack pointer.
    return_pc: int | None = None
    return_sp: int | None = None
    caller: str = ""  # The function that it returns to.
    count: int = 1  # 0 for a thread that only takes part in another thread's hit.
    serial: int = 0

    def awaited(self) -> frozenset[int]:
        return self.ends if self.return_pc is None else self.ends | {self.return_pc}


class Lane:
    def __init__(self, recording: Recording, thread: gdb.InferiorThread) -> None:
        self.recording = recording
        self.thread = thread
        self.tid = tid_of(thread)
        self.name = thread.name or ""
        self.serial = next(SERIALS)
        self.meter = Meter(thread.ptid[0], self.tid)
        self.hits: list[Hit] = []
        self.baseline: Reading = {}
        self.resumed_at: int | None = None
        self.stops = 0
        self.latency: int | None = None
        self.announce()

    def announce(self) -> None:
        self.recording.write("thread", lane=self.serial, tid=self.tid, name=self.name)
        names_by_reason = defaultdict(list)
        for name in filter(self.meter.unavailable.__contains__, UNITS):
            names_by_reason[self.meter.unavailable[name]].append(name)
        for reason, names in names_by_reason.items():
            text = f"not available: {', '.join(names)} ({reason})"
            self.recording.note(text, aloud="denied" in reason)

    def enter(self, hit: Hit, at: int | None = None) -> None:
        hit.serial = next(SERIALS)
        self.hits.append(hit)
        where = hit.place.source if hit.place else {}
        at = self.recording.now() if at is None else at
        self.recording.write(
            "enter",
            lane=self.serial,
            hit=hit.serial,
            name=hit.name,
            count=hit.count,
            at=at,
            caller=hit.caller,
            **where,
        )

    def leave(self, hit: Hit, mark: str = "") -> None:
        self.hits.remove(hit)
        self.recording.write("leave", lane=self.serial, hit=hit.serial, mark=mark)

    def resume(self, steps_over_breakpoint: bool, reading: Reading | None = None) -> None:
        """Starts a stretch. The stop that ends it is one; a step over a trap is another."""
        self.baseline = reading or self.meter.read()
        self.stops = 2 if steps_over_breakpoint else 1
        self.resumed_at = time.monotonic_ns()

    def pause(self, is_probe: bool = False) -> Reading:
        """Records the stretch since `resume`, and returns the counters if it read them."""
        if self.resumed_at is None:
            return {}
        window = (self.resumed_at, time.monotonic_ns())
        reading, spent = self.measure()
        if is_probe:
            costs = {name: spent[name] for name in PROBED & spent.keys()}
            self.recording.write("probe", values=[costs.get(n, 0) // self.stops for n in UNITS])
            spent |= dict.fromkeys(costs, 0)
        self.spend(spent, window, 0 if is_probe else self.stops)
        return reading

    def measure(self) -> tuple[Reading, Reading]:
        assert self.resumed_at is not None
        elapsed = time.monotonic_ns() - self.resumed_at
        self.resumed_at = None
        reading = self.meter.read()
        spent = {
            name: reading[name] - was for name, was in self.baseline.items() if name in reading
        }
        for name in spent.keys() & {"voluntary_switches", "context_switches"}:
            spent[name] = max(0, spent[name] - self.stops)
        if "cpu" not in spent and "task_clock" in spent:  # Perf counters outlive a killed thread.
            spent["cpu"] = spent["task_clock"]
        spent["wall"] = self.wall_time(elapsed, spent)
        return reading, spent

    def wall_time(self, elapsed: int, spent: Reading) -> int:
        """`elapsed`, less the time that the thread waited for GDB.

        A thread that blocked only for GDB was otherwise running or, if it was preempted, queued,
        and the scheduler counts both exactly. Such a stretch also shows how long GDB takes to
        answer a stop, which is then taken from stretches in which the thread did sleep.
        """
        if "queued" not in spent or "voluntary_switches" not in spent:
            return elapsed
        busy = spent["cpu"] + (spent["queued"] if spent["involuntary_switches"] else 0)
        if spent["voluntary_switches"]:
            return max(busy, elapsed - self.stops * (self.latency or 0))
        latency = max(0, elapsed - busy) // self.stops
        self.latency = latency if self.latency is None else min(self.latency, latency)
        return busy

    def spend(self, spent: Reading, window: tuple[int, int], stops: int) -> None:
        if self.hits:
            times = {"from": window[0], "to": window[1]}
            values = [spent.get(name) for name in UNITS]
            self.recording.write("spend", lane=self.serial, **times, stops=stops, values=values)
