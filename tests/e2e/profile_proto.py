"""Writes small profile.proto files, with mappings exactly as a test wants them."""

from dataclasses import dataclass

from protobuf import field, varint


@dataclass(frozen=True)
class Mapping:
    start: int
    limit: int
    offset: int
    file: str
    build_id: str = ""


@dataclass(frozen=True)
class Line:
    function: str
    file: str
    line: int


def message(*values):
    """Its fields are numbered from 1."""
    return b"".join(field(tag, value) for tag, value in enumerate(values, 1))


def encode(samples, mappings=()):
    """A sample is (value, stack), leaf first. A frame is an address or a Line."""
    strings = {"": 0}
    locations = {}

    def text(string):
        return strings.setdefault(string, len(strings))

    out = field(1, message(text("samples"), text("count")))
    for value, stack in samples:
        ids = b"".join(varint(locations.setdefault(frame, len(locations) + 1)) for frame in stack)
        out += field(2, message(ids, value))
    for id, at in enumerate(mappings, 1):
        out += field(
            3, message(id, at.start, at.limit, at.offset, text(at.file), text(at.build_id))
        )
    for frame, id in locations.items():
        if isinstance(frame, Line):
            out += field(4, message(id, min(len(mappings), 1), 0, message(id, frame.line)))
            out += field(5, message(id, text(frame.function), 0, text(frame.file)))
        else:
            holders = (n for n, at in enumerate(mappings, 1) if at.start <= frame < at.limit)
            out += field(4, message(id, next(holders, 0), frame))
    return out + b"".join(field(6, string.encode()) for string in strings)
