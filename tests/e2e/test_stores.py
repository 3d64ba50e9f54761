"""Pyroscope and Parca as sources. stores.py says whether they are real or replayed."""

import gzip
import json
import random
import re
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from time import sleep
from urllib.parse import urlencode

from pprof_bytes import pprof
from profile_proto import Mapping, encode
from serving import ServerCase
from stores import TENANT, TRIMMED_TENANT, Clock, store_ports, window
from support import CORPUS, FIXTURES, PROFSCOPE, needs_corpus

INDEXER = FIXTURES / "indexer"
BEFORE, AFTER = INDEXER / "cpu-before.pb.gz", INDEXER / "cpu-after.pb.gz"  # 1.3 s and 660 ms
HEAP = INDEXER / "heap-before.pb.gz"
SHOP = 'cpu{service_name="shop"}'
MS = 1_000_000
EXACT = ["-unit=ns", "-nodefraction=0", "-nodecount=0"]
at = Clock.at


def work(rng, parse):
    """About `parse` seconds in parse, and 200 in render."""
    costs = {"parse": parse, "render": 200}
    more = [(name, (1000 * s + 10 * rng.randint(-99, 99)) * MS, {}) for name, s in costs.items()]
    return pprof(*more)


def without_build_folder(path):
    """The same profile, with a binary's path of the same length that names no machine's folder."""
    plain = gzip.decompress(path.read_bytes())
    return re.sub(rb"/tmp/go-build\d+", lambda found: b"/build".ljust(len(found[0]), b"_"), plain)


def contents():
    """The labels, the time and the profile of each push."""
    before, after, heap = map(without_build_folder, [BEFORE, AFTER, HEAP])
    yield 'service_name="shop",pod="a"', at("10:00"), before
    yield 'service_name="shop",pod="b"', at("10:10"), after
    yield 'service_name="shop"', at("10:20"), after
    yield 'service_name="shop",pod="a"', at("10:58"), before
    yield 'service_name="shop",pod="a"', at("11:00"), after
    yield 'service_name="shop",pod="a"', at("10:00", hours_later=-20), before
    yield 'service_name="shop",pod="a"', at("10:05"), heap
    yield r'service_name="odd",route="/a+b&c=\"é\""', at("10:30"), after
    rng = random.Random(1)
    for pod in range(8):
        track, parse = ("canary", 150) if pod < 3 else ("stable", 100)
        yield f'service_name="api",track="{track}",pod="p{pod}"', at("10:30"), work(rng, parse)
    for hour in range(12):
        yield 'service_name="batch"', at(f"{hour:02}:30"), work(rng, 100 if hour < 7 else 150)


class StoreTests:
    @classmethod
    def setUpClass(cls):
        port, cls.real_port = cls.enterClassContext(store_ports(cls.kind))
        cls.address = f"{cls.kind}://127.0.0.1:{port}?tenant={TENANT}"
        if cls.real_port:
            for labels, time, profile in contents():
                cls.push(f"query={{{labels}}}&from={time}", profile)
            cls.wait_until_indexed()

    @classmethod
    def wait_until_indexed(cls):
        """Until it has compacted them, Pyroscope finds new profiles only by their service. It
        compacts only while more arrive."""

        def total(selector):
            url = cls.real_url(f"query=cpu{{{selector}}}&{window('00:00', '12:00')}")
            done = subprocess.run([PROFSCOPE, "-top", "-json", url], capture_output=True, env={})
            return 0 if done.returncode else json.loads(done.stdout)["total"]

        whole = sum(total(f"service_name={name}") for name in ["shop", "odd", "api", "batch"])
        for _ in range(100):
            if total("") == whole:
                return
            cls.push("query={service_name=filler}&tenant=filler", b"main 1\n")
            sleep(0.5)
        raise RuntimeError("the store has not indexed the profiles")

    @classmethod
    def real_url(cls, parameters):
        return f"{cls.kind}://127.0.0.1:{cls.real_port}?tenant={TENANT}&{parameters}"

    @classmethod
    def push(cls, parameters, profile):
        command = [PROFSCOPE, f"-push={cls.real_url(parameters)}", "-symbolize=none", "-"]
        done = subprocess.run(command, input=profile, capture_output=True, env={})
        if done.returncode:
            raise RuntimeError(done.stderr.decode())

    def url(self, query=SHOP, rest=None):
        return f"{self.address}&query={query}&{rest or window()}"

    def need_real_store(self):
        if not self.real_port:
            self.skipTest(f"{self.kind.upper()}_BIN is not set")

    def costs(self, *arguments):
        rows = json.loads(self.output("-top", "-json", *EXACT, *arguments))["rows"]
        self.assertTrue(rows)
        return sorted((row["name"], row["flat"], row["cum"]) for row in rows)

    def total(self, *arguments):
        return sum(flat for _, flat, _ in self.costs(*arguments))

    def test_each_line_costs_what_it_does_in_the_local_merge(self):
        local = self.costs("-lines", BEFORE, AFTER, AFTER, BEFORE)
        self.assertEqual(self.costs("-lines", self.url()), local)

    def test_the_header_has_the_query_the_window_and_the_real_period(self):
        header = self.output("-top", self.url())
        self.assertIn(f'{{service_name="shop"}} from {at("10:00")} until {at("11:00")} on', header)
        self.assertIn(f"Time: {at('10:00')[:-1].replace('T', ' ')} UTC\nDuration: 1hrs", header)
        self.assertIn(
            "Period: 10000000\n", self.output("-raw", self.url(rest=window("10:00", "10:30")))
        )

    def test_a_window_has_its_start_but_not_its_end(self):
        self.assertEqual(self.total(self.url(rest=window("10:00", "10:10"))), 1300 * MS)
        self.assertEqual(self.total(self.url(rest=window("11:00", "12:00"))), 660 * MS)

    def test_selectors(self):
        for matchers, ms in [
            ('service_name=shop,pod=~"[ab]+"', 3260),
            (r'route="/a+b&c=\"é\""', 660),
        ]:
            with self.subTest(matchers):
                self.assertEqual(self.total(self.url(f"cpu{{{matchers}}}")), ms * MS)

    def test_negated_selectors(self):
        """One profile, of 660 ms, has no pod. Parca finds it only while it holds little data."""
        for matchers, ms in [
            ('service_name="shop", pod!="a"', 1320),
            ('service_name=~"shop|a",pod!~"b"', 3260),
        ]:
            with self.subTest(matchers):
                done = self.run_profscope("-top", "-json", self.url(f"cpu{{{matchers}}}"))
                is_warned = "profiles that lack that label" in done.stderr
                self.assertEqual(is_warned, self.kind == "parca")
                allowed = [ms, ms - 660] if is_warned else [ms]
                self.assertIn(json.loads(done.stdout)["total"] / MS, allowed)

    def test_a_heap(self):
        url = self.url('inuse_space{service_name="shop"}')
        self.assertEqual(self.costs(url), self.costs("-sample_index=inuse_space", HEAP))
        self.assertIn("adds up all the snapshots", self.run_profscope("-top", url).stderr)

    def test_a_window_of_several_days_is_whole(self):
        url = self.url(rest=f"from={at('00:00', -72)}&until={at('00:00', 24)}")
        self.assertEqual(self.total(url), (3 * 1300 + 3 * 660) * MS)
        self.assertIn("there is data only from", self.run_profscope("-top", url).stderr)
        self.assertNotIn("data only", self.run_profscope("-top", self.url()).stderr)

    def test_the_parts_add_up_to_the_whole(self):
        whole = self.costs(self.url())
        for split in ["by=pod", "step=10m", "by=pod&step=30m"]:
            with self.subTest(split):
                self.assertEqual(self.costs(self.url(rest=f"{window()}&{split}")), whole)
        by_pod = self.url(rest=f"{window()}&by=pod")
        self.assertEqual(self.total("-tagfocus=pod=a", by_pod), 2600 * MS)

    def test_windows_of_different_lengths_are_compared_as_rates(self):
        base = self.url('cpu{service_name="shop",pod="a"}', window("10:00", "10:30"))  # 1.3 s
        hour = self.url('cpu{service_name="shop",pod="a"}')  # 2.6 s
        done = self.run_profscope("-compare", "-json", "-max_increase=1%", "-diff_base", base, hour)
        total = json.loads(done.stdout)
        self.assertEqual((total["before"], total["after"]), (1300 * MS, 1300 * MS))
        self.assertIn("compared as rates: values are per 30m", done.stderr)

    def test_runs_compare_a_canary_with_the_rest(self):
        stable, canary = (
            self.url(f'cpu{{track="{track}"}}', f"{window()}&by=pod")
            for track in ["stable", "canary"]
        )
        gate = ["-compare", "-runs", "-json", "-max_increase=5%", "-diff_base", stable, canary]
        report = json.loads(self.output(*gate, status=3))
        self.assertEqual(report["verdict"], "fail")
        self.assertAlmostEqual(report["before"], 300_000 * MS, delta=2000 * MS)
        self.assertAlmostEqual(report["after"], 350_000 * MS, delta=2000 * MS)
        self.assertEqual([row["name"] for row in report["rows"] if not row["noise"]], ["parse"])

    def test_a_trend_finds_the_hour_of_a_step(self):
        url = self.url('cpu{service_name="batch"}', f"{window('00:00', '12:00')}&step=1h")
        report = self.output("-trend", url)
        self.assertRegex(report, f"(?m)^(?=.*{at('07:00')}).*parse")
        self.assertNotIn("render", report)

    def test_an_address_alone_lists_types_and_services(self):
        listing = self.output(f"{self.address}&{window()}")
        self.assertRegex(listing, r"\n  process_cpu:cpu:nanoseconds:cpu:nanoseconds(:delta)?\n")
        self.assertIn("\n  memory:inuse_space:bytes:space:bytes", listing)
        self.assertIn("Services (service_name):\n  api\n  batch\n  odd\n  shop\n", listing)
        self.assertIn("has no query", self.error("-top", f"{self.address}&{window()}"))

    def test_a_query_that_finds_nothing_is_told_what_exists(self):
        for url, expected in [
            (self.url("wall"), r'no profile type "wall".*\n  memory:alloc_objects:'),
            (self.url("inuse"), r"ambiguous.*\n  memory:inuse_objects.*\n  memory:inuse_space"),
            (self.url('cpu{sevrice="shop"}'), r'no label "sevrice".*\n  pod\n  route\n'),
            (self.url('cpu{service_name="shp"}'), r"service_name are:\n  api\n"),
            (self.url('cpu{service_name="shop",pod="p1"}'), r'no profile matches .*pod="p1"'),
            (self.url(rest=f"{window()}&by=pdo"), r'no label "pdo"'),
            (self.url(rest=window("10:21", "10:29")), r"no profile"),
            (self.url(rest=window("20:00", "21:00")), r"no profile"),
        ]:
            with self.subTest(url):
                self.assertRegex(self.error("-top", url), expected)

    def test_the_shell_and_every(self):
        self.assertIn("3.92s total", self.output("-unit=s", self.url(), input="top\n"))
        self.start("-every=1h", self.url())
        self.profile_when(lambda profile: profile["state"] == "ready")
        self.assertEqual(sum(self.flat().values()), 3920 * MS)

    def test_the_page_opens_a_url_and_captures_it_again(self):
        self.start()
        first = self.post("open?" + urlencode({"url": self.url()}))["id"]
        second = self.post(f"recapture?profile={first}")["id"]
        self.assertEqual(sum(self.flat(f"profile={second}").values()), 3920 * MS)
        name = self.api("workspace")["profiles"][1]["name"]
        self.assertEqual(name, f"{SHOP} from {at('10:00')} until {at('11:00')}")

    def test_the_pickers_routes(self):
        def ask(route, query, rest=None, **more):
            return self.post(f"store_{route}?" + urlencode({"url": self.url(query, rest), **more}))

        self.start(self.address)
        self.assertEqual(self.api("store")["url"], self.address)
        self.assertEqual(self.api("workspace")["profiles"], [])
        self.assertIn("memory:inuse_space:bytes:space:bytes", ask("types", "")["types"])
        # The browser test makes these requests too, and is answered from the same recording.
        for query in ["cpu{}", SHOP]:
            self.assertLessEqual({"pod", "service_name"}, set(ask("labels", query)["names"]))
            totals = ask("totals", query)
        self.assertIn("shop", ask("labels", "cpu{}", label="service_name")["names"])
        self.assertEqual((totals["from"], totals["step"]), ((Clock.noon - 7200) * 1000, 60_000))
        self.assertEqual(
            {minute: value / MS for minute, value in enumerate(totals["values"]) if value},
            {0: 1300, 10: 660, 20: 660, 58: 1300},
        )
        typo = urlencode({"url": self.url('cpu{sevrice="shop"}')})
        self.assertIn('no label "sevrice"', self.post(f"store_totals?{typo}", status=400)["error"])
        base = {"base_from": at("10:00"), "base_until": at("10:05")}
        opened = ask("open", SHOP, window("10:10", "10:15"), **base)["id"]
        top = self.api(f"top?profile={opened}")
        self.assertEqual((top["before"], top["after"]), (1300 * MS, 660 * MS))

    def spare_url(self, parameters):
        """With times moved by `spare_hours`, this keeps a test's pushes from the other tests."""
        return self.real_url(f"{parameters}&tenant=spare")

    def round_trip(self, service, query, *arguments):
        """Pushes the profile, and gives the URL of what was stored."""
        labels = f'{{service_name="{service}"}}'
        push = self.spare_url(f"query={labels}&from={at('10:00', self.spare_hours)}")
        self.run_profscope(f"-push={push}", *arguments)
        return self.spare_url(f"query={query}{labels}&{window(hours_later=self.spare_hours)}")
        self.run_profscope(f"-push={push}", *arguments)
        return self.real_url(
            f"query={query}{labels}&from={at('09:30', 20)}&until={at('10:30', 20)}"
        )

    def test_other_formats_can_be_pushed(self):
        self.need_real_store()
        for service, query, path in [
            ("folded", "samples:samples", FIXTURES / "cases/spaced.folded"),
            ("v8", "cpu", FIXTURES / "cases/line-ticks.cpuprofile"),
            ("goroutines", "goroutine", FIXTURES / "cases/goroutines-labelled.txt"),
            ("speedscope", "time", FIXTURES / "cases/speedscope-quoted.json"),
        ]:
            with self.subTest(service):
                self.assertEqual(
                    self.costs(self.round_trip(service, query, path)), self.costs(path)
                )

    def test_a_profile_too_large_for_one_push(self):
        self.need_real_store()
        lines = (f"main;f{n // 200};g{n % 200} {n % 7 + 1}\n" for n in range(40_000))
        path = self.write("large.folded", "".join(lines))
        stored = self.round_trip("large", "samples:samples", path)
        self.assertEqual(self.costs(stored), self.costs(path))

    def test_what_is_pushed_is_symbolized_and_what_is_not_can_be_later(self):
        self.need_real_store()
        program, path = nameless_profile(self)
        for service, flags in [("named", []), ("nameless", ["-symbolize=none"])]:
            stored = self.round_trip(service, "samples:samples", *flags, path)
            self.assertEqual(self.output("-folded", stored), "work 7\n")
        program.unlink()
        self.assertEqual(self.output("-folded", stored.replace("nameless", "named")), "work 7\n")

    @needs_corpus
    def test_a_fleet(self):
        self.need_real_store()
        files = sorted((CORPUS / "fleet").glob("*.pb.gz"))

        def push(index, path):
            labels = f'service_name="fleet",pod="p{index % 7}",zone="z{index % 2}"'
            time = at(f"{index // 60:02}:{index % 60:02}", self.spare_hours)
            url = self.spare_url(f"query={{{labels}}}&from={time}")
            return self.run_profscope(f"-push={url}", "-symbolize=none", path, status=None)

        with ThreadPoolExecutor(8) as pool:
            for done in pool.map(push, range(len(files)), files):
                self.assertRegex(done.stderr, "^Stored |has no samples")
        morning = window("00:00", "06:00", self.spare_hours)
        for rest, chosen in [
            ("}", files),
            ("}&by=pod&step=2h", files),
            (',pod="p3"}', files[3::7]),
            (',zone="z1"}', files[1::2]),
        ]:
            with self.subTest(rest):
                url = self.spare_url(
                    f'{morning}&query=process_cpu:cpu:nanoseconds:cpu:nano{{service_name="fleet"{rest}'
                )
                local = self.as_stored(self.output("-folded", "-symbolize=none", *chosen))
                stored, merged = stacks_of(self.output("-folded", url)), stacks_of(local)
                self.assertGreater(len(merged), 100)
                self.assertEqual((stored - merged, merged - stored), (Counter(), Counter()))

    def as_stored(self, folded):
        return folded


def stacks_of(folded):
    stacks = Counter()
    for line in folded.splitlines():
        stack, value = line.rsplit(" ", 1)
        stacks[stack] += int(value)
    return stacks


def nameless_profile(case):
    """A program, and a profile that has only an address in its function `work`."""
    case.write("work.c", "void work(void) {}\nint main(void) { work(); }\n")
    program = case.folder / "work"
    subprocess.run(["cc", "-g", "-no-pie", "work.c", "-o", program], cwd=case.folder, check=True)
    symbols = subprocess.check_output(["nm", program], text=True)
    address = int(re.search(r"(\w+) T work", symbols)[1], 16)
    mapping = Mapping(0x400000, 0x500000, 0, str(program))
    return program, case.write("nameless.pb", encode([(7, [address + 1])], [mapping]))


class Pyroscope(StoreTests, ServerCase):
    kind = "pyroscope"
    spare_hours = 0

    def as_stored(self, folded):
        """Pyroscope drops the type arguments from the names of Go's generic functions."""
        return re.sub(r"\[go\.shape\.[^;\n]*\]", "", folded)

    def test_a_tenant_sees_only_its_own(self):
        self.assertIn("no profiles", self.error("-top", self.url() + "&tenant=other"))
        self.assertRegex(self.error("-top", self.url() + "&tenant="), "401 .*no org id")

    def test_a_trimmed_profile_is_called_so(self):
        if self.real_port:
            labels = f'query={{service_name="shop"}}&from={at("10:00")}'
            self.push(f"{labels}&tenant={TRIMMED_TENANT}", without_build_folder(BEFORE))
        url = f"{self.url()}&tenant={TRIMMED_TENANT}"
        self.assertIn("node limit of 16", self.run_profscope("-top", url).stderr)
        self.assertEqual(self.total(url), 1300 * MS)
        self.assertNotIn("node limit", self.run_profscope("-top", self.url()).stderr)


class Parca(StoreTests, ServerCase):
    kind = "parca"
    spare_hours = -240  # it has no tenants
