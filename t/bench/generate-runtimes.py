"""As generate.py, for the profiles of language runtimes, heap profiles and stack dumps."""
import collections
import json
import marshal
import struct
import sys
from typing import Callable, Iterator

from generate import PERIOD_US, Profile, Stack, Tree, address, call_frame, varint, write

BLOCK = 4096  # bytes in each allocation
Element = tuple[str, dict[str, str], list]


def numbers(*values: int) -> bytes:
    return b"".join(map(varint, values))


def jfr_string(text: str) -> bytes:
    return b"\3" + varint(len(text)) + text.encode()


def jfr_event(kind: int, body: bytes) -> bytes:
    size = 5 + len(body)
    return bytes([size & 127 | 128, size >> 7 & 127 | 128, size >> 14 & 127 | 128, size >> 21, kind]) + body


def jfr_metadata(types: dict[str, list[str]]) -> bytes:
    """A field is "NAME TYPE", and then * for a key or [] for an array. Ids count from 2."""
    ids = {name: str(i) for i, name in enumerate(types, 2)}
    strings: dict[str, int] = {}

    def field(name: str, kind: str, how: str = "") -> Element:
        more = {"*": {"constantPool": "true"}, "[]": {"dimension": "1"}, "": {}}[how]
        return "field", {"name": name, "class": ids[kind], **more}, []

    def spell(tag: str, attributes: dict[str, str], children: list[Element]) -> bytes:
        words = [strings.setdefault(word, len(strings)) for word in (tag, *sum(attributes.items(), ()))]
        return (numbers(words[0], len(attributes), *words[1:], len(children)) +
                b"".join(spell(*child) for child in children))

    classes = [("class", {"name": name, "id": ids[name]}, [field(*words.split()) for words in fields])
               for name, fields in types.items()]
    tree = spell("root", {}, [("metadata", {}, classes)])
    return jfr_event(0, numbers(0, 0, 0, len(strings)) + b"".join(map(jfr_string, strings)) + tree)


def jfr(p: Profile) -> Iterator[bytes]:
    metadata = jfr_metadata({
        "jdk.ExecutionSample": ["startTime long", "sampledThread Thread *", "stackTrace StackTrace *"],
        "Thread": ["javaName java.lang.String", "osThreadId long"],
        "Method": ["name java.lang.String"],
        "StackTrace": ["frames StackFrame []"],
        "StackFrame": ["method Method *", "lineNumber long"], "long": [], "java.lang.String": []})
    frame = p.spell(lambda i, _: numbers(i, i % 900 + 1))
    for first in range(0, len(p.samples), 50000):
        samples = p.samples[first:first + 50000]
        keys = {stack: i for i, stack in enumerate(dict.fromkeys(stack for _, stack in samples))}
        pools = [{thread: jfr_string("worker") + varint(thread) for thread, _ in samples},
                 {function: jfr_string(p.names[function]) for function in set().union(*keys)},
                 {i: varint(len(stack)) + b"".join(map(frame, stack[::-1])) for stack, i in keys.items()}]
        body = metadata + b"".join(jfr_event(2, numbers(i * PERIOD_US, thread, keys[stack]))
                                   for i, (thread, stack) in enumerate(samples, first))
        body += b"".join(jfr_event(1, numbers(0, 0, 0, 0, 1, kind, len(pool)) +
                                   b"".join(varint(key) + value for key, value in pool.items()))
                         for kind, pool in enumerate(pools, 3))
        yield b"FLR\0" + struct.pack(">HH7QI", 2, 1, 68 + len(body), 0, 68, 0, 0, 0, 10**6, 1) + body


def pstats(p: Profile) -> Iterator[bytes]:
    own = collections.Counter(stack[-1] for _, stack in p.samples)
    total = collections.Counter(function for _, stack in p.samples for function in set(stack))
    arcs = collections.Counter(arc for _, stack in p.samples for arc in set(zip(stack, stack[1:])))
    keys = [(f"part{i % 97}.py", i % 900 + 1, name) for i, name in enumerate(p.names)]
    stats: dict[tuple, tuple] = {keys[i]: (n, n, own[i] / 1e4, n / 1e4, {}) for i, n in total.items()}
    for (caller, callee), n in arcs.items():
        stats[keys[callee]][4][keys[caller]] = (n, n, 0.0, n / 1e4)
    yield marshal.dumps(stats)


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def rows_by_thread(p: Profile, tree: Tree) -> dict[int, list[tuple[int, float]]]:
    rows = collections.defaultdict(list)
    for i, ((thread, _), leaf) in enumerate(zip(p.samples, tree.leaves)):
        rows[thread].append((leaf - 1, i * PERIOD_US / 1000))
    return rows


def firefox(p: Profile) -> Iterator[str]:
    tree, indexes = Tree(p.samples), list(range(len(p.names)))
    yield compact({
        "meta": {"preprocessedProfileVersion": 60, "interval": PERIOD_US / 1000}, "libs": [],
        "shared": {"stringArray": p.names, "funcTable": {"name": indexes}, "frameTable": {"func": indexes},
                   "stackTable": {"frame": tree.functions[1:],
                                  "prefix": [node - 1 if node else None for node in tree.parents[1:]]}},
        "threads": [{"pid": "1", "tid": thread, "name": "worker", "samples": dict(zip(("stack", "time"), zip(*rows)))}
                    for thread, rows in rows_by_thread(p, tree).items()]})


def gecko(p: Profile) -> Iterator[str]:
    tree = Tree(p.samples)
    stacks = [(node - 1 if node else None, function) for node, function in zip(tree.parents, tree.functions)]
    yield compact({"meta": {"version": 36, "interval": PERIOD_US / 1000, "stackwalk": 1}, "threads": [{
        "pid": 1, "tid": 1, "name": "worker", "stringTable": [f"{name} (in app)" for name in p.names],
        "frameTable": {"schema": {"location": 0}, "data": [[i] for i in range(len(p.names))]},
        "stackTable": {"schema": {"prefix": 0, "frame": 1}, "data": stacks[1:]},
        "samples": {"schema": {"stack": 0, "time": 1},
                    "data": [(leaf - 1, i * PERIOD_US / 1000) for i, leaf in enumerate(tree.leaves)]}}]})


def counted(p: Profile) -> dict[Stack, int]:
    """Leaf first, and the rarest first."""
    return dict(collections.Counter(stack[::-1] for _, stack in p.samples).most_common()[::-1])


def heaptrack(p: Profile) -> Iterator[str]:
    tree = Tree(p.samples)
    yield "v 10400 2\nX app\ns /opt/app\n"
    yield from (f"s {name}\ni {address(i):x} 1 {i + 2:x}\n" for i, name in enumerate(p.names))
    yield from (f"t {function + 1:x} {parent:x}\n" for function, parent in zip(tree.functions[1:], tree.parents[1:]))
    for i, leaf in enumerate(tree.leaves):
        yield f"a {BLOCK:x} {leaf:x}\n+ {i:x}\n+ {i:x}\n- {i:x}\n"
    yield "# strings: 1\n# ips: 1\n"


def valgrind_frame(function: int, name: str) -> str:
    return f"{address(function):#x}: {name} (part{function % 97}.cc:{function % 900 + 1})"


def massif(p: Profile) -> Iterator[str]:
    # Massif's --depth is at most 200, and a line is indented by its depth.
    tree, frame = Tree([(thread, stack[::-1][:200]) for thread, stack in p.samples]), p.spell(valgrind_frame)
    sizes = collections.Counter(tree.leaves)
    for node in range(len(tree.parents) - 1, 0, -1):
        sizes[tree.parents[node]] += sizes[node]
    yield (f"desc: (none)\ncmd: app\ntime_unit: i\n#-----------\nsnapshot=0\n#-----------\ntime=1\n"
           f"mem_heap_B={sizes[0] * BLOCK}\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=peak\n")
    waiting = [(0, 0)]
    while waiting:
        node, depth = waiting.pop()
        text = frame(tree.functions[node]) if node else "(heap allocation functions) malloc/new/new[], --alloc-fns, etc."
        yield f"{' ' * depth}n{len(tree.children[node])}: {sizes[node] * BLOCK} {text}\n"
        waiting += [(child, depth + 1) for child in sorted(tree.children[node].values(), key=sizes.__getitem__)]


def dhat(p: Profile) -> Iterator[str]:
    yield compact({
        "dhatFileVersion": 2, "mode": "heap",
        "pps": [{"tb": n * BLOCK, "tbk": n, "gb": n * BLOCK, "gbk": n, "eb": 0, "ebk": 0, "fs": [i + 1 for i in stack]}
                for stack, n in counted(p).items()],
        "ftbl": ["[root]", *map(valgrind_frame, range(len(p.names)), p.names)]})


def heap_text(p: Profile) -> Iterator[str]:
    word, count = p.spell(lambda i, _: f" {address(i):#x}"), len(p.samples)
    yield f"heap profile: {count}: {count * BLOCK} [{count}: {count * BLOCK}] @ heapprofile\n"
    for stack, n in counted(p).items():
        yield f"{n}: {n * BLOCK} [{n}: {n * BLOCK}] @{''.join(map(word, stack))}\n"
    yield "\nMAPPED_LIBRARIES:\n00400000-40000000 r-xp 00000000 08:01 1 /opt/app\n"


def heapprofile(p: Profile) -> Iterator[str]:
    tree = Tree(p.samples)
    sizes, waiting = collections.Counter(tree.leaves), [iter([0])]
    yield '{"head":'
    is_first = True
    while waiting:
        node = next(waiting[-1], None)
        if node is None:
            waiting.pop()
            yield "]}" if waiting else "}"
        else:
            yield (f'{"" if is_first else ","}{{"callFrame":{compact(call_frame(p, tree.functions[node]))},'
                   f'"selfSize":{sizes[node] * BLOCK},"children":[')
            waiting.append(iter(tree.children[node].values()))
        is_first = node is not None


def aggregation(p: Profile, spelling: Callable[[int, str], str], record: str) -> Iterator[str]:
    line = p.spell(spelling)
    return (record.format("".join(map(line, stack)), n) for stack, n in counted(p).items())


def bpftrace(p: Profile) -> Iterator[str]:
    yield "Attaching 1 probe...\n\n"
    yield from aggregation(p, lambda _, name: f"    {name}+8\n", "@[\n{}]: {}\n")


def bcc(p: Profile) -> Iterator[str]:
    yield "Sampling at 49 Hertz of all threads by user + kernel stack... Hit Ctrl-C to end.\n\n"
    yield from aggregation(p, lambda _, name: f"    {name}\n", "{}    -                worker (1)\n        {}\n\n")


def dtrace(p: Profile) -> Iterator[str]:
    return aggregation(p, lambda _, name: f"              app`{name}+0x8\n", "\n{}{:17}\n")


def jstack(p: Profile) -> Iterator[str]:
    line = p.spell(lambda i, name: f"\tat {name.replace('::', '.')}(Part{i % 97}.java:{i % 900 + 1})\n")
    for i, (thread, stack) in enumerate(p.samples):
        yield "" if i % 100 else "Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):\n\n"
        yield (f'"worker" #{thread} prio=5 tid=0x1 nid={thread:#x} runnable  [0x1]\n'
               f"   java.lang.Thread.State: RUNNABLE\n{''.join(map(line, stack[::-1]))}\n")


def goroutine(p: Profile) -> Iterator[str]:
    word = p.spell(lambda i, _: f" {address(i):#x}")
    line = p.spell(lambda i, name: f"#\t{address(i) - 1:#x}\t{name}+0x8\t/app/part{i % 97}.go:{i % 900 + 1}\n")
    yield f"goroutine profile: total {len(p.samples)}\n"
    for stack, n in counted(p).items():
        yield f"{n} @{''.join(map(word, stack))}\n{''.join(map(line, stack))}\n"


def gdb(p: Profile) -> Iterator[str]:
    line = p.spell(lambda i, name: f"{address(i):#018x} in {name} (this=0x1, n=2) at part{i % 97}.cc:{i % 900 + 1}\n")
    for thread, stack in p.samples:
        yield f'\nThread {thread} (Thread 0x7f00 (LWP {thread}) "worker"):\n'
        yield "".join(f"#{level:<2} {line(function)}" for level, function in enumerate(stack[::-1]))


write([jfr, pstats, firefox, gecko, heaptrack, massif, dhat, heap_text, heapprofile, bpftrace, bcc, dtrace, jstack,
       goroutine, gdb], *sys.argv[1:])
