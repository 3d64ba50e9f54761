"""A Pyroscope and a Parca for the tests: real programs, or the replies recorded from them.

PYROSCOPE_BIN and PARCA_BIN name the programs. With RECORD_STORES=1 as well, the recordings are
made anew. Run alone, this file replays one store for the browser tests, and prints its address.
"""

import base64
import contextlib
import gzip
import http.client
import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from datetime import UTC, datetime
from pathlib import Path

from servers import Server
from support import FIXTURES, get, stop

LOOPBACK = "127.0.0.1"
TENANT = "tests"
TRIMMED_TENANT = "trimmed"
OVERRIDES = f"""overrides:
  {TRIMMED_TENANT}:
    max_flamegraph_nodes_on_select_merge_profile: true
    max_flamegraph_nodes_max: 16
"""
STARTUP_SECONDS = 300


class Clock:
    """Pyroscope finds only profiles from within a day of their arrival. So the tests' times count
    from `noon`: the start of this hour, or of the hour in which the replies were recorded."""

    noon = 0

    @classmethod
    def at(cls, time_of_day, hours_later=0):
        hour, minute = map(int, time_of_day.split(":"))
        seconds = cls.noon + (hour - 12 + hours_later) * 3600 + minute * 60
        return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def window(start="10:00", end="11:00", hours_later=0):
    return f"from={Clock.at(start, hours_later)}&until={Clock.at(end, hours_later)}"


def free_ports(count):
    with contextlib.ExitStack() as stack:
        held = [stack.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in held]


def pyroscope_arguments(folder, port, grpc, gossip, raft):
    (folder / "overrides.yaml").write_text(OVERRIDES)
    on_loopback = """server.http-listen-address server.grpc-listen-address memberlist.bind-addr
        memberlist.advertise-addr distributor.ring.instance-addr segment-writer.lifecycler.addr
        ingester.lifecycler.addr compactor.ring.instance-addr query-frontend.instance-addr
        query-scheduler.ring.instance-addr overrides-exporter.ring.instance-addr
        store-gateway.sharding-ring.instance-addr"""
    return [f"-{flag}={LOOPBACK}" for flag in on_loopback.split()] + [
        f"-server.http-listen-port={port}",
        f"-server.grpc-listen-port={grpc}",
        f"-memberlist.bind-port={gossip}",
        f"-memberlist.advertise-port={gossip}",
        f"-metastore.address={LOOPBACK}:{grpc}",
        f"-query-backend.address={LOOPBACK}:{grpc}",
        f"-metastore.raft.bind-address={LOOPBACK}:{raft}",
        f"-metastore.raft.advertise-address={LOOPBACK}:{raft}",
        f"-metastore.raft.server-id={LOOPBACK}:{raft}",
        f"-compaction-worker.temp-dir={folder}",
        "-architecture.storage=v2",
        "-usage-stats.enabled=false",
        "-self-profiling.disable-push=true",
        "-tracing.enabled=false",
        "-symbolizer.enabled=false",
        f"-symbolizer.debuginfod-url=http://{LOOPBACK}:{port}",
        "-auth.multitenancy-enabled=true",
        "-runtime-config.file=overrides.yaml",
        "-validation.reject-older-than=0",
        "-metastore.min-ready-duration=0",
        "-segment-writer.min-ready-duration=0",
        "-log.level=warn",
    ]


def parca_arguments(folder, port, *_):
    bucket = {"type": "FILESYSTEM", "config": {"directory": "data"}}
    (folder / "parca.yaml").write_text(json.dumps({"object_storage": {"bucket": bucket}}))
    return [
        f"--http-address={LOOPBACK}:{port}",
        f"--profile-share-server={LOOPBACK}:{port}",
        "--debuginfod-upstream-servers=",
        f"--debuginfo-cache-dir={folder}",
        "--log-level=warn",
    ]


PROGRAMS = {
    "pyroscope": (pyroscope_arguments, "/ready"),
    "parca": (parca_arguments, "/api/profiles/types"),
}


def real_program(kind):
    return os.environ.get(f"{kind.upper()}_BIN")


@contextlib.contextmanager
def running(kind):
    """Starts the real program with no data, and gives its port."""
    arguments, ready_path = PROGRAMS[kind]
    with tempfile.TemporaryDirectory() as name, open(f"{name}/log", "w+") as log:
        ports = free_ports(4)
        command = [os.path.abspath(real_program(kind)), *arguments(Path(name), *ports)]
        store = subprocess.Popen(command, cwd=name, env={"HOME": name}, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + STARTUP_SECONDS
            while not answers(f"http://{LOOPBACK}:{ports[0]}{ready_path}"):
                if store.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"{kind} did not start: {log.read()[-3000:]}")
                time.sleep(0.2)
            yield ports[0]
        finally:
            stop(store)


def answers(url):
    with contextlib.suppress(OSError):
        get(url)
        return True
    return False


class Recording:
    """Replies, by the whole request."""

    def __init__(self, kind):
        self.path = FIXTURES / "stores" / f"{kind}.json.gz"
        self.replies = {}

    def load(self):
        saved = json.loads(gzip.decompress(self.path.read_bytes()))
        Clock.noon, self.replies = saved["noon"], saved["replies"]
        return self

    def save(self):
        text = json.dumps({"noon": Clock.noon, "replies": self.replies}, indent=1, sort_keys=True)
        self.path.parent.mkdir(exist_ok=True)
        self.path.write_bytes(gzip.compress(text.encode(), mtime=0))

    @staticmethod
    def key(request):
        tenant = request.headers.get("X-Scope-OrgID", "")
        return f"{request.command} {request.path} {tenant} {request.body.decode('latin-1')}"

    def replay(self, request):
        unknown = [500, base64.b64encode(f"not recorded: {self.key(request)!a}".encode())]
        status, body = self.replies.get(self.key(request), unknown)
        request.reply(base64.b64decode(body), status)

    def record(self, request, port):
        headers = dict(request.headers) | {"Accept-Encoding": "identity"}
        with contextlib.closing(http.client.HTTPConnection(LOOPBACK, port, timeout=120)) as store:
            store.request(request.command, request.path, request.body or None, headers)
            reply = store.getresponse()
            body = base64.b64encode(reply.read()).decode()
        self.replies[self.key(request)] = [reply.status, body]
        self.replay(request)


@contextlib.contextmanager
def responding(respond):
    """Gives the port of a server that answers with `respond(request)`."""
    with Server(respond, socket.AF_INET, (LOOPBACK, 0)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.port
        finally:
            server.shutdown()


@contextlib.contextmanager
def store_ports(kind):
    """Gives the port to query, and that of the real program, if there is one, to push to."""
    recording = Recording(kind)
    if not real_program(kind):
        with responding(recording.load().replay) as port:
            yield port, None
        return
    Clock.noon = int(time.time()) // 3600 * 3600
    with running(kind) as real:
        if not os.environ.get("RECORD_STORES"):
            yield real, real
            return
        with responding(lambda request: recording.record(request, real)) as port:
            yield port, real
        recording.save()


if __name__ == "__main__":
    with responding(Recording(sys.argv[1]).load().replay) as replayed:
        print(f"{sys.argv[1]}://{LOOPBACK}:{replayed}?tenant={TENANT}&{window()}", flush=True)
        sys.stdin.read()
