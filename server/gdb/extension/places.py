"""Turns what the user typed into addresses in the program."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import gdb

from . import flow
from .support import has_process, program_file, run, say

NO_DEBUG_INFO = "rebuild with -g and do not strip, or load the debug file with `symbol-file`"


@dataclass
class Place:
    """One copy of a region in the machine code. Inlining and overloading make several."""

    entry: int
    inside: flow.Inside | None = None  # The hit ends on leaving the code that this accepts,
    until: frozenset[int] = frozenset()  # or at one of these addresses,
    within_frame: bool = True  # or when its function returns.

    @cached_property
    def ends(self) -> frozenset[int]:
        return flow.exits(self.entry, self.inside) if self.inside else self.until

    @cached_property
    def source(self) -> dict[str, object]:
        host = flow.host_function(self.entry)
        if host is None or host.function is None:
            return {"function": symbol_at(self.entry), "file": "", "line": 0}
        file, line = flow.positions(self.entry)[flow.identity(host)]
        if host.function.symtab and file != host.function.symtab.fullname():
            file, line = host.function.symtab.fullname(), host.function.line
        return {"function": host.function.name, "file": file, "line": line}


def symbol_at(address: int) -> str:
    """Such as `parse` or `parse + 12`."""
    return run(f"info symbol {address:#x}").partition(" in section ")[0]


def lookup(location: str) -> list[gdb.Symtab_and_line]:
    """Empty when GDB does not know the location, perhaps because its library is not loaded."""
    try:
        unparsed, found = gdb.decode_line(location)
    except gdb.error:
        return []
    return [] if unparsed else [position for position in found or () if position.pc]


def entries(location: str) -> list[int]:
    # A call through the PLT, or a function's cold part, is not a second hit.
    addresses = {position.pc for position in lookup(location)}
    return sorted(pc for pc in addresses if not re.search(r"@plt|\.cold", symbol_at(pc)))


def split_line(location: str) -> tuple[str, int] | None:
    match = re.fullmatch(r"(.+):(\d+)", location)
    return (match[1], int(match[2])) if match else None


def pinned(location: str, file: str | None = None) -> str:
    """Spells a location so that it keeps its meaning once the program has moved or been loaded."""
    if location.isdigit():
        return f"{file or current_file()}:{location}"
    if not re.match(r"\*|0x", location):
        return location
    try:
        address = int(gdb.parse_and_eval(f"(unsigned long)({location.lstrip('*')})"))
    except gdb.error as error:
        raise gdb.GdbError(f"{location} is not an address: {error}") from None
    symbol, _, offset = symbol_at(address).partition(" + ")
    if symbol.startswith("No symbol matches"):
        raise gdb.GdbError(f"{location} is in no function; `disassemble FUNCTION` shows addresses")
    relative = f"*((char *) &'{symbol}' + {offset or 0})"
    return relative if entries(relative) == [address] else f"*{address:#x}"


def current_file() -> str:
    try:
        return gdb.decode_line("1")[1][0].symtab.filename  # type: ignore[index]
    except gdb.error:
        raise gdb.GdbError(f"no debug information, so no lines: {NO_DEBUG_INFO}") from None


def starts(location: str) -> list[int]:
    """Like `entries`, except that a line with no code does not stand for the next one."""
    line, found = split_line(location), [at for at in lookup(location) if at.symtab]
    if line is None or any(at.symtab.linetable().has_line(line[1]) for at in found):
        return entries(location)
    return sorted({pc for at in found if (pc := flow.inlined_call_on(line[1], at))})


def program_has_lines() -> bool:
    if any(position.symtab for position in lookup("main")) or not lookup("main"):
        return True
    return ".debug_line" in run("maint info sections")  # Rust's `main` is generated.


def check(location: str) -> None:
    """Raises an error, with the remedy, unless there is code at `location`."""
    found, line = lookup(location), split_line(location)
    if program_file() is None:
        raise gdb.GdbError("no program is loaded; use `file PROGRAM` or `attach PID` first")
    if line and found and not starts(location):
        following = gdb.find_pc_line(found[0].pc).line
        raise gdb.GdbError(f"{location} has no code; the next line with code is {following}")
    if found:
        if not line and not location.startswith("*") and not program_has_lines():
            say(f"no debug information, so inlined calls of {location} are missed: {NO_DEBUG_INFO}")
        return
    if gdb.parameter("breakpoint pending") is True:
        say(f"{location} is not known yet; waiting for a library that has it")
    elif line and lookup(f"{line[0]}:1"):
        raise gdb.GdbError(
            f"{location} has no code, nor has any later line; see `list {line[0]}:1`"
        )
    elif not program_has_lines() or not lookup("main"):
        raise gdb.GdbError(f"cannot find {location}: no debug information; {NO_DEBUG_INFO}")
    else:
        kind, listing = ("source file for", "sources") if line else ("function", "functions REGEX")
        library = "`set breakpoint pending on`" + ("" if has_process() else " or `start`")
        raise gdb.GdbError(
            f"no {kind} {location}; look for it with GDB's `info {listing}`, "
            f"or if its library is not loaded yet, {library} first"
        )


class Region(ABC):
    """Something to profile, named as the user typed it."""

    kind: str

    def __init__(self, name: str) -> None:
        self.name = name
        self.hits = 0

    @abstractmethod
    def places(self) -> list[Place]:
        """Where the region is now; asked again whenever a library is loaded."""


class Function(Region):
    kind = "function"

    def __init__(self, name: str) -> None:
        super().__init__(name)
        if name.isdigit() or split_line(name):
            raise gdb.GdbError(f"{name} is a line; use `profile region FROM TO` or `profile count`")
        self.location = pinned(name)
        check(self.location)

    def places(self) -> list[Place]:
        return [Place(pc, flow.inlined_copy(pc, self.name)) for pc in entries(self.location)]


class Count(Region):
    kind = "count"

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.location = pinned(name)
        check(self.location)

    def places(self) -> list[Place]:
        return [Place(pc) for pc in starts(self.location)]


class Span(Region):
    """Lines of one function, both ends included; otherwise from one point until another."""

    kind = "region"

    def __init__(self, name: str, first: str, last: str) -> None:
        super().__init__(name)
        self.first = pinned(first)
        check(self.first)
        start = split_line(self.first)
        self.last = pinned(last, start[0] if start else None)
        # A closing brace has no code, yet is a natural last line.
        if not any(place.inside for place in self.places()):
            check(self.last)

    def places(self) -> list[Place]:
        return [self.place_at(pc) for pc in starts(self.first)]

    def place_at(self, entry: int) -> Place:
        ends = entries(self.last)
        local = [end for end in ends if flow.same_function(entry, end)]
        first, last = split_line(self.first), split_line(self.last)
        if first and last and first[0] == last[0] and first[1] <= last[1] and local:
            return Place(entry, flow.lines(entry, first[1], last[1]))
        return Place(entry, until=frozenset(local or ends), within_frame=bool(local))


class Whole(Region):
    """All threads, from the program's entry point until it exits."""

    kind = "whole"

    def places(self) -> list[Place]:
        entry = re.search(r"AT_ENTRY .* (0x[0-9a-f]+)", run("info auxv"))
        return [Place(int(entry[1], 16))] if entry else []
