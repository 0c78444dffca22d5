"""generate.py SHAPE SAMPLES DIR [FORMAT...]: one made-up profile, in each format that prof has no emitter for.

The stacks are a seeded random walk, so every run writes the same bytes.
"""
import json
import pathlib
import random
import struct
import sys
from typing import Callable, Iterator, NamedTuple, Union


class Shape(NamedTuple):
    names: int = 2000
    threads: int = 8
    base_depth: int = 4
    name_length: int = 0
    thinning: int = 1  # fewer samples, where each is much larger


SHAPES = {
    "plain": Shape(),
    "names": Shape(names=0),  # every call has a new name
    "threads": Shape(threads=10000),
    "deep": Shape(base_depth=5000, threads=1, thinning=100),
    "long": Shape(name_length=2000, thinning=20),
}
Stack = tuple[int, ...]
Sample = tuple[int, Stack]  # thread, functions from the root
PERIOD_US = 100


def walk(shape: Shape, count: int) -> Iterator[Sample]:
    rng = random.Random(1)
    base = tuple(range(shape.base_depth))
    stacks = [base] * shape.threads
    fresh = len(base)
    for _ in range(count):
        thread = rng.randrange(shape.threads)
        stack = stacks[thread]
        stack = stack[: max(len(base), min(len(stack), len(base) + 24) - rng.randrange(10))]
        for _ in range(rng.randrange(1, 10)):
            fresh += 1
            callee = (stack[-1] * 31 + rng.choice((1, 1, 1, 1, 1, 1, 2, 3))) % (shape.names or 1)
            stack += (len(base) + callee if shape.names else fresh,)
        stacks[thread] = stack
        yield thread + 1, stack


class Profile:
    def __init__(self, shape: Shape, count: int) -> None:
        self.samples = list(walk(shape, max(1, count // shape.thinning)))
        arguments = "std::map<int, std::vector<long>>, " * (shape.name_length // 34)
        template = f"<{arguments}int>" if arguments else ""
        last = max(max(stack) for _, stack in self.samples)
        self.names = [f"app::part{i % 97}::step{i}{template}" for i in range(last + 1)]

    def spell(self, spelling: Callable[[int, str], str]) -> Callable[[int], str]:
        return [spelling(i, name) for i, name in enumerate(self.names)].__getitem__


class Tree:
    """Node 0 is the root, whose function is -1."""

    def __init__(self, samples: list[Sample]) -> None:
        self.functions, self.parents = [-1], [0]
        self.children: list[dict[int, int]] = [{}]
        self.leaves = [self.add(stack) for _, stack in samples]

    def add(self, stack: Stack) -> int:
        node = 0
        for function in stack:
            parent, node = node, self.children[node].setdefault(function, len(self.functions))
            if node == len(self.functions):
                self.functions.append(function)
                self.parents.append(parent)
                self.children.append({})
        return node


def address(function: int) -> int:
    return 0x400000 + 16 * function


def stream_samples(p: Profile) -> Iterator[str]:
    site = p.spell(lambda i, _: f"part{i % 97}.cc,{i % 900 + 1},app,{address(i):#x}")
    for i, (thread, stack) in enumerate(p.samples):
        yield (f"sample\t{i * PERIOD_US}000\t1/{thread}/worker\t{PERIOD_US}000\tcpu:ns\t"
               f"{';'.join(map(p.names.__getitem__, stack))}\t-\t{';'.join(map(site, stack))}\n")


def stream_spans(p: Profile) -> Iterator[str]:
    stacks: dict[int, Stack] = {}
    time = 0
    for thread, stack in p.samples + [(thread, ()) for thread in sorted(dict(p.samples))]:
        old = stacks.get(thread, ())
        shared = next((i for i, (a, b) in enumerate(zip(old, stack)) if a != b), min(len(old), len(stack)))
        for kind, functions in ("leave", old[shared:][::-1]), ("enter", stack[shared:]):
            for function in functions:
                time += 1000
                yield f"{kind}\t{time}\t1/{thread}/worker\t-\t-\t{p.names[function]}\n"
        stacks[thread] = stack


def perf_script(p: Profile) -> Iterator[str]:
    line = p.spell(lambda i, name: f"\t{address(i):16x} {name}+0x8 (/opt/app)\n")
    for i, (thread, stack) in enumerate(p.samples):
        yield (f"worker 1/{thread} {i * PERIOD_US / 1e6:.6f}: {PERIOD_US}000 cpu-clock:\n"
               f"{''.join(map(line, stack[::-1]))}\n")


def ftrace(p: Profile) -> Iterator[str]:
    yield "# tracer: nop\n"
    last = "0"
    for line in stream_spans(p):
        kind, time, thread, _, _, name = line.split("\t")
        tid = thread.split("/")[1]
        when = f"[000] .... {int(time) / 1e9:.6f}:"
        if tid != last:
            yield (f"worker-{last} {when} sched_switch: prev_comm=worker prev_pid={last} prev_prio=120 "
                   f"prev_state=S ==> next_comm=worker next_pid={tid} next_prio=120\n")
            last = tid
        yield f"worker-{tid} {when} tracing_mark_write: " + (f"B|1|{name}" if kind == "enter" else "E|1\n")


def ninja(p: Profile) -> Iterator[str]:
    yield "# ninja log v5\n"
    starts: dict[int, int] = {}
    for i, (thread, stack) in enumerate(p.samples, 1):
        yield f"{starts.get(thread, 0)}\t{i}\t0\t{p.names[stack[-1]]}.{i}.o\t{i:x}\n"
        starts[thread] = i


def ptrace_sampler(p: Profile) -> Iterator[str]:
    word = p.spell(lambda i, _: f"{address(i):08x} ")
    yield f"# samples taken every {PERIOD_US} usec\nT: 1\nM: 00400000-40000000 r-xp 00000000 08:01 1 /opt/app\n"
    for i, (thread, stack) in enumerate(p.samples):
        yield f"E: t={i * PERIOD_US / 1e6:.6f};p={thread}\t{''.join(map(word, stack[::-1]))}\n"


def speedscope(p: Profile) -> Iterator[str]:
    yield json.dumps({
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "shared": {"frames": [{"name": name} for name in p.names]},
        "profiles": [{"type": "sampled", "name": "worker", "unit": "microseconds", "startValue": 0,
                      "endValue": len(p.samples) * PERIOD_US, "weights": [PERIOD_US] * len(p.samples),
                      "samples": [stack for _, stack in p.samples]}],
    })


def call_frame(p: Profile, function: int) -> dict[str, object]:
    return {"functionName": p.names[function] if function >= 0 else "(root)", "url": "app.js", "lineNumber": 1}


def cpuprofile(p: Profile) -> Iterator[str]:
    tree = Tree(p.samples)
    leaves = tree.leaves
    yield json.dumps({
        "nodes": [{"id": i, "callFrame": call_frame(p, function), "children": list(tree.children[i].values())}
                  for i, function in enumerate(tree.functions)],
        "startTime": 0, "endTime": len(leaves) * PERIOD_US,
        "samples": leaves, "timeDeltas": [PERIOD_US] * len(leaves),
    })


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *values)


def gperftools(p: Profile) -> Iterator[bytes]:
    yield words(0, 3, 0, PERIOD_US, 0)
    for _, stack in p.samples:
        yield words(1, len(stack), *map(address, stack[::-1]))
    yield words(0, 1, 0) + b"00400000-40000000 r-xp 00000000 08:01 1 /opt/app\n"


def perf_data(p: Profile) -> Iterator[bytes]:
    def record(kind: int, body: bytes) -> bytes:
        return struct.pack("<IHH", kind, 2, 8 + len(body)) + body

    ip_tid_time_callchain, user_context = 0x27, 2**64 - 512
    attribute = struct.pack("<II", 1, 64) + words(0, PERIOD_US * 1000, ip_tid_time_callchain, 0, 0, 0, 0)
    yield b"PERFILE2" + words(16) + record(64, attribute)
    yield record(1, struct.pack("<II", 1, 1) + words(0x400000, 1 << 30, 0) + b"/opt/app".ljust(16, b"\0"))
    for i, (thread, stack) in enumerate(p.samples):
        yield record(9, words(address(stack[-1]), thread << 32 | 1, i * PERIOD_US * 1000, len(stack) + 1,
                              user_context, *map(address, stack[::-1])))
        if i % 1000 == 999:
            yield record(68, b"")


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def tensorflow(p: Profile) -> Iterator[bytes]:
    def field(number: int, body: bytes) -> bytes:
        return varint(number << 3 | 2) + varint(len(body)) + body

    runs = b"".join(
        field(2, field(1, p.names[function].encode()) + b"\x10" + varint(1 + i * PERIOD_US) + b"\x28\x05")
        for i, (_, stack) in enumerate(p.samples) for function in stack[-5:])
    yield field(1, field(1, field(1, b"/device:CPU:0") + runs))


Writer = Callable[[Profile], Union[Iterator[str], Iterator[bytes]]]


def write(writers: list[Writer], shape: str, count: str, directory: str, *only: str) -> None:
    profile = Profile(SHAPES[shape], int(count))
    for writer in writers:
        name = writer.__name__.replace("_", "-")
        if not only or name in only:
            with open(pathlib.Path(directory, name), "wb") as file:
                file.writelines(part.encode() if isinstance(part, str) else part for part in writer(profile))


if __name__ == "__main__":
    write([stream_samples, stream_spans, perf_script, ftrace, ninja, ptrace_sampler, speedscope, cpuprofile,
           gperftools, perf_data, tensorflow], *sys.argv[1:])
