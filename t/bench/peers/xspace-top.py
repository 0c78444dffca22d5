"""xspace-top.py FILE: the names with the most time, by jax.profiler.ProfileData. It does not nest them."""
import collections
import sys

from jax.profiler import ProfileData

totals: dict[str, float] = collections.defaultdict(float)
for plane in ProfileData.from_file(sys.argv[1]).planes:
    for line in plane.lines:
        for event in line.events:
            totals[event.name] += event.duration_ns
for name in sorted(totals, key=totals.__getitem__, reverse=True)[:20]:
    print(f"{totals[name]:.0f}\t{name}")
