"""The server under many clients, bad clients, limits and signals."""

import os
import random
import re
import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from serving import STACKS, ServerCase, read_reply

TOP = b"GET /api/v1/top HTTP/1.1\r\nHost: localhost\r\n\r\n"
LARGE = b"GET /static/viz-global.js HTTP/1.1\r\nHost: localhost\r\n\r\n"


class ClientsTest(ServerCase):
    def misbehave(self, rounds):
        """Returns the connections that it leaves stalled."""
        generator = random.Random(1)
        stalled = []
        for _ in range(rounds):
            for unfinished in [TOP[:20], LARGE * 8]:
                stalled.append(self.connect())
                stalled[-1].sendall(unfinished)
            with self.connect() as leaving:
                leaving.sendall(LARGE * 8)
                leaving.recv(100)
            with self.connect() as leaving:
                leaving.sendall(TOP)
            with self.connect() as babbling:
                babbling.sendall(b"\x01" + generator.randbytes(300) + b"\r\n\r\n")
                self.assertEqual(read_reply(babbling).status, 400)
        return stalled

    def serve_a_crowd(self):
        def ask(n, connection):
            connection.sendall(TOP.replace(b"top", b"top?f=%%5Ef%d%%24" % n))
            rows = read_reply(connection).json["rows"]
            return rows[0]["name"], rows[0]["flat"]

        connections = [self.connect() for _ in range(200)]
        with ThreadPoolExecutor(200) as pool:
            answers = pool.map(ask, range(200), connections)
            connections += self.misbehave(10)
            self.assertEqual(list(answers), [(f"f{n}", n + 1) for n in range(200)])
        for connection in connections:
            connection.close()

    def test_200_clients_get_their_own_answers_in_steady_memory_while_others_misbehave(self):
        self.start(self.write("many.folded", "".join(f"main;f{n} {n + 1}\n" for n in range(200))))
        process = Path(f"/proc/{self.server.pid}")
        self.api("top")
        descriptors = len(list(process.glob("fd/*")))
        peaks = []
        for _ in range(8):
            self.serve_a_crowd()
            self.until(lambda: len(list(process.glob("fd/*"))) <= descriptors)
            peaks.append(int(re.search(r"VmHWM:\s*(\d+)", (process / "status").read_text())[1]))
        # Keeping the replies of the clients that stalled or left would add 25 MB each time.
        self.assertLess(peaks[-1], 1.5 * peaks[1], peaks)

    def test_views_of_a_large_profile_answer_alike_alone_and_at_once(self):
        generator = random.Random(2)
        # Enough for several chunks, so that each query runs on several threads too.
        samples = "".join(
            f"app {n % 3 + 1} {n // 1000}.{n % 1000:03}: 5 cycles:\n"
            + "".join(f"\t1 f{generator.randrange(9)} (/app)\n" for _ in range(3))
            + "\n"
            for n in range(17_000)
        )
        self.start(self.write("samples", samples))
        copy = self.request("/ui/download").body
        self.post("upload", copy)
        views = ["top", "flame", "graph", "labels", "source", "activity", "heatmap", "timeline"]
        routes = [*views, "top?profile=2&h=f1", "compare?baseline=2", "flame?baseline=2&f=f2"]
        alone = [self.api(route) for route in routes]
        with ThreadPoolExecutor(len(routes)) as pool:
            at_once = pool.map(self.api, routes * 2)
            self.post(f"close?profile={self.post('upload', copy)['id']}")
            self.assertEqual(list(at_once), alone * 2)

    def test_requests_may_be_pipelined_chunked_or_half_closed(self):
        self.start_with_stacks()
        connection = self.connect()
        body = b"%x\r\n%s\r\n0\r\n\r\n" % (len(STACKS), STACKS.encode())
        connection.sendall(b"POST /api/v1/upload HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n")
        connection.sendall(
            body + TOP.replace(b"GET", b"HEAD") + TOP.replace(b"top", b"top?profile=2")
        )
        connection.shutdown(socket.SHUT_WR)
        replies = connection.makefile("rb").read()
        self.assertEqual(replies.count(b"HTTP/1.1 200 OK\r\n"), 3, replies)
        self.assertEqual(replies.count(b'"rows"'), 1)
        self.assertNotIn(b"HHTTP", replies)

    def test_each_limit_is_refused_by_name(self):
        self.start("-max_request_size=2000", "-max_upload_size=5000")
        chunks = iter([b"x" * 1000] * 6)
        for status, flag, reply in [
            (431, "-max_request_size", self.request("/api/v1/top?f=" + "x" * 100_000)),
            (413, "-max_request_size", self.request("/api/v1/source_folder", "POST", b"x" * 2001)),
            (413, "-max_upload_size", self.request("/api/v1/upload", "POST", b"x" * 3_000_000)),
            (413, "-max_upload_size", self.request("/api/v1/upload", "POST", chunks)),
        ]:
            self.assertEqual(reply.status, status)
            self.assertIn(flag, reply.json["error"])
        self.post("upload", STACKS * 100)

    def test_a_client_that_leaves_a_waiting_query_frees_its_connection(self):
        os.mkfifo(self.folder / "silent")
        self.start("-max_connections=3", "silent")
        waiting = [self.connect() for _ in range(3)]
        for connection in waiting:
            connection.sendall(TOP)
        self.assertIn("-max_connections", self.api("workspace", status=503)["error"])
        waiting[0].close()
        self.until(lambda: self.request("/api/v1/workspace").status == 200)

        (self.folder / "silent").write_text(STACKS)
        self.assertEqual(read_reply(waiting[1]).json["total"], 60)

    def test_signals_end_it_despite_stalled_clients_and_a_stuck_load(self):
        os.mkfifo(self.folder / "silent")
        for number in [signal.SIGINT, signal.SIGTERM]:
            self.start("silent")
            self.misbehave(1)
            self.connect().sendall(TOP)
            self.server.send_signal(number)
            self.assertEqual(self.server.wait(30), 0)

    def test_a_signal_leaves_no_child(self):
        # A big-endian perf.data is converted by a child; this one never finishes.
        script = "import os, time\nopen('pid', 'w').write(f'{os.getpid()} ')\ntime.sleep(100)\n"
        for name in ["perf", "perf_to_profile"]:
            self.write(f"bin/{name}", f"#!{sys.executable}\n{script}").chmod(0o755)
        data = self.write("perf.data", b"2ELIFREP" + bytes(200))
        record = self.write("pid", "")
        self.start(data, env={"PATH": str(self.folder / "bin")})
        self.until(lambda: record.read_text().endswith(" "))
        self.server.terminate()
        self.assertEqual(self.server.wait(30), 0)
        self.until(lambda: not is_running(int(record.read_text())))

    def until(self, holds):
        deadline = time.monotonic() + 60
        while not holds():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False
