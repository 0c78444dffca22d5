"""skewed-trace.py SEED: a stream of processes whose clocks are off, which send each other messages.

Writes the stream to `skewed`, and to `least` the least shift of each process that has to move, found
by Floyd and Warshall's method. With drift there may be none, and then `least` says so.
"""
import random
import sys

random.seed(int(sys.argv[1]))
count = random.randint(2, 9)
skews = [random.randint(-50000, 50000) for _ in range(count)]
drifts = [random.choice([0] * 12 + [0.01]) for _ in range(count)]
lead = [[0 if p == q else float("-inf") for q in range(count)] for p in range(count)]
marks = []
early = 0
for flow in range(random.randint(1, 300)):
    sender, receiver = random.sample(range(count), 2)
    sent = random.randint(0, 1000000)
    arrived = sent + random.randint(0, 3000)
    sent += skews[sender] + int(sent * drifts[sender])
    arrived += skews[receiver] + int(arrived * drifts[receiver])
    marks += [(sender, sent, flow, "start"), (receiver, arrived, flow, "end")]
    lead[sender][receiver] = max(lead[sender][receiver], sent - arrived)
    early += arrived < sent

with open("skewed", "w") as stream:
    for process, time, flow, role in sorted(marks):
        print(f"mark\t{time}\t{process}/1/\t-\t-\tm\tflow=t:{flow};flow.role={role}", file=stream)
with open("early", "w") as file:
    print(early, file=file)

for via in range(count):
    for p in range(count):
        for q in range(count):
            lead[p][q] = max(lead[p][q], lead[p][via] + lead[via][q])
with open("least", "w") as file:
    if any(lead[p][p] > 0 for p in range(count)):
        print("impossible", file=file)
    else:
        for q in range(count):
            shift = max(lead[p][q] for p in range(count))
            if shift:
                print(f"{q}// by:={shift}", file=file)
