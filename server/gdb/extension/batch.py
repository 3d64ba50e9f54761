"""Profiles one run without a prompt, for `profscope -region`."""

import os
import re
import shutil
from pathlib import Path

import gdb

from . import commands
from .interactive import run_to_end
from .places import Count, Function, Region, Span, Whole, lookup, split_line
from .session import Session
from .support import has_process, run

PTRACE_REMEDY = (
    "if ptrace is denied, run `sysctl kernel.yama.ptrace_scope=0`, give a container "
    "CAP_SYS_PTRACE, and do not run under another debugger or strace"
)
SPAN = re.compile(r"(.+:\d+|\d+)-((?:.+:)?\d+)|(\*.+|0x[0-9a-f]+)-(\*.+|0x[0-9a-f]+)")


def parse_region(text: str) -> Region:
    if span := SPAN.fullmatch(text):
        return Span(text, span[1] or span[3], span[2] or span[4])
    if text == "whole" and not lookup(text):
        return Whole(text)
    if text.startswith("count:") and not text.startswith("count::"):
        return Count(text.removeprefix("count:"))
    return Span(text, text, text) if split_line(text) else Function(text)


def define(session: Session, texts: list[str]) -> None:
    for text in texts:
        try:
            session.add(parse_region(text))
        except gdb.GdbError:
            if has_process() or not lookup("__libc_start_main") and not lookup("main"):
                raise
            # It may be in a library, and those are loaded by the time of `main`.
            run("start")
            if not has_process():
                raise
            session.add(parse_region(text))


def record(texts: list[str], output: str, report_on_stdout: bool) -> None:
    """Writes the recording to `output`, or why there is none to `output`.error."""
    session = commands.session
    for added_by_gdb in ("LINES", "COLUMNS"):
        run(f"unset environment {added_by_gdb}")
    if report_on_stdout:
        os.dup2(2, 1)  # The program inherits these.
    try:
        define(session, list(dict.fromkeys(texts)))
        interrupted = not run_to_end(session, "continue" if has_process() else "run")
    except (gdb.GdbError, gdb.error) as error:
        reason = str(error)
        if re.search("ptrace|During startup", reason):
            reason = f"cannot start the program: {reason} ({PTRACE_REMEDY})"
        Path(f"{output}.error").write_text(reason)
        return
    if interrupted:
        session.recording.note("the program was interrupted", aloud=False)
    elif signal := gdb.convenience_variable("_exitsignal"):
        session.recording.note(f"the program was ended by signal {signal}")
    elif status := gdb.convenience_variable("_exitcode"):
        session.recording.note(f"the program exited with status {status}")
    shutil.copyfile(session.snapshot(), output)
