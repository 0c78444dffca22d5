"""perfetto-compare.py STREAM ROWS [proto]: fails unless Perfetto's slices are the stream's spans and samples.

ROWS are `slice ID PARENT THREAD THREAD_NAME NAMESAKES DURATION NAME`, parents first. Each thread is summed
to the time of each stack, and must have a thread of its own in Perfetto with these sums and its
name. Samples that measure no time are compared by their stacks alone. NAMESAKES counts the threads
with the same tid, whose names Perfetto 47 mixes up; a Chrome trace keeps such tids.

With `proto` the trace is prof-emit-perfetto's, which writes no event back as it was given."""
import re
import sys
from collections import defaultdict
from decimal import Decimal

UNITS = {'ns': 1, 'us': 10**3, 'ms': 10**6, 's': 10**9}
numbers, stacks = {}, [None]
is_json = len(sys.argv) == 3


def extend(stack, name):
    """Stacks are numbered, and 0 is the empty one."""
    if (stack, name) not in numbers:
        numbers[stack, name] = len(stacks)
        stacks.append((stack, name))
    return numbers[stack, name]


def spell(stack):
    return (spell(stacks[stack][0]) + ';' + stacks[stack][1]) if stack else ''


def unescape(text):
    text = re.sub(r'\\x([0-7][0-9a-f])', lambda match: chr(int(match[1], 16)), text)
    return text.replace('\t', ' ').replace('\n', ' ')


def without_label(label):
    """The stream has a namesake's name, and the trace its label."""
    name = label
    while name not in names and '(' in name:
        name = name.rpartition('(')[0].removesuffix(' ')
    return name if name in names else label


class Thread:
    def __init__(self):
        self.name, self.is_timed, self.shares_tid, self.is_from_chrome = '', True, False, False
        self.open = []
        self.times, self.counts = defaultdict(int), defaultdict(int)

    def add(self, stack, time):
        self.times[stack] += time
        self.counts[stack] += 1

    def differences(self, seen, slack):
        is_named = (not self.name or (seen.name + ' (').startswith(self.name + ' (')
                    or (self.is_from_chrome and seen.shares_tid))
        found = [] if is_named else [f'named {seen.name!r}']
        for stack in self.times.keys() | seen.times.keys():
            ours, theirs = self.times.get(stack, 0), seen.times.get(stack, 0)
            if not self.is_timed:
                if (stack in self.times) != (stack in seen.times):
                    found.append(f'only one has {spell(stack)[-200:]}')
            elif abs(ours - theirs) > slack * max(self.counts[stack], 1):
                found.append(f'{spell(stack)[-200:]} has {theirs}, not {ours}')
        return found


threads, no_work, latest = defaultdict(Thread), set(), 0
has_profile = is_from_chrome = False
last_names = {}
for line in open(sys.argv[1], encoding='utf-8'):
    kind, time, where, value, metric, stack, attrs = (line.rstrip('\n').split('\t') + ['-'] * 7)[:7]
    attrs = re.sub('^@input=[^;]*;', '', attrs)
    if (kind, stack) == ('meta', 'format'):
        has_profile, is_from_chrome = False, is_json and attrs == 'name=chrome'
    if is_json and kind == 'mark' and attrs.startswith('ph=X') and re.search(';dur:=[1-9]|;dur:=0[.]', attrs):
        no_work.add(unescape(stack))
    has_profile |= kind == 'mark' and stack in ('Profile', 'ProfileChunk', 'CpuProfile')
    if kind not in ('enter', 'leave', 'sample') or '-' in (time, stack):
        continue
    # Async pairs are on no thread, and a trace's own CPU profile is not drawn.
    if is_json and (attrs.startswith(('ph=b', 'ph=S')) or (has_profile and 'embedded:=true' in attrs)):
        continue
    if not is_json and metric == 'sched:ns':  # it is on a CPU's track
        continue
    pid, tid, name = (where.split('/', 2) + ['', ''])[:3]
    thread = threads[pid, tid, metric if kind == 'sample' else '']
    thread.name, thread.is_from_chrome, time = unescape(name), is_from_chrome, Decimal(time)
    latest, last_names[pid, tid] = max(latest, int(time)), thread.name
    if kind == 'enter':
        parent = thread.open[-1][2] if thread.open else 0
        thread.open.append((stack, time, extend(parent, unescape(stack))))
    elif kind == 'leave':
        clipped = dict(re.findall(r'(?:^|;)clipped_(from|to):=([-.\d]+)', attrs))
        if is_json and clipped and (Decimal(clipped['to']) == time if 'to' in clipped
                                    else 0 < Decimal(clipped['from']) - time <= 2000):
            time = Decimal(clipped['from'])  # a span is written back as it was given
        while any(span[0] == stack for span in reversed(thread.open)):
            name, start, number = thread.open.pop()
            if not is_json or 'end.unclosed:=true' not in attrs:
                thread.add(number, time - start)
            if name == stack:
                break
    else:
        unit, number = UNITS.get(metric.rpartition(':')[2], 0), 0
        thread.is_timed = unit > 0
        width = round(Decimal(value) * unit)
        for name in stack.split(';'):
            number = extend(number, unescape(name) if '\\' in name else name)
            thread.add(number, width)

names = {name for _, name in numbers}
shown, slices = defaultdict(Thread), {}
for line in open(sys.argv[2], encoding='utf-8', newline='\n'):
    if line.startswith('slice\t'):
        _, own, parent, utid, thread_name, namesakes, duration, name = line[:-1].split('\t')
        slices[own] = slices.get(parent, 0)
        if name not in no_work:
            slices[own] = extend(slices[own], without_label(name))
            shown[utid].name, shown[utid].shares_tid = thread_name, namesakes != '1'
            if int(duration) > 0:
                shown[utid].add(slices[own], int(duration))

# Perfetto reads times as doubles, and cuts them to nanoseconds.
slack = 2 + (latest >> 51)
left = [thread for thread in shown.values() if thread.times]
faults, compared = [], 0
for key, thread in sorted(threads.items(), key=lambda item: (not item[1].is_timed, not item[1].name)):
    if thread.is_timed and not any(thread.times.values()):
        continue
    compared += 1
    if not is_json:  # its charts are tracks of one thread
        thread.name = last_names[key[:2]]
    alike = sorted(left, key=lambda seen: (len(seen.times.keys() ^ thread.times.keys()),
                                           abs(sum(seen.times.values()) - sum(thread.times.values()))))
    same = next((seen for seen in alike if not thread.differences(seen, slack)), None)
    if same:
        left.remove(same)
    else:
        nearest = thread.differences(alike[0], slack)[:3] if alike else ['none is left']
        faults.append(f'thread {key[0]}/{key[1]} is not shown: ' + '; '.join(nearest))
if not faults:
    faults = [f'a thread {thread.name!r} is not ours' for thread in left]
print('\n'.join(faults[:10]) if faults else f'{compared} threads')
sys.exit(1 if faults or (is_json and not compared) else 0)
