"""The routes of pprof, and the guards in front of them."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs, urljoin

from serving import STACKS, ServerCase
from support import FIXTURES, get


class RoutesTest(ServerCase):
    def test_a_view_takes_its_parameters_over_the_command_line(self):
        self.start_with_stacks("-focus=parse")
        self.assertEqual(self.flat(), {"lex": 30, "parse": 10})
        self.assertEqual(self.flat("h=lex"), {"parse": 40})
        self.assertEqual(self.flat("f="), {"lex": 30, "emit": 20, "parse": 10})

    def test_mistakes_get_a_status_and_a_message(self):
        self.start_with_stacks()
        for route, status, message in [
            ("top?f=(", 400, "regular expression"),
            ("top?n=many", 400, "many"),
            ("top?profile=9", 400, "9"),
            ("top?baseline=9", 400, "baseline"),
            ("nothing", 404, "nothing"),
            ("close", 405, "POST"),
        ]:
            with self.subTest(route):
                self.assertIn(message, self.api(route, status=status)["error"])
        quiet = self.request("/api/v1/top?f=(", headers={"X-Error-Status": "200"})
        self.assertEqual((quiet.status, list(quiet.json)), (200, ["error"]))

    def test_redirects_and_links_stay_under_a_sub_path(self):
        self.start_with_stacks()
        outside = "https://proxy.example/team/prof"
        for path in ["/", "/ui", "/ui/", "/ui/flamegraph2", "/ui/flamegraphold"]:
            location = self.request(f"{path}?f=parse").headers["Location"]
            self.assertEqual(urljoin(outside + path, location), f"{outside}/ui/flamegraph?f=parse")
        links = re.findall(r'(?:src|href)="(?!data:)(.*?)"', self.request("/ui/top").body.decode())
        self.assertEqual(len(links), 2)
        for link in links:
            path = urljoin(f"{outside}/ui/top", link).removeprefix(outside)
            self.assertEqual(self.request(path).status, 200, link)

    def test_pages_have_a_strict_policy_and_assets_are_revalidated(self):
        self.start_with_stacks()
        policy = self.request("/ui/graph").headers["Content-Security-Policy"]
        self.assertIn("default-src 'none'", policy)
        self.assertNotIn("'unsafe-", policy)
        tag = self.request("/static/app.js").headers["ETag"]
        self.assertEqual(self.request("/static/app.js", headers={"If-None-Match": tag}).status, 304)
        self.assertEqual(self.request("/static/../gdb/regions.py").status, 404)

    def test_download_applies_the_filters(self):
        self.start_with_stacks()
        saved = self.write("saved.pb.gz", self.request("/ui/download?f=emit").body)
        self.assertEqual(self.output("-folded", saved), "main;emit 20\n")

    def test_it_fails_on_a_bad_source_or_address(self):
        self.assertIn("absent.pb", self.error("-http=:0", "-no_browser", "absent.pb"))
        self.assertIn("port", self.error("-http=:99999", "-no_browser"))
        self.start()
        self.assertIn("in use", self.error(f"-http=:{self.port}", "-no_browser"))


class GuardsTest(ServerCase):
    def upload_status(self, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return self.request("/api/v1/upload", "POST", STACKS, headers).status

    def test_a_foreign_host_is_refused_with_the_flag_that_allows_it(self):
        self.start_with_stacks("-allow_host=proxy.example")
        for host in ["localhost:1", "[::1]:80", "127.0.0.1", "Proxy.example:443"]:
            self.assertEqual(self.request("/ui/top", headers={"Host": host}).status, 200, host)
        for host in ["other.example", "127.0.0.1.other.example", "localhost.other.example"]:
            reply = self.request("/api/v1/top", headers={"Host": f"{host}:80"})
            self.assertEqual(reply.status, 403)
            self.assertIn(f"-allow_host={host}", reply.json["error"])

    def test_a_change_needs_the_same_origin(self):
        self.start("-allow_host=proxy.example")
        self.assertEqual(self.upload_status(Origin="http://other.example"), 403)
        self.assertEqual(self.upload_status(Origin="http://127.0.0.1:1"), 403)
        self.assertEqual(self.upload_status(Origin="null"), 403)
        self.assertEqual(self.upload_status(Referer="http://other.example/page"), 403)
        self.assertEqual(self.upload_status(Sec_Fetch_Site="same-site"), 403)
        self.assertEqual(self.upload_status(User_Agent="Mozilla/5.0"), 403)
        self.assertEqual(self.api("workspace")["profiles"], [])

        self.assertEqual(self.upload_status(Origin=f"http://127.0.0.1:{self.port}"), 200)
        self.assertEqual(self.upload_status(Origin="https://proxy.example"), 200)
        self.assertEqual(self.upload_status(Sec_Fetch_Site="same-origin"), 200)

    def test_another_site_may_link_to_data_but_not_request_it(self):
        self.start_with_stacks()
        foreign = {"Sec-Fetch-Site": "cross-site"}
        link = foreign | {"Sec-Fetch-Dest": "document"}
        self.assertEqual(self.request("/api/v1/source", headers=foreign).status, 403)
        self.assertEqual(self.request("/api/v1/top", headers=link).status, 200)
        self.assertEqual(self.request("/ui/saveconfig?config=x", headers=link).status, 403)

    def test_changes_are_off_beyond_loopback(self):
        self.start_with_stacks("-http=0.0.0.0:0")
        self.assertFalse(self.api("workspace")["can_change"])
        self.assertEqual(self.request("/api/v1/top", headers={"Host": "any.example"}).status, 200)
        for route in [
            "open",
            "upload",
            "recapture",
            "split",
            "close",
            "source_folder",
            "debug_file",
        ]:
            self.assertIn("-allow_remote_changes", self.post(route, status=403)["error"])
        self.assertEqual(self.request("/ui/saveconfig?config=x").status, 403)

        self.start("-http=0.0.0.0:0", "-allow_remote_changes")
        self.assertEqual(self.upload_status(), 200)
        self.assertEqual(self.upload_status(Origin="http://other.example"), 403)


class ConfigsTest(ServerCase):
    def setUp(self):
        super().setUp()
        self.settings = self.write(".config/pprof/settings.json", "")
        shutil.copy(FIXTURES / "settings" / "version1.json", self.settings)
        self.start_with_stacks()

    def configs(self):
        return {each["name"]: parse_qs(each["query"]) for each in self.api("configs")["configs"]}

    def test_it_reads_what_pprof_and_version_1_wrote(self):
        self.assertEqual(
            self.configs(),
            {
                "by pprof": {"f": ["parse"], "g": ["lines"], "n": ["20"], "trim": ["false"]},
                "by profscope": {"f": ["a", "b"], "own": ["true"], "inverted": ["t"]},
            },
        )

    def test_saving_and_deleting_leave_the_others_alone(self):
        before = json.loads(self.settings.read_text())
        self.request("/ui/saveconfig?config=mine&f=old", "POST")
        self.request("/ui/saveconfig?config=mine&f=a&f=b&n=7&profile=1", "POST")
        self.assertEqual(self.configs()["mine"], {"f": ["a", "b"], "n": ["7"]})
        for_pprof = json.loads(self.settings.read_text())["configs"][2]
        self.assertEqual([for_pprof[key] for key in ["focus", "nodecount", "trim"]], ["a", 7, True])

        self.assertEqual(self.request("/ui/deleteconfig?config=mine", "DELETE").status, 200)
        self.assertEqual(self.request("/ui/deleteconfig?config=mine", "DELETE").status, 400)
        self.assertEqual(self.request("/ui/saveconfig?config=", "POST").status, 400)
        self.assertEqual(json.loads(self.settings.read_text()), before)

    def test_two_servers_that_save_at_once_keep_every_configuration(self):
        urls = [self.serve()[1] for _ in range(2)]

        def save_all(server):
            for number in range(100):
                get(f"{urls[server]}/ui/saveconfig?config={server}-{number}")

        with ThreadPoolExecutor() as pool:
            list(pool.map(save_all, range(2)))
        self.assertEqual(len(self.configs()), 202)

    def test_renaming_keeps_what_pprof_wrote(self):
        expected = json.loads(self.settings.read_text())
        expected["configs"][0]["name"] = "mine"
        self.post("rename_config?config=by+pprof&to=+", status=400)
        self.post("rename_config?config=by+pprof&to=mine")
        self.assertEqual(json.loads(self.settings.read_text()), expected)

    def test_a_damaged_file_is_named_and_not_overwritten(self):
        for content in ['{"configs": [', '{"configs": [1]}', "[" * 100_000]:
            self.settings.write_text(content)
            self.assertIn("settings.json", self.request("/ui/saveconfig?config=x").json["error"])
            self.assertEqual(self.settings.read_text(), content)
