"""Small profiles in each of pprof's legacy formats."""

import random
import struct

MAP_LINES = [
    "00400000-00402000 r-xp 00000000 08:01 77 /bin/app",
    "00401000-00403000 r-xp 00001000 08:01 77     /bin/app (deleted)",
    "00402000-00404000 r-xp 00002000 08:01 77 /bin/app",
    "00404000-00405000 rw-p 00004000 08:01 77 /bin/app",
    "00404000-00405000 r-xp 00000000 00:00 0 ",
    "003ff000-00400000 r-xp 00000000 00:00 0 /anon_hugepage (deleted)",
    "7f000000-7f002000 r-xp 00001000 fd:00 9 /lib/libc.so.6",
    "7f002000-7f003000 r-xp 00000000 00:00 0 [vdso]",
    "  0x400000-0x403000: /home/server (@1000) abc123",
    "7f000000-7f001000: $build/libx.so",
    "build=/out",
    "I0101 12:00:00 main.cc:42] 00400000-00401000 r-xp 00000000 08:01 77 /bin/logged",
    "",
]
JAVA_SYMBOLS = [
    *("a.B.run (B.java:12)", "a.B.run (Other.java:-1)", "GC", "malloc (/lib/libc.so)", "a b (x)"),
    "[0x1,0x2) generated stub/JIT",
]
ADDRESSES = [
    0x400010,
    0x400011,
    0x401800,
    0x402800,
    0x404100,
    0x7EFFFF00,
    0x7F000100,
    0x7F002001,
    1,
]


class RandomLegacyProfile:
    """Profiles of one `family` have the same format."""

    def __init__(self, family: int, member: int) -> None:
        self.shared = random.Random(family)
        self.own = random.Random(f"{family} {member}")

    def encode(self) -> bytes:
        writers = [self.heap, self.heap, self.contention, self.count, self.threads, self.java]
        lines = self.shared.choice([*writers, None, None])
        if lines is None:
            return self.cpu()
        return (self.own.choice(["\n", "\n", "\n\n", "\r\n"]).join(lines()) + "\n").encode()

    def stacks(self) -> list[list[int]]:
        count = self.own.choice([0, 1, 5, 40])
        return [self.own.choices(ADDRESSES, k=self.own.randint(1, 5)) for _ in range(count)]

    def hex_stacks(self) -> list[str]:
        return [" ".join(map(hex, stack)) for stack in self.stacks()]

    def memory_map(self) -> list[str]:
        heading = self.own.choice(["MAPPED_LIBRARIES:", "--- Memory map: ---"])
        return [heading, *self.own.sample(MAP_LINES, self.own.randint(0, 5))]

    def java_symbols(self) -> list[str]:
        return [f" {key:#x} {self.own.choice(JAVA_SYMBOLS)}" for key in ADDRESSES[1:]]

    def heap(self) -> list[str]:
        def pair() -> str:
            count = self.own.choice([0, 1, 2, 500])
            return f"{count:6}: {count * self.own.choice([0, 8, 4099, 2**21]):8}"

        kinds = ["heap/1048576", "heap_v2/524288", "heapz_v2/1", "heapprofile", "growthz", "heap"]
        totals = self.shared.choice(["1: 8", "0: 0", "2: 16"])
        heading = f"heap profile: 1: 8 [{totals}] @ {self.shared.choice(kinds)}"
        samples = [f"{pair()} [{pair()}] @ {stack}" for stack in self.hex_stacks()]
        return [heading, *samples, "# a comment", *self.memory_map()]

    def amounts(self) -> list[str]:
        number = self.own.randint
        return [f"{number(0, 10**7)} {number(1, 9)} @ {stack}" for stack in self.hex_stacks()]

    def contention(self) -> list[str]:
        heading = self.shared.choice(["--- contentionz 1 ---", "--- mutex:", "--- contention:"])
        settings = ["cycles/second=3201000000", "sampling period = 100", "ms since reset = 1650"]
        chosen = self.own.sample(settings, self.own.randint(0, 3))
        return [heading, *chosen, *self.amounts(), "--- Memory map: ---", *self.memory_map()[1:]]

    def count(self) -> list[str]:
        samples = [f"{self.own.randint(0, 9)} @ {stack}" for stack in self.hex_stacks()]
        return ["# leading comment", "goroutine profile: total 7", *samples]

    def threads(self) -> list[str]:
        lines = ["--- threadz 1 ---"]
        for stack in self.stacks():
            lines.append("--- Thread 7f79 (name: main/14748) stack: ---")
            frames = [f"  PC: {address:#010x}: name" for address in stack]
            lines += self.own.choice([frames, frames, ["  [same as previous thread]"], []])
        return [*lines, "--- Memory map: ---", *self.memory_map()[1:]]

    def java(self) -> list[str]:
        heap = ["--- heapz 1 ---", "format = java", "resolution = bytes"]
        locks = ["--- contentionz 1 ---", "format = java", "resolution = microseconds"]
        heading = self.shared.choice([heap, locks, [*locks, "sampling period = 100"]])
        return [*heading, *self.amounts(), *self.java_symbols()]

    def cpu(self) -> bytes:
        is_java = self.shared.choice([0, 0, 1])
        words = [0, 3, is_java, 10000, 0]
        handler = self.own.choice([[], [0x400500], [0x400500, 0x400600]])
        for leaf, *callers in self.stacks():
            stack = [leaf, *handler, *callers]
            words += [self.own.randint(0, 9), len(stack), *stack]
        order, size = self.own.choice("<>"), self.own.choice("IQ")
        trailer = self.java_symbols() if is_java else self.memory_map()[1:]
        packed = struct.pack(f"{order}{len(words) + 3}{size}", *words, 0, 1, 0)
        return packed + "".join(f"{line}\n" for line in trailer).encode()
