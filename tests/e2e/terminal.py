"""The program on a real pseudo-terminal."""

import fcntl
import os
import select
import struct
import subprocess
import termios

from support import PROFSCOPE, stop


class Terminal:
    def __init__(self, case, *arguments, env=None, stdin=None):
        self.case = case
        self.master, self.device = os.openpty()
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))
        redirect = ["sh", "-c", 'exec "$@" <"$0"', stdin] if stdin else []
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *redirect, PROFSCOPE, *map(str, arguments)],
            cwd=case.folder,
            env=case.env | {"TERM": "xterm", "LC_ALL": "C.UTF-8"} | (env or {}),
            stdin=self.device,
            stdout=self.device,
            stderr=self.device,
        )
        case.addCleanup(os.close, self.master)
        case.addCleanup(os.close, self.device)
        case.addCleanup(stop, self.process)
        self.unread = b""

    def type(self, keys):
        os.write(self.master, keys.encode())

    def expect(self, text):
        """Waits for `text`, and returns all that was shown up to it."""
        while text.encode() not in self.unread:
            if not select.select([self.master], [], [], 60)[0]:
                self.case.fail(f"{text!r} did not follow {self.unread!r}")
            self.unread += os.read(self.master, 65536)
        before, _, self.unread = self.unread.partition(text.encode())
        return before.decode(errors="replace").replace("\r\n", "\n")

    def is_in_line_mode(self):
        return bool(termios.tcgetattr(self.device)[3] & termios.ICANON)
