"""The `profile` commands. Each function's docstring is its help in GDB."""

import inspect
import os
import re
from collections.abc import Callable

import gdb

from . import interactive
from .places import Count, Function, Span, Whole
from .session import Session, require_local_process
from .support import has_process, say

Action = Callable[[Session, str], None]

session: Session


def usage_error(action: Action) -> gdb.GdbError:
    usage = re.search(r"Usage: .*(\n       .*)*", inspect.getdoc(action) or "")
    return gdb.GdbError(usage[0] if usage else "see `help profile`")


def profile_function(session: Session, name: str) -> None:
    """Measure every call of a function.
    Usage: profile function NAME
    Overloads, template instances and inlined copies are included."""
    if not name:
        raise usage_error(profile_function)
    session.add(Function(name))


def profile_region(session: Session, argument: str) -> None:
    """Measure every pass through some lines or addresses.
    Usage: profile region FROM TO
    Lines of one function include TO, and a hit ends however the lines are left:
      profile region main.c:40 52
    Otherwise a hit lasts until its thread arrives at TO:
      profile region *parse+12 *parse+80"""
    words = gdb.string_to_argv(argument)
    if len(words) != 2:
        raise usage_error(profile_region)
    session.add(Span("-".join(words), *words))


def profile_count(session: Session, location: str) -> None:
    """Count the executions of a line, function or address.
    Usage: profile count LOCATION"""
    if not location:
        raise usage_error(profile_count)
    session.add(Count(location))


def profile_whole(session: Session, _: str) -> None:
    """Measure all threads until the program exits: from now, and in each later run.
    Usage: profile whole"""
    session.add(Whole("whole"))
    if has_process():
        session.tracker.start_spanning("whole")


def profile_start(session: Session, name: str) -> None:
    """Measure all threads from here until `profile stop`.
    Usage: profile start [NAME]
    The region is called `manual` unless it is given a name."""
    require_local_process()
    name = name or "manual"
    if name in session.tracker.spanning:
        raise gdb.GdbError(f"{name} has started already; `profile stop` it, or give another name")
    session.tracker.start_spanning(name)


def profile_stop(session: Session, name: str) -> None:
    """End a region begun with `profile start`.
    Usage: profile stop [NAME]
    Without a name, end the one begun last."""
    started = session.tracker.spanning
    if not started or (name and name not in started):
        raise gdb.GdbError(f"{name or 'a region'} has not been started; use `profile start` first")
    session.tracker.close_named(name or started[-1])


def profile_interactive(session: Session, argument: str) -> None:
    """Measure code outside the normal run, at any stop.
    Usage: profile interactive [-repeat:N] -code: CODE
           profile interactive [-repeat:N] -app
    -code compiles a loop around CODE into the process, or failing that uses `call`.
    -app runs the whole program again, with the same arguments, beside this process.
    Breakpoints and other regions do not fire meanwhile."""
    repeats = r"(?:-repeat[:=]\s*([1-9]\d{0,11})\s*)?"
    match = re.fullmatch(rf"{repeats}(?:-code[:=]\s*([^;\s].*?)[;\s]*|-app\s*{repeats})", argument)
    if match is None:
        raise usage_error(profile_interactive)
    repeat = int(match[1] or match[3] or 1)
    if match[2]:
        interactive.measure_code(session, match[2], repeat)
    else:
        interactive.measure_app(session, repeat)


def profile_info(session: Session, flags: str) -> None:
    """Print the table of what has been measured so far.
    Usage: profile info [FLAGS]
    FLAGS choose another of profscope's reports, such as `-top -sample_index=sampled`."""
    gdb.write(session.analyse(*gdb.string_to_argv(flags or "-regions")))


def profile_list(session: Session, _: str) -> None:
    """List the regions.
    Usage: profile list"""
    tracker = session.tracker
    rows = [(str(n), region.kind, region.name) for n, region in enumerate(tracker.regions, 1)]
    rows += [("", "started", name) for name in tracker.spanning if name != "whole"]
    for row in [("Num", "Kind", "Region"), *rows] if rows else []:
        gdb.write("{:4}{:10}{}\n".format(*row))
    if not rows:
        gdb.write("No regions. See `help profile`.\n")


def profile_delete(session: Session, which: str) -> None:
    """Stop profiling a region, and keep what was measured.
    Usage: profile delete [NUMBER | NAME]
    Without an argument, delete all regions."""
    numbered = enumerate(session.tracker.regions, 1)
    chosen = [region for n, region in numbered if which in ("", str(n), region.name)]
    if which and not chosen:
        raise gdb.GdbError(f"no region {which}; see `profile list`")
    for region in chosen:
        session.remove(region)


def profile_reset(session: Session, _: str) -> None:
    """Forget what was measured, and keep the regions.
    Usage: profile reset"""
    session.reset()


def profile_save(session: Session, file: str) -> None:
    """Write the profile as a .pb.gz, which profscope and pprof read.
    Usage: profile save FILE"""
    words = gdb.string_to_argv(file)
    if len(words) != 1:
        raise usage_error(profile_save)
    session.analyse("-proto", f"-output={os.path.expanduser(words[0])}")
    gdb.write(f"Saved {words[0]}\n")


def profile_view(session: Session, flags: str) -> None:
    """Open the profile in the web UI, which is served until GDB exits.
    Usage: profile view [FLAGS]
    FLAGS go to profscope, such as `-http=localhost:8080 -no_browser`."""
    session.view(*gdb.string_to_argv(flags))


def profile_stacks(session: Session, unwinder: str) -> None:
    """Choose how perf samples call stacks inside regions.
    Usage: profile stacks dwarf | fp | off
    dwarf, the default, works for any code. fp is lighter and needs frame pointers."""
    if unwinder not in ("dwarf", "fp", "off"):
        raise usage_error(profile_stacks)
    session.sampler.collect()
    session.sampler.unwinder = unwinder


# Each command, with one of GDB's completers or the words to choose from.
COMMANDS: dict[Action, int | Callable[[], list[str]]] = {
    profile_function: gdb.COMPLETE_LOCATION,
    profile_region: gdb.COMPLETE_LOCATION,
    profile_count: gdb.COMPLETE_LOCATION,
    profile_whole: gdb.COMPLETE_NONE,
    profile_start: gdb.COMPLETE_NONE,
    profile_stop: lambda: session.tracker.spanning,
    profile_interactive: lambda: ["-app", "-code:", "-repeat:"],
    profile_info: gdb.COMPLETE_NONE,
    profile_list: gdb.COMPLETE_NONE,
    profile_delete: lambda: [region.name for region in session.tracker.regions],
    profile_reset: gdb.COMPLETE_NONE,
    profile_save: gdb.COMPLETE_FILENAME,
    profile_view: gdb.COMPLETE_NONE,
    profile_stacks: lambda: ["dwarf", "fp", "off"],
}


class Profile(gdb.Command):
    """Profile regions of the program: functions, lines, or any stretch between two stops."""

    def __init__(self) -> None:
        super().__init__("profile", gdb.COMMAND_RUNNING, prefix=True)

    def invoke(self, argument: str, from_tty: bool) -> None:
        if argument:
            raise gdb.GdbError(f"no command `profile {argument}`; see `help profile`")
        gdb.execute("help profile")


class Subcommand(gdb.Command):
    def __init__(self, action: Action) -> None:
        self.action = action
        self.__doc__ = inspect.getdoc(action)
        super().__init__(action.__name__.replace("_", " "), gdb.COMMAND_RUNNING)

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        self.action(session, argument.strip())

    def complete(self, text: str, word: str | None) -> int | list[str]:
        completer = COMMANDS[self.action]
        if isinstance(completer, int):
            return completer
        if "-code:" in text:
            return gdb.COMPLETE_SYMBOL
        # GDB's `word` starts after any punctuation, and only that part is replaced.
        typed = text.rpartition(" ")[2]
        kept = len(typed) - len(word or "")
        return [choice[kept:] for choice in completer() if choice.startswith(typed)]


def register(profscope: str) -> None:
    global session
    if not hasattr(gdb.events, "gdb_exiting"):
        say("region profiling needs GDB 12 or later")
        return
    session = Session(profscope)
    Profile()
    for action in COMMANDS:
        Subcommand(action)
