"""Opens and closes hits as one process runs into traps."""

from collections import Counter, defaultdict

import gdb

from . import escapes, flow
from .lane import Hit, Lane
from .places import Place, Region
from .recording import Recording
from .sampler import Sampler
from .support import (
    IS_X86,
    breakpoint_addresses,
    caller_of,
    has_process,
    host_of,
    register,
    say,
    tid_of,
)
from .traps import Traps

# Some hits measure what a stop costs, by stopping again two instructions after their start.
FIRST_PROBES, PROBE_EVERY = 8, 32
MANY_HITS = 10_000  # By now the user wonders why the program is so slow.

# Of regions that begin at one address, which is the outer.
NESTING = ("whole", "function", "region", "count")
# On x86 a live frame has at least this much on the stack; elsewhere it may have nothing.
LEAST_FRAME = 4 if IS_X86 else 0


class Tracker:
    def __init__(self, recording: Recording, sampler: Sampler) -> None:
        self.recording = recording
        self.sampler = sampler
        self.regions: list[Region] = []
        self.traps = Traps(self.on_trap)
        self.entries: dict[int, list[tuple[Region, Place]]] = {}
        self.escapes: dict[int, str] = {}
        self.awaited: Counter[int] = Counter()
        self.lanes: dict[int, Lane] = {}
        self.spanning: list[str] = []  # Open regions that cover every thread.
        self.probes: dict[int, int] = {}  # For a thread, the address of its pending probe.
        self.begun = 0
        self.calling: int | None = None  # The thread in which GDB is calling a function.

    def arm(self) -> None:
        """Puts traps where the regions are now. Addresses are known only in a live process."""
        self.entries = defaultdict(list)
        if self.regions and has_process():
            for region in sorted(self.regions, key=lambda r: NESTING.index(r.kind)):
                for place in region.places():
                    self.entries[place.entry].append((region, place))
        self.escapes = escapes.find() if self.entries or self.spanning else {}
        self.traps.disable(self.traps.enabled - self.entries.keys() - (+self.awaited).keys())
        self.traps.enable(set(self.entries))
        if self.any_open():
            self.traps.enable(set(self.escapes))

    def any_open(self) -> bool:
        return any(lane.hits for lane in self.lanes.values())

    def lane_of(self, thread: gdb.InferiorThread) -> Lane:
        tid = tid_of(thread)
        if tid not in self.lanes:
            for lane in [lane for lane in self.lanes.values() if not lane.thread.is_valid()]:
                self.retire(lane, "thread exit")
            self.lanes[tid] = Lane(self.recording, thread)
        return self.lanes[tid]

    def on_trap(self, pc: int) -> None:
        thread = gdb.selected_thread()
        if tid_of(thread) != self.calling:
            with self.recording.clock_stopped():
                self.arrive(self.lane_of(thread), pc)

    def arrive(self, lane: Lane, pc: int) -> None:
        reading = lane.pause(is_probe=self.probes.pop(lane.tid, None) == pc)
        wanted = self.awaited[pc] > 0 or (pc in self.escapes and self.any_open())

        frame = gdb.newest_frame()
        self.close_ended(lane, pc, register(frame, "sp"))
        if pc in self.escapes:
            self.escape(lane, frame, self.escapes[pc])
        for region, place in self.entries.get(pc, ()):
            self.begin(lane, frame, region, place)

        # A trap stays until it fires for nothing: the next hit is likely to need it again.
        if not wanted and pc not in self.entries and pc not in self.probes.values():
            self.traps.disable({pc})
        self.update_sampler()
        if lane.hits:
            lane.resume(pc in self.traps.enabled, reading)

    def begin(self, lane: Lane, frame: gdb.Frame, region: Region, place: Place) -> None:
        if region.kind == "whole":
            self.start_spanning(region.name)
            return
        region.hits += 1
        if region.hits == MANY_HITS:
            say(f"{region.name} has {MANY_HITS} hits, and each is a stop; Ctrl-C keeps them")
        hit = Hit(region.name, place)
        if region.kind == "count":
            lane.enter(hit)
            lane.leave(hit)
            return
        hit.ends = place.ends
        if place.within_frame and (caller := caller_of(frame)):
            hit.return_pc, hit.return_sp = int(caller.pc()), register(caller, "sp")
            hit.caller = host_of(caller).name() or ""
        # A loop that jumps back to a region's first instruction has not entered it again.
        for other in reversed(lane.hits):
            if other.return_sp != hit.return_sp:
                break
            if other.name == hit.name:
                return
        self.open(lane, hit)
        self.probe(lane, place.entry)

    def open(self, lane: Lane, hit: Hit) -> None:
        lane.enter(hit)
        self.awaited.update(hit.awaited())
        self.traps.enable(hit.awaited() | self.escapes.keys())

    def close(self, lane: Lane, hit: Hit, mark: str = "") -> None:
        lane.leave(hit, mark)
        self.awaited.subtract(hit.awaited())

    def close_ended(self, lane: Lane, pc: int, sp: int) -> None:
        inner_sp = None  # With recursion, an end belongs to the innermost frame that awaits it.
        for hit in lane.hits[::-1]:
            if hit.return_sp is None:
                if pc in hit.ends:
                    self.close(lane, hit)
            elif sp == hit.return_sp and pc == hit.return_pc:
                self.close(lane, hit)
            elif sp + LEAST_FRAME > hit.return_sp:
                self.close(lane, hit, "unwound")
            elif pc in hit.ends:
                if inner_sp is None and (caller := caller_of(gdb.newest_frame())):
                    inner_sp = register(caller, "sp")
                if inner_sp == hit.return_sp:
                    self.close(lane, hit)

    def escape(self, lane: Lane, frame: gdb.Frame, mark: str) -> None:
        if mark == "exit":
            self.finish(mark)
        elif mark == "thread exit" and lane.tid != lane.thread.ptid[0]:
            self.close_all(lane, mark)
        elif landing := escapes.landing(frame, mark):
            for hit in lane.hits[::-1]:
                if hit.return_sp is None or hit.place is None:
                    continue
                if landing.sp >= hit.return_sp:
                    self.close(lane, hit, mark)
                    continue
                # This is the innermost frame left. The thread may land in it, outside the region.
                inside = hit.place.inside
                if inside and flow.same_function(landing.pc, hit.place.entry):
                    if not inside(landing.pc):
                        self.close(lane, hit, mark)
                else:
                    break

    def probe(self, lane: Lane, entry: int) -> None:
        self.begun += 1
        due = self.begun <= FIRST_PROBES or self.begun % PROBE_EVERY == 0
        if due and (address := flow.two_instructions_after(entry)):
            self.probes[lane.tid] = address
            self.traps.enable({address})

    def start_spanning(self, name: str) -> None:
        """The selected thread has the hit; the others add what they spend to it."""
        if name in self.spanning:
            return
        self.spanning.append(name)
        self.escapes = self.escapes or escapes.find()
        for thread in gdb.selected_inferior().threads():
            self.open(self.lane_of(thread), Hit(name, count=int(thread == gdb.selected_thread())))

    def close_named(self, name: str, mark: str = "") -> None:
        if name in self.spanning:
            self.spanning.remove(name)
        for lane in self.lanes.values():
            for hit in [hit for hit in reversed(lane.hits) if hit.name == name]:
                self.close(lane, hit, mark)

    def on_new_thread(self, thread: gdb.InferiorThread) -> None:
        if self.spanning and self.calling is None:
            lane = self.lane_of(thread)
            for name in self.spanning:
                self.open(lane, Hit(name, count=0))
            lane.resume(steps_over_breakpoint=False)

    def pause(self) -> None:
        for lane in self.lanes.values():
            lane.pause()
        self.probes.clear()

    def resume(self) -> None:
        self.update_sampler()
        selected = gdb.selected_thread()
        for lane in self.lanes.values():
            if lane.hits and lane.resumed_at is None and lane.tid != self.calling:
                lane.resume(steps_over_breakpoint=lane.thread == selected and self.at_breakpoint())

    def at_breakpoint(self) -> bool:
        """Counting a step that GDB does not take would hide a time that the thread slept."""
        try:
            return int(gdb.newest_frame().pc()) in self.traps.enabled | breakpoint_addresses()
        except gdb.error:  # In non-stop mode the thread may be running already.
            return False

    def update_sampler(self) -> None:
        self.sampler.note_traps(self.traps.enabled)
        if self.any_open():
            self.sampler.enable(gdb.selected_inferior().pid)
        else:
            self.sampler.disable()

    def close_all(self, lane: Lane, mark: str) -> None:
        lane.pause()
        for hit in lane.hits[::-1]:
            whole = any(r.kind == "whole" and r.name == hit.name for r in self.regions)
            expected = hit.count == 0 or (whole and mark == "exit")
            self.close(lane, hit, "" if expected else mark)

    def retire(self, lane: Lane, mark: str) -> None:
        self.close_all(lane, mark)
        self.lanes.pop(lane.tid).meter.close()

    def finish(self, mark: str) -> None:
        for lane in list(self.lanes.values()):
            self.retire(lane, mark)
        self.spanning.clear()

    def on_process_gone(self, mark: str) -> None:
        self.finish(mark)
        self.traps.clear()
        self.entries, self.escapes = {}, {}
        self.sampler.collect()

    def restart_recording(self) -> None:
        """Forgets what was measured. Open hits start again from here."""
        self.sampler.collect()
        self.recording.restart()
        self.begun = 0
        for lane in self.lanes.values():
            lane.announce()
            hits, lane.hits = lane.hits, []
            for hit in hits:
                lane.enter(hit)
