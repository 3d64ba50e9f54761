"""The programs that read debug information: how they are found, and what their failure costs."""

import shutil

from binaries import (
    NAMES_ONLY,
    SHOP_LINES,
    WITH_LINES,
    BinaryCase,
    Recording,
    compiled,
    record,
    run,
)
from profile_proto import Mapping, encode


class ToolCase(BinaryCase):
    def script(self, name, body):
        """A stand-in for a tool. "$real" is the tool itself."""
        real = shutil.which(name.split("/")[-1])
        path = self.write(name, f"#!/bin/sh\nPATH=/usr/bin:/bin real={real}\n{body}\n")
        path.chmod(0o755)
        return {"PATH": str(path.parent)}


class Backends(ToolCase):
    def setUp(self):
        super().setUp()
        self.recording = record(self.build())

    def check(self, tool, expected, *arguments, env):
        self.assert_frames(expected, self.recording, *arguments, env=env)
        self.assertEqual(self.explained(self.recording, *arguments, env=env)[0]["tool"], tool)

    def test_each_alone_on_the_path(self):
        for tool, expected in [
            ("llvm-symbolizer", WITH_LINES),
            ("addr2line", WITH_LINES),
            ("llvm-nm", NAMES_ONLY),
            ("nm", NAMES_ONLY),
        ]:
            with self.subTest(tool):
                self.check(tool, expected, env=self.only_tools(tool))

    def test_with_none_the_symbol_table_is_read_directly(self):
        self.check("symbol table", NAMES_ONLY, env=self.only_tools())

    def test_order_of_preference(self):
        tools = ["llvm-symbolizer", "addr2line", "llvm-nm", "nm"]
        for first, best in enumerate(tools):
            binaries = self.explained(self.recording, env=self.only_tools(*tools[first:]))
            self.assertEqual(binaries[0]["tool"], best)

    def test_the_highest_versioned_name(self):
        names = {"llvm-symbolizer-9": "false", "llvm-symbolizer-14": "llvm-symbolizer"}
        self.check("llvm-symbolizer-14", WITH_LINES, env=self.only_tools("addr2line", **names))

    def test_tools_flag_and_variable(self):
        folder = self.only_tools("addr2line")["PATH"]
        empty = self.only_tools()
        self.check("addr2line", WITH_LINES, f"-tools=/absent,{folder}", env=empty)
        self.check("addr2line", WITH_LINES, f"-tools=addr2line:{folder}", env=empty)
        self.check("addr2line", WITH_LINES, env=empty | {"PPROF_TOOLS": folder})
        self.check("symbol table", NAMES_ONLY, f"-tools=nm:{folder}", env=empty)

    def test_fastlocal_reads_no_lines(self):
        self.check("symbol table", NAMES_ONLY, "-symbolize=fastlocal", env={})

    def test_demangling_modes(self):
        for mode, name in [
            ("default", "shop::price"),
            ("templates", "shop::price<int>"),
            ("full", "void shop::price<int>(int)"),
            ("none", "_ZN4shop5priceIiEEvT_"),
        ]:
            self.assert_frames([name], self.recording, f"-symbolize=fastlocal:demangle={mode}")

    def test_one_child_hears_each_address_once(self):
        env = self.script("spy/llvm-symbolizer", 'echo start >>log; tee -a log | "$real" "$@"')
        stack, (mapping,) = self.recording.stack, self.recording.mappings
        shift = 1 << 30
        again = Mapping(**vars(mapping) | {"start": mapping.start + shift, "limit": 1 << 62})
        samples = [(1, stack), (1, [address + shift for address in stack])]
        self.output("-top", self.write("twice.pb", encode(samples, [mapping, again])), env=env)
        start, *addresses = (self.folder / "log").read_text().split()
        self.assertEqual((start, len(addresses)), ("start", len(stack)))


class SymbolSizes(ToolCase):
    def test_gaps_and_data_have_no_name(self):
        source = self.write(
            "gaps.s",
            """
            .text
            .type sized, @function
            sized: .fill 16, 1, 0x90
            .size sized, 16
            .fill 16, 1, 0x90
            .type table, @object
            table: .fill 16, 1, 0
            .size table, 16
            .type last, @function
            last: .fill 16, 1, 0x90
            .size last, 16
            """,
        )
        program = self.path("gaps")
        run("gcc", "-nostdlib", "-static", "-Wl,-Ttext=0x401000,-e,0", source, compiled("shop.cpp"),
            "-Wl,--defsym=mark=0x401000", "-o", program)  # fmt: skip
        mapping = Mapping(0x401000, 0x402000, 0x1000, str(program))
        samples = [(1 << n, [0x401008 + 16 * n]) for n in range(4)]
        profile = self.write("gaps.pb", encode(samples, [mapping]))
        for tools in (["llvm-symbolizer"], ["addr2line"], ["llvm-nm"], ["nm"], []):
            with self.subTest(tools):
                rows = self.output("-top", profile, env=self.only_tools(*tools)).splitlines()[-3:]
                flat = {row.split()[-1]: int(row.split()[0]) for row in rows}
                self.assertEqual(flat, {"sized": 1, "[gaps]": 2 + 4, "last": 8})


class FailingChildren(ToolCase):
    def setUp(self):
        super().setUp()
        library = self.path("libshop.so")
        run("gcc", "-shared", compiled("shop.cpp", "gcc", "-fPIC"), "-o", library)
        run("gcc", compiled("main.c"), library, "-o", self.path("main"))
        self.recording = record(self.path("main"))

    def check(self, failure, outcome, env=None):
        """The library's child fails: it keeps only its symbols, and the program loses nothing."""
        body = f'case "$1" in *libshop*) {failure};; *) exec "$real" "$@";; esac'
        env = self.script("bad/llvm-symbolizer", body) | (env or {})
        library, program = self.explained(self.recording, env=env)
        self.assertEqual((library["tool"], library["resolved"]), ("symbol table", 1))
        self.assertIn(outcome, [attempt["outcome"] for attempt in library["attempts"]])
        return program["tool"]

    def test_one_that_dies(self):
        self.assertEqual(self.check("kill -9 $$", "died of signal 9"), "llvm-symbolizer")

    def test_one_that_complains(self):
        tool = self.check("echo no memory >&2; exit 1", "failed with status 1: no memory")
        self.assertEqual(tool, "llvm-symbolizer")

    def test_one_that_babbles(self):
        self.assertEqual(self.check("echo what", "answered 0 of 2 addresses"), "llvm-symbolizer")

    def test_one_that_hangs(self):
        patience = {"PROFSCOPE_TOOL_TIMEOUT": "3s"}
        self.check("sleep 600", "gave no answer for 3 s, and was stopped", patience)

    def test_the_next_tool_takes_over_midway(self):
        env = self.script("bad/llvm-symbolizer", 'head -n 2 | "$real" "$@"; exit 1')
        env["PATH"] += ":" + self.only_tools("addr2line")["PATH"]
        self.assert_frames(WITH_LINES, self.recording, env=env)

    def test_a_child_is_not_sent_to_debuginfod(self):
        env = self.script("spy/llvm-symbolizer", 'echo "<$DEBUGINFOD_URLS>" >log; "$real" "$@"')
        library_only = Recording(self.recording.stack[:2], self.recording.mappings[1:])
        env["DEBUGINFOD_URLS"] = f"file://{self.folder}/absent"
        self.assert_frames(SHOP_LINES, library_only, env=env)
        self.assertEqual((self.folder / "log").read_text(), "<>\n")
