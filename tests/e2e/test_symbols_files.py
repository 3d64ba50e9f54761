"""Where binaries and debug files are found, and which are refused."""

import shutil

from binaries import NAMES_ONLY, SHOP, WITH_LINES, BinaryCase, build_id, record, run
from profile_proto import encode

NO_BUILD_ID = ["-Wl,--build-id=none"]


class ShopCase(BinaryCase):
    def setUp(self):
        super().setUp()
        self.program = self.build()
        self.recording = record(self.program)
        self.id = build_id(self.program)
        self.split_id = f"{self.id[:2]}/{self.id[2:]}"

    def check_places(self, file, places, *arguments, **options):
        """The file gives lines in each of the places, and is missed in none."""
        file = self.move(file, "parked/file")
        self.assert_unnamed(self.recording, *arguments, **options)
        for place in places:
            with self.subTest(place):
                moved = self.move(file, place)
                try:
                    self.assert_frames(WITH_LINES, self.recording, *arguments, **options)
                finally:
                    moved.rename(file)
                    shutil.rmtree(self.folder / "store", ignore_errors=True)


class Binaries(ShopCase):
    def test_first_argument(self):
        self.assert_frames(WITH_LINES, self.recording, self.move(self.program, "other/name"))

    def test_current_folder(self):
        self.check_places(self.program, ["shop"])

    def test_pprof_binary_path(self):
        places = [
            f"{self.id}/shop",
            f"{self.id}/any-name",
            f"{self.program}/{self.id}",
            f"{self.split_id}.debug",
            "shop",
            f"{self.program}",
            f"{self.program}.debug",
            f"{self.program.parent}/.debug/shop.debug",
            f"usr/lib/debug/{self.program}.debug",
        ]
        env = {"PPROF_BINARY_PATH": f"/absent:{self.folder}/store"}
        self.check_places(self.program, [f"store/{place}" for place in places], env=env)

    def test_pprofs_folder_at_home(self):
        self.check_places(self.program, ["pprof/binaries/shop"])

    def test_sysroot(self):
        self.check_places(self.program, [f"store/{self.program}"], "-sysroot=store")


class DebugFiles(ShopCase):
    def gdb_places(self, name):
        beside = [f"bin/{name}", f"bin/.debug/{name}"]
        roots = ["store/dirs", "store/root/usr/lib/debug"]
        return beside + [f"{root}/{self.program.parent}/{name}" for root in roots]

    def check_gdb_places(self, debug, places):
        self.check_places(debug, places, "-debug_dirs=/absent:store/dirs", "-sysroot=store/root")

    def test_by_build_id(self):
        roots = ["store/dirs", "store/root/usr/lib/debug"]
        places = [f"{root}/.build-id/{self.split_id}.debug" for root in roots]
        self.check_gdb_places(self.split(self.program, "debug"), places)

    def test_by_the_binarys_name(self):
        places = [*self.gdb_places("shop.debug"), "store/dirs/shop.debug"]
        self.check_gdb_places(self.split(self.program, "debug"), places)

    def test_by_debuglink(self):
        debug = self.split(self.program, "linked.dbg", link=True)
        self.check_gdb_places(debug, self.gdb_places("linked.dbg"))

    def test_offered_to_every_mapping(self):
        other = self.split(self.build("other", compile=["-DREBUILT"]), "a.dbg")
        debug = self.split(self.program, "b.dbg")
        self.assert_frames(WITH_LINES, self.recording, f"-debug_file={other}", "-debug_file", debug)

    def test_libc6_dbg(self):
        frames, _ = self.symbolized(record(self.program, libc=True))
        self.assertRegex(frames[-3], r"^__libc_start_call_main .*libc_start_call_main\.h:\d+$")
        self.assertRegex(frames[-2], r"^__libc_start_main(_impl)? .*libc-start\.c:\d+$")


class Encodings(BinaryCase):
    def check_both_tools(self, recording, *arguments):
        for tool in ("llvm-symbolizer", "addr2line"):
            with self.subTest(tool):
                self.assert_frames(WITH_LINES, recording, *arguments, env=self.only_tools(tool))

    def test_compressed_sections(self):
        for style in ("zlib-gabi", "zlib-gnu"):
            program = self.build(link=[f"-Wl,--compress-debug-sections={style}"])
            self.check_both_tools(record(program))

    def test_sections_compressed_with_zstd(self):
        self.assert_frames(
            WITH_LINES, record(self.build(link=["-Wl,--compress-debug-sections=zstd"]))
        )

    def test_split_dwarf(self):
        for compiler, version in [("gcc", 4), ("gcc", 5), ("clang", 5)]:
            with self.subTest(compiler=compiler, version=version):
                flags = ["-c", "-O1", f"-gdwarf-{version}", "-gsplit-dwarf"]
                run(compiler, *flags, SHOP / "shop.cpp", cwd=self.folder)
                run(compiler, *flags, "-O0", SHOP / "main.c", cwd=self.folder)
                run(compiler, "shop.o", "main.o", "-o", "shop", cwd=self.folder)
                recording = record(self.folder / "shop")
                self.assert_frames(WITH_LINES, recording)
        run("llvm-dwp", "shop.dwo", "main.dwo", "-o", "shop.dwp", cwd=self.folder)
        for name in ("shop.dwo", "main.dwo"):
            (self.folder / name).unlink()
        self.split(self.folder / "shop", ".debug/shop.debug")
        self.assert_frames(WITH_LINES, recording)

    def test_dwz(self):
        program, sibling = self.build(), self.build("sibling", compile=["-DREBUILT"])
        recording = record(program)
        files = [self.split(program, "bin/shop.debug"), self.split(sibling, "sibling.debug")]
        shared = self.path("store/.dwz/shop.debug")
        run("dwz", "-m", shared, "-M", "/usr/lib/debug/.dwz/shop.debug", *files)
        self.assert_frames(WITH_LINES, recording, "-debug_dirs=store")
        shared.unlink()
        frames, _ = self.symbolized(recording)
        self.assertEqual(frames[-5:-3], WITH_LINES[-2:])

    def test_mini_debug_info(self):
        program = self.build()
        recording = record(program)
        mini = self.split(program, "mini")
        run("objcopy", "--strip-debug", mini)
        run("xz", mini)
        run("objcopy", f"--add-section=.gnu_debugdata={mini}.xz", program)
        self.assert_frames(NAMES_ONLY, recording)


class Mismatches(ShopCase):
    def test_another_build_is_refused_by_name(self):
        other = self.build("other", link=["-Wl,--build-id=0x0123456789abcdef"])
        self.program.unlink()
        self.assertIn(
            f"{other} was not used for shop (build ID {self.id[:8]}): "
            "build ID 01234567 does not match; -ignore_build_id uses it anyway",
            self.assert_unnamed(self.recording, other),
        )
        self.assert_frames(WITH_LINES, self.recording, "-ignore_build_id", other)

    def test_a_refused_argument_does_not_hide_the_right_file(self):
        frames, warning = self.symbolized(self.recording, self.build("other", link=NO_BUILD_ID))
        self.assertEqual(frames[:4], WITH_LINES)
        self.assertIn("has no build ID, so does not match", warning)

    def test_the_crc_decides_without_a_build_id(self):
        recording = record(self.build(link=NO_BUILD_ID))
        debug = self.split(self.program, "bin/shop.dbg", link=True)
        self.assert_frames(WITH_LINES, recording)
        debug.write_bytes(debug.read_bytes() + b"changed")
        self.assertRegex(self.assert_unnamed(recording), r"shop\.dbg +CRC \w{8} does not match")
        self.assert_frames(WITH_LINES, recording, "-ignore_build_id")

    def test_damaged_files_are_named(self):
        whole = self.program.read_bytes()
        for content, outcome in [
            (b"", "empty"),
            (b"#!/bin/sh\n", "not an ELF, Mach-O or PE file"),
            (whole[:20], "a damaged ELF file"),
            (whole[: len(whole) // 2], "cut off"),
            (b"MZ" + bytes(200), "a damaged PE file"),
        ]:
            self.program.write_bytes(content)
            self.assertRegex(self.assert_unnamed(self.recording), f"bin/shop +{outcome}\n")


class ProfilesWithNoBuildId(ShopCase):
    def setUp(self):
        super().setUp()
        self.recording = self.recording.without_build_ids()

    def rebuilt(self, name):
        return self.build(name, compile=["-DREBUILT"])

    def test_the_right_binary_is_used_in_silence(self):
        self.assert_frames(WITH_LINES, self.recording)
        self.assert_frames(WITH_LINES, self.recording, self.move(self.program, "renamed"))

    def test_interrupted_frames_cast_no_doubt(self):
        stack, kernel = self.recording.stack, 0xFFFFFFFF81000000
        interrupted = [(1, [kernel, stack[0] + 8 + n, *stack[1:]]) for n in range(12)]
        profile = self.write(
            "perf.pb", encode([(1000, stack), *interrupted], self.recording.mappings)
        )
        self.assertEqual(self.run_profscope("-top", profile).stderr, "")

    def test_an_unrelated_binary_is_refused(self):
        self.program.unlink()
        warning = self.assert_unnamed(self.recording, self.rebuilt("other"))
        self.assertRegex(warning, r"other was not used for shop: does not match: \d of 5 callers'")

    def test_a_rebuilt_binary_is_doubted(self):
        _, warning = self.symbolized(self.recording, self.rebuilt("bin/shop"))
        self.assertIn(f"{self.program} may not be the build that was profiled", warning)

    def test_a_kept_copy_beats_the_rebuilt_binary(self):
        kept = self.move(self.program, "kept/shop")
        self.rebuilt("bin/shop")
        self.assert_frames(WITH_LINES, self.recording, kept)

    def test_a_debug_file_must_match_the_binary_that_the_profile_names(self):
        right = self.split(self.program, "right/shop.debug")
        wrong = self.split(self.rebuilt("other"), "wrong/shop.debug")
        self.assert_frames(WITH_LINES, self.recording, right)
        self.assertRegex(self.assert_unnamed(self.recording, wrong), r"build ID \w+ does not match")
