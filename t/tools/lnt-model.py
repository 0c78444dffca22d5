"""lnt-model.py READER FILE READER FILE [TOLERANCE]: fails unless two LNT profiles hold one model.

A READER is `lnt` (LNT's own classes), `pickle`, `yaml`, or `json` (an expected model). A counter of
0 is a missing one, and numbers agree to within the relative TOLERANCE.
"""
import json
import math
import pickle
import sys
import zlib


def read_lnt(path):
    from lnt.testing.profile.profile import Profile

    profile = Profile.fromFile(path)
    # LNT's V2 class has the format, but no method that gives it.
    is_v2 = profile.getVersion() == 2
    return {
        "counters": profile.getTopLevelCounters(),
        "disassembly-format": profile.impl.h.disassembly_format if is_v2 else profile.getDisassemblyFormat(),
        "functions": {
            name: {"counters": info["counters"], "data": list(profile.getCodeForFunction(name))}
            for name, info in profile.getFunctions().items()
        },
    }


def read_pickle(path):
    with open(path, "rb") as file:
        return pickle.loads(zlib.decompress(file.read()))


def read_yaml(path):
    import yaml

    with open(path, "rb") as file:
        return yaml.safe_load(file)


def read_json(path):
    with open(path, "rb") as file:
        model = json.load(file)
    for function in model["functions"].values():
        function["data"] = [[r["counters"], int(r["address"], 16), r["text"]] for r in function["rows"]]
    return model


def facts(model):
    def counters(where, values):
        for name, value in sorted(values.items()):
            if value:
                yield where + (name,), value + 0.0

    yield ("format", model.get("disassembly-format", "raw")), 0
    yield from counters(("total",), model["counters"])
    for name, function in sorted(model["functions"].items()):
        yield (name,), 0
        yield from counters((name,), function.get("counters", {}))
        for values, address, text in function.get("data", []):
            yield (name, address, text), 0
            yield from counters((name, address), values)
    yield ("end",), 0


tolerance = float(sys.argv[5]) if len(sys.argv) > 5 else 1e-12
first, second = (facts(globals()["read_" + sys.argv[i]](sys.argv[i + 1])) for i in (1, 3))
for a, b in zip(first, second):
    if a[0] != b[0] or not math.isclose(a[1], b[1], rel_tol=tolerance):
        sys.exit(f"{a} is not {b}")
