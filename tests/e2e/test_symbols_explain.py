"""What the user is told when addresses have no names."""

import json

from binaries import BinaryCase, build_id, record
from profile_proto import Mapping, encode
from support import get


class Explanations(BinaryCase):
    def setUp(self):
        super().setUp()
        self.program = self.build()
        self.recording = record(self.program)
        self.id = build_id(self.program)

    def profile_with(self, libraries, weight):
        """The shop with 56 samples, and libraries that are not on this machine."""
        mappings = [
            Mapping(n << 20, (n + 1) << 20, 0, f"/usr/lib/system/lib{n}.dylib", f"{n:032x}")
            for n in range(1, libraries + 1)
        ]
        samples = [(56, self.recording.stack), *((weight, [at.start + 1]) for at in mappings)]
        return self.write("mixed.pb", encode(samples, self.recording.mappings + mappings))

    def test_the_warning_names_the_binary_the_places_and_the_cure(self):
        self.split(self.program, "kept.debug")
        self.split(self.build("other", link=["-Wl,--build-id=0x51ab02e7"]), "syms/shop.debug")
        warning = self.assert_unnamed(self.recording.with_main(file="bin/shop"), "-debug_dirs=syms")
        self.assertEqual(
            [" ".join(line.split()) for line in warning.splitlines()],
            [
                f"profscope: shop: no symbols for 100% of samples (build ID {self.id[:8]})",
                "bin/shop stripped",
                "bin/shop.debug not found",
                "bin/.debug/shop.debug not found",
                "syms/shop.debug build ID 51ab02e7 does not match",
                "Pass the debug file as the first argument, or add its folder to -debug_dirs.",
            ],
        )

    def test_nothing_asks_for_a_first_argument_that_was_given(self):
        elsewhere = self.save(self.recording.with_main(file="/gone/shop"))
        other = self.build("other", link=["-Wl,--build-id=0x51ab02e7"])
        damaged = self.write("damaged", self.program.read_bytes()[:100])
        self.split(self.program, "kept.debug")
        for given, advice in (
            (other, "The given file was refused"),
            (damaged, "The given file could not be read"),
            (self.program, "Give its debug file as -debug_file"),
        ):
            with self.subTest(given):
                warning = self.run_profscope("-top", given, elsewhere).stderr
                self.assertIn(advice, warning)
                self.assertNotIn("first argument", warning)
        report = self.output("-symbols", self.program, self.profile_with(1, 44))
        self.assertIn("to PPROF_BINARY_PATH", report)
        self.assertNotIn("first argument", report)

    def test_no_warning_up_to_five_percent(self):
        self.assertEqual(self.run_profscope("-top", self.profile_with(1, 2)).stderr, "")
        self.assertIn("for 5% of", self.run_profscope("-top", self.profile_with(1, 3)).stderr)

    def test_forty_missing_libraries_make_one_line(self):
        self.assertEqual(
            self.run_profscope("-top", self.profile_with(40, 1)).stderr,
            "profscope: no symbols for 42% of samples in lib1.dylib, lib10.dylib, lib11.dylib and "
            "37 more, which were not found; set PPROF_BINARY_PATH or -sysroot, or see -symbols\n",
        )

    def test_the_report_and_the_panel(self):
        profile = self.profile_with(1, 44)
        shop, library = self.output("-symbols", profile).split("\n\n")
        self.assertEqual(
            shop,
            "shop: 56% of samples, 100% resolved (6 of 6 addresses, by llvm-symbolizer), "
            f"build ID {self.id}\n  {self.program}  has debug information",
        )
        self.assertRegex(library, r"^lib1.dylib: 44% of samples, 0% resolved \(0 of 1 addresses\)")
        self.assertRegex(library, r"\n  /usr/lib/system/lib1.dylib +not found\n")

        _, url = self.serve(profile)
        panel = json.loads(get(f"{url}/api/v1/symbols"))
        self.assertEqual(panel, json.loads(self.output("-symbols", "-json", profile)))
        self.assertEqual(
            [(at["share"], at["resolved"]) for at in panel["binaries"]], [(0.56, 1), (0.44, 0)]
        )

    def test_a_profiles_paths_cannot_drive_the_terminal(self):
        recording = self.recording.with_main(file="/\x1b[2Jshop", build_id="\x1b]0;x")
        self.assertNotIn("\x1b", self.symbolized(recording)[1])
        self.assertNotIn("\x1b", self.output("-symbols", self.save(recording)))
