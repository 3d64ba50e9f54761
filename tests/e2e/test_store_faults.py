"""Stores that refuse, fail or are no stores, and URLs that are mistyped."""

import base64
import gzip
import json
import threading
import time
from datetime import datetime
from urllib.parse import parse_qs, urlencode, urlsplit

from pprof_bytes import message, pprof
from protobuf import field
from servers import make_certificate, start_server, tls_context
from serving import STACKS, ServerCase

CPU = {"name": "process_cpu", "sampleType": "cpu", "sampleUnit": "nanoseconds", "delta": True}
PROFILE = pprof(("parse", 30, {}))
KINDS = ["pyroscope", "parca"]


def parameters_of(request):
    return {name: values[0] for name, values in parse_qs(urlsplit(request.path).query).items()}


def parca(request, profile=PROFILE):
    """A Parca that has the profile in every window."""
    start = parameters_of(request).get("start")
    replies = {
        "types": {"types": [CPU]},
        "query_range": {"series": [{"samples": [{"timestamp": start, "value": "30"}]}]},
        "query": {"pprof": base64.b64encode(profile).decode()},
    }
    method = urlsplit(request.path).path.rsplit("/", 1)[1]
    request.reply(json.dumps(replies.get(method, {})).encode())


def refuse(request, status, text, **headers):
    request.reply(json.dumps({"code": 1, "message": text}).encode(), status, **headers)


def is_merge(request):
    return "MODE_MERGE" in request.path


class Refusals(ServerCase):
    def test_the_stores_own_message_is_shown_and_only_passing_faults_are_retried(self):
        for kind in KINDS:
            for status, attempts in [(401, 1), (403, 1), (500, 1), (429, 4), (503, 4)]:
                with self.subTest(kind=kind, status=status):
                    store = start_server(
                        self, lambda request, s=status: refuse(request, s, "no way", Retry_After=0)
                    )
                    error = self.error("-top", f"{kind}://{store.address}?query=cpu")
                    self.assertRegex(error, f"{store.address}.*: {status} [A-Za-z ]+: no way")
                    self.assertEqual(len(store.requests), attempts)

    def test_a_passing_fault_passes(self):
        def respond(request):
            if len(store.requests) % 2:
                refuse(request, 503, "restarting")
            else:
                parca(request)

        store = start_server(self, respond)
        self.assertEqual(self.output("-folded", f"parca://{store.address}?query=cpu"), "parse 30\n")

    def test_a_long_retry_after_and_a_reply_that_is_too_large_are_not_waited_for(self):
        for text, wait, said in [
            ("slow down", 3600, "slow down"),
            ("grpc: received message larger than max (5 vs. 4)", 0, "step= fetches"),
        ]:
            store = start_server(
                self, lambda request, m=text, w=wait: refuse(request, 429, m, Retry_After=w)
            )
            self.assertIn(said, self.error("-top", f"parca://{store.address}?query=cpu"))
            self.assertEqual(len(store.requests), 1)

    def test_one_failed_part_fails_the_query(self):
        def respond(request):
            if sum(map(is_merge, store.requests)) >= 3:
                refuse(request, 500, "a block is corrupt")
            else:
                parca(request)

        store = start_server(self, respond)
        error = self.error("-top", f"parca://{store.address}?query=cpu&step=1m")
        self.assertIn("a block is corrupt", error)
        self.assertLess(len(store.requests), 20)

    def test_a_server_that_is_no_store(self):
        for kind in KINDS:
            for body, said in [
                (b"<html>Log in</html>", "not a store's"),
                (b"[" * 100_000, "not a store's"),
                (b'{"types": [3], "profileTypes": [3]}', "unexpected JSON"),
            ]:
                with self.subTest(kind=kind, body=body[:20]):
                    store = start_server(self, lambda request, b=body: request.reply(b))
                    self.assertIn(said, self.error("-top", f"{kind}://{store.address}?query=cpu"))

    def test_a_profile_that_is_damaged_or_empty(self):
        for profile, said in [(PROFILE[:-3], "the store's reply"), (pprof(), "no profile matches")]:
            store = start_server(self, lambda request, p=profile: parca(request, p))
            self.assertIn(said, self.error("-top", f"parca://{store.address}?query=cpu"))


class Requests(ServerCase):
    def test_eight_run_at_once(self):
        together = threading.Barrier(8, timeout=60)
        running, counts = set(), []

        def respond(request):
            if is_merge(request):
                running.add(request)
                counts.append(len(running))
                together.wait()
                running.remove(request)
            parca(request)

        store = start_server(self, respond)
        url = f"parca://{store.address}?query=cpu&from=now-24h&step=1h"
        self.assertEqual(self.output("-folded", url), "parse 720\n")
        self.assertEqual(max(counts), 8)

    def test_limits(self):
        url = f"parca://{start_server(self, parca).address}?query=cpu"
        self.assertIn("-max_store_requests", self.error("-top", url + "&from=now-50y&step=1s"))
        self.assertIn(
            "-max_input_size", self.error("-top", "-max_input_size=999", url + "&step=1m")
        )

    def test_windows(self):
        store = start_server(self, parca)

        def asked(parameters):
            self.output("-top", f"parca://{store.address}?query=cpu&{parameters}")
            return [parameters_of(store.requests[-1])[f"merge.{end}"] for end in ["start", "end"]]

        self.assertEqual(
            asked("until=2026-01-05T12:00:00.5+02:00"),
            ["2026-01-05T09:00:00.500Z", "2026-01-05T10:00:00.499999999Z"],
        )
        for parameters, ago in [("", 3600), ("from=now-1d12h", 129_600), ("until=now-90m", 9000)]:
            earliest = time.time()
            start = datetime.fromisoformat(asked(parameters)[0]).timestamp()
            self.assertTrue(earliest <= start + ago <= time.time() + 1, parameters)

    def test_a_short_last_step_counts_at_its_rate_as_a_run(self):
        url = f"parca://{start_server(self, parca).address}?query=cpu&from=now-90m&step=1h"
        self.assertEqual(self.output("-folded", url), "parse 60\n")
        report = json.loads(self.output("-compare", "-json", "-runs", "-diff_base", url, url))
        self.assertEqual(report["after"], 45)

    def test_rates_keep_the_total_of_small_counts(self):
        ones = pprof(*((f"f{n}", 1, {}) for n in range(30)))
        url = f"parca://{start_server(self, lambda r: parca(r, ones)).address}?query=cpu"
        report = json.loads(
            self.output("-compare", "-json", "-diff_base", url + "&from=now-3h", url)
        )
        self.assertEqual((report["before"], report["after"]), (10, 30))

    def test_rates_make_no_value_negative(self):
        half = pprof(("one", 1, {}), ("none", 0, {}))
        url = f"parca://{start_server(self, lambda r: parca(r, half)).address}?query=cpu"
        report = json.loads(
            self.output("-compare", "-json", "-diff_base", url + "&from=now-2h", url)
        )
        self.assertEqual(report["before"], 1)

    def test_queries_of_one_type_open_as_one_profile(self):
        url = f"parca://{start_server(self, parca).address}?query=cpu"
        self.start(url + "{pod=a}", url + "{pod=b}", self.write("stacks.folded", STACKS))
        self.assertEqual(self.flat(), {"parse": 60})
        self.assertEqual(len(self.api("workspace")["profiles"]), 2)

    def test_the_parts_of_a_heap_are_not_offered_as_snapshots_to_compare(self):
        heap = PROFILE.replace(field(6, b"cpu"), field(6, b"inuse_space"))
        store = start_server(self, lambda request: parca(request, heap))
        self.start(f"parca://{store.address}?query=cpu&step=30m")
        self.assertEqual(self.api("top")["type"], "inuse_space")
        self.assertEqual(self.api("workspace")["profiles"][0]["summed_snapshots"], 0)

    def test_a_misspelt_label_that_leaves_nothing_out_is_noted(self):
        def respond(request):
            if "/labels?" in request.path:
                request.reply(b'{"labelNames": ["pod", "track"]}')
            else:
                parca(request)

        url = f"parca://{start_server(self, respond).address}?query=cpu"
        for relation in ["!=", "!~"]:
            notes = self.run_profscope("-top", f"{url}{{trak{relation}canary}}").stderr
            self.assertIn('no label "trak". The labels are:\n  pod\n  track', notes)
        self.assertNotIn(
            "left nothing out", self.run_profscope("-top", url + "{track!=canary}").stderr
        )

    def test_the_parts_of_a_query_last_as_long_as_its_window(self):
        def respond(request):
            is_first = parameters_of(request).get("merge.start") == "2026-01-05T09:00:00Z"
            parca(request, pprof() if is_first else PROFILE)

        store = start_server(self, respond)
        self.start(f"parca://{store.address}?query=cpu&until=2026-01-05T10:00:00Z&step=20m")
        meta = self.api("meta")
        self.assertEqual(self.flat(), {"parse": 60})
        self.assertEqual((meta["time"][:16], meta["duration"]), ("2026-01-05T09:00", 3600 * 10**9))

    def test_a_window_against_a_file_is_not_passed_off_as_a_rate(self):
        url = f"parca://{start_server(self, parca).address}?query=cpu"
        file = self.write("local.pb", PROFILE)
        for base, source, is_noted in [(url, file, True), (file, url, True), (url, url, False)]:
            notes = self.run_profscope("-compare", "-diff_base", base, source).stderr
            self.assertEqual("One side is 1h of a store's profiles" in notes, is_noted, notes)

    def test_the_pods_of_one_step_are_no_trend(self):
        url = f"parca://{start_server(self, parca).address}?query=cpu&step=10m&by=pod"
        self.assertIn("leave out by=pod", self.error("-trend", url))

    def test_a_side_whose_windows_overlap_in_part_has_no_rate(self):
        url = f"parca://{start_server(self, parca).address}?query=cpu"
        compare = ["-compare", "-json", url, f"-diff_base={url}"]
        self.assertIn("no single rate", self.error(*compare, f"-diff_base={url}&from=now-2h"))
        for second, before in [(url, 60), (url + "&until=now-1h", 30)]:
            report = json.loads(self.output(*compare, f"-diff_base={second}"))
            self.assertEqual(report["before"], before)

    def test_pyroscopes_caveats_are_noted(self):
        heap = {"ID": "memory:heap_space:bytes::", "sampleType": "heap_space"}

        def respond(request):
            if request.path.endswith("SelectMergeProfile"):
                return request.reply(PROFILE)
            asked = json.loads(request.body)
            is_empty = "gone" in asked.get("labelSelector", "")
            series = [] if is_empty else [{"points": [{"timestamp": asked["start"], "value": 1}]}]
            request.reply(json.dumps({"profileTypes": [heap], "series": series}).encode())

        address = f"pyroscope://{start_server(self, respond).address}"
        delay = "may miss the last few minutes"
        self.assertIn(delay, self.output(address))
        self.assertIn(delay, self.error("-top", address + "?query=heap{pod=gone}"))
        for rest, is_late in [("", True), ("{service_name=a}", False), ("&until=now-1h", False)]:
            notes = self.run_profscope("-top", f"{address}?query=heap{rest}").stderr
            self.assertEqual(delay in notes, is_late, notes)
            self.assertIn("adds up all the snapshots", notes)

    def test_mistyped_urls(self):
        store = start_server(self, parca)
        for parameters, said in [
            ("query=cpu&form=now-1h", 'unknown parameter "form"'),
            ("query=cpu&from=yesterday", 'from: "yesterday" is not a time'),
            ("query=cpu&until=2026-02-30T00:00:00Z", "is not a time"),
            ("query=cpu&from=2026-01-05T10:00:00", "is not a time"),
            ("query=cpu&from=now-1h&until=now-2h", "is empty"),
            ("query=cpu&step=60", 'step: "60" is not a length'),
            ('query=cpu{a="b"', "does not end with }"),
            ('query=cpu{a=="b"}', 'expected LABEL="VALUE"'),
            ("query=cpujob=shop", "single quotes"),
            ("query=cpu&tenant=a%0d%0aB:c", "cannot be sent in a header"),
        ]:
            with self.subTest(parameters):
                self.assertIn(said, self.error("-top", f"parca://{store.address}?{parameters}"))
        self.assertIn("+https", self.error("-top", f"parca+ftp://{store.address}?query=cpu"))
        self.assertIn("HOST:PORT", self.error("-top", f"parca://{store.address}:?query=cpu"))
        self.assertEqual(store.requests, [])


class Credentials(ServerCase):
    def test_tls_a_prefix_a_tenant_and_headers(self):
        make_certificate(self.folder, "store", "IP:127.0.0.1")
        store = start_server(self, parca, tls_context(self.folder, "store"))
        url = f"parca+https://ann:hunter22@{store.address}/a/b/?query=cpu&tenant=team"
        self.assertIn("not trusted", self.error("-top", url))
        self.output("-top", "-tls_ca=store.pem", "-header=X-Key: k", url)
        self.assertEqual(len(store.requests), 3)
        for request in store.requests:
            self.assertTrue(request.path.startswith("/a/b/api/profiles/"), request.path)
            sent = [request.headers[name] for name in ["Authorization", "X-Scope-OrgID", "X-Key"]]
            self.assertEqual(sent, ["Basic YW5uOmh1bnRlcjIy", "team", "k"])

    def test_they_are_never_shown_or_saved(self):
        url = f"parca://ann:hunter22@{start_server(self, parca).address}"
        echo = start_server(self, lambda request: refuse(request, 401, "bad password hunter22"))
        self.start(url + "?query=cpu")
        shown = [
            self.run_profscope("-raw", url + "?query=cpu&step=30m"),
            self.run_profscope(url),
            self.error("-top", url + "?query=wall"),
            self.error("-top", url + "?bad=1"),
            self.run_profscope(f"-push={url}", self.write("stacks", STACKS)),
            self.error("-top", f"parca://ann:hunter22@{echo.address}?query=cpu"),
            self.api("meta"),
            self.api("workspace"),
        ]
        self.assertNotIn("hunter22", repr([getattr(x, "stdout", x) for x in shown]))
        self.assertNotIn("hunter22", repr([getattr(x, "stderr", x) for x in shown]))

    def test_the_picker_sends_those_of_the_command_line_to_that_store_alone(self):
        own, other = start_server(self, parca), start_server(self, parca)
        self.start("-header=X-Key: k", f"parca://ann:hunter22@{own.address}")
        self.assertEqual(self.api("store")["url"], f"parca://{own.address}")
        for store, count in [(own, 2), (other, 0)]:
            self.post("store_types?" + urlencode({"url": f"parca://{store.address}?query="}))
            headers = store.requests[0].headers
            self.assertEqual(sum(name in headers for name in ["Authorization", "X-Key"]), count)
        # Here the own store's address is only the name of a user.
        self.post("store_types?" + urlencode({"url": f"parca://{own.address}&@{other.address}"}))
        sent = base64.b64decode(other.requests[-1].headers["Authorization"].split()[1])
        self.assertEqual(sent.decode(), f"{own.address}&")


class Pushing(ServerCase):
    def setUp(self):
        super().setUp()
        self.stacks = self.write("stacks.folded", STACKS)

    def test_parca_gets_the_filtered_profile_and_the_labels(self):
        store = start_server(self, parca)
        url = f'parca://{store.address}?query={{job="shop"}}&from=2026-01-05T10:00:00Z'
        done = self.run_profscope(f"-push={url}", "-focus=parse", self.stacks)
        self.assertIn('Stored samples{job="shop"} at 2026-01-05T10:00:00Z', done.stderr)
        [series] = json.loads(store.requests[0].body)["series"]
        labels = {label["name"]: label["value"] for label in series["labels"]["labels"]}
        self.assertEqual(labels, {"__name__": "samples", "job": "shop"})
        sent = self.write("sent.pb.gz", base64.b64decode(series["samples"][0]["rawProfile"]))
        self.assertEqual(self.output("-folded", sent), "main;parse 10\nmain;parse;lex 30\n")
        self.assertIn("Period: 1\nTime: 2026-01-05 10:00:00", self.output("-raw", sent))

    def test_pyroscope_gets_a_large_profile_in_pieces_that_add_up(self):
        store = start_server(self, lambda request: request.reply())
        lines = "".join(f"f{n // 200};g{n % 200} 1\n" for n in range(17_000))
        url = f'pyroscope://{store.address}?query={{service_name="shop"}}'
        self.run_profscope(f"-push={url}", self.write("large.folded", lines))
        self.assertEqual([r.path for r in store.requests], ["/push.v1.PusherService/Push"] * 2)
        self.assertIn(field(1, message((1, b"service_name"), (2, b"shop"))), store.requests[0].body)
        pieces = [
            self.write(
                f"{n}.pb", gzip.decompress(request.body[request.body.index(b"\x1f\x8b\x08") :])
            )
            for n, request in enumerate(store.requests)
        ]
        self.assertCountEqual(self.output("-folded", *pieces).splitlines(), lines.splitlines())

    def test_a_push_is_repeated_only_if_nothing_was_stored(self):
        for status, attempts in [(429, 4), (503, 1)]:
            store = start_server(self, lambda r, s=status: refuse(r, s, "busy", Retry_After=0))
            self.assertIn("busy", self.error(f"-push=parca://{store.address}", self.stacks))
            self.assertEqual(len(store.requests), attempts)

    def test_a_profile_of_contention_needs_a_name(self):
        store = start_server(self, parca)
        push = f"-push=parca://{store.address}"
        mutex = self.write("mutex.txt", "--- contention:\ncycles/second=1000\n100 1 @ 0x10\n")
        self.assertIn("query=mutex{", self.error(push, mutex))
        self.assertIn("Stored mutex{}", self.run_profscope(push + "?query=mutex", mutex).stderr)

    def test_a_login_page_is_no_success(self):
        store = start_server(self, lambda request: request.reply(b"<html>Log in</html>"))
        for kind in KINDS:
            push = f"-push={kind}://{store.address}?query={{service_name=a}}"
            self.assertIn("not a store's", self.error(push, self.stacks))

    def test_what_cannot_be_stored(self):
        store = start_server(self, parca)
        push = f"-push=parca://{store.address}"
        for arguments, said in [
            ([f"-push=pyroscope://{store.address}"], "service_name"),
            ([push + '?query={job=~"a"}'], "does not give the label a value"),
            ([push + "?step=1h"], "are for reading"),
            ([push, "-top"], "does not go with a report"),
            ([push, "-focus=nothing"], "no samples"),
            ([push, "missing.pb"], "missing.pb"),
            ([push, "-diff_base", self.write("old.folded", "main 5\n")], "comparison"),
        ]:
            with self.subTest(said):
                self.assertIn(said, self.error(*arguments, self.stacks))
        self.assertEqual(store.requests, [])
