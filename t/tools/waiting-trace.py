"""waiting-trace.py SEED MODE: the stream of a random run of several ranks, on standard output.

exact   a simulated run. `waits` and `path` get the right answers, found forward in time.
skewed  the same with clocks that are off. A barrier that takes no time fixes the right shifts.
wild    random marks among spans with many equal times, which no run could have made.

`length` gets the length of the run, before any clock is corrected.
"""
import random
import sys
from collections import Counter
from dataclasses import dataclass, field

random.seed(int(sys.argv[1]))
MODE = sys.argv[2]
Cost = Counter[tuple[str, ...]]


@dataclass
class Moment:
    rank: "Rank"
    time: int
    path: Cost


@dataclass
class Rank:
    thread: str
    skew: int
    time: int = 0
    stack: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    path: Cost = field(default_factory=Counter)  # the chain that leads to this rank's present

    def put(self, kind: str, name: str, attrs: str = "-") -> None:
        self.lines.append(f"{kind}\t{self.time + self.skew}\t{self.thread}\t-\t-\t{name}\t{attrs}")

    def work(self) -> None:
        length = random.choice([0, 0, 1, 2]) if MODE == "wild" else random.randint(1, 10**9)
        self.time += length
        self.path = self.path + Counter({(self.thread, ";".join(self.stack)): length})

    def enter(self, name: str, attrs: str = "-") -> Moment:
        self.stack.append(name)
        self.put("enter", name, attrs)
        return self.now()

    def leave(self, attrs: str = "-") -> None:
        self.put("leave", self.stack.pop(), attrs)

    def now(self) -> Moment:
        return Moment(self, self.time, self.path)

    def wait_for(self, causes: list[Moment]) -> None:
        last = max((c for c in causes if c.rank is not self), key=lambda c: c.time, default=None)
        if last and last.time > self.time:
            waits[self.thread, ";".join(self.stack), last.rank.thread] += last.time - self.time
            self.time, self.path = last.time, last.path


def compute(rank: Rank, _: str) -> None:
    if len(rank.stack) > 1 and random.random() < 0.5:
        rank.leave()
    else:
        rank.enter(random.choice("abcd"))
    rank.work()


def receive(rank: Rank, id: str) -> None:
    sends = []
    for sender in random.choices([r for r in ranks if r is not rank], k=random.randint(1, 3)):
        sender.enter("send")
        sender.work()
        sender.put("mark", "out", f"flow={id}.{len(sends)};flow.role=start")
        sends.append(sender.now())
        sender.leave()
    rank.enter("receive")
    rank.wait_for(sends)
    rank.work()
    for number in range(len(sends)):
        rank.put("mark", "in", f"flow={id}.{number};flow.role=end")
    rank.leave()


def collective(_: Rank, id: str) -> None:
    members = random.sample(ranks, random.randint(2, len(ranks)))
    root, rest = random.choice([("", ""), ("gives", "takes"), ("takes", "gives")])
    roles = [root] + [rest] * (len(members) - 1)
    attrs = [f"collective={id}" + (role and f";collective.role={role}") for role in roles]
    is_span = random.random() < 0.5
    arrivals = [m.enter("meet", a if is_span else "-") for m, a in zip(members, attrs)]
    for member, role, attr in zip(members, roles, attrs):
        if role != "gives":
            member.wait_for([a for a, r in zip(arrivals, roles) if r != "takes"])
        member.work()
        if not is_span:
            member.put("mark", "met", attr)
        member.leave(attr if is_span else "-")


def instant_barrier(id: str) -> None:
    for rank in ranks:
        rank.work()
    arrivals = [rank.enter("barrier", f"collective={id}") for rank in ranks]
    for rank in ranks:
        rank.wait_for(arrivals)
        rank.leave(f"collective={id}")


def scribble(rank: Rank, _: str) -> None:
    id = f"t:{random.randint(0, 60)}"
    flow = f"flow={id};flow.role=" + random.choice(["start", "step", "end", "end;flow.bind=next"])
    member = f"collective={id}" + random.choice(["", ";collective.role=gives", ";collective.role=takes"])
    rank.put("mark", random.choice(["m", "MpiSend", "MpiRecv"]), random.choice([flow, member]))
    rank.work()


waits: Cost = Counter()
ranks = [Rank(f"{n}/0/", 0 if MODE != "skewed" else random.randint(-(10**10), 10**10)) for n in range(random.randint(2, 6))]
for rank in ranks:
    rank.enter("main")
# After an instant barrier all ranks agree on the time, so each must work before it meets another.
for number in range(random.randint(20, 300)):
    if number % 200 == 0:
        instant_barrier(f"t:b{number}")
        for rank in ranks:
            rank.work()
    step = random.choice([compute, compute, scribble] if MODE == "wild" else [compute, compute, receive, collective])
    step(random.choice(ranks), f"t:{number}")
for rank in ranks:
    rank.work()
    while rank.stack:
        rank.leave()

last = max(ranks, key=lambda rank: rank.time)
for name, cost in ("waits", waits), ("path", last.path):
    with open(name, "w") as file:
        file.writelines(sorted(f"{' '.join(key)} {value}\n" for key, value in cost.items()))
with open("length", "w") as file:
    print(last.time, file=file)
while ranks:
    rank = random.choice(ranks)
    count = random.randint(1, 20)
    print("\n".join(rank.lines[:count]))
    del rank.lines[:count]
    ranks = [rank for rank in ranks if rank.lines]
