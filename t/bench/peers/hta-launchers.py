"""hta-launchers.py DIRECTORY: the kernels' time under each operator, from HTA's call graph."""

import sys

from hta.common.trace_call_graph import CallGraph
from hta.trace_analysis import TraceAnalysis

directory: str = sys.argv[1]
trace = TraceAnalysis(trace_dir=directory, include_last_profiler_step=True).t
CallGraph(trace)
names: list[str] = trace.symbol_table.get_sym_table()
for events in trace.traces.values():
    totals = events[events["stream"] < 0].groupby("name")["kernel_dur_sum"].sum()
    print(totals.rename(lambda name: names[name]).nlargest(20).to_string())
