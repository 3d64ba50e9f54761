"""Follows control flow in machine code, to find every way out of a range of lines."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import gdb

Identity = tuple[int, int, str]
Inside = Callable[[int], bool | None]  # None where the debug information does not tell.

PREFIX = r"(?:(?:bnd|notrack|repz?) +)?"
BRANCH = re.compile(PREFIX + r"(j|loop|b\s|b\.|br\s|[ct]bn?z)")
NO_FALL_THROUGH = re.compile(PREFIX + r"(jmp|ret|ud2|hlt|b\s|br\s)")
CALL = re.compile(PREFIX + r"(call|blr?\s)")
TARGET = re.compile(r"^[^#*\[]*\s(0x[0-9a-f]+) <")
REGISTER_MOVE = re.compile(r"(endbr|push|mov|lea|add|sub|xor|and|cmp|test|nop|stp|str|ldr)(?!s)")


class Instruction(NamedTuple):
    address: int
    following: int
    text: str

    def successors(self) -> list[int]:
        found = [] if NO_FALL_THROUGH.match(self.text) else [self.following]
        if BRANCH.match(self.text) and (target := TARGET.match(self.text)):
            found.append(int(target[1], 16))
        return found


def disassemble(start: int, **extent: int) -> list[Instruction]:
    listing: Any = gdb.selected_inferior().architecture().disassemble(start, **extent)
    return [Instruction(row["addr"], row["addr"] + row["length"], row["asm"]) for row in listing]


def two_instructions_after(pc: int) -> int | None:
    """An address that a thread at `pc` is sure to reach at once."""
    first, second = disassemble(pc, count=2)
    plain = REGISTER_MOVE.match(first.text) and REGISTER_MOVE.match(second.text)
    return second.following if plain else None


def functions_at(pc: int) -> list[gdb.Block]:
    """The inlined calls around `pc`, innermost first, and then the function that holds them."""
    found = []
    block = gdb.selected_inferior().progspace.block_for_pc(pc)
    while block is not None:
        if block.function is not None:
            found.append(block)
        block = block.superblock
    return found


def host_function(pc: int) -> gdb.Block | None:
    blocks = functions_at(pc)
    return blocks[-1] if blocks else None


def identity(block: gdb.Block) -> Identity:
    return block.start, block.end, str(block.function)


def same_function(one: int, other: int) -> bool:
    first, second = host_function(one), host_function(other)
    return first is not None and second is not None and identity(first) == identity(second)


def inlined_copy(entry: int, name: str) -> Inside | None:
    """The code of the inlined call of `name` at `entry`; None when it is a real call."""

    def bare(function: object) -> str:
        return re.split(r"[(<]", str(function))[0].rpartition(":")[2].strip("' ")

    for block in functions_at(entry)[:-1]:
        if bare(block.function) == bare(name):
            copy = identity(block)
            return lambda pc: copy in map(identity, functions_at(pc))
    return None


def code_around(pc: int) -> list[Instruction]:
    """The instructions of the function that holds `pc`."""
    host = host_function(pc)
    assert host is not None and host.function is not None
    # The block of a function that has a cold part begins there, with other functions in between.
    return disassemble(min(pc, int(host.function.value().address)), end_pc=host.end - 1)


def inlined_call_on(line: int, near: gdb.Symtab_and_line) -> int | None:
    """Where a line begins that is nothing but inlined calls, and so is not in the line table."""
    for row in code_around(near.pc) if host_function(near.pc) else ():
        for block in functions_at(row.address)[:-1]:
            call = block.function
            if call and call.line == line and call.symtab.filename == near.symtab.filename:
                return row.address
    return None


def positions(pc: int) -> dict[Identity, tuple[str, int]]:
    """The file and line that each function around `pc` is at, the outermost first."""
    blocks, innermost = functions_at(pc), gdb.find_pc_line(pc)
    # The symbol of an inlined call has the file and line of the call.
    calls = [block.function for block in blocks[:-1] if block.function]
    found = [(innermost.symtab.fullname() if innermost.symtab else "", innermost.line)]
    found += [(call.symtab.fullname(), call.line) for call in calls]
    return dict(reversed(list(zip(map(identity, blocks), found, strict=False))))


def lines(entry: int, first: int, last: int) -> Inside:
    """The code of these lines of the function at `entry`, with whatever they inline."""
    around = positions(entry)
    owner = next((key for key in around if first <= around[key][1] <= last), list(around)[-1])

    def inside(pc: int) -> bool | None:
        file, line = positions(pc).get(owner, (around[owner][0], 0))
        # GDB gives some instructions the line of inlined code, and the block of its caller.
        return first <= line <= last if file == around[owner][0] else None

    return inside


def exits(entry: int, inside: Inside) -> frozenset[int]:
    """The first instruction on each path that leaves the region for good.

    An optimizer interleaves a region with its neighbours, so an instruction after `entry` also
    belongs to the region when it leads back into it. Calls keep their order, so a neighbour's
    call is past the end, whatever stray instruction of the region comes later.
    """
    code = {row.address: row for row in code_around(entry)}
    predecessors = defaultdict(list)
    for row in code.values():
        for successor in row.successors():
            predecessors[successor].append(row.address)

    kept = {entry, *filter(inside, code)}
    pending = list(kept - {entry})
    while pending:
        for pc in predecessors[pending.pop()]:
            if pc <= entry or pc in kept:
                continue
            if not CALL.match(code[pc].text) or inside(pc) is None:
                kept.add(pc)
                pending.append(pc)
    return frozenset(pc for at in kept for pc in code[at].successors() if pc in code) - kept
