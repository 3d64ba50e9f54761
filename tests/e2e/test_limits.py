"""Input that is too large, too deep, or lies about its size. See docs/limits.md."""

import contextlib
import gzip
import http.server
import re
import resource
import select
import struct
import subprocess
import threading
from pathlib import Path

from profile_proto import Line, encode
from protobuf import field, varint
from serving import ServerCase, read_reply
from support import PROFSCOPE, Case

MEGABYTE = 1 << 20
LARGEST = 2**63 - 1


SAMPLE_TYPE = field(1, b"\x08\x01\x10\x01")


def restrict(test, kind, size):
    """Lowers a resource limit for the programs that the test starts."""
    before = resource.getrlimit(kind)
    resource.setrlimit(kind, (size, before[1]))
    test.addCleanup(resource.setrlimit, kind, before)


def bomb(start, filling):
    """Unpacks to `start` and then a gigabyte of `filling`."""
    return gzip.compress(start) + gzip.compress(filling * (MEGABYTE // len(filling))) * 1024


class UnderAMemoryCap(Case):
    def refusal(self, content, *flags):
        def cap():
            resource.setrlimit(resource.RLIMIT_DATA, (400 * MEGABYTE, 400 * MEGABYTE))
            # Thread stacks count as data, and there is one for each core.
            resource.setrlimit(resource.RLIMIT_STACK, (MEGABYTE // 2, MEGABYTE // 2))

        done = subprocess.run(
            [PROFSCOPE, "-top", *flags, self.write("input", content)],
            env=self.env,
            preexec_fn=cap,
            capture_output=True,
            text=True,
            timeout=120,
        )
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        return done.stderr

    def test_the_decompressed_size(self):
        for start, filling in [(b"a;b 1\n", b"\n" + b" " * 4095), (b'{"timeDeltas":', b" ")]:
            message = self.refusal(bomb(start, filling), "-max_input_size=5000000")
            self.assertIn("input: the decompressed size is over the limit of 5000000", message)
            self.assertIn("-max_input_size", message)

    def test_the_length_of_a_string_or_line(self):
        for start in [
            b"main;" * 200,
            b"a;b 1\n",
            b'JOB "',
            b"goroutine 1 [running]:\n",
            b'{"timeDeltas":"',
            SAMPLE_TYPE + b"\x32" + varint(1024 * MEGABYTE),
        ]:
            with self.subTest(start[:30]):
                self.assertIn("-max_string_length", self.refusal(bomb(start, b"x")))

    def test_the_nesting_of_json(self):
        self.assertIn("-max_json_depth", self.refusal(bomb(b'{"timeDeltas":', b"[")))

    def test_the_depth_of_a_stack(self):
        for content in [
            b"a;" * 1_000_001 + b" 1\n",
            SAMPLE_TYPE + field(2, field(1, b"\x01" * 1_000_001)),
            struct.pack("<7Q", 0, 3, 0, 10_000, 0, 1, 2**60),
        ]:
            with self.subTest(content[:30]):
                self.assertIn("-max_stack_depth", self.refusal(content))

    def test_a_length_field_is_not_believed(self):
        for content in [
            SAMPLE_TYPE + b"\x12" + varint(2**31 - 1) + b"short",
            struct.pack("<7Q", 0, 3, 0, 10_000, 0, 1, 2**31),
        ]:
            message = self.refusal(content, f"-max_stack_depth={LARGEST}")
            self.assertRegex(message, "byte .*(cut off|ends) inside")

    def test_memory_that_runs_out_within_the_limits_is_an_error_too(self):
        self.assertIn("out of memory", self.refusal(bomb(b'{"timeDeltas":[', b"1,")))


class ServerOutOfMemory(ServerCase):
    def setUp(self):
        """The server may take 100 MB more than it has once it is ready."""
        super().setUp()
        # Thread stacks count as data, and there is one for each core.
        restrict(self, resource.RLIMIT_STACK, MEGABYTE // 2)
        restrict(self, resource.RLIMIT_DATA, 1 << 40)  # It looks for a cap when it starts.
        self.start_with_stacks()
        self.assert_serves()
        status = Path(f"/proc/{self.server.pid}/status").read_text()
        cap = int(re.search(r"VmData:\s+(\d+) kB", status)[1]) * 1024 + 100 * MEGABYTE
        resource.prlimit(self.server.pid, resource.RLIMIT_DATA, (cap, cap))

    def assert_serves(self):
        self.assertEqual(self.flat(), {"lex": 30, "parse": 10, "emit": 20})

    def assert_load_fails(self, index):
        status = self.profile_when(lambda status: status["state"] != "loading", index)
        self.assertIn("out of memory", status["error"])
        self.assert_serves()

    def test_a_load(self):
        sample = field(2, field(1, b"\x01" * 4090))
        huge_field = b"\x12" + varint(1000 * MEGABYTE)
        bombs = [
            bomb(b'{"timeDeltas":[', b"1,"),
            bomb(SAMPLE_TYPE, field(6, b"x" * 4090)),
            bomb(SAMPLE_TYPE + sample * 1000 + huge_field, b"\x01"),
        ]
        for index, content in enumerate(bombs, 1):
            self.post("upload", content)
            self.assert_load_fails(index)

    def test_a_fetch(self):
        class Flood(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                with contextlib.suppress(OSError):
                    self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
                    for _ in range(1024):
                        self.wfile.write(bytes(MEGABYTE))

        source = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), Flood))
        threading.Thread(target=source.handle_request, daemon=True).start()
        self.post(f"open?url=127.0.0.1:{source.server_port}/heap")
        self.assert_load_fails(1)

    def test_an_upload(self):
        client = self.connect()
        client.sendall(b"POST /api/v1/upload HTTP/1.1\r\nContent-Length: 2000000000\r\n\r\n")
        while not select.select([client], [], [], 0)[0]:
            client.sendall(bytes(MEGABYTE))
        reply = read_reply(client)
        self.assertEqual(reply.status, 500)
        self.assertIn("out of memory", reply.json["error"])
        self.assert_serves()

    def test_a_query(self):
        # Folded, this megabyte would be a gigabyte.
        frame = Line("f" * 1_000_000, "a.c", 1)
        deep = self.post("upload", encode([(1, [frame] * 1000)]))["id"]
        error = self.api(f"export?format=folded&profile={deep}", status=500)["error"]
        self.assertIn("out of memory", error)
        self.assertEqual(self.api(f"totals?profile={deep}")["total"], 1)
        self.assert_serves()


class Overflow(Case):
    def test_the_largest_total_is_exact(self):
        largest = self.write("largest", f"a;b {LARGEST - 1}\na 1\n")
        self.assertEqual(self.output("-folded", "-hide=b", largest), f"a {LARGEST}\n")

    def test_a_larger_sum_is_reported(self):
        half = self.write("half", f"a;b {2**62}\n")
        other = self.write("other", f"a;c {2**62}\n")
        for arguments in [
            [self.write("both", half.read_text() + other.read_text())],
            [half, half],
            [half, other],
            ["-diff_base", half, other],
            ["-base", half, other],
            ["-snapshots", half, other, half],
        ]:
            with self.subTest(arguments):
                self.assertIn("64 bits", self.error("-top", *arguments))


class DeepStacks(ServerCase):
    """One stack of 100,000 frames, in a program whose own stack holds no such recursion."""

    DEPTH = 100_000

    def setUp(self):
        super().setUp()
        # Half is a recursion of two functions, and half has each function once.
        self.frames = ["even", "odd"] * (self.DEPTH // 4)
        self.frames += [f"f{n}" for n in range(self.DEPTH // 2)]
        lines = "".join(f"\t1 {name} (/app)\n" for name in reversed(self.frames))
        self.write("deep", f"app 7 1.5: 3 cycles:\n{lines}\n")
        self.write("base", "app 7 1.5: 1 cycles:\n\t1 even (/app)\n\n")
        restrict(self, resource.RLIMIT_STACK, MEGABYTE // 2)

    def test_every_report(self):
        self.assertEqual(self.output("-folded", "deep"), ";".join(self.frames) + " 3\n")
        for report in [
            "-top",
            "-tree",
            "-peek=f49999",
            "-traces",
            "-raw",
            "-dot",
            "-dot -call_tree",
            "-callgrind",
            "-callgrind -call_tree",
            "-speedscope",
            "-trace_event",
            "-compare -diff_base=base",
        ]:
            with self.subTest(report):
                self.assertIn("f49999", self.output(*report.split(), "deep"))
        self.assertIn("even", self.output("-flamegraph", "deep"))
        for report in ["-proto", "-topproto"]:
            self.output(report, "-output=written", "deep")
            self.assertIn("f49999", self.output("-top", "-nodecount=1", "written"))

    def test_every_view(self):
        self.start("deep")
        top = self.api("top?limit=1")["rows"][0]
        self.assertEqual((top["name"], top["flat"]), ("f49999", 3))
        for view in [
            "flame",
            "flame?inverted=t",
            "flame?collapse=t&own=t",
            f"flame?pivot={top['key']}&inverted=t",
            f"details?key={top['key']}",
            "search?q=odd",
            "graph",
            "graph?calltree=t",
            "peek?match=odd",
            "labels",
            "source",
            "disasm",
            "activity",
            "heatmap",
            "timeline",
        ]:
            with self.subTest(view):
                self.assertNotIn("error", self.api(view))
