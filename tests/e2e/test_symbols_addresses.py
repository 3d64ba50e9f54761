"""From a runtime address to its line, whatever compiled, linked and mapped the program."""

import itertools
import json
import re
from dataclasses import replace

from binaries import (
    SHOP,
    WITH_LINES,
    BinaryCase,
    Recording,
    compiled,
    frame_in,
    line_in,
    record,
    run,
)

COMPILERS = ["gcc", "clang"]
LINKERS = ["bfd", "gold", "lld", "mold"]
HUGE_PAGES = "-Wl,-z,max-page-size=0x200000"


class Toolchains(BinaryCase):
    def each_toolchain(self, check):
        for self.compiler, self.linker in itertools.product(COMPILERS, LINKERS):
            with self.subTest(compiler=self.compiler, linker=self.linker):
                check()

    def link(self, name, *arguments):
        linker = f"-fuse-ld={self.linker}"
        run(self.compiler, linker, "-Wl,--build-id=sha1", *arguments, "-o", self.path(name))
        return self.folder / name

    def objects(self, *flags, sources=("main.c", "shop.cpp")):
        return [compiled(source, self.compiler, *flags) for source in sources]

    def library(self):
        return self.link("libshop.so", "-shared", *self.objects("-fPIC", sources=["shop.cpp"]))

    def check_program(self, code_model, *flags):
        """With its DWARF, and then with only a debug file, which has lost the file offsets."""

        def check():
            program = self.link("shop", *self.objects(code_model), *flags)
            recording = record(program)
            self.assert_frames(WITH_LINES, recording)
            debug = self.split(program, "symbols/only.debug")
            program.unlink()
            self.assert_frames(WITH_LINES, recording, debug)

        self.each_toolchain(check)

    def test_position_independent(self):
        self.check_program("-fPIC", "-pie")

    def test_fixed_address(self):
        self.check_program("-fno-pic", "-no-pie")

    def test_static(self):
        self.check_program("-fno-pic", "-static")

    def test_segments_aligned_to_2_mb(self):
        self.check_program("-fPIC", "-pie", HUGE_PAGES)

    def test_shared_library(self):
        def check():
            main = self.objects("-fPIC", sources=["main.c"])
            self.assert_frames(WITH_LINES, record(self.link("shop", *main, self.library())))

        self.each_toolchain(check)

    def test_dlopened_library(self):
        def check():
            main = self.objects("-fPIC", "-DLOADS", sources=["main.c"])
            recording = record(self.link("shop", *main, "-rdynamic"), self.library())
            self.assertEqual(len(recording.mappings), 2)
            self.assert_frames(WITH_LINES, recording)

        self.each_toolchain(check)


class Mappings(BinaryCase):
    def test_split_between_two_frames(self):
        recording = record(self.build(link=["-fuse-ld=lld"]))
        (whole,) = recording.mappings
        cut = max(recording.stack[:2])
        halves = [
            replace(whole, limit=cut),
            replace(whole, start=cut, offset=whole.offset + cut - whole.start),
        ]
        self.assert_frames(WITH_LINES, Recording(recording.stack, halves))

    def test_deleted_and_then_restored(self):
        program = self.build()
        self.assert_frames(WITH_LINES, record(program).with_main(file=f"{program} (deleted)"))

    def test_deleted_and_replaced_by_another_build(self):
        program = self.build()
        recording = record(program).with_main(file=f"{program} (deleted)")
        self.build(compile=["-DREBUILT"])
        self.assertRegex(self.assert_unnamed(recording), r"bin/shop +build ID \w{8} does not match")

    def test_missing_altogether(self):
        program = self.build(link=["-no-pie"])
        frames, _ = self.symbolized(Recording(record(program).stack, []), program)
        self.assertEqual(frames[:4], WITH_LINES)

    def test_missing_for_some_addresses(self):
        program = self.build(link=["-no-pie"])
        recording = record(program)
        self.assert_frames(WITH_LINES, recording.with_main(limit=max(recording.stack)), program)

    def test_awkward_paths(self):
        for name in ["my programs/the shop", '$(touch made) `touch made`;/"shop"', "-x/@shop"]:
            with self.subTest(name):
                recording = record(self.build(name))
                self.assert_frames(WITH_LINES, recording)
                self.assert_frames(WITH_LINES, recording.with_main(file=name))
        self.assertFalse((self.folder / "made").exists())


class Profilers(BinaryCase):
    def test_a_cpp_program_under_gperftools(self):
        program, profile = self.path("busy"), self.path("cpu.prof")
        run("g++", "-O2", "-g", SHOP / "busy.cpp", "-lprofiler", "-o", program)
        run(program, profile, env={"CPUPROFILE_FREQUENCY": "1000"})
        done = self.run_profscope("-top", "-lines", "-json", profile)
        self.assertEqual(done.stderr, "")
        names = [row["name"] for row in json.loads(done.stdout)["rows"]]
        self.assertEqual(names[0], f"shop::add_up {SHOP}/busy.cpp:{line_in('busy.cpp', 'add_up')}")
        caller = f"shop::take_stock {SHOP}/busy.cpp:{line_in('busy.cpp', 'take_stock')}"
        self.assertIn(caller, names)
        self.assertRegex(self.output("-list=add_up", program, profile), r"\dms .*// in add_up")

        debug = self.split(program, "elsewhere/busy.dbg")
        self.assertRegex(self.run_profscope("-top", profile).stderr, r"busy: no symbols for")
        self.assertIn("shop::add_up", self.output("-top", debug, profile))

    def test_perfs_text_gets_lines_and_missing_names(self):
        program = self.build(link=["-no-pie"])
        recording = record(program)
        (mapping,) = recording.mappings
        # perf prints file offsets: of the leaf, and then of return addresses.
        leaf, *callers = (address - mapping.start + mapping.offset for address in recording.stack)
        frames = [f"\t{at:x} [unknown] ({program})\n" for at in [leaf, *(at + 1 for at in callers)]]
        script = self.write("perf.txt", "shop 1 1.0: 1 cycles:\n" + "".join(frames) + "\n")
        for arguments in (["-symbolize=force"], [program]):
            listing = self.output("-list=checkout", *arguments, script)
            self.assertRegex(listing, r"\. +1 +\d+: .*// in checkout")

    def test_rust_in_both_manglings(self):
        for scheme in ([], ["-Csymbol-mangling-version=v0"]):
            with self.subTest(scheme):
                code = self.path("shop.o")
                flags = ["--crate-type=lib", "--emit=obj", "-g", "-Cpanic=abort", *scheme]
                run("rustc", *flags, "-Cforce-unwind-tables", SHOP / "shop.rs", "-o", code)
                run("gcc", compiled("main.c"), code, "-o", self.path("shop"))
                frames, _ = self.symbolized(record(self.path("shop")))
                expected = [
                    frame_in("shop.rs", "shop::weigh"),
                    frame_in("shop.rs", "<shop::Basket as shop::Priced>::price"),
                    frame_in("shop.rs", "checkout"),
                ]
                self.assertEqual([re.sub("<T>", "", frame) for frame in frames[:3]], expected)
