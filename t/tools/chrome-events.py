"""chrome-events.py FILE: a trace's events and other members, sorted and in one spelling, so that
two traces can be compared. It fails unless the file is strict JSON in UTF-8, or an open array."""
import gzip
import json
import sys
from decimal import Decimal


def refuse(word):
    raise ValueError(word)


def load(path):
    with open(path, 'rb') as file:
        data = file.read()
    text = (gzip.decompress(data) if data[:2] == b'\x1f\x8b' else data).decode().strip()
    if text.endswith(','):
        text = text[:-1] + ']'
    return json.loads(text, parse_float=Decimal, parse_constant=refuse)


def spell(value):
    return json.dumps(value, sort_keys=True, ensure_ascii=False, default=str)


trace = load(sys.argv[1])
members = trace if isinstance(trace, dict) else {'traceEvents': trace}
lines = []
for event in members.pop('traceEvents'):
    for key in event.keys() & {'pid', 'tid'}:
        event[key] = str(event[key])
    for key in event.keys() & {'ts', 'dur', 'tts', 'tdur'}:
        event[key] = format(Decimal(event[key]).normalize(), 'f')
    lines.append(spell(event))
lines += [spell({key: value}) for key, value in members.items()]
sys.stdout.reconfigure(encoding='utf-8', errors='backslashreplace')
print('\n'.join(sorted(lines)))
