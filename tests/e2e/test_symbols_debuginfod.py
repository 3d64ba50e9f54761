"""Debian's debuginfod, on loopback."""

import contextlib
import shutil
import socket
import subprocess
import time

from binaries import SHOP, WITH_LINES, BinaryCase, build_id, compiled, record, run
from support import get, stop


class Debuginfod(BinaryCase):
    def start_server(self, program):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        confinement = self.path("loopback_only.so")
        run("gcc", "-shared", "-fPIC", SHOP.with_name("loopback_only.c"), "-o", confinement)
        server = subprocess.Popen(
            ["debuginfod", "-d:memory:", "-c1", f"-p{port}", "-F", program.parent],
            env=self.env | {"LD_PRELOAD": str(confinement)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.addCleanup(stop, server)
        url = f"http://127.0.0.1:{port}"
        for _ in range(1200):
            with contextlib.suppress(OSError):
                get(f"{url}/buildid/{build_id(program)}/source{program.parent}/shop.cpp")
                return server, {"DEBUGINFOD_URLS": url}
            time.sleep(0.05)
        self.fail("debuginfod did not index the program")

    def test_names_code_and_source_come_from_the_server_and_then_the_cache(self):
        source = shutil.copy(SHOP / "shop.cpp", self.path("served/shop.cpp"))
        program = self.path("served/shop")
        run("gcc", "-g", "-O2", "-Wl,--build-id", compiled("main.c"), source, "-o", program)
        recording = record(program).with_main(file="/elsewhere/shop")
        server, env = self.start_server(program)
        cache = self.folder / ".cache/debuginfod_client" / build_id(program)

        self.assert_unnamed(recording)
        self.assertFalse(cache.exists())
        self.assert_frames(WITH_LINES, recording, env=env)
        self.assertTrue((cache / "debuginfo").exists())
        self.assertIn("call", self.output("-disasm=price", self.save(recording), env=env))

        attempts = self.explained(recording.with_main(build_id="00ff" * 10), env=env)[0]["attempts"]
        outcomes = {attempt["path"]: attempt["outcome"] for attempt in attempts}
        self.assertEqual(outcomes["debuginfod (debuginfo)"], "not found")

        # The server needs the source at the path that it was compiled at; the client must not see
        # it there. So it is cached first, and then both go.
        run("debuginfod-find", "source", build_id(program), source, env=self.env | env)
        stop(server)
        shutil.rmtree(program.parent)
        self.assert_frames(WITH_LINES, recording, env=env)
        self.assertIn("// in price", self.output("-list=price", self.save(recording), env=env))
        self.assertNotIn(
            "// in price", self.output("-list=price", cache / "debuginfo", "profile.pb")
        )
