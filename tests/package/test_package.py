"""Uses profscope as each way of installing leaves it, outside the checkout."""

import gzip
import json
import re
import subprocess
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
        for holder in ("Mike Bostock", "Niels Lohmann", "Free Software Foundation"):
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
