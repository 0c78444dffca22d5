"""time-questions.py pipit-intervals|pipit-idle|hta-overlap|hta-critical DIRECTORY: the peers' answers."""

import sys

question: str = sys.argv[1]
directory: str = sys.argv[2]
if question.startswith("pipit"):
    import pipit

    trace = pipit.Trace.from_otf2(directory)
    if question == "pipit-intervals":
        print(trace.time_profile(num_bins=60))
    else:
        print(trace.idle_time(idle_functions=["MPI_Recv", "MPI_Allreduce"]))
else:
    from hta.trace_analysis import TraceAnalysis

    analysis = TraceAnalysis(trace_dir=directory, include_last_profiler_step=True)
    if question == "hta-critical":
        graph, _ = analysis.critical_path_analysis(1, "ProfilerStep", (0, 1))
        print(graph.get_critical_path_breakdown().groupby("bound_by").duration.sum())
    else:
        print(analysis.get_temporal_breakdown(visualize=False).to_string())
        print(analysis.get_comm_comp_overlap(visualize=False))
