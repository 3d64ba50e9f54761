"""Runs profscope or pprof as a web server, for the length of a `with`."""

import re
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import Arguments

LISTEN_ATTEMPTS = 200


@contextmanager
def serving(program: Arguments, profile: Path) -> Iterator[str]:
    """Gives its base URL once it listens. profscope may then still be loading."""
    command = [*program, "-http=127.0.0.1:", "-no_browser", "-symbolize=none", profile]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as server:
        try:
            assert server.stdout
            for line in server.stdout:
                if found := re.search(r"Serving web UI on (http://[\d.:]+)", line):
                    wait_until_listening(found[1])
                    yield found[1]
                    return
            raise RuntimeError(f"{command} did not serve")
        finally:
            server.kill()


def wait_until_listening(url: str) -> None:
    """pprof prints its address before it listens there."""
    host, port = url.removeprefix("http://").split(":")
    for _ in range(LISTEN_ATTEMPTS):
        try:
            socket.create_connection((host, int(port))).close()
            return
        except ConnectionRefusedError:
            time.sleep(0.05)
    raise RuntimeError(f"nothing listens at {url}")
