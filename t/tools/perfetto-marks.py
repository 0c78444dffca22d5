"""perfetto-marks.py STREAM ROWS: fails unless Perfetto has the stream's arrows, readings and CPU time.

ROWS are `arrow TIME NAME TIME NAME` with the slices at both ends, `reading TIME VALUE`, and
`run TIME DURATION`. An arrow may hold on to its mark's span or to an instant for that mark.
Perfetto cannot draw one that goes back in time, and between equal times goes by the file's order."""
import re
import sys
from collections import Counter, defaultdict

ROLES = ('start', 'step', 'end')
open_spans, waiting, flows = defaultdict(list), defaultdict(list), defaultdict(list)
readings, runs, shift = Counter(), Counter(), None


def plain(name):
    """Without the label of a namesake, and what the two sides escape in their own ways."""
    return re.split(r'[ (\\\t]', name)[0]


def whole(number):
    digits, _, decimals = number.partition('.')
    if number[0] == '-':  # halves go up
        return int(digits) - (decimals > '5')
    return int(digits) + (decimals >= '5')


for line in open(sys.argv[1], encoding='utf-8'):
    kind, time, where, value, metric, name, attrs = (line.rstrip('\n').split('\t') + ['-'] * 7)[:7]
    if shift is None and name == 'clock' and (date := re.match(r'@input=.*;name=unix;base:=(.*)', attrs)):
        shift = whole(date[1])  # the times of several inputs count from the epoch
    if time == '-' or line.startswith('#') or name == '(unmatched end)':
        continue
    if shift is None:  # a first time that is negative moves them all
        shift = 10 ** max(9, len(str(-2 * whole(time)))) if time.startswith('-') else 0
    time, thread = whole(time) + shift, tuple(where.split('/')[:2])
    if kind == 'sample':
        if metric == 'sched:ns' and whole(value):
            runs[time, whole(value)] += 1
        continue
    amounts = re.findall(r'(?:^|;)\+[^=]*=([-.\d]+)', attrs)
    readings.update((time, f'{float(amount):.9g}')
                    for amount in amounts + [value] * (kind == 'mark' and value != '-'))
    if kind == 'enter':
        open_spans[thread].append((time, plain(name)))
        for flow, role in waiting.pop(thread, []):
            flows[flow].append((time, role, {open_spans[thread][-1]}))
    elif kind == 'leave':
        del open_spans[thread][-1:]
    elif found := re.search(r'(?:^|;)flow=([^;]*);flow.role=(\w+)(;flow.bind=next)?', attrs):
        if found[3]:
            waiting[thread].append((found[1], ROLES.index(found[2])))
        else:
            holders = {(time, plain(name)), *open_spans[thread][-1:]}
            flows[found[1]].append((time, ROLES.index(found[2]), holders))

arrows, seen = Counter(), {'reading': Counter(), 'run': Counter()}
for line in open(sys.argv[2], encoding='utf-8', newline='\n'):
    kind, *cells = line[:-1].split('\t')
    if kind == 'arrow':
        arrows[(int(cells[0]), plain(cells[1])), (int(cells[2]), plain(cells[3]))] += 1
    elif kind in seen:
        seen[kind][int(cells[0]), int(cells[1]) if kind == 'run' else f'{float(cells[1]):.9g}'] += 1

faults, drawn, in_doubt = [], 0, 0
for flow, marks in flows.items():
    marks.sort(key=lambda mark: mark[:2])
    has_ties, cause = len({mark[0] for mark in marks}) < len(marks), None
    for _, role, holders in marks:
        if cause and role:
            arrow = next(((a, b) for a in cause for b in holders if arrows[a, b]), None)
            if arrow:
                arrows[arrow] -= 1
                drawn += 1
            elif has_ties:
                in_doubt += 1
            else:
                faults.append(f'flow {flow} has no arrow from {cause} to {holders}')
        if role == 0 or (cause and role == 1):
            cause = holders
if sum(arrows.values()) > in_doubt:
    faults.append(f'arrows that are not ours: {list(+arrows)[:3]}')
if readings != seen['reading']:
    faults.append(f'readings differ: {list(readings - seen["reading"])[:3]}, {list(seen["reading"] - readings)[:3]}')
if runs - seen['run'] or (runs and sum(seen['run'].values()) != sum(runs.values())):
    faults.append(f'runs differ: {list(runs - seen["run"])[:3]}, {list(seen["run"] - runs)[:3]}')
print('\n'.join(faults[:10]) if faults else
      f'{drawn} arrows, {in_doubt} in doubt, {sum(readings.values())} readings, {sum(runs.values())} runs')
sys.exit(1 if faults else 0)
