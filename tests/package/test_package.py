"""Uses profscope as each way of installing leaves it, outside the checkout."""

import gzip
import itertools
import json
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import support
from support import ROOT, Case, get

PACKAGES = ROOT / "build" / "packages"


def tool(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def package(pattern):
    (path,) = PACKAGES.glob(pattern)
    return path


class Installed:
    """The tests of any installation. `install` returns its prefix."""

    def setUp(self):
        super().setUp()
        self.prefix = self.install()
        self.program = self.prefix / "bin" / "profscope"
        self.enterContext(mock.patch.object(support, "PROFSCOPE", str(self.program)))
        self.profile = self.write("stacks.folded", "main;parse 30\nmain;emit 10\n")

    def test_serves_a_profile(self):
        _, url = self.serve(self.profile)
        rows = json.loads(get(f"{url}/api/v1/top"))["rows"]
        flat = {row["name"]: row["flat"] for row in rows}
        self.assertEqual(flat, {"parse": 30, "emit": 10, "main": 0})
        self.assertIn(b"static/app.js", get(f"{url}/ui/flamegraph"))
        self.assertEqual(get(f"{url}/static/app.js"), (ROOT / "build/web/app.js").read_bytes())

    def test_saves_a_page_with_its_notices(self):
        self.output("-html", "-output=page.html", self.profile)
        self.assertEqual(self.output("-folded", "page.html"), self.output("-folded", self.profile))
        page = (self.folder / "page.html").read_text()
        for holder in (
            "Mike Bostock",
            "Graphviz",
            "Victor Zverovich",
            "Yann Collet",
            "Rich Felker",
        ):
            self.assertIn(holder, page)

    def test_has_a_manual_page_completions_and_notices(self):
        share = self.prefix / "share"
        manual = gzip.decompress((share / "man/man1/profscope.1.gz").read_bytes()).decode()
        self.assertIn(r"\-diff_base", manual)
        for completions in (
            "bash-completion/completions/profscope",
            "zsh/vendor-completions/_profscope",
            "fish/vendor_completions.d/profscope.fish",
        ):
            self.assertIn("diff_base", (share / completions).read_text())
        notices = (share / "doc/profscope/copyright").read_text()
        for holder in (
            "Mike Bostock",
            "Niels Lohmann",
            "Free Software Foundation",
            "demangler of the LLVM",
        ):
            self.assertIn(holder, notices)

    def test_names_nothing_in_the_checkout(self):
        for folder in ("build", "server", "third_party", "web"):
            self.assertFalse(bytes(ROOT / folder) in self.program.read_bytes(), folder)


class Deb(Installed, Case):
    def install(self):
        tool("dpkg-deb", "--extract", package("*.deb"), self.folder / "root")
        return self.folder / "root" / "usr"

    def test_depends_on_the_package_of_each_library(self):
        depends = tool("dpkg-deb", "--field", package("*.deb"), "Depends")
        declared = {entry.split()[0] for entry in depends.split(",")}
        libraries = re.findall(r"NEEDED +(\S+)", tool("objdump", "-p", self.program))
        self.assertIn("libc.so.6", libraries)
        for library in libraries:
            found = tool("dpkg-query", "--search", f"*/{library}")
            owners = {line.split(":")[0] for line in found.splitlines()}
            self.assertTrue(owners & declared, f"{library} of {owners} is not in: {depends}")


class Tarball(Installed, Case):
    def install(self):
        tool("tar", "-xf", package("*.tar.gz"), "-C", self.folder)
        (prefix,) = self.folder.glob("profscope-*")
        return prefix


class CMakeInstall(Installed, Case):
    def install(self):
        tool("cmake", "--install", ROOT / "build", "--prefix", self.folder / "local")
        return self.folder / "local"


@unittest.skipUnless((ROOT / ".git").exists(), "not a Git checkout")
class Clone(Installed, Case):
    """A clone of the last commit. Compiling takes minutes, so it borrows the checkout's program."""

    SOURCE_FOLDERS = ("cmake", "docs", "profile", "server", "symbolize", "third_party", "web")

    @classmethod
    def setUpClass(cls):
        cls.clone = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.build = cls.clone / "build"
        tool("git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), cls.clone)
        tool("cmake", "-G", "Ninja", "-S", cls.clone, "-B", cls.build)

    def install(self):
        shutil.copy(ROOT / "build" / "profscope", self.build)
        tool("cmake", "--install", self.build, "--prefix", self.folder / "local")
        return self.folder / "local"

    def test_has_every_file_that_the_build_names(self):
        inputs = tool("ninja", "-C", self.build, "-t", "inputs", "profscope").splitlines()
        named = [Path(path) for path in inputs if path.startswith(f"{self.clone}/")]
        sources = [path for path in named if self.build not in path.parents]
        self.assertIn(self.clone / "third_party/viz/viz-global.js", sources)
        self.assertEqual([path for path in sources if not path.exists()], [])

    def test_has_every_header(self):
        included = set()
        for folder, suffix in itertools.product(self.SOURCE_FOLDERS, ("cpp", "h")):
            if folder == "third_party":
                continue  # its headers name each other from their own folder
            for source in (self.clone / folder).rglob(f"*.{suffix}"):
                included.update(re.findall(r'(?m)^#include "(.+)"', source.read_text()))
        self.assertIn("server/flags.h", included)
        sources = [name.replace(".pb.h", ".proto") for name in included]  # protoc makes those
        self.assertEqual([name for name in sources if not (self.clone / name).exists()], [])

    def test_bundles_the_web_ui_with_no_npm_packages(self):
        tool("ninja", "-C", self.build, "web/app.js", "page/loader.js", "page/worker.js")
        self.assertIn("Flame graph", (self.build / "web/app.js").read_text())

    def test_lacks_nothing_because_git_ignores_it(self):
        listing = ["ls-files", "--others", "--ignored", "--exclude-standard"]
        ignored = tool("git", "-C", ROOT, *listing, *self.SOURCE_FOLDERS).splitlines()
        self.assertEqual([path for path in ignored if "__pycache__" not in path], [])
