"""Binaries that cannot run here: AArch64, the kernel, macOS and Windows."""

import re
from pathlib import Path

from binaries import SHOP_LINES, BinaryCase, Recording, build_id, calls_in, compiled, run
from profile_proto import Mapping

SLIDE = 0x7000_0000
NAMES = ["shop::price", "checkout"]


class PlatformCase(BinaryCase):
    def objects(self, target, *flags):
        stub = self.write("stub.c", "void mark(void) {}\nint _fltused;\n")
        run("clang", "-c", f"--target={target}", stub, "-o", self.path("stub.o"))
        return [compiled("shop.cpp", "clang", f"--target={target}", *flags), self.path("stub.o")]

    def loaded(self, binary, base, identity="", file=None):
        """A recording of the file, whose first byte was linked at `base`, slid elsewhere."""
        mapping = Mapping(base + SLIDE, base + SLIDE + (1 << 20), 0, file or str(binary), identity)
        return Recording([address + SLIDE for address in calls_in(binary)], [mapping])

    def assert_disassembles(self, mnemonic, recording, *arguments, **options):
        listing = self.output("-disasm=price", *arguments, self.save(recording), **options)
        self.assertRegex(listing, rf"10 +10 +\w+: {mnemonic} ")


class AArch64(PlatformCase):
    def test_names_and_assembly(self):
        binary = self.path("shop")
        objects = self.objects("aarch64-linux-gnu", "-fPIE")
        run("ld.lld", "-pie", "--build-id", "-e", "checkout", *objects, "-o", binary)
        # lld lays the code out 64 kB above its offset.
        recording = self.loaded(binary, 0x10000, build_id(binary))
        self.assert_frames(SHOP_LINES, recording)
        self.assert_frames(NAMES, recording, "-symbolize=fastlocal")
        self.assert_disassembles("bl", recording, "-intel_syntax")
        binutils = self.only_tools("addr2line", "objdump", "aarch64-linux-gnu-objdump")
        self.assert_frames(SHOP_LINES, recording, env=binutils)
        self.assert_disassembles("bl", recording, env=binutils)


class Kernel(PlatformCase):
    TEXT = 0xFFFFFFFF81000000
    KASLR = 0x2A00000

    def setUp(self):
        super().setUp()
        script = self.write(
            "vmlinux.lds",
            f"SECTIONS {{ .text {self.TEXT:#x} : "
            "{ _text = .; . += 0x40; _stext = .; *(.text*) _etext = .; } .notes : { *(.note*) } }",
        )
        self.image = self.path("boot/vmlinux")
        objects = self.objects("x86_64-linux-gnu", "-mcmodel=kernel", "-fno-pic")
        run("ld", "--build-id", "-T", script, *objects, "-o", self.image)
        self.stack = [address + self.KASLR for address in calls_in(self.image)]

    def recording(self, file, start=0):
        start += self.TEXT + self.KASLR
        return Recording(self.stack, [Mapping(start, start + (1 << 24), start, file)])

    def test_vmlinux(self):
        for file, start in [
            ("[kernel.kallsyms]_text", 0),
            ("[kernel.kallsyms]_stext", 0x40),
            ("[kernel.kallsyms]", 0),
            ("[kernel.kallsyms]", 0x40),
        ]:
            with self.subTest(file=file, start=start):
                self.assert_frames(SHOP_LINES, self.recording(file, start), self.image)

    def test_kallsyms_and_system_map(self):
        recording = self.recording("[kernel.kallsyms]_text")
        self.assertIn("as -kallsyms", self.assert_unnamed(recording))
        linked = run("nm", "-n", self.image)
        running = re.sub(r"(?m)^\w+", lambda at: f"{int(at[0], 16) + self.KASLR:x}", linked)
        for table in (linked, running):
            self.assert_frames(NAMES, recording, "-kallsyms", self.write("kallsyms", table))

    def test_bad_kallsyms(self):
        profile = self.save(self.recording("[kernel.kallsyms]"))
        for content, message in [
            ("0000000000000000 T _text\n", "copy /proc/kallsyms as root"),
            ("ffffffff81000000 T _text\nwhat\n", "table: line 2: expected an address"),
        ]:
            table = self.write("table", content)
            self.assertIn(message, self.error("-top", "-kallsyms", table, profile))


class MachO(PlatformCase):
    BASE = 0x1_0000_0000

    def link(self, architecture):
        binary = self.path(f"{architecture}/shop")
        objects = self.objects(f"{architecture}-apple-macos11")
        platform = ["-arch", architecture, "-platform_version", "macos", "11", "11"]
        run("lld", "-flavor", "darwin", *platform, "-e", "_checkout", *objects, "-o", binary)
        uuid = run("llvm-dwarfdump", "--uuid", binary).split()[1]
        return binary, self.loaded(binary, self.BASE, uuid)

    def test_with_and_without_its_dsym(self):
        for architecture, call in [("x86_64", "callq"), ("arm64", "bl")]:
            with self.subTest(architecture):
                binary, recording = self.link(architecture)
                self.assert_frames(NAMES, recording)
                run("dsymutil", binary)
                self.assert_frames(SHOP_LINES, recording)
                self.assert_disassembles(call, recording)
                binary.unlink()
                bundle = self.move(f"{binary}.dSYM", f"{architecture}/kept/shop.dSYM")
                self.assert_frames(SHOP_LINES, recording, f"{bundle}/")
                self.assert_frames(SHOP_LINES, recording, "-debug_dirs", bundle.parent)

    def test_damage_is_named(self):
        binary, recording = self.link("arm64")
        whole = binary.read_bytes()
        universal = b"\xca\xfe\xba\xbe"
        for content, cause in [
            (whole[:12], "it ends inside its headers"),
            (whole[:200], "it ends inside its headers"),
            (whole[:-1], 'it ends inside the segment "__LINKEDIT"'),
            (whole[:36] + bytes(4) + whole[40:], "a load command claims 0 bytes"),
            (whole[:4] + bytes(100), "it has no load commands"),
            (universal + bytes(100), "it lists no architectures"),
            (universal + b"\0\0\0\1", "it ends inside its headers"),
        ]:
            damaged = self.write("damaged", content)
            _, said = self.symbolized(recording, damaged)
            self.assertIn(f"damaged was not used: a damaged Mach-O file: {cause}\n", said)

    def test_the_uuid_chooses_an_architecture_or_refuses(self):
        (intel, _), (arm, recording) = self.link("x86_64"), self.link("arm64")
        lipo = Path(run("llvm-config", "--bindir").strip()) / "llvm-lipo"
        run(lipo, "-create", intel, arm, "-output", self.path("universal"))
        arm.unlink()
        self.assertIn("does not match", self.assert_unnamed(recording, intel))
        self.assert_frames(NAMES, recording, "universal")
        self.assert_disassembles("bl", recording, "universal")


class Windows(PlatformCase):
    BASE = 0x1_4000_0000

    def link(self, objects, debug):
        binary = self.path("shop.exe")
        run("lld-link", *objects, debug, "/entry:checkout", "/subsystem:console", f"/out:{binary}")
        return binary, self.loaded(binary, self.BASE, file=r"C:\Program Files\shop.exe")

    def test_dwarf(self):
        binary, recording = self.link(self.objects("x86_64-windows-gnu"), "/debug:dwarf")
        self.assert_frames(SHOP_LINES, recording, binary)
        self.assert_disassembles("callq", recording, binary)
        self.assert_frames(SHOP_LINES, recording, env={"PPROF_BINARY_PATH": str(self.folder)})

    def test_pdb(self):
        binary, recording = self.link(self.objects("x86_64-windows-msvc", "-gcodeview"), "/debug")
        self.assert_frames(SHOP_LINES, recording, binary)
        self.assertIn(
            "does not match", self.assert_unnamed(recording.with_main(build_id="ab" * 16), binary)
        )
