/* Every kind of OTF2 record, described once. The library's callbacks and writers, the check of the
 * files, the attrs of a mark and their way back are all made from these tables. */
#ifndef PROF_FORMAT_OTF2_TABLE_H
#define PROF_FORMAT_OTF2_TABLE_H

/* clang-format off */

/* The types of fields: name, C type, member of the cell, letter of the stored form (see framing.c)
 * and how a value reads. Those up to LOCATION_GROUP have the numbers of OTF2_Type. */
#define PROF_OTF2_TYPES(X) \
	X(NONE, uint8_t, number, 'c', UNSIGNED) \
	X(UINT8, uint8_t, number, '1', UNSIGNED) \
	X(UINT16, uint16_t, number, '2', UNSIGNED) \
	X(UINT32, uint32_t, number, 'c', UNSIGNED) \
	X(UINT64, uint64_t, number, 'c', UNSIGNED) \
	X(INT8, int8_t, number, '1', SIGNED) \
	X(INT16, int16_t, number, '2', SIGNED) \
	X(INT32, int32_t, number, 'c', SIGNED) \
	X(INT64, int64_t, number, 'c', SIGNED) \
	X(FLOAT, uint32_t, number, '4', REAL) \
	X(DOUBLE, uint64_t, number, '8', REAL) \
	X(STRING, uint32_t, number, 'c', REFERENCE) \
	X(ATTRIBUTE, uint32_t, number, 'c', REFERENCE) \
	X(LOCATION, uint64_t, number, 'c', REFERENCE) \
	X(REGION, uint32_t, number, 'c', REFERENCE) \
	X(GROUP, uint32_t, number, 'c', REFERENCE) \
	X(METRIC, uint32_t, number, 'c', REFERENCE) \
	X(COMM, uint32_t, number, 'c', REFERENCE) \
	X(PARAMETER, uint32_t, number, 'c', REFERENCE) \
	X(RMA_WIN, uint32_t, number, 'c', REFERENCE) \
	X(SOURCE_CODE_LOCATION, uint32_t, number, 'c', REFERENCE) \
	X(CALLING_CONTEXT, uint32_t, number, 'c', REFERENCE) \
	X(INTERRUPT_GENERATOR, uint32_t, number, 'c', REFERENCE) \
	X(IO_FILE, uint32_t, number, 'c', REFERENCE) \
	X(IO_HANDLE, uint32_t, number, 'c', REFERENCE) \
	X(LOCATION_GROUP, uint32_t, number, 'c', REFERENCE) \
	X(IO_PARADIGM, uint8_t, number, '1', REFERENCE) \
	X(SYSTEM_TREE_NODE, uint32_t, number, 'c', REFERENCE) \
	X(CALLSITE, uint32_t, number, 'c', REFERENCE) \
	X(CALLPATH, uint32_t, number, 'c', REFERENCE) \
	X(METRIC_MEMBER, uint32_t, number, 'c', REFERENCE) \
	X(CART_DIMENSION, uint32_t, number, 'c', REFERENCE) \
	X(CART_TOPOLOGY, uint32_t, number, 'c', REFERENCE) \
	X(RANK, uint32_t, number, 'c', UNSIGNED) \
	X(STATUS, int64_t, number, 'c', SIGNED) \
	X(TIME, uint64_t, number, '8', TICK) \
	X(SWITCH, uint8_t, number, '1', CHOICE) \
	X(COLLECTIVE, uint8_t, number, '1', CHOICE) \
	X(PARADIGM, uint8_t, number, '1', CHOICE) \
	X(LOCK_TYPE, uint8_t, number, '1', CHOICE) \
	X(SYNC_TYPE, uint8_t, number, '1', CHOICE) \
	X(ATOMIC_TYPE, uint8_t, number, '1', CHOICE) \
	X(ACCESS_MODE, uint8_t, number, '1', CHOICE) \
	X(WHENCE, uint8_t, number, '1', CHOICE) \
	X(IO_MODE, uint8_t, number, '1', CHOICE) \
	X(SYNC_LEVEL, uint32_t, number, 'c', FLAGS) \
	X(CREATION_FLAGS, uint32_t, number, 'c', FLAGS) \
	X(STATUS_FLAGS, uint32_t, number, 'c', FLAGS) \
	X(IO_FLAGS, uint32_t, number, 'c', FLAGS) \
	X(TEXT, const char *, array, 's', TEXT) \
	X(VALUE, OTF2_AttributeValue, value, 'v', VALUE) \
	X(COUNT8, uint8_t, number, 'n', COUNT) \
	X(COUNT32, uint32_t, number, 'N', COUNT) \
	X(UINT8S, const uint8_t *, array, '1', ARRAY) \
	X(UINT32S, const uint32_t *, array, 'c', ARRAY) \
	X(UINT64S, const uint64_t *, array, 'c', ARRAY) \
	X(STRINGS, const uint32_t *, array, 'c', ARRAY) \
	X(MEMBERS, const uint32_t *, array, 'c', ARRAY) \
	X(VALUES, const OTF2_AttributeValue *, array, 'v', ARRAY) \
	X(READINGS, const OTF2_MetricValue *, array, 'c', ARRAY)

/* The events, in the order of their numbers in a file. Each field is (type, key of its attr). */
#define PROF_OTF2_EVENTS(X) \
	X(BufferFlush, (TIME, stop)) \
	X(MeasurementOnOff, (SWITCH, mode)) \
	X(Enter, (REGION, region)) \
	X(Leave, (REGION, region)) \
	X(MpiSend, (RANK, receiver), (COMM, comm), (UINT32, tag), (UINT64, bytes)) \
	X(MpiIsend, (RANK, receiver), (COMM, comm), (UINT32, tag), (UINT64, bytes), \
	  (UINT64, request)) \
	X(MpiIsendComplete, (UINT64, request)) \
	X(MpiIrecvRequest, (UINT64, request)) \
	X(MpiRecv, (RANK, sender), (COMM, comm), (UINT32, tag), (UINT64, bytes)) \
	X(MpiIrecv, (RANK, sender), (COMM, comm), (UINT32, tag), (UINT64, bytes), \
	  (UINT64, request)) \
	X(MpiRequestTest, (UINT64, request)) \
	X(MpiRequestCancelled, (UINT64, request)) \
	X(MpiCollectiveBegin) \
	X(MpiCollectiveEnd, (COLLECTIVE, operation), (COMM, comm), (RANK, root), (UINT64, sent), \
	  (UINT64, received)) \
	X(OmpFork, (UINT32, threads)) \
	X(OmpJoin) \
	X(OmpAcquireLock, (UINT32, lock), (UINT32, order)) \
	X(OmpReleaseLock, (UINT32, lock), (UINT32, order)) \
	X(OmpTaskCreate, (UINT64, task)) \
	X(OmpTaskSwitch, (UINT64, task)) \
	X(OmpTaskComplete, (UINT64, task)) \
	X(Metric, (METRIC, metric), (COUNT8, count), (UINT8S, types), (READINGS, values)) \
	X(ParameterString, (PARAMETER, parameter), (STRING, value)) \
	X(ParameterInt, (PARAMETER, parameter), (INT64, value)) \
	X(ParameterUnsignedInt, (PARAMETER, parameter), (UINT64, value)) \
	X(RmaWinCreate, (RMA_WIN, window)) \
	X(RmaWinDestroy, (RMA_WIN, window)) \
	X(RmaCollectiveBegin) \
	X(RmaCollectiveEnd, (COLLECTIVE, operation), (SYNC_LEVEL, level), (RMA_WIN, window), \
	  (RANK, root), (UINT64, sent), (UINT64, received)) \
	X(RmaGroupSync, (SYNC_LEVEL, level), (RMA_WIN, window), (GROUP, group)) \
	X(RmaRequestLock, (RMA_WIN, window), (RANK, remote), (UINT64, lock), (LOCK_TYPE, type)) \
	X(RmaAcquireLock, (RMA_WIN, window), (RANK, remote), (UINT64, lock), (LOCK_TYPE, type)) \
	X(RmaTryLock, (RMA_WIN, window), (RANK, remote), (UINT64, lock), (LOCK_TYPE, type)) \
	X(RmaReleaseLock, (RMA_WIN, window), (RANK, remote), (UINT64, lock)) \
	X(RmaSync, (RMA_WIN, window), (RANK, remote), (SYNC_TYPE, type)) \
	X(RmaWaitChange, (RMA_WIN, window)) \
	X(RmaPut, (RMA_WIN, window), (RANK, remote), (UINT64, bytes), (UINT64, matching)) \
	X(RmaGet, (RMA_WIN, window), (RANK, remote), (UINT64, bytes), (UINT64, matching)) \
	X(RmaAtomic, (RMA_WIN, window), (RANK, remote), (ATOMIC_TYPE, type), (UINT64, sent), \
	  (UINT64, received), (UINT64, matching)) \
	X(RmaOpCompleteBlocking, (RMA_WIN, window), (UINT64, matching)) \
	X(RmaOpCompleteNonBlocking, (RMA_WIN, window), (UINT64, matching)) \
	X(RmaOpTest, (RMA_WIN, window), (UINT64, matching)) \
	X(RmaOpCompleteRemote, (RMA_WIN, window), (UINT64, matching)) \
	X(ThreadFork, (PARADIGM, model), (UINT32, threads)) \
	X(ThreadJoin, (PARADIGM, model)) \
	X(ThreadTeamBegin, (COMM, team)) \
	X(ThreadTeamEnd, (COMM, team)) \
	X(ThreadAcquireLock, (PARADIGM, model), (UINT32, lock), (UINT32, order)) \
	X(ThreadReleaseLock, (PARADIGM, model), (UINT32, lock), (UINT32, order)) \
	X(ThreadTaskCreate, (COMM, team), (RANK, creator), (UINT32, generation)) \
	X(ThreadTaskSwitch, (COMM, team), (RANK, creator), (UINT32, generation)) \
	X(ThreadTaskComplete, (COMM, team), (RANK, creator), (UINT32, generation)) \
	X(ThreadCreate, (COMM, contingent), (UINT64, sequence)) \
	X(ThreadBegin, (COMM, contingent), (UINT64, sequence)) \
	X(ThreadWait, (COMM, contingent), (UINT64, sequence)) \
	X(ThreadEnd, (COMM, contingent), (UINT64, sequence)) \
	X(CallingContextEnter, (CALLING_CONTEXT, context), (UINT32, unwind)) \
	X(CallingContextLeave, (CALLING_CONTEXT, context)) \
	X(CallingContextSample, (CALLING_CONTEXT, context), (UINT32, unwind), \
	  (INTERRUPT_GENERATOR, generator)) \
	X(IoCreateHandle, (IO_HANDLE, handle), (ACCESS_MODE, mode), (CREATION_FLAGS, creation), \
	  (STATUS_FLAGS, flags)) \
	X(IoDestroyHandle, (IO_HANDLE, handle)) \
	X(IoDuplicateHandle, (IO_HANDLE, handle), (IO_HANDLE, duplicate), (STATUS_FLAGS, flags)) \
	X(IoSeek, (IO_HANDLE, handle), (INT64, offset), (WHENCE, whence), (UINT64, result)) \
	X(IoChangeStatusFlags, (IO_HANDLE, handle), (STATUS_FLAGS, flags)) \
	X(IoDeleteFile, (IO_PARADIGM, paradigm), (IO_FILE, file)) \
	X(IoOperationBegin, (IO_HANDLE, handle), (IO_MODE, mode), (IO_FLAGS, flags), \
	  (UINT64, bytes), (UINT64, matching)) \
	X(IoOperationTest, (IO_HANDLE, handle), (UINT64, matching)) \
	X(IoOperationIssued, (IO_HANDLE, handle), (UINT64, matching)) \
	X(IoOperationComplete, (IO_HANDLE, handle), (UINT64, bytes), (UINT64, matching)) \
	X(IoOperationCancelled, (IO_HANDLE, handle), (UINT64, matching)) \
	X(IoAcquireLock, (IO_HANDLE, handle), (LOCK_TYPE, type)) \
	X(IoReleaseLock, (IO_HANDLE, handle), (LOCK_TYPE, type)) \
	X(IoTryLock, (IO_HANDLE, handle), (LOCK_TYPE, type)) \
	X(ProgramBegin, (STRING, program), (COUNT32, count), (STRINGS, argument)) \
	X(ProgramEnd, (STATUS, status)) \
	X(NonBlockingCollectiveRequest, (UINT64, request)) \
	X(NonBlockingCollectiveComplete, (COLLECTIVE, operation), (COMM, comm), (RANK, root), \
	  (UINT64, sent), (UINT64, received), (UINT64, request)) \
	X(CommCreate, (COMM, comm)) \
	X(CommDestroy, (COMM, comm))

/* The global definitions: name, number in a file, stored layout (see framing.c), which keeps the
 * fields of older versions, and the fields. A field `self` is the id that is being defined. */
#define PROF_OTF2_DEFINITIONS(X) \
	X(ClockProperties, 5, "ccc?c", (UINT64, resolution), (UINT64, offset), (UINT64, length), \
	  (UINT64, date)) \
	X(Paradigm, 6, "1c1", (UINT8, paradigm), (STRING, name), (UINT8, class)) \
	X(ParadigmProperty, 7, "11v", (UINT8, paradigm), (UINT8, property), (UINT8, type), \
	  (VALUE, value)) \
	X(IoParadigm, 8, "1cc1cn1v", (IO_PARADIGM, self), (STRING, identification), \
	  (STRING, name), (UINT8, class), (UINT32, flags), (COUNT8, count), (UINT8S, properties), \
	  (UINT8S, types), (VALUES, values)) \
	X(String, 10, "cs", (STRING, self), (TEXT, text)) \
	X(Attribute, 11, "cc1?c", (ATTRIBUTE, self), (STRING, name), (STRING, description), \
	  (UINT8, type)) \
	X(SystemTreeNode, 12, "cccc", (SYSTEM_TREE_NODE, self), (STRING, name), (STRING, class), \
	  (SYSTEM_TREE_NODE, parent)) \
	X(LocationGroup, 13, "cc1c?c", (LOCATION_GROUP, self), (STRING, name), (UINT8, type), \
	  (SYSTEM_TREE_NODE, node), (LOCATION_GROUP, creator)) \
	X(Location, 14, "cc1cc", (LOCATION, self), (STRING, name), (UINT8, type), \
	  (UINT64, events), (LOCATION_GROUP, group)) \
	X(Region, 15, "ccc1ccc?c11c", (REGION, self), (STRING, name), (STRING, canonical), \
	  (STRING, description), (UINT8, role), (UINT8, paradigm), (UINT32, flags), \
	  (STRING, file), (UINT32, begin), (UINT32, end)) \
	X(Callsite, 16, "ccccc", (CALLSITE, self), (STRING, file), (UINT32, line), \
	  (REGION, entered), (REGION, left)) \
	X(Callpath, 17, "ccc", (CALLPATH, self), (CALLPATH, parent), (REGION, region)) \
	X(Group, 18, "cc1Nc)?11c", (GROUP, self), (STRING, name), (UINT8, type), \
	  (UINT8, paradigm), (UINT32, flags), (COUNT32, count), (UINT64S, members)) \
	X(MetricMember, 19, "ccc1111cc", (METRIC_MEMBER, self), (STRING, name), \
	  (STRING, description), (UINT8, source), (UINT8, mode), (UINT8, type), (UINT8, base), \
	  (INT64, exponent), (STRING, unit)) \
	X(MetricClass, 20, "cnc)1?1", (METRIC, self), (COUNT8, count), (MEMBERS, members), \
	  (UINT8, occurrence), (UINT8, recorder)) \
	X(MetricInstance, 21, "ccc1c", (METRIC, self), (METRIC, class), (LOCATION, recorder), \
	  (UINT8, scope_type), (UINT64, scope)) \
	X(Comm, 22, "cccc?c", (COMM, self), (STRING, name), (GROUP, group), (COMM, parent), \
	  (UINT32, flags)) \
	X(Parameter, 23, "cc1", (PARAMETER, self), (STRING, name), (UINT8, type)) \
	X(RmaWin, 24, "ccc?c", (RMA_WIN, self), (STRING, name), (COMM, comm), (UINT32, flags)) \
	X(MetricClassRecorder, 25, "cc", (METRIC, metric), (LOCATION, recorder)) \
	X(SystemTreeNodeProperty, 26, "ccc?v", (SYSTEM_TREE_NODE, node), (STRING, name), \
	  (UINT8, type), (VALUE, value)) \
	X(SystemTreeNodeDomain, 27, "c1", (SYSTEM_TREE_NODE, node), (UINT8, domain)) \
	X(LocationGroupProperty, 28, "ccc?v", (LOCATION_GROUP, group), (STRING, name), \
	  (UINT8, type), (VALUE, value)) \
	X(LocationProperty, 29, "ccc?v", (LOCATION, location), (STRING, name), (UINT8, type), \
	  (VALUE, value)) \
	X(CartDimension, 30, "ccc1", (CART_DIMENSION, self), (STRING, name), (UINT32, size), \
	  (UINT8, periodic)) \
	X(CartTopology, 31, "cccnc", (CART_TOPOLOGY, self), (STRING, name), (COMM, comm), \
	  (COUNT8, count), (UINT32S, dimensions)) \
	X(CartCoordinate, 32, "ccnc", (CART_TOPOLOGY, topology), (UINT32, rank), (COUNT8, count), \
	  (UINT32S, coordinates)) \
	X(SourceCodeLocation, 33, "ccc", (SOURCE_CODE_LOCATION, self), (STRING, file), \
	  (UINT32, line)) \
	X(CallingContext, 34, "cccc", (CALLING_CONTEXT, self), (REGION, region), \
	  (SOURCE_CODE_LOCATION, source), (CALLING_CONTEXT, parent)) \
	X(CallingContextProperty, 35, "ccv", (CALLING_CONTEXT, context), (STRING, name), \
	  (UINT8, type), (VALUE, value)) \
	X(InterruptGenerator, 36, "cc11cc", (INTERRUPT_GENERATOR, self), (STRING, name), \
	  (UINT8, mode), (UINT8, base), (INT64, exponent), (UINT64, period)) \
	X(IoFileProperty, 37, "ccv", (IO_FILE, file), (STRING, name), (UINT8, type), \
	  (VALUE, value)) \
	X(IoRegularFile, 38, "ccc", (IO_FILE, self), (STRING, name), (SYSTEM_TREE_NODE, scope)) \
	X(IoDirectory, 39, "ccc", (IO_FILE, self), (STRING, name), (SYSTEM_TREE_NODE, scope)) \
	X(IoHandle, 40, "ccc1ccc", (IO_HANDLE, self), (STRING, name), (IO_FILE, file), \
	  (IO_PARADIGM, paradigm), (UINT32, flags), (COMM, comm), (IO_HANDLE, parent)) \
	X(IoPreCreatedHandleState, 41, "c1c", (IO_HANDLE, handle), (UINT8, mode), (UINT32, flags)) \
	X(CallpathParameter, 42, "ccv", (CALLPATH, callpath), (PARAMETER, parameter), \
	  (UINT8, type), (VALUE, value)) \
	X(InterComm, 43, "cccccc", (COMM, self), (STRING, name), (GROUP, group_a), \
	  (GROUP, group_b), (COMM, common), (UINT32, flags))

/* Expands F(kind, index, type, key) for each field. */
#define PROF_OTF2_EACH(F, kind, ...) __VA_OPT__(PROF_OTF2_EACH0(F, kind, __VA_ARGS__))
#define PROF_OTF2_EACH0(F, k, f, ...) PROF_OTF2_ONE(F, k, 0, f) __VA_OPT__(PROF_OTF2_EACH1(F, k, __VA_ARGS__))
#define PROF_OTF2_EACH1(F, k, f, ...) PROF_OTF2_ONE(F, k, 1, f) __VA_OPT__(PROF_OTF2_EACH2(F, k, __VA_ARGS__))
#define PROF_OTF2_EACH2(F, k, f, ...) PROF_OTF2_ONE(F, k, 2, f) __VA_OPT__(PROF_OTF2_EACH3(F, k, __VA_ARGS__))
#define PROF_OTF2_EACH3(F, k, f, ...) PROF_OTF2_ONE(F, k, 3, f) __VA_OPT__(PROF_OTF2_EACH4(F, k, __VA_ARGS__))
#define PROF_OTF2_EACH4(F, k, f, ...) PROF_OTF2_ONE(F, k, 4, f) __VA_OPT__(PROF_OTF2_EACH5(F, k, __VA_ARGS__))
#define PROF_OTF2_EACH5(F, k, f, ...) PROF_OTF2_ONE(F, k, 5, f) __VA_OPT__(PROF_OTF2_EACH6(F, k, __VA_ARGS__))
#define PROF_OTF2_EACH6(F, k, f, ...) PROF_OTF2_ONE(F, k, 6, f) __VA_OPT__(PROF_OTF2_EACH7(F, k, __VA_ARGS__))
#define PROF_OTF2_EACH7(F, k, f, ...) PROF_OTF2_ONE(F, k, 7, f) __VA_OPT__(PROF_OTF2_EACH8(F, k, __VA_ARGS__))
#define PROF_OTF2_EACH8(F, k, f, ...) PROF_OTF2_ONE(F, k, 8, f) __VA_OPT__(PROF_OTF2_ONE(F, k, 9, __VA_ARGS__))
#define PROF_OTF2_ONE(F, kind, index, field) PROF_OTF2_CALL(F, kind, index, PROF_OTF2_BARE field)
#define PROF_OTF2_CALL(F, ...) F(__VA_ARGS__)
#define PROF_OTF2_BARE(...) __VA_ARGS__

/* clang-format on */
#endif
