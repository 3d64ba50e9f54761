"""Runs the real program for the end-to-end tests."""

import contextlib
import os
import select
import subprocess
import tempfile
import unittest
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROFSCOPE = os.environ.get("PROFSCOPE", str(ROOT / "build" / "profscope"))
FIXTURES = ROOT / "tests" / "fixtures"
CORPUS = ROOT.parent / "shared" / "corpus"

needs_corpus = unittest.skipUnless(CORPUS.is_dir(), "no corpus beside the checkout")


class Case(unittest.TestCase):
    """A test with a folder of its own, which is also the program's home and working folder."""

    maxDiff = None

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        unset = ("PPROF_", "XDG_", "DEBUGINFOD_", "BROWSER", "DISPLAY")
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(unset) and not name.lower().endswith("_proxy")
        } | {"HOME": str(self.folder), "TZ": "UTC"}

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run_profscope(self, *arguments, status=0, env=None, cwd=None, input="", timeout=120):
        """The finished process, whose exit status must be `status` unless that is None."""
        done = subprocess.run(
            [PROFSCOPE, *map(str, arguments)],
            cwd=cwd or self.folder,
            env=self.env | (env or {}),
            input=input,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
        )
        if status is not None:
            self.assertEqual(done.returncode, status, done.stderr)
        return done

    def output(self, *arguments, **options):
        return self.run_profscope(*arguments, **options).stdout

    def error(self, *arguments, **options):
        return self.run_profscope(*arguments, status=2, **options).stderr

    def serve(self, *arguments, env=None, stdin=subprocess.DEVNULL):
        """Starts a server that ends with the test. Returns its process and its base URL."""
        server = subprocess.Popen(
            [PROFSCOPE, "-http=127.0.0.1:0", "-no_browser", *map(str, arguments)],
            cwd=self.folder,
            env=self.env | (env or {}),
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
        )
        self.addCleanup(stop, server)
        said = ""
        while select.select([server.stdout], [], [], 60)[0] and (line := server.stdout.readline()):
            said += line.decode()
            if line.startswith(b"Serving web UI on "):
                return server, line.split()[-1].decode().rstrip("/")
        self.fail(f"the server did not start: {said}")


def stop(process):
    process.terminate()
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.communicate(timeout=20)
    process.kill()


def get(url, **request):
    """The body, fetched with no proxy."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(urllib.request.Request(url, **request), timeout=120) as reply:
        return reply.read()
