"""Finding the source files that a profile names."""

import json
import os
import time

from profile_proto import Line, encode
from support import FIXTURES, Case, get


class SourceCase(Case):
    def setUp(self):
        super().setUp()
        for name in ("GOROOT", "GOPATH", "GOMODCACHE", "CARGO_HOME", "RUSTUP_HOME"):
            self.env.pop(name, None)
        self.checkout = self.write("checkout/.git/HEAD", "").parents[1]

    def add(self, *names):
        """Each file's second line is its name."""
        for name in names:
            self.write(name, f"first\n<{name}>\nthird\n")

    def profile(self, path, line=2):
        return self.write("profile.pb", encode([(1, [Line("work", str(path), line)])]))

    def listing(self, path, *arguments, cwd=None, **options):
        profile = self.profile(path)
        return self.output("-list=work", *arguments, profile, cwd=cwd or self.checkout, **options)

    def assert_finds(self, name, path, *arguments, **options):
        self.assertIn(f" 2:<{name}>\n", self.listing(path, *arguments, **options))


class Flags(SourceCase):
    def test_source_path(self):
        self.add("one/other.c", "two/lib/a.c")
        folders = f"-source_path={self.folder}/one:{self.folder}/two"
        self.assert_finds("two/lib/a.c", "lib/a.c", folders)
        self.assert_finds("two/lib/a.c", "/ci/two/lib/a.c", folders)
        self.assert_finds("two/lib/a.c", "/ci/renamed/lib/a.c", folders)

    def test_trim_path(self):
        self.add("checkout/a.c", "checkout/ci/a.c")
        self.assert_finds("checkout/ci/a.c", "/ci/a.c")
        self.assert_finds("checkout/a.c", "/ci/a.c", "-trim_path=/ci")

    def test_source_map(self):
        self.add("checkout/a.c", "one/a.c", "two/a.c")
        rules = [f"-source_map=/ci/x={self.folder}/one", f"-source_map=C:\\ci={self.folder}/two"]
        self.assert_finds("one/a.c", "/ci/x/a.c", *rules)
        self.assert_finds("two/a.c", "C:\\ci\\a.c", *rules)
        self.assert_finds("checkout/a.c", "/ci/xy/a.c", *rules)
        self.assertIn("is not FROM=TO", self.error("-list=.", "-source_map=a", self.profile("a.c")))


class NoFlags(SourceCase):
    def test_foreign_paths(self):
        files = [
            "checkout/src/win.c",
            "checkout/src/ci.go",
            "checkout/src/bazel.cc",
            "modules/example.com/!big!corp/lib@v1.2.3/mod.go",
            "toolchain/src/encoding/json/encode.go",
        ]
        self.add(*files)
        env = {"GOMODCACHE": f"{self.folder}/modules", "GOROOT": f"{self.folder}/toolchain"}
        profile = FIXTURES / "cases/foreign-paths.pb.gz"
        listing = self.output("-list=.", profile, cwd=self.checkout, env=env)
        self.assertEqual([name for name in files if f" 2:<{name}>" not in listing], [])

    def test_gos_library_as_bazel_names_it(self):
        self.add("go/src/sort/sort.go", "checkout/errors.go")
        env = {"GOROOT": f"{self.folder}/go"}
        self.assert_finds("go/src/sort/sort.go", "GOROOT/src/sort/sort.go", env=env)
        self.assertNotIn("<checkout", self.listing("GOROOT/src/errors/errors.go", env=env))

    def test_the_longest_suffix_wins(self):
        self.add("checkout/a/net/util.c", "checkout/b/disk/util.c", "checkout/util.c")
        self.assert_finds("checkout/b/disk/util.c", "/ci/src/disk/util.c")

    def test_from_anywhere_in_the_repository(self):
        self.add("checkout/lib/a.c", "checkout/cmd/tool/main.c")
        self.assert_finds("checkout/lib/a.c", "/ci/lib/a.c", cwd=self.checkout / "cmd/tool")

    def test_windows_ignores_case(self):
        self.add("checkout/Src/Win.c")
        self.assert_finds("checkout/Src/Win.c", "c:\\app\\src\\win.c")
        self.assertIn("could not find", self.listing("/app/src/win.c"))

    def test_packages(self):
        manifest = ".rustup/toolchains/stable/lib/rustlib/multirust-channel-manifest.toml"
        self.write(manifest, 'version = "1.80.0 (0123abc45 2024-07-21)"')
        for name, path in [
            ("go/pkg/mod/a.org/!x@v1.0.0/x.go", "/home/ci/go/pkg/mod/a.org/!x@v1.0.0/x.go"),
            ("checkout/vendor/b.org/y/y.go", "b.org/y@v2.0.0/y.go"),
            (
                ".cargo/registry/src/index-new/serde-1.0.1/src/de.rs",
                "/home/ci/.cargo/registry/src/index-old/serde-1.0.1/src/de.rs",
            ),
            ("checkout/vendor/log/src/lib.rs", "/cargo/registry/src/index/log-0.4.1/src/lib.rs"),
            (
                ".rustup/toolchains/stable/lib/rustlib/src/rust/library/core/src/ptr.rs",
                "/rustc/0123abc/library/core/src/ptr.rs",
            ),
            ("checkout/app/z.cc", "/home/ci/.cache/bazel/_bazel_ci/0a/execroot/_main/app/z.cc"),
        ]:
            with self.subTest(path):
                self.add(name)
                self.assert_finds(name, path)

    def test_bazels_generated_and_external_files(self):
        self.add("base/execroot/_main/bazel-out/k8/bin/gen.cc", "base/external/absl/hash.h")
        (self.checkout / "bazel-out").symlink_to(self.folder / "base/execroot/_main/bazel-out")
        generated = "/proc/self/cwd/bazel-out/k8/bin/gen.cc"
        self.assert_finds("base/execroot/_main/bazel-out/k8/bin/gen.cc", generated)
        self.assert_finds("base/external/absl/hash.h", "/proc/self/cwd/external/absl/hash.h")

    def test_a_dependency_is_not_taken_for_a_namesake(self):
        self.add("checkout/src/lib.rs", "checkout/util/errors.go")
        for path in [
            "/cargo/registry/src/index/log-0.4.1/src/lib.rs",
            "/rustc/0123abc/library/core/src/lib.rs",
            "c.org/z@v1.0.0/util/errors.go",
        ]:
            with self.subTest(path):
                self.assertIn("could not find", self.listing(path))


class Doubts(SourceCase):
    def test_a_tie_is_reported(self):
        self.add("checkout/a/util.c", "checkout/b/util.c")
        listing = self.listing("/ci/util.c")
        self.assertIn("2 files match /ci/util.c equally well", listing)
        self.assertIn(f"match {self.checkout}/a/util.c\n   match {self.checkout}/b/util.c", listing)
        self.assertNotIn("<checkout", listing)

    def test_a_miss_lists_what_was_tried(self):
        listing = self.listing("/ci/gone.c")
        self.assertIn("tried /ci/gone.c: not found", listing)
        self.assertIn(f"tried {self.checkout}/**/gone.c: not found", listing)
        self.assertIn("1          1      2:???", listing)

    def test_a_line_past_the_end(self):
        self.add("checkout/a.c")
        listing = self.output("-list=work", self.profile("a.c", 40), cwd=self.checkout)
        self.assertIn(f"line 40 is past the end of {self.checkout}/a.c, which has 3 lines", listing)

    def test_a_file_that_changes_while_it_is_served(self):
        files = [self.write(name, "a\nb\n") for name in ("seen.c", "unseen.c")]
        samples = [(1, [Line(file.stem, str(file), 2)]) for file in files]
        _, url = self.serve(self.write("profile.pb", encode(samples)))

        def warning(name):
            return json.loads(get(f"{url}/api/v1/source?match=^{name}"))["functions"][0]["warning"]

        self.assertEqual(warning("seen"), "")
        time.sleep(0.02)  # files are stamped by a clock that lags by up to a tick
        for file in files:
            file.write_text("new\na\nb\n")
            self.assertIn(f"{file} has changed since the profile was loaded", warning(file.stem))
        files[0].write_text("a\nb\n")
        self.assertEqual(warning("seen"), "")

    def test_another_version_of_a_go_file(self):
        source = self.write("sort.go", "func Ints() {\n}\nfunc Strings() {\n}\n")
        for function, warns in [("sort.Ints", False), ("sort.Strings", True)]:
            profile = self.write("go.pb", encode([(1, [Line(function, str(source), 2)])]))
            self.assertEqual("is elsewhere in" in self.output("-list=.", profile), warns)


class UntrustedProfiles(SourceCase):
    def test_only_regular_text_files_of_a_bounded_size_are_read(self):
        os.mkfifo(self.folder / "pipe")
        os.truncate(self.write("huge", "text\n"), 17 << 20)
        for path, outcome in [
            (self.folder / "pipe", "not a regular file"),
            (self.checkout, "not a regular file"),
            (self.write("binary", "a\n\0\n"), "not text"),
            (self.folder / "huge", "larger than 16 MB"),
        ]:
            self.assertIn(f"tried {path}: {outcome}", self.listing(path))

    def test_only_the_listed_lines_leave(self):
        source = self.write("a.c", "".join(f"<{n}>\n" for n in range(1, 101)))
        other = self.write("other.c", "unlisted\n")
        _, url = self.serve(self.profile(source, 50))
        for parameters in ("", "match=.", f"file={other}&path={other}&source_path={other}"):
            (function,) = json.loads(get(f"{url}/api/v1/source?{parameters}"))["functions"]
            self.assertEqual(function["local_file"], str(source))
            texts = [line["text"] for line in function["lines"]]
            self.assertEqual(texts, [f"<{n}>" for n in range(45, 56)])
