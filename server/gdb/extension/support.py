"""Small conveniences on top of GDB's Python API."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager

import gdb

IS_X86 = platform.machine() in ("x86_64", "i686")


def say(message: str) -> None:
    gdb.write(f"profscope: {message}\n", gdb.STDERR)


def run(command: str) -> str:
    """Executes a GDB command and returns what it would have printed."""
    return gdb.execute(command, to_string=True) or ""


@contextmanager
def switched_on(setting: str) -> Iterator[None]:
    was_on = gdb.parameter(setting)
    run(f"set {setting} on")
    try:
        yield
    finally:
        run(f"set {setting} {'on' if was_on else 'off'}")


def program_file() -> str | None:
    return gdb.selected_inferior().progspace.filename


def has_process() -> bool:
    return gdb.selected_inferior().pid != 0


def tid_of(thread: gdb.InferiorThread) -> int:
    return thread.ptid[1] or thread.ptid[0]


def register(frame: gdb.Frame, name: str) -> int:
    return int(frame.read_register(name)) % 2**64


def breakpoint_addresses() -> set[int]:
    """Of the user's enabled breakpoints. GDB 12 does not tell."""
    points = [point for point in gdb.breakpoints() if point.enabled]
    locations = [location for point in points for location in getattr(point, "locations", ())]
    return {location.address for location in locations if location.enabled}


def host_of(frame: gdb.Frame) -> gdb.Frame:
    """`frame` itself, or the frame of the function into which it was inlined."""
    while frame.type() == gdb.INLINE_FRAME and (host := frame.older()):
        frame = host
    return frame


def caller_of(frame: gdb.Frame) -> gdb.Frame | None:
    """The frame to which the machine returns from `frame`."""
    frame = host_of(frame)
    caller = frame.older()
    if caller is None:
        with switched_on("backtrace past-main"):
            caller = frame.older()
    while caller is not None and caller.type() == gdb.TAILCALL_FRAME:
        caller = caller.older()
    return caller
