#include "filter/wait/calls.h"

#include "base/memory.h"

static bool is_of_gpu_runtime(struct prof_text name)
{
	static const char *const prefixes[] = { "cuda", "cu", "hip", "cl", "ze" };
	for (size_t i = 0; i < PROF_COUNT_OF(prefixes); i++) {
		struct prof_text rest = name;
		if (prof_text_skip(&rest, prefixes[i]) && rest.len && *rest.data >= 'A' &&
		    *rest.data <= 'Z')
			return true;
	}
	return false;
}

static enum prof_call_kind kind_in_gpu_runtime(struct prof_text name)
{
	bool is_copy = prof_text_holds(name, "Memcpy");
	if (prof_text_holds(name, "Async"))
		return is_copy ? PROF_CALL_GPU_COPY : PROF_CALL_GPU_OTHER;
	if (is_copy || prof_text_holds(name, "Synchronize") || prof_text_holds(name, "Free") ||
	    prof_text_is(name, "clFinish") || prof_text_is(name, "clWaitForEvents"))
		return PROF_CALL_GPU_SYNC;
	return prof_text_holds(name, "Launch") || prof_text_starts(name, "clEnqueue")
		       ? PROF_CALL_GPU_LAUNCH
		       : PROF_CALL_GPU_OTHER;
}

static bool blocks_in_mpi(struct prof_text name)
{
	static const char *const stems[] = { "Recv",   "Barrier", "Bcast", "Reduce",
					     "Gather", "Scatter", "All" };
	if (!prof_text_skip(&name, "MPI_") || prof_text_is(name, "Recv_init") ||
	    prof_text_is(name, "Reduce_local") || prof_text_is(name, "Alloc_mem"))
		return false;
	for (size_t i = 0; i < PROF_COUNT_OF(stems); i++)
		if (prof_text_starts(name, stems[i]))
			return true;
	return false;
}

enum prof_call_kind prof_call_kind(struct prof_text name)
{
	if (is_of_gpu_runtime(name))
		return kind_in_gpu_runtime(name);
	if (prof_text_holds(name, "ncclKernel") || prof_text_holds(name, "ncclDevKernel") ||
	    prof_text_holds(name, "rccl_main_kernel"))
		return PROF_CALL_NCCL;
	if (blocks_in_mpi(name))
		return PROF_CALL_BLOCKS;
	return prof_text_starts(name, "MPI_Wait") || prof_text_starts(name, "MPI_Sendrecv") ||
			       prof_text_starts(name, "mpi_wait")
		       ? PROF_CALL_COMPLETES
		       : PROF_CALL_PLAIN;
}
