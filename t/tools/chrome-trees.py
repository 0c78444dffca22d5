"""chrome-trees.py CALLS: makes up a call tree for each of several threads, and writes them as
`trees.json`, each thread in another style, and their self times as `trees.folded`."""
import collections
import json
import random
import sys

rng = random.Random(2)
self_times = collections.Counter()
EPOCH = 1695835542514261000  # nanoseconds, beyond a double


def microseconds(nanoseconds):
    return '%d.%03d' % divmod(nanoseconds, 1000)


def make_call(stack, start, calls, has_ties):
    """Returns (name, start, end, children). A tie is a child as long as its parent."""
    stack = stack + ['f%d' % rng.randrange(4)]
    is_tie = has_ties and calls > 1 and rng.random() < 0.2
    time, children, calls = start + (0 if is_tie else rng.randrange(2) * 9), [], calls - 1
    while calls:
        share = calls if is_tie else rng.randint(1, calls)
        children.append(make_call(stack, time, share, has_ties))
        time, calls = children[-1][2] + (0 if is_tie else rng.randrange(2) * 7), calls - share
    end = time if is_tie else time + rng.randint(5, 2000)
    own = end - start - sum(child[2] - child[1] for child in children)
    if own:
        self_times[';'.join(stack)] += own
    return stack[-1], start, end, children


def event(tid, phase, name, time, rest=''):
    # These args look like events, to mislead a reader that guesses where one starts.
    args = {'list': [{'ph': 'X', 'ts': n} for n in range(rng.randrange(6))], 'text': '},{"ph":'}
    gap = rng.choice(['', '', '\n   '])
    return (f'{{{gap}"name":{gap}"{name}","ph"{gap}:"{phase}","ts":{microseconds(time)}{gap}{rest},'
            f'{gap}"pid":1,"tid":"{tid}","args":{json.dumps(args)}{gap}}}')


def write(style, call, events):
    name, start, end, children = call
    if style == 'edges' or (style == 'mixed' and rng.randrange(2)):
        before, after = [event(style, 'B', name, start)], [event(style, 'E', name, end)]
    else:
        whole = [event(style, 'X', name, start, ',"dur":' + microseconds(end - start))]
        before, after = (whole, []) if style == 'parents-first' else ([], whole)
    events += before
    for child in children:
        write(style, child, events)
    events += after


threads = []
for style in 'edges', 'parents-first', 'children-first', 'shuffled', 'mixed':
    events = []
    write(style, make_call([], EPOCH, int(sys.argv[1]), style not in ('shuffled', 'mixed')), events)
    if style == 'shuffled':
        rng.shuffle(events)
    threads.append(events)
turns = [number for number, events in enumerate(threads) for _ in events]
rng.shuffle(turns)
threads = [iter(events) for events in threads]
with open('trees.json', 'w') as out:
    out.write('{"traceEvents":[' + ',\n'.join(next(threads[number]) for number in turns) + '],')
    out.write('"after":%s}' % json.dumps([{'ph': 'X'}] * 100000))
with open('trees.folded', 'w') as out:
    out.writelines(f'{stack} {time}\n' for stack, time in sorted(self_times.items()))
