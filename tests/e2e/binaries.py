"""Builds programs/shop with real toolchains, and makes profiles of the stack that it prints."""

import functools
import json
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from profile_proto import Mapping, encode
from support import Case

SHOP = Path(__file__).resolve().with_name("programs") / "shop"
OBJECTS = tempfile.TemporaryDirectory()


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command}: {done.stderr}"
    return done.stdout


def line_in(file, function):
    lines = (SHOP / file).read_text().splitlines()
    return next(n for n, text in enumerate(lines, 1) if text.endswith(f"// in {function}"))


def frame_in(file, name, function=None):
    return f"{name} {file}:{line_in(file, function or name.split('::')[-1])}"


SHOP_LINES = [frame_in("shop.cpp", name) for name in ("shop::weigh", "shop::price", "checkout")]
WITH_LINES = [*SHOP_LINES, frame_in("main.c", "serve")]
NAMES_ONLY = ["shop::price", "checkout", "serve"]


@functools.cache
def compiled(source, compiler="gcc", *flags):
    output = tempfile.mkdtemp(dir=OBJECTS.name) + f"/{Path(source).stem}.o"
    level = "-O0" if source == "main.c" else "-O2"
    run(compiler, "-c", "-g", level, *flags, SHOP / source, "-o", output)
    return output


def build_id(binary):
    found = re.search(r"Build ID: (\w+)", run("readelf", "-n", binary))
    return found[1] if found else ""


def calls_in(binary):
    """For a binary that cannot run here: the addresses of its calls, as the stack would have them.

    They are those of price() and then of checkout(), which are the only two."""
    listing = run("llvm-objdump", "-d", "--no-show-raw-insn", binary)
    calls = re.findall(r"^ *(\w+):\s+(?:callq|bl)\s+0x(\w+)", listing, re.M)
    addresses = [int(address, 16) for address, _ in calls]
    return addresses[::-1]


@dataclass(frozen=True)
class Recording:
    stack: list
    mappings: list

    def with_main(self, **changes):
        return Recording(self.stack, [replace(self.mappings[0], **changes), *self.mappings[1:]])

    def without_build_ids(self):
        return Recording(self.stack, [replace(at, build_id="") for at in self.mappings])


def record(program, *arguments, libc=False):
    addresses, *regions = run(program, *arguments).splitlines()
    stack = [int(address, 16) - 1 for address in addresses.split()]
    mappings = []
    for region in regions:
        span, _, offset, _, _, *file = region.split(maxsplit=5)
        start, limit = (int(end, 16) for end in span.split("-"))
        inside = [address for address in stack if start <= address < limit]
        if inside and "/libc.so" in file[0] and not libc:
            stack = [address for address in stack if address not in inside]
        elif inside:
            mappings.append(Mapping(start, limit, int(offset, 16), file[0], build_id(file[0])))
    return Recording(stack, sorted(mappings, key=lambda at: at.file != str(program)))


class BinaryCase(Case):
    def path(self, name):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def build(self, name="bin/shop", *, compile=(), link=("-Wl,--build-id",)):
        objects = [compiled(source, "gcc", *compile) for source in ("main.c", "shop.cpp")]
        run("gcc", *objects, *link, "-o", self.path(name))
        return self.folder / name

    def move(self, source, name):
        return Path(shutil.move(source, self.path(name)))

    def split(self, binary, name, link=False):
        """Strips the binary, and returns its debug file."""
        run("objcopy", "--only-keep-debug", binary, self.path(name))
        run("objcopy", "-S", *[f"--add-gnu-debuglink={self.path(name)}"] * link, binary)
        return self.folder / name

    def save(self, recording):
        return self.write("profile.pb", encode([(10, recording.stack)], recording.mappings))

    def only_tools(self, *names, **renamed):
        """An environment whose PATH has these programs and no others."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        for name, program in ({name: name for name in names} | renamed).items():
            (folder / name).symlink_to(shutil.which(program))
        return {"PATH": str(folder)}

    def symbolized(self, recording, *arguments, **options):
        """The stack's frames as "NAME FILE:LINE", leaf first, and the standard error."""
        done = self.run_profscope("-traces", "-lines", *arguments, self.save(recording), **options)
        rows = done.stdout.split("-----------+")[1].splitlines()[1:]
        frames = [re.sub(r" /.*/| \(inline\)$", " ", row[13:]).strip() for row in rows]
        return frames, done.stderr

    def assert_frames(self, expected, recording, *arguments, **options):
        """The stack begins with these frames, and nothing is warned of."""
        frames, warnings = self.symbolized(recording, *arguments, **options)
        self.assertEqual((frames[: len(expected)], warnings), (expected, ""))

    def assert_unnamed(self, recording, *arguments, **options):
        """No frame has a name. Returns the warning."""
        frames, warnings = self.symbolized(recording, *arguments, **options)
        self.assertEqual([frame for frame in frames if not frame.startswith("[")], [])
        return warnings

    def explained(self, recording, *arguments, **options):
        report = self.output("-symbols", "-json", *arguments, self.save(recording), **options)
        return json.loads(report)["binaries"]
