/* What the name of a span tells of waiting. The names are those of CUDA, HIP, OpenCL, NCCL and MPI,
 * and so the same in every format. */
#ifndef PROF_FILTER_WAIT_CALLS_H
#define PROF_FILTER_WAIT_CALLS_H
#include "base/text.h"

enum prof_call_kind {
	PROF_CALL_PLAIN = 1,
	PROF_CALL_COMPLETES, /* MPI_Wait and its like, which return when a message has come */
	PROF_CALL_BLOCKS,    /* MPI_Recv or a collective, whose partners only a mark can tell */
	PROF_CALL_NCCL,	     /* a kernel that runs until all ranks have done their part */
	/* The rest are calls of a GPU's runtime. */
	PROF_CALL_GPU_OTHER,
	PROF_CALL_GPU_LAUNCH,
	PROF_CALL_GPU_COPY, /* asynchronous in name, but it may last until its own copy is done */
	PROF_CALL_GPU_SYNC,
};

enum prof_call_kind prof_call_kind(struct prof_text name);
#endif
