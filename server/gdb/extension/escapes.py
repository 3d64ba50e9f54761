"""The ways in which a thread leaves a region other than by reaching its end."""

from typing import NamedTuple

import gdb

from .places import entries, symbol_at
from .support import caller_of, register

# The C and C++ runtime functions to watch, and the mark of a hit that each one ends.
WATCHED = {
    "_exit": "exit",
    "__call_tls_dtors": "thread exit",
    "__cxa_begin_catch": "exception",
    "siglongjmp": "longjmp",  # Also `longjmp` and `_longjmp`.
    "__longjmp_chk": "longjmp",
}


class Landing(NamedTuple):
    pc: int
    sp: int


def find() -> dict[int, str]:
    found = {pc: mark for name, mark in WATCHED.items() for pc in entries(name)}
    return {pc: mark for pc, mark in found.items() if "::" not in symbol_at(pc)}


def landing(frame: gdb.Frame, mark: str) -> Landing | None:
    """Where the thread goes on, given the frame of the watched function."""
    if mark == "exception" and (catcher := caller_of(frame)):
        return Landing(int(catcher.pc()), register(catcher, "sp"))
    if mark == "longjmp" and frame.architecture().name() == "i386:x86-64":
        # glibc saves sp and pc as words 6 and 7, XORed with a guard and rotated left by 17 bits.
        guard = word_at(register(frame, "fs_base") + 0x30)
        saved = (word_at(register(frame, "rdi") + 8 * index) for index in (7, 6))
        return Landing(*((word >> 17 | word << 47) % 2**64 ^ guard for word in saved))
    return None


def word_at(address: int) -> int:
    return int.from_bytes(gdb.selected_inferior().read_memory(address, 8).tobytes(), "little")
