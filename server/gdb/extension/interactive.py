"""Measures code outside the normal run: an expression at a stop, or the whole program again."""

import shlex
import struct
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import gdb

from . import flow
from .lane import Hit, Lane
from .meter import Reading
from .places import Whole, entries
from .session import Session, require_local_process
from .support import has_process, run, say, switched_on
from .tracker import Tracker

# The compiled loop reads the clock after each lap. A lap is one repeat, until there are more.
MOST_LAPS = 1000
TIMESPEC = struct.Struct("ll")
LOOP = (
    "for (long _lap = 0, _done = 0; ; _lap++) {{"
    " ((int (*)(int, void *)) {clock:#x})(1, (char *) {times:#x} + {stride} * _lap);"
    " if (_lap == {laps}) break;"
    " for (; _done < (_lap + 1) * {repeat} / {laps}; _done++) {{ {code}; }} }}"
)


@contextmanager
def undisturbed(session: Session) -> Iterator[None]:
    """Neither the user's breakpoints nor the regions of the normal run fire."""
    breakpoints = [point for point in gdb.breakpoints() if point.visible and point.enabled]
    regions, session.tracker.regions = session.tracker.regions, []
    session.tracker.arm()
    for point in breakpoints:
        point.enabled = False
    try:
        yield
    finally:
        for point in breakpoints:
            point.enabled = True
        session.tracker.regions = regions
        session.tracker.arm()


class Calls:
    """Measures the functions that GDB calls on behalf of one piece of code."""

    def __init__(self, session: Session, code: str) -> None:
        self.session = session
        self.code = code
        self.lane = Lane(session.recording, gdb.selected_thread())
        self.compiling = False
        self.spent: Reading | None = None
        self.at = 0

    def before_call(self, address: int) -> None:
        # `compile` also calls mmap and munmap.
        host = flow.host_function(address)
        if not self.compiling or (host and str(host.function).startswith("_gdb_expr")):
            self.session.sampler.enable(gdb.selected_inferior().pid)
            self.session.recording.set_running(True)
            self.at = self.session.recording.now()
            self.lane.resume(steps_over_breakpoint=False)

    def after_call(self) -> None:
        if self.compiling and self.lane.resumed_at is not None:
            self.spent = self.lane.measure()[1]
        else:
            self.lane.pause()

    def compile_loop(self, repeat: int) -> None:
        """Raises gdb.error, leaving `spent` unset, if the loop never ran."""
        laps = min(repeat, MOST_LAPS)
        size = TIMESPEC.size * (laps + 1)
        clock = entries("clock_gettime")
        if not clock:
            raise gdb.error("the program has no clock_gettime")
        self.compiling = True
        times = int(gdb.parse_and_eval(f"((unsigned long (*)(long, long)) calloc)(1, {size})"))
        try:
            stride, code = TIMESPEC.size, self.code
            loop = LOOP.format(
                clock=clock[0], times=times, stride=stride, laps=laps, repeat=repeat, code=code
            )
            run(f"compile code -- {loop}")
        finally:
            if self.spent is not None and has_process():
                memory = gdb.selected_inferior().read_memory(times, size).tobytes()
                stamps = [s * 10**9 + ns for s, ns in TIMESPEC.iter_unpack(memory) if s or ns]
                self.record_laps(self.spent, stamps, laps, repeat)
            if has_process():
                gdb.parse_and_eval(f"((void (*)(unsigned long)) free)({times})")
            self.compiling = False

    def record_laps(self, spent: Reading, stamps: list[int], laps: int, repeat: int) -> None:
        """Each lap has its own wall time, and a share of the other counters to match."""
        crashed = len(stamps) <= laps
        if crashed:
            stamps.append(stamps[0] + max(spent["wall"], stamps[-1] - stamps[0]))
        total = max(1, stamps[-1] - stamps[0])
        spent["wall"] = total
        for name in spent.keys() & {"cpu", "task_clock"}:
            spent[name] = min(spent[name], total)
        given: Counter[str] = Counter()
        for lap, (begin, end) in enumerate(zip(stamps, stamps[1:], strict=False)):
            share = {n: v * (end - stamps[0]) // total - given[n] for n, v in spent.items()}
            given.update(share)
            hit = Hit(self.code, count=(lap + 1) * repeat // laps - lap * repeat // laps)
            self.lane.enter(hit, self.at + begin - stamps[0])
            self.lane.spend(share, (begin, end), stops=0)
            self.lane.leave(hit, "crash" if crashed and end == stamps[-1] else "")

    def call_repeatedly(self, repeat: int) -> None:
        for _ in range(repeat):
            hit = Hit(self.code)
            self.lane.enter(hit)
            try:
                run(f"call (void) ({self.code})")
            except gdb.error:
                self.lane.leave(hit, "crash")
                raise
            self.lane.leave(hit)


def measure_code(session: Session, code: str, repeat: int) -> None:
    require_local_process()
    calls = session.call_observer = Calls(session, code)
    try:
        with undisturbed(session), switched_on("unwindonsignal"):
            try:
                calls.compile_loop(repeat)
            except gdb.error as error:
                if calls.spent is not None:
                    raise
                say(f"`compile` failed ({str(error).splitlines()[0]}); falling back to `call`")
                run(f"whatis {code}")  # Code that GDB cannot parse either is not a hit.
                calls.call_repeatedly(repeat)
    except gdb.error as error:
        raise gdb.GdbError(f"cannot run {code}: {error}") from None
    finally:
        session.call_observer = None
        calls.lane.meter.close()


def measure_app(session: Session, repeat: int) -> None:
    """Runs the program in a second inferior, so that the first stays where it is."""
    original, tracker = gdb.selected_inferior(), session.tracker
    if original.progspace.filename is None:
        raise gdb.GdbError("no program is loaded; use `file PROGRAM` first")
    session.sampler.collect()
    frame = gdb.selected_frame() if has_process() else None
    with undisturbed(session), switched_on("suppress-cli-notifications"):
        session.tracker = Tracker(session.recording, session.sampler)
        session.tracker.regions.append(Whole("app"))
        run("clone-inferior")
        clone = max(inferior.num for inferior in gdb.inferiors())
        try:
            run(f"inferior {clone}")
            if original.pid and original.was_attached:
                words = Path(f"/proc/{original.pid}/cmdline").read_text().split("\0")[1:-1]
                run(f"set args {shlex.join(words)}")
            for _ in range(repeat):
                if not run_to_end(session, "run"):
                    break
        finally:
            with suppress(gdb.error):
                run("kill")
            run(f"inferior {original.num}")
            run(f"remove-inferiors {clone}")
            session.tracker = tracker
            if frame and frame.is_valid():
                frame.select()


def run_to_end(session: Session, command: str) -> bool:
    """Passes every signal on to the program, except that Ctrl-C ends it and gives False."""
    run(command)
    while has_process():
        if session.last_signal == "SIGINT":
            run("kill")
            return False
        run("continue")
    return True
