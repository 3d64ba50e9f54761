"""`-top` of a store's reply, beside the same profile in a file."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from harness import Bench

WINDOW = "from=2026-01-05T10:00:00Z&until=2026-01-05T10:01:00Z"


def replies_of_both_stores(profile: Path) -> dict[str, bytes]:
    """By the last part of the path. They are ready, so the store's own work is not measured."""
    cpu = {"ID": "cpu", "sampleType": "cpu"}
    replies = {
        "ProfileTypes": {"profileTypes": [cpu]},
        "SelectSeries": {"series": [{"points": [{"timestamp": "1767607230000"}]}]},
        "types": {"types": [cpu]},
        "query_range": {"series": [{"samples": [{"timestamp": "2026-01-05T10:00:30Z"}]}]},
        "query": {"pprof": base64.b64encode(profile.read_bytes()).decode()},
    }
    encoded = {name: json.dumps(reply).encode() for name, reply in replies.items()}
    return encoded | {"SelectMergeProfile": profile.read_bytes()}


def run(bench: Bench) -> None:
    samples = 100_000
    profile = bench.generated(samples, 20_000)
    replies = replies_of_both_stores(profile)

    class Store(BaseHTTPRequestHandler):
        def answer(self) -> None:
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            body = replies[urlsplit(self.path).path.rsplit("/", 1)[1]]
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            if body.startswith(b"\x1f\x8b"):
                self.send_header("Content-Encoding", "gzip")
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = answer

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Store) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for store in ["Pyroscope", "Parca"]:
            url = f"{store.lower()}://127.0.0.1:{server.server_port}?query=cpu&{WINDOW}"
            bench.row(
                f"`-top`, {samples:,} samples from {store}, with the requests and the transfer",
                bench.command([bench.profscope, "-top", url], runs=11),
                "the same in a file",
                bench.command([bench.profscope, "-top", profile], runs=11),
            )
        server.shutdown()
