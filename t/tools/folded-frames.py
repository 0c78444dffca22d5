#!/usr/bin/python3
"""folded-frames.py <FOLDED: the name and total of each distinct start of a stack."""
import collections
import sys

totals = collections.Counter()
for line in sys.stdin:
    stack, count = line.rsplit(" ", 1)
    path = tuple(stack.split(";"))
    for depth in range(1, len(path) + 1):
        totals[path[:depth]] += int(count)
for path, total in totals.items():
    print(f"{path[-1]}|{total:,}")
