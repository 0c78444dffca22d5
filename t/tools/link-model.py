"""Random traces with links, and a model to judge prof-link and prof-cut by.

link-model.py make SEED: writes a stream in which each span has a name of its own.
link-model.py judge STREAM: prints the cases that it met in judging these files:

linked    prof-link
keyed     prof-link --key job
followed  prof-cut --during 7$ --follow
slowest   prof-cut --during 7$ --slowest 3
"""
import random
import sys

WHOLE_LINKS = 16


def make(seed):
    rng = random.Random(seed)
    threads, spans = [], []
    for thread in range(rng.randint(1, 4)):
        time, lines, stack = rng.randint(-300, 300), [], []
        for _ in range(rng.randint(20, 120)):
            time += rng.choice((0, 1, 5, 20))
            if stack and rng.random() < 0.55:
                lines.append(("leave", time, *stack.pop()))
                continue
            job = f"job:={rng.randrange(25)}" if rng.random() < 0.4 else "-"
            stack.append((f"s{len(spans)}", job))
            before, inside = [], []
            lines += [(before, time), ("enter", time, *stack[-1])]
            time += rng.choice((0, 3))
            lines.append((inside, time))
            spans.append((before, inside))
        lines += [("leave", time, *span) for span in reversed(stack)]
        threads.append((thread, lines))

    def mark(span, flow, role):
        bind = rng.choice(("", "", "", "", ";flow.bind=next", ";flow.bind=none" * (flow % 5 == 1)))
        span["next" not in bind].append(f"flow=t:{flow};flow.role={role}{bind}")

    chain = rng.sample(spans, min(len(spans), 40)) if seed % 3 == 0 else []
    for flow, (cause, effect) in enumerate(zip(chain, chain[1:])):
        mark(cause, 5000 + flow * 5, "start")
        mark(effect, 5000 + flow * 5, "end")
    for flow in range(3 if chain else len(spans)):
        for role in ["start"] + ["step"] * rng.choice((0, 0, 2)) + ["end"] * rng.randint(1, 2):
            if rng.random() < 0.8:
                mark(rng.choice(spans), flow, role)
    while threads:
        thread, lines = rng.choice(threads)
        what, time, *rest = lines.pop(0)
        for kind, name, attrs in [(what, *rest)] if rest else [("mark", "m", a) for a in what]:
            print(kind, time, f"1/{thread}/", "-", "-", name, attrs, sep="\t")
        threads = [t for t in threads if t[1]]


class Span:
    def __init__(self, name, thread, start, parent, attrs, number):
        self.name, self.thread, self.start, self.parent = name, thread, start, parent
        self.attrs, self.number = attrs, number
        self.end = self.cause = self.launch = None
        self.children_time = 0


def records(path):
    with open(path) as lines:
        return [(line.rstrip("\n").split("\t") + ["-"])[:7] for line in lines if line[0] != "#"]


def read(path):
    """The spans, of which a cut may have made several with one name, and the marks of each flow."""
    spans, flows, tops, waiting = [], {}, {}, {}
    for kind, time, thread, _, _, name, attrs in records(path):
        top = tops.get(thread)
        if kind == "enter":
            tops[thread] = Span(name, thread, int(time), top, attrs, len(spans))
            spans.append(tops[thread])
            for mark in waiting.pop(thread, []):
                mark.append(spans[-1])
        elif kind == "leave":
            assert top.name == name and top.start <= int(time), name
            top.end, tops[thread] = int(time), top.parent
            if top.parent:
                top.parent.children_time += top.end - top.start
        elif kind == "mark":
            flow, role, *bind = [attr.split("=")[1] for attr in attrs.split(";")]
            mark = [("start", "step", "end").index(role), int(time)]
            flows.setdefault(flow, []).append(mark)
            if bind == ["next"]:
                waiting.setdefault(thread, []).append(mark)
            elif top and not bind:
                mark.append(top)
    assert not any(tops.values())
    return spans, flows


def link_flows(flows):
    for marks in flows.values():
        cause = None
        marks = [mark for mark in marks if len(mark) == 3]
        for role, time, span in sorted(marks, key=lambda m: (m[0], m[1], m[2].number)):
            if cause and cause[1] is not span:
                if not span.cause or (cause[0], cause[1].number) > (span.launch, span.cause.number):
                    span.launch, span.cause = cause
            cause = (time, span) if role < 2 else cause


def link_keys(spans):
    first = {}
    for span in sorted(spans, key=lambda span: span.start):
        around = span.parent
        while around and around.attrs == "-":
            around = around.parent
        if span.attrs != "-" and not (around and around.attrs == span.attrs):
            cause = first.setdefault(span.attrs, span)
            span.cause = cause if cause is not span else None


def leads_to(span, goal):
    todo, seen = [span], set()
    while todo:
        span = todo.pop()
        if span and span not in seen:
            seen.add(span)
            todo += [span.parent, span.cause]
    return goal in seen


def read_stacks(spans, path, met):
    """Also takes the links away that the output has left out, which must each lie on a cycle."""
    samples = [record for record in records(path) if record[0] == "sample"]
    stacks = {sample[5].split(";")[-1]: sample for sample in samples}
    assert len(samples) == len(stacks) == len(spans)
    unlinked = [s for s in spans if s.cause and stacks[s.name][5].split(";")[-2:-1] != [s.cause.name]]
    for span in unlinked:
        assert leads_to(span.cause, span), span.name
        met.add("cycle")
    for span in unlinked:
        span.cause = None
    return stacks


def judge_link(spans, path, met):
    stacks = read_stacks(spans, path, met)
    for span in spans:
        parts, at = [[]], span
        while at:
            parts[0].insert(0, at.name)
            if at.cause:
                parts.insert(0, [])
                met.add("early" if at.end < at.cause.start else "link")
            at = at.cause or at.parent
        if len(parts) > WHOLE_LINKS + 1:
            parts[WHOLE_LINKS:-2] = [["(more links)"]]
            met.add("long")
        stack, total = sum(parts, []), span.end - span.start
        attrs = f"total:={total};depth:={len(stack)};{span.attrs}".removesuffix(";-")
        expected = [str(span.start), span.thread, str(total - span.children_time), "time:ns"]
        assert stacks[span.name][1:] == expected + [";".join(stack), attrs], (stacks[span.name], stack)


def lies_in(span, test):
    return bool(span) and (test(span) or lies_in(span.parent, test))


def judge_cut(spans, path, named, followed):
    """Each span keeps the ticks of the named spans, and of the followed ones on its thread."""
    pieces = read(path)[0]
    ticks = {tick for span in named for tick in range(span.start, span.end)}
    for span in spans:
        own = {t for f in followed if f.thread == span.thread for t in range(f.start, f.end)}
        kept = [t for p in pieces if p.name == span.name for t in range(p.start, p.end)]
        assert kept == [t for t in range(span.start, span.end) if t in ticks or t in own], span.name
    for span in followed:
        assert [(p.start, p.end) for p in pieces if p.name == span.name] == [(span.start, span.end)]
    return pieces


def judge_follow(spans, path, met):
    named = [span for span in spans if span.name.endswith("7") and span.start < span.end]

    def is_launched(span):
        slack = span.cause.start < span.launch
        if any(window.start <= span.launch < window.end + slack for window in named):
            return True
        relay = span.cause
        while relay and not relay.cause:
            relay = relay.parent
        if relay and is_launched(relay):
            met.add("relayed")
            return True
        return False

    judge_cut(spans, path, named, [span for span in spans if span.cause and is_launched(span)])


def judge_slowest(spans, path, met):
    def is_named(span):
        return span.name.endswith("7")

    calls = [span for span in spans if is_named(span) and not lies_in(span.parent, is_named)]
    slowest = sorted(calls, key=lambda span: (span.start - span.end, span.start))[:3]
    by_name = {span.name: span for span in spans}
    for piece in judge_cut(spans, path, slowest, []):
        ranks = [n + 1 for n, call in enumerate(slowest) if lies_in(by_name[piece.name], lambda s: s is call)]
        assert piece.attrs.partition("slowest:=")[2] == "".join(map(str, ranks)), piece.name
        met.add("ranked" if ranks else "beside")


def judge(path):
    met = set()
    spans, flows = read(path)
    link_flows(flows)
    judge_link(spans, "linked", met)
    judge_follow(spans, "followed", met)
    judge_slowest(spans, "slowest", met)
    spans = read(path)[0]
    link_keys(spans)
    judge_link(spans, "keyed", met)
    print(*met, sep="\n")


if sys.argv[1] == "make":
    make(int(sys.argv[2]))
else:
    judge(sys.argv[2])
