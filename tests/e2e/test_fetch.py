import base64
import gzip
import itertools
import re
import socket
import subprocess
import tempfile
import threading
from pathlib import Path

from servers import SocksHandler, make_certificate, refusing_address, start_server, tls_context
from support import PROFSCOPE, ROOT, Case, get, stop
from terminal import Terminal

STACKS = b"main;parse 30\nmain;render 10\n"
NAMELESS = b"goroutine profile: total 3\n3 @ 0x1001 0x2001\n"


def send_stacks(request):
    request.reply(STACKS)


class FetchCase(Case):
    def assert_fetches(self, *arguments, **options):
        self.assertEqual(self.output("-folded", *arguments, **options), STACKS.decode())

    def saved(self):
        return sorted((self.folder / "pprof").glob("*"))


class GoService(FetchCase):
    @classmethod
    def setUpClass(cls):
        binary = Path(cls.enterClassContext(tempfile.TemporaryDirectory())) / "service"
        source = ROOT / "tests/e2e/programs/busy_service.go"
        subprocess.run(["go", "build", "-o", binary, source], check=True)
        env = {"GODEBUG": "httpmuxgo121=0"}  # the routes of Go 1.22 and later, which refuse POST
        service = subprocess.Popen([binary], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env)
        cls.addClassCleanup(stop, service)
        cls.address = service.stdout.readline().decode().strip()

    def test_a_cpu_profile_is_fetched_and_saved(self):
        done = self.run_profscope("-top", "-seconds=1", self.address)
        self.assertIn("main.spin", done.stdout)
        self.assertIn(f"http://{self.address}/debug/pprof/profile?seconds=1", done.stderr)
        [saved] = self.saved()
        self.assertEqual(saved.name, "pprof.service.samples.cpu.001.pb.gz")
        self.assertEqual(self.output("-top", saved), done.stdout)

    def test_the_web_ui_shows_what_was_fetched(self):
        _, url = self.serve(f"{self.address}/debug/pprof/goroutine")
        self.assertIn(b"main.work", get(f"{url}/api/v1/top"))

    def test_addresses_without_mappings_are_named_by_the_server(self):
        url = f"{self.address}/debug/pprof/goroutine?debug=1"
        self.assertNotIn("main.work", self.output("-top", "-symbolize=none", url))
        self.assertIn("main.work", self.output("-top", "-symbolize=remote", url))

    def test_the_servers_own_error_is_shown(self):
        said = self.error("-top", f"{self.address}/debug/pprof/nonesuch")
        self.assertIn("404 Not Found: Unknown profile", said)


class Replies(FetchCase):
    def test_chunked_and_gzipped(self):
        def respond(request):
            packed = gzip.compress(STACKS)
            request.wfile.write(
                b"HTTP/1.1 103 Early Hints\r\n\r\n"
                b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n\r\n"
            )
            for piece in (packed[:7], packed[7:], b""):
                request.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))

        self.assert_fetches(start_server(self, respond).address + "/p")

    def test_a_body_that_ends_with_the_connection(self):
        server = start_server(self, lambda r: r.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + STACKS))
        self.assert_fetches(server.address + "/p")

    def test_a_status_line_with_no_reason(self):
        head = b"HTTP/1.1 100\r\n\r\nHTTP/1.1 200\r\n\r\n"
        self.assert_fetches(
            start_server(self, lambda r: r.wfile.write(head + STACKS)).address + "/p"
        )
        server = start_server(self, lambda r: r.wfile.write(b"HTTP/1.1 404\r\n\r\nno such page"))
        self.assertIn("404 Not Found: no such page", self.error("-top", server.address + "/p"))

    def test_ipv6(self):
        try:
            server = start_server(self, send_stacks, family=socket.AF_INET6, address=("::1", 0))
        except OSError:
            self.skipTest("no IPv6 loopback")
        self.assert_fetches(f"[::1]:{server.port}/p")

    def test_unix_socket(self):
        path = str(self.folder / "socket")
        server = start_server(self, send_stacks, family=socket.AF_UNIX, address=path)
        self.assert_fetches("-unix_socket", path, "http://localhost/one")
        self.assert_fetches("-unix_socket", path, "/debug/pprof/heap")
        self.assertEqual([r.path for r in server.requests], ["/one", "/debug/pprof/heap"])

    def test_bad_replies_are_explained(self):
        replies = {
            "cut off after 29 bytes": lambda r: r.reply(STACKS, Content_Length=10**10),
            "-max_input_size": lambda r: r.reply(STACKS, Content_Length=10**15),
            "without a reply": lambda r: None,
            "not HTTP": lambda r: r.wfile.write(b"SSH-2.0-OpenSSH\r\n\r\n"),
            "HTML": lambda r: r.reply(b"<!DOCTYPE html><html><body>Sign in</body></html>"),
            "502 Bad Gateway: No upstream": lambda r: r.reply(b"<h1>No\nupstream</h1>", 502),
            "-max_redirects": lambda r: r.reply(status=302, Location="/again"),
            "timed out after 1 s": lambda r: r.stall(),
        }
        for cause, respond in replies.items():
            with self.subTest(cause):
                url = f"http://{start_server(self, respond).address}/p"
                timeout = 1 if "timed out" in cause else 60
                said = self.error("-top", f"-timeout={timeout}", url)
                self.assertRegex(said, f"profscope: {url}: .*{cause}")
        self.assertEqual(self.saved(), [])

    def test_a_terminal_shows_progress(self):
        shown = threading.Event()
        server = start_server(self, lambda r: shown.wait(60) and send_stacks(r))
        terminal = Terminal(self, "-folded", "-seconds=60", server.address + "/p")
        terminal.expect("% Fetching http://")
        shown.set()
        terminal.expect("main;parse 30")


class Saving(FetchCase):
    def test_the_profile_is_saved_whatever_fails_afterwards(self):
        url = start_server(self, send_stacks).address + "/p"
        failures = ["-sample_index=none", "-base=missing", "-max_stack_depth=1", "-output=no/file"]
        for number, flag in enumerate(failures):
            with self.subTest(flag):
                folder = self.folder / str(number)
                self.error("-top", flag, url, env={"PPROF_TMPDIR": str(folder)})
                [saved] = folder.iterdir()
                self.assert_fetches(saved)

    def test_remote_symbols_are_asked_for_and_saved(self):
        def respond(request):
            names = b"0x1000 leaf\n0x2000\t_Z4rootv\n"
            request.reply(names if request.command == "POST" else NAMELESS)

        server = start_server(self, respond)
        self.assertEqual(
            self.output("-folded", server.address + "/app/threads?x=1"), "root;leaf 3\n"
        )
        asked = server.requests[1]
        self.assertEqual((asked.path, asked.body), ("/app/symbolz", b"0x1000+0x2000"))
        self.assertEqual(self.output("-folded", *self.saved()), "root;leaf 3\n")

    def test_a_server_that_refuses_post_is_asked_for_symbols_in_short_urls(self):
        addresses = [0x7F0000000000 + 16 * n for n in range(1000)]
        profile = "goroutine profile: total 1000\n" + "".join(
            f"1 @ {a + 1:#x}\n" for a in addresses
        )

        def respond(request):
            path, _, query = request.path.partition("?")
            if request.command == "POST":
                request.reply(status=405)
            elif len(request.path) > 8000:
                request.reply(status=414)
            elif path.endswith("/symbol"):
                request.reply("\n".join(f"{a} f{a}" for a in query.split("+")).encode())
            else:
                request.reply(profile.encode())

        folded = self.output("-folded", start_server(self, respond).address + "/debug/pprof/p")
        self.assertCountEqual(folded.splitlines(), [f"f{a:#x} 1" for a in addresses])

    def test_a_failed_symbol_request_costs_only_the_names(self):
        server = start_server(self, lambda r: r.reply(NAMELESS, 200 if r.command == "GET" else 404))
        done = self.run_profscope("-top", server.address + "/p")
        self.assertIn("100% of 3 total", done.stdout)
        self.assertIn("/symbolz: server response: 404", done.stderr)


class ManyEndpoints(FetchCase):
    def test_all_are_fetched_at_once(self):
        everyone = threading.Barrier(40, timeout=60)

        def respond(request):
            everyone.wait()
            send_stacks(request)

        server = start_server(self, respond)
        merged = self.output("-folded", *(f"{server.address}/{n}" for n in range(40)))
        self.assertEqual(merged, "main;parse 1200\nmain;render 400\n")

    def test_200_slow_ones_fit_in_a_gigabyte(self):
        first_round = threading.Barrier(128, timeout=60)
        arrivals = itertools.count()

        def respond(request):
            if next(arrivals) < first_round.parties:
                first_round.wait()
            send_stacks(request)

        port = start_server(self, respond).port
        urls = [f"localhost:{port}/{n}" for n in range(200)]
        capped = ["sh", "-c", 'ulimit -d 1000000; exec "$@"', "sh", PROFSCOPE]
        done = subprocess.run(
            [*capped, "-folded", *urls], env=self.env, capture_output=True, text=True, timeout=120
        )
        self.assertEqual(done.stdout, "main;parse 6000\nmain;render 2000\n", done.stderr)

    def test_one_that_stalls_is_given_up_while_the_others_go_on(self):
        good = start_server(self, send_stacks).address + "/p"
        stalled = start_server(self, lambda request: request.stall()).address + "/p"
        done = self.run_profscope("-folded", "-timeout=2", stalled, good, stalled, good)
        self.assertEqual(done.stdout, "main;parse 60\nmain;render 20\n")
        self.assertEqual(done.stderr.count("timed out after 2 s"), 2)

    def test_one_that_fails_is_named(self):
        good = start_server(self, send_stacks).address + "/p"
        bad = self.enterContext(refusing_address()) + "/p"
        done = self.run_profscope("-folded", good, bad, good)
        self.assertEqual(done.stdout, "main;parse 60\nmain;render 20\n")
        self.assertRegex(done.stderr, f"{bad}: cannot connect .* connection refused")
        self.assertIn("Fetched 2 source profiles out of 3", done.stderr)
        self.assertIn(bad, self.error("-folded", "-strict", good, bad))
        meta = get(self.serve(good, bad)[1] + "/api/v1/meta").decode()
        self.assertIn(bad, meta)
        self.assertIn("Fetched 1 source profiles out of 2", meta)


class Credentials(FetchCase):
    def test_they_stop_at_another_origin(self):
        other = start_server(self, send_stacks)
        hops = {"/a": "b", "/b": f"http://{other.address}/c"}
        first = start_server(self, lambda r: r.reply(status=302, Location=hops[r.path]))
        self.assert_fetches(
            "-header", "X-Key: k1", "-header=X-Team: t", f"ann:p@s%2F@{first.address}/a"
        )
        basic = "Basic " + base64.b64encode(b"ann:p@s/").decode()
        sent = [
            [request.headers[name] for name in ("Authorization", "X-Key", "X-Team")]
            for request in first.requests + other.requests
        ]
        self.assertEqual(sent, [[basic, "k1", "t"], [basic, "k1", "t"], [None, None, None]])

    def test_they_are_never_shown_or_saved(self):
        def respond(request):
            if request.path.startswith("/p"):
                return request.reply(NAMELESS)
            return request.reply(f"refused: {request.headers['X-Key']}".encode(), 403)

        host = "ann:hunter2@" + start_server(self, respond).address
        sources = [f"{host}/p?token=hunter2", f"http://{host}/denied"]
        done = self.run_profscope("-raw", "-header=X-Key: hunter2-key", *sources)
        self.assertIn("refused: ***", done.stderr)
        saved = [gzip.decompress(path.read_bytes()).decode("latin1") for path in self.saved()]
        served = get(self.serve(*sources)[1] + "/api/v1/workspace").decode()
        self.assertNotIn("hunter2", done.stdout + done.stderr + "".join(saved) + served)

    def test_a_header_cannot_add_lines_to_the_request(self):
        server = start_server(self, send_stacks)
        self.assertIn("-header", self.error("-top", "-header=A: b\r\nC: d", server.address))
        self.assertEqual(server.requests, [])


class Tls(FetchCase):
    def setUp(self):
        super().setUp()
        make_certificate(self.folder, "server", "IP:127.0.0.1,DNS:profiles.test")

    def start(self, respond=send_stacks, **options):
        return start_server(self, respond, tls_context(self.folder, "server", **options))

    def test_the_certificate_and_its_name_are_verified(self):
        server = self.start()
        self.assert_fetches("-tls_ca=server.pem", f"https://{server.address}/p")
        self.assertIn("self-signed", self.error("-top", f"https://{server.address}/p"))
        misnamed = f"localhost:{server.port}/p"
        said = self.error("-top", "-tls_ca=server.pem", f"https://{misnamed}")
        self.assertIn("hostname mismatch", said)
        self.assert_fetches(f"https+insecure://{misnamed}")

    def test_any_certificate_of_the_chain_can_be_the_anchor(self):
        make_certificate(self.folder, "root", "DNS:root.test")
        make_certificate(self.folder, "middle", "DNS:middle.test", issuer="root")
        make_certificate(self.folder, "server", "IP:127.0.0.1", issuer="middle")
        make_certificate(self.folder, "sibling", "IP:127.0.0.1", issuer="middle")
        server = self.start()
        for anchor in "middle", "server":
            self.assert_fetches(f"-tls_ca={anchor}.pem", f"https://{server.address}/p")
        said = self.error("-top", "-tls_ca=sibling.pem", f"https://{server.address}/p")
        self.assertIn("not trusted", said)
        said = self.error("-top", "-tls_ca=server.pem", f"https://localhost:{server.port}/p")
        self.assertIn("hostname mismatch", said)

    def test_insecure_does_not_follow_a_redirect(self):
        target = f"https://{self.start().address}/p"
        first = self.start(lambda r: r.reply(status=302, Location=target))
        self.assertIn("not trusted", self.error("-top", f"https+insecure://{first.address}/p"))

    def test_client_certificates(self):
        make_certificate(self.folder, "client", "DNS:client.test")
        arguments = ["-tls_ca=server.pem", f"https://{self.start(client='client').address}/p"]
        self.assert_fetches("-tls_cert=client.pem", "-tls_key=client.key", *arguments)
        self.error("-top", *arguments)
        said = self.error("-top", "-tls_cert=client.pem", "-tls_key=gone.key", *arguments)
        self.assertIn("-tls_key: gone.key: no such file", said)

    def test_a_proxy_tunnels_https(self):
        server = self.start()
        proxy = start_server(self, lambda r: r.tunnel_to(server.port))
        env = {"HTTPS_PROXY": f"http://u:p@{proxy.address}"}
        self.assert_fetches("-tls_ca=server.pem", "https://a:b@profiles.test/p", env=env)
        [connect], [inner] = proxy.requests, server.requests
        self.assertEqual(connect.requestline, "CONNECT profiles.test:443 HTTP/1.1")
        self.assertEqual(
            re.findall(r"\S*Authorization", str(connect.headers)), ["Proxy-Authorization"]
        )
        self.assertEqual(re.findall(r"\S*Authorization", str(inner.headers)), ["Authorization"])


class Proxy(FetchCase):
    def test_http_goes_through_it_except_to_loopback(self):
        proxy = start_server(self, send_stacks)
        env = {"http_proxy": proxy.address}
        self.assert_fetches("profiles.test:6060/p?x=1", env=env)
        self.assert_fetches(start_server(self, send_stacks).address + "/p", env=env)
        self.assertEqual([r.path for r in proxy.requests], ["http://profiles.test:6060/p?x=1"])

    def test_socks(self):
        proxy = start_server(self, send_stacks)
        proxy.RequestHandlerClass = SocksHandler
        source = "profiles.test:6060/p"
        self.assert_fetches(source, env={"HTTP_PROXY": f"socks5://ann:pw@{proxy.address}"})
        self.assertEqual(
            [(request.login, request.wanted, request.path) for request in proxy.requests],
            [((b"ann", b"pw"), (b"profiles.test", 6060), "/p")],
        )
        said = self.error("-top", source, env={"HTTP_PROXY": f"socks5://{proxy.address}"})
        self.assertIn("SOCKS proxy: it wants a login", said)
