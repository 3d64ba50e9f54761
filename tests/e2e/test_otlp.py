"""OpenTelemetry profiles. programs/otlp_writer.go wrote the shop files."""

import gzip
import json
import re
import struct
import subprocess
import unittest

from profile_proto import message
from protobuf import field, varint
from support import CORPUS, FIXTURES, PROFSCOPE
from test_formats import FormatCase

OTLP = FIXTURES / "otlp"
PUBLIC = CORPUS.parent / "new-formats" / "otlp"
RUN = message(0, 0, message(1))  # a location in function 1
SHOP = {
    "samples": {"main;checkout;add_tax": 2, "main;[shop]": 1},
    "cpu": {"main;checkout;add_tax": 20_000_000, "main;[shop]": 10_000_000},
    "off_cpu": {"main;[shop]": 800},
    "alloc_space": {"main;checkout;add_tax": 4096},
}


def shop(name):
    return (OTLP / f"shop-{name}").read_bytes()


def framed(*messages):
    """As the collector's file exporter writes them."""
    return b"".join(struct.pack(">I", len(it)) + it for it in messages)


def zstd(content):
    return subprocess.check_output(["zstd", "-c"], input=content)


def one_sample(fields, attributes=0, location=RUN, kind=b"work"):
    """A message whose only sample has stack 1, the time 5, and these fields."""
    sample = field(1, 1) + fields + b"\x29" + struct.pack("<Q", 5)
    profile = message(message(1, 2), sample)
    tables = field(2, b"") + field(2, location) + field(3, b"") + field(3, message(3))
    tables += b"".join(field(5, it) for it in (b"", kind, b"count", b"run", b"key"))
    tables += field(6, b"") + field(6, message(4, message(b"text"))) * attributes
    tables += field(7, b"") + field(7, message(1))
    return message(field(2, field(2, profile)), tables)


class Encodings(FormatCase):
    def totals(self, path):
        return {name: self.stacks(f"-sample_index={name}", path) for name in SHOP}

    def test_each_layout_and_encoding_gives_the_same_profile(self):
        self.assertEqual(self.totals(OTLP / "shop-1.9.otlp"), SHOP)
        expected = self.output("-raw", OTLP / "shop-1.9.otlp")
        document = shop("1.10.json").decode()
        snake_case = re.sub(
            r'"\w+":', lambda key: re.sub("[A-Z]", r"_\g<0>", key[0]).lower(), document
        )
        for name, content in {
            "1.10": shop("1.10.otlp"),
            "1.9 in JSON": shop("1.9.json"),
            "1.10 in JSON": document,
            "the names of 1.8": document.replace('"samples":', '"sample":').replace(
                "lines", "line"
            ),
            "whole numbers with a point": document.replace('"4096"', "4096.0"),
            "snake case": snake_case,
            "indented, dictionary first": json.dumps(
                json.loads(document), indent=2, sort_keys=True
            ),
            "UTF-16": document.encode("utf-16"),
            "gzip": gzip.compress(shop("1.9.otlp")),
            "with a length": framed(shop("1.10.otlp")),
            "compressed by the collector": framed(zstd(shop("1.9.otlp"))),
            "JSON compressed by the collector": framed(zstd(shop("1.10.json"))),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.output("-raw", self.write("file", content)), expected)

    def test_the_messages_of_a_file_add_up(self):
        logs = b'{"resourceLogs": [{"scopeLogs": []}]}\n'
        twice = {name: {key: 2 * it[key] for key in it} for name, it in SHOP.items()}
        for content in (
            framed(shop("1.9.otlp"), shop("1.10.otlp")),
            logs + shop("1.9.json") + logs + shop("1.10.json"),
        ):
            self.assertEqual(self.totals(self.write("file", content)), twice)

    def test_times_labels_and_links(self):
        path = OTLP / "shop-1.10.otlp"
        for options, total in {
            "-time_range=15ms:1s": 2,
            "-sample_index=off_cpu -time_range=150ms:": 500,
            "-tagfocus=service.name=shop": 3,
            "-tagfocus=thread.name=café": 3,
            "-span=cd00000000000002": 2,
            "-tagfocus=trace_id=ab000000000000000000000000000001": 2,
            "-sample_index=alloc_space -tagfocus=size=64B": 4096,
            "-sample_index=alloc_space -tagfocus=arenas=0.5": 4096,
        }.items():
            with self.subTest(options):
                self.assertEqual(self.stacks(*options.split(), path).total(), total)
        threads = json.loads(self.output("-speedscope", path))["profiles"]
        self.assertEqual([thread["name"] for thread in threads], ["café 7"])

    def test_a_binary_is_found_by_its_build_id(self):
        self.write("shop.c", "int main(void) { return 0; }\n")
        self.tool("cc", "-g", "-no-pie", "-Wl,--build-id=0xc0ffee00", "shop.c", "-o", "shop")
        address = int(re.search(r"(\w+) T main", self.tool("nm", "shop").stdout)[1], 16)
        self.write("debug/.build-id/c0/ffee00.debug", (self.folder / "shop").read_bytes())
        (self.folder / "shop").unlink()
        document = json.loads(shop("1.10.json").replace(b"c0ffee", b"c0ffee00"))
        tables = document["dictionary"]
        tables["mappingTable"][1] |= {"memoryStart": 0x401000, "memoryLimit": 0x402000}
        tables["locationTable"][3]["address"] = address
        path = self.write("shop.json", json.dumps(document))
        self.assertEqual(self.stacks("-debug_dirs=debug", path)["main;main"], 1)

    def test_async_profiler(self):
        """Versions 4.3 and 4.6, which write OTLP 1.9 and 1.10, with one value for each stack."""
        for version in "1.9", "1.10":
            path = OTLP / f"async-profiler-{version}.otlp"
            self.assertEqual(self.stacks(path).total(), 3)
            self.assertIn(
                "com/example/Bakery.knead", self.output("-top", "-tagfocus=tissier", path)
            )

    @unittest.skipUnless(PUBLIC.is_dir(), "no public profiles beside the checkout")
    def test_public_files_have_the_counts_of_the_collector(self):
        for name, count in ("k8s.otlp", 165), ("profile.otlp", 189):
            self.assertEqual(self.stacks("-symbolize=none", PUBLIC / name).total(), count)


class Layouts(FormatCase):
    def value(self, content, *options):
        return self.stacks(*options, self.write("file", content))["run"]

    def refusal(self, content, *options):
        return self.error("-top", *options, self.write("file", content))

    def test_the_layout_that_is_consistent_is_taken(self):
        self.assertEqual(self.value(one_sample(field(2, varint(9)))), 9)
        self.assertEqual(self.value(one_sample(field(4, varint(9)))), 9)
        self.assertEqual(self.value(one_sample(field(2, 9) + field(3, 1), attributes=1)), 9)
        self.assertEqual(self.value(one_sample(field(2, 1) + field(4, 9), attributes=1)), 9)

    def test_where_both_are_the_dictionary_must_be_used_up(self):
        """Field 2 is the value 2, or the second attribute."""
        location = message(0, 0, message(1), 1)
        self.assertEqual(self.value(one_sample(field(2, 2), 2, location)), 1)

    def test_where_nothing_tells_the_user_must(self):
        unclear = one_sample(field(2, 2), attributes=3)
        self.assertIn("fit two versions of OTLP", self.refusal(unclear))
        self.assertEqual(self.value(unclear, "-format=otlp_1.9"), 2)
        self.assertEqual(self.value(unclear, "-format=otlp_1.10"), 1)
        self.assertEqual(self.value(framed(one_sample(field(2, 9)), unclear)), 11)

    def test_what_fits_neither_is_refused(self):
        said = self.refusal(one_sample(field(2, varint(7) + varint(8))))
        self.assertIn("1.9, sample 1 has 2 values for 1 times", said)
        self.assertIn("as 1.10, sample 1 names attribute 7 of 1", said)
        self.assertIn("sample 1", self.refusal(shop("1.9.otlp"), "-format=otlp_1.10"))
        earlier = (OTLP / "async-profiler-1.7.otlp").read_bytes()
        self.assertIn("not OTLP profiles 1.8 or later", self.refusal(earlier))

    def test_snapshots_that_are_added_up_get_a_warning(self):
        heap = one_sample(field(4, 9), kind=b"inuse_space")
        said = self.run_profscope("-top", self.write("file", framed(heap, heap))).stderr
        self.assertIn('"inuse_space" adds up the snapshots of 2 messages', said)

    def test_a_map_that_stands_for_gigabytes_of_keys_is_refused_early(self):
        members = [{"key": str(n), "value": {"intValue": 1}} for n in range(50_000)]
        attribute = {"key": "k" * 50_000, "value": {"kvlistValue": {"values": members}}}
        document = json.loads(shop("1.10.json"))
        document["resourceProfiles"][0]["resource"] = {"attributes": [attribute]}
        path = self.write("file", json.dumps(document))
        done = self.tool("prlimit", f"--data={10**9}", PROFSCOPE, "-top", path, status=2)
        self.assertIn("more than 1024 labels", done.stderr)

    def test_a_cut_keeps_the_whole_messages(self):
        for first in framed(shop("1.9.otlp")), shop("1.9.json"):
            path = self.write("file", first + first[:-20])
            self.assertEqual(self.stacks(path), SHOP["samples"])
            self.assertIn("cut off in message 2", self.run_profscope("-top", path).stderr)

    def test_damage_is_named_with_its_place(self):
        whole, document = shop("1.10.otlp"), shop("1.10.json")
        for content, expected in [
            (whole[:-5], "the protobuf is corrupt or cut off"),
            (framed(whole)[:-5], "the first message is cut off"),
            (framed(whole, whole[:-5]), f"message 2, at byte {len(whole) + 4}: the protobuf"),
            (one_sample(b"", location=message(0, 0, message(5))), "there is no function 5"),
            (document[:-5], r"cut off at line 1, column \d+: .*unexpected end of input"),
            (
                document.replace(b'"4096"', b'"many"'),
                r"byte \d+: the wrong kind of value for values",
            ),
            (document.replace(b"0.5", b'"n/a"'), "the wrong kind of value for doubleValue"),
            (document + b"]\n" + document, "message 2: line 1, column 1: syntax error"),
            (document.replace(b'"4096"', b"0.5"), "the wrong kind of value for values"),
            (document + b"[]\n" + document, "message 2: .* for the document"),
            (b'{"resourceProfiles": "' + b"x" * 17_000_000, "-max_string_length"),
            (document.replace(b'{"boolValue":true},', b'{"intValue":1},' * 2000), "1024 labels"),
            (b'{"resourceProfiles": []}', "it holds no profile"),
            (b'{"resourceProfiles": ' + b"[" * 30_000, "-max_json_depth"),
        ]:
            with self.subTest(expected):
                self.assertRegex(self.refusal(content), expected)
