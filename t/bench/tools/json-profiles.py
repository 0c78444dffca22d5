"""json-profiles.py FOLDED DIR: writes the samples of folded stacks, in a shuffled order, as
DIR/perf.cpuprofile and DIR/perf.speedscope.json."""
import json
import random
import sys

frames: dict[str, int] = {}
nodes: list[dict] = [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": []}]
children: dict[tuple[int, str], int] = {}
samples: list[tuple[int, str]] = []


def child_of(parent: int, name: str) -> int:
    if (parent, name) not in children:
        frame = {"functionName": name, "scriptId": "1", "url": "app.js", "lineNumber": frames[name]}
        nodes.append({"id": len(nodes) + 1, "callFrame": frame, "hitCount": 0, "children": []})
        children[parent, name] = len(nodes)
        nodes[parent - 1]["children"].append(len(nodes))
    return children[parent, name]


def write(name: str, text: str) -> None:
    with open(f"{sys.argv[2]}/{name}", "w", encoding="utf-8") as out:
        out.write(text)


with open(sys.argv[1], encoding="utf-8", errors="replace") as folded:
    for line in folded:
        stack, _, count = line.rpartition(" ")
        node, indexes = 1, []
        for name in stack.split(";"):
            indexes.append(frames.setdefault(name, len(frames)))
            node = child_of(node, name)
        samples += [(node, json.dumps(indexes, separators=(",", ":")))] * int(count)
random.Random(1).shuffle(samples)

profile = {"nodes": nodes, "startTime": 0, "endTime": 250 * len(samples),
           "samples": [node for node, _ in samples], "timeDeltas": [250] * len(samples)}
write("perf.cpuprofile", json.dumps(profile, separators=(",", ":")))
write("perf.speedscope.json",
      '{"profiles":[{"type":"sampled","unit":"seconds","samples":[%s],"weights":%s}],"shared":%s}'
      % (",".join(stack for _, stack in samples), json.dumps([0.00025] * len(samples)),
         json.dumps({"frames": [{"name": name} for name in frames]})))
