-- A small export of process 100 on two GPUs, with only the columns that matter. Its threads are
-- 100 and 101; the global id of the process is 100 << 24.
PRAGMA page_size = 512;

CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
INSERT INTO StringIds VALUES (1, 'app'), (2, 'cuda-EvtHandlr'), (3, 'cudaLaunchKernel_v7000'),
    (4, 'cudaLaunchKernel'), (5, 'cuMemAlloc_v2'), (6, 'gemm(float *)'), (7, 'relu(float *)'),
    (8, 'cudaGraphLaunch_v10000'), (9, 'poll'), (10, 'backward'), (11, 'cudaDeviceSynchronize_v3020'),
    (12, 'cuLaunchKernel'), (13, 'MPI_Waitall');

CREATE TABLE ThreadNames (nameId, globalTid);
INSERT INTO ThreadNames VALUES (1, 1677721700), (2, 1677721701);

CREATE TABLE NVTX_EVENTS (start, end, eventType, text, textId, globalTid, domainId, int64Value);
INSERT INTO NVTX_EVENTS VALUES
    (0, NULL, 75, 'model', NULL, 1677721700, 1, NULL),
    (0, 100, 59, 'aten::mm, seq = 1, op_id = 7', NULL, 1677721700, 0, NULL),
    (100, 200, 59, NULL, 10, 1677721700, 1, 5),
    (50, 150, 60, 'prefetch', NULL, 1677721700, 0, NULL),
    (60, NULL, 34, 'loaded', NULL, 1677721700, 0, NULL),
    (200, NULL, 59, 'shutdown', NULL, 1677721700, 0, NULL);

-- The first launch comes as its backtrace, as the runtime's call and as the driver's.
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, eventClass, globalTid, correlationId, nameId, returnValue);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES
    (9, 21, 67, 1677721700, 1, 4, 0),
    (12, 18, 1, 1677721700, 1, 12, 0),
    (10, 20, 0, 1677721700, 1, 3, 0),
    (30, 35, 1, 1677721700, 2, 5, 2),
    (110, 120, 0, 1677721700, 3, 3, 0),
    (130, 140, 0, 1677721700, 4, 8, 0),
    (210, 500, 0, 1677721700, 5, 11, 0);

CREATE TABLE OSRT_API (start, end, globalTid, nameId);
INSERT INTO OSRT_API VALUES (0, 100000, 1677721701, 9);

-- The second kernel starts before the first has ended.
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, streamId, correlationId, globalPid, demangledName);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES
    (50, 350, 0, 7, 1, 1677721600, 6),
    (300, 340, 0, 7, 3, 1677721600, 7);

CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start, end, deviceId, streamId, correlationId, globalPid, graphId);
INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (400, 490, 1, 7, 4, 1677721600, 2);

CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION (start, end, deviceId, streamId, correlationId, globalPid);
INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (211, 499, 0, 4294967295, 5, 1677721600);
