"""perfetto-order.py FILE: our trace, with its events in the order that Perfetto gives them after
version 47. If there is any X event, those of one time go E, then X from the longest, then the rest."""
import json
import sys
from decimal import Decimal


def place(line):
    event = json.loads(line, parse_float=Decimal)
    rank = {'E': 0, 'X': 1}.get(event.get('ph'), 2)
    return event.get('ts', 0), rank, -event.get('dur', 0) if rank == 1 else 0


with open(sys.argv[1], encoding='utf-8', newline='\n') as file:
    lines = [line.rstrip(',\n') for line in file][1:-1]
sys.stdout.reconfigure(encoding='utf-8')
print('[' + ',\n'.join(sorted(lines, key=place)) + ']')
