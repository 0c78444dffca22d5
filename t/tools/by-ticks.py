"""What prof-busy and prof-topcall --every must say of a small stream, found by looking at every
nanosecond by itself. It prints sorted TSV rows without a header.

    by-ticks.py busy thread|process|input PATTERN <STREAM
    by-ticks.py every NANOSECONDS time|cpu function|thread|attr:cat|file <STREAM
"""

import collections
import re
import sys

spans, samples, times = [], [], []  # a span is (thread, start, end, depth, labels)
stacks = collections.defaultdict(list)
for line in sys.stdin:
    kind, time, thread, value, _, stack, attrs, sites = (line.rstrip("\n").split("\t") + [""] * 2)[:8]
    times.append(int(time))
    if kind == "sample":
        samples.append((int(time), thread, int(value), stack.split(";")))
    elif kind == "enter":
        cat = re.search(r"cat=(\w+)", attrs)[1]
        labels = {"function": stack, "thread": thread, "attr:cat": cat, "file": sites.split(",")[0]}
        stacks[thread].append((int(time), labels))
    elif kind == "leave":
        start, labels = stacks[thread].pop()
        spans.append((thread, start, int(time), len(stacks[thread]), labels))

open_at = collections.defaultdict(list)  # by thread and tick, outermost first
for thread, start, end, _, labels in sorted(spans, key=lambda span: span[3]):
    for tick in range(start, end):
        open_at[thread, tick].append(labels)


def busy(by, pattern):
    def row_of(thread):
        return {"thread": re.sub(r"~\d+", "", thread), "process": thread.split("/")[0], "input": ""}[by]

    for row in {row_of(span[0]) for span in spans}:
        own = [span for span in spans if row_of(span[0]) == row]
        extent = max(span[2] for span in own) - min(span[1] for span in own)
        matched, other = set(), set()
        for (thread, tick), stack in open_at.items():
            if row_of(thread) == row:
                matches = any(re.search(pattern, labels["function"]) for labels in stack)
                (matched if matches else other).add(tick)
        ticks = len(matched | other)
        yield extent, ticks, extent - ticks, len(matched), len(matched & other)


def every(length, metric, by):
    first, length = min(times), int(length)
    cells = collections.defaultdict(lambda: [0, 0, 0])

    def cell(label, time):
        return cells[label, (time - first) // length * length]

    def charge(time, amount, labels):
        cell(labels[-1], time)[0] += amount
        for label in set(labels):
            cell(label, time)[1] += amount

    if metric == "time":
        for (_, tick), stack in open_at.items():
            charge(tick, 1, [labels[by] for labels in stack])
        for _, start, _, _, labels in spans:
            cell(labels[by], start)[2] += 1
    else:
        for time, thread, value, stack in samples:
            charge(time, value, stack if by == "function" else [thread])
    for (label, start), (own, total, calls) in cells.items():
        yield own, total, calls if metric == "time" else "-", label, start


rows = {"busy": busy, "every": every}[sys.argv[1]](*sys.argv[2:])
print("\n".join(sorted("\t".join(map(str, row)) for row in rows)))
