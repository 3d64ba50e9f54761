"""Small pprof files, with whatever labels and fields a test needs."""

from protobuf import field

START = 1_700_000_000_123_456_789


def message(*fields):
    """From (tag, value) pairs."""
    return b"".join(field(tag, value) for tag, value in fields)


def pprof(*samples, more=(), unit=""):
    """A sample is its leaf's name, value and labels, and perhaps more fields."""
    strings = [""]

    def string(text):
        strings.append(text)
        return len(strings) - 1

    def label(key, value):
        if isinstance(value, str):
            return message((1, string(key)), (2, string(value)))
        return message((1, string(key)), (3, value), (4, string(unit) if unit else 0))

    fields = [(1, message((1, string("cpu")), (2, string("nanoseconds")))), (9, START)]
    for index, (name, value, labels, *rest) in enumerate(samples, 1):
        tags = [(3, label(*pair)) for pair in labels.items()]
        fields.append((2, message((1, index), (2, value), *tags, *rest)))
        fields.append((4, message((1, index), (4, message((1, index))))))
        fields.append((5, message((1, index), (2, string(name)))))
    fields += [(tag, string(text)) for tag, text in more]
    return message(*fields, *((6, text.encode()) for text in strings))
