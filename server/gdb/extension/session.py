"""The state of the extension, kept in step with GDB's events."""

import os
import shutil
import subprocess
import tempfile
from typing import TYPE_CHECKING, Protocol

import gdb

from .places import Region
from .recording import Recording
from .sampler import Sampler
from .support import has_process, program_file, say, tid_of
from .tracker import Tracker

if TYPE_CHECKING:
    from gdb.events import ExitedEvent, InferiorCallEvent, NewObjFileEvent, StopEvent


class CallObserver(Protocol):
    def before_call(self, address: int) -> None: ...
    def after_call(self) -> None: ...


class Session:
    def __init__(self, profscope: str) -> None:
        self.profscope = profscope
        self.folder = tempfile.mkdtemp(prefix="profscope-gdb-")
        self.recording = Recording(os.path.join(self.folder, "regions.jsonl"))
        self.sampler = Sampler(self.recording, self.folder)
        self.tracker = Tracker(self.recording, self.sampler)
        self.call_observer: CallObserver | None = None
        self.viewer: subprocess.Popen[bytes] | None = None
        self.last_signal: str | None = None
        self.running = False
        gdb.events.cont.connect(lambda _: self.set_running(True))
        gdb.events.stop.connect(self.on_stop)
        gdb.events.exited.connect(self.on_exit)
        gdb.events.new_objfile.connect(self.on_new_objfile)
        gdb.events.new_thread.connect(lambda new: self.tracker.on_new_thread(new.inferior_thread))
        gdb.events.inferior_call.connect(self.on_call)
        gdb.events.gdb_exiting.connect(lambda _: self.close())  # type: ignore[attr-defined]

    def add(self, region: Region) -> None:
        if any(other.name == region.name for other in self.tracker.regions):
            raise gdb.GdbError(f"{region.name} is already profiled; see `profile list`")
        if has_process():
            require_local_process()
        self.tracker.regions.append(region)
        self.tracker.arm()
        self.recording.write("region", name=region.name)

    def remove(self, region: Region) -> None:
        self.tracker.close_named(region.name, "deleted")
        self.tracker.regions.remove(region)
        self.tracker.arm()

    def reset(self) -> None:
        self.tracker.restart_recording()
        for region in self.tracker.regions:
            self.recording.write("region", name=region.name)

    def set_running(self, running: bool) -> None:
        self.running = running
        self.recording.set_running(running)
        if running:
            self.tracker.resume()
        else:
            self.tracker.pause()

    def on_stop(self, event: "StopEvent") -> None:
        self.last_signal = getattr(event, "stop_signal", None)
        self.set_running(False)

    def on_exit(self, event: "ExitedEvent") -> None:
        self.set_running(False)
        signal = gdb.convenience_variable("_exitsignal")
        if hasattr(event, "exit_code"):
            mark = "exit"
        elif signal is not None or self.last_signal not in (None, "SIGINT"):
            mark = "crash"
        else:
            mark = "killed or detached"
        self.last_signal = None
        self.tracker.on_process_gone(mark)

    def on_new_objfile(self, event: "NewObjFileEvent") -> None:
        objfile = event.new_objfile
        if objfile.filename == program_file():
            # A new program, not yet moved to where it runs. Its libraries and the vDSO follow.
            self.tracker.on_process_gone("exec")
        elif objfile.owner is None and is_local_process():
            self.tracker.arm()

    def on_call(self, event: "InferiorCallEvent") -> None:
        """A function that GDB calls is no part of the regions that are open in its thread."""
        if type(event).__name__ == "InferiorCallPreEvent":
            self.tracker.pause()
            self.tracker.calling = tid_of(gdb.selected_thread())
            self.tracker.resume()
            if self.call_observer:
                self.call_observer.before_call(int(event.address))  # type: ignore[attr-defined]
        else:
            if self.call_observer:
                self.call_observer.after_call()
            self.tracker.pause()
            self.tracker.calling = None
            self.set_running(self.running)

    def snapshot(self) -> str:
        """The path of a recording that has everything measured so far."""
        self.sampler.collect()
        self.recording.stream.flush()
        return self.recording.path

    def command_line(self, *flags: str) -> list[str]:
        if not self.recording.has_hits:
            raise gdb.GdbError("no region has been hit yet; see `profile list`, then `run`")
        program = shutil.which(self.profscope) or shutil.which("profscope")
        if program is None:
            raise gdb.GdbError(f"profscope is not in PATH; the recording is {self.snapshot()}")
        return [program, *flags, self.snapshot()]

    def analyse(self, *flags: str) -> str:
        command = self.command_line(*flags)
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if done.returncode != 0:
            raise gdb.GdbError(done.stderr.strip())
        return done.stdout

    def view(self, *flags: str) -> None:
        command = self.command_line("-http=localhost:0", *flags)
        self.close_viewer()
        self.viewer = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, start_new_session=True
        )
        assert self.viewer.stderr
        for line in self.viewer.stderr:
            gdb.write(line.decode(errors="replace"))
            if b"http://" in line:
                return
        say("the web UI did not start")

    def close_viewer(self) -> None:
        if self.viewer:
            self.viewer.terminate()
            self.viewer.communicate()
            self.viewer = None

    def close(self) -> None:
        self.close_viewer()
        self.sampler.stop()
        shutil.rmtree(self.folder, ignore_errors=True)


def is_local_process() -> bool:
    connection = gdb.selected_inferior().connection  # type: ignore[attr-defined]
    return has_process() and connection is not None and connection.type == "native"


def require_local_process() -> None:
    if not has_process():
        raise gdb.GdbError("the program is not running; `start` it, or `attach PID`")
    if not is_local_process():
        raise gdb.GdbError("only a live process on this machine can be profiled; run GDB there")
