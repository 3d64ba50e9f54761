"""Writes small JFR chunks, for what no profiler does on request. A tick is a microsecond."""

import struct

from protobuf import varint

START = 1_700_000_000 * 10**9
SAMPLED = "startTime:long sampledThread:*Thread stackTrace:*StackTrace"
# A star marks a key of a constant pool, and brackets an array.
TYPES = {
    "long": "",
    "boolean": "",
    "java.lang.String": "",
    "Thread": "osThreadId:long javaThreadId:long javaName:java.lang.String",
    "Class": "name:java.lang.String",
    "Method": "type:Class name:java.lang.String",
    "Frame": "method:*Method lineNumber:long type:java.lang.String",
    "StackTrace": "truncated:boolean frames:[Frame]",
    "jdk.ActiveRecording": "startTime:long",
    "jdk.ActiveSetting": "startTime:long id:long name:java.lang.String value:java.lang.String",
    "jdk.ExecutionSample": f"{SAMPLED} state:java.lang.String",
    "profiler.WallClockSample": f"{SAMPLED} samples:long",
    "jdk.ObjectAllocationSample": f"{SAMPLED} objectClass:Class weight:long",
    "jdk.ObjectAllocationInNewTLAB": f"{SAMPLED} allocationSize:long tlabSize:long",
    "profiler.Malloc": f"{SAMPLED} address:long size:long",
    "profiler.Free": "startTime:long address:long",
    "jdk.GCPhasePause": "startTime:long duration:long gcId:long",
    "jdk.DataLoss": "startTime:long amount:long",
}
IDS = {name: id for id, name in enumerate(TYPES, 2)}


def encode(value):
    """A tuple is a struct, and a list an array."""
    if isinstance(value, int):
        return varint(value)
    if isinstance(value, str):
        return b"\3" + varint(len(value.encode())) + value.encode()
    if isinstance(value, bytes):
        return value
    return (varint(len(value)) if isinstance(value, list) else b"") + b"".join(map(encode, value))


def event(kind, *values):
    body = encode((IDS.get(kind, kind), *values))
    size = len(body) + 2
    return bytes([size & 127 | 128, size >> 7]) + body


def setting(owner, name, value, time=0):
    return event("jdk.ActiveSetting", time, IDS[owner], name, value)


def metadata(types):
    strings = {}

    def text(string):
        return strings.setdefault(str(string), len(strings))

    def element(tag, children=(), **attributes):
        pairs = [(text(key.rstrip("_")), text(value)) for key, value in attributes.items()]
        return text(tag), pairs, list(children)

    def field(name, kind):
        marks = {"constantPool": "true"} if "*" in kind else {"dimension": 1} if "[" in kind else {}
        return element("field", name=name, class_=IDS[kind.strip("*[]")], **marks)

    classes = [
        element("class", [field(*it.split(":")) for it in fields.split()], name=name, id=IDS[name])
        for name, fields in types.items()
    ]
    root = element("root", [element("metadata", classes)])
    return event(0, 0, 0, 0, list(strings), root)


def constants(*stacks, time=0, ends_flush=False):
    """Thread 1, and stacks numbered from 1: "+Class#inlined Class#caller"."""
    names = sorted({frame.lstrip("+") for stack in stacks for frame in stack.split()})

    def frames(stack):
        kinds = [(it.lstrip("+"), "Inlined" if it[0] == "+" else "JIT") for it in stack.split()]
        return [(names.index(name) + 1, 7, kind) for name, kind in kinds]

    pools = [
        (IDS["Thread"], [(1, 42, 1, "worker")]),
        (IDS["Method"], [(key, *name.split("#")) for key, name in enumerate(names, 1)]),
        (IDS["StackTrace"], [(key, 0, frames(stack)) for key, stack in enumerate(stacks, 1)]),
    ]
    return event(1, time, 0, 0, 3 if ends_flush else 0, pools)


def chunk(*events, start=0, types=TYPES):
    body = metadata(types) + b"".join(events)
    numbers = 68 + len(body), 0, 68, START + start * 1000, 10**9, start, 10**6
    return b"FLR\0" + struct.pack(">HH7QI", 2, 1, *numbers, 1) + body
