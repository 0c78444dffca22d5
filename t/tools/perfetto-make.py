"""perfetto-make.py <SCRIPT: writes the Perfetto trace that the script's calls of `put` make.

A message is a dict from field numbers, those of perfetto_trace.proto, to values. A list repeats its
field."""
import struct
import sys

BEGIN, END, INSTANT, COUNTER = 1, 2, 3, 4


class Fixed(int):
    """A fixed64."""


def varint(value):
    value &= 2**64 - 1
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number, value):
    if isinstance(value, list):
        return b"".join(field(number, each) for each in value)
    if isinstance(value, (float, Fixed)):
        return varint(number << 3 | 1) + struct.pack("<Q" if isinstance(value, Fixed) else "<d", value)
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = message(value) if isinstance(value, dict) else value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def message(fields):
    return b"".join(field(number, value) for number, value in fields.items())


def packets(*all_fields):
    return field(1, [{10: 1, **fields} for fields in all_fields])


def put(*all_fields):
    sys.stdout.buffer.write(packets(*all_fields))


def thread(uuid, tid, name="main", pid=1):
    return {60: {1: uuid, 4: {1: pid, 2: tid, 5: name}}}


def event(time, kind, track, name=None, more=None, packet=None):
    return {8: time, 11: {9: kind, 11: track, **({23: name} if name else {}), **(more or {})}, **(packet or {})}


def span(start, end, track, name, more=None):
    return event(start, BEGIN, track, name, more), event(end, END, track)


def entries(*texts):
    """Interned, with ids from 1."""
    return [{1: iid, 2: text} for iid, text in enumerate(texts, 1)]


exec(sys.stdin.read())
