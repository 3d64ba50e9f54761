"""Small, odd profile.proto files: ties, negative values, empty stacks, missing names and so on."""

import random

NAMES = [
    *("main", "main.run", "parse", "Parse", "malloc", "free", "runtime.gc", "läyout", "a b"),
    *("ns::f(int)", "ns::f(char)", "(anonymous namespace)::g()", "T::operator()(int)", ".dot", ""),
    *("not\udcffutf8", " padded ", "/a/path.main"),
]
FILES = ["a.go", "/src/b.c", "/src/x/../b.c", "/proc/self/cwd/./c.cc", "dir//d.py", "./e", ""]
OBJECTS = ["/bin/app", "/lib/libc.so.6", "[vdso]", "/other/app", "app/", "http://host/p", ""]
UNITS = ["count", "nanoseconds", "bytes", "ms", "us", "kB", "microgcu", "widgets", ""]
TEXT_KEYS = ["route", "thread", "a long label key", "é", "bytes", "", "k\udce9y", "pprof::base"]
TEXT_VALUES = ["/a", "/b", "x y", "1", "tab\there", "ünï", "a,b", "", "true", "two\nlines"]
NUMBER_KEYS = ["bytes", "request", "alignment", "thread", "depth", "ms", "span id"]
TIME_KEYS = ["timestamp", "end_timestamp_ns"]


def varint(number: int) -> bytes:
    number &= 2**64 - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields: tuple[int, int | bytes]) -> bytes:
    encoded = b""
    for number, value in fields:
        if isinstance(value, bytes):
            encoded += varint(number << 3 | 2) + varint(len(value)) + value
        elif value:
            encoded += varint(number << 3) + varint(value)
    return encoded


class RandomProfile:
    """Profiles of one `family` have the same sample types and code, so that they can merge."""

    def __init__(self, family: int, member: int) -> None:
        self.shared = random.Random(family)
        self.own = random.Random(f"{family} {member}")
        self.strings = [""]
        self.type_count = self.shared.randint(1, 3)

    def encode(self) -> bytes:
        header = self.header()
        mappings, functions = self.mappings(), self.functions()
        locations = self.locations(list(mappings), list(functions))
        samples = self.samples(list(locations))
        return header + message(
            *((2, sample) for sample in samples),
            *((3, mapping) for mapping in mappings.values()),
            *((4, location) for location in locations.values()),
            *((5, function) for function in functions.values()),
            *((6, text.encode(errors="surrogateescape")) for text in self.strings),
        )

    def text(self, text: str) -> int:
        is_repeated = text and self.own.random() < 0.1  # as some producers do
        if is_repeated or text not in self.strings:
            self.strings.append(text)
            return len(self.strings) - 1
        return self.strings.index(text)

    def ids(self, least: int, most: int) -> list[int]:
        count = self.shared.randint(least, most)
        return self.shared.sample(range(1, self.shared.choice([count + 1, 10**6])), count)

    def value_type(self, name: str) -> bytes:
        return message((1, self.text(name)), (2, self.text(self.shared.choice(UNITS))))

    def header(self) -> bytes:
        shared, own = self.shared.choice, self.own.choice
        types = ["samples", shared(["cpu"] * 5 + [""]), "space"][: self.type_count]
        return message(
            *((1, self.value_type(name)) for name in types),
            (7, self.text(shared(["", "", "malloc|free", "ns::f|parse", ".*a.*"]))),
            (8, self.text(shared(["", "free|main"]))),
            (9, shared([0, 1, 1]) * own([1, -7, 1700000000123456789, 1700000005 * 10**9])),
            (10, own([0, 1, -5000, 999, 1500, 2 * 10**8, 10**10 + 7, 61 * 10**9, 4000 * 10**9])),
            *shared([[], [(11, self.value_type("cpu"))]]),
            (12, own([0, 1, 10**7])),
            *(
                (13, self.text(own(["note", "", "#hidden", "two\nlines"])))
                for _ in range(own([0, 2]))
            ),
            (14, self.text(own(["", "", "samples", "unknown"]))),
            (15, self.text(own(["", "", "https://example.com/doc"]))),
        )

    def mappings(self) -> dict[int, bytes]:
        pick = self.shared.choice
        self.slide = self.own.choice([0, 0x10000])
        return {
            number: message(
                (1, number),
                (2, self.slide + 0x1000 * (index + 1)),
                (3, self.slide + 0x1000 * (index + 2)),
                (4, pick([0, 0x1000])),
                (5, self.text(pick(OBJECTS))),
                (6, self.text(pick(["", "", "abc123", "def456"]))),
                *((flag, pick([0, 1])) for flag in range(7, 11)),
            )
            for index, number in enumerate(self.ids(0, 3))
        }

    def functions(self) -> dict[int, bytes]:
        pick = self.shared.choice
        return {
            number: message(
                (1, number),
                (2, self.text(name := pick(NAMES))),
                (3, self.text(pick([name, name, "", "_Z1fv"]))),
                (4, self.text(pick(FILES))),
                (5, pick([0, 0, 10])),
            )
            for number in self.ids(1, 14)
        }

    def locations(self, mappings: list[int], functions: list[int]) -> dict[int, bytes]:
        pick = self.shared.choice

        def line() -> bytes:
            row = pick([0, 5, 12, 100, -1])
            return message((1, pick(functions)), (2, row), (3, row % 3))

        return {
            number: message(
                (1, number),
                (2, pick([0, *mappings, *mappings])),
                (3, pick([0, 2**64 - 16, *[self.slide + self.shared.randrange(4096, 4104)] * 4])),
                *((4, line()) for _ in range(pick([0, 1, 1, 1, 2, 3]))),
                (5, pick([0, 0, 0, 1])),
            )
            for number in self.ids(1, 20)
        }

    def label(self) -> bytes:
        pick = self.own.choice
        if pick([True, False]):
            return message((1, self.text(pick(TEXT_KEYS))), (2, self.text(pick(TEXT_VALUES))))
        key = pick(NUMBER_KEYS + TIME_KEYS)
        return message(
            (1, self.text(key)),
            (3, pick([0, 1, 2, 1024, 1536, 1537, -4096, 10**9])),
            (4, self.text("" if key in TIME_KEYS else pick(["", "", "", "bytes", "ms"]))),
        )

    def samples(self, locations: list[int]) -> list[bytes]:
        pick = self.own.choice
        least, most = pick([(0, 3), (1, 1000), (-50, 200), (-(10**7), 10**7), (1, 10**9)])
        most_labels = pick([0, 1, 3])
        return [
            message(
                (1, b"".join(varint(pick(locations)) for _ in range(self.own.randint(0, 6)))),
                (2, b"".join(varint(self.value(least, most)) for _ in range(self.type_count))),
                *((3, self.label()) for _ in range(self.own.randint(0, most_labels))),
            )
            for _ in range(pick([0, 1, 3, 10, 10, 40, 40, 40]))
        ]

    def value(self, least: int, most: int) -> int:
        return self.own.randint(least, most) // self.own.choice([1, 1, 1000])
