"""The log of events that profscope reads. docs/gdb.md describes the format."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from .meter import UNITS
from .support import program_file, say


class Recording:
    def __init__(self, path: str) -> None:
        self.path = path
        self.stream = open(path, "w")  # noqa: SIM115 - open for as long as GDB runs
        self.notes: list[str] = []
        self.restart()

    def restart(self) -> None:
        self.stream.seek(0)
        self.stream.truncate()
        self.has_hits = False
        self.ran_for = 0
        self.running_since: int | None = None
        header = {
            "profscope_regions": 1,
            "program": os.path.basename(program_file() or ""),
            "started": time.time_ns(),
            "counters": list(UNITS.items()),
        }
        self.stream.write(json.dumps(header) + "\n")
        for text in self.notes:
            self.write("note", text=text)

    def write(self, event: str, **fields: object) -> None:
        self.has_hits |= event == "enter"
        self.stream.write(json.dumps({"event": event, **fields}, separators=(",", ":")) + "\n")

    def note(self, text: str, aloud: bool = True) -> None:
        """Something that whoever reads the profile should know; it becomes a comment there."""
        if text not in self.notes:
            self.notes.append(text)
            self.write("note", text=text)
            if aloud:
                say(text)

    def now(self) -> int:
        """The timeline's clock, which stands still at the prompt and while a trap is handled."""
        if self.running_since is None:
            return self.ran_for
        return self.ran_for + time.monotonic_ns() - self.running_since

    def set_running(self, running: bool) -> None:
        self.ran_for = self.now()
        self.running_since = time.monotonic_ns() if running else None

    @contextmanager
    def clock_stopped(self) -> Iterator[None]:
        was_running = self.running_since is not None
        self.set_running(False)
        try:
            yield
        finally:
            self.set_running(was_running)
