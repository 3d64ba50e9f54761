"""Opening, comparing, following and saving profiles on a running server."""

import base64
import gzip
import re
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

from profile_proto import Line, encode
from servers import start_server
from serving import STACKS, ServerCase
from support import FIXTURES

INDEX = "".join(
    f"<tr><td><a href='{name}?debug=1'>{name}</a></td></tr>"
    for name in ["cmdline", "heap", "profile", "trace", "heap"]
)
CONTENTION = "--- contention:\ncycles/second=1000000000\n100 1 @ 0x10\n"
FOREIGN_PATHS = FIXTURES / "cases" / "foreign-paths.pb.gz"
SOURCE = "".join(f"secret_line_{n}();\n" for n in range(100))


def heap_text(address, size):
    return f"heap profile: 1: {size} [1: {size}] @ heapprofile\n1: {size} [1: {size}] @ {address}\n"


def everything_in(page):
    """The page, with its payloads unpacked."""
    payloads = re.findall(rb'octet-stream" id="[^"]*">([^<]*)', page)
    return page + b"".join(gzip.decompress(base64.b64decode(each)) for each in payloads)


class WorkspaceCase(ServerCase):
    def service(self):
        """The address of a stand-in for a profiled program, and the headers that it has seen."""
        seen = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                seen.append(self.headers)
                is_index = self.path == "/debug/pprof/"
                self.send_response(200)
                self.end_headers()
                self.wfile.write((INDEX if is_index else f"main;work {len(seen)}\n").encode())

            def log_message(self, *_):
                pass

        service = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=service.serve_forever, args=[0.02]).start()
        self.addCleanup(service.shutdown)
        return f"127.0.0.1:{service.server_port}", seen


class OpenTest(WorkspaceCase):
    def test_uploads_open_compare_and_close(self):
        self.start()
        self.assertIn("no profile", self.api("top", status=400)["error"])
        before = self.post("upload?name=before.folded", STACKS)["id"]
        after = self.post("upload?name=after.folded", STACKS.replace("30", "5"))["id"]
        self.assertEqual(self.flat(f"profile={after}")["lex"], 5)
        self.assertEqual(self.flat(f"profile={after}&baseline={before}"), {"lex": -25})
        self.assertEqual(self.flat(f"profile={before}&baseline={after}"), {"lex": 25})
        self.post(f"close?profile={before}")
        (left,) = self.api("workspace")["profiles"]
        self.assertEqual((left["name"], left["can_recapture"]), ("after.folded", False))

    def test_a_bad_upload_fails_alone(self):
        self.start_with_stacks()
        broken = self.post("upload?name=broken.pb", b"\x1f\x8b\x08garbage")["id"]
        self.assertIn("broken.pb", self.api(f"top?profile={broken}", status=400)["error"])
        self.profile_when(lambda status: status["state"] == "failed", 1)
        self.assertEqual(self.api("top")["total"], 60)

    def test_normalize_is_a_switch_under_diff_base(self):
        base = self.write("base.folded", "main;parse;lex 60\nmain;parse 20\nmain;emit 40\n")
        self.start_with_stacks(f"-diff_base={base}", "-normalize")
        self.assertEqual(self.flat(), {})
        self.assertEqual(self.flat("norm=f")["lex"], -30)

    def test_an_index_offers_its_profiles_which_can_be_captured_again(self):
        address, _ = self.service()
        self.start()
        choices = self.post(f"open?url={address}/debug/pprof")["choices"]
        self.assertEqual([choice["name"] for choice in choices], ["heap", "profile"])
        first = self.post(f"open?url={quote(choices[0]['url'])}")["id"]
        self.assertEqual(self.flat(f"profile={first}"), {"work": 2})
        second = self.post(f"recapture?profile={first}")["id"]
        self.assertEqual(self.flat(f"profile={second}&baseline={first}"), {"work": 1})

    def test_open_reads_no_local_file(self):
        self.start()
        path = self.write("private.folded", STACKS)
        self.assertIn("HTTP", self.post(f"open?url={path}", status=400)["error"])
        opened = self.request(f"/api/v1/open?url=file://{path}", "POST").json
        self.api(f"top?profile={opened.get('id', '')}", status=400)

    def test_the_command_line_header_goes_only_to_its_own_server(self):
        own, own_seen = self.service()
        other, other_seen = self.service()
        self.start("-header=Authorization: Bearer hunter2", f"{own}/debug/pprof/heap")
        for address in [own, other]:
            self.flat(f"profile={self.post(f'open?url={address}/debug/pprof/heap')['id']}")
        self.assertEqual(own_seen[-1]["Authorization"], "Bearer hunter2")
        self.assertIsNone(other_seen[-1]["Authorization"])

    def test_the_header_goes_to_no_url_that_a_remote_client_could_name(self):
        other, seen = self.service()
        self.start("-header=Authorization: Bearer hunter2", "-allow_remote_changes")
        self.flat(f"profile={self.post(f'open?url={other}/debug/pprof/heap')['id']}")
        self.assertIsNone(seen[-1]["Authorization"])

    def test_summed_heap_snapshots_are_pointed_out_and_split(self):
        self.start(*(self.write(f"{size}.heap", heap_text("0x10", size)) for size in [100, 300]))
        status = self.profile_when(lambda status: status["state"] == "ready")
        self.assertEqual(status["summed_snapshots"], 2)
        ids = self.post("split")["ids"]
        self.assertEqual([self.api(f"top?profile={id}")["total"] for id in ids], [100, 300])

    def test_a_folder_of_heap_snapshots_is_split_into_its_files(self):
        for size in [100, 300]:
            self.write(f"heaps/{size}.heap", heap_text("0x10", size))
        self.start("heaps")
        ids = self.post("split")["ids"]
        self.assertEqual([self.api(f"top?profile={id}")["total"] for id in ids], [100, 300])

    def test_the_mean_of_heap_snapshots_is_not_called_a_sum(self):
        self.start("-runs", *(self.write(f"{n}.heap", heap_text("0x10", n)) for n in [100, 300]))
        self.assertEqual(self.api("top")["total"], 200 * 10 ** self.api("top")["decimals"])
        self.assertEqual(self.api("workspace")["profiles"][0]["summed_snapshots"], 0)

    def test_a_source_folder_is_added_without_a_restart(self):
        checkout = self.enterContext(tempfile.TemporaryDirectory())  # not below the working folder
        self.write(f"{checkout}/src/win.c", SOURCE)
        self.start(FOREIGN_PATHS)
        self.assertNotIn(b"secret_line_", self.request("/api/v1/source?f=.").body)
        self.post("source_folder", "/no/such/folder", status=400)
        self.post("source_folder", checkout)
        self.assertIn(b"secret_line_", self.request("/api/v1/source?f=.").body)

    def test_a_debug_file_names_the_addresses(self):
        source = self.write("build/app.c", "int hot(void) { return 1; }\nint main() { hot(); }\n")
        binary = self.folder / "build" / "app"
        subprocess.run(["cc", "-g", "-no-pie", "-o", binary, source], check=True)
        names = subprocess.check_output(["nm", binary], text=True)
        address = int(re.search(r"(\w+) T hot", names)[1], 16) + 2
        mapping = "MAPPED_LIBRARIES:\n00400000-00500000 r-xp 00000000 00:00 1 /gone/app\n"
        self.start(self.write("app.heap", heap_text(hex(address), 64) + mapping))
        self.assertNotIn("hot", self.flat())
        self.assertIn("notes.txt", self.post("debug_file?name=notes.txt", "x", 400)["error"])
        self.post("debug_file?name=app", binary.read_bytes())
        self.assertEqual(self.flat(), {"hot": 64})

    def test_a_followed_file_gets_new_versions(self):
        def census(n):
            return f"BEGIN_SAMPLE {n}.0\nTHUNK\t{n}00\nEND_SAMPLE {n}.0\n"

        header = 'JOB "app"\nDATE "today"\nSAMPLE_UNIT "seconds"\nVALUE_UNIT "bytes"\n'
        path = self.write("app.hp", header + census(1))
        self.start("-follow", path)
        first = self.profile_when(lambda status: status["state"] == "ready")
        self.assertTrue(first["live"])
        self.assertEqual(self.request("/").headers["Location"], "ui/heap")
        with path.open("a") as file:
            file.write(census(2))
        self.profile_when(lambda status: status["version"] > first["version"])
        self.assertEqual(self.flat(), {"THUNK": 200})


class WholeServiceTest(WorkspaceCase):
    def loaded_names(self):
        self.api("meta")  # the others are listed before the first has loaded
        for profile in self.api("workspace")["profiles"]:
            self.api(f"meta?profile={profile['id']}")
        return [profile["name"] for profile in self.api("workspace")["profiles"]]

    def test_sources_that_cannot_be_merged_open_by_kind(self):
        names = ["cpu-before.pb.gz", "heap-after.pb.gz", "cpu-after.pb.gz"]
        stacks = self.write("mutex.txt", CONTENTION), self.write("block.txt", CONTENTION)
        self.start("-alloc_space", *(FIXTURES / "indexer" / name for name in names), *stacks)
        self.assertEqual(
            self.loaded_names(),
            ["cpu-before.pb.gz and 1 more", "heap-after.pb.gz", "mutex.txt", "block.txt"],
        )
        self.assertEqual(self.api("top")["total"], 1_960_000_000)
        self.assertEqual(self.api("top?profile=2")["type"], "alloc_space")

    def test_a_service_is_asked_once_for_each_profile(self):
        address, seen = self.service()
        urls = [f"http://{address}/debug/pprof/{name}" for name in ["heap", "mutex"]]
        self.start(*urls)
        self.assertEqual((self.loaded_names(), len(seen)), (urls, 2))

    def test_block_in_a_name_sets_apart_only_a_profile_of_contention(self):
        files = [self.write(name, STACKS) for name in ["blocking.folded", "polling.folded"]]
        self.start(*files, self.write("mutex.txt", CONTENTION))
        self.assertEqual(self.loaded_names(), ["blocking.folded and 1 more", "mutex.txt"])

    def test_files_served_from_a_folder_named_pprof_are_merged(self):
        address, _ = self.service()
        for names in [["a.pb.gz", "b.pb.gz"], ["shop/a", "shop/b"]]:
            urls = [f"http://{address}/pprof/{name}" for name in names]
            self.start(*urls)
            self.assertEqual(self.loaded_names(), [f"{urls[0]} and 1 more"])

    def test_a_source_that_fails_under_strict_ends_the_server(self):
        gone = start_server(self, lambda request: request.reply(b"gone", 404))
        sources = self.write("stacks.folded", STACKS), f"http://{gone.address}/stacks"
        self.assertIn("404", self.error("-http=127.0.0.1:0", "-no_browser", "-strict", *sources))

    def test_a_page_of_several_profiles_of_version_1_still_opens(self):
        page = FIXTURES / "page" / "several1.html"
        self.assertRegex(self.error("-top", page), "holds 2 profiles.*twice, logs & more.*-http")
        self.start(page)
        self.assertEqual(self.loaded_names(), ["twice", "logs & more"])
        self.assertIn(b"return 2 * n;", self.request("/api/v1/source").body)
        self.assertTrue(self.api("meta?profile=2")["is_comparison"])

    def page_with_contents(self, contents):
        packed = base64.b64encode(gzip.compress(contents))
        page = (FIXTURES / "page" / "several1.html").read_bytes()
        return self.write("several.html", re.sub(rb'(?<=contents">)[^<]*', packed, page))

    def test_the_profiles_of_such_a_page_keep_names_with_slashes(self):
        self.start(self.page_with_contents(b"profscope profiles 1\nname=prod/shop&name=old/shop"))
        self.assertEqual(self.loaded_names(), ["prod/shop", "old/shop"])

    def test_a_later_version_of_such_a_page_is_refused(self):
        later = self.page_with_contents(b"profscope profiles 2\nname=a")
        self.assertIn("version 2", self.error("-http=127.0.0.1:0", "-no_browser", later))


class SaveTest(WorkspaceCase):
    def page(self, *arguments, **options):
        done = self.run_profscope("-html", "-output=page.html", *arguments, **options)
        return (self.folder / "page.html").read_bytes(), done.stderr

    def test_a_page_is_small_and_opens_as_a_source(self):
        for case in sorted((FIXTURES / "cases").glob("*.pb.gz")):
            page, _ = self.page(case)
            self.assertLess(len(page), 2_000_000)
            self.assertEqual(self.output("-raw", "page.html"), self.output("-raw", case), case.name)

    def test_sources_are_listed_kept_or_left_out(self):
        source = self.write("src/win.c", SOURCE)
        page, said = self.page(FOREIGN_PATHS)
        self.assertIn("src/win.c", said)
        self.assertIn(b"secret_line_", everything_in(page))
        self.assertNotIn(b"secret_line_", everything_in(self.page("-no_source", FOREIGN_PATHS)[0]))

        source.unlink()
        self.assertIn("secret_line_", self.output("-list=.", self.write("kept.html", page)))

    def test_excerpts_of_version_1_still_open(self):
        page = FIXTURES / "page" / "excerpts1.html"
        self.assertRegex(self.output("-list=twice", page), r"7 +7 +2: +return 2 \* n;")
        self.assertRegex(self.output("-disasm=twice", page), r"7 +7 +\w+: lea")

    def test_credentials_and_the_environment_stay_out(self):
        address, _ = self.service()
        url = f"http://ann:hunter2@{address}/debug/pprof/heap?token=hunter2"
        self.assertNotIn(b"hunter2", everything_in(self.page("-header=X-Key: hunter2", url)[0]))
        mapping = "MAPPED_LIBRARIES:\n00400000-00500000 r-xp 00000000 00:00 1 /gone/app\n"
        unnamed = self.write("app.heap", heap_text("0x400100", 64) + mapping)
        page, _ = self.page(unnamed, env={"PPROF_BINARY_PATH": "/hunter2"})
        self.assertNotIn(b"hunter2", everything_in(page))
        line = Line("x.F", "/ci/go/pkg/mod/example.com/x@v1.0.0/x.go", 3)
        page, _ = self.page(
            self.write("x.pb", encode([(1, [line])])), env={"GOMODCACHE": "/hunter2"}
        )
        self.assertNotIn(b"hunter2", everything_in(page))

    def test_past_its_size_it_leaves_out_the_source_and_then_refuses(self):
        self.write("src/win.c", SOURCE)
        size = len(self.page(FOREIGN_PATHS)[0])
        page, _ = self.page(f"-max_page_size={size - 1}", FOREIGN_PATHS)
        self.assertIn(b"Source code was left out", page)
        said = self.error("-html", "-output=page.html", "-max_page_size=1000", FOREIGN_PATHS)
        self.assertRegex(said, "-max_page_size.*-focus")
        self.assertEqual((self.folder / "page.html").read_bytes(), page)

    def test_the_server_saves_a_comparison_on_its_current_view(self):
        self.start_with_stacks()
        after = self.post("upload", STACKS.replace("30", "5"))["id"]
        chosen = f"profile={after}&baseline=1"
        page = self.request(f"/api/v1/page?{chosen}&fragment={quote(f'/top?{chosen}&f=lex')}").body
        self.assertIn(b'"fragment":"/top?f=lex"', page)
        self.start(self.write("page.html", page))
        self.assertEqual(self.flat(), {"lex": -25})
