"""-list, -weblist, -disasm and their views, on real binaries."""

import json
import re
import shutil

from binaries import SHOP, BinaryCase, line_in, record, run
from support import FIXTURES, get


class Listings(BinaryCase):
    def setUp(self):
        super().setUp()
        self.program = self.build()
        self.profile = self.save(record(self.program))

    def sampled_instructions(self, *arguments, **options):
        listing = self.output(*arguments, self.profile, **options)
        return re.findall(r"(?m)^ +(\S+) +10 +\w+: (\w+?)q? .*<(\S+)>", listing)

    def test_a_sample_is_charged_to_its_instruction(self):
        for tools in (["llvm-symbolizer", "llvm-objdump"], ["addr2line", "objdump"]):
            with self.subTest(tools):
                self.assertEqual(
                    self.sampled_instructions(
                        "-disasm=weigh|checkout", env=self.only_tools(*tools)
                    ),
                    [(".", "call", "shop::price"), ("10", "call", "mark")],
                )

    def test_intel_syntax(self):
        for tool in ("llvm-objdump", "objdump"):
            env = self.only_tools(tool)
            self.assertIn("%rip", self.output("-disasm=price", self.profile, env=env))
            intel = self.output("-disasm=price", "-intel_syntax", self.profile, env=env)
            self.assertRegex(intel, r"(?i)dword ptr \[rip")

    def test_an_address_chooses_its_routine(self):
        recording = record(self.program)
        listing = self.output(f"-disasm={recording.stack[1]:#x}", self.save(recording))
        self.assertEqual(re.findall(r"ROUTINE =+ (.*)", listing), ["checkout"])

    def test_a_symbolized_profile_finds_its_binary_as_a_raw_one_does(self):
        self.output("-proto", "-output=named.pb.gz", self.profile)
        self.move(self.program, f"root/{self.program}")
        self.assertIn("bin/shop was not found", self.error("-disasm=price", "named.pb.gz"))
        self.assertIn("<mark>", self.output("-disasm=price", "-sysroot=root", "named.pb.gz"))

    def test_another_build_is_not_disassembled(self):
        self.output("-proto", "-output=named.pb.gz", self.profile)
        self.build(compile=["-DREBUILT"])
        message = self.error("-disasm=price", "named.pb.gz")
        self.assertRegex(message, r"bin/shop: build ID \w+ does not match")

    def test_without_objdump(self):
        message = self.error("-disasm=price", self.profile, env=self.only_tools())
        self.assertIn("neither llvm-objdump nor objdump is installed", message)

    def test_weblist_opens_a_line_into_its_callees_and_assembly(self):
        self.output("-weblist=price", "-output=page.html", self.profile)
        page = (self.folder / "page.html").read_text()
        inside = re.search(r"(?s)// in price</summary><pre>(.*?)</pre>", page)[1]
        self.assertRegex(inside, r"(?s)// in weigh +;shop::weigh shop.cpp.*call.*&lt;mark&gt;")

    def test_weblist_takes_an_address_whether_or_not_it_was_sampled(self):
        recording = record(self.program)
        profile = self.save(recording)
        for address in recording.stack[1], recording.stack[1] - 1:
            self.output(f"-weblist={address:#x}", "-output=page.html", profile)
            page = (self.folder / "page.html").read_text()
            self.assertEqual(re.findall("<h2>(.*)</h2>", page), ["checkout"])
        self.assertIn("no matches", self.error("-weblist=0x1", "-output=page.html", profile))

    def test_the_views(self):
        _, url = self.serve(self.profile)
        (function,) = json.loads(get(f"{url}/api/v1/source?match=price"))["functions"]
        line = line_in("shop.cpp", "price")
        self.assertEqual(
            (function["local_file"], function["hottest_line"]), (f"{SHOP}/shop.cpp", line)
        )
        (sampled,) = (row for row in function["lines"] if row["cum"])
        self.assertEqual(
            [(at["name"], at["flat"]) for at in sampled["inlined"]], [("shop::weigh", 10)]
        )

        (routine,) = json.loads(get(f"{url}/api/v1/disasm?key={function['key']}&line={line}"))[
            "routines"
        ]
        self.assertEqual({at["function"] for at in routine["instructions"]}, {"shop::weigh"})
        self.assertEqual(sum(at["flat"] for at in routine["instructions"]), 10)

    def test_a_duplicate_function_is_listed_once(self):
        listing = self.output("-list=work", FIXTURES / "cases/duplicate-function.pb.gz")
        self.assertEqual(listing.count("ROUTINE"), 1)
        self.assertIn("40ms       40ms (flat, cum)", listing)

    def test_a_rebuilt_binary_with_no_build_id_is_not_disassembled(self):
        source = shutil.copy(SHOP / "shop.cpp", self.folder)
        link = [
            "gcc",
            "-g",
            "-O1",
            "-Wl,--build-id=none",
            SHOP / "main.c",
            source,
            "-o",
            self.program,
        ]
        run(*link)
        self.output("-proto", "-output=named.pb.gz", self.save(record(self.program)))
        self.assertIn("<mark>", self.output("-disasm=price", "named.pb.gz"))
        self.write("shop.cpp", "\n" + (SHOP / "shop.cpp").read_text())
        run(*link)
        self.assertIn(
            "is not the build that was profiled", self.error("-disasm=price", "named.pb.gz")
        )
